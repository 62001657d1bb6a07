"""The player's controls: what the page last asked for, smoothed, and let go if it falls silent."""

import time

from lapcraft.apps.studio.drive.kart import KEY_RATES, STEP_S
from lapcraft.learn.recording.keys import KeySmoother

SILENCE_S = 1.0
"""A page repeats what is held several times in this long, unless it has died or been cut off."""


class Wheel:
    def __init__(self) -> None:
        self._smoother = KeySmoother(1, STEP_S, KEY_RATES)
        self._wanted, self._heard = (0.0, 0.0), 0.0

    def hold(self, steering: float, pedal: float) -> tuple[float, float]:
        """Returns what was held until now."""
        before, self._wanted, self._heard = self._wanted, (steering, pedal), time.monotonic()
        return before

    def centre(self) -> None:
        """For a car that has been put down at rest. Keys that are held build up afresh."""
        self._smoother.reset([0])

    def step(self) -> tuple[float, float]:
        """Steering and pedal for the kart's next step."""
        if time.monotonic() - self._heard > SILENCE_S:
            self._wanted = 0.0, 0.0
        steering, pedal = self._smoother.press(self._wanted)[0].tolist()
        return steering, pedal
