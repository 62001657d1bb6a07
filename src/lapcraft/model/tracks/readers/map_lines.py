"""From the lines in a map or a logger's file to a Track: along one of them, or between two."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks import gps
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.border_names import paired_or_alone, side_named
from lapcraft.model.tracks.readers.choice import CandidateLine, choose
from lapcraft.model.tracks.track import Floats, Track

_LENGTH_TOLERANCE = 0.05
_SLIVER_DEG = 5e-5
"""A face with less area than this for its outline is the gap between two laps."""
_ALIKE = 0.6
"""A road's shorter border is at least this share of the longest line."""


class MapLine(NamedTuple):
    degrees: Floats
    """(n, 2) longitudes and latitudes."""
    names: tuple[str, ...] = ()
    """All that the file calls it, the best first."""
    stated_m: float | None = None
    """Its length, if the file gives one."""
    notes: tuple[str, ...] = ()
    """What the reader guessed or left out."""


def read_map(path: Path, lines_in: Callable[[Path], list[MapLine]], options: TrackOptions) -> Track:
    """`lines_in` gives a file's lines, of which there is at least one."""
    lines = lines_in(path)
    lengths = [gps.length_m(line.degrees) for line in lines]
    if options.pick is not None:
        return _along(path, lines, lengths, options)
    borders, named = _borders(lines, lengths)
    if borders and (track := _between(path, borders, options)):
        called = " and ".join(f'"{line.names[0][:40]}"' for line in borders if line.names)
        guess = (
            f"Took {called if named else 'the two longest lines, which run side by side,'} for "
            "the road's borders. Pass --pick with a name or number to drive along one line."
        )
        return replace(track, guesses=(guess, *track.guesses))
    track = paired_or_alone(
        path,
        lambda files: _between(path, [_longest(lines_in(file)) for file in files], options),
        lambda: _along(path, lines, lengths, options),
    )
    apart = "Two lines are named as borders, but they do not run side by side."
    return replace(track, warnings=(apart,) * named + track.warnings)


def _along(path: Path, lines: list[MapLine], lengths: list[float], options: TrackOptions) -> Track:
    candidates = [
        CandidateLine(line.names, length) for line, length in zip(lines, lengths, strict=True)
    ]
    index, guesses = choose(candidates, options.pick, path)
    line = lines[index]
    name = line.names[0][:100] if line.names and len(lines) > 1 else path.stem
    track = gps.track_from_degrees(name, line.degrees, options, path)
    warnings = [] if options.scale or options.length_m else _length_warning(track, line.stated_m)
    return replace(
        track,
        guesses=(*line.notes, *guesses, *track.guesses),
        warnings=(*warnings, *track.warnings),
    )


def _borders(lines: list[MapLine], lengths: list[float]) -> tuple[list[MapLine], bool]:
    """The two lines that may be the road's borders, if there are two; and whether names say so."""
    sides: tuple[list[MapLine], list[MapLine]] = [], []
    for line in lines:
        for side in [side for side in map(side_named, line.names) if side is not None][:1]:
            sides[side].append(line)
    least_m = _ALIKE * max(lengths)
    if all(sides):
        borders = [
            side[0]._replace(degrees=max(joined([each.degrees for each in side]), key=gps.length_m))
            for side in sides
        ]
        if min(gps.length_m(border.degrees) for border in borders) >= least_m:
            return borders, True
    longest = sorted(np.argsort(lengths)[-2:])
    alike = len(lines) > 1 and min(lengths[index] for index in longest) >= least_m
    return [lines[index] for index in longest if alike], False


def _between(path: Path, borders: list[MapLine], options: TrackOptions) -> Track | None:
    try:
        return gps.track_between_degrees(path.stem, [b.degrees for b in borders], options, path)
    except InputError:  # The reading of one line says what is wrong, if that is the line at fault.
        return None


def _longest(lines: list[MapLine]) -> MapLine:
    return max(lines, key=lambda line: gps.length_m(line.degrees))


def joined(parts: list[Floats]) -> list[Floats]:
    """Lines that end where the next begins, as one."""
    if len(parts) < 2:
        return parts
    merged = shapely.line_merge(shapely.MultiLineString(parts), directed=True)
    if shapely.get_num_geometries(merged) > 1:
        merged = min(merged, shapely.line_merge(merged), key=shapely.get_num_geometries)
    lines = [shapely.get_coordinates(part) for part in shapely.get_parts(merged)]
    return [_begun_at(line, parts[0][0]) for line in lines] if len(lines) < len(parts) else parts


def _begun_at(line: Floats, first: Floats) -> Floats:
    at = np.flatnonzero((line == first).all(axis=1))
    if not len(at) or not np.array_equal(line[0], line[-1]):
        return line
    return np.vstack([line[at[0] : -1], line[: at[0] + 1]])


def circuits_in_pieces(lines: list[MapLine]) -> list[MapLine]:
    """What several features make together, as in OpenStreetMap, where each bend is a way."""
    pieces = [line for line, *_ in lines if not np.array_equal(line[0], line[-1])]
    whole = joined(pieces)
    if len(whole) > 1:
        # A pit lane or a short cut forks the line; the outline of the faces goes round it all.
        faces = shapely.union_all(shapely.get_parts(shapely.polygonize(_shapes(pieces))))
        outlines = (shapely.Polygon(face.exterior) for face in shapely.get_parts(faces))
        rings = [shapely.get_coordinates(o) for o in outlines if o.area > _SLIVER_DEG * o.length]
        steps = {(*a, *b) for line in pieces for a, b in pairwise(line)}
        whole = [r if (*r[0], *r[1]) in steps else r[::-1] for r in rings] or whole
    known = {line.tobytes() for line in pieces}
    return [MapLine(line) for line in whole if line.tobytes() not in known]


def _shapes(lines: list[Floats]) -> Any:
    return shapely.get_parts(shapely.union_all([shapely.LineString(line) for line in lines]))


def _length_warning(track: Track, stated_m: float | None) -> list[str]:
    if stated_m is None or abs(track.length_m / stated_m - 1) <= _LENGTH_TOLERANCE:
        return []
    return [
        f"The line is {track.length_m:,.0f} m long, but the file gives its length as "
        f"{stated_m:,g}. Check that longitude comes before latitude, or pass --length-m."
    ]
