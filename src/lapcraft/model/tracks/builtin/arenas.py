"""Walled arenas for a toy car, after Togelius and Lucas (CEC 2006). The shapes are our own."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from lapcraft.model.tracks.builtin.rounded import rounded
from lapcraft.model.tracks.geometry import path_of, pose
from lapcraft.model.tracks.measure import measured_route
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Floats, Track, Wall
from lapcraft.model.tracks.transform import reverse, with_fixed_walls

PIXEL_M = 0.0075
"""An arena is drawn on 400 × 300 pixels, with y up."""

_STARTS = 4
_BEND_PX, _LANE_PX = 28, 60
"""The radius of the route's bends, and the width that sets the spacing of its points."""

_Pixels: TypeAlias = tuple[tuple[int, int], ...]


class Arena(NamedTuple):
    summary: str
    outlines: tuple[_Pixels, ...]
    """Closed polygons: the outer wall, then the islands."""
    route: _Pixels
    """The corners of a line down the middle. The first is the start line."""
    waypoints: _Pixels
    reversed: bool = False

    def build(self, name: str, options: TrackOptions) -> Track:
        walls = tuple(Wall(path_of(_metres(each), closed=True)) for each in self.outlines)
        corners = np.array([(x, y, _BEND_PX, _LANE_PX) for x, y in self.route]) * PIXEL_M
        points, _ = rounded(corners, closed=True)
        route = measured_route(points, True, walls)
        at_m = np.arange(_STARTS) * route.length_m / _STARTS
        places, ahead = route.points_at(at_m), route.points_at(at_m + _BEND_PX * PIXEL_M / 2)
        starts = tuple(
            pose(round(x, 4), round(y, 4), math.atan2(to_y - y, to_x - x))
            for (x, y), (to_x, to_y) in zip(places, ahead, strict=True)
        )
        track = Track(name, walls, route, starts, waypoints=_metres(self.waypoints))
        return with_fixed_walls(reverse(track) if self.reversed else track, options, name)


def _metres(pixels: _Pixels) -> Floats:
    return np.round(np.array(pixels, np.float64) * PIXEL_M, 4)


# fmt: off
ONE = Arena(
    "A ring with one dent",
    outlines=(
        ((0, 0), (400, 0), (400, 300), (260, 300), (200, 250), (140, 300), (0, 300)),
        ((85, 85), (315, 85), (315, 215), (270, 215), (200, 160), (130, 215), (85, 215)),
    ),
    route=((200, 42), (358, 42), (358, 258), (268, 258), (200, 202), (132, 258), (42, 258),
           (42, 42)),
    waypoints=((345, 55), (345, 245), (200, 205), (55, 245), (55, 55)),
)
THREE = Arena(
    "A horseshoe round a pier",
    outlines=(
        ((0, 0), (400, 0), (400, 300), (215, 300), (215, 190), (185, 190), (185, 300), (0, 300)),
        ((80, 75), (320, 75), (320, 200), (295, 200), (295, 105), (105, 105), (105, 200),
         (80, 200)),
    ),
    route=((200, 38), (40, 38), (40, 250), (145, 250), (145, 148), (255, 148), (255, 250),
           (360, 250), (360, 38)),
    waypoints=((50, 50), (90, 245), (200, 148), (310, 245), (350, 50)),
)
FIVE = Arena(
    "A zigzag between slanted walls",
    outlines=(
        ((0, 0), (215, 0), (270, 115), (400, 85), (400, 300), (185, 300), (130, 215), (0, 250)),
        ((65, 70), (170, 70), (235, 190), (335, 170), (335, 230), (220, 230), (150, 130),
         (65, 160)),
    ),
    route=((110, 35), (192, 35), (255, 155), (368, 120), (368, 265), (202, 265), (138, 170),
           (32, 210), (32, 35)),
    waypoints=((190, 40), (365, 135), (355, 260), (205, 260), (35, 195), (45, 45)),
)
SEVEN = Arena(
    "Two hairpins, with waypoints hidden behind walls",
    outlines=(
        ((0, 0), (400, 0), (400, 300), (0, 300), (0, 155), (260, 155), (260, 145), (0, 145)),
        ((70, 68), (335, 68), (335, 232), (70, 232), (70, 222), (325, 222), (325, 78), (70, 78)),
    ),
    route=((200, 34), (368, 34), (368, 266), (35, 266), (35, 188), (292, 188), (292, 112),
           (35, 112), (35, 34)),
    waypoints=((365, 40), (365, 260), (170, 188), (170, 112)),
)
EIGHT = Arena(
    "A comb of narrow lanes, with waypoints hidden behind walls",
    outlines=(
        ((0, 0), (400, 0), (400, 300), (272, 300), (272, 135), (264, 135), (264, 300), (136, 300),
         (136, 135), (128, 135), (128, 300), (0, 300)),
        ((60, 62), (340, 62), (340, 235), (332, 235), (332, 70), (204, 70), (204, 235),
         (196, 235), (196, 70), (68, 70), (68, 235), (60, 235)),
    ),
    route=((200, 31), (30, 31), (30, 268), (98, 268), (98, 102), (166, 102), (166, 268),
           (234, 268), (234, 102), (302, 102), (302, 268), (370, 268), (370, 31)),
    waypoints=((35, 35), (98, 180), (200, 268), (302, 180), (365, 35)),
)
# fmt: on

TWO = ONE._replace(summary="arena-1, reversed", reversed=True)
FOUR = THREE._replace(summary="arena-3, reversed", reversed=True)
SIX = FIVE._replace(summary="arena-5, reversed", reversed=True)
