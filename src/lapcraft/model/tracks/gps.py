"""From longitudes and latitudes, drawn on a map or recorded in a car, to a Track."""

from dataclasses import replace

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.centre_line import check_count, check_order, guess_closed
from lapcraft.model.tracks.geometry import bends, directions, length_of, norm
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.smoothing import blurred, distinct, resampled, smooth_line
from lapcraft.model.tracks.track import Floats, Frame, Track

_EQUATOR_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 0.00669437999014
"""The radius and the eccentricity are those of the WGS 84 ellipsoid."""
_SHORTEST_M = 10.0
_BLURS = (0.6, 1, 1.5, 2, 3, 5, 8, 12, 20, 32)
"""The widths of the Gaussians that are tried against jitter, in points."""
_JITTER_RAD = 0.02
"""A line is free of jitter if it zigzags by less than this in a road's width."""
_SHORTEST_LAP_WIDTHS = 10
_NEIGHBOURS = 96


def local_frame(degrees: Floats) -> Frame:
    """Metres east and north of the middle of (n, 2) longitudes and latitudes."""
    middle = (degrees.min(axis=0) + degrees.max(axis=0)) / 2
    latitude = np.radians(middle[1])
    squash = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    radii_m = _EQUATOR_M * np.array(
        [np.cos(latitude) / squash**0.5, (1 - _ECCENTRICITY_SQUARED) / squash**1.5]
    )
    (east, north), (x_m, y_m) = np.radians(radii_m).tolist(), -np.radians(radii_m) * middle
    return Frame((east, north), (float(x_m), float(y_m)), ("lon", "lat"))


def length_m(degrees: Floats) -> float:
    degrees = _unwrapped(degrees)
    return length_of(local_frame(degrees).from_file(degrees), closed=False)


def track_from_degrees(name: str, degrees: Floats, options: TrackOptions, source: object) -> Track:
    """Build a road along one lap of (n, 2) longitudes and latitudes."""
    limits.check_point_count(len(degrees), source)
    degrees, guesses = _without_lost_fixes(degrees, source)
    degrees = _unwrapped(degrees)
    frame = local_frame(degrees)
    points = distinct(frame.from_file(degrees), closed=False)
    across_m = float(np.ptp(points, axis=0).max())
    if not _SHORTEST_M <= across_m <= limits.MAX_EXTENT_M:
        raise InputError(
            f"{source}: the line is {across_m:,.0f} m across; expected {_SHORTEST_M:g} m to "
            f"{limits.MAX_EXTENT_M / 1000:g} km. Keep only the part that is the track."
        )
    if len(points) == 2:
        points = np.linspace(points[0], points[1], 3)
    _check_moving(points, across_m, source)
    width_m = min(12.0, across_m / 12)
    joined = norm(points[-1] - points[0]) < 1e-3
    points = _without_jitter(_without_spikes(points, width_m), width_m)
    check_count(len(points), source)
    check_order(points, width_m, source)

    closed = options.closed
    lap = None if closed is False else _one_lap(points, width_m)
    if lap is not None:
        laps = length_of(points, False) / length_of(lap, True)
        if laps > 1.02:
            guesses.append(f"The line is {laps:.2f} laps long; kept one. Pass --open to keep all.")
        if laps > 1.02 or not joined:
            points = lap
        closed = True
    elif closed is None:
        closed, guess = (True, None) if joined else guess_closed(points, width_m)
        guesses += [guess] if guess else []
    check_count(len(distinct(points, closed)), source)
    line = smooth_line(points, closed, width_m)
    track = track_in_frame(
        name, line, None, options.model_copy(update={"closed": closed}), source, frame, real=True
    )
    return replace(track, guesses=(*guesses, *track.guesses))


def _check_moving(points: Floats, across_m: float, source: object) -> None:
    turning = len(points) > 20 and np.median(np.abs(bends(points, closed=False)[1])) > np.pi / 2
    if turning and np.median(norm(np.diff(points, axis=0))) > across_m / 10:
        raise InputError(
            f"{source}: its {len(points):,} points are scattered over {across_m:,.0f} m, and "
            "follow no line. Give a recording of a drive, with its points in order."
        )


def _unwrapped(degrees: Floats) -> Floats:
    """With no jump in longitude at the date line."""
    return np.column_stack([np.unwrap(degrees[:, 0], period=360), degrees[:, 1]])


def _without_lost_fixes(degrees: Floats, source: object) -> tuple[Floats, list[str]]:
    """Refuse what is not degrees, and drop the zeros that a receiver logs while it has no fix."""
    for index in np.flatnonzero(~(np.abs(degrees) <= (360, 90)).all(axis=1))[:1]:
        raise InputError(
            f"{source}, point {index + 1}: the latitude and longitude are {degrees[index, 1]:.10g} "
            f"and {degrees[index, 0]:.10g}, which is no place on Earth. Save them in degrees "
            "(WGS 84), and check their order."
        )
    lost = ~degrees.any(axis=1)
    if lost.all() or not lost.any() or np.abs(degrees[~lost]).max(axis=1).min() < 1:
        return degrees, []
    return degrees[~lost], [f"Left out {lost.sum()} of the points, at latitude and longitude 0."]


def _without_spikes(points: Floats, width_m: float) -> Floats:
    """Drop lone fixes that lie far off the line."""
    steps_m, skips_m = norm(np.diff(points, axis=0)), norm(points[2:] - points[:-2])
    out_m = np.minimum(steps_m[:-1], steps_m[1:])
    usual_m = max(width_m, 1.5 * float(np.median(steps_m)))
    spike = (out_m > usual_m) & (out_m > 1.5 * skips_m)
    return points[~np.r_[False, spike, False]] if spike.mean() < 0.05 else points


def _without_jitter(points: Floats, width_m: float) -> Floats:
    """The line averaged just enough to stop zigzagging, and not so far that bends are cut."""
    stride = min(8, len(points) - 1)
    pace_m = np.percentile(norm(points[stride:] - points[:-stride]), 90) / stride
    line = _merged_stops(points, width_m / 4)
    for sigma in _BLURS:
        if _zigzag_rad(line) * width_m < _JITTER_RAD * length_of(line, False):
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


def _zigzag_rad(points: Floats) -> float:
    """The turning that the very next point undoes."""
    if len(points) < 4:
        return 0.0
    turns = bends(points, closed=False)[1]
    undone = np.minimum(np.abs(turns[:-1]), np.abs(turns[1:]))
    return float(undone[turns[:-1] * turns[1:] < 0].sum())


def _without_reversals(points: Floats, width_m: float) -> Floats:
    """Undo the knots that drift ties in the line while the car stands."""
    for _ in range(64):
        if len(points) < 4:
            break
        steps_m = norm(np.diff(points, axis=0))
        short = np.r_[False, np.minimum(steps_m[:-1], steps_m[1:]) < width_m, False]
        knot = short & (np.abs(bends(points, closed=False)[1]) > np.radians(110))
        if not knot.any():
            break
        points = distinct(points[~knot], closed=False)
    return points


def _one_lap(points: Floats, width_m: float) -> Floats | None:
    """The most typical lap of a line that comes round again, begun nearest to the line's start."""
    from scipy.spatial import KDTree

    even = resampled(points, False, width_m / 3)
    step_m = length_of(even, False) / (len(even) - 1)
    ahead = directions(bends(even, closed=False)[0])
    # Two places are one if they are near and driven in the same direction.
    states = np.hstack([even, ahead * 1.5 * width_m])
    gaps, near = KDTree(states).query(
        states, k=min(_NEIGHBOURS, len(even)), distance_upper_bound=width_m
    )
    if len(points) > 2 * _NEIGHBOURS and np.isfinite(gaps[:, -1]).mean() > 0.1:
        return _one_lap(points[: len(points) // 2], width_m)  # Too many laps to tell apart.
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
    if usual < 0.5 * len(even) and len(firsts) < 0.25 * usual:
        return None  # A road that brushes past itself.
    # The pit lane is driven once, so prefer the lap that other laps agree with most.
    agreed = np.r_[0, np.cumsum(other.any(axis=1))]
    merit = (agreed[lasts] - agreed[firsts]) / spans - 5 * np.abs(spans / usual - 1)
    best = int(np.argmax(merit - norm(even[lasts] - even[firsts]) / width_m / 20))
    lap: Floats = even[firsts[best] : lasts[best] + 1]
    lap = (lap - np.linspace(0, 1, len(lap))[:, None] * (lap[-1] - lap[0]))[:-1]
    first = int(norm(lap - points[0]).argmin())
    return np.vstack([lap[first:], lap[:first]])
