"""GeoJSON (RFC 7946): a line or polygon of longitudes and latitudes is the centre line."""

import reprlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_json
from lapcraft.model.tracks import gps, limits
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.choice import CandidateLine, choose
from lapcraft.model.tracks.track import Floats, Track

_DEPTHS = {"linestring": 0, "multilinestring": 1, "polygon": 1, "multipolygon": 2}
"""How many lists lie around each line."""
_NAME_KEYS = ("name", "title", "id", "location")
_LENGTH_TOLERANCE = 0.05

_Properties = dict[str, Any]


def read(path: Path, options: TrackOptions) -> Track:
    lines: list[tuple[Floats, _Properties]] = []
    others: Counter[str] = Counter()
    for number, (geometry, properties) in enumerate(_geometries(read_json(path)), start=1):
        kind = str(geometry.get("type"))
        if kind.lower() in _DEPTHS:
            source = f"{path}, geometry {number}"
            parts = _lines(geometry.get("coordinates"), _DEPTHS[kind.lower()], source)
            lines += [(line, properties) for line in _joined(parts)]
        else:
            others[kind[:30]] += 1
    if not lines:
        found = ", ".join(f"{count} of type {kind}" for kind, count in others.most_common(3))
        raise InputError(
            f"{path}: has no line to drive along; its geometries are: {found or 'none'}. "
            "Give a file with the circuit as a LineString."
        )
    lines += _circuits_in_pieces(lines)
    candidates = [
        CandidateLine(_names(properties), gps.length_m(line)) for line, properties in lines
    ]
    index, guesses = choose(candidates, options.pick, path)
    line, properties = lines[index]
    names = candidates[index].names
    name = names[0][:100] if names and len(lines) > 1 else path.stem
    track = gps.track_from_degrees(name, line, options, path)
    warnings = [] if options.scale or options.length_m else _length_warning(track, properties)
    return replace(track, guesses=(*guesses, *track.guesses), warnings=(*warnings, *track.warnings))


def _geometries(document: Any) -> Iterator[tuple[_Properties, _Properties]]:
    """Each geometry in file order, with its feature's properties under lower-case keys."""
    waiting: list[tuple[Any, _Properties]] = [(document, {})]
    while waiting:
        node, properties = waiting.pop()
        if isinstance(node, list):
            waiting += [(item, properties) for item in reversed(node)]
        elif isinstance(node, dict):
            node = _lowered(node)
            if "geometry" in node:
                own = {"id": node.get("id"), **_lowered(node.get("properties"))}
                waiting.append((node["geometry"], own))
            elif "features" in node or "geometries" in node:
                waiting.append((node.get("features") or node.get("geometries"), properties))
            elif "type" in node:
                yield node, properties


def _lowered(node: Any) -> _Properties:
    return {key.lower(): value for key, value in node.items()} if isinstance(node, dict) else {}


def _lines(coordinates: Any, depth: int, source: str) -> list[Floats]:
    if not isinstance(coordinates, list):
        raise InputError(f'{source}: "coordinates" is not a list of points. Export it again.')
    if depth:
        return [line for part in coordinates for line in _lines(part, depth - 1, source)]
    limits.check_point_count(len(coordinates), source)
    rows = [_position(point, source, number) for number, point in enumerate(coordinates, start=1)]
    return [np.array(rows)] if len(set(rows)) > 1 else []


def _position(point: Any, source: str, number: int) -> tuple[float, float]:
    try:
        if isinstance(point, list) and bool not in map(type, point):
            longitude, latitude = map(float, point[:2])
            if abs(longitude) <= 360 and abs(latitude) <= 90:
                return longitude, latitude
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"{source}, point {number}: got {reprlib.repr(point)}; expected [longitude, latitude] in "
        "degrees, such as [9.281, 45.619]. Fix it, or export the file in WGS 84."
    )


def _joined(parts: list[Floats]) -> list[Floats]:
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


def _circuits_in_pieces(
    lines: list[tuple[Floats, _Properties]],
) -> list[tuple[Floats, _Properties]]:
    """What several features make together, as in OpenStreetMap, where each bend is a way."""
    pieces = [line for line, _ in lines if not np.array_equal(line[0], line[-1])]
    joined = _joined(pieces)
    if len(joined) > 1:
        # A pit lane or a short cut forks the line; the outline of the faces goes round it all.
        faces = shapely.union_all(shapely.get_parts(shapely.polygonize(_shapes(pieces))))
        rings = [shapely.get_coordinates(face.exterior) for face in shapely.get_parts(faces)]
        steps = {(*a, *b) for line in pieces for a, b in pairwise(line)}
        joined = [r if (*r[0], *r[1]) in steps else r[::-1] for r in rings] or joined
    known = {line.tobytes() for line in pieces}
    return [(line, {}) for line in joined if line.tobytes() not in known]


def _shapes(lines: list[Floats]) -> Any:
    return shapely.get_parts(shapely.union_all([shapely.LineString(line) for line in lines]))


def _names(properties: _Properties) -> tuple[str, ...]:
    values = (properties.get(key) for key in _NAME_KEYS)
    return tuple(" ".join(value.split()) for value in values if isinstance(value, str) and value)


def _length_warning(track: Track, properties: _Properties) -> list[str]:
    stated = properties.get("length")
    if not isinstance(stated, int | float) or not 100 <= stated <= limits.MAX_LENGTH_M:
        return []
    if abs(track.length_m / stated - 1) <= _LENGTH_TOLERANCE:
        return []
    return [
        f"The line is {track.length_m:,.0f} m long, but the file gives its length as {stated:,g}. "
        "Check that longitude comes before latitude, or pass --length-m."
    ]
