"""Telling a car that has stalled from one that is waiting behind it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.rules import Ending
from lapcraft.sim.engine.fleet import Fleet

_LOOKS_PER_STALL = 4
_MOST_STEPS_BETWEEN_LOOKS = 250
_RECOVERY_S = 60.0
"""Recovery holds off the stall rule, but a car blocks the road for no longer than this."""
_QUEUE_LENGTHS = 6.0
"""A car this near behind another may be waiting for it."""


class StallMonitor:
    """Only the car at the head of a queue is retired, so a queue always clears."""

    def __init__(self, fleets: Sequence[Fleet], races: int) -> None:
        self._fleets, self._races = fleets, races
        groups = [fleet.group for fleet in fleets]
        self._sizes = sizes = [fleet.count // races for fleet in fleets]
        self._stall_steps = np.repeat([group.setup.limits.stall_steps for group in groups], sizes)
        self._most_steps = np.maximum(self._stall_steps, _RECOVERY_S / groups[0].setup.step_s)
        self._origins = np.repeat([complex(*group.course.origin) for group in groups], sizes)
        self._reach_m = _QUEUE_LENGTHS * max(g.parameters.driver.car.length_m for g in groups)
        often = max(1, int(self._stall_steps.min()) // _LOOKS_PER_STALL)
        self.interval = min(often, _MOST_STEPS_BETWEEN_LOOKS)
        """The steps from each call of `retire_stalled` to the next."""

    def retire_stalled(self) -> bool:
        """Returns whether any car was retired. One that is held up keeps half of its time."""
        ended, steps, since = map(self._get, ("ended", "steps", "milestone_step"))
        driving, halfway = ended == Ending.DRIVING, steps - self._stall_steps // 2
        stopped = driving & (since < halfway)
        if not stopped.any():
            return False
        since = np.where(self._held_up(stopped, driving), halfway, since)
        self._set("milestone_step", since)
        hopeless = stopped & (steps - since >= self._most_steps)
        self._set("ended", np.where(hopeless, Ending.STALLED, ended))
        return bool(hopeless.any())

    def _held_up(self, stopped: NDArray[np.bool_], driving: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Those of the `stopped` cars that have another just ahead."""
        (race, car), held = np.nonzero(stopped), np.zeros_like(stopped)
        places = self._get("x_m") + 1j * self._get("y_m") + self._origins
        onward = self._get("gate_along_x") + 1j * self._get("gate_along_y")
        to_others = places[race] - places[race, car, None]
        # By the road's direction at both cars, so that no two can be waiting for each other.
        ahead = (to_others * np.conj(onward[race] + onward[race, car, None])).real > 0
        held[race, car] = (driving[race] & ahead & (np.abs(to_others) < self._reach_m)).any(axis=1)
        return held

    def _get(self, name: str) -> NDArray[Any]:
        """(races, cars) a field of `CARS`, fleet by fleet."""
        return np.hstack([fleet.field(name).reshape(self._races, -1) for fleet in self._fleets])

    def _set(self, name: str, values: NDArray[Any]) -> None:
        parts = np.split(values, np.cumsum(self._sizes)[:-1], axis=1)
        for fleet, part in zip(self._fleets, parts, strict=True):
            fleet.set_field(name, part.ravel())
