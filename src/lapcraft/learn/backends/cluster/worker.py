"""A worker's part in training. It keeps a `TrialRunner` for the run, and drives what it is told.

Tracks and settings come in numbered *parcels*, once. Generated tracks are made here from the seed.
"""

import pickle
import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lapcraft.learn.evolution.trial import Trial, TrialResult
from lapcraft.learn.evolution.trial_runner import TrialRunner
from lapcraft.model.tracks.track import Floats, Track

_RUNS_KEPT = 8
"""A run that is killed never says that it has ended."""


@dataclass
class _Kept:
    tracks: dict[int, Track] = field(default_factory=dict)
    runners: dict[int, TrialRunner] = field(default_factory=dict)
    """The latest only."""


_kept: OrderedDict[str, _Kept] = OrderedDict()
_lock = threading.Lock()


class PackedResult(NamedTuple):
    """A `TrialResult` without the columns of laps that nobody drove, which are most of it."""

    driven: TrialResult
    laps_kept: int

    @classmethod
    def of(cls, driven: TrialResult) -> "PackedResult":
        outcome = driven.outcome
        laps_s = outcome.laps_s[:, : outcome.laps.max(initial=0)]
        return cls(
            driven._replace(outcome=outcome._replace(laps_s=laps_s)), outcome.laps_s.shape[1]
        )

    def unpacked(self) -> TrialResult:
        outcome = self.driven.outcome
        laps_s = np.zeros((len(outcome.laps), self.laps_kept))
        laps_s[:, : outcome.laps_s.shape[1]] = outcome.laps_s
        return self.driven._replace(outcome=outcome._replace(laps_s=laps_s))


@dataclass(frozen=True)
class TrialRequest:
    run: str
    settings: int
    """The number of the parcel that `settings_parcel` made."""
    parcels: Mapping[int, bytes]
    """Those that the worker is not known to have."""
    due: Sequence[Trial]
    genomes: Floats

    def __call__(self) -> list[PackedResult] | None:
        """None if it lacks a parcel."""
        with _lock:
            runner = self._runner()
        if runner is None:
            return None
        return list(map(PackedResult.of, runner.drive(self.due, self.genomes))) if self.due else []

    def _runner(self) -> TrialRunner | None:
        kept = _kept[self.run] = _kept.pop(self.run, _Kept())
        if len(_kept) > _RUNS_KEPT:
            _kept.popitem(last=False)
        if self.settings not in kept.runners:
            if self.settings not in self.parcels:
                return None
            numbers, settings = pickle.loads(self.parcels[self.settings])
            for number in set(numbers) - kept.tracks.keys():
                if number not in self.parcels:
                    return None
                kept.tracks[number] = pickle.loads(self.parcels[number])
            tracks = [kept.tracks[number] for number in numbers]
            kept.runners = {self.settings: TrialRunner(tracks, threads=1, **settings)}
        return kept.runners[self.settings]


def settings_parcel(runner: TrialRunner, track_numbers: Sequence[int]) -> bytes:
    names = "genes", "rules", "settings", "seed", "variety", "randomised", "rivals"
    return pickle.dumps((track_numbers, {name: getattr(runner, name) for name in names}))


def forget(run: str) -> None:
    _kept.pop(run, None)
