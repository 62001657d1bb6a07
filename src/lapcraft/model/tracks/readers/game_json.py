"""Walls, or a middle line with a width, in JSON as a script in a game would dump them."""

import re
import reprlib
from pathlib import Path
from typing import Any

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_json
from lapcraft.io.schema import parse
from lapcraft.io.tables import METRES_PER
from lapcraft.model.tracks.game import Scene, role_of, track_from_scene
from lapcraft.model.tracks.game_bodies import GameBody, field_name, is_size
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.json_points import LINE_KEYS, MIDDLE_KEYS, point_of, vector_of
from lapcraft.model.tracks.readers.json_spline import follow_spline
from lapcraft.model.tracks.track import Floats, Track

_EXAMPLE = '{"walls": [[[0, 0], [90, 0], …], …], "route": [[10, 10], …]}'
_LINE_EXAMPLE = '{"middle": [[0, 0], [90, 0], …], "width": 12}'
_VECTOR = re.compile(r"\(([^()]*)\)")
_KIND_KEYS = ("kind", "type", "role", "tag", "name")
_CLOSED_KEYS = ("closed", "loop", "is_closed", "isclosed")
_SEGMENT_KEYS = (("a", "b"), ("from", "to"), ("start", "end"), ("p1", "p2"))
_SOLID = ("wall", "obstacle")
_WIDTH_KEY = re.compile(r"(?:road|track)?_?(half)?_?widths?")
_DEEPEST = 8
_FEWEST_UNNAMED = 8
"""A shorter list of points, whose name says nothing, is not taken for a road."""


def read(path: Path, options: TrackOptions) -> Track:
    return track_from_dump(read_json(path), path, options)


def track_from_dump(document: Any, path: Path, options: TrackOptions) -> Track:
    """`path` only names the track and its errors, so a game may have sent the document."""
    scene = Scene(hints=path.name)
    collector = _Collector(scene, path)
    collector.visit(document, None, ())
    if scene.is_empty and len(collector.unnamed) == 1:
        # The file's only line is its road, whatever it is called.
        (keys, items), scene.warnings = collector.unnamed[0], []
        collector.visit(items, "route", keys)
        collector.route_holders = _holders(document, keys)
        scene.guesses.append(
            f'Guessed that the points under "{".".join(keys)[:80]}" are the middle of the road. '
            'If they are a wall, call them "wall".'
        )
    if scene.route is not None:
        scene.widths = None if scene.walls else collector.widths(len(scene.route))
        about = {k: v for holder, _ in collector.route_holders[::-1] for k, v in holder.items()}
        follow_spline(scene, collector.route_items, about, options.closed, path)
    if scene.is_empty:
        found = f"the keys {reprlib.repr(list(document))}" if isinstance(document, dict) else None
        raise InputError(
            f"{path}: found no walls and no route in {found or reprlib.repr(document)}. "
            f'Expected {_EXAMPLE}, {_LINE_EXAMPLE}, GeoJSON, or a "lapcraft-track" file.'
        )
    return track_from_scene(path.stem, scene, options, path)


class _Collector:
    """Walks a document, taking each list of points as what the names above it say it is."""

    def __init__(self, scene: Scene, path: Path) -> None:
        self.scene, self.path = scene, path
        self.route_items: list[Any] = []
        """The route's points as the file has them, since each may have a width and tangents."""
        self.route_holders: list[tuple[dict[str, Any], tuple[str, ...]]] = []
        """The objects that the route is in, the innermost first, each with the keys to it."""
        self.unnamed: list[tuple[tuple[str, ...], Any]] = []
        """The lists of points whose names say nothing, each with the keys to it."""

    def visit(self, node: Any, role: str | None, keys: tuple[str, ...]) -> None:
        if len(keys) > _DEEPEST:
            return
        if role == "start":
            first = node[0] if isinstance(node, list) and node and point_of(node[0]) else node
            if point := point_of(first):
                self.scene.start = np.array([point])
        elif role in _SOLID and _is_body(node):
            self._body(node, role, keys)
        elif not _lists_bodies(node, role) and (line := self._line(node, keys)) is not None:
            if role == "obstacle" and keys[-1].lower().endswith("s"):
                role = None  # The middles of things with no size, not the corners of one.
            self._add(line, role or (None if keys else "route"), None, keys, node)
        elif isinstance(node, list):
            bodies = _lists_bodies(node, role)
            for index, item in enumerate(node):
                if role in _SOLID and bodies and not _is_body(item) and point_of(item):
                    raise InputError(
                        f"{self.path}, {'.'.join(keys)[:80]}.{index}: has no size, unlike the "
                        'others. Give it a "size" or "radius".'
                    )
                if role and not isinstance(item, list | dict | str):
                    raise self._not_a_point(item, (*keys, str(index)))
                self.visit(item, role or (None if keys else "wall"), (*keys, str(index)))
            self.scene.unnamed |= not keys and not any(isinstance(item, dict) for item in node)
        elif isinstance(node, dict):
            self._object({_lowered(key): value for key, value in node.items()}, node, role, keys)

    def _object(
        self, lowered: dict[str, Any], node: dict[str, Any], role: str | None, keys: tuple[str, ...]
    ) -> None:
        names = [lowered[key] for key in _KIND_KEYS if isinstance(lowered.get(key), str)]
        if keys and not (role and role_of(keys[0]) == role):
            role = next(filter(None, map(role_of, names)), role)
        closed = next((_flag(lowered[key]) for key in _CLOSED_KEYS if key in lowered), None)
        if not keys:
            self._settings(lowered, closed)
        if role == "start":
            return self.visit(lowered.get("points", node), role, keys)
        if role in _SOLID and _is_body(node):
            return self._body(node, role, keys)
        if role in _SOLID and (ends := _segment(lowered)):
            return self._add(np.array(ends), role, False, keys)
        had_route = self.scene.route is not None
        for key, value in node.items():
            here = (*keys, key)
            if _lowered(key) in LINE_KEYS and (line := self._line(value, here)) is not None:
                shut = closed if closed is not None or key.lower() != "polygon" else True
                self._add(
                    line,
                    role or ("wall" if keys[-1:] and keys[-1].isdigit() else "route"),
                    shut,
                    here,
                    value,
                )
            elif isinstance(value, list | dict) or _VECTOR.search(str(value)):
                many = key.lower() in ("polylines", "polygons", "lines", "segments")
                if not role or _holds_lines(value) or _is_body(value):
                    self.visit(value, role or role_of(key) or ("wall" if many else None), here)
        if not had_route and self.scene.route is not None:
            self.route_holders.append((lowered, keys))
        return None

    def widths(self, count: int) -> Floats | None:
        """Those of the route's points, or else of the nearest object round it that has any."""
        own = [_width_entry(item) for item in self.route_items]
        if any(own):
            given = [entry or ("width", None, 1) for entry in own]
            return np.array(
                [self._width(f"point {n}, {k}", v, f) for n, (k, v, f) in enumerate(given, 1)]
            )
        for holder, keys in self.route_holders:
            if entry := _width_entry(holder):
                key, value, factor = entry
                values = value if isinstance(value, list) else [value] * count
                if len(values) != count:
                    raise InputError(
                        f"{self.path}, {'.'.join((*keys, key))[:80]}: {len(values)} widths for "
                        f"{count} points. Give one for each point, or one number for all."
                    )
                return np.array([self._width(key, each, factor) for each in values])
        return None

    def _width(self, key: str, value: Any, factor: int) -> float:
        pair = point_of([value, 0])
        if pair is None or not 1e-9 < pair[0] < 1e12:
            raise InputError(
                f"{self.path}, {key}: got {reprlib.repr(value)}; expected the road's width "
                "in the same units as its points, such as 12."
            )
        return factor * pair[0]

    def _body(self, node: dict[str, Any], role: str, keys: tuple[str, ...]) -> None:
        middle = point_of(node)
        if middle is None:
            raise self._not_a_point(node, keys)
        fields = {field_name(key): vector_of(value) or value for key, value in node.items()}
        where = f"{self.path}, {'.'.join(keys)[:80]}"
        self.scene.bodies.append(GameBody(where, middle, fields, is_wall=role == "wall"))

    def _settings(self, lowered: dict[str, Any], closed: bool | None) -> None:
        scene = self.scene
        scene.closed = closed
        scene.hints += " ".join(value[:100] for value in lowered.values() if isinstance(value, str))
        scene.metres = METRES_PER.get(str(lowered.get("units", lowered.get("unit"))).lower())
        for key, value in lowered.items():
            per_metre = re.fullmatch(r"(?:pixels|px|units)_?per_?(?:m|metre|meter)", key)
            if per_metre and type(value) in (int, float) and 1e-9 < value < 1e9:
                scene.metres = 1 / value
        if "middle" in lowered:  # In other dumps, these words could mean anything.
            given = {key: lowered.get(key) for key in ("scale", "axes")}
            told = parse(TrackOptions, given, str(self.path))
            scene.metres, scene.axes = told.scale or scene.metres, told.axes

    def _line(self, node: Any, keys: tuple[str, ...]) -> Floats | None:
        """The points, if `node` is a list of them."""
        if isinstance(node, str):  # Godot writes a PackedVector2Array as "[(0, 0), (9, 0)]".
            node = [f"({inside})" for inside in _VECTOR.findall(node)]
        if not isinstance(node, list) or not node:
            return None
        points = [point_of(item) for item in node]
        size = next((len(point) for point in points if point), None)
        if size is None or any(_segment(item) for item in node[:1]):
            return None
        for index, point in enumerate(points):
            if point is None or len(point) != size:
                raise self._not_a_point(node[index], (*keys, str(index)))
        return np.array(points)

    def _add(
        self,
        line: Floats,
        role: str | None,
        closed: bool | None,
        keys: tuple[str, ...],
        items: Any = None,
    ) -> None:
        scene, where = self.scene, ".".join(keys)[:80]
        if role in _SOLID:
            if len(line) < 2:
                raise InputError(f"{self.path}, {where}: a wall of one point. Give it two or more.")
            if closed is not None:
                scene.ends_given.add(len(scene.walls))
            scene.walls.append(np.vstack([line, line[:1]]) if closed else line)
        elif role == "route" and scene.route is None:
            scene.route, self.route_items = line, items if isinstance(items, list) else []
            scene.closed = scene.closed if closed is None else closed
        elif len(line) > 1 and len(scene.warnings) < 3:
            self.unnamed += [(keys, items)] * (role is None and len(line) >= _FEWEST_UNNAMED)
            fix = (
                "Only the first route is used."
                if role
                else 'Give polylines under "walls", or things with a size under "obstacles".'
            )
            scene.warnings.append(f'Did not read the points under "{where}". {fix}')

    def _not_a_point(self, item: Any, keys: tuple[str, ...]) -> InputError:
        return InputError(
            f"{self.path}, {'.'.join(keys)[:80]}: got {reprlib.repr(item)}; expected a point like "
            'the others, such as [12, 3.5] or {"x": 12, "y": 3.5}. Fix it, or remove it.'
        )


def _holders(node: Any, keys: tuple[str, ...]) -> list[tuple[dict[str, Any], tuple[str, ...]]]:
    """The objects on the way to `keys`, the innermost first, each with the keys to it."""
    holders = []
    for depth, key in enumerate(keys):
        if isinstance(node, dict):
            holders.append(({_lowered(name): value for name, value in node.items()}, keys[:depth]))
        node = node[key if isinstance(node, dict) else int(key)]
    return holders[::-1]


def _lowered(key: str) -> str:
    """Unity saves a field such as Closed as `m_Closed`."""
    return key.lower().removeprefix("m_")


def _width_entry(node: Any) -> tuple[str, Any, int] | None:
    """The key that gives the road's width, its value, and 2 if that is half of it, or else 1."""
    named = {key.lower(): value for key, value in node.items()} if isinstance(node, dict) else {}
    if "height" in named and "middle" not in named and point_of(node) is None:
        named.pop("width", None)  # The size of a window or a map.
    for key, value in named.items():
        if (match := _WIDTH_KEY.fullmatch(key)) and value is not None:
            return key, value, 2 if match[1] else 1
    return None


def _is_body(node: Any) -> bool:
    """Whether it is a thing with a place and a size, and no outline of its own."""
    if not isinstance(node, dict) or _segment(node):
        return False
    names = {field_name(key) for key, value in node.items() if value is not None}
    placed = not names.isdisjoint(("x", *MIDDLE_KEYS))
    return placed and names.isdisjoint(LINE_KEYS) and any(map(is_size, names))


def _lists_bodies(node: Any, role: str | None) -> bool:
    """Whether a list that looks like a line's points holds the middles of separate things."""
    if not isinstance(node, list) or not any(map(_is_body, node)):
        return False
    names = (str(item.get(key)) for item in node if isinstance(item, dict) for key in _KIND_KEYS)
    return role in _SOLID or (role is None and any(role_of(name) in _SOLID for name in names))


def _holds_lines(value: Any) -> bool:
    """Not a wall's colour, position or the like."""
    if isinstance(value, list):
        return any(isinstance(item, list | dict | str) for item in value)
    return point_of(value) is None


def _flag(value: Any) -> bool:
    return str(value).strip().lower() in ("true", "1", "yes")


def _segment(node: Any) -> list[tuple[float, ...]] | None:
    if not isinstance(node, dict):
        return None
    pairs = [[node.get(key) for key in pair] for pair in _SEGMENT_KEYS]
    pairs.append([{axis: node[axis + n] for axis in "xyz" if axis + n in node} for n in "12"])
    for first, second in ([point_of(end) for end in pair] for pair in pairs):
        if first and second and len(first) == len(second):
            return [first, second]
    return None
