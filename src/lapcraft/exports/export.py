"""`export`. The engine is imported only if there is a driver to export."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from lapcraft.exports.output import output_paths, usual_name
from lapcraft.exports.targets import TARGETS, target_called
from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, keeping_inputs, replacing

if TYPE_CHECKING:
    from lapcraft.learn.runs.load import DriverSource
    from lapcraft.model.cars.load import CarSource
    from lapcraft.model.tracks.track import Track


@keeping_inputs()
def export(
    driver: "DriverSource | None",
    to: str,
    out: Source | None = None,
    *,
    scale: float | None = None,
    axes: str | None = None,
    steering: str | None = None,
    pedal: str | None = None,
    name: str | None = None,
    car: "CarSource | None" = None,
    track: "Source | Track | None" = None,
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
    target_called(to)
    axes = "".join(axes.lower().split()) if isinstance(axes, str) else axes
    options = {"scale": scale, "axes": axes, "steering": steering, "pedal": pedal}
    options = {key: value for key, value in options.items() if value is not None}
    if driver is None:
        given = options | {"name": name, "car": car, "track": track, "set": settings or None}
        return _export_bare(to, out, given | dict(track_options or {}), overwrite)

    from lapcraft.exports.driver_export import export_driver

    return export_driver(
        driver,
        to,
        out,
        options,
        name=name,
        car=car,
        track=track,
        track_options=dict(track_options or {}),
        settings=settings or {},
        overwrite=overwrite,
    )


def _export_bare(to: str, out: Source | None, given: dict[str, Any], overwrite: bool) -> list[Path]:
    if not TARGETS[to].bare:
        raise InputError(f"Name the driver to export, as in: lapcraft export generalist --to {to}")
    if flags := [key.replace("_", "-") for key, value in given.items() if value is not None]:
        raise InputError(f"--{flags[0]} means nothing without a driver. Leave it out.")
    name = usual_name(to, out)
    paths = output_paths(out, name, to, overwrite)
    with replacing(paths[0]) as file:
        file.write(resolve_name(TARGETS[to].bare)(name).encode())
    return paths
