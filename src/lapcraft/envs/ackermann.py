"""Actions as F1TENTH and ROS's `AckermannDrive` have them: a wheel angle and a target speed."""

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from lapcraft.envs.circuits import Circuits
from lapcraft.io.errors import InputError
from lapcraft.sim.controllers.ackermann import AckermannControl


class Ackermann:
    """Radians to the left, and m/s forwards."""

    def __init__(self, circuits: Circuits) -> None:
        self._circuits = circuits
        self._control = AckermannControl(
            circuits.car, circuits.step_s, lambda name: circuits.parameter(f"car.{name}")
        )

    def space(self) -> spaces.Box:
        lock_rad, each = self._control.lock_rad.max(), self._circuits.parameter
        low = -lock_rad, -each("car.reverse_speed_mps").max()
        high = lock_rad, each("car.top_speed_mps").max()
        return spaces.Box(np.array(low, np.float32), np.array(high, np.float32))

    def controls(self, actions: ArrayLike) -> ArrayLike:
        given = np.empty((self._circuits.cars, 2))
        try:
            given[...] = actions
            sound = np.shape(actions)[-1:] == (2,) and np.isfinite(given).all()
        except (TypeError, ValueError):
            sound = False
        if not sound:
            raise InputError(
                "action: expected two finite numbers for each car, an angle in radians and a "
                "speed in m/s."
            )
        return self._control.controls(given, self._circuits.velocities[:, 0])
