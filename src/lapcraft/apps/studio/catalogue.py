"""Finding what the studio can offer: the built-ins, and what lies in the working folder."""

import contextlib
import itertools
import os
import tomllib
from collections import deque
from collections.abc import Container, Iterator
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from lapcraft.apps.studio import limits
from lapcraft.apps.studio.file_kinds import Kind, kind_of, suffixes

UPLOADS = "uploads"
_HOMES = Path("drivers/tracks")
_SKIPPED_FOLDERS = frozenset(("node_modules", "__pycache__", "site-packages", "venv"))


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
    own = []
    for kind, path, modified in _walk(folder):
        if path in hidden or path == home_file(folder, folder / "drivers" / path.name):
            continue
        name = path.relative_to(folder).as_posix()
        label = name.removeprefix(f"{kind}/").removeprefix(f"{UPLOADS}/").removeprefix("runs/")
        label = label.removesuffix(".json").removesuffix(".toml")
        label = f"{label} (run)" if kind != "runs" and path.is_dir() else label
        label = name if any(label == each.name for each in builtins()[kind]) else label
        entry = Entry(name=name_in(folder, path), label=label, builtin=False, modified=modified)
        own.append((kind, entry))
    for kind, entry in sorted(own, key=lambda each: (-(each[1].modified or 0), each[1].name)):
        found[kind].append(entry)
    return Catalogue(folder=str(folder), **found)


def name_in(folder: Path, path: Path) -> str:
    """A path's name in the library. It begins with `./` if a built-in has the same name."""
    name = path.relative_to(folder).as_posix()
    taken = any(name.lower() == each.name for entries in builtins().values() for each in entries)
    return f"./{name}" if taken else name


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


def _walk(top: Path) -> Iterator[tuple[Kind, Path, float]]:
    """The studio's own subfolders come first, then the shallowest. No link is followed."""
    from lapcraft.learn.runs.folder import DRIVER_FILE, RunFolder

    waiting, allowance = deque([top]), limits.SCANNED_ENTRIES
    while waiting and allowance > 0:
        folder = waiting.popleft()
        place = folder.relative_to(top).parts
        with contextlib.suppress(OSError):
            with os.scandir(folder) as listing:
                entries = list(
                    itertools.islice(listing, min(allowance, limits.SCANNED_ENTRIES // 2))
                )
            allowance -= len(entries)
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
    from lapcraft.model.tracks.readers.tiled import TILED_PARTS

    pictures: set[Path] = set()
    for path in paths:
        with contextlib.suppress(OSError):
            pictures.update(pictures_of(path))
    for path in paths:
        suffix = path.suffix.lower()
        if suffix in suffixes() and suffix not in TILED_PARTS and path not in pictures:
            with contextlib.suppress(OSError), path.open("rb") as file:
                if kind := kind_of(file, suffix, expected=expected):
                    yield kind, path, path.stat().st_mtime


def _is_offered(entry: os.DirEntry[str]) -> bool:
    plain = entry.is_dir(follow_symlinks=False) or entry.is_file(follow_symlinks=False)
    hidden = entry.name.startswith(".") or entry.name in _SKIPPED_FOLDERS
    return plain and entry.name.isprintable() and not hidden
