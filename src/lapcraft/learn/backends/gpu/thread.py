"""What one thread does. These functions are only ever translated, and so is all that they call.

Everything else is the engine's: with one lane, its loop over chunks of sixteen near walls is a
loop over single walls. Only a fan of rays, which it lays across the lanes, needs a loop here.
"""

from typing import Any

from lapcraft.compiler.lanes import Array, Record, fma, minimum, store
from lapcraft.compiler.maths import bearing
from lapcraft.learn.backends.gpu.layout import COLUMN, WARP
from lapcraft.sim.engine.collide import collide
from lapcraft.sim.engine.controls import controls_in_effect
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.decide import decide, hold_speed
from lapcraft.sim.engine.entries import file_results, place
from lapcraft.sim.engine.move import move
from lapcraft.sim.engine.progress import DRIVING, score
from lapcraft.sim.engine.rays import BEHIND_SPAN, NOTHING_M, distance_to_wall
from lapcraft.sim.engine.sense import sense
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import WAITING, Block, Runs
from lapcraft.sim.engine.wall_index import WallIndex, region_at

_YES: Any = True
"""The mask of a thread's one lane."""
_TURN = 2**32 - 1
"""Bearings wrap round within these bits."""


def drive_run(
    course: Course,
    setup: Setup,
    block: Block,
    placing: tuple[Setup, Block],
    runs: Runs,
    scratch: Record,
    run: int,
) -> None:
    """One run from its start to its end, by the stages of `engine.step.drive`.

    `placing` has a fan for each ray, since `place` aims as many rays of a fan as there are lanes.
    """
    cars, lane = block.cars, run & (WARP - 1)
    store((run - lane) * len(block.parameters) + lane, COLUMN)
    cars.run[0], cars.ended[0] = run, WAITING
    place(course, placing[0], placing[1], runs)
    while cars.ended[0] == DRIVING:
        if cars.hold_steps[0] <= 0:
            sense(course.walls, setup, block, scratch, _YES)
            decide(course, setup, block, scratch, _YES)
        hold_speed(setup, block, _YES)
        controls = controls_in_effect(setup, block, scratch)
        move(setup, cars, block.parameters, controls, _YES)
        collide(course.walls, setup, cars, block.parameters, scratch, _YES)
        score(course, setup, cars, block.parameters, runs, scratch)
    file_results(cars, runs, _YES)


def cast_fan_in_thread(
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
        if (bearing(aim_x, aim_y) - region.behind) & _TURN < BEHIND_SPAN:
            strips = region.count
    for strip in range(region.first_strip, region.first_strip + strips):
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
