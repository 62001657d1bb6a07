"""From a recipe's name or file, and a user's changes, to a complete recipe and its tracks."""

import contextlib
import logging
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from pydantic import ValidationError

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, as_path
from lapcraft.io.schema import parse, plain_key
from lapcraft.io.settings import Document, apply_settings, merged
from lapcraft.learn.evolution.gene import WEIGHTS, Gene
from lapcraft.learn.recipes import builtin
from lapcraft.learn.recipes.kinds import switch_by_settings, with_model
from lapcraft.learn.recipes.read import read_recipe, track_entries
from lapcraft.learn.recipes.recipe import GOAL_KEYS, MAX_TRACKS, TRACK_LISTS, Recipe, with_defaults
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.load import AUTOMATIC, CarSource, build_car, car_table
from lapcraft.model.cars.resize import resized
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.folders import track_files
from lapcraft.model.tracks.load import builtin_name, load_track
from lapcraft.model.tracks.track import Track

TrackSource: TypeAlias = Source | Track
TrackSources: TypeAlias = TrackSource | Sequence[TrackSource]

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
        _load_tracks(key, given, document, changes, track_options or {}, source)
        for key, given in zip(TRACK_LISTS, (tracks, held_out), strict=True)
    )
    if not loaded:
        raise InputError(f"{source}: 0 tracks. Name 1 to {MAX_TRACKS}, with --track.")
    if any(key.split(".")[0] in TRACK_LISTS for key in changes):
        raise InputError(
            "Choose tracks with --track, and change them with flags such as --width-m."
        )
    loaded = _without(loaded, spared, document)

    if start_from:
        if car is not None:
            raise InputError("--from brings its own car. Change that with --set, and not --car.")
        own = start_from.model_dump(mode="json", exclude={"rules"})
        switch_by_settings(document, own)
        document.update(own)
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
        document["car"] = _seeing_others(document["car"], written_car, narrowest_m)
    _compare_frames(document["car"], loaded)
    borrowed_taper = (borrowed_taper and not start_from) or car is not None
    if borrowed_taper and "driver.steering_taper" not in changes:
        _limit_taper(document.get("driver"), document["car"])
    file = None if source in builtin.FILES else source
    return Job(_complete(document, changes, source), loaded, spared, file, car is not None)


def _seeing_others(car: Body, written: Any, road_width_m: float) -> Body:
    """A recipe that has fans for other cars alone needs them in any car, at that car's size."""
    fans = written.get("rays") if isinstance(written, dict) else None
    needed = any(isinstance(f, dict) and f.get("sees") == "bodies" for f in fans or ())
    if not needed or any(fan.sees == "bodies" for fan in car.rays):
        return car
    own = build_car(with_model(written, road_width_m), road_width_m, "the recipe's car")
    scaled = resized(own, car.length_m / own.length_m).rays
    walls = [fan.model_copy(update={"sees": "walls"}) for fan in car.rays]
    # Stages and genes name a fan by its place, so the recipe's keep theirs.
    rays = [walls.pop(0) if walls and fan.sees != "bodies" else fan for fan in scaled]
    return car.model_copy(update={"rays": (*rays, *walls)})


def _limit_taper(driver: Any, car: Body) -> None:
    """A recipe's taper suits its own car. It must leave another the steering to use its grip."""
    taper = driver.get("steering_taper") if isinstance(driver, dict) else None
    top_mps = car.top_speed_mps
    most = round(max(car.curvature_radpm(top_mps) * top_mps**2 / car.cornering_mps2 - 1, 0.0), 2)
    if isinstance(taper, int | float) and taper > 2 * most:
        driver["steering_taper"] = most
        _log.info("driver.steering_taper is %g, since this car needs its steering at speed.", most)


def _compare_frames(car: Body, tracks: Sequence[Track]) -> None:
    """A car and a track from one game are the wrong size for each other unless read alike."""
    if car.game and car.game.from_track:
        return
    for track in tracks:
        scale, upward = track.frame.scale
        drawn = track.frame.game or upward < 0  # In a picture, y grows downward.
        if car.game and drawn and abs(scale / car.game.scale - 1) > 0.01:
            _log.warning(
                "%s was read at %.4g m to a unit, but the car was fitted at %.4g. If they are from "
                "one game, pass --scale %g --axes %s.",
                *(track.name, scale, car.game.scale, car.game.scale, car.game.axes),
            )
            return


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


def _load_tracks(
    key: str,
    given: TrackSources | None,
    document: Document,
    changes: Document,
    track_options: Mapping[str, Any],
    source: str,
) -> tuple[Track, ...]:
    """Load one of the recipe's lists of tracks, and set it in `document` to what was loaded."""
    named: list[tuple[TrackSource, dict[str, Any]]]
    if given is None:
        entries = track_entries(changes.pop(key, document.get(key, [])), source)
        named = [(entry.source, entry.options()) for entry in entries]
    elif isinstance(given, Sequence) and not isinstance(given, str):
        named = [(each, {}) for each in given]
    else:
        named = [(given, {})]
    chosen = [
        (file, {**options, **track_options})
        for each, options in named
        for file in track_sources(each)
    ]
    if len(chosen) > MAX_TRACKS:
        raise InputError(f"{source}: {len(chosen)} tracks. Name 1 to {MAX_TRACKS}, with --track.")
    tracks = tuple(shared_track(each, **options) for each, options in chosen)
    document[key] = [
        {"source": each.name if isinstance(each, Track) else os.fspath(each), **options}
        for each, options in chosen
    ]
    return tracks


def shared_track(source: TrackSource, **options: Any) -> Track:
    """As `load_track`, but a built-in one is loaded, and so indexed, only once."""
    name = None if options else builtin_name(source)
    return _builtin_track(name) if name else load_track(source, **options)


_builtin_track = cache(load_track)


def track_sources(source: TrackSource) -> Sequence[TrackSource]:
    """A folder's tracks, or else the one."""
    if not isinstance(source, str | os.PathLike) or builtin_name(source) or source == "":
        return [source]
    return track_files(as_path(source)) if as_path(source).is_dir() else [source]


def _without(
    tracks: tuple[Track, ...], held_out: tuple[Track, ...], document: Document
) -> tuple[Track, ...]:
    """A track that is held out is not trained on, even if it is in a folder that is."""
    spared = {track.route.points.tobytes() for track in held_out}
    kept = [at for at, track in enumerate(tracks) if track.route.points.tobytes() not in spared]
    if not kept:
        raise InputError("Every track is held out. Name another to train on, with --track.")
    document["tracks"] = [document["tracks"][at] for at in kept]
    return tuple(tracks[at] for at in kept)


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
