"""Telling a list of several walls from one centre line, when nothing in the file names them."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.geometry import bends, length_of, norm, path_of, runs
from lapcraft.model.tracks.track import Floats

Rows: TypeAlias = NDArray[np.intp]

_FEWEST_POINTS = 3
_MOST_LINES = 2000
_CLOSING_STEPS = 1.5
"""A loop's ends are within this many of its longest steps."""
_JUMP_STEPS = 3.0
_SHARP_RAD = np.radians(45)
_PROBES = 64
_MOST_LAPS = 8
_CUTS_TRIED = 5
_FEW_POINTS = 2000


def outlines(points: Floats, breaks: Sequence[Rows]) -> list[Rows]:
    """The rows of each line, if the points are a road's two edges and perhaps more; or none.

    Each of `breaks` lists rows at which the file hints that a new line begins.
    """
    ground = points[:, np.sort(np.argsort(np.ptp(points, axis=0))[-2:])]
    if len(ground) < 2 * _FEWEST_POINTS or not np.abs(ground).max() < 1e12:
        return []
    for parts in _partings(ground, breaks):
        if min(map(len, parts)) >= _FEWEST_POINTS and _are_edges([ground[p] for p in parts]):
            return parts
    return []


def _partings(points: Floats, breaks: Sequence[Rows]) -> Iterator[list[Rows]]:
    rows, steps = np.arange(len(points)), norm(np.diff(points, axis=0))
    longer_neighbour = np.maximum(np.roll(steps, 1), np.roll(steps, -1))
    turns = bends(points, closed=False)[1]
    sharp = np.abs(turns) > _SHARP_RAD
    jumps = 1 + np.flatnonzero((steps > _JUMP_STEPS * longer_neighbour) & (sharp[1:] | sharp[:-1]))
    longest = [1 + int(steps.argmax())]
    guessed = _after_repeats(points), _after_laps(points), jumps, _two_loops(points), longest
    for cuts in map(np.asarray, (*breaks, *guessed)):
        if 0 < len(cuts) < _MOST_LINES:
            yield np.split(rows, cuts)
    if np.mean(sharp[1:] & (turns[1:] * turns[:-1] < 0)) > 0.6:  # Left and right, turn about.
        yield [rows[::2], rows[1::2]]


def _two_loops(points: Floats) -> list[int]:
    """Where to part the points into two loops that are short, full, and clear of each other."""
    # Parted after a point, the loops gain their closing steps and lose the step between them.
    added = norm(points[:-1] - points[0]) + norm(points[1:] - points[-1])
    added -= norm(np.diff(points, axis=0))
    cuts = _FEWEST_POINTS + added[_FEWEST_POINTS - 1 : 1 - _FEWEST_POINTS].argsort()[:_CUTS_TRIED]
    if len(points) > _FEW_POINTS:  # So many lie close together, and the shortest loops are right.
        return [int(cuts[0])]

    def merit(cut: int) -> float:
        loops = [shapely.Polygon(part) for part in np.split(points, [cut])]
        gap = loops[0].exterior.distance(loops[1].exterior)
        return float(gap * min(loop.area for loop in loops))

    return [max(cuts.tolist(), key=merit)]


def _after_repeats(points: Floats) -> list[int]:
    """Where a loop has just ended by repeating its first point."""
    cuts, first, listed = [], 0, points.tolist()
    for row, point in enumerate(listed[:-1]):
        if row >= first + _FEWEST_POINTS and point == listed[first]:
            cuts.append(first := row + 1)
    return cuts


def _after_laps(points: Floats) -> list[int]:
    """Where each of three or more loops ends, a step behind its first point."""
    cuts: list[int] = []
    first = 0
    while len(points) - first > _FEWEST_POINTS and len(cuts) < _MOST_LAPS:
        offsets = (points[first:] - points[first]) @ [1, 1j]
        gaps = np.abs(offsets)
        reach = _CLOSING_STEPS * np.maximum.accumulate(np.abs(np.diff(offsets, prepend=0)))
        behind = np.abs(np.angle(-offsets * offsets[1].conjugate())) < _SHARP_RAD
        home = runs(behind & (gaps <= reach) & (np.maximum.accumulate(gaps) > 2 * reach))
        if not home:
            return []
        cuts.append(first := first + home[0][1])
    return cuts[:-1] if first == len(points) and len(cuts) > 2 else []


def _are_edges(lines: list[Floats]) -> bool:
    if any(len(line) > 20 and np.median(np.abs(bends(line, False)[1])) > 2 for line in lines):
        return False  # Points in no order, whose many crossings would take long to find.
    if all(map(_comes_round, lines)):
        largest = sorted(lines, key=lambda line: np.ptp(line, axis=0).prod())[-2:]
        if shapely.intersects(*map(shapely.LineString, largest)):
            return False  # Laps, which cross so often that they are slow to make valid.
        shapes = [shapely.make_valid(shapely.Polygon(line)) for line in lines]
        inner, outer = sorted(shapes, key=lambda shape: shape.area)[-2:]
        return bool(inner.area > 0 and shapely.contains_properly(outer, inner))
    return _side_by_side(*sorted(lines, key=lambda line: length_of(line, closed=False))[-2:])


def _comes_round(line: Floats) -> bool:
    steps = norm(np.diff(path_of(line, closed=True), axis=0))
    return bool(steps[-1] <= _CLOSING_STEPS * steps[:-1].max())


def _side_by_side(one: Floats, other: Floats) -> bool:
    """Whether two lines run the same way all along, close together, and never meet."""
    drawn = shapely.LineString(one), shapely.LineString(other)
    if not drawn[0].length or shapely.intersects(*drawn):
        return False
    shares = np.linspace(0, 1, _PROBES)
    probes = [line.interpolate(shares, normalized=True) for line in drawn]
    gaps = np.r_[shapely.distance(probes[0], drawn[1]), shapely.distance(probes[1], drawn[0])]
    usual = np.median(gaps)
    # The two legs of a hairpin are side by side too, but one goes out and the other back.
    together = norm(one[0] - other[0]) < norm(one[0] - other[-1])
    return bool(together and gaps.max() < 3 * usual and usual < 0.15 * drawn[0].length)
