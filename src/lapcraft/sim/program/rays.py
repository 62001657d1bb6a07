"""The engine lays a fan's rays across its lanes. With one lane, they need loops of their own."""

from typing import Any

from lapcraft.compiler.lanes import Array, Record, below, fma, minimum
from lapcraft.compiler.maths import bearing
from lapcraft.sim.engine.bodies import Surroundings
from lapcraft.sim.engine.rays import BEHIND_SPAN, NOTHING_M, cast_fan, distance_to_wall
from lapcraft.sim.engine.sight import see_bodies
from lapcraft.sim.engine.wall_index import WallIndex, region_at

_see_bodies = see_bodies.compiled
"""A name for the stage that a translation does not replace."""


def cast_fan_by_corners(
    index: WallIndex, cars: Record, aims: Array, scratch: Record, rays: int, left: int
) -> None:
    """Put each ray's distance in `scratch.square`, reading each corner of the region once.

    A ray's line crosses a wall whose corners lie on opposite sides of it. A corner's sides are
    found once for both its walls, so no ray slips between them.
    """
    from_x, from_y = scratch.x_m[0], scratch.y_m[0]
    region = index.regions[region_at(index, scratch.region[0], from_x, from_y, cars.level[0])]
    strips = region.ahead_count
    for ray in range(rays):
        ahead, aside = aims[ray, 0], aims[ray, 1]
        aim_x = fma(ahead, cars.seen_cosine[0], -aside * cars.seen_sine[0])
        aim_y = fma(ahead, cars.seen_sine[0], aside * cars.seen_cosine[0])
        scratch.aim_x[ray], scratch.aim_y[ray], scratch.square[ray] = aim_x, aim_y, NOTHING_M
        if below(bearing(aim_x, aim_y) - region.behind, BEHIND_SPAN):
            strips = region.count
    for strip in range(region.first_strip, region.first_strip + strips):
        if misses_strip(index, strip, cars, scratch, rays):
            continue
        joins, corner = index.joins[strip], 0
        last_x, last_y, last_sides = 0.0, 0.0, 0
        while joins >> corner:
            x, y = index.strips[strip, 0, corner] - from_x, index.strips[strip, 1, corner] - from_y
            sides = 0
            for ray in range(rays):
                sides |= (scratch.aim_x[ray] * y > scratch.aim_y[ray] * x) << ray
            if (joins >> corner) & 1 and sides != last_sides:
                _shorten(scratch, rays, sides ^ last_sides, (x, y), (last_x, last_y))
            last_x, last_y, last_sides = x, y, sides
            corner += 1


def misses_strip(index: WallIndex, strip: int, cars: Record, scratch: Record, rays: int) -> bool:
    """Never, since the engine's regions list few strips. A page has a test in its place."""
    return False


def _shorten(
    scratch: Record, rays: int, crossed: int, end: tuple[float, float], start: tuple[float, float]
) -> None:
    """Of the rays whose lines cross a wall, shorten those that have it ahead of them."""
    back_x, back_y = start[0] - end[0], start[1] - end[1]
    for ray in range(rays):
        if (crossed >> ray) & 1:
            aim_x, aim_y = scratch.aim_x[ray], scratch.aim_y[ray]
            distance = distance_to_wall(aim_x, aim_y, start[0], start[1], back_x, back_y)  # type: ignore[arg-type]
            if distance >= 0.0:
                scratch.square[ray] = minimum(distance, scratch.square[ray])


def see_bodies_by_rays(
    around: Surroundings, cars: Record, scratch: Record, step_s: float, rays: int, left: int
) -> int:
    """Shorten each ray in `scratch.square` to the nearest obstacle or car."""
    one = scratch.one_ray
    for ray in range(rays):
        one.aim_x[0], one.aim_y[0] = scratch.aim_x[ray], scratch.aim_y[ray]
        one.square[0] = scratch.square[ray]
        _see_bodies(around, cars, one, step_s, 1, left)
        scratch.square[ray] = one.square[0]
    return 0


FOR_ONE_LANE: dict[Any, Any] = {cast_fan: cast_fan_by_corners, see_bodies: see_bodies_by_rays}
"""The functions that one car's program has in place of the engine's."""
