"""Smoothing what was traced through pixels: the middle of a road, and its edges."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from lapcraft.model.tracks.geometry import distances_along, norm
from lapcraft.model.tracks.track import Floats

_STEP = 0.4
"""The distance between a middle line's points, as a share of the room there."""
_SMOOTHING_STEPS = 1.75
_FARTHEST_MOVE = 0.35
"""Smoothing moves a point by at most this share of its room, so it cannot reach a wall."""
_EDGE_MOVE_PX = 0.7
_EDGE_TOLERANCE_PX = (0.45, 0.75)
"""How far simplifying may move an edge, on a road of few pixels and on one of many."""
_EDGE_TOLERANCE_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Middle:
    """A line down the middle of a region."""

    points: Floats
    """(n, 2). A loop does not repeat its first point."""
    room: Floats
    """(n,) from each point to the nearest edge."""
    closed: bool

    @cached_property
    def steps(self) -> Floats:
        """(n,) from each point to the next; 0 at an open end."""
        last = self.points[:1] if self.closed else self.points[-1:]
        return norm(np.diff(self.points, axis=0, append=last))

    @property
    def length(self) -> float:
        return float(self.steps.sum())

    @property
    def swept(self) -> float:
        """The area of the road along the line."""
        return float(2 * self.steps @ self.room)

    def width(self, share: float = 0.5) -> float:
        """The width that this share of the length is narrower than."""
        order = np.argsort(self.room)
        index = int(np.searchsorted(np.cumsum(self.steps[order]), share * self.length))
        return float(2 * self.room[order[min(index, len(order) - 1)]])

    def part(self, chosen: slice | NDArray[np.intp]) -> "Middle":
        return Middle(self.points[chosen], self.room[chosen], self.closed)

    def facing(self, way: Floats) -> "Middle":
        """Turned round, if most of this other line beside it runs the other way."""
        ahead = np.gradient(self.points, axis=0)[KDTree(self.points).query(way[:-1])[1]]
        agreement = (ahead * np.diff(way, axis=0)).sum(axis=1) / np.maximum(norm(ahead), 1e-9)
        return self if agreement.sum() >= 0 else self.part(slice(None, None, -1))


def smooth_middle(middle: Middle, edges: Floats) -> Middle:
    """Evenly sampled, without the kinks that corners and side rooms put in a medial axis.

    Steps and smoothing scale with the room, so a neck is followed closely and a hall loosely.
    """
    middle = _resampled(middle)
    nearest = KDTree(edges)
    reach = _FARTHEST_MOVE * nearest.query(middle.points)[0]
    points = _within(_blurred(middle.points, _SMOOTHING_STEPS, middle.closed), middle.points, reach)
    return replace(middle, points=points, room=reach / _FARTHEST_MOVE)


def trim_ends(middle: Middle) -> Middle:
    """An open line without the tails that run into the corners of the road's ends."""
    wide = np.flatnonzero(middle.room >= middle.width() / 4)
    middle = middle.part(slice(wide[0], wide[-1] + 1))
    along = np.cumsum(middle.steps) - middle.steps
    # Out of a square corner the room grows by 0.7 of each step; along a road it hardly grows.
    first = int(np.argmax(middle.room - 0.3 * along))
    last = int(np.argmax(middle.room + 0.3 * along))
    return middle.part(slice(first, max(first, last) + 1))


def smooth_edge(ring: Floats, width: float) -> Floats:
    """A ring without the pixels' staircase, in few points. It moves by about a pixel at most."""
    points = spaced(ring, 1.0)
    blurred = _blurred(points, float(np.clip(width / 10, 1, 4)), closed=True)
    if len(points) > 16:
        points = _within(blurred, points, np.float64(_EDGE_MOVE_PX))
    tolerance = max(float(np.clip(width / 40, *_EDGE_TOLERANCE_PX)), _EDGE_TOLERANCE_SHARE * width)
    tolerance = min(tolerance, float(np.ptp(points, axis=0).max()) / 8)
    simple = shapely.simplify(shapely.LinearRing(points), tolerance)
    return np.asarray(shapely.get_coordinates(simple))


def spaced(ring: Floats, step: float) -> Floats:
    """Points round a ring, at most `step` apart, without the repeated one."""
    along = distances_along(ring)
    at = np.linspace(0, along[-1], max(int(np.ceil(along[-1] / step)), 4), endpoint=False)
    return np.column_stack([np.interp(at, along, axis) for axis in ring.T])


def _resampled(middle: Middle) -> Middle:
    rows = np.column_stack([middle.points, middle.room])
    rows = np.vstack([rows, rows[:1]]) if middle.closed else rows
    room = (rows[1:, 2] + rows[:-1, 2]) / 2
    along = np.r_[0, np.cumsum(norm(np.diff(rows[:, :2], axis=0)) / (_STEP * room))]
    at = np.linspace(0, along[-1], max(round(along[-1]), 4), endpoint=not middle.closed)
    rows = np.column_stack([np.interp(at, along, column) for column in rows.T])
    return Middle(rows[:, :2], rows[:, 2], middle.closed)


def _blurred(points: Floats, sigma: float, closed: bool) -> Floats:
    """Blurred, with the blur of what that took away added back, so that bends do not shrink."""
    if not closed:
        rim = int(8 * sigma) + 2
        longer = np.pad(points, ((rim, rim), (0, 0)), "reflect", reflect_type="odd")
        return _blurred(longer, sigma, closed=True)[rim:-rim]
    once = ndimage.gaussian_filter1d(points, sigma, axis=0, mode="wrap")
    return np.asarray(once + ndimage.gaussian_filter1d(points - once, sigma, axis=0, mode="wrap"))


def _within(moved: Floats, points: Floats, reach: Floats | np.float64) -> Floats:
    moves = moved - points
    return np.asarray(points + moves * (reach / np.maximum(norm(moves), reach))[:, None])
