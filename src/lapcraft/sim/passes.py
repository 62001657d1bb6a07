"""Who passed whom in a race, and when, from each car's progress at even intervals.

A *pass* gains a place on a car that is still driving. It counts once the passing car leads by a
car's length, or finishes first, so two cars that run side by side do not pass again and again.
Lapping a car gains no place.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.track import Floats

SAMPLE_S = 0.5
"""About how often progress is taken. A place that is lost again sooner may go unnoticed."""
_HOME_M = 1e10
"""Further than any race. Each car that has finished is put this far ahead of the next."""


class Pass(NamedTuple):
    time_s: float
    """When the two cars were last level."""
    passed: int
    """The other car's number in the race, from 0."""


class CarProgress(NamedTuple):
    """One car's way through a race."""

    samples_m: NDArray[np.float32]
    """From the line that all share: at time 0, and at each interval while it was driving."""
    finish_s: float | None
    length_m: float


def find_passes(cars: Sequence[CarProgress], interval_s: float) -> list[tuple[Pass, ...]]:
    """The passes that each car made, in order. The cars are given in the order of the grid."""
    chart_m, lengths_m = _chart(cars), np.array([car.length_m for car in cars])
    made: list[list[Pass]] = [[] for _ in cars]
    for car in range(len(cars) - 1):
        later = slice(car + 1, None)
        clear_m = (lengths_m[car] + lengths_m[later, None]) / 2
        for row, sample, regained in _changes_of_lead(chart_m[car] - chart_m[later], clear_m):
            passing, passed = (car, car + 1 + row) if regained else (car + 1 + row, car)
            made[passing].append(Pass(sample * interval_s, passed))
    return [tuple(sorted(passes)) for passes in made]


def _chart(cars: Sequence[CarProgress]) -> Floats:
    """(cars, samples) progress. A car that has retired has NaN, and is never ahead or behind."""
    chart_m = np.full((len(cars), max(len(car.samples_m) for car in cars) + 1), np.nan)
    for row, car in zip(chart_m, cars, strict=True):
        row[: len(car.samples_m)] = car.samples_m
    home = sorted((car.finish_s, at) for at, car in enumerate(cars) if car.finish_s is not None)
    for from_last, (_, at) in enumerate(reversed(home), 1):
        chart_m[at, len(cars[at].samples_m) :] = from_last * _HOME_M
    return chart_m


def _changes_of_lead(leads_m: Floats, clear_m: Floats) -> Iterator[tuple[int, float, bool]]:
    """Given one car's (others, samples) leads over the cars that started behind it.

    Each change is the other's row, the sample with its fraction, and whether the lead came back.
    """
    samples = leads_m.shape[1]
    sides = (leads_m > clear_m).view(np.int8) - (leads_m < -clear_m).view(np.int8)
    ahead = leads_m >= 0
    sides[:, 0], ahead[:, 0] = 1, True
    # From here on the rows are joined end to end, and only the few samples that differ are kept.
    drew_clear = np.ones(sides.shape, bool)
    drew_clear[:, 1:] = (sides[:, 1:] != sides[:, :-1]) & (sides[:, 1:] != 0)
    clear = np.flatnonzero(drew_clear)
    side = sides.ravel()[clear]
    changes = clear[1:][(side[1:] != side[:-1]) & (clear[1:] % samples > 0)]
    crossings = np.flatnonzero(ahead.ravel()[1:] != ahead.ravel()[:-1])
    before = crossings[np.searchsorted(crossings, changes) - 1]
    was_m, is_m = np.abs(leads_m.ravel()[[before, before + 1]])
    rows, sample = np.divmod(before, samples)
    level = sample + was_m / np.maximum(was_m + is_m, 1e-9)
    return zip(rows.tolist(), level.tolist(), ahead.ravel()[changes].tolist(), strict=True)
