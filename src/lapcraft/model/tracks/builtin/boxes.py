"""A circuit with boxes on the road, for the `braitenberg` recipes."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lapcraft.model.tracks.builtin.rounded import RoundedRoad
from lapcraft.model.tracks.geometry import directions
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track, Wall
from lapcraft.model.tracks.transform import with_fixed_walls

_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)]) / 2


class Box(NamedTuple):
    """A square, by its centre."""

    x_m: float
    y_m: float
    size_m: float
    angle_deg: float

    def outline(self) -> Wall:
        axes = directions(np.radians([self.angle_deg, self.angle_deg + 90]))
        # Rounding hides the last digits of sin and cos, which differ between machines.
        return Wall((self.size_m * _CORNERS @ axes + (self.x_m, self.y_m)).round(4))


class RoadWithBoxes(NamedTuple):
    road: RoundedRoad
    boxes: tuple[Box, ...]

    @property
    def summary(self) -> str:
        return self.road.summary

    def build(self, name: str, options: TrackOptions) -> Track:
        track = self.road.build(name, TrackOptions())
        walls = (*track.walls, *(box.outline() for box in self.boxes))
        return with_fixed_walls(replace(track, walls=walls), options, name)


# fmt: off
BOXES = RoadWithBoxes(
    RoundedRoad(
        "A short circuit with boxes on the road, and a wide apron at the start",
        ((0, 0, 0, 18), (70, 0, 22, 11), (84, 50, 16, 10), (50, 82, 16, 10), (22, 44, 14, 10),
         (-12, 48, 14, 10), (-26, 84, 13, 10), (-66, 76, 16, 11), (-62, 0, 22, 12)),
    ),
    (Box(32, 3.0, 2.0, 20), Box(80.5, 27, 2.0, 60), Box(34.5, 65, 1.8, 10),
     Box(-21.5, 65.5, 1.6, 45), Box(-67, 48, 2.0, 30), Box(-60, 26, 2.0, 75)),
)
# fmt: on
