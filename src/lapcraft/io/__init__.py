"""Users' input and our output: errors, files, schemas, settings and tables."""
