"""Making a line drivable. Smoothing never overshoots: each new point is an average of old ones."""

import numpy as np

from lapcraft.model.tracks.geometry import (
    bends,
    directions,
    distances_along,
    length_of,
    norm,
    path_of,
)
from lapcraft.model.tracks.track import Floats

_FILLET_POINTS = 9
_PARTING_ROUNDS = 12
_MAX_SAMPLES = 100_000


def distinct(points: Floats, closed: bool) -> Floats:
    """Without points that repeat the one before, or a circuit's first."""
    least = 1e-9 * float(np.ptp(points, axis=0).max())
    points = points[np.r_[True, norm(np.diff(points, axis=0)) > least]]
    repeats_first = closed and len(points) > 1 and norm(points[-1] - points[0]) <= least
    return points[:-1] if repeats_first else points


def resampled(rows: Floats, closed: bool, step: float) -> Floats:
    """Rows at even distances along their first two columns."""
    path = path_of(rows, closed)
    along = distances_along(path[:, :2])
    count = int(np.clip(np.ceil(along[-1] / step), 8, _MAX_SAMPLES))
    at = np.linspace(0, along[-1], count + (not closed), endpoint=not closed)
    return np.column_stack([np.interp(at, along, column) for column in path.T])


def blurred(rows: Floats, closed: bool, sigma: float) -> Floats:
    """A Gaussian average over `sigma` rows. The ends of an open line stay where they are."""
    reach = min(int(np.ceil(3 * sigma)), len(rows) - 1)
    if reach < 1:
        return rows
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    margins = ((reach, reach), (0, 0))
    if closed:
        padded = np.pad(rows, margins, "wrap")
    else:
        padded = np.pad(rows, margins, "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(c, weights / weights.sum(), "valid") for c in padded.T])


def rounded(points: Floats, closed: bool, most: float) -> Floats:
    """Each corner as a parabola that uses up to half of each step, and cuts in by `most` at most.

    Both arms of a parabola are equally long, so a short step beside a long one leaves the long
    one straight, where a spline through the points would bulge.
    """
    before, after = (np.roll(points, shift, axis=0) - points for shift in (1, -1))
    # A parabola with arms of length a passes a sin(turn / 2) / 2 from its corner.
    sine = np.abs(np.sin(bends(points, closed)[1] / 2))
    arm = np.minimum(np.minimum(norm(before), norm(after)) / 2, 2 * most / np.maximum(sine, 1e-9))
    if not closed:
        arm[[0, -1]] = 0
    share = np.linspace(0, 1, _FILLET_POINTS)[:, None]
    back, on = (
        (step * (arm / np.maximum(norm(step), 1e-12))[:, None])[:, None] for step in (before, after)
    )
    curves: Floats = points[:, None] + (1 - share) ** 2 * back + share**2 * on
    return curves.reshape(-1, 2)


def smooth_line(points: Floats, closed: bool, width: float) -> Floats:
    """An evenly spaced line without kinks, near to `points` for a road of this width."""
    curve = rounded(distinct(points, closed), closed, width / 6)
    return resampled(blurred(resampled(curve, closed, width / 8), closed, 2.0), closed, width / 6)


def parted(points: Floats, closed: bool, width: float) -> Floats:
    """An evenly spaced line, with legs that pass in opposite directions eased a width apart."""
    from scipy.spatial import KDTree

    step = length_of(points, closed) / len(points)
    gap = 1.1 * width
    for _ in range(_PARTING_ROUNDS):
        ahead = directions(bends(points, closed)[0])
        a, b = KDTree(points).query_pairs(gap, output_type="ndarray").T
        along = np.minimum(b - a, len(points) - (b - a)) if closed else b - a
        facing = (along * step > 2 * width) & ((ahead[a] * ahead[b]).sum(axis=1) < -0.7)
        a, b = np.r_[a[facing], b[facing]], np.r_[b[facing], a[facing]]
        away = points[a] - points[b]
        order = np.argsort(norm(away))
        moved, first = np.unique(a[order], return_index=True)
        away = away[order[first]]
        push = np.zeros_like(points)
        push[moved] = away * ((gap / np.maximum(norm(away), 1e-9) - 1) / 2)[:, None]
        points = points + blurred(push, closed, width / step)
    return points
