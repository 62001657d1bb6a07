"""Rays against obstacles and other cars: for one car at a time, sixteen rays against each body.

Bodies within reach are collected, and reduced sixteen at a time to one over the distance of each
face from the rays' origin. A ray's *nearness* is one over its length, so trying it
against a box takes no division.
"""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    Lanes,
    Record,
    bits,
    every,
    fma,
    least,
    load,
    lowest,
    maximum,
    minimum,
    sqrt,
    store,
    where,
)
from lapcraft.compiler.shuffles import counting
from lapcraft.compiler.stages import Stage
from lapcraft.sim.engine.bodies import Surroundings, on_level, places_at
from lapcraft.sim.engine.state import AXIS_X, AXIS_Y, ENTER, FAR, HALF, INSIDE, LEAVE, TO_X, TO_Y

TOUCHING = 1e30
"""The nearness of a body that the origin is in."""


@inlined
def _face_slab(slab: Array, dx: Lanes, dy: Lanes, x: Lanes, y: Lanes) -> None:
    """Sixteen boxes between two of their faces, which lie along the axis (x, y) from (dx, dy)."""
    away = dx * x + dy * y
    store(where(away < 0.0, -x, x), slab, AXIS_X)
    store(where(away < 0.0, -y, y), slab, AXIS_Y)
    near, far = abs(away) - load(slab, HALF), abs(away) + load(slab, HALF)
    outside = near > 1e-9
    near = where(outside, near, minimum(near, -1e-9))
    inverse = 1.0 / (near * far)
    store(where(outside, inverse * far, 0.0), slab, ENTER)
    store(where(outside, 0.0, TOUCHING), slab, INSIDE)
    store(where(outside, 0.0, inverse * far), slab, LEAVE)
    store(inverse * near, slab, FAR)


@inlined
def _through_slab(slab: Array, box: int, aim_x: Lanes, aim_y: Lanes) -> tuple[Lanes, Lanes]:
    """The nearness at which each ray enters and leaves."""
    toward = fma(aim_x, slab[AXIS_X, box], aim_y * slab[AXIS_Y, box])
    leave = maximum(toward * slab[FAR, box], toward * slab[LEAVE, box])
    return fma(toward, slab[ENTER, box], slab[INSIDE, box]), leave


@routine
def _try_boxes(slabs: Array, count: int, aim_x: Lanes, aim_y: Lanes, nearness: Lanes) -> Lanes:
    """The first `count` boxes have their heading, offset and half length in the first slab."""
    along, across = slabs[0], slabs[1]
    dx, dy = load(along, TO_X), load(along, TO_Y)
    cosine, sine = load(along, AXIS_X), load(along, AXIS_Y)
    _face_slab(along, dx, dy, cosine, sine)
    _face_slab(across, dx, dy, -sine, cosine)
    for box in range(count):
        one = _through_slab(along, box, aim_x, aim_y)
        other = _through_slab(across, box, aim_x, aim_y)
        enter = minimum(one[0], other[0])
        nearness = where(enter >= maximum(one[1], other[1]), maximum(enter, nearness), nearness)
    return nearness


@inlined
def _circle_nearness(dx: float, dy: float, radius: float, aim_x: Lanes, aim_y: Lanes) -> Lanes:
    ahead, aside = aim_x * dx + aim_y * dy, aim_x * dy - aim_y * dx
    chord2 = radius * radius - aside * aside
    half_chord = sqrt(maximum(chord2, 0.0))
    hit = (chord2 >= 0.0) & (ahead + half_chord > 0.0)
    return where(hit, 1.0 / maximum(ahead - half_chord, 1 / TOUCHING), 0.0)


@inlined
def _try_bodies(
    chunks: Array,
    eye: tuple[float, float, float, float],
    level: int,
    own: int,
    aim_x: Lanes,
    aim_y: Lanes,
    nearness: Lanes,
    slabs: Array,
) -> Lanes:
    """`eye` is the rays' x, y and reach, and the time. Of cars, the one in place `own` is not
    seen; it is −1 for obstacles.
    """
    count = 0
    for chunk in range(len(chunks)):
        bodies = chunks[chunk]
        x, y = places_at(bodies, eye[3]) if own < 0 else (load(bodies.x_m), load(bodies.y_m))
        dx, dy, reach = x - eye[0], y - eye[1], load(bodies.radius_m) + eye[2]
        left = bits(fma(dx, dx, dy * dy) < reach * reach)
        if not left:
            continue
        left &= bits(on_level(bodies, level))
        left &= ~((own // LANES == chunk) << (own & (LANES - 1)))
        store(dx, slabs, 1, TO_X)
        store(dy, slabs, 1, TO_Y)
        while left:
            body = lowest(left)
            left &= left - 1
            to_x, to_y = slabs[1, TO_X, body], slabs[1, TO_Y, body]
            if bodies.round[body]:
                found = _circle_nearness(to_x, to_y, bodies.radius_m[body], aim_x, aim_y)
                nearness = maximum(found, nearness)
                continue
            slabs[0, TO_X, count], slabs[0, TO_Y, count] = to_x, to_y
            slabs[0, AXIS_X, count] = bodies.cosine[body]
            slabs[0, AXIS_Y, count] = bodies.sine[body]
            slabs[0, HALF, count] = bodies.half_length_m[body]
            slabs[1, HALF, count] = bodies.half_width_m[body]
            count += 1
            if count == LANES:
                nearness, count = _try_boxes(slabs, count, aim_x, aim_y, nearness), 0
    return _try_boxes(slabs, count, aim_x, aim_y, nearness) if count else nearness


@Stage
def see_bodies(
    around: Surroundings, cars: Record, scratch: Record, step_s: float, rays: int, left: int
) -> int:
    """For each car in `left`, shorten its rays, in its row of `scratch.square`."""
    while left:
        lane = lowest(left)
        left &= left - 1
        aim_x, aim_y = load(scratch.aim_x, lane), load(scratch.aim_y, lane)
        walls_m, level = load(scratch.square, lane), around.levels[cars.level[lane]]
        reach_m = min(-least(where(counting() < rays, -walls_m, 0.0)), cars.longest_ray_m[lane])
        x, y = scratch.x_m[lane] + 0.0, scratch.y_m[lane] + 0.0
        eye = x, y, reach_m, (cars.clock_steps[lane] + cars.steps[lane]) * step_s
        nearness = _try_bodies(
            around.obstacles, eye, level, -1, aim_x, aim_y, every(0.0), scratch.slabs
        )
        eye = x + around.shift_m[0], y + around.shift_m[1], reach_m, 0.0
        others, own = around.traffic[cars.race[lane]], cars.place[lane] + 0
        nearness = _try_bodies(others, eye, level, own, aim_x, aim_y, nearness, scratch.slabs)
        store(minimum(1.0 / nearness, walls_m), scratch.square, lane)
    return 0
