"""Judging a driver by how it drives, which its error on a log says little about."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.results import CarRun, trace_width
from lapcraft.sim.time_trial import time_trial

_SLACK = 3
"""A car that holds a speed has this many times as long as the route takes at that speed."""
_MOST_NUMBERS = 50_000_000


@dataclass(frozen=True)
class RoadTest:
    laps_s: tuple[float, ...]
    ended: str
    distance_m: float
    contacts: int
    """With walls, whether the rules end the run there or let it bounce."""
    weaving: float
    """Steering travel a second. Lock to lock is 2."""

    @classmethod
    def of(cls, run: CarRun) -> Self:
        travel = float(np.abs(np.diff(run.columns()["steering"])).sum())
        seconds = max(run.rows - 1, 1) * run.driver.car.step_s
        return cls(run.laps_s, run.ended, run.distance_m, run.contacts, travel / seconds)

    @property
    def standing(self) -> tuple[float, ...]:
        """Lower is better: finishing or getting far, then few contacts, then little weaving."""
        return (
            -np.inf if self.ended == "finished" else -self.distance_m,
            self.contacts,
            self.weaving,
        )


def trial_drive(driver: Driver, track: Track, laps: int) -> CarRun:
    """The drive that `race` gives, but with less time for a car that is stuck."""
    limit_s = driver.race_rules(track, laps).time_limit_s
    limit_s = min(limit_s, _MOST_NUMBERS / trace_width(driver) * driver.car.step_s)
    if driver.held_speed_mps:
        limit_s = min(limit_s, 60 + _SLACK * laps * track.length_m / driver.held_speed_mps)
    return time_trial(driver, track, laps, limit_s, record=True)
