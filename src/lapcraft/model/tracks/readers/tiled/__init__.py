"""Maps from the Tiled editor: their files, the shapes in them, and the ground between those."""

TILED_PARTS = (".tsx", ".tsj", ".tx", ".tj")
"""The tilesets and templates that a Tiled map may name."""
