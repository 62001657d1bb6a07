"""The shapes that show a track, in metres. Every picture and page draws these."""

import math
from functools import cached_property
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


class TrackShapes:
    def __init__(self, track: Track) -> None:
        self.track = track
        self.width_m = float(np.median(track.route.left_m + track.route.right_m))
        """The road's usual width, which sets the size of details."""
        self.edges = _edges(track.route, self.width_m)

    @cached_property
    def surface(self) -> list[Floats]:
        """The outlines of the road: the walled areas, or else the widths along each route."""
        return _enclosed_surface(self.track) or [
            _edges(route, self.width_m).outline() for route in (self.track.route, *self.track.paths)
        ]

    @property
    def walls(self) -> dict[int | None, list[Floats]]:
        """Polylines by their level, where None is every level."""
        walls: dict[int | None, list[Floats]] = {}
        for wall in self.track.walls:
            walls.setdefault(wall.level, []).append(wall.points)
        return walls

    @property
    def gates(self) -> list[Floats]:
        """The start line and an open road's finish, each from left to right."""
        track, edges = self.track, self.edges
        from_start = track.route.points_at(edges.at_m) - track.starts[0][:2]
        start = int(np.argmin(np.hypot(*from_start.T)))
        sections = [start] if track.closed else [start, -1]
        return [np.array([edges.left[at], edges.right[at]]) for at in sections]

    @property
    def bridges(self) -> list[tuple[int, Edges]]:
        """The level and edges of each stretch that passes over a lower one, lowest first."""
        return [
            (level, Edges(*(values[span] for values in self.edges)))
            for level, span in _bridges(self.track.route, self.edges, self.width_m)
        ]

    @property
    def extent(self) -> tuple[Floats, Floats]:
        """The middle and the size of the box round the road and its walls."""
        points = np.vstack([self.edges.outline(), *(wall.points for wall in self.track.walls)])
        low, high = points.min(axis=0), points.max(axis=0)
        return (low + high) / 2, high - low


def _edges(route: Route, width_m: float) -> Edges:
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


def _bridges(route: Route, edges: Edges, width_m: float) -> list[tuple[int, NDArray[np.intp]]]:
    """The level, and the indices into `edges`, of each stretch that passes over a lower one."""
    if np.ptp(route.levels) == 0:
        return []
    at_m, levels = edges.at_m[:-1], route.levels_at(edges.at_m[:-1])
    slabs = edges.slabs()
    upper, lower = shapely.STRtree(slabs).query(slabs)
    apart_m = np.abs(at_m[upper] - at_m[lower])
    if route.closed:
        apart_m = np.minimum(apart_m, route.length_m - apart_m)
    # Where a ramp meets the ground, neighbours differ in level without one being over the other.
    over = (levels[upper] > levels[lower]) & (apart_m > 2 * width_m)

    overhang = math.ceil(0.5 * width_m / edges.at_m[1])
    bridges: list[tuple[int, NDArray[np.intp]]] = []
    for level in np.unique(levels[upper[over]]):
        crossing = np.unique(upper[over & (levels[upper] == level)])
        deck = (crossing[:, None] + np.arange(-overhang, overhang + 1)).ravel()
        deck = np.unique(deck % len(at_m) if route.closed else deck.clip(0, len(at_m) - 1))
        for run in np.split(deck, np.flatnonzero(np.diff(deck) > 1) + 1):
            bridges.append((int(level), np.append(run, run[-1] + 1)))
    return bridges
