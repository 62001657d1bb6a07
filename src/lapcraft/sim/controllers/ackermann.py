"""From a wheel angle and a target speed, as F1TENTH and ROS have them, to steering and pedal."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.model.cars.models import AnyModel
from lapcraft.model.tracks.track import Floats

_MOST_GAIN_PER_S = 10.0


class AckermannControl:
    """The pedal asks for an acceleration in proportion to the speed that is lacking, plus drag."""

    def __init__(self, car: AnyModel, period_s: float, figure: Callable[[str], Any]) -> None:
        """`figure` gives one of the car's numbers by name, for all the cars or for each."""
        if car.model != "bicycle" or car.controls != "continuous":
            raise InputError(
                f'actions: "ackermann" needs a bicycle model with continuous controls, and the car '
                f'"{car.name}" is not one. Use "continuous", or a car such as "f1tenth".'
            )
        self.lock_rad = np.radians(figure("lock_deg"))
        self._drive = np.maximum(figure("drive_mps2"), 1e-6)
        self._brake = np.maximum(figure("brake_mps2"), 1e-6)
        self._drag_per_m = figure("drag_kgpm") / figure("mass_kg")
        # Any higher, and it would overshoot while a pedal is held or on its way.
        self._gain_per_s = np.minimum(_MOST_GAIN_PER_S, 1 / (period_s + np.e * figure("delay_s")))

    def controls(self, actions: NDArray[Any], speed: Floats) -> Floats:
        """From (cars, 2) radians to the left and m/s forwards. They may lie beyond −1..1."""
        push = self._gain_per_s * (actions[:, 1] - speed) + self._drag_per_m * speed * abs(speed)
        pedal = push / np.where(push * speed < 0, self._brake, self._drive)
        return np.column_stack([actions[:, 0] / self.lock_rad, pedal])
