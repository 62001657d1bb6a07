"""The Drive room."""
