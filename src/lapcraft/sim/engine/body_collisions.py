"""Between moving and meeting the walls: a car meets obstacles."""

import math

from lapcraft.compiler.lanes import Array, Record, bits, load, lowest, store
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.sim.engine.bodies import Surroundings, on_level, places_at
from lapcraft.sim.engine.bounce import strike
from lapcraft.sim.engine.impact import SKIN
from lapcraft.sim.engine.overlap import Shape, first_touch, into_frame, shape_of
from lapcraft.sim.engine.setup import Rebound

X, Y, MOVED_X, MOVED_Y = range(4)
"""Rows of the scratch."""


@Stage
def collide_bodies(
    around: Surroundings,
    cars: Record,
    parameters: Array,
    rows: Array,
    how: Rebound,
    step_s: float,
    left: int,
) -> int:
    """Returns the bits of the cars, of those in `left`, that touched an obstacle and bounced."""
    touched = 0
    while left:
        lane = lowest(left)
        left &= left - 1
        for chunk in range(len(around.obstacles)):
            bodies = around.obstacles[chunk]
            half_m = 0.5 * parameters[LENGTH, lane], 0.5 * parameters[WIDTH, lane]
            now_s = (cars.clock_steps[lane] + cars.steps[lane]) * step_s
            (x, y), (was_x, was_y) = places_at(bodies, now_s), places_at(bodies, now_s - step_s)
            own_m = math.sqrt(half_m[0] * half_m[0] + half_m[1] * half_m[1])
            own_m += abs(cars.x_m[lane] - cars.old_x_m[lane])
            own_m += abs(cars.y_m[lane] - cars.old_y_m[lane])
            reach = load(bodies.radius_m) + abs(x - was_x) + abs(y - was_y) + own_m
            dx, dy = x - cars.x_m[lane], y - cars.y_m[lane]
            level = around.levels[cars.level[lane]]
            near = bits((dx * dx + dy * dy < reach * reach) & on_level(bodies, level))
            store(x, rows, X)
            store(y, rows, Y)
            store(x - was_x, rows, MOVED_X)
            store(y - was_y, rows, MOVED_Y)
            while near:
                body = lowest(near)
                near &= near - 1
                heading = cars.cosine[lane] + 0.0, cars.sine[lane] + 0.0
                car = Shape((cars.x_m[lane] + 0.0, cars.y_m[lane] + 0.0), heading, half_m, False)
                moved_m = (
                    car.centre_m[0] - cars.old_x_m[lane] - rows[MOVED_X, body],
                    car.centre_m[1] - cars.old_y_m[lane] - rows[MOVED_Y, body],
                )
                other = shape_of(bodies, body, rows[X, body], rows[Y, body])
                touch = first_touch(car, other, moved_m)
                if touch.depth_m < 0:
                    continue
                touched |= 1 << lane
                normal, point = into_frame(heading, touch.normal), into_frame(heading, touch.arm_m)
                surface = rows[MOVED_X, body] / step_s, rows[MOVED_Y, body] / step_s
                strike(cars, parameters, lane, normal, point, into_frame(heading, surface), how)
                cars.x_m[lane] += (touch.depth_m + 2 * SKIN * half_m[1]) * touch.normal[0]
                cars.y_m[lane] += (touch.depth_m + 2 * SKIN * half_m[1]) * touch.normal[1]
    return touched
