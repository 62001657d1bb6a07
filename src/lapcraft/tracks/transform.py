"""A track in a mirror, or with a wider road."""

import numpy as np

from lapcraft.tracks.centre_line import track_from_line
from lapcraft.tracks.options import TrackOptions
from lapcraft.tracks.track import Pose, Route, Track, Wall


def mirrored(track: Track) -> Track:
    """Every left turn becomes a right turn."""
    flip, old = np.array([1.0, -1.0]), track.route
    return Track(
        track.name,
        tuple(Wall(wall.points * flip, wall.level) for wall in track.walls),
        Route(old.points * flip, old.closed, old.right_m, old.left_m, old.levels),
        tuple(Pose(x, -y, -heading) for x, y, heading in track.starts),
    )


def widened(track: Track, factor: float) -> Track:
    """The same route with new walls, that many times as far from it."""
    route = track.route
    sides_m = factor * np.column_stack([route.left_m, route.right_m])
    options = TrackOptions(closed=route.closed)
    return track_from_line(track.name, route.points, sides_m, options, track.name)
