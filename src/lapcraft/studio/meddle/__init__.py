"""The Meddle room."""
