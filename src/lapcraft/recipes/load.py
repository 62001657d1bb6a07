"""From a recipe's name or file, and a user's changes, to a complete recipe and its tracks."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from lapcraft.cars.load import CarSource, build_car, car_table
from lapcraft.errors import InputError, suggest
from lapcraft.recipes import builtin
from lapcraft.recipes.recipe import FORMAT, MAX_TRACKS, VERSION, Recipe, TrackEntry
from lapcraft.schema import parse, plain_key, without_format
from lapcraft.settings import Document, apply_settings, merged
from lapcraft.toml_files import read_toml
from lapcraft.tracks.load import builtin_name, load_track
from lapcraft.tracks.track import Track

RECIPE_FILE = "recipe.toml"
MAX_EXTENDS = 8

Source: TypeAlias = "str | os.PathLike[str]"
TrackSource: TypeAlias = "Source | Track"

_log = logging.getLogger("lapcraft")


class Job(NamedTuple):
    recipe: Recipe
    tracks: tuple[Track, ...]


def recipe_path(source: Source, folder: Path = Path()) -> Path:
    """The file of a built-in name, a run folder or a path."""
    text = os.fspath(source)
    if text.strip().lower() in builtin.FILES:
        return builtin.FILES[text.strip().lower()]
    path = folder / text
    if path.is_dir():
        return path / RECIPE_FILE
    if not path.suffix and not path.exists():
        raise InputError(
            f'No file or built-in recipe is called "{text}". {suggest(text, builtin.FILES)}',
            code="not_found",
        )
    if path.suffix.lower() in (".csv", ".json"):
        raise InputError(
            f"{path} is not a recipe, which is TOML. For a track, put --track before it."
        )
    return path


def read_recipe(path: Path, depth: int = 0) -> Document:
    """A recipe's settings, laid over those of the recipe that it extends."""
    if depth > MAX_EXTENDS:
        raise InputError(f'{path}: "extends" goes round in a circle. Remove it from one recipe.')
    document = without_format(read_toml(path), FORMAT, VERSION, path)
    if "tracks" in document:
        document["tracks"] = [
            {**entry.options(), "source": _beside(path, entry.source)}
            for entry in _track_entries(document["tracks"], path)
        ]
    if isinstance(car := document.get("car"), str):
        document["car"] = car_table(path.parent / car if Path(car).suffix else car)
    base = document.pop("extends", builtin.DEFAULT)
    if not base:
        return document
    inherited = read_recipe(recipe_path(str(base), path.parent), depth + 1)
    inherited.pop("description", None)
    if "generations" in document or "seconds" in document:
        inherited.update(generations=0, seconds=0)
    if isinstance(document.get("car"), dict) and "preset" in document["car"]:
        inherited.pop("car", None)
    return merged(inherited, document)


def load_job(
    recipe: Source = builtin.DEFAULT,
    tracks: "TrackSource | Sequence[TrackSource] | None" = None,
    car: "CarSource | None" = None,
    settings: Mapping[str, Any] | None = None,
    track_options: Mapping[str, Any] | None = None,
) -> Job:
    """`settings` has dotted keys, and is applied last."""
    path = recipe_path(recipe)
    source = os.fspath(recipe) if path in builtin.FILES.values() else path
    document = read_recipe(path)
    changes = {plain_key(key): value for key, value in (settings or {}).items()}

    # The tracks come first, since the car may be chosen to suit them.
    if tracks is None:
        named = changes.pop("tracks", document.get("tracks", []))
        entries = _track_entries(named, source)
        chosen = [(entry.source, entry.options()) for entry in entries]
    else:
        several = isinstance(tracks, Sequence) and not isinstance(tracks, str)
        chosen = [(each, {}) for each in (tracks if several else [tracks])]
    if not 1 <= len(chosen) <= MAX_TRACKS:
        raise InputError(f"{source}: {len(chosen)} tracks. Name 1 to {MAX_TRACKS}, with --track.")
    chosen = [(each, {**options, **(track_options or {})}) for each, options in chosen]
    loaded = tuple(load_track(each, **options) for each, options in chosen)
    document["tracks"] = [
        {"source": each.name if isinstance(each, Track) else os.fspath(each), **options}
        for each, options in chosen
    ]
    if any(key.split(".")[0] == "tracks" for key in changes):
        raise InputError(
            "Choose tracks with --track, and change them with flags such as --width-m."
        )

    table = document.get("car", {"preset": "auto"}) if car is None else car_table(car)
    if not isinstance(table, dict):
        raise InputError(f'{source}, car: expected a table, or a name such as "gt".')
    if "car.preset" in changes:
        table["preset"] = changes.pop("car.preset")
    narrowest_m = min(track.width_min_m for track in loaded)
    document["car"] = build_car(table, narrowest_m, f"{source}, car" if car is None else "--car")
    complete = parse(Recipe, document, source)
    if changes:
        document = complete.as_settings()
        if "generations" in changes or "seconds" in changes:
            document.update(generations=0, seconds=0)
        apply_settings(document, changes)
        complete = parse(Recipe, document, "Settings")
    return Job(complete, loaded)


def announce(track: Track) -> None:
    """Tell the user what was guessed about a track, and what looks wrong with it."""
    for guess in track.guesses:
        _log.info("%s: %s", track.name, guess)
    for warning in track.warnings:
        _log.warning("%s: %s", track.name, warning)


def _track_entries(given: Any, source: object) -> list[TrackEntry]:
    listed = given if isinstance(given, list | tuple) else [given]
    return [parse(TrackEntry, entry, f"{source}, tracks") for entry in listed]


def _beside(recipe: Path, track: str) -> str:
    if builtin_name(track):
        return track
    path = recipe.parent / Path(track.replace("\\", "/")).expanduser()
    return str(path) if path.suffix or path.exists() else track
