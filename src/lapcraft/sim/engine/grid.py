"""The starting grid."""

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import directions_at
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.starts import Starts, are_clear, standing_start

_SPACING_LENGTHS = 1.6
"""From each car to the one in the other file."""
_TWO_FILES_WIDTHS = 3.2
_MOST_OF_ROAD = 0.9
_TRIES_PER_SPACE = 4


def starting_grid(
    track: Track, course: Course, count: int, length_m: float, width_m: float
) -> tuple[Starts, int]:
    """Places for cars of up to this size, pole first, and the gate that is their common line.

    The grid is behind the track's start; an open road has nothing there, so it is ahead. It is in
    two staggered files where there is room, and leaves out places that are not clear.
    """
    route, spacing_m = track.route, _SPACING_LENGTHS * length_m
    line = int(standing_start(track, course).along_m[0] / course.gate_spacing_m + 0.5)
    line_m = line * course.gate_spacing_m
    room_m = _MOST_OF_ROAD * (route.length_m - line_m * (not track.closed))
    away_m = np.arange(0.6 * length_m, room_m, spacing_m / _TRIES_PER_SPACE)
    away_m = away_m[: 8 * _TRIES_PER_SPACE * count + 256]
    at_m = (line_m - away_m) % route.length_m if track.closed else line_m + away_m
    ahead = directions_at(route, at_m)
    headings = np.arctan2(ahead[:, 1], ahead[:, 0])
    left_m, right_m = route.sample(route.left_m, at_m), route.sample(route.right_m, at_m)
    aside_m = np.where(left_m + right_m > _TWO_FILES_WIDTHS * width_m, (left_m + right_m) / 5, 0)
    files = []
    for side in (1, -1):
        offsets_m = (left_m - right_m) / 2 + side * aside_m
        points = route.points_at(at_m) + ahead[:, ::-1] * [-1, 1] * offsets_m[:, None]
        poses = np.column_stack([points, headings])
        files.append((poses, are_clear(track, poses, 1.1 * length_m, 1.1 * width_m, at_m)))

    chosen, poses = [-_TRIES_PER_SPACE], np.zeros((0, 3))
    for place in range(len(at_m)):
        own, clear = files[len(poses) % 2]
        if len(poses) < count and clear[place] and place >= chosen[-1] + _TRIES_PER_SPACE:
            gaps_m = np.hypot(*(poses[:, :2] - own[place, :2]).T)
            if (gaps_m > np.hypot(length_m, width_m)).all():
                chosen.append(place)
                poses = np.vstack([poses, own[place]])
    if len(poses) < count:
        raise InputError(
            f"{track.name} has room for {len(poses)} cars of {length_m:g} × {width_m:g} m on its "
            f"grid, not {count}. Race fewer or smaller cars, or pass --ghosts."
        )
    order = slice(None, None, 1 if track.closed else -1)
    starts = Starts(poses[order], np.zeros(count), at_m[chosen[1:]][order])
    return starts, course.start_gate + line
