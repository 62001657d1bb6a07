"""One lap from two loops that share some road."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from lapcraft.model.tracks.geometry import cross
from lapcraft.model.tracks.pictures.lines import Middle, spaced
from lapcraft.model.tracks.pictures.regions import Region

_LONGEST_CROSSING = 2.5
"""Loops that have more widths of road in common than this share a short cut, not a crossroads."""
_AS_WIDE = 0.7
"""A second loop with a narrower place than this share of the first's is a lane beside the track."""


def joined(first: Middle, second: Middle, region: Region) -> tuple[Middle, bool] | None:
    """The lap round both loops, and whether it crosses itself; or None if there is no such lap.

    Loops that meet at a crossroads make a figure of eight. Loops either side of a short cut make
    the lap that leaves it out.
    """
    if second.room.min() < _AS_WIDE * first.room.min():
        return None
    first, second = anticlockwise(first), anticlockwise(second)
    one, other = _own_part(first, second), _own_part(second, first)
    if one is None or other is None:
        return None
    width = first.width()
    if _encloses(first, other) or _encloses(second, one):
        return None
    crosses = first.length - one.length < (_LONGEST_CROSSING + 1) * width
    other = other.part(slice(None, None, -1 if crosses else 1))
    lap = Middle(np.vstack([one.points, other.points]), np.r_[one.room, other.room], closed=True)
    on_road = region.holds(spaced(np.vstack([lap.points, lap.points[:1]]), 0.5)).all()
    return (lap, crosses) if on_road and lap.length > first.length else None


def anticlockwise(loop: Middle) -> Middle:
    """As seen in the picture, whose rows run downwards."""
    clockwise = cross(loop.points, np.roll(loop.points, -1, axis=0)).sum() > 0
    return loop.part(slice(None, None, -1)) if clockwise else loop


def _encloses(loop: Middle, line: Middle) -> bool:
    x, y = line.points[len(line.points) // 2]
    return bool(shapely.contains_xy(shapely.Polygon(loop.points), x, y))


def _own_part(loop: Middle, other: Middle) -> Middle | None:
    """The loop without the one stretch that it shares, as an open line."""
    gaps = KDTree(other.points).query(loop.points)[0]
    # At a skew crossroads the two loops come close without touching.
    shared = gaps < min(gaps.min(), 2 * loop.width()) + 0.8 * loop.room
    leaving = np.flatnonzero(~shared & np.roll(shared, 1))
    if len(leaving) != 1:
        return None
    own = np.roll(np.arange(len(shared)), -leaving[0])[: np.count_nonzero(~shared)]
    return Middle(loop.points[own], loop.room[own], closed=False)
