"""A race: cars on one track, as ghosts or solid, each driven by the engine or by a controller.

    runs = Race.of_drivers(drivers, track, solid=True, controllers={2: policy}).run()

    race = Race.of_drivers(drivers, track).start()
    race.step(50)
    speeds_mps = race.field("speed_mps")

This class alone assembles the engine's fleets into races.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.io.errors import InputError
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import RACE_SEED, Ending
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Track
from lapcraft.sim.batches import CarBatch, line_up, on_one_clock, regrouped
from lapcraft.sim.car_view import CarView
from lapcraft.sim.controllers.controller import Control, Controller
from lapcraft.sim.engine.exchange import NO_STATUS, Status
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.outcome import Outcome
from lapcraft.sim.engine.solid_fleets import SolidFleets
from lapcraft.sim.engine.state import OWN_LINE, TRACE_COLUMNS
from lapcraft.sim.passes import SAMPLE_S, find_passes
from lapcraft.sim.real_time import RealTimeClock
from lapcraft.sim.results import CarRun, Trace, TraceRecorder
from lapcraft.sim.stalls import StallMonitor

CLOCK_WRAPS = 2**30
"""The engine counts the steps of moving obstacles in 32 bits."""
_NUMBERS_AT_ONCE = 2**20
"""In one part of a trace."""
_STEPS_AT_ONCE = 1000
"""A race that is not recorded is checked for its end this often."""
_ANSWERS, _PROGRESS = TRACE_COLUMNS.index("answers"), TRACE_COLUMNS.index("progress_m")


@dataclass
class _Link:
    """A controller, and those of its cars that are in one batch."""

    controller: Controller
    driver: Driver
    cars: CarView
    control: Control = field(init=False)
    due: int = field(init=False)
    """The step at which `control` is next called."""

    def begin(self, step: int) -> None:
        self.control, self.due = self.controller.begin(self.driver, self.cars), step


class Race:
    """One race, or many independent copies of it that differ in their starts, noise or numbers.

    Cars are numbered as the batches' `members` say, copy after copy. Either `run` or `finish` the
    race, or `start` it and then `step` it.
    """

    fleets: list[Fleet]
    """The state of each batch's cars, once the race has started."""

    def __init__(
        self,
        batches: Sequence[CarBatch],
        *,
        solid: bool = False,
        controllers: Mapping[int, Controller] | None = None,
        clear_queues: bool = True,
        until_first_ends: bool = False,
        origin: ArrayLike = (0.0, 0.0),
        threads: int = 1,
    ) -> None:
        """Solid cars meet, and leave the road when their runs end. Ghosts pass through each other.

        `controllers` are by car, and the engine drives the rest. Among solid cars, `clear_queues`
        retires only the car at the head of a queue, and `until_first_ends` ends the other batches'
        runs with that of the first car. `field` measures places from `origin`.
        """
        self.batches, self.solid, self.origin = list(batches), solid, np.asarray(origin, float)
        self._controllers, self._threads = dict(controllers or {}), threads
        self._clears_queues, self._until_first_ends = solid and clear_queues, until_first_ends
        self.size = sum(len(batch.members) for batch in batches)
        """The cars in each copy."""
        self.copies = len(batches[0].entries) // len(batches[0].members)
        self.step_s = batches[0].group.setup.step_s
        self.steps = 0
        self._obstacles: Sequence[Obstacle] | None = None
        self._clock: RealTimeClock | None = None

    @classmethod
    def of_drivers(
        cls,
        drivers: Sequence[Driver],
        track: Track,
        *,
        solid: bool = False,
        seeds: Sequence[int] = (RACE_SEED,),
        starts: ArrayLike | None = None,
        tracks: Sequence[Track] | None = None,
        **options: Any,
    ) -> Self:
        """A copy for each seed, lined up as `line_up` says. Each driver keeps its own rules."""
        batches = line_up(drivers, track, seeds, on_grid=solid, starts=starts, tracks=tracks)
        return cls(batches, solid=solid, **options)

    def run(self, *, record: bool = False, most_rows: float = math.inf) -> list[CarRun]:
        """Drive from the start until every run has ended, and return each car's.

        A recording is abandoned, with cars still driving, once it has over `most_rows` in all.
        """
        one_line = all((batch.entries["line"] != OWN_LINE).all() for batch in self.batches)
        if not (self.solid and one_line):
            return self._record(most_rows) if record else self._runs(self.finish(), None)
        interval = max(1, round(SAMPLE_S / self.step_s))
        if record:
            runs = self._record(most_rows)
            samples_m = [run.trace[::interval, _PROGRESS] for run in runs if run.trace is not None]
        else:
            samples_m = list(self._sample_progress(interval).T)
            runs = self._runs([fleet.outcome() for fleet in self.fleets], None)
        cars = [run.progress(own_m, interval) for run, own_m in zip(runs, samples_m, strict=True)]
        passes = [
            own
            for first in range(0, len(cars), self.size)
            for own in find_passes(cars[first : first + self.size], interval * self.step_s)
        ]
        return [run._replace(passes=own) for run, own in zip(runs, passes, strict=True)]

    def finish(self) -> list[Outcome]:
        """As `run`, but it returns each batch's outcome and finds no passes, which is quicker."""
        if not (self.solid or self._controllers):
            return [batch.roll_out(self._threads) for batch in self.batches]
        self.start()
        if self._solid_fleets and not (self._controllers or self._clears_queues):
            return self._solid_fleets.finish()
        for _ in self._until_the_end():
            self.step(_STEPS_AT_ONCE)
        return [fleet.outcome() for fleet in self.fleets]

    def start(self) -> Self:
        """Put every car at its start."""
        self.steps, self._clock = 0, None
        self._assemble()
        for link in self._links.values():
            link.begin(self.steps)
        return self

    def step(self, steps: int, controls: ArrayLike | None = None, into: Status = NO_STATUS) -> None:
        """Drive on for some physics steps.

        In a race of one batch, the caller may give every car its `controls` for those steps, and
        have the status that follows written `into` its arrays.
        """
        undivided = not (self._links or self._stall_monitor)  # A generator would slow a lone car.
        for span in (steps,) if undivided else self._spans(steps):
            if self._solid_fleets is None:
                for fleet in self.fleets:
                    fleet.step(controls, span, into)
            else:
                if controls is not None:
                    self.fleets[0].hold(controls)
                self._solid_fleets.step(span, first_held=controls is not None)
                self._report(into)
            self.steps += span

    def trace(self, steps: int) -> list[Trace]:
        """Drive on, and return for each batch what `Fleet.trace` gives."""
        parts = []
        for span in self._spans(steps):
            solid, fleets = self._solid_fleets, self.fleets
            parts.append(solid.trace(span) if solid else [fleet.trace(span) for fleet in fleets])
            for link in self._links.values():  # The engine would count every decision as late.
                trace = parts[-1][fleets.index(link.cars.fleet)]
                trace[link.cars.numbers, :, _ANSWERS] = link.controller.late_answers
            self.steps += span
            self.observe()
        return [np.concatenate(own, axis=1) for own in zip(*parts, strict=True)]

    @property
    def driving(self) -> bool:
        """Whether any car is."""
        return any((fleet.field("ended") == Ending.DRIVING).any() for fleet in self.fleets)

    def field(self, name: str) -> NDArray[Any]:
        """For each car, a field of the engine's `CARS`, or `progress_m` over all its laps."""
        if name == "progress_m":
            return np.asarray(self.field("laps") * self.field("goal_m") + self.field("lap_m"))
        parts = [self._field(fleet, name).reshape(self.copies, -1) for fleet in self.fleets]
        return np.concatenate(parts, axis=1)[:, self._order].ravel()

    def car(self, number: int) -> CarView:
        """One car's state. It is good until the race starts again or a driver is changed."""
        batch, at = self._place(number)
        return CarView(self.fleets[batch], at)

    def driver_of(self, number: int) -> Driver:
        """As it drives here: on the race's physics step, and under its rules."""
        batch, at = self._place(number)
        return self.batches[batch].driver(at)

    def entry_of(self, number: int) -> NDArray[Any]:
        """A copy of the entry that the car first started with."""
        batch, at = self._place(number)
        return self.batches[batch].entries[at : at + 1].copy()

    def enter(self, cars: CarView, entries: NDArray[Any], into: Status = NO_STATUS) -> None:
        """Give some cars new runs, and bring the status that held until now up to date."""
        entries["clock_steps"] = self.steps % CLOCK_WRAPS
        cars.fleet.enter(np.atleast_1d(cars.numbers), entries)
        if self._solid_fleets:
            self._solid_fleets.observe()
            self._report(into)
        else:
            cars.fleet.observe_entered(into)
        for link in self._links.values():
            if link.cars.fleet is cars.fleet and np.isin(link.cars.numbers, cars.numbers).any():
                link.begin(self.steps)

    def set_obstacles(self, obstacles: Sequence[Obstacle]) -> None:
        """In place of the track's own, from now on."""
        self._obstacles = obstacles
        for fleet in self.fleets:
            fleet.group = fleet.group.with_obstacles(obstacles)
        if self._solid_fleets:
            self._solid_fleets.pin()
        self.observe()

    def set_drivers(self, drivers: Mapping[int, Driver]) -> None:
        """Give some cars other drivers, bodies or sensors. Their runs go on from where they are."""
        if self.copies > 1:
            raise ValueError("the copies of a race share their drivers")
        clock, *timed = on_one_clock([self.batches[0].group.parameters.driver, *drivers.values()])
        if clock.car.step_s != self.step_s:
            raise InputError("This driver needs a finer physics step. Start again with it.")
        pairs = zip(drivers, timed, strict=True)
        if unlike := {car: driver for car, driver in pairs if not self._retune(car, driver)}:
            self._regroup(regrouped(self.batches, unlike))
        self.observe()

    def observe(self) -> None:
        """Bring the readings up to date, after a car's state has been changed."""
        for each in [self._solid_fleets] if self._solid_fleets else self.fleets:
            each.observe()

    def _record(self, most_rows: float) -> list[CarRun]:
        recorder = TraceRecorder(self.start().fleets)
        per_step = sum(fleet.empty_trace(1).size for fleet in self.fleets)
        for _ in self._until_the_end():
            recorder.add(self.trace(max(1, _NUMBERS_AT_ONCE // per_step)))
            if recorder.rows > most_rows:
                break
        recorder.add(self.trace(1))  # The row that shows the last car at its end.
        return self._runs([fleet.outcome() for fleet in self.fleets], recorder.traces())

    def _sample_progress(self, interval: int) -> NDArray[np.float32]:
        """Drive from start to end. Returns (samples, cars), rounded just as a trace's column is."""
        self.start()
        samples_m = []
        for _ in self._until_the_end():
            whole_laps_m = self.field("laps").astype(np.float32) * self.field("goal_m")
            samples_m.append(whole_laps_m + self.field("lap_m"))
            self.step(interval)
        return np.array(samples_m)

    def _retune(self, number: int, driver: Driver) -> bool:
        """Write a driver's numbers in place, if that will do. It is far quicker than regrouping."""
        batch, at = self._place(number)
        before = self.batches[batch]
        if driver.mistakes and not (self.solid or self.fleets[batch].group.setup.stages.tactics):
            return False  # Ghosts that began with no mistakes lack the stage that makes them.
        if (after := before.retuned(at, driver)) is None:
            return False
        rows = after.values[at] != before.values[at]
        self.car(number).rows("parameters")[rows] = after.values[at, rows]
        self.batches[batch], self.fleets[batch].runs.values[at] = after, after.values[at]
        return True

    def _regroup(self, batches: list[CarBatch]) -> None:
        before, links = [self.car(number) for number in range(self.size)], self._links
        self.batches = batches
        self._assemble()
        for number, old in enumerate(before):
            self.car(number).take_over(old)
        for members, link in self._links.items():
            if members in links:
                link.control, link.due = links[members].control, links[members].due
            else:
                link.begin(self.steps)

    def _assemble(self) -> None:
        """Make the engine's parts, with every car at its start."""
        self.fleets = [batch.fleet(1 if self.solid else self._threads) for batch in self.batches]
        numbers = [member for batch in self.batches for member in batch.members]
        self._order = np.argsort(numbers)
        self._solid_fleets = self._stall_monitor = None
        if self.solid:
            self._solid_fleets = SolidFleets(
                self.fleets,
                self.copies,
                self._threads,
                until_first_ends=self._until_first_ends,
                numbers=numbers,
            )
        if self._clears_queues:
            self._stall_monitor = StallMonitor(self.fleets, self.copies)
        shared: dict[tuple[Controller, int], list[int]] = {}
        for member, controller in sorted(self._controllers.items()):
            shared.setdefault((controller, self._place(member)[0]), []).append(member)
        self._links = {
            tuple(members): self._link(controller, members)
            for (controller, _), members in shared.items()
        }
        if self._obstacles is None:
            self.observe()
        else:
            self.set_obstacles(self._obstacles)

    def _link(self, controller: Controller, members: Sequence[int]) -> _Link:
        """Its cars are those members of every copy."""
        batch, first = self._place(members[0])
        own = self.batches[batch].members
        numbers = len(own) * np.arange(self.copies)[:, None] + [own.index(each) for each in members]
        cars = CarView(self.fleets[batch], numbers.ravel().astype(np.intp))
        return _Link(controller, self.batches[batch].driver(first), cars)

    def _place(self, number: int) -> tuple[int, int]:
        """A car's batch, and its number in that batch's fleet."""
        copy, member = divmod(number, self.size)
        for at, batch in enumerate(self.batches):
            if member in batch.members:
                return at, copy * len(batch.members) + batch.members.index(member)
        raise IndexError(f"no batch has car {member}")

    def _spans(self, steps: int) -> Iterator[int]:
        """Divide some steps wherever a controller or the stall monitor is due, and call it there.

        The caller drives each span, and adds it to `steps`.
        """
        end, monitor = self.steps + steps, self._stall_monitor
        while self.steps < end:
            stop, real_time = end, False
            for link in self._links.values():
                if link.cars.driving.any():
                    if link.due <= self.steps:
                        link.due = self.steps + link.control(link.cars)
                    stop, real_time = min(stop, link.due), real_time or link.controller.real_time
            if monitor:
                stop = min(stop, (self.steps // monitor.interval + 1) * monitor.interval)
            yield (span := stop - self.steps)
            if real_time and self._clock:
                self._clock.wait(span * self.step_s)
            if monitor and stop % monitor.interval == 0 and monitor.retire_stalled():
                self.observe()

    def _until_the_end(self) -> Iterator[None]:
        """Yields while any car is driving. Meanwhile, steps keep real time if need be."""
        if any(controller.real_time for controller in self._controllers.values()):
            self._clock = RealTimeClock()
        while self.driving:
            yield
        if self._clock:
            self._clock.warn_if_slow()

    def _report(self, into: Status) -> None:
        if into is not NO_STATUS:
            self.fleets[0].report(into)

    def _field(self, fleet: Fleet, name: str) -> NDArray[Any]:
        """Each group has its own origin, and its own numbers for the levels of a bridge."""
        values, group = fleet.field(name), fleet.group
        if name in ("x_m", "y_m"):
            axis = int(name == "y_m")
            return np.asarray(values.astype(float) + (group.course.origin - self.origin)[axis])
        return np.asarray(group.setup.around.levels[values]) if name == "level" else values

    def _runs(
        self, outcomes: Sequence[Outcome], traces: Sequence[Sequence[Trace]] | None
    ) -> list[CarRun]:
        runs = []
        for batch, at in map(self._place, range(self.size * self.copies)):
            trace = traces[batch][at] if traces else None
            runs.append(CarRun.of(self.batches[batch], outcomes[batch], at, trace, self.solid))
        return runs
