"""The baseline: a textbook path follower, which aims ahead and slows for curvature.

Lengths are in road widths, so one range of settings serves every game. Places are x + iy.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

SPACING = 1 / 8
RUN_UP_LAPS = 0.15
GRIP_RANGE, GRIP_TRIES = (0.2, 24.0), 7
AIMS = (0.1, 1), (0.2, 0.5), (0.2, 1), (0.2, 2.5), (0.2, 6), (0.45, 1), (0.45, 2.5)
"""Times ahead and gains. Each has a bisection for the most grip that stays clean: 49 settings."""


class MiddleLine:
    def __init__(self, level):
        self.width = level["width"]
        given = np.array([complex(*point) for point in (*level["middle"], level["middle"][0])])
        along = np.append(0, np.cumsum(np.abs(np.diff(given))))
        self.count = round(along[-1] / (SPACING * self.width))
        self.points = np.interp(np.arange(self.count) * along[-1] / self.count, along, given)
        chords = np.roll(self.points, -4) - self.points
        self.curvatures = np.abs(np.angle(chords / np.roll(chords, 4))) / (4 * SPACING)
        self.directions = np.exp(1j * np.angle(np.roll(chords, 2)))
        self._places = self.points.tolist()

    def nearest(self, place):
        return int(np.abs(self.points - place).argmin())

    def at(self, index):
        return self._places[round(index) % self.count]

    def follow(self, index, place):
        """The nearest point that can be reached from `index`, which counts on through the laps."""
        for step in (1, -1):
            while abs(self.at(index + step) - place) < abs(self.at(index) - place):
                index += step
        return index


class Settings(NamedTuple):
    ahead_s: float
    gain: float
    """Steering for each radian between the nose and the aim."""
    grip: float
    """The sideways acceleration that it counts on. It brakes at 0.6 of that."""


class Follower:
    def __init__(self, game, line, settings):
        self.game, self.line, self.settings = game, line, settings
        squares = (settings.grip / np.maximum(line.curvatures, 1e-3)).tolist()
        for at in range(line.count - 2, -line.count, -1):
            squares[at] = min(squares[at], squares[at + 1] + 2 * 0.6 * settings.grip * SPACING)
        self.speeds, self.last, self.index = np.sqrt(squares).tolist(), None, 0

    def controls(self, state):
        line, (ahead_s, gain, _) = self.line, self.settings
        place, time = complex(state["x"], state["y"]), state["time"]
        speed = abs(place - self.last[0]) / line.width / (time - self.last[1]) if self.last else 0
        self.index = line.follow(self.index, place) if self.last else line.nearest(place)
        self.last = place, time
        aim = line.at(self.index + (0.4 + ahead_s * speed) / SPACING)
        error = cmath.phase((aim - place) * cmath.exp(-1j * self.game.angle(state["heading"])))
        steering = max(-1.0, min(gain * error, 1.0))
        wanted = self.speeds[self.index % line.count]
        pedal = max(-0.8, min(10 * (1 - speed / wanted), 1.0))
        return {"steering": self.game.steering_sign * steering, "pedal": pedal}


def flying_lap_s(ask, follower):
    """None if it hits anything or stops."""
    state, line = ask(reset=True), follower.line
    follower.controls(state)
    first = follower.index + round(RUN_UP_LAPS * line.count)
    reached = {follower.index: (moved := state["time"])}
    state = ask(steering=0, pedal=1)
    while not state["hit"] and state["time"] < moved + 5:
        controls = follower.controls(state)
        for index in range(next(reversed(reached)) + 1, follower.index + 1):
            reached[index] = moved = state["time"]
        if first + line.count in reached:
            return reached[first + line.count] - reached[first]
        state = ask(**controls)
    return None


def best_lap(game, seed, line):
    """The quickest clean lap, and its settings."""
    laps = []
    with game.linked(seed) as ask:
        for ahead_s, gain in AIMS:
            low, high = GRIP_RANGE
            for _ in range(GRIP_TRIES):
                settings = Settings(ahead_s, gain, math.sqrt(low * high))
                if lap_s := flying_lap_s(ask, Follower(game, line, settings)):
                    laps.append((lap_s, settings))
                low, high = (settings.grip, high) if lap_s else (low, settings.grip)
    return min(laps)
