"""From keys, which are up or down, to controls that build up and centre themselves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lapcraft.model.tracks.track import Floats


@dataclass(frozen=True)
class KeyRates:
    """Each is in full travels a second. The first two are those of the Azure article's log."""

    steering_per_s: float = 4 / 3
    pedal_per_s: float = 0.5
    centring_per_s: float = 4 / 3
    release_per_s: float = 1.0


class KeySmoother:
    """The controls of a batch of cars that are driven by keys.

    Keys are (cars, 2) or (2,): left minus right, and throttle minus brake. So each is 1, 0 or −1.
    A stick gives values between, which the controls go to and no further.
    """

    def __init__(self, cars: int, step_s: float, rates: KeyRates | None = None) -> None:
        rates = rates or KeyRates()
        self._step_s = step_s
        self._held = np.array([rates.steering_per_s, rates.pedal_per_s])
        self._free = np.array([rates.centring_per_s, rates.release_per_s])
        self.controls: Floats = np.zeros((cars, 2))

    def after(self, keys: ArrayLike, time_s: float) -> Floats:
        """Steering and pedal as they would be if these keys were held that long."""
        pressed, now = np.clip(keys, -1.0, 1.0), self.controls.copy()
        now[:, 1] *= now[:, 1] * pressed[..., 1] >= 0  # Pressing one pedal lets go of the other.
        most = np.where(pressed, self._held, self._free) * time_s
        return np.asarray(np.minimum(np.maximum(pressed, now - most), now + most))

    def press(self, keys: ArrayLike) -> Floats:
        """Hold these keys for one step, and return steering and pedal."""
        self.controls = self.after(keys, self._step_s)
        return self.controls

    def reset(self, cars: ArrayLike) -> None:
        """Centre the controls of some cars, given as a mask or indices."""
        self.controls = self.controls.copy()
        self.controls[np.asarray(cars)] = 0.0
