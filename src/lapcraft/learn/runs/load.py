"""Drivers, wherever a user names one."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.files import Source, as_path
from lapcraft.learn.runs.folder import DRIVER_FILE, RunFolder
from lapcraft.model.cars.load import CarSource, build_car, car_table
from lapcraft.model.drivers import builtin
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver, read_driver, with_settings
from lapcraft.model.tracks.track import Track
from lapcraft.sim.controllers.policy import is_outside
from lapcraft.sim.remote.address import is_url

DriverSource: TypeAlias = Source | Driver


def load_driver(source: DriverSource) -> Driver:
    """The driver in a file or a run folder, or a built-in one. A Driver is passed through."""
    if isinstance(source, Driver):
        return source
    if is_outside(source):
        raise InputError(
            "Only race and evaluate take a function or an ONNX model. Name a driver's JSON file, "
            "a run or a built-in driver."
        )
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a path or a Driver; got {type(source).__name__}.")
    if is_url(source):
        raise InputError(
            "Only race takes a service's URL. Name a file, a run or a built-in driver."
        )
    if name := builtin.builtin_name(source):
        return read_driver(builtin.FILES[name])
    path = as_path(source)
    if path.name == source and not path.suffix and not path.exists():
        raise InputError(
            f'No file, folder or built-in driver is called "{source}". '
            f"{suggest(path.name, builtin.FILES)}",
            code="not_found",
        )
    if path.is_dir() and not (path / DRIVER_FILE).exists():
        raise InputError(
            f"{path}: this folder has no {DRIVER_FILE}. Name a folder that train wrote.",
            code="not_found",
        )
    RunFolder(path).note_as_input()
    return read_driver(path / DRIVER_FILE if path.is_dir() else path)


def check_takes_car(sources: Iterable[object], car: "CarSource | None") -> None:
    """Refuse a `car` that is for none of these drivers."""
    if car is not None and not any(builtin.builtin_name(s) or is_outside(s) for s in sources):
        raise InputError(
            "--car is for a function, an ONNX model or a built-in driver. Any other has learnt its "
            "own car: change a figure of that, as in --set car.mass_kg=900, or train with --car."
        )


def with_car(
    driver: Driver,
    source: object,
    car: "CarSource | None",
    track: Track | None,
    settings: Mapping[str, Any] | None = None,
) -> Driver:
    """The driver `in_its_car`, with `settings` applied, and then `ready_for` the track."""
    return ready_for(with_settings(in_its_car(driver, source, car, track), settings or {}), track)


def in_its_car(
    driver: Driver, source: object, car: "CarSource | None", track: Track | None
) -> Driver:
    """A built-in driver gets `car`, or with none a scale model of its own if the road is narrow.

    `driver` was loaded from `source`. Any other keeps its car.
    """
    name = builtin.builtin_name(source)
    if name and car is None:
        driver = builtin.sized_for(driver, track) if track else driver
    elif name and car is not None:
        from lapcraft.learn.transfer.practice import in_car

        body = build_car(car_table(car), track.width_min_m if track else None, "--car")
        driver = in_car(driver, body, name, track)
    return driver


def ready_for(driver: Driver, track: Track | None, threads: int | None = None) -> Driver:
    """An `ace` rehearses the track, if it has no plan for it. Any other is passed through."""
    if track is None or not isinstance(driver.driver, Ace):
        return driver
    from lapcraft.learn.ace.rehearsed import rehearsed

    return rehearsed(driver, track, threads)
