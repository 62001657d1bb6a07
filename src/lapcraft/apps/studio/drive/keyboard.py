"""The player's controller: the page's last keys, smoothed, and let go if it falls silent."""

import time
from collections.abc import Callable
from typing import TypeAlias

from lapcraft.apps.studio.drive.kart import KEY_RATES, STEP_S
from lapcraft.learn.recording.keys import KeySmoother
from lapcraft.model.drivers.driver import Driver
from lapcraft.sim.car_view import CarView
from lapcraft.sim.controllers.controller import Control, Controller

Controls: TypeAlias = tuple[float, float]
"""Steering and pedal."""

SILENCE_S = 1.0
"""A page repeats what is held several times in this long, unless it has died or been cut off."""


class Keyboard(Controller):
    def __init__(self, steered: Callable[[Controls, Controls, bool], Controls]) -> None:
        """At each step, `steered` is given the keys that are held, the controls that they have
        built up to, and whether it is the first of a run. It returns the controls to drive with."""
        self._smoother, self._steered = KeySmoother(1, STEP_S, KEY_RATES), steered
        self._wanted, self._heard = (0.0, 0.0), 0.0

    def hold(self, steering: float, pedal: float) -> tuple[float, float]:
        """Returns what was held until now."""
        before, self._wanted, self._heard = self._wanted, (steering, pedal), time.monotonic()
        return before

    def begin(self, driver: Driver, cars: CarView) -> Control:
        """The car is at rest, so keys that are held build up afresh."""
        self._smoother.reset([0])
        self._steps = driver.decision_steps
        return self._control

    def _control(self, car: CarView) -> int:
        if time.monotonic() - self._heard > SILENCE_S:
            self._wanted = 0.0, 0.0
        steering, pedal = self._smoother.press(self._wanted)[0].tolist()
        steering, pedal = self._steered(self._wanted, (steering, pedal), car.get("steps") == 0)
        car.set(steering=steering, pedal=pedal, hold_steps=self._steps)
        return self._steps
