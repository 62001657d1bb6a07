"""Driving a race from the line, and keeping what happened at every step."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.cars.body import rays_in_use
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import make_entries, standing_start
from lapcraft.sim.engine.state import TRACE_COLUMNS
from lapcraft.sim.remote.latency import Latency
from lapcraft.view.reports.marks import marks_of, path_of
from lapcraft.view.reports.replay import ReplayedDrive

_NUMBERS_AT_ONCE = 2**16


def trace_width(driver: Driver) -> int:
    return len(TRACE_COLUMNS) + len(driver.car.sensor_names)


def entered(driver: Driver, track: Track, laps: int, time_limit_s: float = 0.0) -> Driver:
    """The driver under a race's rules. With no limit given, even a very slow car has time."""
    rules = driver.race_rules(track, laps)
    rules = rules.model_copy(update={"time_limit_s": time_limit_s or rules.time_limit_s})
    return driver.model_copy(update={"rules": rules})


class CarRun(ABC):
    """One car's part in a race: what came of it and, if they are asked for, its steps."""

    solid = False
    latency: Latency | None = None
    """Of the service that drove, if one did."""

    def __init__(self, driver: Driver, group: Group, outcome: Outcome, index: int) -> None:
        self.driver, self._group = driver, group
        self.laps_s = tuple(outcome.lap_times(index))
        self.ended = Ending(outcome.ended[index]).name.lower()
        self.distance_m = float(outcome.progress_m[index])
        self.contacts = int(outcome.contacts[index])
        self.rows = int(outcome.steps[index]) + 1
        """In its trace: the state before each step, and at the end."""

    @property
    def time_s(self) -> float | None:
        """From the start to the finish, if it got there."""
        return sum(self.laps_s) if self.ended == "finished" else None

    @abstractmethod
    def _record(self) -> NDArray[np.float32]:
        """(rows, columns): `TRACE_COLUMNS`, then the readings."""

    @cached_property
    def _trace(self) -> NDArray[np.float32]:
        return self._record()

    def columns(self) -> dict[str, Floats]:
        """The trace by name, in the track's own frame."""
        columns = {name: self._trace[:, at].astype(float) for at, name in enumerate(TRACE_COLUMNS)}
        columns["x_m"] += self._group.course.origin[0]
        columns["y_m"] += self._group.course.origin[1]
        return {"time_s": np.arange(self.rows) * self.driver.car.step_s, **columns}

    @property
    def readings(self) -> Floats:
        return self._trace[:, len(TRACE_COLUMNS) :].astype(float)

    def as_drive(self, label: str) -> ReplayedDrive:
        car, columns = self.driver.car, self.columns()
        in_use, rays = rays_in_use(car)
        levels = np.unique(self._group.track.route.levels)
        return ReplayedDrive(
            label=label,
            length_m=car.length_m,
            width_m=car.width_m,
            level=levels[columns.pop("level").astype(int)],
            rays_m=self.readings[:, in_use],
            ray_mounts=rays[:, :3],
            laps_s=self.laps_s,
            ended=self.ended,
            hue_deg=car.hue_deg,
            marks=marks_of(self._group),
            path=path_of(self._group),
            solid=self.solid,
            **columns,
        )


class Heat(CarRun):
    """One driver's race, alone on the track. It is driven again if its steps are asked for."""

    def __init__(self, driver: Driver, track: Track, seed: int) -> None:
        group = Group(track, Parameters(driver), driver.rules)
        self._entries = make_entries(group.course, standing_start(track, group.course), (seed,))
        outcome = group.roll_out(self._entries, group.parameters.defaults[None], threads=1)
        super().__init__(driver, group, outcome, 0)

    def _record(self) -> NDArray[np.float32]:
        fleet = Fleet(self._group, self._group.parameters.defaults[None], 1)
        fleet.start(np.arange(1), self._entries)
        most = max(1, _NUMBERS_AT_ONCE // trace_width(self.driver))
        counts = (min(most, self.rows - first) for first in range(0, self.rows, most))
        return np.concatenate([fleet.trace(count)[0] for count in counts])


def finishing_places(runs: Sequence[CarRun]) -> list[int]:
    """Each car's place, from 1: by time and then, of those that did not finish, by distance."""

    def standing(number: int) -> tuple[bool, float]:
        time_s = runs[number].time_s
        return (True, -runs[number].distance_m) if time_s is None else (False, time_s)

    order = sorted(range(len(runs)), key=standing)
    return [int(place) + 1 for place in np.argsort(order)]
