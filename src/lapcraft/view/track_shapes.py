"""The shapes that show a track, in metres. Every picture and page draws these."""

import math
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.road_area import Edges, edges_of, road_outlines
from lapcraft.model.tracks.track import Floats, Route, Track

SURFACE_COLOURS = {"ice": "#a8dcf5", "mud": "#8a6842", "boost": "#ff9f1c", "road": "#8b93a1"}
"""By `Surface.kind`."""


class TrackShapes:
    def __init__(self, track: Track) -> None:
        self.track = track
        self.width_m = float(np.median(track.route.left_m + track.route.right_m))
        """The road's usual width, which sets the size of details."""
        self.edges = edges_of(track.route, self.width_m)

    @cached_property
    def surface(self) -> list[Floats]:
        """The outlines of the road."""
        return road_outlines(self.track)

    @property
    def walls(self) -> dict[int | None, list[Floats]]:
        """Polylines by their level, where None is every level."""
        walls: dict[int | None, list[Floats]] = {}
        for wall in self.track.walls:
            walls.setdefault(wall.level, []).append(wall.points)
        return walls

    @property
    def patches(self) -> list[tuple[int | None, str, Floats]]:
        """The level, kind and outline of each, in the order of painting."""
        return [(patch.level, patch.kind, patch.outline) for patch in self.track.patches]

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
