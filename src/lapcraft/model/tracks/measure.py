"""What a track's walls say about its route, for formats that give walls and no widths."""

from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.geometry import (
    along_route_m,
    bends,
    cross,
    directions,
    lines,
    norm,
    place,
    segments,
)
from lapcraft.model.tracks.limits import MAX_ROUTE_POINTS, MAX_WIDTH_M, MIN_WIDTH_M
from lapcraft.model.tracks.track import Floats, Route, Track, Wall

_REACHES = (2, 4, 8, 16)
"""How far to look for each side's wall, in typical distances to the nearest one."""
_SIDEWAYS = 0.5
"""A wall is beside the route if it lies at least this sine off the direction of travel."""
_BATCH = 256
_PROBES = 48
"""The places along a line from which to look left and right for other lines."""
_LONGEST = 6
"""Only this many of the longest lines are tried as the route."""
_MOSTLY = 0.75
"""The share of the probes that must see the same two lines."""


def measured_route(
    points: Floats, closed: bool, walls: Sequence[Wall], levels: NDArray[np.int64] | None = None
) -> Route:
    """The route with the distance to the nearest wall on each side.

    Long steps are divided first, so that the widths follow the walls between the given points.
    A side with no wall in reach gets the distance to the nearest wall of all. With no
    `levels`, the whole route is on the ground.
    """
    if levels is None:
        levels = np.zeros(len(points), np.int64)
    given = Route(points, closed, np.zeros(len(points)), np.zeros(len(points)), levels)
    tree = shapely.STRtree(lines(np.vstack([segments(w.points) for w in walls])))
    probes = given.points_at(np.linspace(0, given.length_m, 257))
    typical_m = max(float(np.median(_clearance(tree, probes))), MIN_WIDTH_M)

    spare = max(MAX_ROUTE_POINTS - len(points) - 1, 1)
    longest_m = max(2 * typical_m, given.length_m / spare)
    parts = np.ceil(np.diff(given.distances_m) / longest_m).astype(np.int64)
    step = np.repeat(np.arange(len(parts)), parts)
    share = (np.arange(len(step)) - (np.cumsum(parts) - parts)[step]) / parts[step]
    dense = given.path[step] + share[:, None] * np.diff(given.path, axis=0)[step]
    if not closed:
        dense, step = np.vstack([dense, points[-1]]), np.r_[step, len(points) - 1]

    arriving, turn = bends(dense, closed)
    ahead = directions(arriving + turn / 2)
    sides_m = np.empty((len(dense), 2))
    for on_level, ends in _by_level(levels[step], walls):
        sides_m[on_level] = _sides(dense[on_level], ahead[on_level], ends, typical_m)
    left_m, right_m = np.array(sides_m.clip(MIN_WIDTH_M / 2, MAX_WIDTH_M / 2).T)
    return Route(dense, closed, left_m, right_m, levels[step])


def first_blockage(route: Route, walls: Sequence[Wall]) -> Floats | None:
    """(2,) the first place where the route runs into a wall of its own level, if it does."""
    steps = lines(segments(route.path))
    blocked = []
    for on_level, ends in _by_level(route.levels[: len(steps)], walls):
        solid = shapely.multilinestrings(lines(ends))
        shapely.prepare(solid)
        hits = np.flatnonzero(on_level)[shapely.intersects(solid, steps[on_level])]
        blocked += [(hit, shapely.intersection(steps[hit], solid)) for hit in hits[:1]]
    if not blocked:
        return None
    where: Floats = shapely.get_coordinates(min(blocked, key=lambda found: found[0])[1])[0]
    return where


def line_between_others(polylines: Sequence[Floats]) -> int | None:
    """The one line, if there is just one, that has another on each side for most of its length."""
    if len(polylines) < 3 or min(map(len, polylines)) < 2:
        return None
    drawn = np.array([shapely.LineString(line) for line in polylines])
    tree, lengths = shapely.STRtree(drawn), shapely.length(drawn)
    reach = float(np.hypot(*np.ptp(np.vstack(polylines), axis=0)))
    shares = (np.arange(_PROBES) + 0.5) / _PROBES
    found = []
    for index in np.argsort(-lengths)[:_LONGEST]:
        here, ahead = (
            shapely.get_coordinates(drawn[index].interpolate(shares + step, normalized=True))
            for step in (0, 1e-6)
        )
        if lengths[index] < lengths.max() / 2 or not norm(ahead - here).all():
            continue
        leftward = (ahead - here)[:, ::-1] * [-1, 1] / norm(ahead - here)[:, None]
        left, right = (
            _first_met(tree, here + 1e-6 * reach * way, here + reach * way)
            for way in (leftward, -leftward)
        )
        between = (left != right) & ~np.isin([left, right], [-1, index]).any(axis=0)
        # A road's edge has others on both sides too, where there are islands or fences.
        flanks = np.bincount(np.r_[left[between], right[between]], minlength=2)
        if np.sort(flanks)[-2] >= _MOSTLY * _PROBES:
            found.append(int(index))
    return found[0] if len(found) == 1 else None


def _first_met(tree: shapely.STRtree, starts: Floats, ends: Floats) -> NDArray[np.intp]:
    """The first of the tree's lines that each segment meets, or -1."""
    rays = lines(np.stack([starts, ends], axis=1))
    ray, line = tree.query(rays, "intersects")
    meetings = shapely.intersection(rays[ray], tree.geometries[line])
    order = np.argsort(shapely.distance(shapely.points(starts[ray]), meetings))
    hit, nearest = np.unique(ray[order], return_index=True)
    first = np.full(len(rays), -1)
    first[hit] = line[order][nearest]
    return first


def obstacle_warnings(track: Track) -> list[str]:
    """What looks wrong with where the obstacles are."""
    if not track.obstacles:
        return []
    starts = np.array(track.starts)[:, :2]
    levels = track.route.levels_at(along_route_m(track.route, starts))
    grounds = shapely.STRtree([obstacle.ground() for obstacle in track.obstacles])
    for start, index in grounds.query(shapely.points(starts), "intersects").T:
        if (obstacle := track.obstacles[index]).level in (None, levels[start]):
            where = "in the way of a moving" if obstacle.moves else "inside an"
            return [
                f"The start at {place(track.frame.to_file(starts[start]))} is {where} obstacle."
            ]
    return []


def _by_level(
    levels: NDArray[np.int64], walls: Sequence[Wall]
) -> Iterator[tuple[NDArray[np.bool_], Floats]]:
    """For each level in use: which entries are on it, and the wall segments that exist there."""
    for level in np.unique(levels):
        present = [segments(wall.points) for wall in walls if wall.level in (None, level)]
        yield levels == level, np.vstack([np.empty((0, 2, 2)), *present])


def _clearance(tree: shapely.STRtree, points: Floats) -> Floats:
    _, distances = tree.query_nearest(
        shapely.points(points), return_distance=True, all_matches=False
    )
    return np.asarray(distances)


def _sides(points: Floats, ahead: Floats, ends: Floats, typical_m: float) -> Floats:
    """(n, 2) from each point to the nearest segment on its left, and on its right."""
    if not len(ends):
        return np.full((len(points), 2), typical_m)
    tree = shapely.STRtree(lines(ends))
    sides_m = np.full((len(points), 2), np.inf)
    for reach_m in typical_m * np.array(_REACHES):
        waiting = np.flatnonzero(np.isinf(sides_m).any(axis=1))
        for start in range(0, len(waiting), _BATCH):
            batch = waiting[start : start + _BATCH]
            boxes = shapely.box(*(points[batch] - reach_m).T, *(points[batch] + reach_m).T)
            which, wall = tree.query(boxes)
            which = batch[which]
            first, along = ends[wall, 0] - points[which], ends[wall, 1] - ends[wall, 0]
            share = -(first * along).sum(axis=1) / (along * along).sum(axis=1)
            nearest = first + share.clip(0, 1)[:, None] * along
            distance_m, leftward_m = norm(nearest), cross(ahead[which], nearest)
            beside = (np.abs(leftward_m) >= _SIDEWAYS * distance_m) & (distance_m <= reach_m)
            side = (leftward_m < 0).astype(np.intp)
            np.minimum.at(sides_m, (which[beside], side[beside]), distance_m[beside])
    lacking = np.isinf(sides_m)
    sides_m[lacking] = _clearance(tree, points[np.nonzero(lacking)[0]])
    return sides_m
