"""The Traffic room."""
