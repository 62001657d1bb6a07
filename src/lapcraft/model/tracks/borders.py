"""The road between two borders that are each a line in order, begun anywhere and run either way."""

from bisect import bisect_right
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.edges import Gates, line_through
from lapcraft.model.tracks.geometry import bends, cross, directions, length_of, norm, path_of
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.recording import RecordedLine
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.smoothing import blurred, distinct, resampled
from lapcraft.model.tracks.track import Floats, Frame, Source, Track

_PROBES = 4000
_FEWEST_WIDTHS = 4
_MOST_WIDTHS = 10_000
_WIDEST = 4.0
"""Borders are side by side where they are within this many of the road's usual widths."""
_MOSTLY = 0.9
_REMEDY = "Give each border as one whole line, or pass --pick to drive along one line."


class BorderedRoad(NamedTuple):
    points: Floats
    sides: Floats
    """(n, 2) the room to the left and to the right."""
    closed: bool
    borders: tuple[Floats, ...]
    guesses: list[str]

    @property
    def width(self) -> float:
        return float(np.median(self.sides.sum(axis=1)))

    def track(self, name: str, options: TrackOptions, source: object, frame: Frame) -> Track:
        """`frame` has already been applied."""
        options = options.model_copy(update={"closed": self.closed})
        track = track_in_frame(name, self.points, self.sides, options, source, frame)
        held = Source("walls", _REMEDY, self.borders).scaled(track.frame.scale[0] / frame.scale[0])
        return replace(
            track,
            guesses=(*self.guesses, *track.guesses),
            source=None if options.width_m else held,
        )


def road_between(left: RecordedLine, right: RecordedLine) -> BorderedRoad | None:
    """None unless the lines run side by side, one always on the same side of the other.

    The road goes the way that both lines do. If they differ, it has `left` on its left.
    """
    from scipy.spatial import KDTree

    closed = bool(left.closed or right.closed)
    lines = [distinct(each.rows[:, :2], closed) for each in (left, right)]
    length = min(length_of(line, closed) for line in lines)
    if min(map(len, lines)) < 2:
        return None
    one, other = (resampled(line, closed, length / _PROBES) for line in lines)
    gaps, nearest = KDTree(other).query(one)
    width = float(np.median(gaps))
    if not _FEWEST_WIDTHS * width < length < _MOST_WIDTHS * width:
        return None
    ahead = _ahead(one, closed)
    opposed = (ahead * _ahead(other, closed)[nearest]).sum() < 0
    on_left = np.median(cross(ahead, one - other[nearest])) > 0
    if opposed:
        lines[int(on_left)] = lines[int(on_left)][::-1]
    elif not on_left:
        lines.reverse()
    one, other = (resampled(line, closed, width / 4) for line in lines)
    if (gates := _gates(one, other, closed, width)) is None:
        return None
    points, sides = line_through(one[gates[:, 0]], other[gates[:, 1]], closed)
    agreed = (each for each in (left, right) if each.closed == closed)
    guesses = list(dict.fromkeys(guess for each in agreed for guess in each.guesses))
    if opposed:
        turned = "The borders run opposite ways; guessed the direction. Pass --reverse if wrong."
        guesses = [*guesses, turned]
    return BorderedRoad(
        points, sides, closed, tuple(path_of(line, closed) for line in lines), guesses
    )


def _ahead(points: Floats, closed: bool) -> Floats:
    return directions(bends(blurred(points, closed, 2.0), closed)[0])


def _gates(left: Floats, right: Floats, closed: bool, width: float) -> Gates | None:
    """(n, 2) indices of the points that face each other, in driving order."""
    from scipy.spatial import KDTree

    ahead = _ahead(left, closed), _ahead(right, closed)
    # A point's partner is near, and heads the same way, which a crossing road does not.
    states = [np.hstack([p, 2 * width * a]) for p, a in zip((left, right), ahead, strict=True)]
    gates = np.vstack(
        [
            np.column_stack([np.arange(len(left)), KDTree(states[1]).query(states[0])[1]]),
            np.column_stack([KDTree(states[0]).query(states[1])[1], np.arange(len(right))]),
        ]
    )
    across = left[gates[:, 0]] - right[gates[:, 1]]
    good = (cross(ahead[0][gates[:, 0]], across) > 0) & (norm(across) < _WIDEST * width)
    if good.mean() < _MOSTLY:
        return None
    if not closed:  # Past the end of one border, the gates would fan out from its last point.
        ends = ((gates == 0) | (gates == [len(left) - 1, len(right) - 1])).any(axis=1)
        good &= ~ends | (np.abs((across * ahead[0][gates[:, 0]]).sum(axis=1)) < width / 4)
    gates = np.unique(gates[good], axis=0)
    if len(gates) < _FEWEST_WIDTHS:
        return None
    onward = gates[:, 1]
    if closed:
        onward = np.unwrap(onward, period=len(right)).round().astype(np.intp)
    # Where a few gates pair up with another leg of the road, they break the order.
    gates = gates[_longest_rise(onward)]
    return gates if len(gates) > _MOSTLY * max(len(left), len(right)) / 2 else None


def _longest_rise(values: NDArray[np.intp]) -> list[int]:
    """The indices of the longest subsequence that never falls."""
    tails: list[int] = []
    ends: list[int] = []
    before = []
    for index, value in enumerate(values.tolist()):
        at = bisect_right(tails, value)
        before.append(ends[at - 1] if at else -1)
        tails[at : at + 1], ends[at : at + 1] = [value], [index]
    found = [ends[-1]]
    while before[found[-1]] >= 0:
        found.append(before[found[-1]])
    return found[::-1]
