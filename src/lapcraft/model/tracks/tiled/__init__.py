"""Maps from the Tiled editor: their files, the shapes in them, and the ground between those."""
