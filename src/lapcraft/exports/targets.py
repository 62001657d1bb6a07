"""What a driver can be exported to, and `export`."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lapcraft.exports.source import CLASS_NAME, LANGUAGES, source_of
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
from lapcraft.learn.runs.load import (
    DriverSource,
    check_takes_car,
    load_driver,
    with_car,
    with_settings,
)
from lapcraft.model.cars.game import Game
from lapcraft.model.cars.load import CarSource
from lapcraft.model.drivers.builtin import builtin_name
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Track

_GAME_FLAGS = ("scale", "axes", "steering", "pedal")

_log = logging.getLogger("lapcraft")


class ExportRequest(NamedTuple):
    """What is to be exported. Each target takes what it needs."""

    driver: Driver
    game: Game
    file: str
    name: str = "Driver"
    """Of the class, or of the driver on its page."""
    recovery: bool = True
    track: Track | None = None


class Target(NamedTuple):
    suffixes: tuple[str, ...]
    """That of its file, and then what is added to that file's name for any that go beside it."""
    make: Callable[[ExportRequest], tuple[bytes, ...]]
    """What each holds."""
    takes: tuple[str, ...]
    """The options that mean something to it."""


def _source(target: str, order: ExportRequest) -> tuple[bytes]:
    driver, game, file, name, recovery, _ = order
    return (source_of(driver, target, game, name=name, file=file, recovery=recovery).encode(),)


def _onnx(order: ExportRequest) -> tuple[bytes, bytes]:
    from lapcraft.exports.onnx.model import onnx_model

    model = onnx_model(order.driver, order.game)
    return model.data, model.wiring.encode()


def _page(order: ExportRequest) -> tuple[bytes]:
    from lapcraft.exports.page import race_page

    if not order.driver.has_car:
        raise InputError(
            "This driver was fitted to a foreign log, so it has no car to race on a page. "
            f"Export it to {', '.join(LANGUAGES)} or onnx.",
            code="not_exportable",
        )
    assert order.track
    page = race_page(order.driver, order.track, order.name, recovery=order.recovery)
    return (page.encode(errors="replace"),)


TARGETS = {
    **{
        name: Target((language.SUFFIX,), partial(_source, name), (*_GAME_FLAGS, "name"))
        for name, language in LANGUAGES.items()
    },
    "onnx": Target((".onnx", ".json"), _onnx, _GAME_FLAGS),
    "html": Target((".html",), _page, ("track", "name")),
}


@keeping_inputs()
def export(
    driver: DriverSource,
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
    """Write a driver as "gdscript", "csharp", "js", "onnx" or "html". Gives the files written.

    `scale` is metres to a unit of the game, `axes` are those that point right and up from above,
    and `steering` and `pedal` say what positive controls do. By default they are those of the game
    that the car was fitted to, or else whose track it was trained on. `car` is for a built-in
    driver. `name` is the class's, or the page's; `track` is the page's.
    """
    if not isinstance(to, str) or to not in TARGETS:
        raise InputError(f'Cannot export to "{to!s:.60}". Choose from {", ".join(TARGETS)}.')
    target, settings = TARGETS[to], settings or {}
    axes = "".join(axes.lower().split()) if isinstance(axes, str) else axes
    options = {"scale": scale, "axes": axes, "steering": steering, "pedal": pedal}
    options = {key: value for key, value in options.items() if value is not None}
    for key, value in (options | {"name": name, "track": track}).items():
        if value is not None and key not in target.takes:
            raise InputError(f"--{key} means nothing to --to {to}. Leave it out.")
    if "track" not in target.takes and track_options:
        flag = next(iter(track_options)).replace("_", "-")
        raise InputError(f"--{flag} changes a page's --track, and means nothing to --to {to}.")
    name = _usual_name(to, out) if name is None else str(name)
    paths = _paths(out, (name if to == "csharp" else "driver"), to, overwrite)

    loaded = load_driver(driver)
    check_takes_car([driver], car)
    if "scale" in target.takes and not (loaded.car.game or {"scale", "axes"} <= options.keys()):
        loaded = in_game(loaded, [_game_of_its_run(driver)])
    course = None if track is None else load_track(track, **track_options or {})
    if course is None and "track" in target.takes:
        course = home_track([driver], **track_options or {})
    loaded = with_settings(with_car(loaded, driver, car, course), settings)
    if options and not loaded.has_car:
        raise InputError(
            "This driver was fitted to a foreign log, and keeps that log's units and signs. "
            f"Leave out --{next(iter(options))}."
        )
    game = parse(Game, (loaded.car.game or Game()).model_dump() | options, "export")
    recovery = loaded.recovery or "recovery" not in settings
    contents = target.make(ExportRequest(loaded, game, paths[0].name, name, recovery, course))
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


def _game_of_its_run(source: DriverSource) -> Game | None:
    """That of the track in the driver's folder, as `train` and `imitate` write it."""
    if isinstance(source, Driver) or builtin_name(source):
        return None
    path = as_path(source)
    folder = RunFolder(path if path.is_dir() else path.parent)
    return game_of(folder.first_track()) if folder.remembers_track_of(path) else None


def _usual_name(to: str, out: Source | None) -> str:
    """C# classes share one namespace, so each is named after its file."""
    stem = as_path(out).stem if to == "csharp" and out is not None else ""
    return stem if CLASS_NAME.fullmatch(stem) else "Driver"


def _paths(out: Source | None, stem: str, to: str, overwrite: bool) -> list[Path]:
    target = TARGETS[to]
    first = as_path(stem + target.suffixes[0] if out is None else out)
    for other, each in TARGETS.items():
        if other != to and first.suffix.lower() == each.suffixes[0]:
            raise InputError(
                f"{first} is a name for --to {other}. End it in {target.suffixes[0]} for --to {to}."
            )
    check_writable(first)
    paths = [first, *(first.with_name(first.name + suffix) for suffix in target.suffixes[1:])]
    for path in paths:
        ours = path == first or bool(marked_texts(path, '"format": ?"lapcraft-onnx'))
        check_new(path, overwrite=overwrite, ours=ours)
    return paths
