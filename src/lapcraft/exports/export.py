"""`export`: checks its options, loads the driver, and writes the files that a target makes."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from lapcraft.exports.plan import in_game_of, with_one_plan
from lapcraft.exports.request import ExportRequest
from lapcraft.exports.source import CLASS_NAME
from lapcraft.exports.targets import TARGETS, target_called
from lapcraft.io.errors import InputError
from lapcraft.io.files import (
    Source,
    as_path,
    check_new,
    check_writable,
    keeping_inputs,
    marked_texts,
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


@keeping_inputs()
def export(
    driver: DriverSource | None,
    to: str,
    out: Source | None = None,
    *,
    scale: float | None = None,
    axes: str | None = None,
    steering: str | None = None,
    pedal: str | None = None,
    name: str | None = None,
    car: "CarSource | None" = None,
    track: Source | Track | None = None,
    track_options: Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write a driver as source code, a model or a page. Gives the files written.

    `to` is a target of `lapcraft export --to`, such as "gdscript", "onnx" or "html".
    `scale` is metres to a unit of the game, `axes` are those that point right and up from above,
    and `steering` and `pedal` say what positive controls do. By default they are those of the game
    that the car was fitted to, or else whose track it was trained on. `car` is for a built-in
    driver. `name` is the class's, or the page's. `track` is the page's, or the one that an `ace`
    is to drive; for an `ace`, a track's file is read with `scale` and `axes`. With no driver,
    "godot" and "unity" give the component that links a game to `tune`.
    """
    target, settings = target_called(to), settings or {}
    axes = "".join(axes.lower().split()) if isinstance(axes, str) else axes
    options = {"scale": scale, "axes": axes, "steering": steering, "pedal": pedal}
    options = {key: value for key, value in options.items() if value is not None}
    if driver is None:
        given = options | {"name": name, "car": car, "track": track, "set": settings or None}
        return _export_bare(to, out, given | dict(track_options or {}), overwrite)
    loaded, track_options = load_driver(driver), dict(track_options or {})
    plans = isinstance(loaded.driver, Ace)
    takes = (*target.takes, "track") if plans else target.takes
    for key, value in (options | {"name": name, "track": track}).items():
        if value is not None and key not in takes:
            whose = " with this driver" * (key == "track" and bool(target.printer))
            raise InputError(f"--{key} means nothing to --to {to}{whose}. Leave it out.")
    if "track" not in takes and track_options:
        flag = next(iter(track_options)).replace("_", "-")
        raise InputError(f"--{flag} changes a page's --track, and means nothing to --to {to}.")
    name = _usual_name(to, out) if name is None else str(name)
    paths = _paths(out, name, to, overwrite)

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


def _export_bare(to: str, out: Source | None, given: dict[str, Any], overwrite: bool) -> list[Path]:
    if not TARGETS[to].bare:
        raise InputError(f"Name the driver to export, as in: lapcraft export generalist --to {to}")
    if flags := [key.replace("_", "-") for key, value in given.items() if value is not None]:
        raise InputError(f"--{flags[0]} means nothing without a driver. Leave it out.")
    name = _usual_name(to, out)
    paths = _paths(out, name, to, overwrite)
    with replacing(paths[0]) as file:
        file.write(resolve_name(TARGETS[to].bare)(name).encode())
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


def _usual_name(to: str, out: Source | None) -> str:
    stem = as_path(out).stem if TARGETS[to].named_as_class and out is not None else ""
    return stem if CLASS_NAME.fullmatch(stem) else TARGETS[to].usual_name


def _paths(out: Source | None, name: str, to: str, overwrite: bool) -> list[Path]:
    target = TARGETS[to]
    stem = name if target.named_as_class else target.usual_name.lower()
    first = as_path(stem + target.suffixes[0] if out is None else out)
    for other, each in TARGETS.items():
        if target.suffixes[0] != first.suffix.lower() == each.suffixes[0]:
            raise InputError(
                f"{first} is a name for --to {other}. End it in {target.suffixes[0]} for --to {to}."
            )
    check_writable(first)
    paths = [first, *(first.with_name(first.name + suffix) for suffix in target.suffixes[1:])]
    for path in paths:
        ours = path == first or bool(marked_texts(path, '"format": ?"lapcraft-onnx'))
        check_new(path, overwrite=overwrite, ours=ours)
    return paths
