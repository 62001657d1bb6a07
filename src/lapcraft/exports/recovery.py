"""Recovery for an exported driver, from rays and speeds alone. It runs only once translated.

The engine's recovery aims along the road, which a game does not give. This one keeps its legs and
its timings, but turns away from what the rays meet, towards the way that the car was going. It
reckons that way from the car's own speeds, so it also knows when the car has spun round.
"""

import math
from typing import Any

import numpy as np

from lapcraft.compiler.translate.values import Fields
from lapcraft.exports.scalars import clamp, load, store
from lapcraft.model.cars.body import BRAKE, DRIVE, LENGTH, RADIANS, REVERSE_SPEED, TOP_SPEED, WIDTH
from lapcraft.sim.engine.recovery import (
    ALIGNED_RAD,
    BACK_LENGTHS,
    BLOCKED_BEATS,
    CRAWL,
    CRUISE,
    EDGE_BEATS,
    LEAST_BEAT_S,
    LEG_BEATS,
    NO_GAIN_BEATS,
    STILL_BEATS,
    TRY_BEATS,
)

RECKONING = Fields(np.dtype([(name, "f4") for name in ("way_x", "way_y", "gain_m", "free_m")]))
"""What it keeps besides the engine's own fields. The way that the car was going is in the car's
frame, and is 1 long after a steady run. `gain_m` is the distance forwards since the car last gained
its length, and `free_m` since it last recovered."""

WAY_LENGTHS = 2.0
"""The way is a mean over about this much travel."""
SPUN = -0.4
"""A car has spun round if no more than this much of the way is ahead of it."""
OPEN_LENGTHS = 8.0
"""A ray that reaches this far is as open as any."""
FREE_LENGTHS = 6.0
"""A car that drives on this far has got away, and its tries are counted afresh."""
DRIVE_ON_LENGTHS = 0.3


def recover(setup: Any, block: Any, reckoning: Any) -> bool:
    """Whether the car is being got out of trouble. If so, this has set its steering and pedal."""
    cars, parameters = block.cars, block.parameters
    period_s, length = setup.decision_steps * setup.step_s, load(parameters, LENGTH)
    push = min(load(parameters, DRIVE), load(parameters, BRAKE), setup.handling.grip_mps2)
    beat_s = clamp(math.sqrt(length / max(push, 1e-6)), LEAST_BEAT_S, 5.0)
    cruise = min(CRUISE * length / beat_s, load(parameters, TOP_SPEED))
    _reckon(block, reckoning, period_s)
    if load(cars.leg) == 0.0:
        if not _in_trouble(setup, block, reckoning, beat_s, cruise):
            return False
        store(load(cars.tries) + 1, cars.tries)
        store(_way_out(setup, block, reckoning), cars.turning)
        store(0.0, cars.try_s)
        _begin_leg(cars, -1.0 if load(parameters, REVERSE_SPEED) > 0.0 else 1.0)
    store(load(cars.try_s) + period_s, cars.try_s)
    if _manoeuvre(setup, block, beat_s, cruise) or load(cars.try_s) > TRY_BEATS * beat_s:
        _hand_back(block, reckoning)
        return False
    return True


def forget_trouble(cars: Any, reckoning: Any) -> None:
    """Start afresh, with no idea of the way."""
    _begin_leg(cars, 0.0)
    store(0, cars.tries)
    store(0.0, cars.waited_s)
    for floats in (reckoning.way_x, reckoning.way_y, reckoning.gain_m, reckoning.free_m):
        store(0.0, floats)


def _reckon(block: Any, reckoning: Any, period_s: float) -> None:
    """Turn what is remembered as the car turns, and blend the car's travel into its way."""
    cars = block.cars
    turned = load(cars.yaw_rate_radps) * period_s
    cosine, sine = math.cos(turned), math.sin(turned)
    way_x = load(reckoning.way_x) * cosine + load(reckoning.way_y) * sine
    way_y = load(reckoning.way_y) * cosine - load(reckoning.way_x) * sine
    ahead_m, left_m = load(cars.speed_mps) * period_s, load(cars.sideways_mps) * period_s
    # Neither a rebound nor reversing is the way that the car was going.
    onwards = ahead_m > 0.0 or ahead_m * way_x + left_m * way_y > 0.0
    if load(cars.leg) == 0.0 and onwards:
        over_m = WAY_LENGTHS * load(block.parameters, LENGTH)
        moved_m = math.sqrt(ahead_m * ahead_m + left_m * left_m)
        way_x = (way_x * over_m + ahead_m) / (over_m + moved_m)
        way_y = (way_y * over_m + left_m) / (over_m + moved_m)
    store(way_x, reckoning.way_x)
    store(way_y, reckoning.way_y)
    store(load(cars.turning) - turned, cars.turning)


def _in_trouble(setup: Any, block: Any, reckoning: Any, beat_s: float, cruise: Any) -> Any:
    """Whether the car is at rest, getting nowhere, backing away or facing where it came from."""
    cars, length = block.cars, load(block.parameters, LENGTH)
    period_s, pace = setup.decision_steps * setup.step_s, load(block.parameters, setup.pace_row)
    speed, sideways = load(cars.speed_mps), load(cars.sideways_mps)
    ground_speed = math.sqrt(speed * speed + sideways * sideways)
    still = ground_speed < CRAWL * cruise * pace
    store(load(cars.still_s) + period_s * pace if still else 0.0, cars.still_s)
    store(load(cars.waited_s) + period_s * pace, cars.waited_s)
    store(load(reckoning.gain_m) + speed * period_s, reckoning.gain_m)
    if load(reckoning.gain_m) > length:
        store(load(reckoning.free_m) + load(reckoning.gain_m), reckoning.free_m)
        store(0.0, reckoning.gain_m)
        store(0.0, cars.waited_s)
    if load(reckoning.free_m) > FREE_LENGTHS * length:
        store(0, cars.tries)
    stuck = (
        load(cars.still_s) > STILL_BEATS * beat_s or load(cars.waited_s) > NO_GAIN_BEATS * beat_s
    )
    spun = load(reckoning.way_x) < SPUN and ground_speed < 2.0 * cruise and load(cars.tries) < 2
    return stuck or spun or load(reckoning.gain_m) < -2.0 * length


def _way_out(setup: Any, block: Any, reckoning: Any) -> Any:
    """The angle to turn through: away from what is nearest, as far as the most open ray.

    Every third try takes the other side.
    """
    parameters, way_x, way_y = block.parameters, load(reckoning.way_x), load(reckoning.way_y)
    if way_x < 0.0:
        return math.atan2(way_y, way_x)
    open_m = OPEN_LENGTHS * load(parameters, LENGTH)
    left_rad, right_rad, left_m, right_m, leaning, nearness = 0.8, -0.8, 0.0, 0.0, 0.0, 1e-30
    for number in range(len(setup.fans)):
        fan = setup.fans[number]
        for ray in range(fan.count):
            bearing = load(parameters, fan.angle_row + ray) * RADIANS
            cosine, sine = math.cos(bearing), math.sin(bearing)
            distance = clamp(load(block.readings, fan.first + ray), 1e-3 * open_m, open_m)
            if cosine > 0.0:
                leaning += sine / (distance * distance)
                nearness += abs(sine) / (distance * distance)
            # Straight on is where it is stuck, though a ray may slip past what stops it.
            worth_m = distance * cosine if cosine < 0.95 else 0.0
            if sine > 0.0 and worth_m > left_m:
                left_m, left_rad = worth_m, math.atan2(sine, cosine)
            if sine < 0.0 and worth_m > right_m:
                right_m, right_rad = worth_m, math.atan2(sine, cosine)
    side = (way_y - leaning / nearness) * (-1.0 if load(block.cars.tries) % 3 == 0 else 1.0)
    return left_rad if side > 0.0 else right_rad


def _room_m(setup: Any, block: Any) -> Any:
    """From the end of the car that leads to the nearest thing that a ray meets in its way."""
    parameters, room_m = block.parameters, 1e9
    for number in range(len(setup.fans)):
        fan = setup.fans[number]
        for ray in range(fan.count):
            bearing = load(parameters, fan.angle_row + ray) * RADIANS
            distance = load(block.readings, fan.first + ray)
            ahead = load(parameters, fan.origin_row) + distance * math.cos(bearing)
            left = load(parameters, fan.origin_row + 1) + distance * math.sin(bearing)
            hit = distance < load(parameters, setup.sensors[fan.first + ray].scale_row)
            ahead *= load(block.cars.leg)
            if hit and ahead > 0.0 and abs(left) < 0.6 * load(parameters, WIDTH):
                room_m = min(room_m, ahead - 0.5 * load(parameters, LENGTH))
    return room_m


def _begin_leg(cars: Any, leg: Any) -> None:
    """1 is forwards, -1 is backwards, and 0 leaves the car to its driver."""
    store(leg, cars.leg)
    for floats in (cars.leg_s, cars.leg_m, cars.still_s):
        store(0.0, floats)


def _manoeuvre(setup: Any, block: Any, beat_s: float, cruise: Any) -> Any:
    """Drive backwards and forwards in turn, swinging the nose. Gives whether that is done."""
    cars, length = block.cars, load(block.parameters, LENGTH)
    period_s = setup.decision_steps * setup.step_s
    speed, leg, off = load(cars.speed_mps), load(cars.leg), load(cars.turning)
    leg_s = load(cars.leg_s) + period_s
    leg_m = load(cars.leg_m) + max(speed * leg, 0.0) * period_s
    still_s = load(cars.still_s) + period_s if speed * leg < CRAWL * cruise else 0.0
    store(leg_s, cars.leg_s)
    store(leg_m, cars.leg_m)
    store(still_s, cars.still_s)

    aligned = abs(off) < ALIGNED_RAD
    backed = leg_m > BACK_LENGTHS * length * (0.5 + 0.5 * min(load(cars.tries), 4))
    near = leg_m > 0.1 * length and _room_m(setup, block) < EDGE_BEATS * beat_s * abs(speed)
    blocked = still_s > BLOCKED_BEATS * beat_s and leg_s > 2.0 * BLOCKED_BEATS * beat_s
    if leg > 0.0 and aligned and (near or blocked or leg_m > DRIVE_ON_LENGTHS * length):
        return True
    over = blocked or near or (leg < 0.0 and aligned and backed) or leg_s > LEG_BEATS * beat_s
    if over and load(block.parameters, REVERSE_SPEED) > 0.0:
        leg = -leg
        _begin_leg(cars, leg)

    rolling = speed if abs(speed) > CRAWL * cruise else leg * CRAWL * cruise
    turns_left = setup.handling.spin_radps + setup.handling.turn_radpm * rolling > 0.0
    steering = clamp(3.0 * off - 0.5 * beat_s * load(cars.yaw_rate_radps), -1.0, 1.0)
    store(steering if turns_left else -steering, cars.steering)
    store(clamp(3.0 * (leg - speed / cruise), -1.0, 1.0), cars.pedal)
    return False


def _hand_back(block: Any, reckoning: Any) -> None:
    """The driver starts afresh, and the way is now the one that the car faces."""
    cars = block.cars
    _begin_leg(cars, 0.0)
    store(0.5, reckoning.way_x)
    for floats in (reckoning.way_y, reckoning.gain_m, reckoning.free_m, cars.waited_s):
        store(0.0, floats)
    store(0.0, cars.paced_steering)
    for row in range(len(block.memory)):
        store(0.0, block.memory, row)
