"""A track as the engine holds it: float32, measured from its middle, and indexed."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.lanes import Array
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.gates import RUN_OFF_GATES, lay_gates
from lapcraft.sim.engine.wall_index import WallIndex, index_walls

WAYPOINT = np.dtype(
    [
        ("x_m", "f4"),
        ("y_m", "f4"),
        ("radius_m", "f4"),
        ("leg_m", "f4"),  # From the one before.
    ],
    align=True,
)
_GATES_PER_WAYPOINT = 6
_RADIUS_IN_HALF_WIDTHS = 1.3


class Course(NamedTuple):
    walls: WallIndex
    gates: Array
    """(gates,) GATE."""
    gate_spacing_m: float
    start_gate: int
    """The gate at the route's first point."""
    length_m: float
    closed: bool
    origin: tuple[float, float]
    """Where the engine's (0, 0) lies in the track's own frame."""
    waypoints: Array
    """(waypoints,) WAYPOINT."""
    next_waypoints: Array
    """(gates,) int64: the first waypoint for a car that starts at each gate."""


_prepared: WeakKeyDictionary[Track, Course] = WeakKeyDictionary()


def prepare_course(track: Track, sight_m: float, touch_m: float) -> Course:
    """The course, quick for rays up to `sight_m` and bodies within `touch_m` of their centres.

    It is kept for as long as the track is, and serves again if it reaches far enough.
    """
    course = _prepared.get(track)
    if course is None or course.walls.sight_m < sight_m or course.walls.touch_m < touch_m:
        points = track.route.points
        origin = (points.min(axis=0) + points.max(axis=0)) / 2
        gates, spacing_m = lay_gates(track.route, origin)
        course = Course(
            walls=index_walls(track, origin, sight_m, touch_m),
            gates=gates,
            gate_spacing_m=spacing_m,
            start_gate=0 if track.closed else RUN_OFF_GATES,
            length_m=track.length_m,
            closed=bool(track.closed),
            origin=(float(origin[0]), float(origin[1])),
            waypoints=None,
            next_waypoints=None,
        )
        waypoints, next_waypoints = _lay_waypoints(track, course)
        course = course._replace(waypoints=waypoints, next_waypoints=next_waypoints)
        _prepared[track] = course
    return course


def _lay_waypoints(track: Track, course: Course) -> tuple[NDArray[Any], NDArray[np.int64]]:
    gates, first = course.gates, course.start_gate
    if track.waypoints is None:
        span = len(gates) - 1 - 2 * first
        at = first + np.linspace(0, span, span // _GATES_PER_WAYPOINT + 1)[1:].round().astype(int)
        points = np.column_stack([gates["x_m"][at], gates["y_m"][at]])
    else:
        given = track.waypoints
        ahead = np.gradient(given, axis=0) if len(given) > 1 else given
        poses = np.column_stack([given, np.arctan2(ahead[:, 1], ahead[:, 0])])
        at = first + np.rint(distance_along(course, poses) / course.gate_spacing_m).astype(int)
        points = given - course.origin
    before = points[-1] if course.closed else [gates["x_m"][first], gates["y_m"][first]]
    waypoints = np.zeros(len(points), WAYPOINT)
    waypoints["x_m"], waypoints["y_m"] = points.T
    waypoints["radius_m"] = _RADIUS_IN_HALF_WIDTHS * gates["half_width_m"][at]
    legs_m = np.hypot(*np.diff(points, axis=0, prepend=[before]).T)
    waypoints["leg_m"] = np.maximum(legs_m, course.gate_spacing_m)
    # A car that starts on a waypoint has not driven to it.
    order = np.argsort(at, kind="stable")
    behind = np.searchsorted(at[order], np.arange(len(gates)) + 1, side="right")
    if course.closed:
        behind[-2:] = behind[0]
    return waypoints, order[behind % len(at) if course.closed else behind.clip(max=len(at) - 1)]


def distance_along(course: Course, poses: Array) -> Array:
    """Roughly how far along the route each (x, y, heading) is. Heading settles a crossing."""
    gates = course.gates[course.start_gate : len(course.gates) - course.start_gate]
    nearest = np.zeros(len(poses))
    rows = max(1, 2**21 // len(gates))
    for first in range(0, len(poses), rows):
        x, y, heading = poses[first : first + rows].T[:, :, None]
        dx, dy = gates["x_m"] + course.origin[0] - x, gates["y_m"] + course.origin[1] - y
        off_road = np.abs(dy * gates["along_x"] - dx * gates["along_y"]) > gates["half_width_m"]
        off_road |= np.abs(dx * gates["along_x"] + dy * gates["along_y"]) > course.gate_spacing_m
        agreement = gates["along_x"] * np.cos(heading) + gates["along_y"] * np.sin(heading)
        # A road that the car is on comes before a nearer one beyond a wall.
        unlikely = np.where(off_road, 2, 1 - np.abs(agreement))
        costs = dx**2 + dy**2 + 4 * unlikely * gates["reach_m2"].max()
        nearest[first : first + rows] = costs.argmin(axis=1)
    return nearest * course.gate_spacing_m
