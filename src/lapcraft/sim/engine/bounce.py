"""Walls that bounce: a car that touched one is pushed clear, and rebounds with spin and friction.

The way from its old pose to the corrected one is swept again, and a car that has no clear way
stays where it was. So it can be wedged, but it never passes through.
"""

import numpy as np

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    Lanes,
    Record,
    bits,
    load,
    lowest,
    maximum,
    minimum,
    sqrt,
    store,
    where,
)
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import INERTIA, LENGTH, MASS, WIDTH
from lapcraft.sim.engine.collide import Frame, Point, gap_to, seen_from, sweep_hits, undo_move
from lapcraft.sim.engine.impact import FLAT, SKIN, Side, Vector, rebound
from lapcraft.sim.engine.setup import Rebound

MOST_PUSHES = 3
WEDGED_KEEPS = 0.5
"""Of its speeds, in each step that a car cannot move."""

DEPTH, NORMAL_X, NORMAL_Y, POINT_X, POINT_Y = range(5)
"""Rows of the scratch."""


@inlined
def _sign(x: Lanes) -> Lanes:
    return where(x < 0.0, -1.0, 1.0)


@inlined
def _poking(a: Point, b: Point, way: Lanes, half: float) -> tuple[Lanes, Lanes]:
    """How far segments reach through the side of a box that faces −`way`, and where along it."""
    depth = half + maximum(way * a[0], way * b[0])
    return depth, where(way * a[0] > way * b[0], a[1], b[1])


@routine
def _ways_out(walls: Record, old: Frame, new: Frame, half: Vector, rows: Array) -> None:
    """For sixteen walls, the shortest push that puts the body back on the side that it came from.

    That is along the wall's normal, where a corner has crossed it, or along one of the body's
    axes, where the wall's end has entered it. All is in the body's new frame.
    """
    ax, ay, bx, by = load(walls.x0), load(walls.y0), load(walls.x1), load(walls.y1)
    a0, b0 = seen_from(old, ax, ay), seen_from(old, bx, by)
    a, b = seen_from(new, ax, ay), seen_from(new, bx, by)
    ex, ey = b[0] - a[0], b[1] - a[1]
    scale = _sign(a0[0] * b0[1] - a0[1] * b0[0]) / sqrt(ex * ex + ey * ey + 1e-30)
    nx, ny = -ey * scale, ex * scale
    depth = abs(nx) * half[0] + abs(ny) * half[1] + (a[0] * nx + a[1] * ny)
    x = -half[0] * nx / maximum(abs(nx), FLAT)
    y = -half[1] * ny / maximum(abs(ny), FLAT)

    way = -_sign(a0[0] + b0[0])
    reach, place = _poking(a, b, way, half[0])
    less = reach < depth
    nx, ny = where(less, way, nx), where(less, 0.0, ny)
    x, y = where(less, -way * half[0], x), where(less, place, y)
    depth = minimum(reach, depth)

    way = -_sign(a0[1] + b0[1])
    reach, place = _poking((a[1], a[0]), (b[1], b[0]), way, half[1])
    less = reach < depth
    store(minimum(reach, depth), rows, DEPTH)
    store(where(less, 0.0, nx), rows, NORMAL_X)
    store(where(less, way, ny), rows, NORMAL_Y)
    store(where(less, place, x), rows, POINT_X)
    store(where(less, -way * half[1], y), rows, POINT_Y)


@routine
def _deepest(
    chunks: Array, region: Record, old: Frame, new: Frame, half: Vector, rows: Array
) -> tuple[float, Vector, Vector, bool]:
    """The depth, normal and point of the worst touch, and whether the old pose touched too.

    The depth is −1 if the way is clear.
    """
    depth, normal, point, began_inside = -1.0, (0.0, 0.0), (0.0, 0.0), False
    for chunk in range(region.first, region.first + (region.near_count + LANES - 1) // LANES):
        walls = chunks[np.uint64(chunk)]
        left = sweep_hits(walls, old, new, half[0], half[1])
        if left:
            began_inside |= bits(gap_to(walls, old, half[0], half[1]) <= 0.0) != 0
            _ways_out(walls, old, new, half, rows)
        while left:
            wall = lowest(left)
            left &= left - 1
            if max(rows[DEPTH, wall], 0.0) > depth:
                depth = max(rows[DEPTH, wall], 0.0)
                normal = rows[NORMAL_X, wall] + 0.0, rows[NORMAL_Y, wall] + 0.0
                x = min(max(rows[POINT_X, wall], -half[0]), half[0])
                point = x + 0.0, min(max(rows[POINT_Y, wall], -half[1]), half[1]) + 0.0
    return depth, normal, point, began_inside


@routine
def strike(
    cars: Record,
    parameters: Array,
    lane: int,
    normal: Vector,
    point: Vector,
    surface_mps: Vector,
    how: Rebound,
) -> None:
    """Rebound one car from a thing that it cannot move. All is in the car's frame."""
    car = Side(
        (cars.speed_mps[lane] + 0.0, cars.sideways_mps[lane] + 0.0),
        cars.yaw_rate_radps[lane] + 0.0,
        (how.spin * point[0], how.spin * point[1]),
        1.0 / parameters[MASS, lane],
        1.0 / parameters[INERTIA, lane],
    )
    thing = Side(surface_mps, 0.0, (0.0, 0.0), 0.0, 0.0)
    car = rebound(car, thing, normal, how.restitution, how.friction)[0]
    cars.speed_mps[lane], cars.sideways_mps[lane] = car.velocity_mps
    cars.yaw_rate_radps[lane] = car.yaw_rate_radps


@inlined
def wedge(cars: Record, lane: int) -> None:
    """Undo the step of a car that has no room to make it."""
    undo_move(cars, lane)
    cars.speed_mps[lane] *= WEDGED_KEEPS
    cars.sideways_mps[lane] *= WEDGED_KEEPS
    cars.yaw_rate_radps[lane] *= WEDGED_KEEPS


@Stage
def bounce(
    chunks: Array,
    regions: Array,
    cars: Record,
    parameters: Array,
    scratch: Record,
    how: Rebound,
    left: int,
) -> int:
    """Bounce the cars whose bits are in `left`, with the scratch as `collide` left it.

    Returns the cars whose runs end, which is none.
    """
    while left:
        lane = lowest(left)
        left &= left - 1
        old = cars.old_x_m[lane], cars.old_y_m[lane], cars.old_cosine[lane], cars.old_sine[lane]
        half = np.float32(0.5) * parameters[LENGTH, lane], np.float32(0.5) * parameters[WIDTH, lane]
        skin_m = 2 * SKIN * half[1] + 3e-7 * (abs(old[0]) + abs(old[1]))
        region, cosine, sine = regions[scratch.region[lane]], cars.cosine[lane], cars.sine[lane]
        # The region's near walls hold for a push of up to this.
        room_m = scratch.number[lane] if scratch.number[lane] > 0 else np.inf
        for pushes in range(MOST_PUSHES + 1):
            new = cars.x_m[lane], cars.y_m[lane], cosine, sine
            depth_m, normal, point, inside = _deepest(
                chunks, region, old, new, half, scratch.square
            )
            if depth_m < 0:
                break
            room_m -= depth_m + skin_m
            if pushes == MOST_PUSHES or room_m < 0:
                wedge(cars, lane)
                break
            strike(cars, parameters, lane, normal, point, (0.0, 0.0), how)
            cars.x_m[lane] += (depth_m + skin_m) * (normal[0] * cosine - normal[1] * sine)
            cars.y_m[lane] += (depth_m + skin_m) * (normal[0] * sine + normal[1] * cosine)
            if inside:  # It was put down on a wall, so no way out would count as clear.
                break
        cars.clearance_m[lane] = 0.0
    return 0
