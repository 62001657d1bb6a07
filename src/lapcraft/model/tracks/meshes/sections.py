"""The road's middle and width, from cross-sections along a rough line."""

import numpy as np
from scipy.ndimage import median_filter

from lapcraft.model.tracks.geometry import bends, directions, norm
from lapcraft.model.tracks.meshes.ground import Strip
from lapcraft.model.tracks.meshes.level_faces import Indices
from lapcraft.model.tracks.smoothing import blurred, resampled
from lapcraft.model.tracks.track import Floats

_SECTIONS_PER_WIDTH = 5
_STEPS_PER_WIDTH = 32
_REACH_WIDTHS = 2.5
_BREAK_SLOPE = 0.3
"""The road ends where its cross slope changes by this much, as at a kerb or an embankment."""
_OPENING = 1.2
"""A side that is this much further off than it is nearby is a crossing or a side road."""


def measured(strip: Strip, line: Floats, closed: bool) -> tuple[Floats, Floats]:
    """The middle (n, 3) and the width (n,) of a road that lies wholly on the strip."""
    spacing = strip.width / _SECTIONS_PER_WIDTH
    for blur in (2.0, 1.0) if closed else (2.0, 1.0, 0.8, 0.7):
        line = blurred(resampled(line, closed, spacing), closed, blur)
        line, slopes = _grounded(strip, line)
        arriving, turn = bends(line[:, :2], closed)
        leftward = directions(arriving + turn / 2 + np.pi / 2)
        across = np.column_stack([leftward, (leftward * slopes).sum(axis=1)])
        left, right = (_reach(strip, line, side * across) for side in (1, -1))
        left, right = _without_openings(left, right, closed)
        line = line + across * (left - right)[:, None] / 2
        if blur == 1 and not closed:
            line = _to_the_ends(strip, line, (left + right)[[3, -4]] / 2)
    line, slopes = _grounded(strip, blurred(line, closed, 0.7))
    halves = [
        strip.room(point[None, :2], point, slope, half)[0]
        for point, slope, half in zip(line, slopes, (left + right) / 2, strict=True)
    ]
    if not closed:  # What is nearest to these is the road's end, and not its sides.
        halves[0], halves[-1] = halves[1], halves[-2]
    return line, 2 * np.array(halves)


def _to_the_ends(strip: Strip, line: Floats, halves: Floats) -> Floats:
    """An open line, run on to about half a width from each end, where a car may stand."""
    line = line[2:-2]  # The last sections are the most askew.
    ends = line[[0, -1]]
    outward = ends - line[[2, -3]]
    outward /= norm(outward)[:, None]
    further = (_reach(strip, ends, outward) - 1.1 * halves).clip(
        1e-3 * strip.width, 1.2 * strip.width
    )
    ends = ends + outward * further[:, None]
    return np.vstack([ends[0], line, ends[1]])


def _grounded(strip: Strip, line: Floats) -> tuple[Floats, Floats]:
    """The line on the ground, and the slope under each point."""
    line, faces = strip.grounded(line)
    return line, np.where(faces[:, None] < 0, 0.0, strip.ground.slopes[faces])


def _reach(strip: Strip, line: Floats, outward: Floats) -> Floats:
    """How far the road goes on from each point. One bad sample is only a crack."""
    step = strip.width / _STEPS_PER_WIDTH
    last, reach = line.copy(), np.zeros(len(line))

    def advance(rows: Indices, by: float, leeway: float) -> Indices:
        """Move those that stay on the road, and return the others."""
        points = last[rows] + by * outward[rows]
        heights = strip.landed(points)[0]
        on = np.abs(heights - points[:, 2]) < _BREAK_SLOPE * leeway
        points[:, 2] = heights
        last[rows[on]] = points[on]
        reach[rows[on]] += by
        return rows[~on]

    going = everything = np.arange(len(line))
    for _ in range(int(_REACH_WIDTHS * _STEPS_PER_WIDTH)):
        going = np.setdiff1d(going, advance(advance(going, step, step), 2 * step, step))
    for share in 0.5 ** np.arange(1, 6):
        advance(everything, share * step, share * step)
    return reach


def _without_openings(left: Floats, right: Floats, closed: bool) -> tuple[Floats, Floats]:
    """Each side as it is before and after, wherever the section is far wider than those nearby."""
    size, mode = 10 * _SECTIONS_PER_WIDTH + 1, "wrap" if closed else "mirror"
    left, right = (
        median_filter(side, 3, mode="wrap" if closed else "nearest") for side in (left, right)
    )
    usual = median_filter(left + right, min(size, len(left)), mode=mode)
    plain = np.flatnonzero(left + right <= _OPENING * usual)
    index, period = np.arange(len(left)), len(left) if closed else None
    left, right = (
        np.minimum(side, np.interp(index, plain, side[plain], period=period))
        for side in (left, right)
    )
    return left, right
