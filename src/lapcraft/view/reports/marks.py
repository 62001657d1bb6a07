"""Where a group's numbered gates, waypoints and path lie, for a replay to draw."""

from dataclasses import dataclass, field

import numpy as np

from lapcraft.model.drivers import plan_table
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.following import Follower
from lapcraft.model.tracks import geometry
from lapcraft.model.tracks.geometry import directions_at
from lapcraft.model.tracks.track import Floats
from lapcraft.sim.engine.course import distance_along
from lapcraft.sim.engine.group import Group

_MOST_GATES = 1000
"""More than this would only tint the road."""


@dataclass(frozen=True)
class TrackMarks:
    """What the rules put on the track."""

    gates: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    """(gates, 2, 2) the left and right ends of each, from gate 0."""
    waypoints: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """(waypoints, 3) x, y, and how near counts as passing."""


def marks_of(group: Group) -> TrackMarks:
    """For a run from the line. Waypoints are shown if the track names them or the car uses them."""
    course = group.course
    shown = group.setup.limits.waypoints or group.track.waypoints is not None
    waypoints = course.waypoints[: None if shown else 0]
    radii_m = group.rules.waypoint_radius_m or waypoints["radius_m"]
    places = np.column_stack([waypoints["x_m"], waypoints["y_m"]]) + np.array(course.origin)
    return TrackMarks(
        _gates(group), np.column_stack([places, np.broadcast_to(radii_m, len(places))])
    )


def path_of(group: Group) -> Floats | None:
    """The nodes that its drivers follow, if they follow any. A loop repeats its first."""
    kind, track = group.parameters.driver.driver, group.track
    if isinstance(kind, Ace):
        stations = plan_table.stations_of(group.setup.driver_table).astype(float)
        points = stations[:, [plan_table.X, plan_table.Y]] + group.course.origin
        return geometry.path_of(points, track.closed)
    if not isinstance(kind, Follower):
        return None
    if kind.path:
        return np.array(kind.path + kind.path[: kind.loop])
    return geometry.path_of(kind.line_on(track, group.parameters.driver.car), track.closed)


def _gates(group: Group) -> Floats:
    route, start = group.track.route, np.array([group.track.starts[0]])
    roughly_m = distance_along(group.course, start)
    ahead_m = (start[:, :2] - route.points_at(roughly_m))[0] @ directions_at(route, roughly_m)[0]
    start_m = float(roughly_m[0] + ahead_m)
    end_m = route.length_m + (start_m if route.closed else 0.0)
    count = group.rules.gates if group.rules.gates <= _MOST_GATES else 0
    at_m = np.linspace(start_m, end_m, count, endpoint=False)
    centres, leftward = route.points_at(at_m), directions_at(route, at_m)[:, ::-1] * (-1, 1)
    left_m, right_m = (route.sample(side, at_m)[:, None] for side in (route.left_m, route.right_m))
    return np.stack([centres + left_m * leftward, centres - right_m * leftward], axis=1)
