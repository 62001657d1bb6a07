"""A pupil drives the player's kart, and the player takes the wheel from it by steering."""

import numpy as np
from numpy.typing import NDArray

from lapcraft.apps.studio.drive.kart import STEP_S, scale_of
from lapcraft.apps.studio.drive.keyboard import Controls
from lapcraft.model.drivers.driver import Driver
from lapcraft.sim.engine.answers import Answerer

_KEPT_STEPS = round(0.5 / STEP_S)
"""The player keeps the wheel this long after a key is let go, since people steer in taps."""


class SharedWheel:
    def __init__(self, name: str, pupil: Driver, learnt_in: Driver) -> None:
        """`learnt_in` is the kart of the pupil's log."""
        self.name, self._answerer, self._scale = name, Answerer(pupil), scale_of(learnt_in)
        self._sources = [learnt_in.car.sensor_names.index(each) for each in self._answerer.names]
        self._steps_left = self.takeovers = 0

    @property
    def taken(self) -> bool:
        """Whether the player has it."""
        return self._steps_left > 0

    def controls(
        self, kart: Driver, readings: NDArray[np.float32], keys: Controls, players: Controls
    ) -> Controls:
        """For one step. The pupil holds its speed unless a pedal is pressed.

        On another track the kart is another size, so the readings are brought to the pupil's.
        """
        seen = readings[None, self._sources] * (self._scale / scale_of(kart))
        steering, pedal = self._answerer.answer(seen)[0].tolist()
        self.takeovers += bool(keys[0]) and not self.taken
        self._steps_left = _KEPT_STEPS if keys[0] else self._steps_left - 1
        return players[0] if self.taken else steering, players[1] if keys[1] else pedal
