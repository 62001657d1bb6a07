"""A file for each language that a translated program can be written in."""
