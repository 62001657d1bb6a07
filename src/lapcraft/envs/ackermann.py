"""Actions as F1TENTH and ROS's `AckermannDrive` have them: a wheel angle and a target speed."""

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from lapcraft.errors import InputError
from lapcraft.runs.outside.ackermann import AckermannControl
from lapcraft.runs.simulation import Simulation


class Ackermann:
    """Radians to the left, and m/s forwards."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._control = AckermannControl(
            simulation.car, simulation.step_s, lambda name: simulation.parameter(f"car.{name}")
        )

    def space(self) -> spaces.Box:
        lock_rad, each = self._control.lock_rad.max(), self._simulation.parameter
        low = -lock_rad, -each("car.reverse_speed_mps").max()
        high = lock_rad, each("car.top_speed_mps").max()
        return spaces.Box(np.array(low, np.float32), np.array(high, np.float32))

    def controls(self, actions: ArrayLike) -> ArrayLike:
        given = np.empty((self._simulation.cars, 2))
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
        return self._control.controls(given, self._simulation.velocities[:, 0])
