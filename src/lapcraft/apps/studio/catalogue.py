"""Finding what the studio can offer: the built-ins, and what lies in the working folder."""

import contextlib
import itertools
import os
import re
import tomllib
from collections import deque
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import BinaryIO, Literal

from pydantic import BaseModel

from lapcraft.apps.studio import limits

Kind = Literal["tracks", "drivers", "recipes", "runs", "logs"]

UPLOADS = "uploads"
_HOMES = Path("drivers/tracks")
_GLANCE_BYTES = 4096
_NOT_OURS = frozenset(("node_modules", "__pycache__", "site-packages", "venv"))
_TABLES = (".csv", ".tsv")
_PERHAPS_TABLES = (".txt", ".dat")
_NATIVE_KINDS: dict[str, Kind] = {"track": "tracks", "driver": "drivers"}
_ONLY_TRACKS = (".gpx", ".geojson")
_NATIVE = re.compile(r'"format"\s*:\s*"lapcraft-([\w-]+)"')
_RECIPE = re.compile(
    r"lapcraft-recipe|^\s*(?:(?:extends|tracks|generations|seconds)\s*="
    r"|\[*(?:optimiser|genes|rules|driver|trials|tracks|car)[.\]])",
    re.M,
)
_HEADING = re.compile(r"[A-Za-z][\w .()/-]{0,60}")


class Entry(BaseModel):
    name: str
    """What commands take: a built-in name, or a path from the working folder with `/`."""
    label: str
    builtin: bool
    summary: str = ""
    modified: float | None = None
    """Seconds since 1970."""


class Catalogue(BaseModel):
    """In each list, the built-ins and then the newest first."""

    folder: str
    tracks: list[Entry]
    drivers: list[Entry]
    recipes: list[Entry]
    runs: list[Entry]
    logs: list[Entry]


def scan(folder: Path, hidden: Container[Path]) -> Catalogue:
    found = {kind: list(entries) for kind, entries in builtins().items()}
    reserved = {entry.name for entries in found.values() for entry in entries}
    own = []
    for kind, path, modified in _walk(folder):
        if path in hidden or path == home_file(folder, folder / "drivers" / path.name):
            continue
        name = path.relative_to(folder).as_posix()
        label = name.removeprefix(f"{kind}/").removeprefix(f"{UPLOADS}/").removeprefix("runs/")
        label = label.removesuffix(".json").removesuffix(".toml")
        label = f"{label} (run)" if kind != "runs" and path.is_dir() else label
        label = name if any(label == each.name for each in builtins()[kind]) else label
        name = f"./{name}" if name.lower() in reserved else name
        own.append((kind, Entry(name=name, label=label, builtin=False, modified=modified)))
    for kind, entry in sorted(own, key=lambda each: (-(each[1].modified or 0), each[1].name)):
        found[kind].append(entry)
    return Catalogue(folder=str(folder), **found)


def home_file(folder: Path, driver: Path) -> Path | None:
    """The track and boxes that the studio saved with a driver, if it did."""
    file = folder / _HOMES / driver.name
    return file if driver.parent == file.parents[1] and driver.exists() and file.exists() else None


@cache
def builtins() -> dict[Kind, tuple[Entry, ...]]:
    from lapcraft.learn.recipes.builtin import FILES as RECIPES
    from lapcraft.model.drivers.builtin import FILES as DRIVERS
    from lapcraft.model.tracks.builtin import DESIGNS

    recipes = {name: tomllib.loads(path.read_text("utf-8")) for name, path in RECIPES.items()}
    summaries: dict[Kind, dict[str, str]] = {
        "tracks": {name: design.summary for name, design in DESIGNS.items()},
        "drivers": dict.fromkeys(DRIVERS, ""),
        "recipes": {name: recipe["description"] for name, recipe in recipes.items()},
        "runs": {},
        "logs": {},
    }
    return {
        kind: tuple(Entry(name=n, label=n, builtin=True, summary=s) for n, s in each.items())
        for kind, each in summaries.items()
    }


def kind_of(file: BinaryIO, suffix: str, *, expected: bool) -> Kind | None:
    """By a glance at it. A picture, say, is a track only where one is `expected`."""
    suffix = suffix.lower()
    if suffix == ".toml":
        return "recipes" if _RECIPE.search(_glance(file, 0)) else None
    if suffix in _TABLES or (expected and suffix in _PERHAPS_TABLES):
        return "logs" if _names_a_control(_glance(file, 0)) else "tracks"
    if suffix == ".json":
        end = max(file.seek(0, os.SEEK_END) - _GLANCE_BYTES, 0)
        if native := _NATIVE.search(_glance(file, 0) + _glance(file, end)):
            return _NATIVE_KINDS.get(native[1])
    readable = expected and suffix in suffixes() - {".toml"}
    return "tracks" if suffix in _ONLY_TRACKS or readable else None


@cache
def suffixes() -> frozenset[str]:
    """Of all the files that the studio can read."""
    from lapcraft.model.tracks.readers import FORMATS

    return frozenset({".toml", *(suffix for each in FORMATS for suffix in each.suffixes)})


@lru_cache(maxsize=256)
def _names_a_control(text: str) -> bool:
    from lapcraft.learn.logs.vocabulary import NameHint, control_named

    controls = map(control_named, set(_HEADING.findall(text)))
    return any(control and control.claim >= NameHint.PLAIN for control in controls)


def _glance(file: BinaryIO, at: int) -> str:
    """With no zero bytes, the Latin letters of UTF-16 can be read too."""
    file.seek(at)
    return file.read(_GLANCE_BYTES).replace(b"\0", b"").decode("ascii", errors="ignore")


def _walk(top: Path) -> Iterator[tuple[Kind, Path, float]]:
    """Our own folders first, then the nearest, up to a limit. No link is followed."""
    from lapcraft.learn.runs.folder import DRIVER_FILE, RunFolder

    waiting, room = deque([top]), limits.SCANNED_ENTRIES
    while waiting and room > 0:
        folder = waiting.popleft()
        place = folder.relative_to(top).parts
        with contextlib.suppress(OSError):
            with os.scandir(folder) as listing:
                entries = list(itertools.islice(listing, min(room, limits.SCANNED_ENTRIES // 2)))
            room -= len(entries)
            paths = [Path(each) for each in entries if _is_offered(each)]
            if place and RunFolder(folder).holds_run():
                yield "runs", folder, folder.stat().st_mtime
                if folder / DRIVER_FILE in paths:
                    yield "drivers", folder, folder.stat().st_mtime
                continue
            yield from _files(paths, expected=bool({"tracks", UPLOADS} & set(place)))
            if len(place) < limits.SCANNED_DEPTH and not RunFolder(folder).holds_imitation():
                for path in filter(Path.is_dir, paths):
                    ours = {*place, path.name} & {*builtins(), UPLOADS}
                    (waiting.appendleft if ours else waiting.append)(path)


def _files(paths: list[Path], *, expected: bool) -> Iterator[tuple[Kind, Path, float]]:
    """A ROS map's picture counts with its YAML file."""
    from lapcraft.model.tracks.folders import pictures_of

    pictures: set[Path] = set()
    for path in paths:
        with contextlib.suppress(OSError):
            pictures.update(pictures_of(path))
    for path in paths:
        suffix = path.suffix.lower()
        if suffix in suffixes() and path not in pictures:
            with contextlib.suppress(OSError), path.open("rb") as file:
                if kind := kind_of(file, suffix, expected=expected):
                    yield kind, path, path.stat().st_mtime


def _is_offered(entry: os.DirEntry[str]) -> bool:
    plain = entry.is_dir(follow_symlinks=False) or entry.is_file(follow_symlinks=False)
    hidden = entry.name.startswith(".") or entry.name in _NOT_OURS
    return plain and entry.name.isprintable() and not hidden
