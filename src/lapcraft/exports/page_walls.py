"""The page's index of walls: strips of sixteen corners, each with a circle round it.

The engine's own index lists the walls for every few metres of road, and is megabytes long. The page
has only its last resort, a region with all the walls of a level, and skips strips by their circles.
"""

from typing import Any

import numpy as np

from lapcraft.compiler.lanes import LANES, Record
from lapcraft.compiler.translate.flat import Arrays, strided, supplied
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.wall_index import region_at
from lapcraft.sim.program.layout import packed_course
from lapcraft.sim.program.rays import misses_strip

_CIRCLES: Any = strided(supplied("circles"), 0, 3)
"""(strips, 3): x, y and radius."""
_CORNERS = LANES


def page_course(course: Course) -> Arrays:
    """As `packed_course`, with this index."""
    index = course.walls
    regions = index.regions[: len(index.tiles)].copy()
    kept = np.concatenate([first + np.arange(n) for first, n in regions[["first_strip", "count"]]])
    regions["first"], regions["first_strip"] = 0, np.cumsum(regions["count"]) - regions["count"]
    room = np.zeros(regions["near_count"].max() // LANES + 1, index.chunks.dtype)
    strips, joins = index.strips[kept], index.joins[kept]
    index = index._replace(chunks=room, strips=strips, joins=joins, regions=regions)

    used = ((joins | joins >> 1)[:, None] >> np.arange(LANES) & 1).astype(bool)
    corners: Any = np.ma.array([strips["x"], strips["y"]], float, mask=~np.array([used, used]))
    centres = (corners.min(axis=2) + corners.max(axis=2)) / 2
    radii = np.hypot(*(corners - centres[..., None])).max(axis=1)
    radii += 1e-6 * (radii + np.abs(centres).sum(axis=0))  # More than rounding can take away.
    circles = np.ma.vstack([centres, radii]).T.filled(0).astype(np.float32)
    return packed_course(course._replace(walls=index)) | {"circles": circles.ravel()}


def list_near_walls(index: Any, cell: int, x: float, y: float, level: int) -> int:
    """Make the level's region list the walls near a point, or for cell 0 all of them."""
    region, count = index.regions[level], 0
    for strip in range(region.first_strip, region.first_strip + region.count):
        dx, dy = _CIRCLES[strip, 0] - x, _CIRCLES[strip, 1] - y
        reach_m = _CIRCLES[strip, 2] + index.touch_m
        if cell != 0 and dx * dx + dy * dy > reach_m * reach_m:
            continue
        xs, ys = index.strips[strip, 0], index.strips[strip, 1]
        for end in range(1, _CORNERS):
            if (index.joins[strip] >> end) & 1:
                wall = index.chunks[count]
                wall.x0, wall.y0, wall.x1, wall.y1 = xs[end - 1], ys[end - 1], xs[end], ys[end]
                count += 1
    region.near_count = count
    return level


def misses_circle(index: Any, strip: int, cars: Record, scratch: Record, rays: int) -> bool:
    """Whether no ray enters a strip's circle, short of its range and of the walls found so far."""
    dx, dy = _CIRCLES[strip, 0] - scratch.x_m[0], _CIRCLES[strip, 1] - scratch.y_m[0]
    radius_m = _CIRCLES[strip, 2]
    reach_m = radius_m + cars.longest_ray_m[0]
    if dx * dx + dy * dy > reach_m * reach_m:
        return True
    for ray in range(rays):
        aim_x, aim_y = scratch.aim_x[ray], scratch.aim_y[ray]
        ahead_m, aside_m = aim_x * dx + aim_y * dy, aim_x * dy - aim_y * dx
        if abs(aside_m) <= radius_m and -radius_m <= ahead_m <= scratch.square[ray] + radius_m:
            return False
    return True


REPLACED = {region_at: list_near_walls, misses_strip: misses_circle}
"""The functions that the page's program has in place of the engine's."""
