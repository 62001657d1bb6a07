"""What some of a fleet's cars sense, and the place where their controls go."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.compiler.lanes import LANES
from lapcraft.model.rules import Ending
from lapcraft.sim.engine.fleet import Fleet


class Cockpit:
    """Each array has a row for each car, and is a copy, which a user's function may keep."""

    def __init__(self, fleet: Fleet, cars: ArrayLike) -> None:
        blocks, car = fleet.job[2], fleet.group.parameters.driver.car
        self._at = np.divmod(np.asarray(cars), LANES)
        self.count = len(self._at[0])
        self._fields = {name: blocks.cars[name] for name in blocks.cars.dtype.names}
        self._readings = np.moveaxis(blocks.readings, -1, 1)
        self._inputs = np.moveaxis(blocks.signals[:, : len(car.input_names)], -1, 1)

    @property
    def readings(self) -> NDArray[np.float32]:
        return np.asarray(self._readings[self._at])

    @property
    def inputs(self) -> NDArray[np.float32]:
        return np.asarray(self._inputs[self._at])

    @property
    def driving(self) -> NDArray[np.bool_]:
        return np.asarray(self.field("ended") == Ending.DRIVING.value)

    def field(self, name: str) -> NDArray[Any]:
        """One of `CARS`."""
        return np.asarray(self._fields[name][self._at])

    def deliver(self, controls: NDArray[Any]) -> None:
        """(cars, 2) become the stand-ins' decisions in the next step."""
        fields, at = self._fields, self._at
        fields["sent_steering"][at], fields["sent_pedal"][at] = controls.T
        fields["hold_steps"][at] = 0
