"""Reading and writing the state of some of a fleet's cars, which lies in blocks and lanes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.compiler.lanes import LANES
from lapcraft.model.rules import Ending
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.state import CARS

_OF_THE_LANE = ("run", "race", "place", "longest_ray_m", "own_angles", "clearance_m")
"""Fields that follow from a car's place in its fleet or from its parameters."""
_OF_THE_RUN = [name for name in CARS.names or () if name not in _OF_THE_LANE]
_DRIVING = int(Ending.DRIVING)


class CarView:
    """One car, or an array of cars, by their numbers in the fleet.

    For an array, each value has a row for each car and is a copy, which a user's function may keep.
    """

    def __init__(self, fleet: Fleet, numbers: int | NDArray[np.intp]) -> None:
        self.fleet, self.numbers = fleet, numbers
        self._block, self._lane = numbers // LANES, numbers % LANES

    def field(self, name: str) -> NDArray[Any]:
        """A field of `CARS`."""
        return np.asarray(self.fleet.blocks.cars[name][self._block, self._lane])

    def get(self, name: str) -> float:
        """The same as a plain number, for a view of one car."""
        return float(self.field(name).item())

    def set(self, **fields: ArrayLike) -> None:
        for name, value in fields.items():
            self.fleet.blocks.cars[name][self._block, self._lane] = value

    def set_parameter(self, row: int, values: ArrayLike) -> None:
        self.fleet.blocks.parameters[self._block, row, self._lane] = values

    def add(self, **fields: float) -> None:
        self.set(**{name: self.get(name) + value for name, value in fields.items()})

    def rows(self, name: str) -> NDArray[np.float32]:
        """Its parameters, readings, signals, queue or memory. One car's can be written to."""
        return np.asarray(getattr(self.fleet.blocks, name)[self._block, ..., self._lane])

    @property
    def readings(self) -> NDArray[np.float32]:
        return self.rows("readings")

    @property
    def inputs(self) -> NDArray[np.float32]:
        """The readings as a driver gets them, scaled to about −1..1."""
        count = self.fleet.sensor_counts["inputs"]
        return np.asarray(self.fleet.blocks.signals[self._block, :count, self._lane])

    @property
    def driving(self) -> NDArray[np.bool_]:
        return np.asarray(self.field("ended") == _DRIVING)

    @property
    def lap_began_s(self) -> float:
        """For one car, when its last whole lap ended."""
        return float(self.fleet.runs.results["lap_began_s"][self.numbers])

    def lap_s(self, lap: int) -> float:
        """The time of one of a car's latest laps, which count from 0."""
        times_s = self.fleet.runs.laps_s[self.numbers]
        return float(times_s[lap % len(times_s)])

    def take_over(self, old: "CarView") -> None:
        """Carry on the run of a car in another fleet, with this car's parameters and driver."""
        self.set(**{name: old.field(name) for name in _OF_THE_RUN})
        self.fleet.runs.results["lap_began_s"][self.numbers] = old.lap_began_s
        for name in ("queue", "memory"):
            if self.rows(name).shape == old.rows(name).shape:
                self.rows(name)[:] = old.rows(name)
        mine, theirs = self.fleet.group.setup, old.fleet.group.setup
        if not np.array_equal(mine.driver_table, theirs.driver_table):
            self.rows("memory")[:] = 0  # It held a place along another path.
        if not mine.stages.recover:
            self.set(leg=0)
