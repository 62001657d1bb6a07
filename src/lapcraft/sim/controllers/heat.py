"""A policy's cars, each alone on the track."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.controllers.policy import Policy
from lapcraft.sim.controllers.seat import PolicySeat, without_answers
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import make_entries, standing_start
from lapcraft.sim.racing.heat import CarRun


def roll_out(policy: Policy, group: Group, entries: NDArray[Any]) -> Outcome:
    """Drive every entry to its end, with one call of the policy for all at each decision."""
    fleet = _started(group, entries)
    for steps in _decisions(policy, fleet):
        fleet.step(None, steps)
    return fleet.outcome()


class PolicyHeat(CarRun):
    """A function may answer otherwise a second time, so its steps are kept as it goes, or never."""

    def __init__(
        self, policy: Policy, driver: Driver, track: Track, seed: int, *, recorded: bool
    ) -> None:
        group = Group(track, Parameters(driver), driver.rules)
        entries = make_entries(group.course, standing_start(track, group.course), (seed,))
        self._parts: list[NDArray[np.float32]] = []
        if not recorded:
            super().__init__(driver, group, roll_out(policy, group, entries), 0)
            return
        fleet = _started(group, entries)
        for steps in _decisions(policy, fleet):
            self._parts.append(fleet.trace(steps)[0].copy())
            fleet.observe()
        super().__init__(driver, group, fleet.outcome(), 0)
        self._last = fleet.trace(1)[0]

    def _record(self) -> NDArray[np.float32]:
        return without_answers(np.vstack([np.vstack(self._parts)[: self.rows - 1], self._last]))


def _started(group: Group, entries: NDArray[Any]) -> Fleet:
    fleet = Fleet(group, group.parameters.defaults[None], len(entries))
    fleet.start(np.arange(fleet.count), entries)
    return fleet


def _decisions(policy: Policy, fleet: Fleet) -> Iterator[int]:
    """After each, the steps to drive."""
    seat = PolicySeat(policy, fleet.group.parameters.driver, fleet, np.arange(fleet.count))
    while seat.driving:
        seat.attend()
        yield seat.period
