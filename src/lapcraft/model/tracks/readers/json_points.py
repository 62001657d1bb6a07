"""Points and rotations in the many ways that games write them as JSON."""

import math
import re
from typing import Any

LINE_KEYS = ("points", "vertices", "polygon", "polyline", "positions", "coordinates", "knots")
MIDDLE_KEYS = ("position", "pos", "center", "centre", "origin", "location")


def point_of(node: Any) -> tuple[float, ...] | None:
    """[x, y], {"x": …, "y": …, "z": …}, "(x, y)" or an object with one as its position."""
    if isinstance(node, dict):
        named = {key.lower().removesuffix("_m"): value for key, value in node.items()}
        if any(key in named for key in LINE_KEYS):
            return None
        if "x" not in named:
            inner = next((named[key] for key in MIDDLE_KEYS if key in named), None)
            return point_of(inner)
        node = [named["x"], named.get("y", 0 if "z" in named else None)]
        node += [named["z"]] if "z" in named else []
    elif isinstance(node, str):
        inside = re.fullmatch(r"\s*(?:Vector[23]i?)?\(([^()]*)\)\s*", node)
        node = inside[1].split(",") if inside else None
    if not isinstance(node, list) or len(node) not in (2, 3) or bool in map(type, node):
        return None
    try:
        point = tuple(map(float, node))
    except (TypeError, ValueError, OverflowError):
        return None
    return point if all(map(math.isfinite, point)) else None


def vector_of(value: Any) -> tuple[float, ...] | None:
    """A point, or a quaternion's four numbers."""
    if isinstance(value, dict) and "w" in value:
        value = [value.get(axis) for axis in "xyzw"]
    if isinstance(value, list) and len(value) == 4:
        halves = point_of(value[:2]), point_of(value[2:])
        return halves[0] + halves[1] if halves[0] and halves[1] else None
    return point_of(value)
