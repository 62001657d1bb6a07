"""Gates: evenly spaced lines across the route, between which progress is interpolated."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.geometry import cross_sections
from lapcraft.model.tracks.track import Floats, Route

GATE = np.dtype(
    [
        ("x_m", "f4"),  # The middle of the road.
        ("y_m", "f4"),
        ("along_x", "f4"),  # The unit vector through the gate, in the direction of travel.
        ("along_y", "f4"),
        ("reach_m2", "f4"),  # A car whose squared distance is more than this has left the gate.
        ("half_width_m", "f4"),
        ("fold", "i4"),  # How many gates a car can skip by cutting a sharp corner from here.
        ("level", "i4"),  # An index into the course's levels.
    ],
    align=True,
)
RUN_OFF_GATES = 64
"""An open road has this many more beyond each end, so that progress is measured there too."""

_GATES_PER_WIDTH = 3
_MAX_GATES = 500_000
_DEEPEST_FOLD_GATES = 128
_FOLD_FRINGE_GATES = 3


def lay_gates(route: Route, origin: Floats) -> tuple[NDArray[Any], float]:
    """The gates and their spacing. A closed route's first gate is repeated last."""
    widths = route.left_m + route.right_m
    typical_m = float(np.median(route.sample(widths, np.linspace(0, route.length_m, 256))))
    count = int(np.clip(route.length_m / typical_m * _GATES_PER_WIDTH, 32, _MAX_GATES))
    spacing_m = route.length_m / count
    beyond = 0 if route.closed else RUN_OFF_GATES
    wanted_m = np.arange(-beyond, count + beyond + 1, dtype=float) * spacing_m
    at_m = np.clip(wanted_m, 0, route.length_m)
    points, directions, half_m = cross_sections(route, wanted_m)
    points -= origin

    gates = np.zeros(len(at_m), GATE)
    gates["x_m"], gates["y_m"] = points.T
    gates["along_x"], gates["along_y"] = directions.T
    gates["reach_m2"] = (1.1 * half_m) ** 2 + (2 * spacing_m) ** 2
    gates["half_width_m"] = half_m
    gates["fold"][:-1] = _folds(points[:-1], half_m[:-1], route.closed)
    gates["level"] = np.searchsorted(np.unique(route.levels), route.levels_at(at_m))
    if route.closed:
        gates[-1] = gates[0]
    return gates, spacing_m


def _folds(points: Floats, half_m: Floats, closed: bool) -> NDArray[np.int64]:
    """For each gate, how many gates away the other leg of a sharp corner is; 0 if there is none.

    The two legs overlap, with no wall between, from the apex back to the inner wall's tip.
    """
    count = len(points)
    deepest = min(_DEEPEST_FOLD_GATES, (count - 1) // 4)

    def legs(apexes: NDArray[np.int64], depth: int) -> NDArray[np.int64]:
        pairs = np.array([apexes - depth, apexes + depth])
        return pairs % count if closed else pairs.clip(0, count - 1)

    depths, apexes = np.zeros(count, np.int64), np.arange(count)
    for depth in range(1, deepest + 1):
        into, out = legs(apexes, depth)
        apexes = apexes[np.hypot(*(points[into] - points[out]).T) < half_m[into] + half_m[out]]
        depths[apexes] = depth
    # Neighbouring gates overlap even on a straight.
    depths = np.where(depths > 1, np.minimum(depths + _FOLD_FRINGE_GATES, deepest), -1)
    folds = np.zeros(count, np.int64)
    for depth in range(depths.max() + 1):
        apexes = np.flatnonzero(depths >= depth)
        for leg in legs(apexes, depth):
            np.maximum.at(folds, leg, 2 * depths[apexes])
    return folds
