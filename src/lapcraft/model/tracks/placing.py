"""Placing the start elsewhere on a finished track: along its route, or on another of its paths."""

from dataclasses import replace

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import along_route_m, first_pose, norm, place
from lapcraft.model.tracks.track import Floats, Route, Track

_SNAP_WIDTHS = 0.01
"""A start this near to one of the route's points is that point."""
_FAR_WIDTHS = 3.0
"""A start further than this from the route gets a warning."""


def on_each_path(track: Track) -> tuple[Track, ...]:
    """The track, and then the same walls and obstacles with each further path as the route."""
    others = (
        replace(track, route=path, starts=(first_pose(path),), waypoints=None, paths=())
        for path in track.paths
    )
    return track, *others


def start_near(track: Track, point: Floats) -> Track:
    """Begin the route at its nearest place to `point`. An open road loses what lies before."""
    old = track.route
    at_m = float(along_route_m(old, point))
    width_m = float(old.sample(old.widths_m, np.array([at_m]))[0])
    snap_m = _SNAP_WIDTHS * width_m
    if not old.closed and old.length_m - at_m < min(2 * width_m, old.length_m / 2):
        raise InputError(
            f"{track.name}: the start is at the end of this open road. Pass --reverse to drive "
            "it from that end, or choose another --start."
        )
    along_m = old.distances_m[: len(old.points)]
    nearest_m = old.distances_m[np.abs(old.distances_m - at_m).argmin()]
    if abs(nearest_m - at_m) <= snap_m:
        at_m = float(nearest_m)
    ahead_m = (along_m - at_m) % old.length_m if old.closed else along_m - at_m
    kept = np.flatnonzero(ahead_m > 0)
    places_m = np.r_[at_m, along_m[kept[np.argsort(ahead_m[kept])]]]
    route = Route(
        old.points_at(places_m),
        old.closed,
        old.sample(old.left_m, places_m),
        old.sample(old.right_m, places_m),
        old.levels_at(places_m),
    )
    warnings = track.warnings
    if norm(route.points[0] - point) > _FAR_WIDTHS * width_m:
        asked, taken = track.frame.to_file(np.array([point, route.points[0]]))
        digits = 5 if abs(track.frame.scale[0]) > 100 else 1
        warnings += (
            f"The start {place(asked, digits)} is far from the road, so cars start at "
            f"{place(taken, digits)}. Give --start as {','.join(track.frame.axes)} in the "
            "original file's coordinates.",
        )
    starts, waypoints = (first_pose(route),), _waypoints_from(track, at_m)
    return replace(track, route=route, starts=starts, warnings=warnings, waypoints=waypoints)


def _waypoints_from(track: Track, at_m: float) -> Floats | None:
    """The waypoints, beginning with the first beyond `at_m`."""
    if track.waypoints is None:
        return None
    ahead_m = along_route_m(track.route, track.waypoints) - at_m
    if track.closed:
        # Counted backwards from the new line, so that a waypoint on it comes last.
        return np.roll(track.waypoints, -int(np.argmax(-ahead_m % track.length_m)), axis=0)
    beyond = np.flatnonzero(ahead_m > 0)
    return track.waypoints[beyond[0] :] if len(beyond) else None
