"""The ground that a route and its widths cover, as polygons."""

from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.geometry import bends, cross, directions, lines, norm, runs
from lapcraft.model.tracks.track import Floats, Route

_CORNER_RAD = np.radians(40)
"""A sharper turn at one point is a corner, not a sample of a smooth curve."""
_FAN_STEP_RAD = np.radians(10)
_FINEST_STEP = 1 / 16
"""Between points closer than this share of the width, the direction is mostly rounding noise."""
_STRIP_CELLS = 256
_STRIP_TURN_RAD = np.pi / 2


class Road:
    """Cross-sections along a route. The ground between two neighbours is a cell.

    A circuit repeats its first section last. An open road runs on for one width past each end,
    so that a car standing on either has walls beside it.
    """

    def __init__(self, route: Route) -> None:
        kept = _thinned(route)
        arriving, turn = bends(route.points[kept], route.closed)
        # A smooth point has one section, on the bisector; a corner has a fan of them.
        corner = np.abs(turn) > _CORNER_RAD
        counts = np.where(corner, np.ceil(np.abs(turn) / _FAN_STEP_RAD) + 1, 1).astype(np.int64)
        owner = np.repeat(np.arange(len(kept)), counts)
        rank = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
        share = np.where(corner[owner], rank / np.maximum(counts[owner] - 1, 1), 0.5)
        heading = arriving[owner] + share * turn[owner]

        order = np.arange(len(owner))
        order = np.r_[order, 0] if route.closed else np.r_[0, order, order[-1]]
        index, heading = kept[owner[order]], heading[order]
        self.route = route
        self.width_m: Floats = route.left_m[index] + route.right_m[index]
        self.centre: Floats = route.points[index]
        self.along_m: Floats = route.distances_m[index]
        if route.closed:
            self.along_m[-1] = route.length_m
        else:
            ends = [0, -1]
            beyond = self.width_m[ends] * [-1, 1]
            self.centre[ends] += beyond[:, None] * directions(heading[ends])
            self.along_m[ends] += beyond
        leftward = directions(heading + np.pi / 2)
        self.left: Floats = self.centre + route.left_m[index, None] * leftward
        self.right: Floats = self.centre - route.right_m[index, None] * leftward
        self._turned_rad: Floats = np.cumsum(np.abs(np.diff(np.unwrap(heading))))

    @property
    def cells(self) -> int:
        return len(self.centre) - 1

    def ends(self) -> list[shapely.LineString]:
        """The lines across the two ends of an open road."""
        ends = [] if self.route.closed else [0, -1]
        return [shapely.LineString([self.left[end], self.right[end]]) for end in ends]

    def surface(self, chosen: NDArray[np.bool_] | None = None) -> shapely.Geometry:
        """The union of all cells, or of the chosen ones.

        Where a bend is tighter than the road is wide, the inner edge folds over itself. The fold
        lies inside the union, so the union's outline is the wall without it. Cells that do not
        fold are joined into strips first, which makes the union several times faster.
        """
        if chosen is None:
            chosen = np.ones(self.cells, dtype=np.bool_)
        in_strip = np.zeros(self.cells, dtype=np.bool_)
        strips = []
        for start, stop in runs(chosen & self._convex()):
            turned = self._turned_rad[start:stop] // _STRIP_TURN_RAD
            group = turned + np.arange(stop - start) // _STRIP_CELLS
            cuts = start + 1 + np.flatnonzero(np.diff(group))
            for first, last in pairwise([start, *cuts.tolist(), stop]):
                strip = self._strip(first, last)
                if strip.is_valid:
                    strips.append(strip)
                    in_strip[first:last] = True
        loose = np.flatnonzero(chosen & ~in_strip)
        halves = np.concatenate([self._hulls(loose, edge) for edge in (self.left, self.right)])
        return shapely.union_all([*strips, *halves[shapely.area(halves) > 0]])

    def _convex(self) -> NDArray[np.bool_]:
        corners = np.stack([self.right[:-1], self.right[1:], self.left[1:], self.left[:-1]])
        sides = np.roll(corners, -1, axis=0) - corners
        return np.asarray((cross(sides, np.roll(sides, -1, axis=0)) > 0).all(axis=0))

    def _strip(self, first: int, last: int) -> shapely.Polygon:
        # The centres are vertices, so that neighbouring pieces share their edges exactly.
        span = slice(first, last + 1)
        outline = [self.right[span], self.centre[last], self.left[span][::-1], self.centre[first]]
        return shapely.Polygon(np.vstack(outline))

    def _hulls(self, cells: NDArray[np.intp], edge: Floats) -> NDArray[np.object_]:
        corners = [self.centre[cells], self.centre[cells + 1], edge[cells + 1], edge[cells]]
        return np.asarray(shapely.convex_hull(lines(np.stack(corners, axis=1))))


def _thinned(route: Route) -> NDArray[np.intp]:
    """The points to build from: the ends, and those not crowded against the one before."""
    widths = route.widths_m
    finest = np.minimum(widths, np.ptp(route.points, axis=0).max() / 4) * _FINEST_STEP
    if (norm(np.diff(route.path, axis=0)) >= finest.max()).all():
        return np.arange(len(widths))
    places = (route.points @ [1, 1j]).tolist()
    kept = [0]
    for index, (here, least) in enumerate(zip(places, finest.tolist(), strict=True)):
        if abs(here - places[kept[-1]]) >= least:
            kept.append(index)
    if not route.closed:
        kept[-1] = len(places) - 1
    elif abs(places[kept[-1]] - places[0]) < finest[0]:
        kept.pop()
    return np.array(kept)
