"""The stage that recovers cars in a race, where the route and the road's width are known."""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    Lanes,
    Record,
    bits,
    every,
    load,
    to_float,
    update,
)
from lapcraft.compiler.maths import angle_of
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.recovery import (
    AIM_LENGTHS,
    AWAY_LENGTHS,
    BACKWARDS,
    DRIVE_ON_LENGTHS,
    Aim,
    Headway,
    has_rested,
    manoeuvre,
    nears_the_edge,
    watch,
)
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import Block


@routine
def _look_ahead(course: Course, cars: Record, parameters: Array, rows: Array) -> None:
    """Put the road's half width in row 0, and the point to aim at in rows 1 and 2.

    The first try aims at the middle of the road, and later ones to each side in turn.
    """
    count = len(course.gates) - 1
    for lane in range(LANES):
        gate = cars.gate[lane] + 0
        rows[0, lane] = course.gates[gate].half_width_m
        gate += 1 + int(AIM_LENGTHS * parameters[LENGTH, lane] / course.gate_spacing_m)
        aim = course.gates[gate % count if course.closed else min(gate, count)]
        room_m = max(aim.half_width_m - parameters[WIDTH, lane], 0.0)
        aside_m = 0.8 * room_m * ((cars.tries[lane] % 3) - 1)
        rows[1, lane] = aim.x_m - aside_m * aim.along_y
        rows[2, lane] = aim.y_m + aside_m * aim.along_x


@inlined
def _at_the_edge(setup: Setup, block: Block, half_m: Lanes) -> Lanes:
    """Whether the end of the car that leads is about to meet a wall."""
    cars = block.cars
    along_x, along_y = load(cars.gate_along_x), load(cars.gate_along_y)
    aside_m = (load(cars.y_m) - load(cars.gate_y_m)) * along_x
    aside_m -= (load(cars.x_m) - load(cars.gate_x_m)) * along_y
    across = load(cars.sine) * along_x - load(cars.cosine) * along_y
    along = load(cars.cosine) * along_x + load(cars.sine) * along_y
    if setup.open_edges:
        half_m = every(1e30)
    return nears_the_edge(setup, block, along, across, half_m - aside_m, half_m + aside_m)


@inlined
def _aim_along_route(course: Course, setup: Setup, block: Block, rows: Array) -> Aim:
    cars, parameters = block.cars, block.parameters
    _look_ahead(course, cars, parameters, rows)
    dx, dy = load(rows, 1) - load(cars.x_m), load(rows, 2) - load(cars.y_m)
    cosine, sine = load(cars.cosine), load(cars.sine)
    return Aim(
        angle_of(dx * cosine + dy * sine, dy * cosine - dx * sine),
        _at_the_edge(setup, block, load(rows, 0)),
        DRIVE_ON_LENGTHS * load(parameters, LENGTH),
        False,
    )


@Stage
def recover_by_route(
    course: Course, setup: Setup, block: Block, scratch: Record, due: Lanes
) -> Lanes:
    """Drive the `due` cars that need it, and return the others, which are left to their driver."""
    cars, length = block.cars, load(block.parameters, LENGTH)
    laps_m = to_float(load(cars.laps)) * load(cars.goal_m)
    progress_m, furthest_m = laps_m + load(cars.lap_m), laps_m + load(cars.furthest_m)
    update(load(cars.steps) == 0, -1e30, cars.mark_m)  # Wherever a run starts counts as a gain.
    facing = load(cars.cosine) * load(cars.gate_along_x)
    facing += load(cars.sine) * load(cars.gate_along_y)
    away = furthest_m > load(cars.trouble_m) + AWAY_LENGTHS * length

    headway = Headway(progress_m, facing < BACKWARDS, away | has_rested(setup, block))
    begins, active = watch(setup, block, due, headway)
    update(begins & (load(cars.tries) == 1), furthest_m, cars.trouble_m)
    if bits(active):
        manoeuvre(setup, block, active, _aim_along_route(course, setup, block, scratch.square), 0)
    return due & ~active
