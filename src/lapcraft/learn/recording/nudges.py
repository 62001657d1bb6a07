"""Nudges off line, so that a log shows how its driver recovers."""

import numpy as np

from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.track import Floats, Track

NUDGE_S = 0.5
MAX_NUDGES = 60
"""A minute."""
_ROAD_SHARE = 0.1
"""The strongest would move a car this share of the road's width aside, if it were not resisted."""
_GRIP_SHARE = 0.3
_SPEEDS = 32


class Nudges:
    """Now and then, something that is not the driver adds to a car's steering."""

    def __init__(
        self,
        per_minute: float,
        car: Body,
        row_s: float,
        track: Track,
        cars: int,
        random: np.random.Generator,
    ) -> None:
        self._random, self._rows = random, max(1, round(NUDGE_S / row_s))
        self._chance = per_minute * self._rows * row_s / 60
        aside_mps2 = 2 * _ROAD_SHARE * track.width_min_m / NUDGE_S**2
        aside_mps2 = min(aside_mps2, _GRIP_SHARE * car.cornering_mps2)
        self._speeds_mps = np.linspace(0, car.top_speed_mps, _SPEEDS + 1)[1:]
        full_mps2 = [car.curvature_radpm(speed) * speed**2 for speed in self._speeds_mps]
        self._strongest = aside_mps2 / np.maximum(full_mps2, 2 * aside_mps2)
        self._steering, self._row = np.zeros((cars, 2)), 0

    def next(self, speed_mps: Floats) -> Floats:
        """What to add to each car's controls for the next row."""
        if self._chance and self._row % self._rows == 0:
            count = len(speed_mps)
            shares = self._random.uniform(0.5, 1, count) * self._random.choice([-1, 1], count)
            shares *= self._random.random(count) < self._chance
            self._steering[:, 0] = shares * np.interp(speed_mps, self._speeds_mps, self._strongest)
        self._row += 1
        return self._steering
