"""Finding what the studio can offer: the built-ins, and what lies in the working folder."""

import itertools
import os
import re
import tomllib
from collections import deque
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from lapcraft.studio import limits

Kind = Literal["tracks", "drivers", "recipes", "runs", "logs"]

UPLOADS = "uploads"
_HEAD_BYTES = 4096
_NOT_OURS = frozenset(("node_modules", "__pycache__", "site-packages", "venv"))
_TABLES = (".csv", ".tsv")
_ONLY_TRACKS = (".gpx", ".geojson")
_NATIVE = re.compile(r'"format"\s*:\s*"lapcraft-(\w+)"')
_RECIPE = re.compile(
    r"^\s*(?:(?:extends|tracks)\s*=|\[+(?:optimiser|genes|rules|driver|trials|tracks)\b)", re.M
)
_CONTROLS = re.compile("steer|pedal|throttle", re.I)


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


def scan(folder: Path) -> Catalogue:
    found = {kind: list(entries) for kind, entries in builtins().items()}
    reserved = {entry.name for entries in found.values() for entry in entries}
    own = []
    for kind, path, modified in _walk(folder):
        name = path.relative_to(folder).as_posix()
        label = name.removeprefix(f"{kind}/").removeprefix(f"{UPLOADS}/").removeprefix("runs/")
        label = label.removesuffix(".json").removesuffix(".toml")
        label = name if label.lower() in reserved else label
        name = f"./{name}" if name.lower() in reserved else name
        own.append((kind, Entry(name=name, label=label, builtin=False, modified=modified)))
    for kind, entry in sorted(own, key=lambda each: (-(each[1].modified or 0), each[1].name)):
        found[kind].append(entry)
    return Catalogue(folder=str(folder), **found)


@cache
def builtins() -> dict[Kind, tuple[Entry, ...]]:
    from lapcraft.drivers.builtin import FILES as DRIVERS
    from lapcraft.recipes.builtin import FILES as RECIPES
    from lapcraft.tracks.builtin import DESIGNS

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


def kind_of(path: Path, *, expected: bool) -> Kind | None:
    """By its first lines. A picture, say, is a track only where one is `expected`."""
    from lapcraft.tracks.readers import FORMATS

    suffix = path.suffix.lower()
    if suffix in (".json", ".toml", *_TABLES):
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES).replace(b"\0", b"").decode(errors="replace")
        if suffix == ".toml":
            return "recipes" if "lapcraft-recipe" in head or _RECIPE.search(head) else None
        if suffix in _TABLES:
            return "logs" if _CONTROLS.search(head) else "tracks"
        if native := _NATIVE.search(head):
            kinds: dict[str, Kind] = {"track": "tracks", "driver": "drivers"}
            return kinds.get(native[1])
    readable = bool(suffix) and any(suffix in each.suffixes for each in FORMATS)
    return "tracks" if suffix in _ONLY_TRACKS or (readable and expected) else None


def _walk(top: Path) -> Iterator[tuple[Kind, Path, float]]:
    """Our own folders first, then the nearest, up to a limit. No link is followed."""
    from lapcraft.runs.folder import DRIVER_FILE, RunFolder

    waiting, room = deque([top]), limits.SCANNED_ENTRIES
    while waiting and room > 0:
        folder = waiting.popleft()
        place = folder.relative_to(top).parts
        try:
            with os.scandir(folder) as listing:
                entries = list(itertools.islice(listing, min(room, limits.SCANNED_ENTRIES // 2)))
            room -= len(entries)
            paths = [Path(each) for each in entries if _is_offered(each)]
            if place and RunFolder(folder).holds_run():
                modified = folder.stat().st_mtime
                yield "runs", folder, modified
                if folder / DRIVER_FILE in paths:
                    yield "drivers", folder, modified
                continue
            fitted = RunFolder(folder).holds_imitation()
        except OSError:
            continue
        expected = bool({"tracks", UPLOADS} & set(place))
        for path in paths:
            try:
                if not path.is_dir():
                    if kind := kind_of(path, expected=expected):
                        yield kind, path, path.stat().st_mtime
                elif {*place, path.name} & {*builtins(), UPLOADS} and not fitted:
                    if len(place) < limits.SCANNED_DEPTH:
                        waiting.appendleft(path)
                elif len(place) < limits.SCANNED_DEPTH and not fitted:
                    waiting.append(path)
            except OSError:
                continue


def _is_offered(entry: os.DirEntry[str]) -> bool:
    plain = entry.is_dir(follow_symlinks=False) or entry.is_file(follow_symlinks=False)
    hidden = entry.name.startswith(".") or entry.name in _NOT_OURS
    return plain and entry.name.isprintable() and not hidden
