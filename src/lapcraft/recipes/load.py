"""From a recipe's name or file, and a user's changes, to a complete recipe and its tracks."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from lapcraft.cars.load import AUTOMATIC, CarSource, build_car, car_table
from lapcraft.errors import InputError
from lapcraft.files import Source
from lapcraft.recipes import builtin
from lapcraft.recipes.read import read_recipe, track_entries
from lapcraft.recipes.recipe import GOAL_KEYS, MAX_TRACKS, Recipe, with_defaults
from lapcraft.schema import parse, plain_key
from lapcraft.settings import Document, apply_settings
from lapcraft.tracks.load import load_track
from lapcraft.tracks.track import Track

TrackSource: TypeAlias = Source | Track
TrackSources: TypeAlias = TrackSource | Sequence[TrackSource]

_log = logging.getLogger("lapcraft")


class Job(NamedTuple):
    recipe: Recipe
    tracks: tuple[Track, ...]


def load_job(
    recipe: Source = builtin.DEFAULT,
    tracks: TrackSources | None = None,
    car: "CarSource | None" = None,
    settings: Mapping[str, Any] | None = None,
    track_options: Mapping[str, Any] | None = None,
) -> Job:
    """`tracks` and `car` replace the recipe's. `settings` has dotted keys, and is applied last."""
    document, source = read_recipe(recipe)
    changes = {plain_key(key): value for key, value in (settings or {}).items()}

    # The tracks come first, since the car may be chosen to suit them.
    chosen: list[tuple[TrackSource, dict[str, Any]]]
    if tracks is None:
        named = track_entries(changes.pop("tracks", document.get("tracks", [])), source)
        chosen = [(entry.source, entry.options()) for entry in named]
    elif isinstance(tracks, Sequence) and not isinstance(tracks, str):
        chosen = [(each, {}) for each in tracks]
    else:
        chosen = [(tracks, {})]
    if not 1 <= len(chosen) <= MAX_TRACKS:
        raise InputError(f"{source}: {len(chosen)} tracks. Name 1 to {MAX_TRACKS}, with --track.")
    if any(key.split(".")[0] == "tracks" for key in changes):
        raise InputError(
            "Choose tracks with --track, and change them with flags such as --width-m."
        )
    chosen = [(each, {**options, **(track_options or {})}) for each, options in chosen]
    loaded = tuple(load_track(each, **options) for each, options in chosen)
    document["tracks"] = [
        {"source": each.name if isinstance(each, Track) else os.fspath(each), **options}
        for each, options in chosen
    ]

    if isinstance(changes.get("car"), str):
        car = changes.pop("car")
    table = document.get("car", {"preset": AUTOMATIC}) if car is None else car_table(car)
    if "car.preset" in changes:
        table["preset"] = changes.pop("car.preset")
    narrowest_m = min(track.width_min_m for track in loaded)
    document["car"] = build_car(table, narrowest_m, f"{source}, car" if car is None else "--car")
    return Job(_complete(document, changes, source), loaded)


def _complete(document: Document, changes: Document, source: str) -> Recipe:
    if not changes:
        return parse(Recipe, document, source)
    changed = with_defaults(document, source)
    if changes.keys() & GOAL_KEYS:
        changed.update(dict.fromkeys(GOAL_KEYS, 0))
    apply_settings(changed, changes)
    return parse(Recipe, changed, f"{source} with these settings")


def announce(track: Track) -> None:
    """Tell the user what was guessed about a track, and what looks wrong with it."""
    for guess in track.guesses:
        _log.info("%s: %s", track.name, guess)
    for warning in track.warnings:
        _log.warning("%s: %s", track.name, warning)
