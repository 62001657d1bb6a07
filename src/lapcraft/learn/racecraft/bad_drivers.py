"""Scripted bad drivers to tune against: aces that see nobody, with their dials on a clock."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from lapcraft.sim.car_view import CarView

BRAKES, WEAVES, PARKS, HOLDS_A_LANE = HABITS = range(4)
_SHARES = (0.2, 0.4, 0.25, 0.15)


class BadDrivers:
    """Each has one habit. Every candidate's copy of a race meets the same ones."""

    def __init__(
        self,
        cars: CarView,
        rows: Mapping[str, slice],
        candidates: int,
        random: np.random.Generator,
    ) -> None:
        self._cars, self._rows = cars, rows
        count = np.size(cars.numbers) // candidates
        self._habit = np.tile(random.choice(HABITS, count, p=_SHARES), candidates)
        self._phase, self._often, self._much = np.tile(random.random((3, count)), candidates)
        self._pace = np.tile(random.uniform(0.55, 0.85, count), candidates)
        self._set("driver.sees_rivals", np.zeros(1))
        self._set("driver.across_widths", np.full(1, 1.6))
        self._set("driver.swerve_widths", np.full(1, 2.0))

    def act(self, beats: float) -> None:
        """`beats` is the time since the start."""
        habit, cycles = self._habit, self._phase + beats / (5 + 8 * self._often)
        lane = np.where(habit == WEAVES, np.sin(2 * np.pi * cycles) * (0.25 + 0.4 * self._much), 0)
        self._set("driver.lane", np.where(habit == HOLDS_A_LANE, 2 * self._much - 1, lane))
        braking = (habit == BRAKES) & (cycles / 3 % 1 < 0.15)
        parked = (habit == PARKS) & (beats > 10 + 30 * self._phase)
        self._set("pace", self._pace * np.where(parked, 1e-3, np.where(braking, 0.5, 1)))
        drive_mps2 = self._cars.fleet.group.parameters.driver.car.drive_mps2
        self._set("car.drive_mps2", np.where(parked, 0, drive_mps2))

    def _set(self, name: str, values: NDArray[np.floating]) -> None:
        self._cars.set_parameter(self._rows[name].start, values)
