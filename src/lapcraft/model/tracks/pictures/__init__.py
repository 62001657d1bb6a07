"""Finding a road in pixels.

A reader offers layers of pixels that might be road. `regions` splits and outlines them, `skeleton`
finds the ways through each outline, `search` keeps the one most like a road, and `build` makes it
a Track. Until `build`, coordinates are pixels from the top left corner, with y down.
"""

from lapcraft.model.tracks.pictures.between_walls import routes_between_walls

__all__ = ["routes_between_walls"]
