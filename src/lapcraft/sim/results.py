"""What came of each car's run in a race, and the trace of its steps."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.state import TRACE_COLUMNS
from lapcraft.sim.passes import CarProgress, Pass

STATE_NAMES = ("", "accelerating", "braking", "reversing", "idle")
"""What a driver may say that it is doing, by the number in a trace's `state` column."""

Trace: TypeAlias = NDArray[np.float32]
"""(..., steps, columns): `TRACE_COLUMNS` and then the readings, before each step."""


def trace_width(driver: Driver) -> int:
    return len(TRACE_COLUMNS) + len(driver.car.sensor_names)


class CarRun(NamedTuple):
    driver: Driver
    group: Group
    """That it drove in, which has its track and its rules."""
    solid: bool
    ended: str
    laps_s: tuple[float, ...]
    distance_m: float
    contacts: int
    car_contacts: int
    """Those of the contacts in which it touched another car."""
    rows: int
    """Its steps and one more: a trace has a row before each step, and one at the end."""
    trace: Trace | None
    """None unless the race was recorded."""
    passes: tuple[Pass, ...] = ()
    """Only solid cars that start from one grid make any."""
    excursions: int = 0
    """The times that its centre left the road."""
    off_road_s: float = 0.0

    @classmethod
    def of(
        cls, batch: CarBatch, outcome: Outcome, at: int, trace: Trace | None, solid: bool
    ) -> Self:
        """The run of a batch's car number `at`."""
        return cls(
            driver=batch.driver(at),
            group=batch.group,
            solid=solid,
            ended=Ending(outcome.ended[at]).name.lower(),
            laps_s=tuple(outcome.lap_times(at)),
            distance_m=float(outcome.progress_m[at]),
            contacts=int(outcome.contacts[at]),
            car_contacts=int(outcome.car_contacts[at]),
            rows=int(outcome.steps[at]) + 1,
            trace=trace,
            excursions=int(outcome.excursions[at]),
            off_road_s=int(outcome.off_road_steps[at]) * batch.group.setup.step_s,
        )

    @property
    def time_s(self) -> float | None:
        """From the start to the finish, if it got there."""
        return sum(self.laps_s) if self.ended == "finished" else None

    def progress(self, samples_m: NDArray[np.float32], interval: int) -> CarProgress:
        """From its progress every `interval` steps, which may go on after its end."""
        driving = math.ceil((self.rows - 1) / interval)
        return CarProgress(samples_m[:driving], self.time_s, self.driver.car.length_m)

    def columns(self) -> dict[str, Floats]:
        """The trace by name, in the track's own frame, with `time_s` and (rows, n) `readings`."""
        if self.trace is None:
            raise ValueError("this race was not recorded")
        columns = {name: self.trace[:, at].astype(float) for at, name in enumerate(TRACE_COLUMNS)}
        columns["x_m"] += self.group.course.origin[0]
        columns["y_m"] += self.group.course.origin[1]
        columns["readings"] = self.trace[:, len(TRACE_COLUMNS) :].astype(float)
        return {"time_s": np.arange(self.rows) * self.driver.car.step_s, **columns}


def finishing_places(runs: Sequence[CarRun]) -> list[int]:
    """Each car's place, from 1: by time and then, of those that did not finish, by distance."""

    def standing(number: int) -> tuple[bool, float]:
        time_s = runs[number].time_s
        return (True, -runs[number].distance_m) if time_s is None else (False, time_s)

    order = sorted(range(len(runs)), key=standing)
    return [int(place) + 1 for place in np.argsort(order)]


class TraceRecorder:
    """Keeps each car's rows from the start of a race, as far as the one that shows its end."""

    def __init__(self, fleets: Sequence[Fleet]) -> None:
        self._fleets, self._steps = fleets, 0
        self._parts: list[list[list[Trace]]] = [[[] for _ in range(f.count)] for f in fleets]

    def add(self, traces: Sequence[Trace]) -> None:
        """Each fleet's (cars, steps, columns) for the steps that have just been driven."""
        for fleet, parts, trace in zip(self._fleets, self._parts, traces, strict=True):
            rows = fleet.field("steps") + 1 - self._steps
            for car in np.flatnonzero(rows > 0):
                parts[car].append(trace[car, : rows[car]].copy())
        self._steps += traces[0].shape[1]

    @property
    def rows(self) -> int:
        return sum(int((fleet.field("steps") + 1).sum()) for fleet in self._fleets)

    def traces(self) -> list[list[Trace]]:
        """For each fleet, and each of its cars."""
        return [[np.concatenate(parts) for parts in cars] for cars in self._parts]
