"""The studio's race, in which cars, drivers and boxes can be changed between any two steps."""

import contextlib
import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.apps.studio.world.landing import fits, landing
from lapcraft.apps.studio.world.laps import LapTimes
from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import HUE, LENGTH, WIDTH
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.kind import DriverKind
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.batches import CarBatch, regrouped
from lapcraft.sim.controllers.controller import Controller
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.starts import make_entries, standing_start
from lapcraft.sim.engine.state import OWN_LINE
from lapcraft.sim.race import CLOCK_WRAPS, Race
from lapcraft.view.web.scene import origin_of

LIFTED = len(Ending)
"""The `ended` of a car in someone's hand. It is off the road, but its rays still see."""
ENDINGS = (*(ending.name.lower() for ending in Ending), "lifted")

_RESTART_AFTER_S = 1.0


def on_track(group: Group, track: Track) -> Group:
    """The same group, said to be on a track that differs from its own only in its obstacles."""
    other = copy.copy(group)
    other.track = track
    return other


class EditableRace(Race):
    """It starts when it is made. Places are measured from `origin`, as on the page, except
    those of `boxes`, which are in the track's own frame."""

    def __init__(
        self,
        batches: Sequence[CarBatch],
        labels: Sequence[str] = (),
        *,
        solid: bool = False,
        controllers: Mapping[int, Controller] | None = None,
        restart: bool = False,
    ) -> None:
        """With `restart`, a car whose run has ended tries again. See also `endless_entrant`."""
        self.track = track = batches[0].group.track
        super().__init__(batches, solid=solid, controllers=controllers, origin=origin_of(track))
        self.labels = list(labels) or [f"Car {car + 1}" for car in range(self.size)]
        self.boxes = dict(enumerate(track.obstacles))
        """By a number that each keeps. Change them with `set_boxes`."""
        self.reach_m = 2 * (math.hypot(*np.ptp(track.route.points, axis=0)) + track.width_max_m)
        """Well beyond the whole track."""
        self.laps = [LapTimes() for _ in range(self.size)]
        self.laps_done = 0
        """By all the cars together."""
        self.aces = {
            car: driver
            for batch in batches
            for car, driver in zip(batch.members, batch.drivers, strict=False)
            if isinstance(driver.driver, Ace)
        }
        """The drivers that follow plans, by car, as they were given: without `set_plans`."""
        self._plans: dict[int, DriverKind] = {}
        self._restart, self._leader = restart, 0
        self._counted, self._placings = np.zeros((2, self.size), np.int64)
        self._ended_at: dict[int, int] = {}
        self.start()

    @property
    def time_s(self) -> float:
        return self.steps * self.step_s

    @property
    def box_time_s(self) -> float:
        return self.steps % CLOCK_WRAPS * self.step_s

    @property
    def ended(self) -> bool:
        """Whether every run is over, and none will begin again."""
        return not (self._restart or self.driving or (self.field("ended") == LIFTED).any())

    def field(self, name: str) -> NDArray[Any]:
        """Also `placings`: how often each car has been put somewhere, rather than driving there."""
        return self._placings if name == "placings" else super().field(name)

    def place_of(self, car: int) -> tuple[float, float]:
        return float(self.field("x_m")[car]), float(self.field("y_m")[car])

    def bodies(self) -> Floats:
        """(cars, 3): length, width and hue, which is below 0 for a car that has none."""
        parts = [self.car(car).rows("parameters")[[LENGTH, WIDTH, HUE]] for car in range(self.size)]
        return np.array(parts, float)

    def leader(self) -> int:
        """The furthest that is still driving. It takes a car's length to become the leader."""
        progress_m, driving = self.field("progress_m"), self.field("ended") == Ending.DRIVING
        if driving.any():
            progress_m = np.where(driving, progress_m, -np.inf)
        progress_m[self._leader] += self.car(self._leader).rows("parameters")[LENGTH]
        self._leader = int(progress_m.argmax())
        return self._leader

    def lap_time_s(self, car: int) -> float | None:
        """Of the lap under way; None if it will not count."""
        view = self.car(car)
        if view.get("laps") < self._counted[car] or view.get("ended") == LIFTED:
            return None
        return max(0.0, view.get("steps") * self.step_s - view.lap_began_s)

    def advance(self, steps: int) -> None:
        """Step, time the laps, and start again the cars that are due to."""
        self.step(steps)
        self._time_laps()
        if self._restart:
            self._restart_ended()

    def set_boxes(self, boxes: Mapping[int, Obstacle]) -> None:
        self.boxes = dict(boxes)
        self.set_obstacles(list(boxes.values()))

    def set_drivers(self, drivers: Mapping[int, Driver]) -> None:
        """An `ace` keeps what `set_plans` last gave its car."""
        self.aces |= {car: driver for car, driver in drivers.items() if car in self.aces}
        super().set_drivers({car: self._planned(car, each) for car, each in drivers.items()})

    def set_plans(self, track: Track, kinds: Mapping[int, DriverKind]) -> None:
        """Give the `aces` these kinds, which are rehearsed for `track`: this one with its boxes."""
        self._plans = dict(kinds)
        batches = [  # A driver chooses its plan by the track of the group that it leaves.
            each._replace(group=on_track(each.group, track)) if each.members[0] in kinds else each
            for each in self.batches
        ]
        drivers = {car: self._planned(car, self.driver_of(car)) for car in kinds}
        self._regroup(regrouped(batches, drivers))

    def _planned(self, car: int, driver: Driver) -> Driver:
        if car not in self._plans:
            return driver
        return driver.model_copy(update={"driver": self._plans[car]})

    def lift(self, car: int, x_m: float, y_m: float, heading_rad: float | None = None) -> None:
        """Take a car off the road, or carry it further."""
        view = self.car(car)
        x_m, y_m = np.clip([x_m, y_m], -self.reach_m, self.reach_m) - self._shift_m(car)
        heading = view.get("heading_rad") if heading_rad is None else heading_rad
        heading = math.remainder(heading, math.tau)
        view.set(x_m=x_m, y_m=y_m, heading_rad=heading, ended=LIFTED, state=0)
        view.set(cosine=math.cos(heading), sine=math.sin(heading), steering=0, pedal=0)
        view.set(speed_mps=0, sideways_mps=0, yaw_rate_radps=0)
        self._placings[car] += 1
        self.observe()

    def drop(self, car: int, x_m: float, y_m: float, heading_rad: float | None = None) -> None:
        """Put a car down at rest, there or on the nearest clear road. Its next lap to count is the
        one that begins when it next reaches the line."""
        view = self.car(car)
        group, course = view.fleet.group, view.fleet.group.course
        point = np.clip([x_m, y_m], -self.reach_m, self.reach_m) + self.origin
        start = landing(group, self._size_m(car), self._in_the_way(car), point, heading_rad)
        if start is None:
            raise InputError("There is no clear road to put the car on. Delete a box.")
        line = OWN_LINE
        if course.closed:
            line = round(standing_start(group.track, course).along_m[0] / course.gate_spacing_m)
        self._enter(car, make_entries(course, start, (car, self.steps), line))
        if course.closed:  # The way to the line is the end of a lap that it already has.
            lap_m = view.get("goal_m")
            view.add(lap_m=lap_m, furthest_m=lap_m, milestone_m=lap_m)
            view.add(gates_passed=len(course.gates) - 1)
        view.set(laps=self._counted[car] - 1)

    def keep_laps(self, car: int, progress_m: float) -> None:
        """Give a car that was just dropped the whole laps that bring it nearest this progress."""
        view = self.car(car)
        laps = round((progress_m - self.field("progress_m")[car]) / view.get("goal_m"))
        view.add(laps=laps)
        self._counted[car] += laps

    def start_again(self, car: int) -> None:
        """Begin a new run from the car's first start, or as near to it as there is room."""
        entry = self.entry_of(car)
        if self._start_is_clear(car, self._in_the_way(car, moving=False)):
            self._counted[car] = 0
            self._enter(car, entry)
        else:
            self.drop(car, *(np.array([entry["x_m"][0], entry["y_m"][0]]) + self._shift_m(car)))

    def start_among(self, boxes: Mapping[int, Obstacle]) -> None:
        """Before the first step. A car that a box would stand on starts beside it, if it can."""
        self.set_boxes(boxes)
        still = [box for box in boxes.values() if not box.moves]
        for car, progress_m in enumerate(self.field("progress_m").tolist()):
            if not self._start_is_clear(car, still) and self._start_is_clear(car, []):
                with contextlib.suppress(InputError):
                    self.start_again(car)
                    self.keep_laps(car, progress_m)

    def _start_is_clear(self, car: int, obstacles: Sequence[Obstacle]) -> bool:
        entry, group = self.entry_of(car), self.car(car).fleet.group
        course, blocked = group.course, replace(group.track, obstacles=tuple(obstacles))
        pose = np.column_stack([entry["x_m"], entry["y_m"], entry["heading_rad"]]).astype(float)
        pose[:, :2] += course.origin
        along_m = (entry["gate"] - course.start_gate) * course.gate_spacing_m
        return bool(fits(blocked, self._size_m(car), pose, along_m)[0])

    def _shift_m(self, car: int) -> Floats:
        """From the origin of a car's course, which the engine measures from, to the page's."""
        return np.asarray(self.car(car).fleet.group.course.origin - self.origin)

    def _enter(self, car: int, entry: NDArray[Any]) -> None:
        view = self.car(car)
        counts = {name: view.get(name) for name in ("contacts", "answers")}
        self.enter(view, entry)
        view.set(**counts, touch_step=-CLOCK_WRAPS)
        self._placings[car] += 1
        self._ended_at.pop(car, None)

    def _size_m(self, car: int) -> tuple[float, float]:
        values = self.car(car).rows("parameters")
        return float(values[LENGTH]), float(values[WIDTH])

    def _in_the_way(self, car: int, *, moving: bool = True) -> list[Obstacle]:
        """The boxes, and any other solid cars as boxes."""
        things = [box for box in self.boxes.values() if moving or not box.moves]
        if self.solid:
            x_m, y_m, heading, level = map(self.field, ("x_m", "y_m", "heading_rad", "level"))
            things += [
                Obstacle(
                    x_m=x_m[other] + self.origin[0],
                    y_m=y_m[other] + self.origin[1],
                    length_m=self._size_m(other)[0],
                    width_m=self._size_m(other)[1],
                    heading_deg=math.degrees(heading[other]),
                    level=int(level[other]),
                )
                for other in np.flatnonzero(self.field("ended") == Ending.DRIVING).tolist()
                if other != car
            ]
        return things

    def _time_laps(self) -> None:
        laps = self.field("laps")
        for car in np.flatnonzero(laps > self._counted).tolist():
            for lap in range(self._counted[car], laps[car]):
                self.laps[car].add(self.car(car).lap_s(lap))
                self.laps_done += 1
            self._counted[car] = laps[car]

    def _restart_ended(self) -> None:
        ended = self.field("ended")
        for car in np.flatnonzero((ended != Ending.DRIVING) & (ended != LIFTED)).tolist():
            waited_s = (self.steps - self._ended_at.setdefault(car, self.steps)) * self.step_s
            if waited_s < _RESTART_AFTER_S:
                continue
            try:
                self.start_again(car)
            except InputError:  # There is no room yet.
                self._ended_at[car] = self.steps
