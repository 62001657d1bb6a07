"""Telling a car that has stalled from one that is waiting behind it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.rules import Ending
from lapcraft.sim.engine.races import Races

_LOOKS_PER_STALL = 4
_MOST_STEPS_BETWEEN_LOOKS = 250
_RECOVERY_S = 60.0
"""Recovery holds off the stall rule, but a car blocks the road for no longer than this."""
_QUEUE_LENGTHS = 4.0
"""A car this near behind another may be waiting for it."""


def by_race(races: Races, name: str) -> NDArray[Any]:
    """(races, cars) a field of `CARS`, fleet by fleet."""
    return np.hstack([fleet.field(name).reshape(races.count, -1) for fleet in races.fleets])


class StallMonitor:
    """Only the car at the head of a queue is retired, so a queue always clears."""

    def __init__(self, races: Races) -> None:
        self._races = races
        groups = [fleet.group for fleet in races.fleets]
        self._sizes = sizes = [fleet.count // races.count for fleet in races.fleets]
        self._stall_steps = np.repeat([group.setup.limits.stall_steps for group in groups], sizes)
        self._most_steps = np.maximum(self._stall_steps, _RECOVERY_S / groups[0].setup.step_s)
        self._origins = np.repeat([complex(*group.course.origin) for group in groups], sizes)
        self._reach_m = _QUEUE_LENGTHS * max(g.parameters.driver.car.length_m for g in groups)
        often = max(1, int(self._stall_steps.min()) // _LOOKS_PER_STALL)
        self.interval_steps = min(often, _MOST_STEPS_BETWEEN_LOOKS)
        """`look` must be called this often."""

    def look(self) -> None:
        """Leave half of its time to each car that is held up, and retire the hopeless."""
        races = self._races
        ended, steps, since = (by_race(races, key) for key in ("ended", "steps", "milestone_step"))
        driving, halfway = ended == Ending.DRIVING, steps - self._stall_steps // 2
        stopped = driving & (since < halfway)
        if not stopped.any():
            return
        since = np.where(self._held_up(stopped, driving), halfway, since)
        self._set("milestone_step", since)
        hopeless = stopped & (steps - since >= self._most_steps)
        if hopeless.any():
            self._set("ended", np.where(hopeless, Ending.STALLED, ended))
            races.observe()

    def _held_up(self, stopped: NDArray[np.bool_], driving: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Those of the `stopped` cars that have another just ahead."""
        races, (race, car), held = self._races, np.nonzero(stopped), np.zeros_like(stopped)
        places = by_race(races, "x_m") + 1j * by_race(races, "y_m") + self._origins
        onward = by_race(races, "gate_along_x") + 1j * by_race(races, "gate_along_y")
        to_others = places[race] - places[race, car, None]
        # By the road's direction at both cars, so that no two can be waiting for each other.
        ahead = (to_others * np.conj(onward[race] + onward[race, car, None])).real > 0
        held[race, car] = (driving[race] & ahead & (np.abs(to_others) < self._reach_m)).any(axis=1)
        return held

    def _set(self, name: str, values: NDArray[Any]) -> None:
        parts = np.split(values, np.cumsum(self._sizes)[:-1], axis=1)
        for fleet, part in zip(self._races.fleets, parts, strict=True):
            fleet.set_field(name, part.ravel())
