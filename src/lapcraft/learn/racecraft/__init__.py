"""Tuning the built-in tactics of `ace` by racing."""
