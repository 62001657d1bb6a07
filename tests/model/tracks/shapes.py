"""Lines with known properties, and checks on walls that share no code with their builder."""

import numpy as np
import shapely

from lapcraft.model.tracks.centre_line import track_from_line
from lapcraft.model.tracks.options import TrackOptions


def build(points, sides_m=None, **options):
    points = np.array(points, dtype=float)
    return track_from_line("test", points, sides_m, TrackOptions(**options), "test")


def angles(count):
    return np.linspace(0, 2 * np.pi, count, endpoint=False)


def circle(radius_m, count=200):
    return radius_m * np.column_stack([np.cos(angles(count)), np.sin(angles(count))])


def eight(count=400, phase=1.0):
    t = angles(count) + phase
    return np.column_stack([300 * np.sin(t), 120 * np.sin(2 * t)])


def walls_on(track, level=None):
    return shapely.MultiLineString([w.points for w in track.walls if w.level in (None, level)])


def assert_road_is_clear(track, share=0.9):
    """No wall of a car's own level comes much nearer to the route than the narrower side."""
    route = track.route
    at_m = (np.arange(1500) + 0.5) * route.length_m / 1500
    room_m = np.minimum(route.sample(route.left_m, at_m), route.sample(route.right_m, at_m))
    for level in np.unique(route.levels):
        here = route.levels_at(at_m) == level
        solid = walls_on(track, level)
        shapely.prepare(solid)
        points = shapely.points(route.points_at(at_m[here]))
        assert not shapely.dwithin(solid, points, share * room_m[here]).any()


def assert_no_gaps(track):
    """Every wall is a loop, or ends exactly on a point of a wall of another level."""
    for wall in track.walls:
        if not np.array_equal(wall.points[0], wall.points[-1]):
            others = np.vstack([w.points for w in track.walls if w.level != wall.level])
            for end in wall.points[[0, -1]]:
                assert (others == end).all(axis=1).any()


def assert_same(a, b):
    assert (a.closed, a.starts) == (b.closed, b.starts)
    for field in ("points", "left_m", "right_m", "levels"):
        np.testing.assert_array_equal(getattr(a.route, field), getattr(b.route, field))
    np.testing.assert_array_equal(a.waypoints, b.waypoints)
    for first, second in zip(a.walls, b.walls, strict=True):
        assert first.level == second.level
        np.testing.assert_array_equal(first.points, second.points)


def bean(count=240):
    """An anticlockwise loop some 200 across, with no mirror symmetry and one inward bend."""
    t = angles(count)
    radius = 100 + 22 * np.cos(2 * t) + 14 * np.sin(3 * t)
    return radius[:, None] * np.column_stack([np.cos(t), np.sin(t)])


def beside(loop, distance):
    """The points to the left of a loop, or to its right for a negative distance."""
    ahead = np.roll(loop, -1, axis=0) - np.roll(loop, 1, axis=0)
    return loop + distance * ahead[:, ::-1] * [-1, 1] / np.hypot(*ahead.T)[:, None]


def farthest(points, loop):
    """How far any of the points is from a loop."""
    return shapely.distance(shapely.points(points), shapely.LinearRing(loop)).max()


def is_anticlockwise(points):
    return shapely.LinearRing(points).is_ccw
