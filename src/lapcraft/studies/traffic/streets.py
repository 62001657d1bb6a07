"""Solid vehicles on all the paths of a track, and what is measured of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.lanes import LANES
from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.geometry import directions_at, norm
from lapcraft.model.tracks.placing import on_each_path
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import Starts, are_clear, make_entries
from lapcraft.sim.engine.state import TRACE_COLUMNS
from lapcraft.sim.race import Race

_NUMBERS_AT_ONCE = 2**23
_APART_LENGTHS = 3.0
AWAY_LENGTHS = 10.0
"""A vehicle has got away from a place when it is this far from it, in any direction."""


class Journeys(NamedTuple):
    """What the vehicles of some independent towns did. Vehicle k is on path k, modulo the paths."""

    rows: NDArray[np.float32]
    """(towns, vehicles, samples, columns): `TRACE_COLUMNS` in the track's frame, then readings."""
    interval_s: float
    car_length_m: float

    def column(self, name: str) -> Floats:
        return self.rows[..., TRACE_COLUMNS.index(name)].astype(float)

    @property
    def seconds(self) -> float:
        return int(self.rows.shape[2] - 1) * self.interval_s

    @property
    def contacts(self) -> Floats:
        """(towns, vehicles). Two vehicles that touch have one each."""
        return self.column("contacts")[..., -1]

    @property
    def progress_m(self) -> Floats:
        """(towns, vehicles) along their paths."""
        return self.column("progress_m")[..., -1]

    @property
    def stuck_s(self) -> Floats:
        """(towns, vehicles) the longest that each took to gain its own length of new ground."""
        args = self.car_length_m, self.interval_s
        return np.apply_along_axis(longest_wait_s, -1, self.column("progress_m"), *args)

    @property
    def held_s(self) -> Floats:
        """(towns, vehicles) the longest that each took to get away from any place."""
        places = self.column("x_m") + 1j * self.column("y_m")
        return longest_stay_s(places, AWAY_LENGTHS * self.car_length_m, self.interval_s)


def longest_stay_s(places: NDArray[np.complexfloating], away_m: float, interval_s: float) -> Floats:
    """Along the last axis: from any moment until it is `away_m` from there, or the record ends.

    Unlike `longest_wait_s`, this lets a vehicle leave by turning round.
    """
    stay_s, count = np.zeros(places.shape[:-1]), places.shape[-1]
    flat = places.reshape(-1, count)
    vehicles, began = (each.ravel() for each in np.indices(flat.shape))
    for later in range(1, count):
        vehicles, began = vehicles[began + later < count], began[began + later < count]
        stay_s.flat[vehicles] = later * interval_s
        near = np.abs(flat[vehicles, began + later] - flat[vehicles, began]) < away_m
        vehicles, began = vehicles[near], began[near]
    return stay_s


def longest_wait_s(progress_m: Floats, gain_m: float, interval_s: float) -> float:
    """From any moment until the furthest point so far is `gain_m` further, or the record ends.

    So standing, shuffling to and fro, circling and going the wrong way all count.
    """
    furthest_m = np.maximum.accumulate(progress_m)
    reached = np.searchsorted(furthest_m, furthest_m + gain_m).clip(max=len(furthest_m) - 1)
    return float(np.max(reached - np.arange(len(reached))) * interval_s)


def drive_town(
    track: Track,
    drivers: Sequence[Driver],
    seeds: Sequence[int],
    *,
    vehicles: int = 12,
    seconds: float = 600.0,
    interval_s: float = 0.2,
) -> Journeys:
    """A town for each seed, in which vehicles start from rest at random places on their paths.

    The drivers differ only in their numbers. They are dealt out in turn to the vehicles of the
    first town, then of the next, and so on. Nothing ends a run, and nobody is rescued. How long
    a vehicle backs out for is drawn from all the seeds together.
    """
    first, paths = drivers[0], on_each_path(track)[:vehicles]
    endless = {"laps": 0, "time_limit_s": 0.0, "stall_s": 0.0, "wrong_way_lengths": 0.0}
    rules = first.rules.model_copy(update=endless | {"walls": "bounce"})
    values = np.array([Parameters(driver).defaults for driver in drivers])
    dealt = np.arange(len(seeds) * vehicles).reshape(-1, vehicles) % len(drivers)
    places = scattered(paths, first.car, vehicles, seeds)
    batches = []
    for number, path in enumerate(paths):
        group = Group(path, Parameters(first), rules, values.max(axis=0))
        own = places[:, number :: len(paths)].reshape(-1, 4)
        starts = Starts(own[:, :3], np.zeros(len(own)), own[:, 3])
        entries = make_entries(group.course, starts, (*seeds, number))
        members = range(number, vehicles, len(paths))
        batches.append(CarBatch(group, members, values[dealt[:, members].ravel()], entries))
    race = Race(batches, solid=True, clear_queues=False).start()

    stride = max(1, round(interval_s / first.car.step_s))
    samples = round(seconds / (stride * first.car.step_s)) + 1
    columns = len(TRACE_COLUMNS) + len(first.car.sensor_names)
    rows = np.empty((len(seeds), vehicles, samples, columns), np.float32)
    most = max(1, _NUMBERS_AT_ONCE // (stride * columns * max(dealt.size, LANES * len(paths))))
    for start in range(0, samples, most):
        count = min(most, samples - start)
        for number, trace in enumerate(race.trace(count * stride)):
            kept = trace[:, ::stride].reshape(len(seeds), -1, count, columns)
            kept[..., :2] += batches[number].group.course.origin
            rows[:, number :: len(paths), start : start + count] = kept
    return Journeys(rows, stride * first.car.step_s, first.car.length_m)


def scattered(paths: Sequence[Track], car: Body, vehicles: int, seeds: Sequence[int]) -> Floats:
    """(towns, vehicles, 4) x, y, heading and distance along its path, with room all round."""
    free = [_free_places(path, car) for path in paths]

    def scatter(random: np.random.Generator) -> Iterator[Floats]:
        left = free
        for vehicle in range(vehicles):
            if not len(own := left[vehicle % len(paths)]):
                raise InputError(f"{paths[0].name} has no room for {vehicles} vehicles. Use fewer.")
            yield (place := random.choice(own))
            apart_m = _APART_LENGTHS * car.length_m
            left = [each[norm(each[:, :2] - place[:2]) > apart_m] for each in left]

    return np.array([list(scatter(np.random.default_rng(seed))) for seed in seeds])


def _free_places(path: Track, car: Body) -> Floats:
    at_m = np.arange(0, path.length_m, car.length_m / 4)
    ahead = directions_at(path.route, at_m)
    poses = np.column_stack([path.route.points_at(at_m), np.arctan2(ahead[:, 1], ahead[:, 0])])
    clear = are_clear(path, poses, _APART_LENGTHS * car.length_m, 1.2 * car.width_m, at_m)
    return np.column_stack([poses, at_m])[clear]
