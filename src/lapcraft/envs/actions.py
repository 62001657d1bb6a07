"""What an action is. Another kind is a class and a line in `ACTIONS`."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from lapcraft.envs.ackermann import Ackermann
from lapcraft.envs.circuits import Circuits
from lapcraft.io.errors import InputError
from lapcraft.sim.controllers.actions import DISCRETE


class Actions(Protocol):
    def space(self) -> spaces.Space[Any]:
        """A new space, of one car's actions."""

    def controls(self, actions: Any) -> ArrayLike:
        """Steering and pedal: (2,) for one action, or (cars, 2) for one each."""


class Continuous:
    """Steering and pedal, as the simulation takes them."""

    def __init__(self, circuits: Circuits) -> None:
        pass

    def space(self) -> spaces.Box:
        return spaces.Box(-1.0, 1.0, (2,), np.float32)

    def controls(self, actions: ArrayLike) -> ArrayLike:
        return actions


class Discrete:
    """Three times the pedal (off, drive, brake), plus the steering (straight, left, right)."""

    _CONTROLS = DISCRETE

    def __init__(self, circuits: Circuits) -> None:
        pass

    def space(self) -> spaces.Space[Any]:
        return spaces.Discrete(len(self._CONTROLS))

    def controls(self, actions: ArrayLike) -> ArrayLike:
        chosen, count = np.asarray(actions), len(self._CONTROLS)
        if chosen.dtype.kind in "iu":
            low, high = (chosen.min(), chosen.max()) if chosen.ndim else (int(chosen),) * 2
            if 0 <= low <= high < count:
                return self._CONTROLS.take(chosen, axis=0)
        raise InputError(f"action: expected a whole number from 0 to {count - 1} for each car.")


ACTIONS: dict[str, Callable[[Circuits], Actions]] = {
    "continuous": Continuous,
    "discrete": Discrete,
    "ackermann": Ackermann,
}
