"""From a line, with or without widths, to a Track. Every reader of a line ends here."""

from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.model.tracks import limits, walls
from lapcraft.model.tracks.crossings import (
    Meeting,
    build_bridges,
    can_bridge,
    cell_heights,
    find_meetings,
    is_stacked,
)
from lapcraft.model.tracks.geometry import bends, first_pose, norm, place, segments
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.road import Road
from lapcraft.model.tracks.track import Floats, Route, Track

_SAME_POINT_M = 1e-4
_FULL_SIZE_FROM_M = 800.0
"""Real circuits are longer than this, and their 1:10 models shorter."""
_IN_LINE_RAD = np.radians(60)
_MISSING_BEND_RAD = np.radians(160)
"""A lap may stop short by a bend of this much. Half a turn is a road that goes out and back."""
_DOUBLING_BACK_RAD = np.radians(120)
_SPIKE_RAD = np.radians(150)
_MAX_NAMED_PLACES = 3


def track_from_line(
    name: str,
    points: Floats,
    sides_m: Floats | None,
    options: TrackOptions,
    source: object,
    heights_m: Floats | None = None,
) -> Track:
    """Build the road along `points` (n, 2).

    `sides_m` is (n, 2), the room to the left and to the right, or None if the source has none.
    `heights_m` (n,) tell a bridge from a crossroads, and from the road below it.
    """
    route, guesses = route_from_line(points, sides_m, options, source)
    road = Road(route)
    meetings = find_meetings(road, source)
    wanted = [meeting for meeting in meetings if meeting.crosses and options.crossing != "flat"]
    if heights_m is not None:
        heights_m = cell_heights(road, heights_m[_moved(points)][: len(route.points)])
    if heights_m is not None and options.crossing != "flat":
        stacked = [meeting for meeting in meetings if is_stacked(road, meeting, heights_m)]
        if spirals := [meeting for meeting in stacked if not can_bridge(road, meeting)]:
            raise InputError(
                f"{source}: the road winds above itself near {_places(spirals)}, as a spiral ramp "
                "does, and never gets clear of the part below. Give a part of the level without it."
            )
        wanted = [m for m in meetings if m in stacked or (options.crossing and m in wanted)]
    bridges = [meeting for meeting in wanted if can_bridge(road, meeting)]
    crossroads = [meeting for meeting in meetings if meeting.crosses and meeting not in wanted]
    merges = [meeting for meeting in meetings if meeting not in bridges + crossroads]
    bridge_walls, levels = build_bridges(road, bridges, source, heights_m)
    narrowest_m = float(route.widths_m.min())
    edges = walls.outline(road.surface(), road.ends(), narrowest_m)
    if route.closed and len(edges) < 2:
        raise InputError(
            f"{source}: a road {road.width_m.max():g} m wide leaves no infield in a circuit "
            f"{route.length_m:.4g} m long. Pass a smaller --width-m, or --open if it is no circuit."
        )
    if crossroads and options.crossing is None:
        guesses.append(
            f"The road crosses itself at one height at {_places(crossroads)}; guessed a "
            "crossroads. Pass --crossing bridge to keep the two passes apart."
        )
    if bridges and options.crossing is None and heights_m is None:
        guesses.append(
            f"The road crosses itself at {_places(bridges)}; guessed a bridge, with the later "
            "pass on top. Pass --crossing flat for a crossroads."
        )
    warnings = _spikes(route)
    if merges:
        warnings.append(
            f"Two parts of the road overlap near {_places(merges)}, so no wall divides them "
            "there. A smaller --width-m may part them."
        )
    return Track(
        name,
        walls.simplify([*edges, *bridge_walls], narrowest_m),
        replace(route, levels=levels),
        (first_pose(route),),
        tuple(guesses),
        tuple(warnings),
    )


def _spikes(route: Route) -> list[str]:
    """A warning if the line goes out to a point and straight back, as a typing error makes it."""
    sharp = np.abs(bends(route.points, route.closed)[1]) > _SPIKE_RAD
    before_m = norm(route.points - np.roll(route.points, 1, axis=0))
    far = np.minimum(before_m, np.roll(before_m, -1)) > route.widths_m / 2
    return [
        f"The line doubles back at {place(point)}. Check that point for a typing error."
        for point in route.points[sharp & far][:_MAX_NAMED_PLACES]
    ]


def _places(meetings: list[Meeting]) -> str:
    named = ", ".join(place(meeting.where) for meeting in meetings[:_MAX_NAMED_PLACES])
    rest = len(meetings) - _MAX_NAMED_PLACES
    return f"{named} and {rest} more" if rest > 0 else named


def route_from_line(
    points: Floats, sides_m: Floats | None, options: TrackOptions, source: object
) -> tuple[Route, list[str]]:
    """The route along the points, and what had to be guessed."""
    limits.check_point_count(len(points), source)
    moved = _moved(points)
    check_count(len(np.unique(points[moved], axis=0)), source)
    points = points[moved]
    limits.check_extent(points, source)
    limits.check_length([points], "route", source)

    guesses = []
    width_m = options.width_m
    if width_m is None and sides_m is None:
        length_m = float(norm(np.diff(points, axis=0)).sum())
        width_m, scale = guess_width(length_m)
        guesses.append(
            f"The line has no widths; guessed {width_m:g} m, as for {scale}. "
            "Pass --width-m to choose another."
        )
    if sides_m is not None and width_m is None:
        sides_m = sides_m[moved]
    else:
        sides_m = np.full((len(points), 2), np.float64(width_m) / 2)
    limits.check_widths(sides_m.sum(axis=1), source)
    typical_m = float(np.median(sides_m.sum(axis=1)))
    check_order(points, typical_m, source)

    lap = points_in_lap(points, typical_m)
    closed = options.closed
    if closed is None:
        closed, guess = (True, None) if lap < len(points) else guess_closed(points, typical_m)
        guesses += [guess] if guess else []
    count = lap if closed else len(points)
    if count < len(points) - 1:
        guesses.append(
            f"The last {len(points) - count} points run on past the start, and were left out. "
            "Pass --open to keep them."
        )
    check_count(count, source)
    left_m, right_m = np.array(sides_m[:count].T)
    return Route(points[:count], closed, left_m, right_m, np.zeros(count, np.int64)), guesses


def _moved(points: Floats) -> NDArray[np.bool_]:
    """Which points do not repeat the one before."""
    return np.append(True, norm(np.diff(points, axis=0)) > _SAME_POINT_M)[: len(points)]


def check_count(count: int, source: object) -> None:
    if count < 3:
        raise InputError(
            f"{source}: only {count} different point{'' if count == 1 else 's'}; a track needs at "
            "least 3. Check that the file is whole."
        )


def check_order(points: Floats, width_m: float, source: object) -> None:
    """Refuse a line that zigzags, as one does after its rows have been sorted or shuffled."""
    steps_m = norm(np.diff(points, axis=0))
    turns = np.abs(bends(points, closed=False)[1][1:-1])
    doubling_back = (turns > _DOUBLING_BACK_RAD) & (np.minimum(steps_m[:-1], steps_m[1:]) > width_m)
    if doubling_back.sum() > max(8, len(points) / 10):
        raise InputError(
            f"{source}: the line doubles back at {doubling_back.sum()} of its {len(points)} "
            "points. Put the points in driving order."
        )


def guess_width(length_m: float) -> tuple[float, str]:
    if length_m >= _FULL_SIZE_FROM_M:
        return 12.0, "a full-size circuit"
    if length_m >= 50:
        return 2.2, "a 1:10 model circuit"
    return max(round(length_m / 25, 2), limits.MIN_WIDTH_M), "a track on a floor"


def points_in_lap(points: Floats, width_m: float) -> int:
    """How many points there are before the line reaches its first one again."""
    ends = segments(points)
    steps = np.diff(points, axis=0)
    reached_m = np.cumsum(norm(steps))
    near = shapely.distance(shapely.Point(points[0]), shapely.linestrings(ends)) < width_m / 4
    ahead_m = ((points[1:] - points[0]) * steps).sum(axis=1) / norm(steps)
    passes = near & (ahead_m > -_SAME_POINT_M) & (steps @ steps[0] > 0)
    passes[-1] |= norm(points[-1] - points[0]) <= _SAME_POINT_M
    late = np.flatnonzero(passes & (reached_m > 0.8 * reached_m[-1]))
    return int(late[0]) + 1 if len(late) else len(points)


def guess_closed(points: Floats, width_m: float) -> tuple[bool, str | None]:
    """Whether joining the ends would look like the rest of the line, and the words if in doubt."""
    steps_m = norm(np.diff(points, axis=0))
    gap_m = float(norm(points[-1] - points[0]))
    share = gap_m / steps_m.sum()
    turns = np.abs(bends(points, closed=True)[1])
    joint_rad = max(turns[0], turns[-1])
    like_a_step = gap_m <= 1.5 * steps_m.max() and joint_rad <= 1.5 * turns[1:-1].max()
    in_line = joint_rad < _IN_LINE_RAD and (share < 0.05 or gap_m <= 1.5 * steps_m.max())
    in_a_bend = share < 0.03 and turns[0] + turns[-1] < _MISSING_BEND_RAD
    if share < 0.45 and (like_a_step or in_line or in_a_bend or gap_m < width_m / 2):
        if gap_m <= 1.5 * max(np.median(steps_m), steps_m[0]) and share < 0.05:
            return True, None
        return True, (
            f"The ends are {gap_m:.4g} m apart; guessed a circuit, and joined them. "
            "Pass --open for a road that is driven from end to end."
        )
    return False, (
        f"The ends are {gap_m:.4g} m apart; guessed an open road. Pass --closed to join them."
    )
