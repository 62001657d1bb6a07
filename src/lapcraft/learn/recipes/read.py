"""Finding a recipe's file, and laying it over the recipes that it extends."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from lapcraft.io.errors import InputError, naming, suggest
from lapcraft.io.files import Source, as_path
from lapcraft.io.schema import keys_by_table, parse, without_format
from lapcraft.io.settings import Document, flattened, merged
from lapcraft.io.toml_files import read_toml
from lapcraft.learn.evolution.opponent import Opponent
from lapcraft.learn.recipes import builtin
from lapcraft.learn.recipes.kinds import CHOOSERS, kind_in, switch_kind
from lapcraft.learn.recipes.recipe import (
    FORMAT,
    GOAL_KEYS,
    TRACK_LISTS,
    VERSION,
    Recipe,
    TrackEntry,
)
from lapcraft.model.cars.load import car_table
from lapcraft.model.drivers.builtin import builtin_name as builtin_driver
from lapcraft.model.tracks.load import builtin_name

RECIPE_FILE = "recipe.toml"
MAX_EXTENDS = 8

_KEYS = keys_by_table(Recipe)
_KEYS[""].append("extends")
_KEYS["car"].append("preset")


class Written(NamedTuple):
    """A recipe as its files give it, before any value is checked."""

    document: Document
    source: str
    """What to call it in an error."""
    borrowed_taper: bool
    """Whether its steering taper comes from a recipe that had another car."""


def read_recipe(source: Source) -> Written:
    """The recipe with a built-in name, or in a file or a run folder."""
    path = recipe_path(source)
    document, paths, borrowed_taper = _read(path, 0)
    own = [str(each) for each in paths if each not in builtin.FILES.values()] or [path.stem]
    return Written(document, " or ".join(own), borrowed_taper)


def recipe_path(source: Source, folder: Path = Path()) -> Path:
    """The file of a built-in name, a run folder or a path."""
    if isinstance(source, str) and source.strip().lower() in builtin.FILES:
        return builtin.FILES[source.strip().lower()]
    path = folder / as_path(source)
    if path.is_dir():
        return path / RECIPE_FILE
    if builtin_name(source) or path.suffix.lower() in (".csv", ".json"):
        raise InputError(f"{path} is not a recipe, which is TOML. Put --track before a track.")
    if not path.suffix and not path.exists():
        name = os.fspath(source)
        raise InputError(
            f'No file or built-in recipe is called "{name}". {suggest(name, builtin.FILES)}',
            code="not_found",
        )
    return path


def track_entries(given: Any, source: object) -> list[TrackEntry]:
    listed = given if isinstance(given, list | tuple) else [given]
    return [parse(TrackEntry, entry, f"{source}, tracks") for entry in listed]


def _read(path: Path, depth: int) -> tuple[Document, list[Path], bool]:
    if depth > MAX_EXTENDS:
        raise InputError(
            f'{path}: "extends" goes round in a circle, or through over {MAX_EXTENDS} recipes. '
            "Remove it from one of them."
        )
    every_key = {key for keys in _KEYS.values() for key in keys}
    document = without_format(read_toml(path, every_key), FORMAT, VERSION, path)
    _check_keys(document, "", path)
    for key in document.keys() & TRACK_LISTS:
        entries = track_entries(document[key], path)
        with naming(f"{path}, {key}"):
            document[key] = [
                {**entry.options(), "source": _track_beside(path, entry.source)}
                for entry in entries
            ]
    if "opponents" in document:
        document["opponents"] = _opponents_beside(path, document["opponents"])
    car = document.get("car", {})
    if isinstance(car, str):
        with naming(f"{path}, car"):
            document["car"] = car_table(_beside(path, car) if as_path(car).suffix else car)
    elif not isinstance(car, dict):
        raise InputError(f'{path}, car: expected a [car] table, or a name such as "gt".')

    base = document.pop("extends", builtin.DEFAULT)
    if not isinstance(base, str):
        raise InputError(f'{path}, extends: expected a name or a path in quotes, or "" for none.')
    if not base:
        return document, [path], False
    with naming(f"{path}, extends"):
        base_path = recipe_path(base.replace("\\", "/"), path.parent)
    inherited, paths, borrowed_taper = _read(base_path, depth + 1)
    inherited.pop("description", None)
    if document.keys() & GOAL_KEYS:
        inherited.update(dict.fromkeys(GOAL_KEYS, 0))
    if isinstance(car, str) or "preset" in car:
        inherited.pop("car", None)
    borrowed_taper |= isinstance(car, str) or kind_in("car", car) is not None
    borrowed_taper &= "driver.steering_taper" not in flattened(document)
    for table in CHOOSERS:
        switch_kind(inherited, table, kind_in(table, document.get(table)))
    return merged(inherited, document), [path, *paths], borrowed_taper


def _check_keys(table: Document, name: str, path: Path) -> None:
    """Refuse a wrong key, and say where it belongs if it is only under the wrong heading."""
    for key, value in table.items():
        dotted = f"{name}.{key}".lstrip(".")
        if key not in _KEYS[name]:
            homes = [home for home, keys in _KEYS.items() if key in keys]
            if not homes or f"{key}s" in _KEYS[name]:
                remedy = suggest(key, _KEYS[name])
            elif homes[0]:
                remedy = f'Did you mean "{homes[0]}.{key}"?'
            else:
                remedy = f'Move "{key}" above the first [heading].'
            raise InputError(f"{path}, {dotted}: no such key. {remedy}")
        for inner in value if isinstance(value, list) else [value]:
            if dotted in _KEYS and isinstance(inner, dict):
                _check_keys(inner, dotted, path)


def _beside(recipe: Path, name: str) -> Path:
    return recipe.parent / as_path(name.replace("\\", "/"))


def _track_beside(recipe: Path, track: str) -> str:
    return track if builtin_name(track) else _path_if_any(recipe, track)


def _opponents_beside(recipe: Path, given: Any) -> list[Document]:
    tables = []
    for number, entry in enumerate(given if isinstance(given, list) else [given]):
        table = parse(Opponent, entry, f"{recipe}, opponents.{number}").model_dump(mode="json")
        if not builtin_driver(table["source"]):
            with naming(f"{recipe}, opponents.{number}"):
                table["source"] = _path_if_any(recipe, table["source"])
        tables.append(table)
    return tables


def _path_if_any(recipe: Path, name: str) -> str:
    """A name that is no file stays as it is, for the error that suggests another."""
    path = _beside(recipe, name)
    return str(path) if path.suffix or path.exists() else name
