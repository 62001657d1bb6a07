"""A route for walls that come without one: draw them, and find the road as in a map."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import norm, place
from lapcraft.model.tracks.measure import first_blockage, measured_route
from lapcraft.model.tracks.pictures.build import driving_line
from lapcraft.model.tracks.pictures.lines import Middle
from lapcraft.model.tracks.pictures.regions import Layer, Mask
from lapcraft.model.tracks.pictures.search import FoundRoad, NoRoadError, find_road
from lapcraft.model.tracks.track import Floats, Route, Wall

_SIDES_PX = (1500, 4000)
"""The finer drawing is made only if the road is too thin in the first."""
_ENOUGH_PX = 10
_FEW_POINTS = 12
_RIM_PX = 4
_MOST_LOOSE_ENDS = 2000


def route_between_walls(
    walls: Sequence[Floats], *, closed: bool | None, road: Floats | None, source: object
) -> Route:
    """The route down the middle of the road between polylines in metres.

    `road` is a point on it, or None to guess. A circuit runs anticlockwise from a straight, and an
    open road from its left end. Gaps between loose ends are closed only to find the route.
    """
    every = np.vstack(walls)
    low, high = every.min(axis=0), every.max(axis=0)
    if road is not None and not ((low < road) & (road < high)).all():
        raise InputError(f"{source}: the point given by --road is outside the walls. Move it.")
    if (high == low).any():
        raise InputError(f"{source}: the walls lie in one straight line. Check the axes.")
    solid = [Wall(points) for points in walls]
    reason = "no way between them"
    for drawn in _attempts(walls):
        found: FoundRoad | None = None
        for side in _SIDES_PX:
            metres = float((high - low).max()) / side
            scale = np.array([metres, -metres])
            corner = np.array([low[0], high[1]]) - _RIM_PX * scale
            layer = Layer("walled", _free([(points - corner) / scale for points in drawn]))
            at = None if road is None else (road - corner) / scale
            try:
                found = find_road([layer], closed, at)
            except NoRoadError as error:
                found, reason = None, str(error)
            if len(every) < _FEW_POINTS or (found and _is_resolved(found.middle)):
                break
        if found:
            line = driving_line(found.middle, closed, None)
            points = line.points * scale + corner
            route = measured_route(points, line.closed, solid)
            if (blockage := first_blockage(route, solid)) is None:
                return route
            reason = f"a way that is blocked at {place(blockage)} m"
    raise InputError(
        f"{source}: no road between the walls; found {reason}. Add a route to the file, close the "
        "gaps in the walls, or pass --road X,Y for a point on the road."
    )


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
