"""The smooth line through a circuit's points, and the points for a given line.

A row is x, y and the road's width.
"""

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.geometry import norm, path_of
from lapcraft.model.tracks.track import Floats

_STEPS_A_WIDTH = 4
_MOST_SAMPLES = 6000
_FITTING_ROUNDS = 12
_TINY_M = 1e-6


def through(rows: Floats, closed: bool) -> tuple[Floats, NDArray[np.intp]]:
    """Rows along a centripetal Catmull–Rom spline, and the given row that each comes after.

    Such a spline has no loop or cusp within a span, and a point moves only the spans near it.
    """
    path = path_of(rows, closed)
    chords = np.diff(path[:, :2], axis=0)
    times = np.sqrt(np.maximum(norm(chords), _TINY_M))[:, None]
    slopes = chords / times
    tangents = _tangents(slopes, times, closed)

    step_m = max(rows[:, 2].min() / _STEPS_A_WIDTH, norm(chords).sum() / _MOST_SAMPLES)
    counts = np.maximum(np.ceil(norm(chords) / step_m), 3).astype(np.intp)
    span = np.repeat(np.arange(len(chords)), counts)
    share = ((np.arange(len(span)) - (np.cumsum(counts) - counts)[span]) / counts[span])[:, None]
    line = path[span] + share * share * (3 - 2 * share) * (path[span + 1] - path[span])
    bulge = (1 - share) * tangents[span] - share * tangents[span + 1]
    line[:, :2] += times[span] * share * (1 - share) * bulge
    if closed:
        return line, span
    return np.vstack([line, rows[-1]]), np.r_[span, len(rows) - 1]


def _tangents(slopes: Floats, times: Floats, closed: bool) -> Floats:
    """At both ends of every span."""
    slopes, times = (
        np.pad(each, ((1, 1), (0, 0)), "wrap" if closed else "edge") for each in (slopes, times)
    )
    return (slopes[:-1] * times[1:] + slopes[1:] * times[:-1]) / (times[:-1] + times[1:])


def fitted(line: Floats, closed: bool, share: float, most: int) -> Floats:
    """At most `most` of an even line's rows, whose spline is within `share` of a width of it."""
    last = len(line) if closed else len(line) - 1
    kept = np.unique(np.linspace(0, last, 5).astype(np.intp) % len(line))
    places = np.asarray(shapely.points(line[:, :2]))
    for _ in range(_FITTING_ROUNDS):
        curve, span = through(line[kept], closed)
        curve, firsts = path_of(curve, closed), np.searchsorted(span, np.arange(len(kept) + 1))
        worst = []
        for index, (start, stop) in enumerate(zip(kept, [*kept[1:], last], strict=True)):
            if stop - start < 2:
                continue
            piece, given = curve[firsts[index] : firsts[index + 1] + 1], line[start:stop, 2]
            off_m = shapely.distance(shapely.LineString(piece[:, :2]), places[start:stop])
            widths_m = np.linspace(piece[0, 2], piece[-1, 2], len(given))
            error = float(((off_m + np.abs(widths_m - given) / 2) / given).max())
            if error > share:
                worst.append((error, (start + stop) // 2))
        more = [middle for _, middle in sorted(worst, reverse=True)[: most - len(kept)]]
        if not more:
            break
        kept = np.union1d(kept, more)
    return line[kept]
