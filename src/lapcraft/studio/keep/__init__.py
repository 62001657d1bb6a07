"""The Keep room."""
