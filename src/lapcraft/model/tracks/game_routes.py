"""The route among a game's walls: the file's own if that is clear of them, or one that is found."""

from collections.abc import Iterator

import numpy as np
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.centre_line import guess_closed
from lapcraft.model.tracks.geometry import bends, first_pose, length_of, norm, path_of
from lapcraft.model.tracks.measure import (
    first_blockage,
    measured_route,
)
from lapcraft.model.tracks.placing import start_near
from lapcraft.model.tracks.smoothing import distinct
from lapcraft.model.tracks.track import Floats, Route, Track, Wall
from lapcraft.model.tracks.transform import reverse
from lapcraft.model.tracks.wall_pairs import parted_at_crossings


def joined_walls(
    lines: list[Floats], given: set[int], route: Floats | None, closed: bool | None, source: object
) -> tuple[list[Floats], list[str]]:
    """The walls, with pieces joined end to end, and polygons closed as a game closes them."""
    lines = [distinct(line, closed=False) for line in lines]
    drawn = [shapely.LineString(line) for line in lines if len(line) > 1]
    if not drawn:
        raise InputError(f"{source}: no wall has two different points. Check the file.")
    loose = [i for i, line in enumerate(lines) if i not in given and _is_polygon(line)]
    ends = [shapely.LineString(lines[index][[-1, 0]]) for index in loose]
    crossed = [] if route is None or len(route) < 2 else [shapely.LineString(route)]
    tree = shapely.STRtree([*drawn, *ends, *crossed])
    # The step that closes a polygon meets only that polygon, and itself; except in an eight.
    shut = [
        end
        for index, end in zip(loose, ends, strict=True)
        if closed is not False
        and (len(tree.query(end, "intersects")) <= 2 or _is_eight(lines[index]))
    ]
    merged = shapely.line_merge(shapely.MultiLineString([*drawn, *shut]))
    guess = (
        f"Joined the ends of {len(shut)} of the walls, as polygons. Pass --open for a road that "
        "is driven from end to end."
    )
    return [shapely.get_coordinates(p) for p in shapely.get_parts(merged)], [guess] * bool(shut)


def _is_polygon(line: Floats) -> bool:
    if len(line) < 4:
        return False
    gap, longest = norm(line[-1] - line[0]), norm(np.diff(line, axis=0)).max()
    near = 0 < gap <= max(1.5 * longest, 0.02 * length_of(line, False))
    return bool(near and (abs(bends(line, False)[1].sum()) > np.radians(150) or _is_eight(line)))


def _is_eight(line: Floats) -> bool:
    """Whether it turns at least half a turn each way, and crosses itself once it is closed."""
    turns = bends(line, closed=True)[1]
    both_ways = min(turns[turns > 0].sum(), -turns[turns < 0].sum()) > np.pi
    return bool(both_ways and abs(turns.sum()) < np.pi and not shapely.LinearRing(line).is_simple)


def possible_routes(
    lines: list[Floats],
    given: Floats | None,
    closed: bool | None,
    road: Floats | None,
    source: object,
) -> Iterator[tuple[Route, list[str]]]:
    """The file's route, or else each that can be found between the walls; with its guesses."""
    from lapcraft.model.tracks.pictures import routes_between_walls

    if given is not None:
        yield _given_route(lines, given, closed, source)
        return
    for route in routes_between_walls(lines, closed=closed, road=road, source=source):
        shape = "a circuit" if route.closed else "an open road"
        guesses = [
            f"The file has no route; found {shape} between the walls. Pass --road X,Y if that "
            "is not the road.",
            "Guessed the direction. Pass --reverse to drive the other way.",
        ]
        yield route, guesses


def _given_route(
    lines: list[Floats], given: Floats, closed: bool | None, source: object
) -> tuple[Route, list[str]]:
    """The file's route if it is clear of the walls, and otherwise one found between them."""
    from lapcraft.model.tracks.pictures import routes_between_walls

    limits.check_point_count(len(given), source)
    guesses: list[str] = []
    points = distinct(given, closed=False)
    if len(distinct(points, closed=True)) < (3 if closed else 2):
        raise InputError(f"{source}: the route has too few points. Add more, or leave it out.")
    if closed is None:
        closed, guesses = _route_is_closed(points, lines)
    points = distinct(points, closed)
    walls = [Wall(line) for line in parted_at_crossings(lines, path_of(points, closed))[0]]
    route = measured_route(points, closed, walls)
    if first_blockage(route, walls) is None:
        return route, guesses
    try:
        found = next(routes_between_walls(lines, closed=closed, road=points[0], source=source))
    except InputError:
        return route, guesses
    line = shapely.LineString(found.path)
    onward = np.diff(shapely.line_locate_point(line, shapely.points(points), normalized=True))
    track = Track("", (), found, (first_pose(found),))
    if np.median((onward + 0.5) % 1 - 0.5 if closed else onward) < 0:
        track = reverse(track)
    guesses.append("The file's route cuts through a wall; found one between the walls instead.")
    return start_near(track, points[0]).route, guesses


def _route_is_closed(points: Floats, lines: list[Floats]) -> tuple[bool, list[str]]:
    if len(distinct(points, closed=True)) < len(points):
        return True, []
    if len(points) < 3:
        return False, []
    ring = shapely.make_valid(shapely.Polygon(path_of(points, closed=True)))
    infield = any(
        np.array_equal(line[0], line[-1]) and ring.covers(shapely.LineString(line))
        for line in lines
    )
    if infield or guess_closed(points, 0.0)[0]:
        return True, ["Guessed that the route is a circuit. Pass --open if it is not."]
    return False, ["Guessed that the route is an open road. Pass --closed to join its ends."]
