"""Barriers across the side roads that lead off the route.

A driver that sees only rays cannot tell a long dead end from the road, and their walls cost time.
"""

import numpy as np
import shapely

from lapcraft.model.tracks.pictures.lines import Middle
from lapcraft.model.tracks.track import Floats

_VERGE = 1.3
"""A barrier stands this many times the room from the route."""
_DEEP_WIDTHS = 1.25
"""What reaches less far behind its barrier is an alcove, and stays open."""


def barred(rings: list[Floats], middle: Middle) -> tuple[list[Floats], int]:
    """The rings without deep dead ends and long short cuts, and how many of those there were."""
    depth = _DEEP_WIDTHS * middle.width()
    route = shapely.LineString(middle.points)
    shapely.prepare(route)
    if shapely.dwithin(route, shapely.points(np.vstack(rings)[::4]), depth).all():
        return rings, 0
    road = shapely.make_valid(shapely.Polygon(rings[0], rings[1:]), method="structure")
    discs = shapely.buffer(shapely.points(middle.points), _VERGE * middle.room, quad_segs=4)
    course = _part_along(shapely.intersection(road, shapely.union_all(discs)), route)
    beyond = shapely.get_parts(shapely.difference(road, course))
    deep = [part for part in beyond if _leads_away(part, course, depth, middle.width())]
    if not deep:
        return rings, 0
    # Grown a little, so that rounding leaves no slivers along the walls that they shared.
    gone = shapely.union_all(shapely.buffer(deep, 0.01, join_style="mitre"))
    kept = _part_along(shapely.difference(road, gone), route)
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(kept)], len(deep)


def _part_along(shape: shapely.Geometry, route: shapely.LineString) -> shapely.Geometry:
    parts = shapely.get_parts(shape)
    part: shapely.Geometry = parts[np.argmax(shapely.length(shapely.intersection(parts, route)))]
    return part


def _leads_away(
    part: shapely.Geometry, course: shapely.Geometry, depth: float, width: float
) -> bool:
    if shapely.area(part) < width**2 / 4:
        return False
    edge = shapely.get_coordinates(shapely.segmentize(part, width / 4))
    return not shapely.dwithin(course, shapely.points(edge), depth).all()
