"""Turns a Track into the shapes that `js/track.js` draws."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Floats, Route, Track
from lapcraft.view.web.packing import PackedSeries, pack

_MAX_EDGE_POINTS = 8000


class Edges(NamedTuple):
    """The road's edges at even spacing along the route, ends included."""

    at_m: Floats
    left: Floats
    right: Floats


def origin_of(track: Track) -> Floats:
    """The point that pages draw as (0, 0): canvases work in float32, and map grids are far out."""
    points = track.route.points
    centre: Floats = (points.min(axis=0) + points.max(axis=0)) / 2
    return centre


def scene_data(track: Track) -> dict[str, object]:
    """The `SceneData` of `js/track.js`, with coordinates measured from `origin_of(track)`."""
    route, origin = track.route, origin_of(track)
    width_m = float(np.median(route.left_m + route.right_m))
    edges = edges_of(route, width_m)

    def lines(polylines: list[Floats]) -> dict[str, PackedSeries]:
        return pack_lines(polylines, origin, width_m / 2000)

    start = track.starts[0]
    start_index = int(np.argmin(np.hypot(*(route.points_at(edges.at_m) - start[:2]).T)))
    gates = [start_index] if route.closed else [start_index, -1]
    return {
        "name": track.name,
        "closed": route.closed,
        "centreLine": track.waypoints is None,
        "lengthM": route.length_m,
        "widthM": width_m,
        "route": lines([route.path]),
        "surface": lines(_enclosed_surface(track) or [np.vstack([edges.left, edges.right[::-1]])]),
        "gates": lines([np.array([edges.left[i], edges.right[i]]) for i in gates]),
        "walls": [
            {"level": level, "lines": lines([w.points for w in track.walls if w.level == level])}
            for level in dict.fromkeys(wall.level for wall in track.walls)
        ],
        "bridges": [
            {"level": level, "sides": lines([edges.left[span], edges.right[span]])}
            for level, span in _bridges(route, edges, width_m)
        ],
        "obstacles": [obstacle_data(obstacle, origin) for obstacle in track.obstacles],
    }


def pack_lines(polylines: list[Floats], origin: Floats, fine_m: float) -> dict[str, PackedSeries]:
    """The `Lines` of `js/track.js`."""
    x, y = (np.vstack([np.empty((0, 2)), *polylines]) - origin).T
    sizes = [len(points) for points in polylines]
    return {"x": pack(x, fine_m), "y": pack(y, fine_m), "sizes": pack(sizes, 1)}


def obstacle_data(obstacle: Obstacle, origin: Floats) -> dict[str, object]:
    """The `Obstacle` of `js/obstacles.js`."""
    return {
        "round": obstacle.shape == "circle",
        "at": (np.array([obstacle.x_m, obstacle.y_m]) - origin).round(4).tolist(),
        "sizeM": obstacle.size_m,
        "heading": math.radians(obstacle.heading_deg),
        "travelM": obstacle.travel_m,
        "tripsPerS": obstacle.trips_per_s,
        "phase": obstacle.phase,
        "level": obstacle.level,
    }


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

    Holes wind against their shells, as the canvas's non-zero fill rule needs.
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
    corners = np.stack([edges.left[:-1], edges.left[1:], edges.right[1:], edges.right[:-1]], axis=1)
    slabs = np.asarray(shapely.polygons(corners))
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
