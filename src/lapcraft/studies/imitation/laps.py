"""Judging a driver by driving: a lap from each of several standing starts."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from lapcraft.compiler.lanes import LANES
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import StartingPlaces, make_entries
from lapcraft.sim.race import Race

STARTS = LANES
SLOWEST_SHARE = 0.2
"""A lap that averages less than this share of the top speed does not count."""
_EVERY = 5
_ROUTE_STEP_M = 0.1


class LapMeasures(NamedTuple):
    clean: float
    """The percentage of the starts that led to a whole lap."""
    lap_s: float | None
    """The mean of those laps."""
    off_line_m: float
    """The root mean square distance from the middle of the road, which the teacher aims for."""
    turning_degpm: float
    """How far the nose swings, left and right together, for each metre driven."""
    steering_per_s: float
    """Lock to lock is 2."""


def drive_laps(driver: Driver, track: Track, seed: int) -> LapMeasures:
    car = driver.car
    limit_s = track.length_m / (SLOWEST_SHARE * car.top_speed_mps)
    rules = driver.rules.model_copy(update={"laps": 1, "time_limit_s": limit_s, "walls": "end"})
    group = Group(track, Parameters(driver), rules)
    places = StartingPlaces(track, group.course, car)
    starts = places.spread(STARTS, np.random.default_rng((seed, 1)), moving=False)
    entries = make_entries(group.course, starts, (seed, 1))
    race = Race([CarBatch(group, [0], group.parameters.defaults[None], entries, [driver])])
    runs = [run.columns() for run in race.run(record=True)]
    outcome = race.fleets[0].outcome()
    finished = outcome.ended == Ending.FINISHED
    points = np.vstack([np.column_stack([run["x_m"], run["y_m"]])[::_EVERY] for run in runs])
    turned_rad = sum(_travel(np.unwrap(run["heading_rad"])) for run in runs)
    return LapMeasures(
        clean=100 * float(finished.mean()),
        lap_s=float(outcome.laps_s[finished, 0].mean()) if finished.any() else None,
        off_line_m=off_line_m(points, track),
        turning_degpm=float(np.degrees(turned_rad) / max(outcome.odometer_m.sum(), car.length_m)),
        steering_per_s=sum(_travel(run["steering"]) for run in runs)
        / float(outcome.steps.sum() * car.step_s),
    )


def off_line_m(points: Floats, track: Track) -> float:
    route = KDTree(track.route.points_at(np.arange(0, track.length_m, _ROUTE_STEP_M)))
    return float(np.sqrt(np.square(route.query(points)[0]).mean()))


def _travel(values: Floats) -> float:
    return float(np.abs(np.diff(values)).sum())
