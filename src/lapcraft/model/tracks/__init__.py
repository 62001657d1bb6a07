"""Tracks: the type, its geometry, and the files it is read from."""
