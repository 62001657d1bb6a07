"""Loads a driver for its target, its track and its game, and writes the target's files."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lapcraft.exports.output import output_paths, usual_name
from lapcraft.exports.plan import in_game_of, with_one_plan
from lapcraft.exports.request import ExportRequest
from lapcraft.exports.targets import TARGETS
from lapcraft.io.errors import InputError
from lapcraft.io.files import (
    Source,
    as_path,
    replacing,
    together,
)
from lapcraft.io.schema import parse
from lapcraft.learn.racing.home_track import home_track
from lapcraft.learn.recipes.games import game_of, in_game
from lapcraft.learn.runs.folder import RunFolder
from lapcraft.learn.runs.load import DriverSource, check_takes_car, load_driver, with_car
from lapcraft.model.cars.game import Game
from lapcraft.model.cars.load import CarSource
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.builtin import builtin_name
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track

_log = logging.getLogger("lapcraft")


def export_driver(
    driver: DriverSource,
    to: str,
    out: Source | None,
    options: dict[str, Any],
    *,
    name: str | None,
    car: "CarSource | None",
    track: Source | Track | None,
    track_options: dict[str, Any],
    settings: Mapping[str, Any],
    overwrite: bool,
) -> list[Path]:
    """As `export`. `options` has those of the game's scale, axes and signs that were given."""
    target, loaded = TARGETS[to], load_driver(driver)
    plans = isinstance(loaded.driver, Ace)
    takes = (*target.takes, "track") if plans else target.takes
    for key, value in (options | {"name": name, "track": track}).items():
        if value is not None and key not in takes:
            whose = " with this driver" * (key == "track" and bool(target.printer))
            raise InputError(f"--{key} means nothing to --to {to}{whose}. Leave it out.")
    if "track" not in takes and track_options:
        flag = next(iter(track_options)).replace("_", "-")
        raise InputError(f"--{flag} changes a page's --track, and means nothing to --to {to}.")
    name = usual_name(to, out) if name is None else str(name)
    paths = output_paths(out, name, to, overwrite)

    check_takes_car([driver], car)
    if "scale" in target.takes and not (loaded.car.game or {"scale", "axes"} <= options.keys()):
        loaded = in_game(loaded, [_game_of_its_run(driver)])
    course = None
    if "track" in target.takes:
        course = _course(driver, track, track_options)
    elif plans and target.printer:
        if isinstance(track, str | os.PathLike) and as_path(track).is_file():
            track_options |= {key: options[key] for key in ("scale", "axes") if key in options}
            options.pop("scale", None)  # The file may have a scale of its own besides.
        has_levels = len(getattr(loaded.driver, "plans", ())) > 1 and not track_options
        if track is not None or (_folder_with_track(driver) and not has_levels):
            course = _course(driver, track, track_options)
        elif track_options:
            flag = next(iter(track_options)).replace("_", "-")
            raise InputError(f"--{flag} changes a track. Name one with --track.")
    loaded = with_car(loaded, driver, car, course, settings)
    if plans and target.printer and course:
        loaded = with_one_plan(loaded, course)
        if track is not None:
            loaded = in_game_of(loaded, course, track_options)
    if options and not loaded.has_car:
        raise InputError(
            "This driver was fitted to a foreign log, and keeps that log's units and signs. "
            f"Leave out --{next(iter(options))}."
        )
    game = parse(Game, (loaded.car.game or Game()).model_dump() | options, "export")
    recovery = loaded.recovery or "recovery" not in settings
    request = ExportRequest(to, loaded, game, paths[0].name, name, recovery, course)
    contents = resolve_name(target.maker)(request)
    with together(paths[-1] if paths[1:] else None):
        for path, content in zip(paths, contents, strict=True):
            with replacing(path) as file:
                file.write(content)
    if loaded.has_car and "scale" in target.takes:
        _log.info(
            "It is for a game with --scale %g --axes %s --steering %s --pedal %s.",
            *(game.scale, game.axes, game.steering, game.pedal),
        )
    return paths


def _course(driver: DriverSource, track: Source | Track | None, options: dict[str, Any]) -> Track:
    return home_track([driver], **options) if track is None else load_track(track, **options)


def _game_of_its_run(source: DriverSource) -> Game | None:
    folder = _folder_with_track(source)
    return game_of(folder.first_track()) if folder else None


def _folder_with_track(source: DriverSource) -> RunFolder | None:
    """The driver's folder, if that has its track, as `train` and `imitate` write it."""
    if isinstance(source, Driver) or builtin_name(source):
        return None
    path = as_path(source)
    folder = RunFolder(path if path.is_dir() else path.parent)
    return folder if folder.remembers_track_of(path) else None
