"""One car's share of a fleet's arrays."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.lanes import LANES
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.state import CARS

_OF_THE_LANE = ("run", "race", "place", "longest_ray_m", "own_angles", "clearance_m")
"""Fields that follow from a car's place in its fleet or from its parameters."""
_OF_THE_RUN = [name for name in CARS.names or () if name not in _OF_THE_LANE]


class Lane(NamedTuple):
    fleet: Fleet
    car: int
    """Its number in that fleet."""

    def get(self, name: str) -> float:
        """A field of `CARS`."""
        return float(self.fleet.job[2].cars[name][divmod(self.car, LANES)])

    def set(self, **fields: float) -> None:
        for name, value in fields.items():
            self.fleet.job[2].cars[name][divmod(self.car, LANES)] = value

    def add(self, **fields: float) -> None:
        self.set(**{name: self.get(name) + value for name, value in fields.items()})

    def rows(self, name: str) -> NDArray[np.float32]:
        """A view of its parameters, readings, signals, queue or memory."""
        block, lane = divmod(self.car, LANES)
        rows: NDArray[np.float32] = getattr(self.fleet.job[2], name)[block, ..., lane]
        return rows

    @property
    def result(self) -> Any:
        return self.fleet.job[3].results[self.car]

    def lap_s(self, lap: int) -> float:
        times_s = self.fleet.job[3].laps_s[self.car]
        return float(times_s[lap % len(times_s)])

    def take_over(self, old: "Lane") -> None:
        """Carry on the run of a car in another fleet, with this lane's parameters and driver."""
        (cars, at), (old_cars, old_at) = (
            (each.fleet.job[2].cars, divmod(each.car, LANES)) for each in (self, old)
        )
        for name in _OF_THE_RUN:
            cars[name][at] = old_cars[name][old_at]
        self.result["lap_began_s"] = old.result["lap_began_s"]
        for name in ("queue", "memory"):
            if self.rows(name).shape == old.rows(name).shape:
                self.rows(name)[:] = old.rows(name)
        mine, theirs = self.fleet.group.setup, old.fleet.group.setup
        if not np.array_equal(mine.driver_table, theirs.driver_table):
            self.rows("memory")[:] = 0  # It held a place along another path.
        if not mine.stages.recover:
            self.set(leg=0)
