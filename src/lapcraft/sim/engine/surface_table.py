"""A track's surfaces as one table of floats, in which the one under a point is quick to find.

The track is cut into level rows, and each lists the sides of the outlines that reach into it: the
road's first, and then each patch's in order.
"""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import segments
from lapcraft.model.tracks.road_area import road_outlines
from lapcraft.model.tracks.surfaces import ROAD
from lapcraft.model.tracks.track import Floats, Track

BOTTOM, ROWS_PER_M, LAST_ROW, FIRST_ROW, FIRST_SURFACE = range(5)
"""The head. From `FIRST_ROW` on is where each row's sides begin, and where the last row's end."""
GRIP, DRAG_PER_S, BOOST, SURFACE_SIZE = range(4)
"""The figures of a surface. The first is for wherever no outline holds a point."""
ROAD_SURFACE = FIRST_SURFACE + SURFACE_SIZE
X0, Y0, Y1, SLOPE, ENDS, LEVEL, SIDE_SIZE = range(7)
"""The numbers of a side. `ENDS` is 0, but for an outline's last in a row, where its surface is."""

_EVERY_LEVEL = -1
_MOST_ROWS, _MOST_LISTED = 4096, 2**24 // SIDE_SIZE - 10_000
"""A float32 holds no larger index exactly."""
_ROW_OVERLAP = 0.01
"""Of a row's height, which is more than rounding can put a point into the wrong one by."""

_made: WeakKeyDictionary[Track, NDArray[np.float32]] = WeakKeyDictionary()


def surface_table(track: Track | None, origin: tuple[float, float]) -> NDArray[np.float32]:
    """Empty if the track has only walls and plain road. A track has only one `origin`."""
    if track is None or not track.has_surfaces:
        return np.zeros(0, np.float32)
    if track not in _made:
        _made[track] = _table(track, np.array(origin)).astype(np.float32)
    return _made[track]


def _table(track: Track, origin: Floats) -> Floats:
    surfaces = [track.off_road or ROAD, ROAD, *track.patches]
    sides = _sides(track, origin)
    low, high = sides[:, [Y0, Y1]].min(axis=1), sides[:, [Y0, Y1]].max(axis=1)
    bottom_m, height_m = float(low.min()), float(high.max() - low.min())
    # Finer rows than this would mostly list the same sides again.
    count = int(np.clip(4 * len(sides) * height_m / (high - low).sum(), 1, _MOST_ROWS))
    first, last = (
        ((y - bottom_m) * count / height_m + more).astype(int).clip(0, count - 1)
        for y, more in ((low, -_ROW_OVERLAP), (high, _ROW_OVERLAP))
    )
    spans = last - first + 1
    if spans.sum() > _MOST_LISTED:
        raise InputError(f"{track.name}: its edges and patches have too many points. Thin them.")
    side = np.repeat(np.arange(len(sides)), spans)
    row = first[side] + np.arange(len(side)) - (np.cumsum(spans) - spans)[side]
    order = np.argsort(row, kind="stable")
    listed, row = sides[side[order]], row[order]
    listed[:-1, ENDS] *= (np.diff(row) != 0) | (np.diff(listed[:, ENDS]) != 0)

    first_row = FIRST_SURFACE + SURFACE_SIZE * len(surfaces)
    starts = first_row + count + 1 + SIDE_SIZE * np.searchsorted(row, np.arange(count + 1))
    head = bottom_m, count / height_m, count - 1, first_row
    return np.concatenate([head, *(each.figures for each in surfaces), starts, listed.ravel()])


def _sides(track: Track, origin: Floats) -> Floats:
    """(n, SIDE_SIZE), each with its outline's surface. Level sides are left out."""
    levels = {level: at for at, level in enumerate(np.unique(track.route.levels).tolist())}
    outlines = [(ring, 0, _EVERY_LEVEL) for ring in road_outlines(track) if track.off_road]
    for number, patch in enumerate(track.patches, 1):
        level = _EVERY_LEVEL if patch.level is None else levels.get(patch.level, len(levels))
        outlines.append((patch.outline, number, level))
    parts = [np.array([[0.0, 0.0, 1.0, 0.0, ROAD_SURFACE, len(levels)]])]  # It is on no level.
    for ring, number, level in outlines:
        corners = (np.vstack([ring, ring[:1]]) - origin).astype(np.float32).astype(float)
        (x0, y0), (x1, y1) = np.moveaxis(segments(corners), 0, -1)
        slope, ones = (x1 - x0) / np.where(y0 == y1, 1, y1 - y0), np.ones(len(ring))
        surface = ROAD_SURFACE + SURFACE_SIZE * number
        parts.append(np.column_stack([x0, y0, y1, slope, surface * ones, level * ones])[y0 != y1])
    sides = np.vstack(parts)
    return sides[1:] if len(sides) > 1 else sides
