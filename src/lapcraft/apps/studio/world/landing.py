"""Where a car that is let go comes down: there if it fits, or else on the nearest clear road."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.geometry import directions_at
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.engine.course import distance_along
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.starts import Starts, are_clear

_MARGIN = 1.05
_NUDGES = 12
"""Places tried between the one asked for and the route."""
_SIGHT_LINES = 12
_MOST_WIDTHS_AWAY = 3.0
_AT_ONCE = 64


def landing(
    group: Group,
    size_m: tuple[float, float],
    obstacles: Sequence[Obstacle],
    point: Floats,
    heading_rad: float | None = None,
) -> Starts | None:
    """A standing start, or None if the whole road is blocked. With no heading it faces along it."""
    track, course = replace(group.track, obstacles=tuple(obstacles)), group.course
    route = track.route
    at_m = np.arange(0.5 * course.gate_spacing_m, route.length_m, 0.5 * course.gate_spacing_m)
    on_route, ahead = route.points_at(at_m), directions_at(route, at_m)
    order = np.argsort(np.hypot(*(on_route - point).T), kind="stable")
    poses = np.column_stack([on_route, np.arctan2(ahead[:, 1], ahead[:, 0])])[order]

    nearest = poses[0]
    shares = np.linspace(0, 1, _NUDGES, endpoint=False)[:, None]
    points = point + shares * (nearest[:2] - point)
    near = np.column_stack([points, np.full(_NUDGES, nearest[2])])
    if heading_rad is not None:
        near[:, 2] = heading_rad
    beyond_an_end = not route.closed and order[0] in (0, len(order) - 1)
    near = near[_on_the_road(track, points, poses[:, :2], at_m[order]) & (not beyond_an_end)]

    for tried in (near, *np.split(poses, range(_AT_ONCE, len(poses), _AT_ONCE))):
        if len(tried):
            along_m = distance_along(course, tried)
            for first in np.flatnonzero(fits(track, size_m, tried, along_m))[:1]:
                return Starts(tried[first : first + 1], np.zeros(1), along_m[first : first + 1])
    return None


def fits(
    track: Track, size_m: tuple[float, float], poses: Floats, along_m: Floats
) -> NDArray[np.bool_]:
    """Whether a car at each pose has a little room all round it."""
    return are_clear(track, poses, _MARGIN * size_m[0], _MARGIN * size_m[1], along_m)


def _on_the_road(track: Track, points: Floats, on_route: Floats, at_m: Floats) -> NDArray[np.bool_]:
    """Whether each point has no wall between it and one of the first few places on the route."""
    seen = np.zeros(len(points), bool)
    for target, level in zip(on_route[:_SIGHT_LINES], track.route.levels_at(at_m), strict=False):
        walls = [wall.points for wall in track.walls if wall.level in (None, level)]
        lines = shapely.linestrings(np.stack(np.broadcast_arrays(points, target), axis=1))
        clear = ~shapely.intersects(lines, shapely.MultiLineString(walls))
        seen |= clear & (np.hypot(*(points - target).T) < _MOST_WIDTHS_AWAY * track.width_max_m)
    return seen
