"""The tracks that each generation is scored on: the named ones, their variants, and fresh ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field

from lapcraft.io.schema import Schema
from lapcraft.model.cars.presets import PRESETS
from lapcraft.model.tracks.track import Track
from lapcraft.model.tracks.transform import mirrored, rescale, reverse, widened

_PICKS, _SEEDS = 4, 5
"""Streams of random numbers."""
_FIRST_FRESH_SEED = 2**31
"""Fresh tracks have seeds from here up, so any smaller `random:SEED` is a fair test."""


class Variety(Schema):
    mirrored: bool = False
    """Also train on each named track's mirror image."""
    reversed: bool = False
    """Also train on each named track in the other direction."""
    generated: int = Field(0, ge=0, le=1000)
    """The number of generated circuits to train on besides. Their seeds are 2³¹ or more."""
    fresh_every: int = Field(4, ge=1, le=10**9)
    """The oldest generated circuit is replaced after this many generations."""
    size_spread: float = Field(0.0, ge=0, le=0.9)
    """Each generated circuit is shrunk or grown by up to this share."""
    widening: float = Field(0.0, ge=0, le=0.75)
    """Each one's road is widened by up to this share, and tight bends by more."""
    least_difficulty: float = Field(0.0, ge=0, le=1)
    """Each one's difficulty is drawn between this and 1."""
    per_generation: int = Field(0, ge=0, le=10_000)
    """Each generation is scored on this many of the tracks, drawn at random. 0 is all."""


class TrackKey(NamedTuple):
    number: int
    """An index into the named tracks; beyond them, the generated ones in the order made."""
    mirrored: bool = False
    reversed: bool = False


class TrackPool:
    """Which tracks a generation gets depends on its number alone, so a run resumes exactly."""

    def __init__(
        self, named: Sequence[Track], variety: Variety, seed: int, car_width_m: float
    ) -> None:
        self._named, self._variety, self._seed = named, variety, seed
        # Circuits are generated at full size.
        self._size = car_width_m / PRESETS["gt"]["width_m"]

    def keys(self, generation: int) -> list[TrackKey]:
        """All that are in the pool."""
        variety = self._variety
        first = len(self._named) + generation // variety.fresh_every
        return [
            TrackKey(number, mirror, backwards)
            for number in range(len(self._named))
            for mirror in (False, True)[: 1 + variety.mirrored]
            for backwards in (False, True)[: 1 + variety.reversed]
        ] + [TrackKey(number) for number in range(first, first + variety.generated)]

    def picks(self, generation: int) -> list[TrackKey]:
        keys, wanted = self.keys(generation), self._variety.per_generation
        if not 0 < wanted < len(keys):
            return keys
        random = np.random.default_rng([self._seed, _PICKS, generation])
        return [keys[index] for index in random.choice(len(keys), wanted, replace=False)]

    def track(self, key: TrackKey) -> Track:
        if key.number < len(self._named):
            track = self._named[key.number]
            track = mirrored(track) if key.mirrored else track
            return reverse(track) if key.reversed else track
        from lapcraft.model.tracks.generator import generate_track

        random = np.random.default_rng([self._seed, _SEEDS, key.number])
        seed = _FIRST_FRESH_SEED + int(random.integers(_FIRST_FRESH_SEED))
        size = self._size * (1 + self._variety.size_spread * random.uniform(-1, 1))
        track = generate_track(seed, difficulty=random.uniform(self._variety.least_difficulty, 1))
        if self._variety.widening:
            track = widened(
                track, 1 + self._variety.widening * random.random(), random.uniform(0.5, 1.1)
            )
        return rescale(track, size, track.name)
