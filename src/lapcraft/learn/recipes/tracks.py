"""Loading the tracks that a recipe or a user names."""

import logging
import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, as_path
from lapcraft.io.settings import Document
from lapcraft.learn.recipes.read import track_entries
from lapcraft.learn.recipes.recipe import MAX_TRACKS
from lapcraft.model.tracks.folders import track_files
from lapcraft.model.tracks.load import builtin_name, load_track
from lapcraft.model.tracks.track import Track

TrackSource: TypeAlias = Source | Track
TrackSources: TypeAlias = TrackSource | Sequence[TrackSource]

_log = logging.getLogger("lapcraft")
_builtin_track = cache(load_track)


def load_tracks(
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


def track_sources(source: TrackSource) -> Sequence[TrackSource]:
    """A folder's tracks, or else the one."""
    if not isinstance(source, str | os.PathLike) or builtin_name(source) or source == "":
        return [source]
    return track_files(as_path(source)) if as_path(source).is_dir() else [source]


def without_held_out(
    tracks: tuple[Track, ...], held_out: tuple[Track, ...], document: Document
) -> tuple[Track, ...]:
    """A track that is held out is not trained on, even if it is in a folder that is."""
    spared = {track.route.points.tobytes() for track in held_out}
    kept = [at for at, track in enumerate(tracks) if track.route.points.tobytes() not in spared]
    if not kept:
        raise InputError("Every track is held out. Name another to train on, with --track.")
    document["tracks"] = [document["tracks"][at] for at in kept]
    return tuple(tracks[at] for at in kept)


def announce(track: Track) -> None:
    """Tell the user what was guessed about a track, and what looks wrong with it."""
    for guess in track.guesses:
        _log.info("%s: %s", track.name, guess)
    for warning in track.warnings:
        _log.warning("%s: %s", track.name, warning)
