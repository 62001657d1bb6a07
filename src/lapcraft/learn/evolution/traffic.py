"""Trials among other cars and random obstacles. Each run is a solid race of its own."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from pydantic import Field

from lapcraft.io.errors import InputError
from lapcraft.learn.evolution.opponent import LoadedOpponent
from lapcraft.learn.evolution.prepared_track import Key, PreparedTrack, StartSettings
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.placing import on_each_path
from lapcraft.model.tracks.scatter import scatter
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.grid import starting_grid
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.outcome import placed
from lapcraft.sim.engine.parameters import Values
from lapcraft.sim.engine.starts import Starts, make_entries
from lapcraft.sim.race import Race

_GAP_SPREAD = 0.5
_APART_SIZES = 1.2
"""No two cars start with their centres nearer than this many times the largest's diagonal."""
_CLEAR_AHEAD_S = 1.0
"""No random obstacle is in the way that a car would go in this time from its start."""


class TrafficSettings(StartSettings):
    gap_lengths: float = Field(6.0, ge=0, le=10_000)
    """The mean distance from each car to the opponent ahead, in car lengths."""
    bunched: float = Field(0.0, ge=0, le=1)
    """The share of races with opponents that start from rest, as close as on a grid."""
    obstacles: int = Field(0, ge=0, le=1000)
    """The number of random obstacles to add to each track, afresh each generation."""


class LineUp(NamedTuple):
    """Some races, ready for any driver to take the last place in."""

    entries: list[NDArray[Any]]
    """The driver's, and then each rival's, race by race."""
    values: list[Values]
    """Each rival's: one row, or one for each of its entries."""
    poses: Floats
    """(races, 1 + opponents, 3) where the driver and then each opponent start."""
    head_starts_m: Floats
    """(races, opponents) to add to their progress; NaN for those that follow another route."""
    obstacles: tuple[Obstacle, ...]
    """The track's own, and the random ones."""


class Traffic:
    """The opponents and obstacles on one track."""

    def __init__(
        self, prepared: PreparedTrack, rivals: Sequence[LoadedOpponent], highest: Values
    ) -> None:
        """`highest` is the greatest value of each parameter of the driver that is on trial."""
        self._prepared, self._rivals = prepared, rivals
        own = prepared.group
        self._opponent_tracks, tracks = [], on_each_path(own.track)
        for rival in rivals:
            if rival.path >= len(tracks):
                raise InputError(
                    f"An opponent follows path {rival.path}, but {own.track.name} has "
                    f"{len(own.track.paths)} besides its route. Change it, or the track."
                )
            # They drive for as long as the race lasts.
            rules = rival.parameters.driver.rules.model_copy(update={"laps": 0, "time_limit_s": 0})
            self._opponent_tracks.append(
                PreparedTrack(Group(tracks[rival.path], rival.parameters, rules, rival.highest))
            )
        cars = [(own.parameters, highest), *((each.parameters, each.highest) for each in rivals)]
        self._length_m, self._width_m = (
            max(float(values[parameters.rows[key]][0]) for parameters, values in cars)
            for key in ("car.length_m", "car.width_m")
        )
        self._apart_m = _APART_SIZES * float(np.hypot(self._length_m, self._width_m))
        self._owners = np.repeat(np.arange(len(rivals)), [rival.cars for rival in rivals])
        """Each opponent's rival."""
        self._racing = np.array([not rival.path for rival in rivals], bool)[self._owners]
        """Whether each opponent follows the track's route, and so has a place in the race."""

    @cached_property
    def _grid(self) -> tuple[Starts, int]:
        group, count = self._prepared.group, 1 + int(self._racing.sum())
        try:
            return starting_grid(group.track, group.course, count, self._length_m, self._width_m)
        except InputError:
            raise self._no_room() from None

    def _no_room(self) -> InputError:
        return InputError(
            f"{self._prepared.group.track.name} has no room to start {1 + len(self._owners)} cars. "
            "Lower the count of opponents, or choose a longer track."
        )

    def line_up(self, starts: Starts, on_grid: int, settings: TrafficSettings, key: Key) -> LineUp:
        """A race for each start. In the first `on_grid`, the driver is last on the grid instead."""
        random = np.random.default_rng(key)
        races, size = len(starts.poses), 1 + len(self._owners)
        cars = Starts(np.zeros((races, size, 3)), np.zeros((races, size)), np.zeros((races, size)))
        for field, own in zip(cars, starts, strict=True):
            field[:, 0] = own
        on_grid *= bool(self._racing.any())
        gridded = np.append(1 + np.flatnonzero(self._racing), 0)
        for field, slots in zip(cars, self._grid[0], strict=True) if on_grid else ():
            field[:on_grid, gridded] = slots
        bunched = (random.permutation(races) + random.random()) < settings.bunched * races
        cars.speed_mps[bunched & self._racing.any()] = 0
        for race, gap_lengths in enumerate(np.where(bunched, 0.0, settings.gap_lengths)):
            taken = list(gridded) if race < on_grid else [0]
            self._spread(Starts(*(field[race] for field in cars)), taken, gap_lengths, random)

        entries, owners = [], np.append(0, 1 + self._owners)
        for number, prepared in enumerate([self._prepared, *self._opponent_tracks]):
            own_cars = Starts(*(np.concatenate(field[:, owners == number]) for field in cars))
            entries.append(make_entries(prepared.group.course, own_cars, (*key, number)))
            if on_grid and prepared.group.track is self._prepared.group.track:
                entries[-1].reshape(races, -1)["line"][:on_grid] = self._grid[1]
        values = [
            rival.randomiser.vary(rival.parameters.defaults[None], races * rival.cars, random)
            for rival in self._rivals
        ]
        track = self._prepared.group.track
        ahead_m = cars.along_m[:, 1:] - cars.along_m[:, :1]
        ahead_m = ahead_m % track.length_m if track.closed else ahead_m
        ahead_m[:on_grid] = 0  # There, all measure their progress from one line.
        obstacles = track.obstacles + self._obstacles(settings.obstacles, cars, random)
        return LineUp(
            entries, values, cars.poses, np.where(self._racing, ahead_m, np.nan), obstacles
        )

    def _spread(
        self, cars: Starts, taken: list[int], gap_lengths: float, random: np.random.Generator
    ) -> None:
        """Fill in the starts of one race that are not `taken`, each ahead of the one before."""
        length_m = self._prepared.group.track.length_m
        gap_m = min(gap_lengths * self._length_m, length_m / len(cars.poses))
        last_m, moving = cars.along_m[0], bool(cars.speed_mps[0])
        # The first that is named leads, as on the grid.
        for car in sorted(set(range(len(cars.poses))) - set(taken), reverse=True):
            prepared, racing = self._opponent_tracks[self._owners[car - 1]], self._racing[car - 1]
            if racing:
                wanted_m = last_m + gap_m * (1 + _GAP_SPREAD * random.uniform(-1, 1))
            else:
                wanted_m = random.random() * prepared.group.track.length_m
            start = prepared.places.next_clear(
                wanted_m, cars.poses[taken, :2], self._apart_m, random, moving=moving
            )
            if start is None:
                raise self._no_room()
            for field, own in zip(cars, start, strict=True):
                field[car] = own[0]
            last_m = cars.along_m[car] if racing else last_m
            taken.append(car)

    def _obstacles(
        self, count: int, cars: Starts, random: np.random.Generator
    ) -> tuple[Obstacle, ...]:
        """Random ones, less those on which a car would start, or that it could not avoid."""
        if not count:
            return ()
        group = self._prepared.group
        seed = int(random.integers(2**32))
        drawn = scatter(group.track, count, seed, self._length_m, self._width_m)
        x, y, heading = cars.poses.reshape(-1, 3).T
        reach_m = self._length_m + _CLEAR_AHEAD_S * cars.speed_mps.ravel()
        ends = [x, y, x + reach_m * np.cos(heading), y + reach_m * np.sin(heading)]
        ways = shapely.MultiLineString(np.transpose(ends).reshape(-1, 2, 2).tolist())
        gaps_m = shapely.distance([each.ground() for each in drawn], ways)
        return tuple(drawn[at] for at in np.flatnonzero(gaps_m > self._apart_m / 2))

    def batches(
        self, group: Group, values: Values, line_up: LineUp, drivers: int
    ) -> list[CarBatch]:
        """The line-up's races, for each of some drivers in turn. The driver is car 0 of each."""
        batches = [CarBatch(group, [0], values, np.tile(line_up.entries[0], drivers))]
        for number, prepared in enumerate(self._opponent_tracks):
            own, entries = (
                prepared.group.with_obstacles(line_up.obstacles),
                line_up.entries[1 + number],
            )
            members = (1 + np.flatnonzero(self._owners == number)).tolist()
            batches.append(
                CarBatch(own, members, line_up.values[number], np.tile(entries, drivers))
            )
        return batches

    def drive(
        self, group: Group, line_up: LineUp, drivers: int, values: Values, threads: int
    ) -> tuple[Outcome, int]:
        """Every driver in every race, and the steps that all the cars took.

        `group` is the drivers', and `values` has a row for each of them or for each run.
        """
        count, group = drivers * len(line_up.entries[0]), group.with_obstacles(line_up.obstacles)
        rows = np.arange(count) * len(values) // max(count, 1)
        if not (self._rivals and count):
            entries = np.tile(line_up.entries[0], drivers)
            entries["values"] = rows
            outcome = group.roll_out(entries, values, threads)
            return outcome, int(outcome.steps.sum())
        batches = self.batches(group, values[rows], line_up, drivers)
        race = Race(batches, solid=True, clear_queues=False, until_first_ends=True, threads=threads)
        outcome, *others = race.finish()

        def of_opponents(field: str) -> NDArray[Any]:
            return np.hstack([getattr(other, field).reshape(count, -1) for other in others])

        head_starts_m = np.tile(line_up.head_starts_m, (drivers, 1))
        leads_m = outcome.progress_m[:, None] - of_opponents("progress_m") - head_starts_m
        # Only an open road has an end, and whoever is there already has got there first.
        leads_m[of_opponents("ended") == Ending.FINISHED] = -1.0
        lap_m = group.track.length_m if group.track.closed else np.inf
        steps = int(outcome.steps.sum() + of_opponents("steps").sum())
        return placed(outcome, group.rules, leads_m[:, self._racing], lap_m), steps
