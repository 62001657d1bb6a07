"""The fourth stage: the whole body against the walls, over the whole of the last step.

Each car carries a clearance, and spends it as it moves. Only when it is spent are the near walls
measured again, and only if they are too near to rule out a touch is the sweep tested exactly.
"""

import numpy as np

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    Lanes,
    Record,
    bits,
    every,
    least,
    load,
    lowest,
    maximum,
    minimum,
    sqrt,
    store,
    update,
    where,
)
from lapcraft.compiler.stages import call
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.model.rules import Ending
from lapcraft.sim.engine.setup import Limits, Setup
from lapcraft.sim.engine.wall_index import WallIndex, cells_at, region_at

CRASHED = int(Ending.CRASHED)
Point = tuple[Lanes, Lanes]
Frame = tuple[float, float, float, float]
"""A body's x, y, and the cosine and sine of its heading."""


@inlined
def seen_from(frame: Frame, x: Lanes, y: Lanes) -> Point:
    dx, dy = x - frame[0], y - frame[1]
    return dx * frame[2] + dy * frame[3], dy * frame[2] - dx * frame[3]


@inlined
def _gap(a: Point, b: Point, half_length: float, half_width: float) -> Lanes:
    """How far segments are from a box round the origin, at least. Not positive if they meet it.

    It is the widest gap along the three axes that could separate the two.
    """
    along = maximum(minimum(a[0], b[0]), -maximum(a[0], b[0])) - half_length
    across = maximum(minimum(a[1], b[1]), -maximum(a[1], b[1])) - half_width
    ex, ey = b[0] - a[0], b[1] - a[1]
    normal = abs(a[0] * ey - a[1] * ex) - abs(ey) * half_length - abs(ex) * half_width
    return maximum(maximum(along, across), (normal - 1e-20) / (abs(ex) + abs(ey) + 1e-20))


@inlined
def gap_to(walls: Record, frame: Frame, half_length: float, half_width: float) -> Lanes:
    a = seen_from(frame, load(walls.x0), load(walls.y0))
    return _gap(a, seen_from(frame, load(walls.x1), load(walls.y1)), half_length, half_width)


@routine
def sweep_hits(walls: Record, old: Frame, new: Frame, half_length: float, half_width: float) -> int:
    """The bits of those of sixteen walls that a body touched on its way between two poses.

    A first touch is a wall's end entering the body, or a corner of the body crossing a wall.
    """
    ax, ay, bx, by = load(walls.x0), load(walls.y0), load(walls.x1), load(walls.y1)
    a0, a1 = seen_from(old, ax, ay), seen_from(new, ax, ay)
    b0, b1 = seen_from(old, bx, by), seen_from(new, bx, by)
    gaps = minimum(_gap(a0, a1, half_length, half_width), _gap(b0, b1, half_length, half_width))
    gaps = minimum(gaps, _gap(a0, b0, half_length, half_width))
    hit = minimum(gaps, _gap(a1, b1, half_length, half_width)) <= 0.0
    ex0, ey0, ex1, ey1 = b0[0] - a0[0], b0[1] - a0[1], b1[0] - a1[0], b1[1] - a1[1]
    length2 = ex0 * ex0 + ey0 * ey0
    for corner in range(4):
        x = half_length if corner & 1 else -half_length
        y = half_width if corner & 2 else -half_width
        x0, y0, x1, y1 = x - a0[0], y - a0[1], x - a1[0], y - a1[1]
        side0, side1 = ex0 * y0 - ey0 * x0, ex1 * y1 - ey1 * x1
        along0, along1 = ex0 * x0 + ey0 * y0, ex1 * x1 + ey1 * y1
        along = along0 + (along1 - along0) * side0 / (side0 - side1)
        hit |= (side0 * side1 < 0.0) & (along >= 0.0) & (along <= length2)
    return bits(hit)


@inlined
def undo_move(cars: Record, lane: int) -> None:
    """Return a car to the pose that it had before the last step."""
    cars.x_m[lane], cars.y_m[lane] = cars.old_x_m[lane], cars.old_y_m[lane]
    cars.cosine[lane], cars.sine[lane] = cars.old_cosine[lane], cars.old_sine[lane]
    cars.heading_rad[lane], cars.clearance_m[lane] = cars.old_heading_rad[lane], 0.0


@inlined
def count_contacts(cars: Record, limits: Limits, left: int) -> None:
    """Note a touch for each car whose bit is in `left`."""
    while left:
        lane = lowest(left)
        left &= left - 1
        apart = cars.steps[lane] - cars.touch_step[lane] >= limits.contact_gap_steps
        cars.contacts[lane] += apart or cars.contacts[lane] == 0
        cars.touch_step[lane] = cars.steps[lane]


@inlined
def collide(
    index: WallIndex, setup: Setup, cars: Record, parameters: Array, scratch: Record, driving: Lanes
) -> None:
    """Bounce each car that touched anything; or end its run, and put it where it last was clear."""
    chunks, regions, how = index.chunks, index.regions, setup.limits.rebound
    around, rows, step_s = setup.around, scratch.square, setup.step_s
    struck = call(
        setup.stages.collide_bodies, 0, around, cars, parameters, rows, how, step_s, bits(driving)
    )
    touched = 0 if setup.open_edges else touching_walls(index, cars, parameters, scratch, driving)
    if not touched | struck:
        return
    left = touched | struck
    count_contacts(cars, setup.limits, left)
    left = call(setup.stages.bounce, left, chunks, regions, cars, parameters, scratch, how, touched)
    while left:
        lane = lowest(left)
        left &= left - 1
        cars.ended[lane] = CRASHED
        undo_move(cars, lane)


@inlined
def touching_walls(
    index: WallIndex, cars: Record, parameters: Array, scratch: Record, driving: Lanes
) -> int:
    """The bits of the cars that touched a wall."""
    old_x, old_y = load(cars.old_x_m), load(cars.old_y_m)
    dx, dy = load(cars.x_m) - old_x, load(cars.y_m) - old_y
    length, width = load(parameters, LENGTH), load(parameters, WIDTH)
    radius = 0.5 * sqrt(length * length + width * width)
    turn_x = load(cars.cosine) - load(cars.old_cosine)
    turn_y = load(cars.sine) - load(cars.old_sine)
    # No point of the body moved further than this.
    moved = sqrt(dx * dx + dy * dy) + radius * sqrt(turn_x * turn_x + turn_y * turn_y)
    clearance = load(cars.clearance_m) - moved
    update(driving, clearance, cars.clearance_m)
    left = bits(driving & (clearance <= 0.0))
    if not left:
        return 0

    # The near walls of a region say nothing of what lies further from the body than this.
    known_m, level = index.touch_m - radius - moved, load(cars.level)
    store(known_m, scratch.number)
    store(where(known_m > 0.0, cells_at(index, level, old_x, old_y), 0), scratch.region)
    touched = 0
    while left:
        lane = lowest(left)
        left &= left - 1
        old = cars.old_x_m[lane], cars.old_y_m[lane], cars.old_cosine[lane], cars.old_sine[lane]
        new = cars.x_m[lane], cars.y_m[lane], cars.cosine[lane], cars.sine[lane]
        half_length = np.float32(0.5) * parameters[LENGTH, lane]
        half_width = np.float32(0.5) * parameters[WIDTH, lane]
        found = region_at(index, scratch.region[lane], old[0], old[1], cars.level[lane])
        scratch.region[lane], region = found, index.regions[np.uint32(found)]
        gaps = every(scratch.number[lane])
        # A touch on the way needs the clearances at both ends to add up to less than the move.
        needed_m = -cars.clearance_m[lane]
        for chunk in range(region.first, region.first + (region.near_count + LANES - 1) // LANES):
            walls = index.chunks[np.uint64(chunk)]
            gap = gap_to(walls, new, half_length, half_width)
            gaps = minimum(gap, gaps)
            if bits(gap <= needed_m) and sweep_hits(walls, old, new, half_length, half_width):
                touched |= 1 << lane
        cars.clearance_m[lane] = least(maximum(gaps, 0.0))
    return touched
