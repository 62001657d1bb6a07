"""Measurements of polylines and routes."""

import math

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.track import Floats, Pose, Route


def cross(a: Floats, b: Floats) -> Floats:
    """Positive where `b` points to the left of `a`."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def norm(vectors: Floats) -> Floats:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def wrap(angles_rad: Floats) -> Floats:
    """The same angles, within half a turn of zero."""
    return (angles_rad + np.pi) % (2 * np.pi) - np.pi


def directions(angles_rad: Floats) -> Floats:
    """(n, 2) unit vectors."""
    return np.column_stack([np.cos(angles_rad), np.sin(angles_rad)])


def bends(points: Floats, closed: bool) -> tuple[Floats, Floats]:
    """The heading on arriving at each point, and the turn made there (none at an open end)."""
    steps = np.roll(points, -1, axis=0) - points
    leaving = np.arctan2(steps[:, 1], steps[:, 0])
    arriving = np.roll(leaving, 1)
    if not closed:
        arriving[0], leaving[-1] = leaving[0], arriving[-1]
    return arriving, wrap(leaving - arriving)


def path_of(points: Floats, closed: bool) -> Floats:
    """The points, with the first repeated last if the line is closed."""
    return np.vstack([points, points[:1]]) if closed else points


def length_of(points: Floats, closed: bool) -> float:
    return float(norm(np.diff(path_of(points, closed), axis=0)).sum())


def distances_along(path: Floats) -> Floats:
    """(n,) how far along a polyline each of its points is. Only x and y count."""
    return np.concatenate([[0.0], np.cumsum(norm(np.diff(path, axis=0)))])


def segments(points: Floats) -> Floats:
    """(n - 1, 2, 2) the two ends of each step of a polyline."""
    return np.stack([points[:-1], points[1:]], axis=1)


def lines(points: Floats) -> NDArray[np.object_]:
    """(n,) shapely lines from (n, k, 2) points."""
    return np.asarray(shapely.linestrings(points))


def runs(mask: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The start and stop of each stretch of True."""
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def directions_at(route: Route, at_m: Floats) -> Floats:
    """(n, 2) unit vectors along the route.

    Each is the chord over about one road's width, so that neighbouring gates do not cross on the
    road even where the route turns more sharply than the road is wide.
    """
    half = 0.5 * route.sample(route.left_m + route.right_m, at_m)
    half = np.minimum(half, route.length_m / 16)
    chords = route.points_at(at_m + half) - route.points_at(at_m - half)
    angles = np.arctan2(chords[:, 1], chords[:, 0])
    return np.column_stack([np.cos(angles), np.sin(angles)])


def cross_sections(route: Route, wanted_m: Floats) -> tuple[Floats, Floats, Floats]:
    """The road's middle (n, 2), direction (n, 2) and half-width (n,) at distances along the route.

    An open road is taken to go straight on beyond each end.
    """
    at_m = wanted_m if route.closed else np.clip(wanted_m, 0, route.length_m)
    ahead = directions_at(route, at_m)
    left_m, right_m = route.sample(route.left_m, at_m), route.sample(route.right_m, at_m)
    points = route.points_at(at_m) + (wanted_m - at_m)[:, None] * ahead
    points += ahead[:, ::-1] * [-1, 1] * (left_m - right_m)[:, None] / 2
    return points, ahead, (left_m + right_m) / 2


def apart_m(route: Route, a_m: Floats, b_m: Floats) -> Floats:
    """How far apart two places are along the route, by the shorter way."""
    gap = np.abs(a_m - b_m)
    if not route.closed:
        return gap
    gap = gap % route.length_m
    return np.minimum(gap, route.length_m - gap)


def along_route_m(route: Route, points: Floats) -> Floats:
    """How far along the route its nearest place to each point is."""
    line = shapely.LineString(route.path)
    return np.asarray(shapely.line_locate_point(line, shapely.points(points)))


def place(point: Floats, digits: int = 1) -> str:
    """A point as messages give it."""
    return f"({round(float(point[0]), digits) + 0.0}, {round(float(point[1]), digits) + 0.0})"


def pose(x_m: float, y_m: float, heading_rad: float) -> Pose:
    """A pose whose heading is a short decimal in degrees, so that a file holds it exactly."""
    degrees = round(math.remainder(math.degrees(heading_rad), 360), 6)
    return Pose(float(x_m), float(y_m), math.radians(degrees))


def first_pose(route: Route) -> Pose:
    """On the route's first point, looking far enough along it to ignore jitter."""
    ahead_m = min(route.widths_m[0], route.length_m) / 4
    x, y = route.points[0]
    ahead_x, ahead_y = route.points_at(np.array([ahead_m]))[0]
    return pose(x, y, math.atan2(ahead_y - y, ahead_x - x))
