"""Races of solid cars between any drivers: from a list of them to `Races`, results and steps."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import RACE_SEED, Ending
from lapcraft.model.tracks.track import Track
from lapcraft.sim.batches import CarBatch, form_batches, on_one_clock
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.grid import starting_grid
from lapcraft.sim.engine.group import Outcome
from lapcraft.sim.engine.races import Races
from lapcraft.sim.engine.starts import make_entries, starts_at
from lapcraft.sim.engine.state import OWN_LINE
from lapcraft.sim.racing.heat import CarRun, trace_width
from lapcraft.sim.stalls import StallMonitor, by_race

_NUMBERS_AT_ONCE = 2**22


class Contest:
    """The same drivers in a race for each seed, all driven in one batch.

    Each driver keeps its own rules, which must end its run; `solid_entrant` gives suitable ones.
    """

    solid = True
    """Whether a replay shows its cars leaving the road at their ends."""

    def __init__(
        self,
        drivers: Sequence[Driver],
        track: Track,
        seeds: Sequence[int] = (RACE_SEED,),
        *,
        starts: ArrayLike | None = None,
        tracks: Sequence[Track] | None = None,
        threads: int = 1,
    ) -> None:
        """The drivers line up on the grid in order, and their laps end at one line.

        With `starts`, which is (drivers, 3) or (seeds, drivers, 3) poses, each car's laps end
        where it began. `tracks` gives each driver a route of its own among the same walls.
        """
        self.drivers, self.seeds, self._threads = on_one_clock(drivers), tuple(seeds), threads
        self.step_s = self.drivers[0].car.step_s
        self.batches = form_batches(self.drivers, tracks or [track] * len(drivers))
        self.places = {
            member: (number, place)
            for number, batch in enumerate(self.batches)
            for place, member in enumerate(batch.members)
        }
        """For each driver, its batch and its place among the members."""
        self.entries = [self._enter(batch, track, starts) for batch in self.batches]
        """For each batch, its cars' starts, race by race."""

    def start(self) -> Races:
        """The races at their start, with a fleet for each batch, for a caller that steps them."""
        count = len(self.seeds)
        fleets = [
            Fleet(batch.group, np.tile(batch.values, (count, 1)), count * len(batch.members))
            for batch in self.batches
        ]
        races = Races(fleets, count, self._threads)
        races.start([entries.copy() for entries in self.entries])
        return races

    def run(self, most_rows: int | None = None) -> list[list[CarRun]]:
        """Drive to the end, and return a run for each seed and driver.

        It stops early, with cars still driving, once their traces would have over `most_rows`.
        """
        races = self.start()
        for steps in _spells(races):
            races.step(steps)
            if most_rows is not None and (by_race(races, "steps") + 1).sum() > most_rows:
                break
        return self.runs_of(races)

    def runs_of(self, races: Races) -> list[list[CarRun]]:
        outcomes = [fleet.outcome() for fleet in races.fleets]
        seats = [self.places[member] for member in range(len(self.drivers))]
        return [
            [_SolidRun(self, number, race, place, outcomes[number]) for number, place in seats]
            for race in range(len(self.seeds))
        ]

    @cached_property
    def traces(self) -> list[list[list[NDArray[np.float32]]]]:
        """For each batch and each of its cars, the parts of its trace. The races are run again."""
        races = self.start()
        width = len(self.seeds) * sum(map(trace_width, self.drivers))
        most, recording = max(1, _NUMBERS_AT_ONCE // width), RaceRecording(races)
        for spell in _spells(races):
            for first in range(0, spell, most):
                recording.drive(min(most, spell - first))
        recording.drive(1)
        return recording.parts

    def _enter(self, batch: CarBatch, track: Track, poses: ArrayLike | None) -> NDArray[Any]:
        course, line = batch.group.course, OWN_LINE
        if poses is None:
            cars = [driver.car for driver in self.drivers]
            size_m = max(car.length_m for car in cars), max(car.width_m for car in cars)
            if batch.group.track is track:
                grid, line = starting_grid(track, course, len(cars), *size_m)
            else:
                own = form_batches(self.drivers[:1], [track])[0].group.course
                grid = starts_at(course, starting_grid(track, own, len(cars), *size_m)[0].poses)
            starts = [grid] * len(self.seeds)
        else:
            shape = len(self.seeds), len(self.drivers), 3
            starts = [starts_at(course, each) for each in np.broadcast_to(poses, shape) + 0.0]
        return np.concatenate(
            [
                make_entries(course, each, (seed,), line)[batch.members]
                for each, seed in zip(starts, self.seeds, strict=True)
            ]
        )


class RaceRecording:
    """Steps races from their start, and keeps each car's rows. One more step gets the last row."""

    def __init__(self, races: Races) -> None:
        self._races, self._done = races, 0
        self.parts: list[list[list[NDArray[np.float32]]]] = [
            [[] for _ in range(fleet.count)] for fleet in races.fleets
        ]

    def drive(self, steps: int) -> None:
        races = self._races
        for fleet, own, trace in zip(races.fleets, self.parts, races.trace(steps), strict=True):
            rows = fleet.field("steps") + 1 - self._done
            for car in np.flatnonzero(rows > 0):
                own[car].append(trace[car, : rows[car]].copy())
        self._done += steps


class _SolidRun(CarRun):
    def __init__(self, contest: Contest, batch: int, race: int, place: int, came: Outcome) -> None:
        group, members, _ = contest.batches[batch]
        self._contest, self._batch, self._car = contest, batch, race * len(members) + place
        super().__init__(contest.drivers[members[place]], group, came, self._car)
        self.solid = contest.solid

    def _record(self) -> NDArray[np.float32]:
        return np.concatenate(self._contest.traces[self._batch][self._car])


def _spells(races: Races) -> Iterator[int]:
    """How many steps to drive next, until every run has ended. Stalls are sought between."""
    stalls = StallMonitor(races)
    while (by_race(races, "ended") == Ending.DRIVING).any():
        yield stalls.interval_steps
        stalls.look()
