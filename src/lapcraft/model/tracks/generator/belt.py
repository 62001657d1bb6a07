"""A circuit as a belt round pulleys: an arc on each, and the common tangent to the next.

Any pulley can be added, moved or resized and the belt stays closed and smooth, so a circuit can
be edited freely and only has to be checked for running into itself. Places are complex numbers.
"""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.track import Floats

Places = NDArray[np.complex128]

_MOST_TURN_RAD = math.radians(200)
_CHECK_STEP_M = 6.0
_CHUNK = 8
_DIVERGENCE = 0.4
"""Near a bend, two places must be at least this share of the road between them apart."""


class Pulley(NamedTuple):
    centre: complex
    radius_m: float
    """Positive for a left turn."""


def pulley_at(place: complex, heading_rad: float, radius_m: float) -> Pulley:
    """The pulley that a car at this place and heading is about to go round."""
    return Pulley(place + 1j * cmath.rect(radius_m, heading_rad), radius_m)


def on_pulley(pulley: Pulley, heading_rad: float) -> complex:
    """Where a car going round a pulley has this heading."""
    return pulley.centre - 1j * cmath.rect(pulley.radius_m, heading_rad)


class Belt:
    """Straight `i` leaves pulley `i`. Distances count from the start of the first arc."""

    def __init__(self, pulleys: Sequence[Pulley]) -> None:
        self.pulleys = list(pulleys)
        self.centres: Places = np.array([pulley.centre for pulley in pulleys])
        self.radii_m: Floats = np.array([pulley.radius_m for pulley in pulleys])
        # To the next centre is the straight, ahead, plus the change of radius, to the left.
        following = np.arange(1 - len(pulleys), 1)
        onward = self.centres[following] - self.centres
        leftward_m = self.radii_m[following] - self.radii_m
        squared = np.abs(onward) ** 2 - leftward_m**2
        self.straights_m: Floats = np.sqrt(squared.clip(0))
        self.headings_rad: Floats = np.angle(onward) - np.arctan2(leftward_m, self.straights_m)
        change_rad = self.headings_rad - self.headings_rad[np.arange(-1, len(pulleys) - 1)]
        self.turns_rad: Floats = (np.sign(self.radii_m) * change_rad) % math.tau
        arcs_m = self.turns_rad * np.abs(self.radii_m)
        self._ends_m = np.cumsum(arcs_m + self.straights_m)
        self.exits_m: Floats = self._ends_m - self.straights_m
        self.length_m = float(self._ends_m[-1])
        self._taut = bool(squared.min() > 0 and self.turns_rad.max() < _MOST_TURN_RAD)

    @property
    def inward(self) -> int:
        """1 if the infield is on the left, or −1."""
        return 1 if self.turns_rad @ np.sign(self.radii_m) > 0 else -1

    def places(self, at_m: Floats) -> Places:
        at_m = at_m % self.length_m
        piece = np.searchsorted(self._ends_m, at_m)
        past_exit_m, radius_m = at_m - self.exits_m[piece], self.radii_m[piece]
        ahead = np.exp(1j * (self.headings_rad[piece] + np.minimum(past_exit_m, 0) / radius_m))
        return np.asarray(self.centres[piece] + ahead * (past_exit_m.clip(0) - 1j * radius_m))

    def is_sound(self, clearance_m: float) -> bool:
        """Whether the belt exists, and keeps this far from other parts of itself."""
        if not self._taut:
            return False
        chunks = math.ceil(self.length_m / (_CHECK_STEP_M * _CHUNK))
        at_m = np.linspace(0, self.length_m, chunks * _CHUNK, endpoint=False).reshape(chunks, -1)
        places = self.places(at_m)
        middles = places[:, _CHUNK // 2]
        near = np.abs(middles[:, None] - middles) < clearance_m + _CHECK_STEP_M * _CHUNK
        one, other = np.nonzero(np.triu(near, 1))
        apart_m = np.abs(places[one, :, None] - places[other, None, :])
        along_m = at_m[other, None, :] - at_m[one, :, None]
        along_m = np.minimum(along_m, self.length_m - along_m)
        return bool((apart_m >= np.minimum(clearance_m, _DIVERGENCE * along_m)).all())

    def inserted(self, index: int, pulleys: Sequence[Pulley]) -> "Belt":
        """With more pulleys on straight `index`."""
        return Belt([*self.pulleys[: index + 1], *pulleys, *self.pulleys[index + 1 :]])

    def stretched_to(self, length_m: float) -> "Belt":
        """With the pulleys moved apart or together, to come near this length."""
        belt = self
        for _ in range(3):
            factor = length_m / belt.length_m
            belt = Belt([Pulley(centre * factor, radius_m) for centre, radius_m in belt.pulleys])
        return belt
