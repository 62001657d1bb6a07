"""Switching a table to another kind, without tripping on the keys of the old one."""

import logging
import math
from collections.abc import Mapping
from typing import Any, get_args

from lapcraft.io.schema import Schema, plain_key
from lapcraft.io.settings import Document
from lapcraft.learn.recipes.recipe import Recipe
from lapcraft.model.cars.load import AUTOMATIC
from lapcraft.model.cars.presets import PRESETS, preset_for

CHOOSERS = {"optimiser": "kind", "driver": "kind", "car": "model"}
"""The tables that come in kinds, and the key of each that says which."""

_log = logging.getLogger("lapcraft")


def schemas_of(table: str) -> dict[str, type[Schema]]:
    """By kind. The first is the default."""
    annotation = Recipe.model_fields[table].annotation
    schemas: Any = get_args(annotation) or [annotation]
    return {schema.model_fields[CHOOSERS[table]].default: schema for schema in schemas}


def kind_in(table: str, keys: Any) -> str | None:
    """The kind that a table names, itself or through a car's preset."""
    if not isinstance(keys, Mapping):
        return None
    if table == "car" and "model" not in keys and "preset" in keys:
        return _model_of(_plain(keys["preset"]))
    return _plain(keys[CHOOSERS[table]]) if CHOOSERS[table] in keys else None


def _plain(choice: object) -> str:
    return str(choice).strip().lower()


def switch_kind(document: Document, table: str, kind: str | None) -> list[str]:
    """Keep of a table what `kind` shares with its old kind. Returns the names that had to go."""
    schemas, old = schemas_of(table), document.get(table, {})
    if kind not in schemas or not isinstance(old, dict):
        return []  # Whatever is wrong is reported when the recipe is parsed.
    if kind == (kind_in(table, old) or next(iter(schemas))):
        return []
    shared = {*schemas[kind].model_fields, "preset"}
    # No two kinds of driver mean the same by a key.
    kept = {key: value for key, value in old.items() if key in shared and table != "driver"}
    document[table] = kept | {CHOOSERS[table]: kind}
    if table == "car":
        document[table].setdefault("preset", _nearest_preset(kind, old))
        document[table].pop("spread", None)
    if table == "driver" and isinstance(trials := document.get("trials"), dict):
        trials.pop("wall_cost", None)  # Only an ace can rehearse with no walls.
    gone = _drop_strays(document, table, shared)
    genes = document.get("genes", [])
    evolves = not isinstance(genes, list) or any(_name(g).startswith("driver.") for g in genes)
    if table == "driver" and not evolves:
        document["genes"] = [*_usual_genes(schemas[kind]), *genes]
    return gone


def _usual_genes(kind: Any) -> list[Document]:
    return [
        {"name": f"driver.{key}", "low": low, "high": high, "unit": unit, "spread": spread}
        for key, low, high, unit, spread in kind.GENES
    ]


def _drop_strays(document: Document, table: str, keys: set[str]) -> list[str]:
    def stray(name: str) -> bool:
        home, key, *_ = *plain_key(name).split("."), ""
        return home == table and key not in keys

    gone = []
    for key in ("genes", "randomised"):
        if isinstance(entries := document.get(key), list):
            gone += [_name(entry) for entry in entries if stray(_name(entry))]
            document[key] = [entry for entry in entries if not stray(_name(entry))]
    for stage in _tables(document.get("schedule"), "stages"):
        if isinstance(settings := stage.get("settings"), dict):
            gone += filter(stray, settings)
            stage["settings"] = {key: value for key, value in settings.items() if not stray(key)}
    return gone


def _tables(table: Any, key: str) -> list[Document]:
    """Those in a list of a table that has yet to be checked."""
    entries = table.get(key) if isinstance(table, dict) else None
    return [each for each in entries if isinstance(each, dict)] if isinstance(entries, list) else []


def _name(entry: Any) -> str:
    return plain_key(str(entry.get("name", ""))) if isinstance(entry, dict) else ""


def switch_by_settings(document: Document, settings: Mapping[str, Any]) -> None:
    """Make the switches that `--set` asks for, so that the new kinds' keys can be set too."""
    for table, chooser in CHOOSERS.items():
        named = {
            key: settings[f"{table}.{key}"]
            for key in (chooser, "preset")
            if f"{table}.{key}" in settings
        }
        kind = kind_in(table, named or settings.get(table))
        if gone := switch_kind(document, table, kind):
            _log.info("Left out, as the %s %s has none: %s.", kind, table, ", ".join(gone))


def with_model(car: Document, road_width_m: float) -> Document:
    """A car's table. If its preset is of another model, that gives only the sensors."""
    model, name = kind_in("car", car), _plain(car.get("preset", ""))
    name = preset_for(road_width_m) if name == AUTOMATIC else name
    if name not in PRESETS or model not in schemas_of("car") or model == _model_of(name):
        return car
    sensors = {key: PRESETS[name][key] for key in ("rays", "gauges")}
    return sensors | car | {"preset": _nearest_preset(model, PRESETS[name] | car)}


def _model_of(preset: str) -> str:
    return str(PRESETS.get(preset, {}).get("model", next(iter(schemas_of("car")))))


def _nearest_preset(model: str, car: Document) -> str:
    """Of that model, in size."""
    width_m = car.get("width_m")
    width_m = width_m if isinstance(width_m, int | float) and width_m > 0 else 1.0
    presets = [name for name in PRESETS if _model_of(name) == model]
    return min(presets, key=lambda name: abs(math.log(PRESETS[name]["width_m"] / width_m)))
