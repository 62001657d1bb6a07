"""A route for walls that come without one: find the road as in a map, or between a pair."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image, ImageDraw

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import norm, place
from lapcraft.model.tracks.measure import first_blockage, measured_route
from lapcraft.model.tracks.pictures.build import driving_line
from lapcraft.model.tracks.pictures.lines import Middle, smooth_middle, spaced
from lapcraft.model.tracks.pictures.regions import Layer, Mask, Region
from lapcraft.model.tracks.pictures.search import FoundRoad, NoRoadError, find_road, road_through
from lapcraft.model.tracks.track import Floats, Route, Wall
from lapcraft.model.tracks.wall_pairs import middle_of_pair, parted_at_crossings, self_crossings

_SIDES_PX = (1500, 4000)
"""The finer drawing is made only if the road is too thin in the first."""
_ENOUGH_PX = 10
_FEW_POINTS = 12
_RIM_PX = 4
_MOST_LOOSE_ENDS = 2000
_LONG_WIDTHS = 100
_MOST_WALLS = 0.55
"""An area that is that long, and has this share of all the walls round it, is surely the road."""
_EVEN = 1.3
"""The most by which the wide parts of an even road exceed the narrow ones."""
_BARRIER_WIDTHS = 40
_MOUTH_WIDTHS, _INSIDE_WIDTHS = 2.5, 0.25
"""A route that ends within the first of an open mouth is taken on to within the second."""
_MOST_EDGE_POINTS = 500_000
_DOWN = np.array([1.0, -1.0])
"""Between a plan and a picture, whose rows run downwards."""


def routes_between_walls(
    walls: Sequence[Floats], *, closed: bool | None, road: Floats | None, source: object
) -> Iterator[Route]:
    """Routes down the middle of the road between polylines, the likeliest first; at least one.

    `road` is a point on it, or None to guess. A circuit runs anticlockwise from a straight, and an
    open road from its left end. Gaps between loose ends are closed only to find the route. A route
    passes through walls only where it crosses itself.
    """
    every = np.vstack(walls)
    low, high = every.min(axis=0), every.max(axis=0)
    if road is not None and not ((low < road) & (road < high)).all():
        raise InputError(f"{source}: the point given by --road is outside the walls. Move it.")
    if (high == low).any():
        raise InputError(f"{source}: the walls lie in one straight line. Check the axes.")
    reasons, any_found = ["no way between them"], False
    for middle in _middles(walls, closed, road, reasons):
        line = driving_line(middle, closed, None)
        points = line.points * _DOWN if middle.closed else _to_mouths(line, walls)
        path = np.vstack([points, points[: line.closed]])
        solid = [Wall(each) for each in parted_at_crossings(walls, path)[0]]
        route = measured_route(points, line.closed, solid)
        if (blockage := first_blockage(route, solid)) is None:
            any_found = True
            yield route
        else:
            reasons.append(f"a way that is blocked at {place(blockage)} m")
    if not any_found:
        raise InputError(
            f"{source}: no road between the walls; found {reasons[-1]}. Add a route to the file, "
            "close the gaps in the walls, or pass --road X,Y for a point on the road."
        )


def _middles(
    walls: Sequence[Floats], closed: bool | None, road: Floats | None, reasons: list[str]
) -> Iterator[Middle]:
    """In the walls' units, with y down. Why a drawing held no road is added to `reasons`."""
    attempts = _attempts(walls)
    pair = next(filter(None, (_paired(drawn, closed, road) for drawn in attempts)), None)
    # Walls that cross cut the road into several areas, so that only the pair shows it whole.
    crosses = pair is not None and not shapely.LineString(pair.points).is_simple
    if pair and crosses:
        yield pair
    for drawn in attempts:
        with suppress(NoRoadError):
            yield _in_long_area(drawn, closed, road)
        try:
            middle = _in_drawing(drawn, closed, road)
        except NoRoadError as error:
            reasons.append(str(error))
            continue
        yield pair if pair and _is_ground_round(middle, pair) else middle
    if pair and not crosses:
        yield pair


def _is_ground_round(middle: Middle, pair: Middle) -> bool:
    """Whether a loop runs through the uneven ground between a pair of walls and a fence.

    A pair that is far thinner than that is instead the two faces of one barrier.
    """
    uneven = middle.width(0.9) > _EVEN * middle.width(0.1)
    if not (middle.closed and uneven and middle.width() < _BARRIER_WIDTHS * pair.width()):
        return False
    clear = shapely.distance(shapely.LineString(pair.points), shapely.points(middle.points[::8]))
    inside = shapely.contains_xy(shapely.Polygon(middle.points), *pair.points.T)
    return bool(inside.all() and clear.min() > pair.width())


def _to_mouths(line: Middle, walls: Sequence[Floats]) -> Floats:
    """(n, 2) an open line in the plan, taken on towards each end at which its two walls stop."""
    points: Floats = line.points * _DOWN
    width = line.width()
    solid = shapely.MultiLineString(list(walls))
    loose = shapely.get_coordinates(solid.boundary)
    for _ in range(2):
        points, ahead = points[::-1], points[0] - points[1]
        posts = loose[(loose - points[-1]) @ ahead > 0] - points[-1]
        posts = posts[np.argsort(norm(posts))[:2]]
        if len(posts) < 2 or norm(posts).max() > _MOUTH_WIDTHS * width:
            continue
        way = posts.mean(axis=0)
        spare = norm(way) - _INSIDE_WIDTHS * width
        if spare > 0 and not solid.intersects(shapely.LineString([points[-1], points[-1] + way])):
            points = np.vstack([points, points[-1] + way * spare / norm(way)])
    return points


def _paired(walls: Sequence[Floats], closed: bool | None, road: Floats | None) -> Middle | None:
    whole = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(list(walls))))
    if (found := middle_of_pair([shapely.get_coordinates(wall) for wall in whole])) is None:
        return None
    points, room, loops = found
    if (closed and not loops) or (road is not None and (norm(points - road) > 1.1 * room).all()):
        return None
    # There is no room to start on a crossing.
    crossing = shapely.distance(self_crossings(points), shapely.points(points)) < 8 * room
    return Middle(points * _DOWN, np.where(crossing, room / 2, room), loops)


@dataclass(frozen=True, eq=False)
class _Outlined(Region):
    """A region that is known by its outline, and so may be of any length. Its mask is not used."""

    def holds(self, points: Floats) -> Mask:
        area = shapely.Polygon(self.rings[0], self.rings[1:])
        shapely.prepare(area)
        return np.asarray(shapely.contains_xy(area, *points.T))


def _in_long_area(walls: Sequence[Floats], closed: bool | None, road: Floats | None) -> Middle:
    """Along an area between the walls that may be too long and thin to draw."""
    drawn = shapely.node(shapely.MultiLineString([wall * _DOWN for wall in walls]))
    areas = shapely.get_parts(shapely.polygonize([drawn]))
    edges, sizes = shapely.length(areas), shapely.area(areas)
    likely = edges**2 > 4 * _LONG_WIDTHS * sizes
    if road is None:
        likely &= edges > _MOST_WALLS * drawn.length
    else:
        likely &= shapely.contains_xy(areas, *road * _DOWN)
    if not likely.any():
        raise NoRoadError
    area = areas[likely][sizes[likely].argmax()]
    width = 2 * area.area / area.length
    unit = width / _ENOUGH_PX
    if area.length > _MOST_EDGE_POINTS * unit:
        raise NoRoadError
    rings = [spaced(shapely.get_coordinates(ring) / unit, 1.0) for ring in shapely.get_rings(area)]
    rings = [np.vstack([ring, ring[:1]]) for ring in rings]
    none = np.zeros((0, 0), np.bool_)
    pixels = round(area.area / unit**2)
    region = _Outlined(Layer("walled", none), none, np.zeros(2), rings, pixels, _ENOUGH_PX, 0)
    middle = smooth_middle(road_through(region, closed).middle, np.vstack(rings))
    return Middle(middle.points * unit, middle.room * unit, middle.closed)


def _in_drawing(walls: Sequence[Floats], closed: bool | None, road: Floats | None) -> Middle:
    every = np.vstack(walls) * _DOWN
    found: FoundRoad | NoRoadError = NoRoadError()
    for side in _SIDES_PX:
        unit = float(np.ptp(every, axis=0).max()) / side
        corner = every.min(axis=0) - _RIM_PX * unit
        layer = Layer("walled", _free([(points * _DOWN - corner) / unit for points in walls]))
        at = None if road is None else (road * _DOWN - corner) / unit
        try:
            found = find_road([layer], closed, at)
        except NoRoadError as error:
            found = error
        if len(every) < _FEW_POINTS or (
            isinstance(found, FoundRoad) and _is_resolved(found.middle)
        ):
            break
    if isinstance(found, NoRoadError):
        raise found
    middle = found.middle
    return Middle(middle.points * unit + corner, middle.room * unit, middle.closed)


def _is_resolved(middle: Middle) -> bool:
    """Whether a finer drawing would add nothing. An open road may be a thin circuit's infield."""
    return middle.width(0.05) >= _ENOUGH_PX and (
        middle.closed or middle.length > 20 * middle.width()
    )


def _attempts(walls: Sequence[Floats]) -> list[list[Floats]]:
    """The walls with each loose end joined to the nearest one; then the walls as they are."""
    loose = [points[[0, -1]] for points in walls if not np.array_equal(points[0], points[-1])]
    if not loose:
        return [list(walls)]
    ends, counts = np.unique(np.vstack(loose), axis=0, return_counts=True)
    ends = ends[counts == 1]
    if not 2 <= len(ends) <= _MOST_LOOSE_ENDS:
        return [list(walls)]
    one, other = np.triu_indices(len(ends), 1)
    order = np.argsort(norm(ends[one] - ends[other]), kind="stable")[: 8 * len(ends)]
    joined: set[int] = set()
    joints = []
    for pair in np.column_stack([one, other])[order].tolist():
        if joined.isdisjoint(pair):
            joined.update(pair)
            joints.append(ends[pair])
    return [[*walls, *joints], list(walls)]


def _free(walls: Sequence[Floats]) -> Mask:
    """The pixels that no wall passes through."""
    columns, rows = np.vstack(walls).max(axis=0).astype(int) + _RIM_PX
    image = Image.new("L", (int(columns), int(rows)), 1)
    pen = ImageDraw.Draw(image)
    for points in walls:
        pen.line(np.floor(points).ravel().tolist(), fill=0)
    return np.asarray(image).astype(np.bool_)
