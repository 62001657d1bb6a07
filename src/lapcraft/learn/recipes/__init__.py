"""Recipes: the schema, and the built-in TOML files."""
