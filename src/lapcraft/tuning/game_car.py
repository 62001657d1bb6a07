"""The game's car in our units and signs, with a log of all that it does."""

import cmath
import math
from collections import deque
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lapcraft.exports.game_terms import up_sign
from lapcraft.model.cars.game import Game
from lapcraft.model.tracks.track import Floats
from lapcraft.tuning.link import GameError, GameLink, GameState

LOG_COLUMNS = ("time", "x", "y", "heading", "steering", "pedal", "hit")
_MOST_STILL_STEPS = 2000
_VELOCITY_S = 0.1
_LONGEST_STEP_S, _RESET_GAP_S = 0.5, 2.0


class OutOfTimeError(Exception):
    """The game's time is spent."""


class GameCar:
    """Places are x + iy in metres, on the present level's track. `game` is what is known so far."""

    def __init__(
        self, link: GameLink, game: Game, most_s: float, each_second: Callable[[], None]
    ) -> None:
        self.game, self.most_s, self._link, self._each_second = game, most_s, link, each_second
        self.level: int | None = None
        """Its number, if there are several."""
        self.zero_m = 0j
        """Where the game's (0, 0) lies on the track."""
        self.used_s, self.step_s = 0.0, 0.0
        """The game's time that has passed, and the last step of it."""
        self.velocity, self.yaw_rate = 0j, 0.0
        """The velocity is a mean over several steps, since a game may round its places."""
        self._lately: deque[tuple[float, complex, float]] = deque()
        self._rows: list[tuple[float, ...]] = []
        self._resets, self._still_steps = 0, 0

    @property
    def state(self) -> GameState:
        return self._link.state

    @property
    def ground(self) -> tuple[float, float]:
        """In the game's own coordinates."""
        state = self._link.state
        return state.x, state.z if state.z is not None and "z" in self.game.axes else state.y

    @property
    def place(self) -> complex:
        x, y = self.ground
        return self.zero_m + self.game.scale * complex(x, up_sign(self.game) * y)

    @property
    def heading_rad(self) -> float:
        turned = self.game.radians_per_heading * self._link.state.heading
        return turned + math.radians(self.game.heading_zero_deg)

    @property
    def facing(self) -> complex:
        return cmath.exp(1j * self.heading_rad)

    def reset(self) -> None:
        self._link.reset(self.level)
        self.velocity, self.yaw_rate, self._resets = 0j, 0.0, self._resets + 1
        self._lately.clear()

    def step(self, steering: float, pedal: float) -> None:
        """With left and forwards positive. Raises OutOfTimeError once the time is spent."""
        if self.used_s >= self.most_s:
            raise OutOfTimeError
        before, place, heading = self.state, self.place, self.heading_rad
        logged_s = self.used_s + _RESET_GAP_S * self._resets
        self._rows.append((logged_s, place.real, place.imag, heading, steering, pedal, before.hit))
        after = self._link.step(self.game.steering_sign * steering, self.game.pedal_sign * pedal)
        if not (step_s := after.time - before.time) > 0:
            self._still_steps += 1
            if self._still_steps > _MOST_STILL_STEPS:
                raise GameError('The game\'s "time" does not advance. Send its clock, in seconds.')
            return
        if step_s > _LONGEST_STEP_S and not self.step_s:
            raise GameError(
                f'The game\'s "time" went on by {step_s:g} in one step. Send it in seconds, and '
                "send a state at every physics step."
            )
        self._still_steps, self.step_s = 0, min(step_s, _LONGEST_STEP_S)
        self._lately.append((before.time, place, heading))
        while len(self._lately) > 1 and after.time - self._lately[1][0] >= _VELOCITY_S:
            self._lately.popleft()
        then_s, then_place, then_heading = self._lately[0]
        turned = cmath.exp(0.5j * math.remainder(self.heading_rad - then_heading, math.tau))
        self.velocity = turned * (self.place - then_place) / (after.time - then_s)
        self.yaw_rate = math.remainder(self.heading_rad - heading, math.tau) / step_s
        if int(self.used_s + self.step_s) > int(self.used_s):
            self._each_second()
        self.used_s += self.step_s

    def clear_log(self) -> None:
        self._rows.clear()

    @property
    def log(self) -> Floats:
        """(steps, `LOG_COLUMNS`): each state, and the controls that answered it."""
        return np.array(self._rows)

    def write_log(self, path: Path) -> None:
        """As `car fit` reads it, with a scale of 1."""
        np.savetxt(path, self.log, "%.10g", ",", header=",".join(LOG_COLUMNS), comments="")
