"""The ground that a track's road covers, which is drawn as road and driven as road."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.track import Floats, Route, Track

_MAX_EDGE_POINTS = 8000


class Edges(NamedTuple):
    """The road's edges at even spacing along the route, ends included."""

    at_m: Floats
    left: Floats
    right: Floats

    def outline(self) -> Floats:
        return np.vstack([self.left, self.right[::-1]])

    def slabs(self) -> NDArray[np.object_]:
        """The polygon between each pair of points and the next."""
        corners = [self.left[:-1], self.left[1:], self.right[1:], self.right[:-1]]
        return np.asarray(shapely.polygons(np.stack(corners, axis=1)))


def road_outlines(track: Track) -> list[Floats]:
    """For the non-zero fill rule: the walled areas, or else the widths along each route."""
    width_m = track.route.median_width_m
    return _enclosed_surface(track) or [
        edges_of(route, width_m).outline() for route in (track.route, *track.paths)
    ]


def edges_of(route: Route, width_m: float) -> Edges:
    count = int(np.clip(math.ceil(4 * route.length_m / width_m), 8, _MAX_EDGE_POINTS))
    at_m = np.linspace(0, route.length_m, count + 1)
    ahead = route.points_at(at_m + at_m[1]) - route.points_at(at_m - at_m[1])
    heading = np.arctan2(ahead[:, 1], ahead[:, 0])
    leftward = np.column_stack([-np.sin(heading), np.cos(heading)])
    centre = route.points_at(at_m)
    return Edges(
        at_m,
        centre + leftward * route.sample(route.left_m, at_m)[:, None],
        centre - leftward * route.sample(route.right_m, at_m)[:, None],
    )


def _enclosed_surface(track: Track) -> list[Floats]:
    """The outlines of the walled areas that the route runs through; none if it leaves them.

    Holes wind against their shells, as the non-zero fill rule needs.
    """
    walls = shapely.union_all([shapely.LineString(wall.points) for wall in track.walls])
    areas = shapely.get_parts(shapely.polygonize([walls, *_end_caps(walls, track.route)]))
    path = track.route.path
    probes = np.asarray(shapely.points((path[1:] + path[:-1]) / 2))
    area_index, probe_index = shapely.STRtree(probes).query(areas, predicate="intersects")
    if len(np.unique(probe_index)) < len(probes):
        return []
    surface = shapely.orient_polygons(shapely.union_all(areas[np.unique(area_index)]))
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(surface))]


def _end_caps(walls: shapely.Geometry, route: Route) -> list[shapely.LineString]:
    """Lines across the two mouths of an open road, whose walls run on past its start and finish."""
    ends = shapely.get_coordinates(shapely.boundary(walls))
    if route.closed or len(ends) != 4:
        return []
    from_start, from_finish = (np.hypot(*(ends - route.points[at]).T) for at in (0, -1))
    ends = ends[np.argsort(from_start - from_finish)]
    return [shapely.LineString(ends[:2]), shapely.LineString(ends[2:])]
