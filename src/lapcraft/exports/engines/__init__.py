"""A game engine's component, which links a game to `tune`, and later holds the exported class."""
