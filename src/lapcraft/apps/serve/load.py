"""The service for a driver, wherever a user names one."""

from collections.abc import Mapping
from typing import Any

from lapcraft.apps.serve.service import Service
from lapcraft.io.errors import InputError
from lapcraft.learn.runs.load import check_takes_car, load_driver, with_car
from lapcraft.model.tracks.load import load_track


def load_service(
    source: str,
    track: str | None,
    track_options: Mapping[str, Any],
    settings: Mapping[str, Any],
    car: str | None = None,
) -> Service:
    """A built-in driver has the car that it would race in."""
    if track is None and track_options:
        flag = next(iter(track_options)).replace("_", "-")
        raise InputError(f"--{flag} changes a track. Name one with --track.")
    driver = load_driver(source)
    check_takes_car([source], car)
    course = None if track is None else load_track(track, **track_options)
    return Service(with_car(driver, source, car, course, settings), course)
