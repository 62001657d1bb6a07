"""Driving back onto a road whose edges are open, by a driver's own plan.

The car pursues a point ahead on its line, within the grip of the ground beyond the edges. Its
driver has it back once it is on the road and going along it. A slow car that is on or near the road
keeps still while others go by.
"""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    clamp,
    gather,
    load,
    maximum,
    minimum,
    sqrt,
    to_float,
    update,
    where,
)
from lapcraft.compiler.maths import angle_of
from lapcraft.model.cars.body import BRAKE, DRIVE, LENGTH, ROLLING, WIDTH, pulsed
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace_rows import GIVING_WAY
from lapcraft.model.drivers.plan_table import PlanPosition, station_on
from lapcraft.sim.engine.recovery import ALIGNED_RAD, beat_and_cruise
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import Block

_AIM_LENGTHS, _AIM_BEATS, _AIM_OFFSETS = 1.5, 0.8, 0.3
"""The aim is this far along the line: the sum of so many lengths, beats and offsets from it."""
_SQUARER = 0.6
"""Each try takes this share off that, and so the third aims behind the car."""
_TURNING, _CORNERING = 0.8, 0.55
"""The most of the grip that it steers for, and the share that it chooses its speed by."""
_PLANNED_SHARE = 0.7
"""Of the line's speed at the aim."""
_MOST_SLIDE_RAD = 0.2
"""At this angle between its nose and its motion, it has lifted off the pedal."""


@inlined
def room_left_m(table: Array, station: Lanes, left_m: Lanes) -> Lanes:
    """From the car's centre to the nearer edge. It is negative beyond that."""
    to_left_m = gather(table, station + layout.LEFT) - left_m
    return minimum(to_left_m, gather(table, station + layout.RIGHT) + left_m)


@routine
def rejoin(setup: Setup, block: Block, place: PlanPosition, active: Lanes) -> None:
    """Set the controls of the `active` cars, and clear `rejoining` for those that are back."""
    table, cars, parameters = setup.driver_table, block.cars, block.parameters
    speed, sideways = load(cars.speed_mps), load(cars.sideways_mps)
    beat_s, cruise = beat_and_cruise(setup, block)
    rolling = maximum(speed, 0.5 * cruise)
    ahead_m = _AIM_LENGTHS * load(parameters, LENGTH) + _AIM_BEATS * beat_s * rolling
    ahead_m += _AIM_OFFSETS * abs(place.left_m)
    # A car that something has stopped heads for the road's middle, by a new way at each try.
    slow = speed < 0.5 * cruise
    tries = where(slow, to_float(load(cars.tries)), 0.0)
    along_m = place.along_m + ahead_m * maximum(1.0 - _SQUARER * tries, -_SQUARER)
    aim = station_on(table, along_m)
    aside_m = gather(table, aim + layout.LEFT) - gather(table, aim + layout.RIGHT)
    aside_m *= 0.5 * minimum(tries, 1.0)
    dx = gather(table, aim + layout.X) - aside_m * gather(table, aim + layout.ALONG_Y)
    dy = gather(table, aim + layout.Y) + aside_m * gather(table, aim + layout.ALONG_X)
    dx, dy = dx - load(cars.seen_x_m), dy - load(cars.seen_y_m)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    slide = clamp(sideways / rolling, -1.0, 1.0)
    off = angle_of(dx * cosine + dy * sine, dy * cosine - dx * sine)
    # With the aim behind it, a car keeps to the way round that it began.
    off = where((abs(off) > 2.6) & (off * load(cars.turning) < 0.0), -off, off)
    update(active, off, cars.turning)

    grip = table[layout.GRIP] * table[layout.OFF_ROAD_GRIP]
    curvature = 2.5 * clamp(off, -1.5, 1.5) / minimum(sqrt(dx * dx + dy * dy), ahead_m)
    most_radps = _TURNING * grip / rolling
    yaw_rate = clamp(curvature * rolling, -most_radps, most_radps)
    full_yaw = table[layout.SPIN] + table[layout.TURN] * rolling
    full_yaw /= 1.0 + rolling * (table[layout.TURN_FADE] + table[layout.UNDERSTEER] * rolling)
    steering = (1.5 * yaw_rate - 0.5 * load(cars.yaw_rate_radps)) / maximum(full_yaw, 1e-9)
    steering = clamp(where(speed < -0.2 * cruise, 0.0, steering), -1.0, 1.0)

    planned_mps = sqrt(gather(table, aim + layout.SPEED_SQUARED))
    wanted_mps = sqrt(_CORNERING * grip / maximum(abs(curvature), 1e-6))
    wanted_mps = minimum(
        wanted_mps, maximum(_PLANNED_SHARE * planned_mps * load(parameters, setup.pace_row), cruise)
    )
    waits = active & (load(block.memory, GIVING_WAY) > 0.0) & (speed < 2.0 * cruise)
    room_m = room_left_m(table, place.station, place.left_m)
    waits &= room_m > -2.0 * load(parameters, LENGTH)
    update(waits, 0.0, cars.still_s)
    wanted_mps = where(waits, 0.0, wanted_mps)
    drag = speed * (table[layout.DRAG_PER_S] + table[layout.OFF_ROAD_DRAG])
    drag += load(parameters, ROLLING)
    steady = clamp(1.5 - abs(slide) * (1.0 / _MOST_SLIDE_RAD), 0.3, 1.0)
    most = table[layout.OFF_ROAD_PUSH] * where(speed > cruise, steady, 1.0)
    push = clamp(3.0 * (wanted_mps - speed) / beat_s + drag, -0.6 * most, most)
    braking = push * speed < 0.0
    power = where(braking, load(parameters, BRAKE), load(parameters, DRIVE))
    fade = where(braking, table[layout.BRAKE_FADE], table[layout.DRIVE_FADE])
    pedal = clamp(push * (1.0 + fade * abs(speed)) / maximum(power, 1e-9), -1.0, 1.0)
    # It may take all of the pedal to get rolling, as on a slope.
    pedal = where(slow & ~waits, clamp(2.0 - 4.0 * speed / cruise, pedal, 1.0), pedal)
    if setup.three_way:
        steering = pulsed(steering, cars.owed_steering, active)
        pedal = pulsed(pedal, cars.owed_pedal, active)
    update(active, steering, cars.steering)
    update(active, pedal, cars.pedal)

    inside = room_m > 0.5 * load(parameters, WIDTH)
    back = active & inside & ~slow & (abs(off) < ALIGNED_RAD) & (place.cosine > 0.9)
    update(back, 0.0, cars.rejoining)
