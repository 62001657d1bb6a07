"""Changed copies of a finished track: resized, reversed, mirrored or widened."""

import math
from dataclasses import replace

import numpy as np

from lapcraft.model.tracks import limits
from lapcraft.model.tracks.centre_line import track_from_line
from lapcraft.model.tracks.geometry import first_pose, pose
from lapcraft.model.tracks.options import TrackOptions, check_fixed_walls
from lapcraft.model.tracks.track import Frame, Pose, Route, Track, Wall

_TIGHT_M = 16.0
"""A bend with a smaller radius than this is tight, on a full-size circuit."""
_FLARE = 0.12
"""The metres by which a road widens for each metre towards a tight bend."""


def scaled_frame(frame: Frame, factor: float) -> Frame:
    """The frame of the same file, once its track is `factor` times as large."""
    (across, up), (x_m, y_m), factor = frame.scale, frame.offset_m, float(factor)
    return replace(
        frame, scale=(across * factor, up * factor), offset_m=(x_m * factor, y_m * factor)
    )


def rescale(track: Track, factor: float, source: object) -> Track:
    """The track `factor` times as large, walls, widths, obstacles and patches included."""
    if abs(factor - 1) < 1e-12:
        return track
    route, *paths = (
        replace(
            old,
            points=old.points * factor,
            left_m=old.left_m * factor,
            right_m=old.right_m * factor,
        )
        for old in (track.route, *track.paths)
    )
    limits.check_extent(route.points, source)
    limits.check_widths(route.widths_m, source)
    return replace(
        track,
        walls=tuple(Wall(wall.points * factor, wall.level) for wall in track.walls),
        route=route,
        starts=tuple(Pose(x * factor, y * factor, heading) for x, y, heading in track.starts),
        frame=scaled_frame(track.frame, factor),
        waypoints=None if track.waypoints is None else track.waypoints * factor,
        obstacles=tuple(
            obstacle.mapped(factor, factor, f"{source}, obstacle {number} at this size")
            for number, obstacle in enumerate(track.obstacles, 1)
        ),
        paths=tuple(paths),
        source=track.source and track.source.scaled(factor),
        patches=tuple(
            patch.mapped(factor, factor, f"{source}, patch {number} at this size")
            for number, patch in enumerate(track.patches, 1)
        ),
    )


def with_fixed_walls(track: Track, options: TrackOptions, source: object) -> Track:
    """Apply the options to a track in metres that brings its own walls."""
    factor = options.length_m / track.length_m if options.length_m else options.scale or 1.0
    track = rescale(track, factor, source)
    check_fixed_walls(options, track, source)
    return track


def _reversed(old: Route) -> Route:
    order = np.arange(len(old.points))[::-1]
    if old.closed:
        order = np.roll(order, 1)
    # A level belongs to the step after its point, which is now the step before.
    steps = order - 1 if old.closed else np.maximum(order - 1, 0)
    return Route(
        old.points[order], old.closed, old.right_m[order], old.left_m[order], old.levels[steps]
    )


def reverse(track: Track) -> Track:
    """The same road, and every further path, driven the other way. A circuit keeps its line."""
    old = track.route
    route, *paths = map(_reversed, (old, *track.paths))
    turned = tuple(pose(x, y, heading + math.pi) for x, y, heading in track.starts)
    as_built = track.starts == (first_pose(old),)
    starts = turned if old.closed and not as_built else (first_pose(route),)
    waypoints = None if track.waypoints is None else track.waypoints[::-1].copy()
    return replace(track, route=route, starts=starts, waypoints=waypoints, paths=tuple(paths))


def mirrored(track: Track) -> Track:
    """Every left turn becomes a right turn."""
    flip = np.array([1.0, -1.0])
    route, *paths = (
        Route(old.points * flip, old.closed, old.right_m, old.left_m, old.levels)
        for old in (track.route, *track.paths)
    )
    return Track(
        track.name,
        tuple(Wall(wall.points * flip, wall.level) for wall in track.walls),
        route,
        tuple(Pose(x, -y, -heading) for x, y, heading in track.starts),
        waypoints=None if track.waypoints is None else track.waypoints * flip,
        obstacles=tuple(obstacle.mapped(1, -1) for obstacle in track.obstacles),
        paths=tuple(paths),
        off_road=track.off_road,
        patches=tuple(patch.mapped(1, -1) for patch in track.patches),
    )


def widened(track: Track, factor: float, tip_share: float) -> Track:
    """The same circuit with new walls, `factor` times as far from its route.

    Round a tight bend, the inner wall moves in to `tip_share` of the radius; at 1 it is a point.
    Obstacles and patches stay where they are. Further paths are dropped, as their walls are.
    """
    route = track.route
    sides_m = factor * np.column_stack([route.left_m, route.right_m])
    steps = np.diff(route.path, axis=0) @ [1, 1j]
    curvature = np.angle(steps / np.roll(steps, 1)) / np.abs(steps)
    for at in np.flatnonzero(np.abs(curvature) > 1 / _TIGHT_M):
        away_m = np.abs(route.distances_m[:-1] - route.distances_m[at])
        away_m = np.minimum(away_m, route.length_m - away_m)
        # Only a bend's tightest part counts, and the road flares gently towards it.
        if abs(curvature[at]) >= 0.9 * np.abs(curvature[away_m < _TIGHT_M]).max():
            inner_m = sides_m[:, int(curvature[at] < 0)]
            np.maximum(inner_m, tip_share / abs(curvature[at]) - _FLARE * away_m, out=inner_m)
    wide = track_from_line(track.name, route.points, sides_m, TrackOptions(closed=True), track.name)
    wide = replace(wide, off_road=track.off_road, patches=track.patches)
    return replace(wide, waypoints=track.waypoints, obstacles=track.obstacles)
