"""The YAML file of a ROS map, as `map_server` reads it."""

import math
import os
import reprlib
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from lapcraft.io.errors import InputError
from lapcraft.io.files import check_inside, note_input, read_yaml

MAX_YAML_BYTES = 2**16
_PICTURES = (".pgm", ".png", ".bmp", ".ppm", ".jpg", ".jpeg", ".tif", ".tiff", ".gif", ".webp")
_MOST_NEIGHBOURS = 200


class MapFile(NamedTuple):
    image: Path
    resolution_m: float
    origin: tuple[float, float, float]
    """x and y of the picture's lower left corner, and how far it is turned in radians."""
    negate: bool
    occupied: float
    free: float
    """A pixel's darkness, from 0 to 1, is a wall above `occupied` and free below this."""
    raw: bool
    """Whether a pixel's value is itself the chance of a wall, in per cent."""
    guesses: tuple[str, ...]


def read_map_file(path: Path) -> MapFile:
    keys = _keys(path)
    missing = [key for key in ("image", "resolution") if not keys.get(key)]
    if missing:
        raise InputError(
            f'{path}: not a ROS map, as it has no "{missing[0]}". Expected lines such as '
            '"image: map.pgm" and "resolution: 0.05".'
        )

    def number(key: str, value: Any, low: float, high: float) -> float:
        try:
            parsed = float(value)
        except (TypeError, ValueError):
            parsed = math.nan
        if not low <= parsed <= high:
            raise InputError(
                f'{path}: "{key}" is {reprlib.repr(value)}; expected a number from {low:g} to '
                f"{high:g}. Correct that line."
            )
        return parsed

    origin = keys.get("origin", [0, 0])
    if not isinstance(origin, list) or len(origin) not in (2, 3):
        raise InputError(f'{path}: "origin" should be [x, y, yaw], such as [-10.0, -12.5, 0.0].')
    x, y, yaw = (number("origin", value, -1e8, 1e8) for value in [*origin, 0][:3])
    negate = str(keys.get("negate", "0")).lower() if _is_text(keys, "negate") else "?"
    if negate not in ("0", "1", "false", "true"):
        raise InputError(f'{path}: "negate" should be 0 or 1. Correct that line.')
    mode = (keys.get("mode") or "trinary").strip().lower() if _is_text(keys, "mode") else "?"
    if mode not in ("trinary", "scale", "raw"):
        raise InputError(f'{path}: "mode" should be trinary, scale or raw. Correct that line.')
    image, guesses = _image(path, keys)
    return MapFile(
        image,
        number("resolution", keys["resolution"], 1e-6, 1000),
        (x, y, yaw),
        negate in ("1", "true"),
        number("occupied_thresh", keys.get("occupied_thresh", 0.65), 0, 1),
        number("free_thresh", keys.get("free_thresh", 0.196), 0, 1),
        mode == "raw",
        guesses,
    )


def map_file_of(picture: Path) -> Path | None:
    """The map file beside a picture that names it, or that shares its name and lacks its own."""
    twins = [picture.with_suffix(suffix) for suffix in (".yaml", ".yml")]
    others = sorted(picture.parent.glob("*.y*ml"))[:_MOST_NEIGHBOURS]
    for path in (path for path in [*twins, *others] if path.is_file()):
        try:
            image = read_map_file(path).image
        except InputError:
            # A broken twin is reported, since ignoring it would lose the map's scale.
            if path in twins and _names_a_scale(path):
                raise
            continue
        if image.resolve() == picture.resolve():
            return path
    return None


def _names_a_scale(path: Path) -> bool:
    check_inside(path)
    return b"resolution" in path.read_bytes()


def _keys(path: Path) -> dict[str, Any]:
    keys = read_yaml(path, MAX_YAML_BYTES, unique_keys=False)
    return keys if isinstance(keys, dict) else {}


def _is_text(keys: dict[str, Any], key: str) -> bool:
    return isinstance(keys.get(key, ""), str)


def _image(path: Path, keys: dict[str, Any]) -> tuple[Path, tuple[str, ...]]:
    """The picture that the file names. Maps get moved and renamed, so look beside it too."""
    named = keys["image"]
    if not isinstance(named, str) or not named.isprintable() or len(named) > 1000:
        raise InputError(f'{path}: "image" should be a file name, such as map.pgm.')
    if os.path.isfile(path.parent / named):  # noqa: PTH113 (Path's raises on a long name)
        return path.parent / named, ()
    moved = path.parent / PureWindowsPath(named).name
    others = [moved, *(path.with_suffix(end) for end in (moved.suffix, *_PICTURES))]
    for place, other in enumerate(others):
        if other != path and os.path.isfile(other):  # noqa: PTH113
            note_input(path.parent / named, *others[:place])  # One written there would be read.
            return other, (
                f'The map names "{named}", which is missing; used {other.name} beside it. '
                'Change its "image" line to use another.',
            )
    raise InputError(
        f'{path}: its picture "{named}" is missing. Put it beside this file, or correct the '
        '"image" line.',
        code="not_found",
    )
