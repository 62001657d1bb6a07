"""GeoJSON (RFC 7946): a line or polygon of longitudes and latitudes is the centre line."""

import reprlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_json
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.map_lines import MapLine, circuits_in_pieces, joined, read_map
from lapcraft.model.tracks.track import Floats, Track

_DEPTHS = {"linestring": 0, "multilinestring": 1, "polygon": 1, "multipolygon": 2}
"""How many lists lie around each line."""
_NAME_KEYS = ("name", "title", "id", "location", "side", "role", "type", "boundary", "border")

_Properties = dict[str, Any]


def read(path: Path, options: TrackOptions) -> Track:
    return read_map(path, _lines_in, options)


def _lines_in(path: Path) -> list[MapLine]:
    lines: list[MapLine] = []
    others: Counter[str] = Counter()
    for number, (geometry, properties) in enumerate(_geometries(read_json(path)), start=1):
        kind = str(geometry.get("type"))
        if kind.lower() in _DEPTHS:
            source = f"{path}, geometry {number}"
            parts = _lines(geometry.get("coordinates"), _DEPTHS[kind.lower()], source)
            lines += [
                MapLine(line, _names(properties), _stated_m(properties)) for line in joined(parts)
            ]
        else:
            others[kind[:30]] += 1
    if not lines:
        found = ", ".join(f"{count} of type {kind}" for kind, count in others.most_common(3))
        raise InputError(
            f"{path}: has no line to drive along; its geometries are: {found or 'none'}. "
            "Give a file with the circuit as a LineString."
        )
    return lines + circuits_in_pieces(lines)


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


def _names(properties: _Properties) -> tuple[str, ...]:
    values = (properties.get(key) for key in _NAME_KEYS)
    return tuple(" ".join(value.split()) for value in values if isinstance(value, str) and value)


def _stated_m(properties: _Properties) -> float | None:
    stated = properties.get("length")
    believable = isinstance(stated, int | float) and 100 <= stated <= limits.MAX_LENGTH_M
    return stated if believable else None
