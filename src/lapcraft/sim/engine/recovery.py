"""Recovery: an optional stage that takes the controls of a car that is stuck or facing backwards.

It drives *legs*, backwards and forwards in turn, and in each it turns the nose towards a point a
little way along the route. A leg ends at the edge of the road, or when the car is blocked. So one
mechanism backs away from a wall and makes a turn of three points, or of as many as it takes.
"""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    Lanes,
    Record,
    bits,
    clamp,
    load,
    maximum,
    minimum,
    sqrt,
    to_float,
    update,
    where,
)
from lapcraft.compiler.maths import angle_of
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import BRAKE, DRIVE, LENGTH, REVERSE_SPEED, TOP_SPEED, WIDTH
from lapcraft.model.drivers.kind import ACCELERATING, BRAKING, REVERSING
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import Block

MOST_TRIES = 6
"""Without getting further along the route than ever before."""
REST_S = 30.0
"""A car that it gave up on, and that no rule has stopped, is tried again after this long."""

# Times are in beats: about how long the car takes to move half its length from rest.
LEAST_BEAT_S = 0.5
STILL_BEATS, NO_GAIN_BEATS = 1.2, 6.0
"""A car is stuck after this long at rest, or without gaining its length."""
BLOCKED_BEATS, LEG_BEATS, TRY_BEATS = 0.7, 6.0, 30.0
"""A leg ends after this long at rest, or in all; and a whole try."""
CRUISE = 0.8
"""Car lengths to a beat."""
ALIGNED_RAD = 0.25
BACKWARDS = -0.2
"""The cosine of the angle to the route beyond which a car faces the wrong way."""
AIM_LENGTHS = 2.0
EDGE_BEATS = 0.4
"""How long before the edge of the road a leg ends."""
BACK_LENGTHS, ON_LENGTHS = 0.7, 1.0
"""The least that a first try backs away, and then drives on before it hands over."""
CRAWL = 0.15
"""Below this share of `CRUISE` a car counts as at rest."""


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
def _in_trouble(
    setup: Setup, block: Block, watched: Lanes, beat_s: Lanes, period_s: float
) -> Lanes:
    """A driver that says what it is doing is left longer, since it may be waiting or backing."""
    cars, parameters = block.cars, block.parameters
    length, pace = load(parameters, LENGTH), load(parameters, setup.pace_row)
    speed, sideways = load(cars.speed_mps), load(cars.sideways_mps)
    cruise = minimum(CRUISE * length / beat_s, load(parameters, TOP_SPEED))
    still = sqrt(speed * speed + sideways * sideways) < CRAWL * cruise * pace
    still_s = where(still, load(cars.still_s) + period_s * pace, 0.0)
    progress_m = to_float(load(cars.laps)) * load(cars.goal_m) + load(cars.lap_m)
    gained = (progress_m > load(cars.mark_m) + length) | (load(cars.steps) == 0)
    waited_s = where(gained, 0.0, load(cars.waited_s) + period_s * pace)
    update(watched, still_s, cars.still_s)
    update(watched, waited_s, cars.waited_s)
    update(watched & gained, progress_m, cars.mark_m)
    update(abs(load(cars.leg)) > 0.0, progress_m, cars.mark_m)

    facing = load(cars.cosine) * load(cars.gate_along_x)
    facing += load(cars.sine) * load(cars.gate_along_y)
    silent = load(cars.state) == 0
    stuck = silent & (
        (still_s > STILL_BEATS * beat_s) | (progress_m < load(cars.mark_m) - 2.0 * length)
    )
    stuck |= waited_s > where(silent, 1.0, 2.0) * NO_GAIN_BEATS * beat_s
    return watched & (stuck | ((facing < BACKWARDS) & ~(load(cars.state) == REVERSING)))


@inlined
def _at_the_edge(cars: Record, parameters: Array, half_m: Lanes, beat_s: Lanes) -> Lanes:
    """Whether the end of the car that leads is about to leave the road."""
    along_x, along_y = load(cars.gate_along_x), load(cars.gate_along_y)
    aside_m = (load(cars.y_m) - load(cars.gate_y_m)) * along_x
    aside_m -= (load(cars.x_m) - load(cars.gate_x_m)) * along_y
    across = (load(cars.sine) * along_x - load(cars.cosine) * along_y) * load(cars.leg)
    along = load(cars.cosine) * along_x + load(cars.sine) * along_y
    ahead_m = 0.5 * load(parameters, LENGTH) + EDGE_BEATS * beat_s * abs(load(cars.speed_mps))
    reach_m = abs(across) * ahead_m + 0.5 * abs(along) * load(parameters, WIDTH)
    return (where(across > 0.0, aside_m, -aside_m) + reach_m > half_m) & (abs(across) > 0.3)


@routine
def _manoeuvre(
    setup: Setup, block: Block, rows: Array, active: Lanes, beat_s: Lanes, period_s: float
) -> Lanes:
    """Set the controls of the `active` cars, and return those that are on their way again."""
    cars, parameters = block.cars, block.parameters
    length, speed, leg = load(parameters, LENGTH), load(cars.speed_mps), load(cars.leg)
    dx, dy = load(rows, 1) - load(cars.x_m), load(rows, 2) - load(cars.y_m)
    cosine, sine = load(cars.cosine), load(cars.sine)
    off = angle_of(dx * cosine + dy * sine, dy * cosine - dx * sine)
    # With the aim behind it, a car keeps to the way round that it began.
    off = where((abs(off) > 2.0) & (off * load(cars.turning) < 0.0), -off, off)
    update(active, off, cars.turning)

    cruise = minimum(CRUISE * length / beat_s, load(parameters, TOP_SPEED))
    leg_s = load(cars.leg_s) + period_s
    leg_m = load(cars.leg_m) + maximum(speed * leg, 0.0) * period_s
    still_s = where(speed * leg < CRAWL * cruise, load(cars.still_s) + period_s, 0.0)
    aligned = abs(off) < ALIGNED_RAD
    backed = leg_m > BACK_LENGTHS * length * (0.5 + 0.5 * to_float(load(cars.tries)))
    edge = _at_the_edge(cars, parameters, load(rows, 0), beat_s) & (leg_m > 0.1 * length)
    blocked = (still_s > BLOCKED_BEATS * beat_s) & (leg_s > 2.0 * BLOCKED_BEATS * beat_s)
    over = (
        blocked
        | (edge & ~aligned)
        | ((leg < 0.0) & aligned & backed)
        | (leg_s > LEG_BEATS * beat_s)
    )
    over &= load(parameters, REVERSE_SPEED) > 0.0
    leg = where(over, -leg, leg)
    update(active, leg, cars.leg)
    update(active, where(over, 0.0, leg_s), cars.leg_s)
    update(active, where(over, 0.0, leg_m), cars.leg_m)
    update(active, where(over, 0.0, still_s), cars.still_s)

    rolling = where(abs(speed) > CRAWL * cruise, speed, leg * CRAWL * cruise)
    turns_left = setup.handling.spin_radps + setup.handling.turn_radpm * rolling > 0.0
    steering = clamp(3.0 * off - 0.5 * beat_s * load(cars.yaw_rate_radps), -1.0, 1.0)
    pedal = clamp(3.0 * (leg - speed / cruise), -1.0, 1.0)
    update(active, where(turns_left, steering, -steering), cars.steering)
    update(active, pedal, cars.pedal)
    update(active, ACCELERATING, cars.state)
    update(active & (leg < 0.0), REVERSING, cars.state)
    update(active & (speed * leg < -CRAWL * cruise), BRAKING, cars.state)
    return active & (leg > 0.0) & ~over & aligned & (leg_m > ON_LENGTHS * length)


@Stage
def recover(course: Course, setup: Setup, block: Block, scratch: Record, due: Lanes) -> Lanes:
    """Drive the `due` cars that need it, and return the others, which are left to their driver."""
    cars, parameters = block.cars, block.parameters
    period_s, length = setup.decision_steps * setup.step_s, load(parameters, LENGTH)
    push = minimum(
        minimum(load(parameters, DRIVE), load(parameters, BRAKE)), setup.handling.grip_mps2
    )
    beat_s = clamp(sqrt(length / push), LEAST_BEAT_S, 5.0)

    watched = due & (abs(load(cars.leg)) <= 0.0)
    trouble = _in_trouble(setup, block, watched, beat_s, period_s)
    furthest_m = to_float(load(cars.laps)) * load(cars.goal_m) + load(cars.furthest_m)
    try_s = load(cars.try_s) + period_s
    rested = (load(cars.tries) >= MOST_TRIES) & (try_s > REST_S + TRY_BEATS * beat_s)
    update(watched & (rested | (furthest_m > load(cars.trouble_m) + 2.0 * length)), 0, cars.tries)
    hopeful = load(cars.tries) < MOST_TRIES
    update(due, load(cars.steps) + setup.decision_steps, cars.excused_step)
    update(trouble & ~hopeful, 0, cars.excused_step)

    begins = trouble & hopeful
    update(due, where(begins, 0.0, try_s), cars.try_s)
    update(begins & (load(cars.tries) == 0), furthest_m, cars.trouble_m)
    update(begins, load(cars.tries) + 1, cars.tries)
    update(begins, where(load(parameters, REVERSE_SPEED) > 0.0, -1.0, 1.0), cars.leg)
    for floats in (cars.leg_s, cars.leg_m, cars.still_s, cars.waited_s, cars.turning):
        update(begins, 0.0, floats)

    active = due & (abs(load(cars.leg)) > 0.0)
    if bits(active):
        _look_ahead(course, cars, parameters, scratch.square)
        done = _manoeuvre(setup, block, scratch.square, active, beat_s, period_s)
        done |= active & (load(cars.try_s) > TRY_BEATS * beat_s)
        for floats in (cars.leg, cars.still_s, cars.paced_steering):
            update(done, 0.0, floats)
        update(done, 0, cars.state)
        for row in range(len(block.memory)):
            update(done, 0.0, block.memory, row)
    return due & ~active
