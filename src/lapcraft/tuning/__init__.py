"""Finishing an `ace` in a real game, over a link. `tune` is the way in."""
