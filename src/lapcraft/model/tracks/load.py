"""The one way in to a track, whatever it comes from."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.schema import parse
from lapcraft.model.tracks import builtin
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.placing import start_near
from lapcraft.model.tracks.readers import read_track
from lapcraft.model.tracks.surfaces import GRASS, coloured_surfaces, surface_from_text
from lapcraft.model.tracks.track import Track
from lapcraft.model.tracks.transform import reverse, with_fixed_walls


def load_track(source: str | os.PathLike[str] | Track, **options: Any) -> Track:
    """A track from a built-in name, a file or "random:SEED". A Track is passed through.

    The options are `width_m`, `closed`, `crossing` ("bridge" or "flat"), `reverse`, `scale`,
    `length_m`, `start` and `road` (each an x and y in the file's coordinates), `pick`, `axes`,
    `side_roads`, `edges` ("walls" or "open"), `off_road` and `surfaces`. Whatever had to be guessed
    is in the result's `guesses`.
    """
    chosen = parse(TrackOptions, options, "Track options")
    track = _with_surfaces(_load(source, chosen), chosen)
    settled = set()
    if chosen.reverse:
        track = reverse(track)
        settled.add("--reverse")
    if chosen.start is not None:
        track = start_near(track, track.frame.from_file(np.array(chosen.start)))
        settled.add("--start")
    return _without_guesses(track, settled) if settled else track


def _with_surfaces(track: Track, options: TrackOptions) -> Track:
    if options.surfaces and any(coloured_surfaces(options.surfaces).values()) and not track.patches:
        raise InputError(
            f"{track.name}: --surfaces names colours, and only a painted picture has any. Leave "
            'it out, and list "patches" in a track file.'
        )
    if options.off_road:
        return replace(track, off_road=surface_from_text(options.off_road))
    if options.edges is None or (options.edges == "open") == bool(track.off_road):
        return track
    return replace(track, off_road=GRASS if options.edges == "open" else None)


def _without_guesses(track: Track, flags: set[str]) -> Track:
    """Drop the guesses that these flags have overridden."""
    named = [(guess, set(re.findall(r"--[a-z-]+", guess))) for guess in track.guesses]
    return replace(track, guesses=tuple(guess for guess, its in named if not its or its - flags))


def builtin_name(source: object) -> str | None:
    """The built-in track that `source` names, if any. A file of that name is `./name`."""
    name = source.strip().lower() if isinstance(source, str) else None
    return name if name in builtin.NAMES else None


def random_seed(source: object) -> int | None:
    """The seed that `source` names as `random:SEED`, if it has that form."""
    match = re.fullmatch(r"\s*random:(.*)", source, re.I | re.S) if type(source) is str else None
    if match is None:
        return None
    if not re.fullmatch(r"[0-9]{1,18}", match[1].strip()):
        raise InputError(f'"{source}": expected a whole number as the seed, such as random:7.')
    return int(match[1])


def _load(source: str | os.PathLike[str] | Track, options: TrackOptions) -> Track:
    if isinstance(source, Track):
        return with_fixed_walls(source, options, source.name)
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Expected a track's name, a path or a Track; got {type(source).__name__}."
        )
    if name := builtin_name(source):
        return builtin.DESIGNS[name].build(name, options)
    if (seed := random_seed(source)) is not None:
        return _generated(seed, options, str(source))
    text = os.fspath(source)
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path's raises on an unknown user)
    if not text.strip() or (path.name == text and not path.suffix and not os.path.lexists(path)):
        raise InputError(
            f'No file or built-in track is called "{text}". {suggest(text, builtin.NAMES)}',
            code="not_found",
        )
    return read_track(path, options)


def _generated(seed: int, options: TrackOptions, source: str) -> Track:
    from lapcraft.model.tracks.generator import generate_track

    if options.scale is not None:
        track = generate_track(seed, width_m=options.width_m and options.width_m / options.scale)
    else:
        track = generate_track(seed, length_m=options.length_m, width_m=options.width_m)
    rest = options.model_copy(update={"length_m": None, "width_m": None})
    return with_fixed_walls(track, rest, source)
