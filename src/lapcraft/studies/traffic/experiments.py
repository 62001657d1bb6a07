"""What is driven with one seed: vehicles alone on each path, twelve together, and a crowd."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely

from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.tracks import shared_track
from lapcraft.learn.runs.load import load_driver
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.tracks.builtin.town import barriers
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.placing import on_each_path
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.results import STATE_NAMES
from lapcraft.studies.driving import driven
from lapcraft.studies.traffic.measures import DrivingStyle, style_of
from lapcraft.studies.traffic.streets import Journeys, drive_town

RECIPE, TOWN, VEHICLES, CROWD = "traffic", "town", 12, 32
CHARACTERS = ("cautious", "steady", "aggressive")
STATES = STATE_NAMES[1:]
SHORTEST_PATH, BARRIER_S = 1, 25.0
_BARRIER_M = (70.0, 105.0)
"""Along that path: between two crossroads."""
_CRAWLING_SHARE, _CRUISING_SHARE = 0.35, 0.95


class VariedSetting(NamedTuple):
    """One of the plain values that make a character, and what raising it should do."""

    key: str
    low: float
    high: float
    measure: str
    """A key of `TrafficExperiments.varied`'s measures."""
    raises: bool


VALUES = {
    "speed": VariedSetting("driver.speed", 0.4, 1.0, "speed_mps", True),
    "braking distance": VariedSetting("driver.braking_distance", 1.0, 6.0, "braking_m", True),
    "ray length": VariedSetting("car.rays.0.range_m", 12.0, 50.0, "early_swerve_m", True),
    "avoidance strength": VariedSetting("driver.avoidance", 0.2, 3.0, "passing_gap_m", True),
    "smoothing": VariedSetting("driver.smoothing", 0.0, 1.5, "steering_per_km", False),
}


class SoloRuns(NamedTuple):
    """The characters, each alone on each path."""

    seeing: DrivingStyle
    blind: DrivingStyle
    """With avoidance off."""


class TownRun(NamedTuple):
    """One town. The arrays have an entry for each vehicle."""

    seconds: float
    contacts: Floats
    progress_m: Floats
    stuck_s: Floats
    states: Floats
    """(vehicles, states) shares of the time."""

    @classmethod
    def of(cls, journeys: Journeys, town: int) -> "TownRun":
        states = journeys.column("state")[town, ..., None] == 1 + np.arange(len(STATES))
        arrays = journeys.contacts, journeys.progress_m, journeys.stuck_s
        contacts, progress_m, stuck_s = (array[town] for array in arrays)
        return cls(journeys.seconds, contacts, progress_m, stuck_s, states.mean(axis=1))


class TrafficExperiments(NamedTuple):
    empty: SoloRuns
    fixed: SoloRuns
    moving: SoloRuns
    varied: dict[str, list[dict[str, float]]]
    """For each of `VALUES`, low and high: the style among fixed obstacles, and `braking_m`."""
    seeing: TownRun
    blind: TownRun
    shut_held_s: Floats
    """`Journeys.held_s` of each vehicle, with the street shut that the seed picks."""
    crowd_held_s: Floats
    """The same in a crowd."""


@cache
def characters() -> tuple[Driver, ...]:
    """The built-in characters' values, in the recipe's car."""
    base = load_job(RECIPE).recipe.first_driver()
    return tuple(base.model_copy(update={"driver": load_driver(n).driver}) for n in CHARACTERS)


def varied(value: VariedSetting) -> list[Driver]:
    """`steady` with the value low, and with it high."""
    steady = characters()[CHARACTERS.index("steady")]
    return [with_settings(steady, {value.key: number}) for number in (value.low, value.high)]


@cache
def paths_with(*moves: bool) -> tuple[Track, ...]:
    """The town's paths, among only its fixed (False) or moving (True) obstacles, or none."""
    town = shared_track(TOWN)
    kept = tuple(obstacle for obstacle in town.obstacles if obstacle.moves in moves)
    return on_each_path(replace(town, obstacles=kept))


def run_experiments(seed: int, town_s: float, alone_s: float) -> TrafficExperiments:
    seeing = list(characters())
    blind = [with_settings(driver, {"driver.avoidance": 0}) for driver in seeing]
    singles = [[driver] for value in VALUES.values() for driver in varied(value)]
    fixed = _alone(paths_with(False), [seeing, blind, *singles], seed, alone_s)
    shut = shut_street(seed)
    measures = [
        style._asdict() | {"braking_m": _braking_m(driver, shut)}
        for style, (driver,) in zip(fixed[2:], singles, strict=True)
    ]
    each = VEHICLES // len(seeing)
    drivers = seeing * each + blind * each
    towns = drive_town(shared_track(TOWN), drivers, [seed] * 2, vehicles=VEHICLES, seconds=town_s)
    return TrafficExperiments(
        SoloRuns(*_alone(paths_with(), [seeing, blind], seed, alone_s)),
        SoloRuns(*fixed[:2]),
        SoloRuns(*_alone(paths_with(True), [seeing, blind], seed, alone_s)),
        {name: measures[2 * number : 2 * number + 2] for number, name in enumerate(VALUES)},
        TownRun.of(towns, 0),
        TownRun.of(towns, 1),
        drive_town(shut_town(seed), seeing, [seed], vehicles=VEHICLES, seconds=town_s).held_s[0],
        drive_town(shared_track(TOWN), seeing, [seed], vehicles=CROWD, seconds=town_s).held_s[0],
    )


def shut_town(seed: int) -> Track:
    """The town with one street shut. Successive seeds shut each in turn."""
    town, each = shared_track(TOWN), barriers()
    return replace(town, obstacles=(*town.obstacles, *each[seed % len(each)]))


def shut_street(seed: int) -> Track:
    """The town with nothing in it but a barrier, right across a long straight from the start."""
    path = paths_with()[SHORTEST_PATH]
    at_m = np.random.default_rng(seed).uniform(*_BARRIER_M, 1)
    x_m, y_m = path.route.points_at(at_m)[0]
    barrier = Obstacle(x_m=x_m, y_m=y_m, length_m=1, width_m=2 * path.width_min_m)
    return replace(path, obstacles=(barrier,))


def _braking_m(driver: Driver, shut: Track) -> float:
    """From its nose to the barrier when it begins the slowing that first brings it to a crawl."""
    drive = driven("", driver, shut, time_limit_s=BARRIER_S)
    fastest_yet = np.maximum.accumulate(drive.speed_mps)
    crawls = np.append(drive.speed_mps < _CRAWLING_SHARE * fastest_yet, True).argmax()
    began = np.flatnonzero((drive.speed_mps >= _CRUISING_SHARE * fastest_yet)[:crawls])[-1]
    centre = shapely.Point(drive.x_m[began], drive.y_m[began])
    return float(shut.obstacles[0].ground().distance(centre)) - driver.car.length_m / 2


def _alone(
    paths: Sequence[Track], kinds: Sequence[list[Driver]], seed: int, seconds: float
) -> list[DrivingStyle]:
    """The style of each list of drivers. On a path, all start from the same place."""
    drivers = [driver for kind in kinds for driver in kind]
    seeds = [seed] * len(drivers)
    runs = [drive_town(path, drivers, seeds, vehicles=1, seconds=seconds) for path in paths]
    cuts = np.cumsum([len(kind) for kind in kinds])[:-1]
    return [
        style_of(paths, [run._replace(rows=run.rows[own]) for run in runs], drivers[0].car)
        for own in np.split(np.arange(len(drivers)), cuts)
    ]
