"""The first stage: readings, their noise, and the inputs that a driver is given."""

import numpy as np

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    Record,
    bits,
    clamp,
    every,
    load,
    sqrt,
    store,
    to_int,
    where,
)
from lapcraft.compiler.maths import bell_noise, scramble, sin_cos
from lapcraft.model.cars.body import HEADING_NOISE, POSITION_NOISE, RADIANS
from lapcraft.sim.engine.rays import cast_rays
from lapcraft.sim.engine.setup import (
    CENTRED,
    FEELER_RATIO,
    NOT_FED,
    PROXIMITY,
    SIDEWAYS_SPEED,
    SPEED,
    SQRT,
    YAW_RATE,
    Setup,
)
from lapcraft.sim.engine.state import Block
from lapcraft.sim.engine.wall_index import WallIndex
from lapcraft.sim.engine.waypoints import waypoint_bearing

STREAM = 0x9E3779B9
"""Each source of noise is a multiple of this from the moment's key."""


@inlined
def locate(cars: Record, parameters: Array, noisy: bool, moment: Lanes) -> None:
    """Set the pose that readings are taken from."""
    x, y, cosine, sine = load(cars.x_m), load(cars.y_m), load(cars.cosine), load(cars.sine)
    if noisy:
        x += bell_noise(moment - STREAM) * load(parameters, POSITION_NOISE)
        y += bell_noise(moment - 2 * STREAM) * load(parameters, POSITION_NOISE)
        astray = bell_noise(moment - 3 * STREAM) * load(parameters, HEADING_NOISE) * RADIANS
        sine, cosine = sin_cos(load(cars.heading_rad) + astray)
    store(x, cars.seen_x_m)
    store(y, cars.seen_y_m)
    store(cosine, cars.seen_cosine)
    store(sine, cars.seen_sine)


@inlined
def feeler_ratio(sensors: Array, readings: Array) -> Lanes:
    difference, total = every(0.0), every(1e-20)
    for number in range(len(sensors)):
        if sensors[number].side:
            difference -= sensors[number].side * load(readings, number)
            total += load(readings, number)
    return difference / total


@inlined
def respond(sensor: Record, share: Lanes) -> Lanes:
    """The input for a reading that is this share of its range or full scale."""
    if sensor.response == SQRT:
        return sqrt(share)
    if sensor.response == PROXIMITY:
        return 1.0 - share
    return 2.0 * share - 1.0 if sensor.response == CENTRED else share


@inlined
def _feed_rays(
    setup: Setup, block: Block, fan: Record, distances: Array, moment: Lanes, inputs: int
) -> int:
    """Set a fan's readings, and its inputs from row `inputs` on. Returns the row after those."""
    parameters, first, count = block.parameters, fan.first, fan.count
    sensor = setup.sensors[first]
    range_row, fed = sensor.scale_row, sensor.response != NOT_FED
    own_ranges = setup.sensors[first + count - 1].scale_row != range_row
    in_use = to_int(load(parameters, fan.in_use_row) + 0.5) - fan.skipped
    noise = load(parameters, sensor.noise_row)
    for ray in range(count):
        range_m = load(parameters, range_row + ray * own_ranges)
        reading = where(in_use > ray, clamp(load(distances, ray), 0.0, range_m), range_m)
        if setup.noisy:
            reading += bell_noise(moment + (first + ray) * STREAM) * noise * range_m
            reading = clamp(reading, 0.0, range_m)
        store(reading, block.readings, first + ray)
        if fed:
            store(respond(sensor, reading / range_m), block.signals, inputs + ray)
    return int(inputs + count * fed)


@inlined
def sense(index: WallIndex, setup: Setup, block: Block, scratch: Record, wanted: Lanes) -> None:
    """Set the readings and inputs of the `wanted` cars. Those of the others become meaningless."""
    cars, parameters = block.cars, block.parameters
    moment = scramble(load(cars.noise_key) ^ scramble(load(cars.steps)))
    locate(cars, parameters, setup.noisy_pose, moment)
    inputs = rays = 0
    for number in range(len(setup.fans)):
        cast_rays(index, setup, block, scratch, number, bits(wanted))
        inputs = _feed_rays(setup, block, setup.fans[number], scratch.square, moment, inputs)
        rays += setup.fans[number].count
    for number in range(rays, len(setup.sensors)):
        sensor = setup.sensors[np.uint32(number)]
        if sensor.reads == SPEED:
            reading = load(cars.speed_mps)
        elif sensor.reads == SIDEWAYS_SPEED:
            reading = load(cars.sideways_mps)
        elif sensor.reads == YAW_RATE:
            reading = load(cars.yaw_rate_radps)
        elif sensor.reads == FEELER_RATIO:
            reading = feeler_ratio(setup.sensors, block.readings)
        else:
            reading = waypoint_bearing(cars)
        scale = load(parameters, sensor.scale_row)
        if setup.noisy:
            noise = bell_noise(moment + number * STREAM)
            reading += noise * load(parameters, sensor.noise_row) * scale
        store(reading, block.readings, number)
        store(respond(sensor, reading / scale), block.signals, inputs)
        inputs += 1
