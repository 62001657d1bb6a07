"""Recovery from a car's own rays and speeds, which are all that a game gives an exported driver.

With no route, the *way* is the direction that the car has lately been going. That is reckoned from
its speeds and kept in its own frame, so it shows when the car has spun round. Distances are
reckoned too, from wherever the car is now, so they stay small however long it drives.
"""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Lanes,
    bits,
    clamp,
    every,
    load,
    minimum,
    sqrt,
    update,
    where,
)
from lapcraft.compiler.maths import angle_of, sin_cos
from lapcraft.model.cars.body import LENGTH, RADIANS, WIDTH
from lapcraft.sim.engine.recovery import (
    EDGE_BEATS,
    MOST_TRIES,
    Aim,
    Headway,
    beat_and_cruise,
    hand_back,
    manoeuvre,
    watch,
)
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import Block

WAY_LENGTHS = 2.0
"""The way is a mean over about this much travel. It is 1 long after a steady run."""
SPUN = -0.4
"""A car has spun round if no more than this much of the way is ahead of it."""
OPEN_LENGTHS = 8.0
"""A ray that reaches this far is as open as any."""
BLIND_TURN_RAD = 0.8
"""The turn towards a side on which no ray looks ahead."""
DRIVE_ON_LENGTHS = 0.3
"""The aim is only a guess, so the driver soon has the car back."""
AWAY_LENGTHS = 6.0
"""A car has got away once its driver has taken it this far."""


@inlined
def _reckon(setup: Setup, block: Block, due: Lanes) -> None:
    """Turn and shift what is remembered as the car moves, and blend its travel into its way."""
    cars, period_s = block.cars, setup.decision_steps * setup.step_s
    turned = load(cars.yaw_rate_radps) * period_s
    sine, cosine = sin_cos(turned)
    way_x = load(cars.way_x) * cosine + load(cars.way_y) * sine
    way_y = load(cars.way_y) * cosine - load(cars.way_x) * sine
    ahead_m, left_m = load(cars.speed_mps) * period_s, load(cars.sideways_mps) * period_s
    # Neither a rebound nor reversing is the way that the car was going.
    onwards = (ahead_m > 0.0) | (ahead_m * way_x + left_m * way_y > 0.0)
    onwards &= load(cars.leg) == 0.0
    over_m = WAY_LENGTHS * load(block.parameters, LENGTH)
    total_m = over_m + sqrt(ahead_m * ahead_m + left_m * left_m)
    update(due, where(onwards, (way_x * over_m + ahead_m) / total_m, way_x), cars.way_x)
    update(due, where(onwards, (way_y * over_m + left_m) / total_m, way_y), cars.way_y)
    update(due, load(cars.turning) - turned, cars.turning)
    update(due, load(cars.mark_m) - ahead_m, cars.mark_m)
    update(due, load(cars.trouble_m) - ahead_m, cars.trouble_m)


@routine
def _way_out(setup: Setup, block: Block) -> Lanes:
    """The angle to turn through: away from what is nearest, as far as the most open ray.

    Every third try takes the other side. A car that has spun turns back to its way.
    """
    cars, parameters = block.cars, block.parameters
    open_m = OPEN_LENGTHS * load(parameters, LENGTH)
    left_rad, right_rad = every(BLIND_TURN_RAD), every(-BLIND_TURN_RAD)
    left_m, right_m, leaning, nearness = every(0.0), every(0.0), every(0.0), every(1e-30)
    for number in range(len(setup.fans)):
        fan = setup.fans[number]
        for ray in range(fan.count):
            sine, cosine = sin_cos(load(parameters, fan.angle_row + ray) * RADIANS)
            distance = clamp(load(block.readings, fan.first + ray), 1e-3 * open_m, open_m)
            leftness = where(cosine > 0.0, sine / (distance * distance), 0.0)
            leaning += leftness
            nearness += abs(leftness)
            # Straight on is where it is stuck, though a ray may slip past what stops it.
            worth_m, angle = where(cosine < 0.95, distance * cosine, 0.0), angle_of(cosine, sine)
            better = (sine > 0.0) & (worth_m > left_m)
            left_m, left_rad = where(better, worth_m, left_m), where(better, angle, left_rad)
            better = (sine < 0.0) & (worth_m > right_m)
            right_m, right_rad = where(better, worth_m, right_m), where(better, angle, right_rad)
    way_x, way_y, tries = load(cars.way_x), load(cars.way_y), load(cars.tries)
    side = (way_y - leaning / nearness) * where((tries == 3) | (tries == 6), -1.0, 1.0)
    return where(way_x < 0.0, angle_of(way_x, way_y), where(side > 0.0, left_rad, right_rad))


@routine
def _room_m(setup: Setup, block: Block) -> Lanes:
    """From the end of the car that leads to the nearest thing that a ray meets in its way."""
    parameters, nearest_m = block.parameters, every(1e9)
    for number in range(len(setup.fans)):
        fan = setup.fans[number]
        for ray in range(fan.count):
            distance = load(block.readings, fan.first + ray)
            sine, cosine = sin_cos(load(parameters, fan.angle_row + ray) * RADIANS)
            ahead = (load(parameters, fan.origin_row) + distance * cosine) * load(block.cars.leg)
            left = load(parameters, fan.origin_row + 1) + distance * sine
            hit = distance < load(parameters, setup.sensors[fan.first + ray].scale_row)
            in_the_way = hit & (ahead > 0.0) & (abs(left) < 0.6 * load(parameters, WIDTH))
            nearest_m = minimum(nearest_m, where(in_the_way, ahead, 1e9))
    return nearest_m - 0.5 * load(parameters, LENGTH)


@routine
def recover_by_rays(setup: Setup, block: Block, due: Lanes) -> Lanes:
    """Set the controls of a car that is stuck or has spun. Gives whether its driver is to drive."""
    cars, length = block.cars, load(block.parameters, LENGTH)
    beat_s, cruise = beat_and_cruise(setup, block)
    _reckon(setup, block, due)
    speed, sideways, tries = load(cars.speed_mps), load(cars.sideways_mps), load(cars.tries)
    slow = sqrt(speed * speed + sideways * sideways) < 2.0 * cruise
    spun = (load(cars.way_x) < SPUN) & slow & (tries < 2)
    # No rule of a game will take the car away, so this never gives up.
    afresh = (load(cars.trouble_m) < -AWAY_LENGTHS * length) | (tries >= MOST_TRIES)

    begins, active = watch(setup, block, due, Headway(every(0.0), spun, afresh))
    if bits(begins):
        update(begins, _way_out(setup, block), cars.turning)
    if bits(active):
        at_edge = _room_m(setup, block) < EDGE_BEATS * beat_s * abs(speed)
        aim = Aim(load(cars.turning), at_edge, DRIVE_ON_LENGTHS * length, True)
        done = manoeuvre(setup, block, active, aim, 0)
        # The way is now the one that the car faces.
        update(done, 0.5, cars.way_x)
        for floats in (cars.way_y, cars.mark_m, cars.trouble_m):
            update(done, 0.0, floats)
    return due & ~active


@inlined
def forget_trouble(block: Block, chosen: Lanes) -> None:
    """End any recovery, and start afresh with no idea of the way."""
    cars = block.cars
    hand_back(block, chosen & (abs(load(cars.leg)) > 0.0), 0)
    update(chosen, 0, cars.tries)
    update(chosen, 0.0, cars.rejoining)
    for floats in (cars.way_x, cars.way_y, cars.mark_m, cars.still_s, cars.waited_s):
        update(chosen, 0.0, floats)
