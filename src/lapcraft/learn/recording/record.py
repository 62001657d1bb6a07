"""Logging a driver: many cars drive a stretch each at once, and their rows are laid end to end."""

import logging
import math
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lapcraft.io.errors import InputError, whole_number
from lapcraft.io.files import Source, keeping_inputs
from lapcraft.learn.logs.notes import notes_path
from lapcraft.learn.racing.home_track import home_track
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.tracks import TrackSource, announce
from lapcraft.learn.recording import teacher
from lapcraft.learn.recording.nudges import MAX_NUDGES, Nudges
from lapcraft.learn.recording.pilot import DriverPilot, Pilot
from lapcraft.learn.recording.recorder import Recorder, log_path
from lapcraft.learn.runs.load import DriverSource, check_takes_car, in_its_car, load_driver
from lapcraft.learn.transfer.scaling import scaled_to
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.load import CarSource
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.drivers.network import Network
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track
from lapcraft.sim.simulation import BaseSimulation

TEACHERS_RECIPE = "imitation"
"""The teacher has no car of its own."""
_RAYS_OF = "generalist"
"""The built-in driver whose sensors are logged for an `ace` that has no rays."""
MAX_NUMBERS = 60_000_000
STRETCH_S = 60.0
_HOPELESS_LENGTHS = 10
"""A driver that ends its runs within this many car lengths, on average, cannot drive the car."""

_log = logging.getLogger("lapcraft")


@dataclass(frozen=True)
class Recording:
    log_path: Path
    notes_path: Path
    rows: int
    stretches: int
    mean_speed_mps: float
    mishaps: dict[str, int]
    """How many stretches were cut short, by how they ended."""


class LoggedDriving(NamedTuple):
    recorder: Recorder
    mishaps: Counter[str]
    progress_m: float
    """Along the route, by all the stretches together."""


@keeping_inputs()
def record(
    driver: DriverSource,
    out: Source,
    *,
    minutes: float,
    recipe: Source | None = None,
    track: TrackSource | None = None,
    car: "CarSource | None" = None,
    nudges: float = 0.0,
    seed: int = 1,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    track_options: Mapping[str, Any] | None = None,
) -> Recording:
    """Log `minutes` of driving to a CSV file, with notes beside it that rebuild the car and track.

    `driver` may also be "teacher", a scripted driver that presses keys. With a `recipe`, the log is
    of that recipe's car and sensors, and `settings` change the recipe; otherwise they change the
    driver. `nudges` is how many times a minute the car is pushed off line. `car` is for the
    teacher or a built-in driver, and replaces the recipe's.
    """
    path, options = log_path(out, overwrite=overwrite), track_options or {}
    chosen = _driver_or_teacher(driver)
    label = "a driver" if isinstance(driver, Driver) else os.fspath(driver)
    if chosen and not chosen.has_car:
        raise InputError(
            f"{label}: this driver was fitted to a log from elsewhere, so its sensors are unknown "
            "and it cannot drive here. Record another, or serve this one."
        )
    if chosen:
        check_takes_car([driver], car)
    if chosen is None or recipe is not None:
        job = load_job(recipe or TEACHERS_RECIPE, track, car, settings, options)
        game, course = job.recipe.first_driver(), job.tracks[0]
        if chosen and isinstance(chosen.driver, Ace):
            chosen = _ace_in(chosen, game.car)
        elif chosen and car is not None:
            chosen = in_its_car(chosen, driver, car, course)
    else:
        course = home_track([driver], **options) if track is None else load_track(track, **options)
        chosen = _with_rays(in_its_car(chosen, driver, car, course))
        game = chosen = with_settings(chosen, settings or {})
    announce(course)
    session = drive(chosen, game, course, minutes, nudges=nudges, seed=seed, label=label)
    _check_driving(session, label, borrowed=chosen is not None and chosen.car != game.car)
    recorder = session.recorder
    recorder.save(path, overwrite=overwrite)
    return Recording(
        path,
        notes_path(path),
        recorder.rows,
        len(recorder.stretches),
        recorder.mean_speed_mps,
        dict(session.mishaps),
    )


def drive(
    driver: Driver | None,
    game: Driver,
    track: Track,
    minutes: float,
    *,
    nudges: float = 0.0,
    seed: int = 1,
    label: str = "a driver",
) -> LoggedDriving:
    """Log a driver, or with None the teacher, in the car of `game`. Nothing is saved."""
    recorder = Recorder(game, track, label if driver else "the scripted teacher")
    row_s = game.decision_steps * game.car.step_s
    rows = _rows_in(minutes, row_s, len(game.car.sensor_names) + 3)
    if not isinstance(nudges, Real) or not 0 <= nudges <= MAX_NUDGES:
        raise InputError(f"nudges: got {nudges!r}; expected 0 to {MAX_NUDGES} a minute.")
    cars = math.ceil(rows / math.ceil(STRETCH_S / row_s))
    speeds, nudging = np.random.default_rng(whole_number("seed", seed, 0)).spawn(2)
    pilot: Pilot = (
        DriverPilot(driver, game, track, cars)
        if driver
        else teacher.Teacher(game, track, cars, speeds)
    )
    pushes = Nudges(nudges, game.car, row_s, track, cars, nudging)
    car, steps = pilot.game.car, game.decision_steps
    rules = game.rules.model_copy(update={"laps": 0, "time_limit_s": 0.0})
    # Unlike a user's car, this one may have two gauges of a kind, so it is not validated.
    blank = Network(hidden=()).fitted_to(car)
    idle = Driver.model_construct(car=car, decision_steps=steps, rules=rules, driver=blank)
    simulation = BaseSimulation(track, idle, cars, seed=seed, start="standing")
    logged = [car.sensor_names.index(name) for name in game.car.sensor_names]

    lengths = rows // cars + (np.arange(cars) < rows % cars)
    moments = np.empty((cars, lengths[0], len(logged) + 3), np.float32)
    cuts: list[list[int]] = [[] for _ in range(cars)]
    readings, mishaps, progress_m = simulation.readings, Counter[str](), 0.0
    for row in range(lengths[0]):
        motion = simulation.velocities
        controls = pilot.controls(readings, simulation.poses, motion)
        moments[:, row] = np.hstack([readings[:, logged], controls, motion[:, :1]])
        readings = simulation.step(controls + pushes.next(motion[:, 0]))
        if len(over := np.flatnonzero(simulation.terminated)):
            mishaps.update(str(ending) for ending in simulation.ended[over] if ending != "finished")
            progress_m += simulation.progress_m[over].sum()
            readings = simulation.reset(over)
            pilot.restart(over)
            for each in over:
                cuts[each].append(row + 1)
    for own, length, at in zip(moments, lengths, cuts, strict=True):
        for stretch in np.split(own[:length], at):
            recorder.add(stretch[:, :-3], stretch[:, -3:-1], stretch[:, -1])
            recorder.cut()
    return LoggedDriving(recorder, mishaps, float(progress_m + simulation.progress_m.sum()))


def _ace_in(driver: Driver, car: Body) -> Driver:
    """It keeps its notes and reflexes only if the car drives as its own does."""
    from lapcraft.learn.transfer.practice import drives_alike, in_car

    return driver if drives_alike(driver.car, car) else in_car(driver, car, "ace", None)


def _with_rays(driver: Driver) -> Driver:
    """An `ace` needs no rays, but whatever learns from its log does."""
    if driver.car.rays or not isinstance(driver.driver, Ace):
        return driver
    return driver.model_copy(update={"car": scaled_to(load_driver(_RAYS_OF), driver.car, 1).car})


def _driver_or_teacher(source: DriverSource) -> Driver | None:
    if isinstance(source, str) and source.strip().lower() == teacher.NAME:
        return None
    try:
        return load_driver(source)
    except InputError as error:
        if error.code != "not_found":
            raise
        hint = f'The scripted driver is "{teacher.NAME}".'
        raise InputError(f"{error} {hint}", code=error.code) from None


def _rows_in(minutes: float, row_s: float, width: int) -> int:
    most = MAX_NUMBERS // width * row_s / 60
    if not isinstance(minutes, Real) or not row_s / 60 <= minutes <= most:
        raise InputError(
            f"minutes: got {minutes!r}; expected {row_s / 60:.2g} (one row) to {int(most):,} "
            f"({MAX_NUMBERS:,} numbers). For more, record several logs with other seeds."
        )
    return round(minutes * 60 / row_s)


def _check_driving(session: LoggedDriving, label: str, *, borrowed: bool) -> None:
    """Any driver may be logged in its own car, however badly it drives."""
    count, car = session.mishaps.total(), session.recorder.game.car
    endings = ", ".join(f"{times:,} {ending}" for ending, times in session.mishaps.most_common())
    if borrowed and count > 1 and session.progress_m < _HOPELESS_LENGTHS * car.length_m * count:
        raise InputError(
            f"{label} cannot drive the recipe's car here: its runs averaged "
            f"{max(session.progress_m, 0) / count:.3g} m ({endings}). Record {teacher.NAME} or a "
            "driver trained with that recipe, or leave out --recipe."
        )
    if count:
        _log.warning("Some stretches were cut short (%s), and the log holds their ends.", endings)
