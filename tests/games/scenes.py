"""An exported driver inside a game: laps alone, a field, and mishaps. The game says what it hit."""

import cmath
import json
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from tests.games.follower import SPACING

RECOVERY_S = 10.0
SAME_CONTACT_S = 0.5
RACING_SHARE, RACING_WIDTHS = 0.4, 2
"""To be racing is to cover this many road widths cleanly, at this share of the usual speed."""


class Laps(NamedTuple):
    clean: int
    best_s: float
    """Of the clean ones, or NaN."""


class Field(NamedTuple):
    finished: int
    contacts_per_lap: float
    """Each car counts its own, with cars and with walls."""


class ExportInGame:
    def __init__(self, game, seed, line, export, patience_s):
        """A lap at full pace may take `patience_s`."""
        self.game, self.seed, self.line, self.export = game, seed, line, export
        self.patience_s = patience_s

    def _steps(self, scenes):
        """Each step's scene and time, and for each car how far on it is, `hit` and `bumped`."""
        (path := self.export.with_name("scenes.json")).write_text(json.dumps(scenes))
        line, scene = self.line, None
        with self.game.running(self.seed, "drive", self.export, path) as process:
            for step in (json.loads(text) for text in process.stdout if text.startswith("{")):
                places = [complex(*car[:2]) for car in step["cars"]]
                if step["scene"] != scene:
                    scene, began = step["scene"], step["time"]
                    firsts = indices = [line.nearest(place) for place in places]
                indices = list(map(line.follow, indices, places))
                cars = zip(indices, firsts, step["cars"], strict=True)
                yield scene, step["time"] - began, [(i - at, *car[2:]) for i, at, car in cars]
            if process.wait():
                raise RuntimeError(f"{self.game.source} failed while it drove {self.export}.")

    def _pose(self, index, aside, turn_rad=0.0):
        """`aside` is in road widths."""
        direction = self.line.directions[index % self.line.count]
        place = self.line.at(index) + 1j * direction * aside * self.line.width
        return [
            float(place.real),
            float(place.imag),
            self.game.heading(cmath.phase(direction) + turn_rad),
        ]

    def laps(self, count, pace):
        ends, spoilt = [0.0], set()
        scene = {"pace": pace, "seconds": count * self.patience_s / pace}
        for _, time, [(on, hit, _)] in self._steps([scene]):
            if hit:
                spoilt.add(len(ends) - 1)
            if on >= len(ends) * self.line.count:
                ends.append(time)
            if len(ends) > count:
                break
        clean = [lap_s for lap, lap_s in enumerate(np.diff(ends).tolist()) if lap not in spoilt]
        return Laps(len(clean), min(clean, default=math.nan))

    def field(self, count, laps):
        poses = [self._pose(-5 * car, 0.18 * (-1) ** car) for car in range(count)]
        scene = {"pace": 1, "seconds": laps * self.patience_s, "poses": poses}
        finished, touched, contacts = set(), [-math.inf] * count, 0
        for _, time, cars in self._steps([scene]):
            for car, (on, hit, bumped) in enumerate(cars):
                if on >= laps * self.line.count:
                    finished.add(car)
                if (hit or bumped) and car not in finished:
                    contacts += time > touched[car] + SAME_CONTACT_S
                    touched[car] = time
            if len(finished) == count:
                break
        return Field(len(finished), contacts / (count * laps))

    def recoveries(self, count, lap_s):
        """Half are put down backwards. The rest face a wall, or any way off a road with none."""
        random, scenes = np.random.default_rng(self.seed), []
        for number in range(count):
            side = random.choice([-1, 1])
            if number % 2:
                aside, turn = random.uniform(-0.15, 0.15), math.pi + random.uniform(-0.4, 0.4)
            elif self.game.walls:
                aside, turn = 0.3 * side, side * math.pi / 2 + random.uniform(-0.3, 0.3)
            else:
                aside, turn = random.uniform(0.7, 1.2) * side, random.uniform(-math.pi, math.pi)
            pose = self._pose(int(random.integers(self.line.count)), aside, turn)
            scenes.append({"pace": 1, "seconds": RECOVERY_S, "poses": [pose]})
        span = round(RACING_WIDTHS / SPACING)
        most_s = lap_s * span / self.line.count / RACING_SHARE
        racing, cleanly = set(), defaultdict(dict)
        for scene, time, [(on, hit, _)] in self._steps(scenes):
            if hit:
                cleanly[scene].clear()
            cleanly[scene][on] = time
            if time - cleanly[scene].get(on - span, -math.inf) <= most_s:
                racing.add(scene)
        return len(racing)
