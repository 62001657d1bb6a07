"""Gymnasium and PettingZoo environments. Importing this package imports neither."""
