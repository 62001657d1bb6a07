"""How far beyond its stated body a game's car touches the edges, from the hits in its log.

A collider may be a circle or a box that does not turn, and walls may stand inside the drawn road.
"""

import math

import numpy as np

from lapcraft.model.tracks.track import Floats
from lapcraft.tuning.level import RoadMiddle

_CLEAR_STEPS, _MOST_HITS = 10, 200


def extra_reach_m(log: Floats, middle: RoadMiddle, size_m: tuple[float, float]) -> float:
    """`log` is a `GameCar`'s. A hit further off than a body's corner could be is something else."""
    length_m, width_m = size_m
    places, facings, hits = log[:, 1] + 1j * log[:, 2], np.exp(1j * log[:, 3]), log[:, 6] > 0
    lately = np.convolve(hits, np.ones(_CLEAR_STEPS + 1))[: len(hits)]
    gaps_m = []
    for step in np.flatnonzero(hits & (lately == 1))[-_MOST_HITS:]:
        # A game may put the car back where it was, so this is where it was heading for.
        place = complex(2 * places[step - 1] - places[step - 2])
        along_m, left_m = middle.follow(place, middle.nearest_m(place))
        number = middle.number_at(along_m)
        body_m = half_breadth_m(facings[step] / middle.ahead[number], length_m, width_m)
        gaps_m.append(float(middle.half_m[number] - abs(left_m) - body_m))
    most_m = (math.hypot(*size_m) - width_m) / 2 + 0.1 * width_m
    near_m = [gap_m for gap_m in gaps_m if gap_m < most_m]
    return max(float(np.quantile(near_m, 0.9)), 0.0) if near_m else 0.0


def half_breadth_m(askew: np.ndarray, length_m: float, width_m: float) -> Floats:
    """Across the road, of a body whose nose points to `askew` when the road's way is 1."""
    return np.asarray(0.5 * (width_m * np.abs(askew.real) + length_m * np.abs(askew.imag)))
