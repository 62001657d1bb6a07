"""A track in a mirror, or with a wider road."""

from dataclasses import replace

import numpy as np

from lapcraft.model.tracks.centre_line import track_from_line
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Pose, Route, Track, Wall

_TIGHT_M = 16.0
"""A radius, at full size."""
_FLARE = 0.12


def mirrored(track: Track) -> Track:
    """Every left turn becomes a right turn."""
    flip = np.array([1.0, -1.0])
    route, *paths = (
        Route(old.points * flip, old.closed, old.right_m, old.left_m, old.levels)
        for old in (track.route, *track.paths)
    )
    return Track(
        track.name,
        tuple(Wall(wall.points * flip, wall.level) for wall in track.walls),
        route,
        tuple(Pose(x, -y, -heading) for x, y, heading in track.starts),
        waypoints=None if track.waypoints is None else track.waypoints * flip,
        obstacles=tuple(obstacle.mapped(1, -1) for obstacle in track.obstacles),
        paths=tuple(paths),
    )


def widened(track: Track, factor: float, tip_share: float) -> Track:
    """The same circuit with new walls, `factor` times as far from its route.

    Round a tight bend, the inner wall moves in to `tip_share` of the radius; at 1 it is a point.
    Obstacles stay where they are. Further paths are dropped, as their walls are.
    """
    route = track.route
    sides_m = factor * np.column_stack([route.left_m, route.right_m])
    steps = np.diff(route.path, axis=0) @ [1, 1j]
    curvature = np.angle(steps / np.roll(steps, 1)) / np.abs(steps)
    for at in np.flatnonzero(np.abs(curvature) > 1 / _TIGHT_M):
        away_m = np.abs(route.distances_m[:-1] - route.distances_m[at])
        away_m = np.minimum(away_m, route.length_m - away_m)
        # Only a bend's tightest part counts, and the road flares gently towards it.
        if abs(curvature[at]) >= 0.9 * np.abs(curvature[away_m < _TIGHT_M]).max():
            inner_m = sides_m[:, int(curvature[at] < 0)]
            np.maximum(inner_m, tip_share / abs(curvature[at]) - _FLARE * away_m, out=inner_m)
    wide = track_from_line(track.name, route.points, sides_m, TrackOptions(closed=True), track.name)
    return replace(wide, waypoints=track.waypoints, obstacles=track.obstacles)
