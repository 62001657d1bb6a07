"""The Tracks room."""
