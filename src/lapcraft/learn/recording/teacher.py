"""The scripted teacher: it follows the route by tapping keys, late, and at speeds that vary."""

import numpy as np
from numpy.typing import NDArray

from lapcraft.learn.recording.keys import KeySmoother
from lapcraft.learn.recording.pilot import DriverPilot
from lapcraft.model.drivers.driver import MAX_DECISION_STEPS, Driver
from lapcraft.model.drivers.waypoint import Waypoint
from lapcraft.model.tracks.track import Floats, Track

NAME = "teacher"
TAP_S = 0.08
"""It looks, and changes its keys, this often."""
REACTION_S = 0.16
FORESIGHT_S = 0.3
"""It steers for where it will be this much later, since it and its keys are slow."""
SPEED_SHARES = (0.35, 0.75)
"""Of the car's top speed. It draws a new one every `MOOD_S`, on average."""
MOOD_S = 8.0

_INTENT = Waypoint(speed=SPEED_SHARES[1], cornering=0.6, avoidance=0, smoothing=2)
_FULL_PEDAL_SHARE = 0.15
"""It wants full pedal when it is this share of the top speed too slow."""
_KEYS = np.array([0.0, -1.0, 1.0])
_SPEEDS = 32


class Teacher:
    """Its intent is a waypoint driver's. Its keys are those that bring the controls nearest."""

    def __init__(self, game: Driver, track: Track, cars: int, random: np.random.Generator) -> None:
        car, row_s = game.car, game.decision_steps * game.car.step_s
        self.game, self._random = game, random
        self._tap_rows = max(1, round(TAP_S / row_s))
        self._tap_s = self._tap_rows * row_s
        steps = min(self._tap_rows * game.decision_steps, MAX_DECISION_STEPS)
        intent = Driver(car=car, decision_steps=steps, driver=_INTENT)
        self._intent = DriverPilot(intent, intent, track, cars)
        self._speeds_mps = np.linspace(0, car.top_speed_mps, _SPEEDS + 1)[1:]
        self._full_radpm = [car.curvature_radpm(speed) for speed in self._speeds_mps]
        self._keys = KeySmoother(cars, row_s)
        self._wishes = [np.zeros((cars, 2)) for _ in range(max(1, round(REACTION_S / self._tap_s)))]
        """Those that it has yet to act on, the oldest first."""
        self._pressed, self._row = np.zeros((cars, 2)), 0
        self._shares = random.uniform(*SPEED_SHARES, cars)

    def restart(self, cars: NDArray[np.intp]) -> None:
        self._intent.restart(cars)
        self._keys.reset(cars)
        for each in (*self._wishes, self._pressed):
            each[cars] = 0

    def controls(self, readings: NDArray[np.float32], poses: Floats, motion: Floats) -> Floats:
        if self._row % self._tap_rows == 0:
            self._wishes.append(self._wish(readings, poses, motion))
            wish = self._wishes.pop(0)
            misses = [abs(self._keys.after((key, key), self._tap_s) - wish) for key in _KEYS]
            self._pressed = _KEYS[np.argmin(misses, axis=0)]
        self._row += 1
        return self._keys.press(self._pressed)

    def _wish(self, readings: NDArray[np.float32], poses: Floats, motion: Floats) -> Floats:
        speed, sideways, yaw_rate = motion.T
        turn = yaw_rate * FORESIGHT_S
        moved = (speed + 1j * sideways) * FORESIGHT_S * np.exp(1j * (poses[:, 2] + turn / 2))
        foreseen = poses + np.column_stack([moved.real, moved.imag, turn])
        # It counts on its last wish to take effect. To correct for the lack meanwhile would snake.
        full_radpm = np.interp(speed, self._speeds_mps, self._full_radpm)
        expected = np.column_stack([speed, sideways, self._wishes[-1][:, 0] * full_radpm * speed])
        wish = self._intent.controls(readings, foreseen, expected)

        changing = self._random.random(len(wish)) < self._tap_s / MOOD_S
        self._shares[changing] = self._random.uniform(*SPEED_SHARES, changing.sum())
        return _no_faster_than(self._shares, wish, speed / self.game.car.top_speed_mps)


class AdvisingTeacher(DriverPilot):
    """The teacher beside a pupil that drives. It has no keys to work, so it says at once what it
    intends, at the middle of its speeds."""

    def __init__(self, game: Driver, track: Track, cars: int) -> None:
        intent = Driver(car=game.car, decision_steps=game.decision_steps, driver=_INTENT)
        super().__init__(intent, game, track, cars)

    def controls(self, readings: NDArray[np.float32], poses: Floats, motion: Floats) -> Floats:
        wish, shares = super().controls(readings, poses, motion), np.full(1, np.mean(SPEED_SHARES))
        return _no_faster_than(shares, wish, motion[:, 0] / self.game.car.top_speed_mps).clip(-1, 1)


def _no_faster_than(wanted_shares: Floats, wish: Floats, shares: Floats) -> Floats:
    """Both are shares of the top speed."""
    wish[:, 1] = np.minimum(wish[:, 1], (wanted_shares - shares) / _FULL_PEDAL_SHARE)
    return wish
