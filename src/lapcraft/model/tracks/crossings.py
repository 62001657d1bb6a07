"""Where a road meets itself: crossings, which can be bridges, and legs that merely overlap."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import apart_m, lines, place, runs, segments
from lapcraft.model.tracks.limits import MAX_CROSSINGS, MAX_LEVELS
from lapcraft.model.tracks.road import Road
from lapcraft.model.tracks.track import Floats, Wall

_SAME_LEG_WIDTHS = 3.0
"""Cells nearer than this along the route overlap because of a tight bend, not a second leg."""
_MAX_PAIRS = 2_000_000
_BATCH = 256
HEADROOM_WIDTHS = 0.15
"""A road passes over another if it is higher by this share of its width: 1.8 m for 12 m."""


class Leg(NamedTuple):
    """One stretch of road that overlaps another."""

    cells: NDArray[np.intp]
    others: frozenset[int]
    """The legs that it overlaps, by index."""


@dataclass(frozen=True, eq=False)
class Meeting:
    """Legs that overlap one another, in driving order."""

    legs: dict[int, Leg]
    where: Floats
    """(2,) a point of the overlap: the crossing, if there is one."""
    crosses: bool
    pairs: NDArray[np.intp]
    """(n, 2) cells that overlap."""


def find_meetings(road: Road, source: object) -> list[Meeting]:
    """Every place where the road overlaps a distant part of itself."""
    first, second = _overlapping_cells(road, source)
    steps = lines(segments(road.centre))
    on_route = np.ones(road.cells, dtype=np.bool_)
    on_route[[0, -1]] = road.route.closed
    crossing = shapely.intersects(steps[first], steps[second]) & on_route[first] & on_route[second]
    crossings = shapely.centroid(
        shapely.intersection(steps[first[crossing]], steps[second[crossing]])
    )
    count = len(np.unique(shapely.get_coordinates(crossings).round(3), axis=0))
    if count > MAX_CROSSINGS:
        raise _tangled(source, f"crosses itself {count} times; the limit is {MAX_CROSSINGS}")

    label = _label_legs(road, np.r_[first, second])
    links = set(zip(label[first].tolist(), label[second].tolist(), strict=True))
    others: dict[int, set[int]] = {}
    for a, b in links:
        others.setdefault(a, set()).add(b)
        others.setdefault(b, set()).add(a)
    meetings = []
    for group in _connected(others):
        legs = {leg: Leg(np.flatnonzero(label == leg), frozenset(others[leg])) for leg in group}
        pairs = np.isin(label[first], group)
        points = shapely.get_coordinates(crossings[pairs[crossing]])
        middle = np.flatnonzero(pairs)[pairs.sum() // 2]
        between = (road.centre[first[middle]] + road.centre[second[middle]]) / 2
        cells = np.column_stack([first[pairs], second[pairs]])
        where = points[0] if len(points) else between
        meetings.append(Meeting(legs, where, len(points) > 0, cells))
    return meetings


def cell_heights(road: Road, heights_m: Floats) -> Floats:
    """The height of each cell's middle, from that of each of the route's points."""
    return road.route.sample(heights_m, (road.along_m[:-1] + road.along_m[1:]) / 2)


def is_stacked(road: Road, meeting: Meeting, cell_heights_m: Floats) -> bool:
    """Whether one leg passes above another, with room for a car between them."""
    rise_m = np.abs(np.diff(cell_heights_m[meeting.pairs]))
    return bool(np.median(rise_m) > HEADROOM_WIDTHS * np.median(road.width_m[meeting.pairs]))


def can_bridge(road: Road, meeting: Meeting) -> bool:
    """Whether each leg gets clear of the others, as those of a pinched loop do not."""
    for index, leg in meeting.legs.items():
        if index in leg.others:
            return False
        ends = np.setxor1d(leg.cells, leg.cells + 1)
        if road.route.closed and {0, road.cells} <= set(ends.tolist()):
            ends = ends[1:-1]
        across = shapely.MultiLineString([(road.left[end], road.right[end]) for end in ends])
        if any(across.intersects(_surface(road, meeting.legs[other])) for other in leg.others):
            return False
    return True


def build_bridges(
    road: Road, meetings: list[Meeting], source: object, cell_heights_m: Floats | None = None
) -> tuple[list[Wall], NDArray[np.int64]]:
    """The walls by which each leg shuts out those that cross it, and the route's levels.

    A leg goes over the legs that are lower, or with no heights, those that are driven before it.
    """
    walls = []
    level_of_cell = np.full(road.cells, -1, dtype=np.int64)
    for meeting in meetings:
        surfaces = {index: _surface(road, leg) for index, leg in meeting.legs.items()}
        levels: dict[int, int] = {}
        legs = list(meeting.legs.items())
        if cell_heights_m is not None:
            legs.sort(key=lambda each: _height_where_met(each[1], meeting, cell_heights_m))
        for index, leg in legs:
            level = 1 + max((levels.get(other, -1) for other in leg.others), default=-1)
            if level >= MAX_LEVELS:
                raise _tangled(
                    source, f"is over {MAX_LEVELS} levels deep at {place(meeting.where)}"
                )
            levels[index] = level_of_cell[leg.cells] = level
            crossed = shapely.union_all([surfaces[other] for other in leg.others])
            edges = shapely.line_merge(shapely.boundary(surfaces[index]).intersection(crossed))
            walls += [Wall(shapely.get_coordinates(e), level) for e in shapely.get_parts(edges)]
    return walls, _nearest_levels(road, level_of_cell)


def _height_where_met(leg: Leg, meeting: Meeting, cell_heights_m: Floats) -> float:
    return float(cell_heights_m[np.intersect1d(leg.cells, meeting.pairs)].mean())


def _overlapping_cells(road: Road, source: object) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs of cells that overlap although they are far apart along the route."""
    corners = np.concatenate([segments(road.left), segments(road.right)], axis=1)
    cells = np.asarray(shapely.convex_hull(lines(corners)))
    tree = shapely.STRtree(cells)
    middle_m = (road.along_m[:-1] + road.along_m[1:]) / 2
    half_m = np.diff(road.along_m) / 2
    found, total = [], 0
    for start in range(0, road.cells, _BATCH):
        a, b = tree.query(cells[start : start + _BATCH])
        a += start
        between_m = apart_m(road.route, middle_m[a], middle_m[b]) - half_m[a] - half_m[b]
        distant = (a < b) & (between_m > _SAME_LEG_WIDTHS * road.width_m[a])
        a, b = a[distant], b[distant]
        total += len(a)
        if total > _MAX_PAIRS:
            raise _tangled(source, "runs over itself again and again")
        found.append(np.stack([a, b])[:, shapely.intersects(cells[a], cells[b])])
    first, second = np.concatenate(found, axis=1)
    return first, second


def _label_legs(road: Road, overlapping: NDArray[np.intp]) -> NDArray[np.int64]:
    """Number each stretch of overlapping cells, with a width more at each end; -1 elsewhere."""
    cells = np.unique(overlapping)
    from_m = road.along_m[cells] - road.width_m[cells]
    to_m = road.along_m[cells + 1] + road.width_m[cells]
    depth = np.zeros(road.cells + 1, dtype=np.int64)
    for laps in (-1, 0, 1) if road.route.closed else (0,):
        along_m = road.along_m + laps * road.route.length_m
        np.add.at(depth, np.searchsorted(along_m[1:], from_m), 1)
        np.add.at(depth, np.searchsorted(along_m[:-1], to_m, side="right"), -1)
    marked = np.cumsum(depth)[:-1] > 0
    label = np.full(road.cells, -1, dtype=np.int64)
    for number, (start, stop) in enumerate(runs(marked)):
        across_start_line = road.route.closed and stop == road.cells and marked[0]
        label[start:stop] = 0 if across_start_line else number
    return label


def _connected(others: dict[int, set[int]]) -> list[list[int]]:
    groups: list[list[int]] = []
    seen: set[int] = set()
    for leg in sorted(others):
        group, waiting = [], [leg]
        while waiting:
            if (current := waiting.pop()) not in seen:
                seen.add(current)
                group.append(current)
                waiting += others[current]
        if group:
            groups.append(sorted(group))
    return groups


def _surface(road: Road, leg: Leg) -> shapely.Geometry:
    chosen = np.zeros(road.cells, dtype=np.bool_)
    chosen[leg.cells] = True
    return road.surface(chosen)


def _nearest_levels(road: Road, level_of_cell: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each step of the route, the level of the nearest leg of a bridge."""
    route = road.route
    cells = np.flatnonzero(level_of_cell >= 0)
    if not len(cells):
        return np.zeros(len(route.points), dtype=np.int64)
    ends_m = segments(road.along_m)[cells].ravel()
    middles_m = (route.distances_m + np.r_[route.distances_m[1:], route.length_m]) / 2
    levels = np.interp(
        middles_m[: len(route.points)],
        ends_m.clip(0, route.length_m * (1 - 1e-12)),
        np.repeat(level_of_cell[cells], 2),
        period=route.length_m if route.closed else None,
    )
    return np.asarray(np.rint(levels), dtype=np.int64)


def _tangled(source: object, problem: str) -> InputError:
    return InputError(
        f"{source}: the road {problem}. Give one lap, with its points in driving order."
    )
