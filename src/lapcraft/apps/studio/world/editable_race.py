"""Live cars on one track, which can be meddled with between any two steps."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.apps.studio.world.landing import fits, landing
from lapcraft.apps.studio.world.lane import Lane
from lapcraft.apps.studio.world.laps import LapTimes
from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import HUE, LENGTH, WIDTH
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import RACE_SEED, Ending
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.batches import CarBatch, form_batches, on_one_clock
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters, Values
from lapcraft.sim.engine.races import Races
from lapcraft.sim.engine.starts import make_entries, standing_start
from lapcraft.sim.engine.state import OWN_LINE
from lapcraft.sim.racing.contest import Contest
from lapcraft.sim.stalls import StallMonitor
from lapcraft.view.web.scene import origin_of

LIFTED = len(Ending)
"""The `ended` of a car in someone's hand. It is off the road, but its rays still see."""
ENDINGS = (*(ending.name.lower() for ending in Ending), "lifted")

_RESTART_AFTER_S = 1.0
_CLOCK_WRAPS = 2**30


class EditableRace:
    """Cars are numbered in the order given. Places are measured from `origin`, as on the page,
    except those of `boxes`, which are in the track's own frame."""

    def __init__(
        self,
        track: Track,
        batches: Sequence[CarBatch],
        entries: Sequence[NDArray[Any]],
        labels: Sequence[str] = (),
        *,
        solid: bool = False,
        restart: bool = False,
    ) -> None:
        """Each batch has an entry for each of its members. With `restart`, ended cars try again."""
        self.track, self.origin, self.solid, self.restart = track, origin_of(track), solid, restart
        order = np.argsort(np.concatenate([batch.members for batch in batches]))
        self._entries = np.concatenate(entries)[order]
        self.count, self.steps = len(order), 0
        self.step_s = batches[0].group.setup.step_s
        self.labels = list(labels) or [f"Car {car + 1}" for car in range(self.count)]
        self.boxes = dict(enumerate(track.obstacles))
        """By a number that each keeps. Change them with `set_boxes`."""
        self.reach_m = 2 * (math.hypot(*np.ptp(track.route.points, axis=0)) + track.width_max_m)
        """Well beyond the whole track."""
        self.laps = [LapTimes() for _ in order]
        self.laps_done = 0
        """By all the cars together."""
        self.meddled = False
        """Whether a car has been lifted or changed, or a box touched."""
        self._held: dict[int, tuple[float, float]] = {}
        self._counted, self._placings = np.zeros((2, self.count), np.int64)
        self._ended_at: dict[int, int] = {}
        self._leader = self._looked_at = 0
        self._assemble(batches)

    @classmethod
    def of_drivers(
        cls,
        track: Track,
        drivers: Sequence[Driver],
        labels: Sequence[str] = (),
        *,
        solid: bool = False,
        restart: bool = False,
        starts: ArrayLike | None = None,
        tracks: Sequence[Track] | None = None,
        seed: int = RACE_SEED,
    ) -> Self:
        """Each keeps its own rules: see `endless_entrant`. `starts` and `tracks` are as for a
        `Contest`; with no `starts`, solid cars line up on the grid and ghosts on the line."""
        if starts is None and not solid:
            starts = [own.starts[0] for own in tracks or [track] * len(drivers)]
        contest = Contest(drivers, track, (seed,), starts=starts, tracks=tracks)
        return cls(track, contest.batches, contest.entries, labels, solid=solid, restart=restart)

    @classmethod
    def of_batch(
        cls, group: Group, values: Values, entries: NDArray[Any], labels: Sequence[str] = ()
    ) -> Self:
        """Ghosts that drive just as `group.roll_out(entries, values)` does."""
        batch = CarBatch(group, list(range(len(entries))), values[entries["values"]])
        return cls(group.track, [batch], [entries], labels)

    @property
    def time_s(self) -> float:
        return self.steps * self.step_s

    @property
    def box_time_s(self) -> float:
        return self._clock_steps * self.step_s

    @property
    def ended(self) -> bool:
        """Whether every run is over, and none will begin again."""
        ended = self.field("ended")
        return not self.restart and not ((ended == Ending.DRIVING) | (ended == LIFTED)).any()

    def field(self, name: str) -> NDArray[Any]:
        """For each car, a field of `CARS`, `progress_m` or `placings`."""
        if name == "placings":
            return self._placings
        if name == "progress_m":
            return np.asarray(self.field("laps") * self.field("goal_m") + self.field("lap_m"))
        parts = [fleet.job[2].cars[name].ravel()[: fleet.count] for fleet in self.fleets]
        values = np.concatenate(parts)[self._order]
        if name in ("x_m", "y_m"):
            return np.asarray(values + self._shifts[:, int(name == "y_m")])
        if name == "level":
            return np.asarray(self._levels[self._first_levels + values])
        return values

    def place_of(self, car: int) -> tuple[float, float]:
        return float(self.field("x_m")[car]), float(self.field("y_m")[car])

    def bodies(self) -> Floats:
        """(cars, 3): length, width and hue, which is below 0 for a car that has none."""
        parts = [batch.values[:, [LENGTH, WIDTH, HUE]] for batch in self.batches]
        return np.concatenate(parts)[self._order].astype(float)

    def driver_of(self, car: int) -> Driver:
        """As it drives here: on the common physics step, and under this world's rules."""
        group, members, values = next(batch for batch in self.batches if car in batch.members)
        return group.parameters.driver_with(values[members.index(car)])

    def leader(self) -> int:
        """The furthest that is still driving. It takes a car's length to become the leader."""
        progress_m, driving = self.field("progress_m"), self.field("ended") == Ending.DRIVING
        if driving.any():
            progress_m = np.where(driving, progress_m, -np.inf)
        progress_m[self._leader] += self.lanes[self._leader].rows("parameters")[LENGTH]
        self._leader = int(progress_m.argmax())
        return self._leader

    def lap_time_s(self, car: int) -> float | None:
        """Of the lap under way; None if it will not count."""
        lane = self.lanes[car]
        if lane.get("laps") < self._counted[car] or lane.get("ended") == LIFTED:
            return None
        return max(0.0, lane.get("steps") * self.step_s - float(lane.result["lap_began_s"]))

    def hold(self, car: int, steering: float, pedal: float) -> None:
        """Take a car's controls from its driver, and keep them so until the next call."""
        self._held[car] = steering, pedal

    def let_go(self, car: int) -> None:
        self._held.pop(car, None)

    def advance(self, steps: int) -> None:
        if steps <= 0:
            return
        for car, (steering, pedal) in self._held.items():
            if self.lanes[car].get("ended") == Ending.DRIVING:
                self.lanes[car].set(steering=steering, pedal=pedal, hold_steps=steps)
        if self._races:
            self._races.step(steps)
        else:
            for fleet in self.fleets:
                fleet.step(None, steps)
        self.steps += steps
        if self._stalls and self.steps - self._looked_at >= self._stalls.interval_steps:
            self._looked_at = self.steps
            self._stalls.look()
        self._time_laps()
        if self.restart:
            self._restart_ended()

    def set_boxes(self, boxes: Mapping[int, Obstacle]) -> None:
        self.boxes, self.meddled = dict(boxes), True
        self._put_boxes()
        self._observe()

    def set_drivers(self, drivers: Mapping[int, Driver]) -> None:
        """Give some cars other drivers, bodies or sensors. Their runs go on from where they are."""
        clock, *timed = on_one_clock([self.batches[0].group.parameters.driver, *drivers.values()])
        if clock.car.step_s != self.step_s:
            raise InputError("This driver needs a finer physics step. Start again with it.")
        pairs = zip(drivers, timed, strict=True)
        if unlike := {car: driver for car, driver in pairs if not self._retune(car, driver)}:
            self._regroup(unlike)
        self.meddled = True
        self._observe()

    def lift(self, car: int, x_m: float, y_m: float, heading_rad: float | None = None) -> None:
        """Take a car off the road, or carry it further."""
        lane = self.lanes[car]
        x_m, y_m = np.clip([x_m, y_m], -self.reach_m, self.reach_m) - self._shifts[car]
        heading = lane.get("heading_rad") if heading_rad is None else heading_rad
        heading = math.remainder(heading, math.tau)
        lane.set(x_m=x_m, y_m=y_m, heading_rad=heading, ended=LIFTED, state=0)
        lane.set(cosine=math.cos(heading), sine=math.sin(heading), steering=0, pedal=0)
        lane.set(speed_mps=0, sideways_mps=0, yaw_rate_radps=0)
        self._placings[car] += 1
        self.meddled = True
        self._observe()

    def drop(self, car: int, x_m: float, y_m: float, heading_rad: float | None = None) -> None:
        """Put a car down at rest, there or on the nearest clear road. Its next lap to count is the
        one that begins when it next reaches the line."""
        lane = self.lanes[car]
        group, course = lane.fleet.group, lane.fleet.group.course
        point = np.clip([x_m, y_m], -self.reach_m, self.reach_m) + self.origin
        start = landing(group, self._size_m(car), self._in_the_way(car), point, heading_rad)
        if start is None:
            raise InputError("There is no clear road to put the car on. Delete a box.")
        line = OWN_LINE
        if course.closed:
            line = round(standing_start(group.track, course).along_m[0] / course.gate_spacing_m)
        self._enter(car, make_entries(course, start, (car, self.steps), line))
        if course.closed:  # The way to the line is the end of a lap that it already has.
            lap_m = lane.get("goal_m")
            lane.add(lap_m=lap_m, furthest_m=lap_m, milestone_m=lap_m)
            lane.add(gates_passed=len(course.gates) - 1)
        lane.set(laps=self._counted[car] - 1)
        self.meddled = True

    def keep_laps(self, car: int, progress_m: float) -> None:
        """Give a car that was just dropped the whole laps that bring it nearest this progress."""
        lane = self.lanes[car]
        laps = round((progress_m - self.field("progress_m")[car]) / lane.get("goal_m"))
        lane.add(laps=laps)
        self._counted[car] += laps

    def start_again(self, car: int) -> None:
        """Begin a new run from the car's first start, or as near to it as there is room."""
        entry = self._entries[car : car + 1].copy()
        if self._start_is_clear(car, self._in_the_way(car, moving=False)):
            self._counted[car] = 0
            self._enter(car, entry)
        else:
            self.drop(car, *(np.array([entry["x_m"][0], entry["y_m"][0]]) + self._shifts[car]))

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
        entry, group = self._entries[car : car + 1], self.lanes[car].fleet.group
        course, blocked = group.course, replace(group.track, obstacles=tuple(obstacles))
        pose = np.column_stack([entry["x_m"], entry["y_m"], entry["heading_rad"]]).astype(float)
        pose[:, :2] += course.origin
        along_m = (entry["gate"] - course.start_gate) * course.gate_spacing_m
        return bool(fits(blocked, self._size_m(car), pose, along_m)[0])

    @property
    def _clock_steps(self) -> int:
        return (int(self._entries["clock_steps"][0]) + self.steps) % _CLOCK_WRAPS

    def _assemble(self, batches: Sequence[CarBatch]) -> None:
        self.batches = list(batches)
        self.fleets = [Fleet(group, values, len(members)) for group, members, values in batches]
        self._order = np.argsort(np.concatenate([batch.members for batch in batches]))
        lanes = [Lane(fleet, car) for fleet in self.fleets for car in range(fleet.count)]
        self.lanes = [lanes[at] for at in self._order]
        """For each car. `set_drivers` replaces them all."""
        sizes, groups = [fleet.count for fleet in self.fleets], [batch.group for batch in batches]
        origins = np.repeat([group.course.origin for group in groups], sizes, axis=0)
        self._shifts = origins[self._order] - self.origin
        levels = [group.setup.around.levels for group in groups]
        self._levels = np.concatenate(levels)
        self._first_levels = np.repeat(np.cumsum([0, *map(len, levels[:-1])]), sizes)[self._order]
        self._races = Races(self.fleets) if self.solid else None
        self._stalls = StallMonitor(self._races) if self._races else None
        for fleet, batch in zip(self.fleets, batches, strict=True):
            fleet.enter(np.arange(fleet.count), self._entries[batch.members])
        if self.meddled:
            self._put_boxes()
        self._observe()

    def _retune(self, car: int, driver: Driver) -> bool:
        """If only the decision's own numbers differ, which is much quicker, write them in place."""
        group, _, values = next(batch for batch in self.batches if car in batch.members)
        layout, first, lane = Parameters(driver), group.parameters.driver, self.lanes[car]
        if type(driver.driver) is not type(first.driver) or layout.rows != group.parameters.rows:
            return False
        numbers = {key: getattr(first.driver, key) for key in first.driver.PARAMETERS}
        own = np.zeros(len(layout.defaults), bool)
        for key in numbers:
            own[layout.rows[f"driver.{key}"]] = True
        but_for_those = driver.model_copy(
            update={"driver": driver.driver.model_copy(update=numbers)}
        )
        if but_for_those != first or np.any(values[lane.car, ~own] != layout.defaults[~own]):
            return False
        for row in (values[lane.car], lane.fleet.job[3].values[lane.car], lane.rows("parameters")):
            row[own] = layout.defaults[own]
        return True

    def _regroup(self, drivers: Mapping[int, Driver]) -> None:
        cars, old = list(drivers), self.lanes
        timed = list(drivers.values())
        batches = [
            CarBatch(group, [cars[member] for member in members], values)
            for group, members, values in form_batches(
                timed, [old[c].fleet.group.track for c in cars]
            )
        ]
        for group, members, values in self.batches:
            if kept := [at for at, car in enumerate(members) if car not in drivers]:
                batches.append(CarBatch(group, [members[at] for at in kept], values[kept]))
        self._assemble(sorted(batches, key=lambda batch: min(batch.members)))
        for lane, before in zip(self.lanes, old, strict=True):
            lane.take_over(before)

    def _put_boxes(self) -> None:
        boxes = list(self.boxes.values())
        if self._races:
            self._races.set_obstacles(boxes)
        else:
            for fleet in self.fleets:
                fleet.group = fleet.group.with_obstacles(boxes)

    def _observe(self) -> None:
        for each in [self._races] if self._races else self.fleets:
            each.observe()

    def _enter(self, car: int, entry: NDArray[Any]) -> None:
        lane = self.lanes[car]
        counts = {name: lane.get(name) for name in ("contacts", "answers")}
        entry["clock_steps"] = self._clock_steps
        lane.fleet.enter(np.array([lane.car]), entry)
        self._observe()
        lane.set(**counts, touch_step=-_CLOCK_WRAPS)
        self._placings[car] += 1
        self._ended_at.pop(car, None)

    def _size_m(self, car: int) -> tuple[float, float]:
        values = self.lanes[car].rows("parameters")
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
        for car in np.flatnonzero(laps > self._counted):
            for lap in range(self._counted[car], laps[car]):
                self.laps[car].add(self.lanes[car].lap_s(lap))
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
