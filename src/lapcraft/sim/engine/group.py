"""A group: cars of one model and one shape of driver, on one track under one set of rules."""

import copy
import threading
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.lanes import LANES
from lapcraft.io.errors import InputError
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Rules
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.bodies import make_surroundings
from lapcraft.sim.engine.course import prepare_course
from lapcraft.sim.engine.outcome import Outcome as Outcome
from lapcraft.sim.engine.outcome import Scoring, outcome_of
from lapcraft.sim.engine.parameters import Parameters, Values
from lapcraft.sim.engine.setup import make_limits, make_setup, reach_of
from lapcraft.sim.engine.stages import with_lone_tactics, with_pace, with_stages, with_surroundings
from lapcraft.sim.engine.state import ENTRY, RESULT, WAITING, Runs, make_blocks, make_scratch
from lapcraft.sim.engine.step import DECIDE, MOVE, REFILL, drive
from lapcraft.sim.engine.threads import on_threads

NO_TRACE = np.zeros((0, 0, 0, LANES), np.float32)
_STEPS_BETWEEN_INTERRUPTS = 20_000
LAPS_KEPT = 64


def check_has_car(driver: Driver) -> None:
    if not driver.has_car:
        raise InputError(
            "This driver was fitted to a log from elsewhere, so it has no car to drive here. "
            "Serve it to the game that wrote the log."
        )


class Group:
    def __init__(
        self, track: Track, parameters: Parameters, rules: Rules, highest: Values | None = None
    ) -> None:
        """`highest` is the greatest value of each parameter in any car, if they differ."""
        check_has_car(parameters.driver)
        highest = parameters.defaults if highest is None else highest
        self.track, self.parameters, self.rules = track, parameters, rules
        self.course = prepare_course(track, *reach_of(parameters, highest))
        setup = make_setup(parameters, rules, highest, track, self.course.origin)
        self.setup = with_stages(self.course, setup, parameters.driver, rules)
        self.scoring = Scoring(rules, parameters.driver.car, len(self.course.waypoints))

    def with_rules(self, rules: Rules) -> Self:
        """The same cars and track under other rules."""
        other, driver = copy.copy(self), self.parameters.driver
        setup = self.setup._replace(limits=make_limits(rules, driver.car))
        other.rules, other.setup = rules, with_stages(self.course, setup, driver, rules)
        other.scoring = Scoring(rules, driver.car, len(self.course.waypoints))
        return other

    def with_obstacles(self, obstacles: Sequence[Obstacle]) -> Self:
        """The same, with these obstacles in place of the track's own."""
        other = copy.copy(self)
        around = make_surroundings(self.track, self.course.origin, obstacles)
        other.setup = with_surroundings(self.setup, around, self.parameters.driver.driver)
        return other

    def warm_up(self) -> None:
        """Load or compile the simulator now, so that it is not timed as part of the first job."""
        self.roll_out(np.zeros(0, ENTRY), self.parameters.defaults[None], threads=1)

    def make_runs(self, entries: NDArray[Any], values: Values) -> Runs:
        """Compiled code checks no index, so the ones that it is handed are checked here."""
        if values.ndim != 2 or values.shape[1] != len(self.parameters.defaults):
            raise ValueError(f"expected {len(self.parameters.defaults)} values for each car")
        if (entries["values"].view(np.uint32) >= len(values)).any():  # Or negative.
            raise ValueError("an entry names a row of values that does not exist")
        if not self.setup.stages.pace and (values[:, self.setup.pace_row] < 1).any():
            self.setup = with_pace(self.setup)
        self.setup = with_lone_tactics(self.setup, self.parameters, values)
        return Runs(
            entries=np.ascontiguousarray(entries),
            values=np.require(values, np.float32, ["C", "W"]),
            results=np.zeros(len(entries), RESULT),
            laps_s=np.zeros((len(entries), self.rules.laps or LAPS_KEPT)),
            next_run=np.zeros(1, np.int64),
        )

    def roll_out(self, entries: NDArray[Any], values: Values, threads: int) -> Outcome:
        """Drive every entry to its end. A lane whose run ends takes the next that is waiting.

        Runs from one place go together, since cars that stay close read the same walls.
        """
        order = np.argsort(entries["gate"], kind="stable")
        runs = self.make_runs(entries.take(order), values)
        # A few cars cost nearly as much as a full block, so small jobs get fewer threads.
        threads = max(1, min(threads, len(entries) // (LANES // 4)))
        blocks = make_blocks(threads, self.parameters, self.setup)
        first_runs = np.arange(min(len(entries), threads * LANES))
        lane, block = np.divmod(first_runs, threads)
        blocks.cars["run"][block, lane] = first_runs
        blocks.cars["ended"][block, lane] = WAITING
        runs.next_run[0] = len(first_runs)
        abandoned = threading.Event()

        def work(number: int) -> None:
            job = self.course, self.setup, blocks, runs, make_scratch(), NO_TRACE
            stages = DECIDE | MOVE | REFILL
            while drive(*job, number, number + 1, stages, _STEPS_BETWEEN_INTERRUPTS, 0):
                if abandoned.is_set():
                    return

        on_threads(work, threads, abandoned.set)
        back = np.argsort(order)
        results, laps_s = runs.results.take(back), runs.laps_s.take(back, axis=0)
        return self.outcome(runs._replace(entries=entries, results=results, laps_s=laps_s))

    def outcome(self, runs: Runs) -> Outcome:
        return outcome_of(runs, self.scoring.scores(runs))
