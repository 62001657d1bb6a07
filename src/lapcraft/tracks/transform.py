"""A track in a mirror, or at another size."""

import numpy as np

from lapcraft.tracks.track import Pose, Route, Track, Wall


def mirrored(track: Track) -> Track:
    """Every left turn becomes a right turn."""
    return _stretched(track, 1.0, -1.0)


def scaled(track: Track, factor: float) -> Track:
    return _stretched(track, factor, 1.0)


def _stretched(track: Track, factor: float, y_sign: float) -> Track:
    axes, old = np.array([factor, factor * y_sign]), track.route
    left_m, right_m = (old.left_m, old.right_m) if y_sign > 0 else (old.right_m, old.left_m)
    return Track(
        track.name,
        tuple(Wall(wall.points * axes, wall.level) for wall in track.walls),
        Route(old.points * axes, old.closed, left_m * factor, right_m * factor, old.levels),
        tuple(Pose(x * factor, y * factor * y_sign, turn * y_sign) for x, y, turn in track.starts),
    )
