"""A line as it was recorded: with jitter, waits, reversing, a way in and out, and several laps."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.centre_line import guess_closed, points_in_lap
from lapcraft.model.tracks.geometry import (
    bends,
    directions,
    distances_along,
    length_of,
    norm,
    place,
)
from lapcraft.model.tracks.smoothing import blurred, distinct, resampled
from lapcraft.model.tracks.track import Floats, Source

_BLURS = (0.6, 1, 1.5, 2, 3, 5, 8, 12, 20, 32)
"""The widths of the Gaussians that are tried against jitter, in points."""
_JITTER_RAD = 0.02
"""A line is free of jitter if it zigzags by less than this in a road's width."""
_KNOT_RAD = np.radians(110)
_BACKING_WIDTHS = 4
_SHORTEST_LAP_WIDTHS = 10
_CROSSING_WIDTHS = 8
"""A road that crosses itself at a shallow angle is beside itself for at most this long."""
_NEIGHBOURS = 96
_STRAY_STEPS = 10
_SAME_LENGTH = 0.01
"""Points are kept as they are, unless tidying changes their length by this share."""
_REMEDY = "Keep only one lap or one pass of the road, or pass --open to keep the whole line."


class RecordedLine(NamedTuple):
    """The road that a recorded line follows."""

    rows: Floats
    """(n, 2 or more) its points, with whatever other columns were given."""
    closed: bool | None
    """None if the line has no lap, and nobody has said."""
    guesses: list[str]
    passes: tuple[Floats, ...] = ()
    """The whole line, with the ways to and from a lap apart. None is kept of a plain circuit."""

    def source(self, factor: float) -> Source | None:
        """For the check, once the road has been scaled by `factor`."""
        source = Source("points", _REMEDY, self.passes, needed=0.5, scenery=True)
        return source.scaled(factor) if self.passes else None

    def settled(self, width: float) -> "RecordedLine":
        """Only its points, up to where they pass the first; and known to be closed or not."""
        points = distinct(self.rows[:, :2], closed=False)
        count = len(points) if self.closed is False else points_in_lap(points, width)
        if self.closed is not None or count < len(points):
            return self._replace(rows=points[:count], closed=self.closed is not False)
        closed, guess = guess_closed(points, width)
        return RecordedLine(points, closed, self.guesses + ([guess] if guess else []), self.passes)


def from_fixes(points: Floats, width: float, closed: bool | None) -> RecordedLine:
    """A satellite receiver's (n, 2) different points, which are never exact."""
    joined = bool(norm(points[-1] - points[0]) < 1e-3)
    line = _without_jitter(points[~_spikes(points, width)], width)
    return _lap_of(line, width, closed, joined)


def from_path(
    rows: Floats, width_for: Callable[[float], float], closed: bool | None, *, exact: bool
) -> RecordedLine:
    """Rows that begin with x and y. Those of a tidy line are returned as they are.

    `width_for` gives the road's width from the length of a lap. With `exact`, a tidy line keeps
    even a spike, which is a typing error that the track's own check names.
    """
    points = rows[:, :2]
    if not np.abs(points).max() < 1e12 or len(distinct(points, closed=True)) < 8:
        return RecordedLine(rows, closed, [])
    spike = _spikes(
        points, float(np.ptp(np.percentile(points, [5, 95], axis=0), axis=0).max()) / 20
    )
    kept = rows[~spike]
    width = width_for(length_of(kept[:, :2], closed=False))
    found = _from_path(kept, width, closed)
    narrower = width_for(length_of(found.rows[:, :2], bool(found.closed)))
    if narrower < 0.7 * width:
        found = _from_path(kept, narrower, closed)
    if exact and found.rows is kept:
        return found._replace(rows=rows)
    jumps = [
        f"Left out {spike.sum()} of the points, far off the line, such as {place(point)}."
        for point in points[spike][:1]
    ]
    return found._replace(guesses=jumps + found.guesses)


def _from_path(rows: Floats, width: float, closed: bool | None) -> RecordedLine:
    points = distinct(rows[:, :2], closed=False)
    line, guesses = (rows, []) if rows.shape[1] > 2 else _without_stray_ends(points)
    width = min(width, float(np.ptp(line[:, :2], axis=0).max()) / 10)
    plain, loop, *_ = RecordedLine(points, closed, []).settled(width)
    # A line that gives its own widths was made with care, and its corners are meant.
    knotted = rows.shape[1] == 2 and _knots(plain, bool(loop), width / 2).any()
    if knotted or (rows.shape[1] == 2 and _jitters(line, width)):
        line = _without_jitter(line, width)
    clean = not guesses and not knotted

    def is_as_long(tidy: Floats, closed: bool) -> bool:
        return abs(length_of(tidy, closed) / length_of(plain, closed) - 1) < _SAME_LENGTH

    simple = clean and loop and len(plain) > 2 and shapely.LinearRing(plain).is_simple
    if simple and is_as_long(line[:, :2], closed=True):
        return RecordedLine(rows, closed, [])
    found = _lap_of(line, width, closed, joined=False)
    if clean and (loop or not found.closed) and is_as_long(found.rows[:, :2], bool(loop)):
        return RecordedLine(rows, closed, [], found.passes)
    if not guesses and not found.guesses:
        guesses = ["The line jitters, or its ends are untidy, as in a recording; evened it out."]
    return found._replace(guesses=guesses + found.guesses)


def _lap_of(rows: Floats, width: float, closed: bool | None, joined: bool) -> RecordedLine:
    points = rows[:, :2]
    lap = None if closed is False or len(rows) < 3 else _one_lap(rows, width)
    if lap is None:
        return RecordedLine(rows, True if joined and closed is None else closed, [], (points,))
    laps = length_of(points, False) / length_of(lap[:, :2], True)
    guess = f"The line is {laps:.2f} laps long; kept one. Pass --open to keep all."
    kept = rows if joined and laps <= 1.02 else lap
    return RecordedLine(kept, True, [guess] * (laps > 1.02), _passes(points, lap[:, :2], width))


def _passes(points: Floats, lap: Floats, width: float) -> tuple[Floats, ...]:
    """The line, cut where it first comes to the lap and where it last leaves."""
    from scipy.spatial import KDTree

    even = resampled(points, False, width / 2)
    on_lap = np.flatnonzero(KDTree(lap).query(even)[0] < width)
    return tuple(part for part in np.split(even, [on_lap[0], on_lap[-1] + 1]) if len(part) > 1)


def _without_stray_ends(points: Floats) -> tuple[Floats, list[str]]:
    """Without a first or last point far off the line, such as the 0, 0 of a car not yet placed."""
    steps = norm(np.diff(points, axis=0))
    if len(points) < 30 or norm(points[-1] - points[0]) <= steps[1:-1].max():
        return points, []
    turns = np.abs(bends(points, closed=False)[1])
    far = steps[[0, -1]] > _STRAY_STEPS * steps[1:-1].max()
    # A drawn line may begin with one long straight, but goes on in its direction.
    stray = far & ((turns[[1, -2]] > np.radians(20)) | ~points[[0, -1]].any(axis=1))
    stray &= turns[[1, -2]] > np.radians(5)
    return points[int(stray[0]) : len(points) - int(stray[1])], [
        f"Left out the end at {place(point)}, which is far from the rest of the line."
        for point in points[[0, -1]][stray]
    ]


def _spikes(points: Floats, width_m: float) -> NDArray[np.bool_]:
    """Which are lone points that lie far off the line."""
    steps_m, skips_m = norm(np.diff(points, axis=0)), norm(points[2:] - points[:-2])
    out_m = np.minimum(steps_m[:-1], steps_m[1:])
    usual_m = max(width_m, 1.5 * float(np.median(steps_m)))
    spike = (out_m > usual_m) & (out_m > 1.5 * skips_m)
    return np.pad(spike & (spike.mean() < 0.05), 1)


def _without_jitter(points: Floats, width_m: float) -> Floats:
    """The line averaged just enough to stop zigzagging, and not so far that bends are cut."""
    stride = min(8, len(points) - 1)
    pace_m = np.percentile(norm(points[stride:] - points[:-stride]), 90) / stride
    line = _merged_stops(points, width_m / 4)
    for sigma in _BLURS:
        if not _jitters(line, width_m):
            break
        if sigma * pace_m > 1.25 * width_m:
            break
        line = _merged_stops(blurred(points, False, sigma), width_m / 4)
    return _without_reversals(line, width_m)


def _merged_stops(points: Floats, reach_m: float) -> Floats:
    """One point for each run that stays within reach of its own middle, as a waiting car's does."""
    middles: list[complex] = []
    count = 0
    for here in (points @ [1, 1j]).tolist():
        if middles and abs(here - middles[-1]) < reach_m:
            count += 1
            middles[-1] += (here - middles[-1]) / count
        else:
            middles.append(here)
            count = 1
    return np.column_stack([np.real(middles), np.imag(middles)])


def _jitters(points: Floats, width_m: float) -> bool:
    """Whether much of the turning is undone by the very next point."""
    if len(points) < 4:
        return False
    turns = bends(points, closed=False)[1]
    undone = np.minimum(np.abs(turns[:-1]), np.abs(turns[1:]))
    zigzag_rad = undone[turns[:-1] * turns[1:] < 0].sum()
    return bool(zigzag_rad * width_m >= _JITTER_RAD * length_of(points, False))


def _knots(points: Floats, closed: bool, reach_m: float) -> NDArray[np.bool_]:
    """Where the line turns back on itself, with a step shorter than `reach_m`."""
    before_m = norm(points - np.roll(points, 1, axis=0))
    short = np.minimum(before_m, np.roll(before_m, -1)) < reach_m
    return np.asarray(short & (np.abs(bends(points, closed)[1]) > _KNOT_RAD))


def _without_reversals(points: Floats, width_m: float) -> Floats:
    """Undo the knots that reversing ties in the line, or drift while the car stands."""
    for _ in ("last", "first"):
        points = _to_farthest(points, width_m)[::-1]
    for _ in range(64):
        if len(points) < 4 or not (knot := _knots(points, False, width_m)).any():
            break
        points = distinct(points[~knot], closed=False)
    return points


def _to_farthest(points: Floats, width_m: float) -> Floats:
    """Without the end of a line that backs up before it stops."""
    along_m = distances_along(points)
    near = int(np.searchsorted(along_m, along_m[-1] - _BACKING_WIDTHS * width_m))
    if near < 2 or not _knots(points[near - 1 :], False, width_m).any():
        return points
    return points[: near + 1 + int(norm(points[near:] - points[near - 1]).argmax())]


def _one_lap(rows: Floats, width_m: float) -> Floats | None:
    """The most typical lap of a line that comes round again, begun nearest to the line's start."""
    from scipy.spatial import KDTree

    even_rows = resampled(rows, False, width_m / 3)
    even = even_rows[:, :2]
    step_m = length_of(even, False) / (len(even) - 1)
    ahead = directions(bends(even, closed=False)[0])
    # Two places are one if they are near and driven in the same direction.
    states = np.hstack([even, ahead * 1.5 * width_m])
    gaps, near = KDTree(states).query(
        states, k=min(_NEIGHBOURS, len(even)), distance_upper_bound=width_m
    )
    if len(rows) > 2 * _NEIGHBOURS and np.isfinite(gaps[:, -1]).mean() > 0.1:
        return _one_lap(rows[: len(rows) // 2], width_m)  # Too many laps to tell apart.
    index = np.arange(len(even))
    least = _SHORTEST_LAP_WIDTHS * width_m / step_m
    other = np.isfinite(gaps) & (np.abs(near - index[:, None]) > least)
    later = other & (near > index[:, None])
    firsts = np.flatnonzero(later.any(axis=1))
    if not len(firsts):
        return None
    soonest = np.where(later, near, len(even)).min(axis=1)
    next_pass = later & (near < soonest[:, None] + least / 2)
    lasts = near[firsts, next_pass[firsts].argmax(axis=1)]  # Neighbours come nearest first.
    spans = lasts - firsts
    usual = np.sort(spans)[len(spans) // 2]
    spare, crossing = len(even) / usual - 1, len(firsts) * step_m < _CROSSING_WIDTHS * width_m
    if len(firsts) < 0.25 * usual and spare > (0.25 if crossing else 1):
        # A road that brushes past itself, or crosses itself, unless its ends meet as well.
        whole = spans > 0.9 * len(even)
        if not whole.any():
            return None
        firsts, lasts, spans = firsts[whole], lasts[whole], spans[whole]
        usual = spans.max()
    # The pit lane is driven once, so prefer the lap that other laps agree with most.
    agreed = np.r_[0, np.cumsum(other.any(axis=1))]
    merit = (agreed[lasts] - agreed[firsts]) / spans - 5 * np.abs(spans / usual - 1)
    best = int(np.argmax(merit - norm(even[lasts] - even[firsts]) / width_m / 20))
    lap: Floats = even_rows[firsts[best] : lasts[best] + 1]
    # The drift to the side is spread over the lap. A gap along the road is only a longer step.
    gap, onward = lap[-1, :2] - lap[0, :2], ahead[firsts[best]]
    lap[:, :2] -= np.linspace(0, 1, len(lap))[:, None] * (gap - (gap @ onward) * onward)
    lap = lap[: len(lap) - max(int(np.ceil(gap @ onward / step_m + 0.5)), 0)]
    return np.roll(lap, -int(norm(lap[:, :2] - rows[0, :2]).argmin()), axis=0)
