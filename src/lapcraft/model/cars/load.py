"""Cars from presets and from users' TOML files."""

import copy
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ConfigDict, RootModel

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.schema import parse, without_format
from lapcraft.io.settings import merged
from lapcraft.io.toml_files import read_toml
from lapcraft.model.cars.models import AnyModel, Car
from lapcraft.model.cars.presets import PRESETS, preset_for

FORMAT, VERSION = "lapcraft-car", 1
AUTOMATIC = "auto"

CarSource: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any]"
"""A preset's name, a TOML file, or a table like that file's."""

_log = logging.getLogger("lapcraft")


class _AnyCar(RootModel[Car]):
    model_config = ConfigDict(defer_build=True)


def car_table(source: CarSource) -> dict[str, Any]:
    """A car as a recipe's `[car]` table: any of its figures, and a `preset` for the rest."""
    if isinstance(source, Mapping):
        return merged({}, source)
    text = os.fspath(source)
    path = Path(text)
    exists = os.path.exists(text)  # noqa: PTH110 (Path's raises for a name that is too long.)
    if text.strip().lower() in (*PRESETS, AUTOMATIC) or not (path.suffix or exists):
        return {"preset": text}
    table = without_format(read_toml(path), FORMAT, VERSION, path)
    if table.keys() == {"car"} and isinstance(table["car"], dict):
        table = table["car"]
    table = {"name": path.stem, **table}
    build_car(table, None, path)  # So that a fault is reported against this file.
    return table


def build_car(table: Mapping[str, Any], road_width_m: float | None, source: object) -> AnyModel:
    """The car that a table describes, on a road of this width if it is known."""
    figures = dict(table)
    if "preset" in figures:
        name = str(figures.pop("preset")).strip().lower()
        if name == AUTOMATIC:
            name = preset_for(road_width_m or float("inf"))
            if road_width_m:
                _log.info(
                    "Car: %s, to suit a road %.3g m wide (--car chooses).", name, road_width_m
                )
        if name not in PRESETS:
            raise InputError(f'{source}: there is no car "{name}". {suggest(name, PRESETS)}')
        figures = merged(copy.deepcopy(PRESETS[name]), figures)
    return parse(_AnyCar, figures, source).root
