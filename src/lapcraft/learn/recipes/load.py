"""From a recipe's name or file, and a user's changes, to a complete recipe and its tracks."""

import contextlib
import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source
from lapcraft.io.schema import parse, plain_key
from lapcraft.io.settings import Document, merged
from lapcraft.learn.evolution.gene import WEIGHTS, Gene
from lapcraft.learn.recipes import builtin
from lapcraft.learn.recipes.kinds import kind_in, switch_by_settings, with_model
from lapcraft.learn.recipes.other_car import (
    compare_frames,
    limit_taper,
    seeing_others,
    suit_reflexes,
)
from lapcraft.learn.recipes.read import read_recipe
from lapcraft.learn.recipes.recipe import GOAL_KEYS, MAX_TRACKS, TRACK_LISTS, Recipe, with_defaults
from lapcraft.learn.recipes.tracks import TrackSources, load_tracks, without_held_out
from lapcraft.model.cars.load import AUTOMATIC, CarSource, build_car, car_table
from lapcraft.model.drivers.driver import Driver, apply_driver_settings
from lapcraft.model.tracks.track import Track

_FINE_SIGMA = 0.05
"""The first spread around a driver that can already drive."""
_LARGEST_WEIGHT = 1e6

_log = logging.getLogger("lapcraft")


class Job(NamedTuple):
    recipe: Recipe
    tracks: tuple[Track, ...]
    held_out: tuple[Track, ...]
    file: str | None = None
    """What an error calls the recipe, unless that is a built-in one."""
    other_car: bool = False
    """The user replaced the recipe's car, so its built-in opponents drive the new one too."""


def load_job(
    recipe: Source = builtin.DEFAULT,
    tracks: TrackSources | None = None,
    car: "CarSource | None" = None,
    settings: Mapping[str, Any] | None = None,
    track_options: Mapping[str, Any] | None = None,
    *,
    held_out: TrackSources | None = None,
    start_from: Driver | None = None,
) -> Job:
    """The tracks, car and driver replace the recipe's. `settings` is applied last."""
    document, source, borrowed_taper = read_recipe(recipe)
    changes = {plain_key(key): value for key, value in (settings or {}).items()}

    # The tracks come first, since the car may be chosen to suit them.
    loaded, spared = (
        load_tracks(key, given, document, changes, track_options or {}, source)
        for key, given in zip(TRACK_LISTS, (tracks, held_out), strict=True)
    )
    if not loaded:
        raise InputError(f"{source}: 0 tracks. Name 1 to {MAX_TRACKS}, with --track.")
    if any(key.split(".")[0] in TRACK_LISTS for key in changes):
        raise InputError(
            "Choose tracks with --track, and change them with flags such as --width-m."
        )
    loaded = without_held_out(loaded, spared, document)

    if start_from:
        if car is not None:
            raise InputError("--from brings its own car. Change that with --set, and not --car.")
        own = start_from.model_dump(mode="json", exclude={"rules"})
        switch_by_settings(document, own)
        document.update(own)
        # A rehearsal's steps are small already, and on a new track its notes start from nothing.
        if kind_in("optimiser", document.get("optimiser")) != "rehearsal":
            document = merged(document, {"optimiser": {"sigma": _FINE_SIGMA}})
            if isinstance(least := document["optimiser"].get("least_sigma"), int | float):
                document["optimiser"]["least_sigma"] = min(least, _FINE_SIGMA)
        _make_room(document.get("genes"), own["driver"].get("weights", ()))
    if isinstance(changes.get("car"), str):
        car = changes.pop("car")
    written_car = document.get("car")
    if car is not None:
        table = car_table(car)
        switch_by_settings(document, {"car": table})
        document["car"] = table
    document.setdefault("car", {"preset": AUTOMATIC})
    switch_by_settings(document, changes)
    if "car.preset" in changes:
        document["car"]["preset"], borrowed_taper = changes.pop("car.preset"), True
    narrowest_m = min(track.width_min_m for track in loaded)
    table = with_model(document["car"], narrowest_m)
    document["car"] = build_car(table, narrowest_m, f"{source}, car" if car is None else "--car")
    if car is not None:
        document["car"] = seeing_others(document["car"], written_car, narrowest_m)
    if kind_in("driver", document.get("driver")) == "ace" and not start_from:
        suit_reflexes(document, changes, other_car=car is not None)
    compare_frames(document["car"], loaded)
    borrowed_taper = (borrowed_taper and not start_from) or car is not None
    if borrowed_taper and "driver.steering_taper" not in changes:
        limit_taper(document.get("driver"), document["car"])
    file = None if source in builtin.FILES else source
    return Job(_complete(document, changes, source), loaded, spared, file, car is not None)


def _make_room(genes: Any, weights: Sequence[float]) -> None:
    """Widen the bounds of the weights if they would clip the driver that a run starts from."""
    for entry in genes if weights and isinstance(genes, list) else ():
        with contextlib.suppress(ValidationError):  # It is reported when the recipe is parsed.
            gene = Gene.model_validate(entry)
            inside = gene.low <= min(weights) and max(weights) <= gene.high
            if gene.key == WEIGHTS and not gene.relative and not inside:
                reach = min(2 * max(map(abs, weights)), _LARGEST_WEIGHT)
                half = (gene.high - gene.low) / 2
                steps = {"unit": gene.unit or half, "spread": gene.spread or half}
                bounds = {"low": min(gene.low, -reach), "high": max(gene.high, reach)}
                genes[genes.index(entry)] = gene.model_dump(exclude_none=True) | steps | bounds
                _log.info("The weights may reach ±%.3g, since this driver's are large.", reach)


def _complete(document: Document, changes: Document, source: str) -> Recipe:
    if not changes:
        return parse(Recipe, document, source)
    changed = with_defaults(document, source)
    if changes.keys() & GOAL_KEYS:
        changed.update(dict.fromkeys(GOAL_KEYS, 0))
    apply_driver_settings(changed, changes)
    return parse(Recipe, changed, f"{source} with these settings")
