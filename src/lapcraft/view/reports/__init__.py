"""Offline pages that show races and training runs, and the figures in them."""
