"""Laps in the game, driven by the very class that an export gives."""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from lapcraft.model.tracks.track import Floats
from lapcraft.tuning.game_car import GameCar
from lapcraft.tuning.level import RoadMiddle
from lapcraft.tuning.probe import settle

_STUCK_S, _LOST_WIDTHS = 6.0, 1.5
_WARMING_STEPS = 8


class Lap(NamedTuple):
    """Each array has a row for each step."""

    time_s: float | None
    """None if it did not get round."""
    lost: bool
    """Whether that was since it stuck or strayed."""
    flying: bool
    pace: float
    times_s: Floats
    route_m: Floats
    places: np.ndarray
    headings: Floats
    hits: np.ndarray

    @property
    def is_clean(self) -> bool:
        return self.time_s is not None and not self.hits.any()


class LapDriving:
    """One lap follows another, even with another driver, unless the car has to be put back."""

    def __init__(self, car: GameCar, middle: RoadMiddle, length_m: float) -> None:
        self._car, self._middle, self._length_m = car, middle, length_m
        self._lately: deque[tuple[float, ...]] = deque(maxlen=_WARMING_STEPS)
        self._along_m = self._line_m = 0.0
        self._under_way = False
        self._driver: Any = None

    def stop(self) -> None:
        """The next lap is to be from a standing start."""
        self._under_way = False

    def take_over(self, driver_class: Any) -> None:
        self._driver = driver_class()
        for pose in self._lately if self._under_way else ():
            self._driver.drive(*pose)

    def lap(self, pace: float = 1.0, most_s: float = math.inf) -> Lap:
        car, middle, flying, driver = self._car, self._middle, self._under_way, self._driver
        driver.pace = pace
        if not flying:
            settle(car)
            driver.reset()
            self._lately.clear()
            self._along_m, _ = middle.follow(car.place, middle.nearest_m(car.place, car.facing))
            self._line_m = self._along_m
        goal_m = (
            self._line_m + middle.length_m if middle.closed else middle.length_m - self._length_m
        )
        began_s = gained_s = car.used_s
        best_m, rows, time_s, game = self._along_m, [], None, car.game
        while car.used_s < min(gained_s + _STUCK_S, began_s + most_s):
            self._lately.append(pose := (car.state.time, *car.ground, car.state.heading))
            steering, pedal = driver.drive(*pose)
            car.step(game.steering_sign * steering, game.pedal_sign * pedal)
            self._along_m, left_m = middle.follow(place := car.place, self._along_m)
            rows.append((car.used_s, self._along_m, place, car.heading_rad, car.state.hit))
            if abs(left_m) > 2 * _LOST_WIDTHS * middle.half_m[middle.number_at(self._along_m)]:
                break
            if self._along_m > best_m + self._length_m:
                best_m, gained_s = self._along_m, car.used_s
            if self._along_m >= goal_m:
                time_s = car.used_s - began_s
                break
        self._under_way, self._line_m = time_s is not None and middle.closed, goal_m
        lost = time_s is None and car.used_s < began_s + most_s
        return Lap(time_s, lost, flying, pace, *map(np.array, zip(*rows, strict=True)))
