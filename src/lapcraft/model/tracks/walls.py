"""From the outline of a road to its walls."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely

from lapcraft.model.tracks.geometry import norm, runs
from lapcraft.model.tracks.track import Floats, Wall

SIMPLIFY_SHARE = 0.003
"""How far a wall may be moved to drop points, as a share of the narrowest width."""

_SLIVER_SHARE = 1e-4
"""A hole in the road thinner than this share of its width is left over from rounding."""
_SAME_POINT_M = 1e-6


def outline(
    surface: shapely.Geometry, openings: Sequence[shapely.LineString], width_m: float
) -> list[Wall]:
    """Walls round a surface and its holes, except along the openings."""
    walls = []
    for ring in shapely.get_rings(shapely.get_parts(surface)):
        if shapely.Polygon(ring).area < _SLIVER_SHARE * width_m * ring.length:
            continue
        points = shapely.get_coordinates(ring)
        solid = np.ones(len(points) - 1, dtype=np.bool_)
        for opening in openings:
            on_it = np.asarray(shapely.dwithin(opening, shapely.points(points), _SAME_POINT_M))
            solid &= ~(on_it[:-1] & on_it[1:])
        if not solid.all():
            first = int(np.argmin(solid))
            points = np.vstack([points[first:-1], points[: first + 1]])
            solid = np.roll(solid, -first)
        walls += [Wall(points[start : stop + 1]) for start, stop in runs(solid)]
    return walls


def simplify(walls: Sequence[Wall], width_m: float) -> tuple[Wall, ...]:
    """The walls with fewer points. Where one ends on another's point, they share it exactly."""
    tolerance_m = SIMPLIFY_SHARE * width_m
    lines = [wall.points.copy() for wall in walls]
    joints: list[set[int]] = [{0, len(line) - 1} for line in lines]
    tree = shapely.STRtree([shapely.LineString(line) for line in lines])
    for index, line in enumerate(lines):
        for end in () if np.array_equal(line[0], line[-1]) else (0, -1):
            near = tree.query(shapely.Point(line[end]), "dwithin", distance=_SAME_POINT_M)
            for other in sorted(set(near.tolist()) - {index}):
                gaps = norm(lines[other] - line[end])
                if gaps.min() <= _SAME_POINT_M:
                    line[end] = lines[other][gaps.argmin()]
                    joints[other].add(int(gaps.argmin()))
                    break
    return tuple(
        Wall(_simplified(line, sorted(fixed), tolerance_m), wall.level)
        for wall, line, fixed in zip(walls, lines, joints, strict=True)
    )


def _simplified(line: Floats, fixed: list[int], tolerance_m: float) -> Floats:
    # Douglas–Peucker is quadratic at worst and may move a loop's first point, so work in pieces.
    cuts = sorted({*fixed, *range(0, len(line), 2048), *_thirds(line)})
    pieces = [shapely.LineString(line[start : stop + 1]) for start, stop in pairwise(cuts)]
    simple = shapely.simplify(pieces, tolerance_m, preserve_topology=False)
    return np.vstack([line[:1], *(shapely.get_coordinates(piece)[1:] for piece in simple)])


def _thirds(line: Floats) -> tuple[int, ...]:
    is_loop = np.array_equal(line[0], line[-1])
    return (len(line) // 3, 2 * len(line) // 3) if is_loop else ()
