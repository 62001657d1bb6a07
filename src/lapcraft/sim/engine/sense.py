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
    to_float,
    to_int,
    where,
)
from lapcraft.compiler.maths import bell_noise, scramble, sin_cos
from lapcraft.compiler.stages import call
from lapcraft.model.cars.body import HEADING_NOISE, LENGTH, POSITION_NOISE, RADIANS, WIDTH
from lapcraft.model.sensors.gauge import GaugeInputs
from lapcraft.model.sensors.motion import read_motion
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.progress import between_gates
from lapcraft.sim.engine.rays import cast_rays
from lapcraft.sim.engine.setup import CENTRED, NOT_FED, NOT_MOTION, PROXIMITY, SQRT, Setup
from lapcraft.sim.engine.spotting import Spotter
from lapcraft.sim.engine.state import Block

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
def _read_gauge(
    setup: Setup, block: Block, gauge: Record, kernel: int, table: Array, along_m: Lanes
) -> None:
    parameters = block.parameters
    given = GaugeInputs(
        block.readings,
        gauge.first,
        gauge.count,
        parameters,
        gauge.row,
        table,
        block.cars,
        load(parameters, LENGTH),
        load(parameters, WIDTH),
        along_m,
        setup.around,
        block.rivals,
        setup.step_s,
    )
    call(kernel, None, given)


@inlined
def _along_route(course: Course, cars: Record) -> Lanes:
    gates = to_float(load(cars.gate) - course.start_gate) + between_gates(cars)[0]
    return gates * course.gate_spacing_m


@inlined
def _spot(course: Course, setup: Setup, block: Block, wanted: Lanes) -> None:
    cars, along_m = block.cars, _along_route(course, block.cars)
    named = load(block.parameters, setup.named_row) if setup.named_row else every(0.0)
    time_s = to_float(load(cars.clock_steps) + load(cars.steps)) * setup.step_s
    wanted |= abs(load(cars.leg)) > 0.0  # Tactics keep watch for any car that is being recovered.
    who = Spotter(wanted, along_m, named, every(course.length_m * course.closed), time_s)
    call(setup.stages.spot, None, setup.around, setup.lookout, cars, block.rivals, who)


@inlined
def sense(course: Course, setup: Setup, block: Block, scratch: Record, wanted: Lanes) -> None:
    """Set the readings and inputs of the `wanted` cars. Those of the others become meaningless."""
    cars, parameters = block.cars, block.parameters
    moment = scramble(load(cars.noise_key) ^ scramble(load(cars.steps)))
    locate(cars, parameters, setup.noisy_pose, moment)
    inputs = rays = 0
    for number in range(len(setup.fans)):
        cast_rays(course.walls, setup, block, scratch, number, bits(wanted))
        inputs = _feed_rays(setup, block, setup.fans[number], scratch.square, moment, inputs)
        rays += setup.fans[number].count
    if setup.stages.spot:
        _spot(course, setup, block, wanted)
    for number in range(len(setup.gauges)):
        kernel, table = setup.stages.gauges[number], setup.gauge_tables[number]
        _read_gauge(setup, block, setup.gauges[number], kernel, table, _along_route(course, cars))
    for number in range(rays, len(setup.sensors)):
        sensor = setup.sensors[np.uint32(number)]
        if sensor.motion == NOT_MOTION:
            reading = load(block.readings, number)
        else:
            reading = read_motion(cars, sensor.motion)
        scale = load(parameters, sensor.scale_row)
        if setup.noisy:
            noise = bell_noise(moment + number * STREAM)
            reading += noise * load(parameters, sensor.noise_row) * scale
        store(reading, block.readings, number)
        store(respond(sensor, reading / scale), block.signals, inputs)
        inputs += 1


@inlined
def derive_readings(setup: Setup, block: Block) -> None:
    """Work out the readings that follow from the rays'."""
    for number in range(len(setup.gauges)):
        if setup.gauges[number].from_rays:
            kernel, table = setup.stages.gauges[number], setup.gauge_tables[number]
            _read_gauge(setup, block, setup.gauges[number], kernel, table, every(0.0))


@inlined
def scale_inputs(setup: Setup, parameters: Array, readings: Array, signals: Array) -> None:
    """Turn the readings into the inputs that the driver was trained on."""
    inputs = 0
    for number in range(len(setup.sensors)):
        sensor = setup.sensors[number]
        if sensor.response != NOT_FED:
            share = load(readings, number) / load(parameters, sensor.scale_row)
            store(respond(sensor, share), signals, inputs)
            inputs += 1


@inlined
def at_full_pace(sensor: Record, reading: Lanes, pace: Lanes) -> Lanes:
    """What a car would read that covered the same ground at full pace."""
    for _ in range(-sensor.seconds):
        reading = reading / pace
    for _ in range(sensor.seconds):
        reading = reading * pace
    return reading
