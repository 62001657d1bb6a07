"""A map that is painted, and then read as any user's picture would be."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lapcraft.model.tracks.builtin.rounded import RoundedRoad, rounded
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Frame, Track
from lapcraft.model.tracks.transform import with_fixed_walls

_PIXEL_M = 0.2
_MARGIN_M = 8.0
_DABS_PER_STEP = 8


class PaintedRoad(NamedTuple):
    road: RoundedRoad
    """The stroke of the brush, anticlockwise."""

    @property
    def summary(self) -> str:
        return self.road.summary

    def build(self, name: str, options: TrackOptions) -> Track:
        from PIL import Image, ImageDraw

        from lapcraft.model.tracks.pictures.decode import Picture
        from lapcraft.model.tracks.readers.picture import from_picture

        points, widths_m = rounded(np.array(self.road.corners, dtype=np.float64), closed=True)
        pixels = points * [1, -1] / _PIXEL_M
        pixels += _MARGIN_M / _PIXEL_M - pixels.min(axis=0)
        columns, rows = (pixels.max(axis=0) + _MARGIN_M / _PIXEL_M).astype(int).tolist()
        image = Image.new("RGB", (columns, rows), "white")
        brush, steps = ImageDraw.Draw(image), np.arange(len(pixels))
        dabs = np.arange(0, len(pixels), 1 / _DABS_PER_STEP)
        stroke = (*pixels.T, widths_m / (2 * _PIXEL_M))
        along = (np.interp(dabs, steps, each, period=len(steps)) for each in stroke)
        for x, y, radius in zip(*along, strict=True):
            brush.ellipse((x - radius, y - radius, x + radius, y + radius), "black")
        x, y, radius = (each[0] for each in stroke)
        brush.rectangle((x - 2, y - radius, x + 2, y + radius), "lime")

        picture = Picture(np.asarray(image), None)
        track = from_picture(picture, Path(name), TrackOptions(scale=_PIXEL_M, closed=True))
        return with_fixed_walls(replace(track, frame=Frame(), guesses=()), options, name)


# fmt: off
SKETCH = PaintedRoad(
    RoundedRoad(
        "A small, twisting map, painted as a picture and read back from it",
        ((0, 0, 0, 7.5), (50, 0, 12, 7.5), (58, 30, 9, 7), (34, 24, 7, 6.5), (24, 44, 8, 7),
         (52, 52, 7, 7), (46, 72, 9, 7.5), (4, 66, 12, 7), (2, 24, 8, 6.5), (-18, 22, 8, 7),
         (-18, 68, 9, 7.5), (-48, 62, 10, 7), (-38, 36, 12, 6.5), (-54, 16, 10, 7),
         (-42, 0, 10, 7.5)),
    )
)
# fmt: on
