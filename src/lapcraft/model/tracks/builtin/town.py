"""A town of nine blocks, for the `traffic` recipe. Vehicles keep to the right."""

from typing import NamedTuple, TypeAlias

import numpy as np
import shapely

from lapcraft.model.tracks.builtin.rounded import rounded
from lapcraft.model.tracks.geometry import bends, directions, first_pose
from lapcraft.model.tracks.measure import measured_route
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Route, Track, Wall
from lapcraft.model.tracks.transform import with_fixed_walls

_BLOCKS = 3
_PITCH_M = np.array([72.0, 56.0])
"""From the middle of one street to the next."""
_STREET_M, _LANE_M, _KERB_CUT_M = 16.0, 3.5, 4.0
"""A street's width, how far a path is from its middle, and how much each corner is cut off."""
_LEFT_TURN_M, _RIGHT_TURN_M = 13.0, 9.0

_Junctions: TypeAlias = tuple[tuple[float, float], ...]


class Town(NamedTuple):
    summary: str
    loops: tuple[_Junctions, ...]
    """The route and then the further paths: a start, and the turns, counted in blocks."""
    obstacles: tuple[Obstacle, ...]

    def build(self, name: str, options: TrackOptions) -> Track:
        half_m = _STREET_M / 2
        walls = [_kerb(-half_m, -half_m, *(_BLOCKS * _PITCH_M + half_m))]
        for block in np.ndindex(_BLOCKS, _BLOCKS):
            corner = _PITCH_M * block
            walls.append(_kerb(*(corner + half_m), *(corner + _PITCH_M - half_m)))
        route, *paths = (_lane(loop, walls) for loop in self.loops)
        starts = (first_pose(route),)
        track = Track(
            name, tuple(walls), route, starts, obstacles=self.obstacles, paths=tuple(paths)
        )
        return with_fixed_walls(track, options, name)


def _kerb(left: float, bottom: float, right: float, top: float) -> Wall:
    wide = shapely.box(left, bottom + _KERB_CUT_M, right, top - _KERB_CUT_M)
    tall = shapely.box(left + _KERB_CUT_M, bottom, right - _KERB_CUT_M, top)
    return Wall(shapely.get_coordinates((wide | tall).convex_hull))


def _lane(loop: _Junctions, walls: list[Wall]) -> Route:
    middles = np.array(loop) * _PITCH_M
    arriving, turn = bends(middles, closed=True)
    rightward = directions(arriving + turn / 2 - np.pi / 2) / np.cos(turn / 2)[:, None]
    radii_m = np.where(turn > 0, _LEFT_TURN_M, _RIGHT_TURN_M)
    corners = np.column_stack([middles + _LANE_M * rightward, radii_m, [_STREET_M / 2] * len(loop)])
    points, _ = rounded(corners, closed=True)
    return measured_route(points, True, walls)


def barriers() -> list[tuple[Obstacle, ...]]:
    """For each street between two junctions, four boxes that shut it halfway along."""
    box_m = _STREET_M / 4
    return [
        tuple(
            Obstacle(x_m=x_m, y_m=y_m, length_m=box_m)
            for x_m, y_m in _PITCH_M * np.roll([block + 0.5, street], axis)
            + np.outer(box_m * (np.arange(4) - 1.5), np.roll([0, 1], axis))
        )
        for axis, street, block in np.ndindex(2, _BLOCKS + 1, _BLOCKS)
    ]


def _parked(x_m: float, y_m: float, heading_deg: float, length_m: float = 4.5) -> Obstacle:
    return Obstacle(x_m=x_m, y_m=y_m, length_m=length_m, width_m=2, heading_deg=heading_deg)


def _barrel(x_m: float, y_m: float) -> Obstacle:
    return Obstacle(shape="circle", x_m=x_m, y_m=y_m, length_m=1.6)


def _moving(obstacle: Obstacle, x_m: float, y_m: float, speed_mps: float) -> Obstacle:
    return obstacle.model_copy(update={"travel_m": (x_m, y_m), "speed_mps": speed_mps})


# fmt: off
TOWN = Town(
    "Nine blocks, four paths that cross, and parked and moving obstacles",
    loops=(
        ((0.75, 0), (2, 0), (2, 2), (3, 2), (3, 3), (0, 3), (0, 0)),
        ((0.3, 1), (3, 1), (3, 0), (0, 0), (0, 1)),
        ((1, 2.7), (1, 0), (3, 0), (3, 3), (1, 3)),
        ((2.7, 2), (0, 2), (0, 3), (3, 3), (3, 2)),
    ),
    obstacles=(
        # At the kerb, clear of the paths.
        _parked(28, 105.2, 0), _parked(44, 105.2, 0), _parked(104, 62.8, 0), _parked(110, 62.8, 0),
        _parked(137.2, 90, 90), _parked(78.8, 140, 90), _parked(150.8, 140, 90),
        # In a path's way.
        _parked(108, -4.8, 0, 6), _parked(148.8, 30, 90), _parked(110, 172.8, 0, 6),
        _parked(-4.8, 86, 90), _parked(44, 51.2, 8), _parked(67.2, 84, 90, 6),
        _parked(108, 116.8, 0), _parked(220.8, 84, 90),
        _barrel(180, 4.0), _barrel(38, 164.0), _barrel(182, 108.0),
        # Four cross a street, and a cart goes up and down one.
        _moving(_barrel(137.5, 74), 13, 0, 1.2), _moving(_barrel(180, 49.5), 0, 13, 1.5),
        _moving(_barrel(65.5, 28), 13, 0, 1.4), _moving(_barrel(180, 161.5), 0, 13, 1.1),
        _moving(_parked(22, 113.6, 0, 3), 28, 0, 2.0),
    ),
)
# fmt: on
