"""The character of one circuit, and the random choices that follow from it."""

import math
from dataclasses import dataclass

import numpy as np

_RUN_OFF_M = 16.0
"""The least ground between two parts of the road, away from the bend that joins them."""


@dataclass(frozen=True)
class Style:
    """Sizes are those of a full-size circuit, which may be scaled afterwards."""

    random: np.random.Generator
    length_m: float
    widest_m: float
    difficulty: float

    @property
    def clearance_m(self) -> float:
        return self.widest_m + _RUN_OFF_M

    @property
    def tightest_m(self) -> float:
        """The least radius: an inner wall always keeps a radius of its own."""
        return max(self.by_difficulty(22, 6), 8.5, self.widest_m / 2 + 2)

    @property
    def back_straight_m(self) -> float:
        """The second straight is left alone unless it is longer than this."""
        return min(0.22 * self.length_m, 1200)

    def by_difficulty(self, easiest: float, hardest: float) -> float:
        return easiest + (hardest - easiest) * self.difficulty

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.random.random()

    def size(self, low: float, high: float) -> float:
        """A size whose logarithm is uniform, so that small ones are not rare."""
        return low * math.pow(high / low, self.random.random())

    def angle(self, low_deg: float, high_deg: float) -> float:
        return math.radians(self.between(low_deg, high_deg))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def side(self) -> int:
        """1 for left, or −1 for right."""
        return 1 if self.chance(0.5) else -1

    def slow_radius(self) -> float:
        return self.tightest_m * self.size(1, 2.2)

    def radius(self, turn_rad: float) -> float:
        """A radius that suits a bend through this angle."""
        if turn_rad < math.radians(40):
            return self.size(50, 500)
        if self.chance(self.by_difficulty(0.15, 0.55)):
            return self.slow_radius()
        return self.size(30, 170) * self.by_difficulty(1.3, 0.85)
