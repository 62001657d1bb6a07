"""From longitudes and latitudes, drawn on a map or recorded in a car, to a Track."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.borders import road_between
from lapcraft.model.tracks.centre_line import check_count, check_order
from lapcraft.model.tracks.geometry import bends, length_of, norm
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.recording import RecordedLine, from_fixes
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.smoothing import distinct, smooth_line
from lapcraft.model.tracks.track import Floats, Frame, Track

_EQUATOR_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 0.00669437999014
"""The radius and the eccentricity are those of the WGS 84 ellipsoid."""
_SHORTEST_M = 10.0
_ROAD_WIDTHS_M = (2.5, 60.0)
"""Lines that are nearer together than this are two laps, and not two borders."""
_FARTHEST_DEG = 1.0
"""A few fixes that are this far from all the others are a receiver's mistakes."""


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
    degrees, guesses = _without_lost_fixes(degrees, source)
    frame = local_frame(degrees := _unwrapped(degrees))
    found, width_m = _recording(frame.from_file(degrees), options, source)
    closed = bool(found.closed)
    line = smooth_line(found.rows, closed, width_m)
    track = track_in_frame(
        name, line, None, options.model_copy(update={"closed": closed}), source, frame, real=True
    )
    return replace(
        track,
        guesses=(*guesses, *found.guesses, *track.guesses),
        source=found.source(track.frame.scale[0] / frame.scale[0]),
    )


def track_between_degrees(
    name: str, borders: Sequence[Floats], options: TrackOptions, source: object
) -> Track | None:
    """Build the road between two lines, left first if known. None if they are not its borders."""
    left, right = (_without_lost_fixes(degrees, source)[0] for degrees in borders)
    frame = local_frame(both := _unwrapped(np.vstack([left, right])))
    if np.ptp(points := frame.from_file(both), axis=0).max() > limits.MAX_EXTENT_M:
        return None
    found = [_recording(each, options, source)[0] for each in np.split(points, [len(left)])]
    road = road_between(*found)
    if road is None or not _ROAD_WIDTHS_M[0] <= road.width <= _ROAD_WIDTHS_M[1]:
        return None
    return road.track(name, options, source, frame)


def _recording(points: Floats, options: TrackOptions, source: object) -> tuple[RecordedLine, float]:
    """The road that the points follow, and roughly its width."""
    points = distinct(points, closed=False)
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
    found = from_fixes(points, width_m, options.closed)
    check_count(len(distinct(found.rows, closed=True)), source)
    check_order(found.rows, width_m, source)
    return found.settled(width_m), width_m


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
    """Refuse what is not degrees, and drop what a receiver logs while it has no fix."""
    limits.check_point_count(len(degrees), source)
    for index in np.flatnonzero(~(np.abs(degrees) <= (360, 90)).all(axis=1))[:1]:
        raise InputError(
            f"{source}, point {index + 1}: the latitude and longitude are {degrees[index, 1]:.10g} "
            f"and {degrees[index, 0]:.10g}, which is no place on Earth. Save them in degrees "
            "(WGS 84), and check their order."
        )
    guesses = []
    lost = ~degrees.any(axis=1)
    if lost.any() and not lost.all() and np.abs(degrees[~lost]).max(axis=1).min() >= 1:
        guesses.append(f"Left out {lost.sum()} of the points, at latitude and longitude 0.")
        degrees = degrees[~lost]
    usual = np.quantile(degrees, 0.5, axis=0, method="lower")
    far = (np.abs((degrees - usual + 180) % 360 - 180) > _FARTHEST_DEG).any(axis=1)
    if 0 < far.mean() < 0.05:
        longitude, latitude = degrees[far][0]
        guesses.append(
            f"Left out {far.sum()} of the points, far from the rest, such as latitude "
            f"{latitude:.10g} and longitude {longitude:.10g}."
        )
        degrees = degrees[~far]
    return degrees, guesses
