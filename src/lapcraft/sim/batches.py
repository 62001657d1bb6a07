"""Fitting drivers into one race: a common physics step, as few batches as will do, and starts."""

import json
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.io.settings import flattened
from lapcraft.model.drivers.dials import DIALS
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.sensors.rays import sides_of
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.grid import starting_grid
from lapcraft.sim.engine.group import Group, Outcome
from lapcraft.sim.engine.parameters import Parameters, Values
from lapcraft.sim.engine.starts import make_entries, starts_at
from lapcraft.sim.engine.state import ENTRY, OWN_LINE

_MOST_DIVISIONS = 5
_SHORTEST_STEP_S = 0.001
_PERIOD_TOLERANCE = 0.01


class CarBatch(NamedTuple):
    """Those of a race's cars that differ only in numbers of which each car has its own copy."""

    group: Group
    members: Sequence[int]
    """Their numbers in the race."""
    values: Values
    """(any, parameters): one row for all, a row for each member, or a row for each entry."""
    entries: NDArray[Any]
    """The start of each member, in one copy of the race after another."""
    drivers: Sequence[Driver] = ()
    """Of each member, if its values were taken from one."""

    def driver(self, at: int) -> Driver:
        """That of one entry."""
        if self.drivers:
            return self.drivers[at % len(self.members)]
        return self.group.parameters.driver_with(self.values[at % len(self.values)])

    def retuned(self, at: int, driver: Driver) -> Self | None:
        """With another driver for one member. None unless only its numbers and dials differ."""
        layout, shared = Parameters(driver), self.group.parameters
        first = shared.driver
        same_kind = type(driver.driver) is type(first.driver) and layout.rows == shared.rows
        if not same_kind or len(self.values) != len(self.members):
            return None
        numbers = {key: getattr(first.driver, key) for key in first.driver.PARAMETERS}
        dials = {key: getattr(first, key) for key in DIALS if first.driver.TACTICS}
        values = self.values.copy()
        for name in (*(f"driver.{key}" for key in numbers), *dials):
            values[at, layout.rows[name]] = layout.defaults[layout.rows[name]]
        kind = driver.driver.model_copy(update=numbers)
        but_for_those = driver.model_copy(update={"driver": kind, **dials})
        if but_for_those != first or np.any(values[at] != layout.defaults):
            return None
        drivers = [driver if number == at else each for number, each in enumerate(self.drivers)]
        return self._replace(values=values, drivers=drivers)

    def fleet(self, threads: int = 1) -> Fleet:
        """A lane for each entry. The cars are placed when they are first observed."""
        fleet = Fleet(self.group, self.values, len(self.entries), threads)
        fleet.enter(np.arange(fleet.count), self.entries.copy())
        return fleet

    def roll_out(self, threads: int = 1) -> Outcome:
        """Drive them all to their ends as ghosts. That is quickest, since no lane stands idle."""
        entries = self.entries.copy()
        entries["values"] = np.arange(len(entries)) % len(self.values)
        return self.group.roll_out(entries, self.values, threads)


def line_up(
    drivers: Sequence[Driver],
    track: Track,
    seeds: Sequence[int],
    *,
    on_grid: bool,
    starts: ArrayLike | None = None,
    tracks: Sequence[Track] | None = None,
) -> list[CarBatch]:
    """The batches of a race for each seed, which chooses the sensors' noise.

    The cars start on the grid in order, and their laps end at one line; or else each at its track's
    start. With `starts`, which is (drivers, 3) or (seeds, drivers, 3) poses, each car's laps end
    where it began. `tracks` gives each driver a route of its own among the same walls.
    """
    drivers, tracks = on_one_clock(drivers), tracks or [track] * len(drivers)
    batches, grid = _form_batches(drivers, tracks), None
    if starts is None and on_grid:
        on_route = [batch for batch in batches if batch.group.track is track]
        course = (on_route or _form_batches(drivers[:1], [track]))[0].group.course
        cars = [driver.car for driver in drivers]
        size_m = max(car.length_m for car in cars), max(car.width_m for car in cars)
        grid = starting_grid(track, course, len(cars), *size_m)
        starts = grid[0].poses
    elif starts is None:
        starts = [own.starts[0] for own in tracks]
    poses = np.broadcast_to(starts, (len(seeds), len(drivers), 3)).astype(float)

    def entries(batch: CarBatch) -> Iterator[NDArray[Any]]:
        course, gridded = batch.group.course, grid if batch.group.track is track else None
        for own, seed in zip(poses, seeds, strict=True):
            places, line = gridded or (starts_at(course, own), OWN_LINE)
            yield make_entries(course, places, (seed,), line)[batch.members]

    return [batch._replace(entries=np.concatenate(list(entries(batch)))) for batch in batches]


def regrouped(batches: Sequence[CarBatch], drivers: Mapping[int, Driver]) -> list[CarBatch]:
    """The batches of one race, in which some cars have other drivers but keep their starts."""
    cars, changed = list(drivers), []
    homes = {car: (batch, at) for batch in batches for at, car in enumerate(batch.members)}
    for batch in _form_batches(list(drivers.values()), [homes[car][0].group.track for car in cars]):
        members = [cars[at] for at in batch.members]
        entries = np.array([old.entries[at] for old, at in map(homes.__getitem__, members)])
        changed.append(batch._replace(members=members, entries=entries))
    for group, numbers, values, entries, own in batches:
        if kept := [at for at, car in enumerate(numbers) if car not in drivers]:
            members, rows = [numbers[at] for at in kept], values[np.mod(kept, len(values))]
            staying = [own[at] for at in kept if own]
            changed.append(CarBatch(group, members, rows, entries[kept], staying))
    return sorted(changed, key=lambda batch: min(batch.members))


def on_one_clock(drivers: Sequence[Driver]) -> list[Driver]:
    """The drivers with the finest of their physics steps, each deciding as often as before.

    That step is divided if some period is no whole number of them: 0.02 s and 0.05 s share 0.01 s.
    If no small division fits, periods are rounded.
    """
    finest_s = min(driver.car.step_s for driver in drivers)
    periods_s = np.array([driver.decision_steps * driver.car.step_s for driver in drivers])

    def fits(step_s: float) -> bool:
        error = np.abs(np.round(periods_s / step_s) * step_s / periods_s - 1)
        return step_s >= _SHORTEST_STEP_S and bool(error.max() <= _PERIOD_TOLERANCE)

    step_s = next(filter(fits, (finest_s / n for n in range(1, _MOST_DIVISIONS + 1))), finest_s)
    return [with_step(driver, step_s) for driver in drivers]


def with_step(driver: Driver, step_s: float) -> Driver:
    """On another physics step, and deciding about as often as before."""
    steps = max(1, round(driver.decision_steps * driver.car.step_s / step_s))
    car = driver.car.model_copy(update={"step_s": step_s})
    return driver.model_copy(update={"car": car, "decision_steps": steps})


def _form_batches(drivers: Sequence[Driver], tracks: Sequence[Track]) -> list[CarBatch]:
    """In the order of their first members, and with no entries yet. Each driver has its track."""
    parameters_of, likeness = cache(Parameters), cache(_likeness)
    alike: dict[Hashable, list[int]] = {}
    for number, (driver, track) in enumerate(zip(drivers, tracks, strict=True)):
        key = likeness(parameters_of(driver), track) if len(drivers) > 1 else None  # It is slow.
        alike.setdefault((track, key), []).append(number)
    batches = []
    for members in alike.values():
        own, track = [drivers[member] for member in members], tracks[members[0]]
        values = np.array([parameters_of(driver).defaults for driver in own])
        group = Group(track, parameters_of(own[0]), own[0].rules, values.max(axis=0))
        batches.append(CarBatch(group, members, values, np.zeros(0, ENTRY), own))
    return batches


def _likeness(parameters: Parameters, track: Track) -> Hashable:
    """All that a group takes from its first driver, and not from each car's own values."""
    driver = parameters.driver
    document = driver.model_dump(mode="json", exclude={"car": {"name"}})
    for sensors in ("rays", "gauges"):
        document["car"][sensors] = {str(n): each for n, each in enumerate(document["car"][sensors])}
    sizes = {name: rows.stop - rows.start for name, rows in parameters.rows.items()}
    kind, car = driver.driver, driver.car
    shared = np.asarray(kind.table(car, track, (0.0, 0.0)), float).tobytes()
    shape = tuple(kind.shape(car, parameters.rows))
    return json.dumps(flattened(document) | sizes), shape, shared, *sides_of(car.rays)
