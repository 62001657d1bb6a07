"""`record`: from the names that a user gives to a driver, a car and a track, and then a log."""

import logging
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, keeping_inputs
from lapcraft.learn.logs.notes import notes_path
from lapcraft.learn.racing.home_track import home_track
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.tracks import TrackSource, announce
from lapcraft.learn.recording import teacher
from lapcraft.learn.recording.recorder import log_path
from lapcraft.learn.recording.stretches import LoggedDriving, drive
from lapcraft.learn.runs.load import DriverSource, check_takes_car, in_its_car, load_driver
from lapcraft.learn.transfer.scaling import scaled_to
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.load import CarSource
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.tracks.load import load_track

TEACHERS_RECIPE = "imitation"
"""The teacher has no car of its own."""
_RAYS_OF = "generalist"
"""The built-in driver whose sensors are logged for an `ace` that has no rays."""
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


@keeping_inputs()
def record(
    driver: DriverSource,
    out: Source,
    *,
    minutes: float,
    recipe: Source | None = None,
    track: TrackSource | None = None,
    car: "CarSource | None" = None,
    pupil: DriverSource | None = None,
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
    teacher or a built-in driver, and replaces the recipe's. With a `pupil`, that drives, and the
    log holds what `driver` would have done in its place.
    """
    path, options = log_path(out, overwrite=overwrite), track_options or {}
    chosen, label = driver_or_teacher(driver), label_of(driver)
    learner = None if pupil is None else _with_a_car(pupil)
    if chosen:
        check_takes_car([driver], car)
    if chosen is None or recipe is not None:
        job = load_job(recipe or TEACHERS_RECIPE, track, car, settings, options)
        game, course = job.recipe.first_driver(), job.tracks[0]
        if chosen and isinstance(chosen.driver, Ace):
            chosen = ready_to_drive(chosen, game.car)
        elif chosen and car is not None:
            chosen = in_its_car(chosen, driver, car, course)
    else:
        course = home_track([driver], **options) if track is None else load_track(track, **options)
        chosen = _with_rays(in_its_car(chosen, driver, car, course))
        game = chosen = with_settings(chosen, settings or {})
        if settings:  # So that corrective rounds do not take the plain driver for this one.
            label += f" with {', '.join(f'{key}={value}' for key, value in settings.items())}"
    announce(course)
    session = drive(
        chosen, game, course, minutes, pupil=learner, nudges=nudges, seed=seed, label=label
    )
    borrowed = learner is None and chosen is not None and chosen.car != game.car
    _check_driving(session, label, borrowed=borrowed)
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


def ready_to_drive(driver: Driver, car: Body) -> Driver:
    """An `ace` keeps its notes and reflexes only if the car drives as its own does."""
    from lapcraft.learn.transfer.practice import drives_alike, in_car

    if not isinstance(driver.driver, Ace):
        return driver
    return driver if drives_alike(driver.car, car) else in_car(driver, car, "ace", None)


def _with_rays(driver: Driver) -> Driver:
    """An `ace` needs no rays, but whatever learns from its log does."""
    if driver.car.rays or not isinstance(driver.driver, Ace):
        return driver
    return driver.model_copy(update={"car": scaled_to(load_driver(_RAYS_OF), driver.car, 1).car})


def label_of(source: DriverSource) -> str:
    return "a driver" if isinstance(source, Driver) else os.fspath(source)


def _with_a_car(source: DriverSource) -> Driver:
    driver = load_driver(source)
    if not driver.has_car:
        raise InputError(
            f"{label_of(source)}: this driver was fitted to a log from elsewhere, so its sensors "
            "are unknown and it cannot drive here. Choose another, or serve this one."
        )
    return driver


def driver_or_teacher(source: DriverSource) -> Driver | None:
    """None is the scripted teacher."""
    if isinstance(source, str) and source.strip().lower() == teacher.NAME:
        return None
    try:
        return _with_a_car(source)
    except InputError as error:
        if error.code != "not_found":
            raise
        hint = f'The scripted driver is "{teacher.NAME}".'
        raise InputError(f"{error} {hint}", code=error.code) from None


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
