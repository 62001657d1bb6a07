"""The first stage: readings, their noise, and the inputs that a driver is given."""

from lapcraft.compiled.jit import inlined
from lapcraft.compiled.lanes import Lanes, Record, bits, clamp, load, sqrt, store
from lapcraft.compiled.maths import bell_noise, scramble
from lapcraft.engine.rays import cast_rays
from lapcraft.engine.setup import PROXIMITY, RAY, SIDEWAYS_SPEED, SPEED, SQRT, Setup
from lapcraft.engine.state import Block
from lapcraft.engine.wall_index import WallIndex


@inlined
def sense(index: WallIndex, setup: Setup, block: Block, scratch: Record, wanted: Lanes) -> None:
    """Set the readings and inputs of the `wanted` cars. Those of the others become meaningless."""
    cars, parameters = block.cars, block.parameters
    cast_rays(index, setup.fans, setup.sensors, block, scratch, bits(wanted))
    moment = scramble(load(cars.noise_key) ^ scramble(load(cars.steps)))
    for number in range(len(setup.sensors)):
        sensor = setup.sensors[number]
        if sensor.reads == RAY:
            reading = load(block.readings, number)
        elif sensor.reads == SPEED:
            reading = load(cars.speed_mps)
        elif sensor.reads == SIDEWAYS_SPEED:
            reading = load(cars.sideways_mps)
        else:
            reading = load(cars.yaw_rate_radps)
        scale = load(parameters, sensor.scale_row)
        if setup.noisy:
            noise = bell_noise(moment + number * 0x9E3779B9)
            reading += noise * load(parameters, sensor.noise_row) * scale
            if sensor.reads == RAY:
                reading = clamp(reading, 0.0, scale)
        store(reading, block.readings, number)
        signal = reading / scale
        if sensor.response == SQRT:
            signal = sqrt(signal)
        elif sensor.response == PROXIMITY:
            signal = 1.0 - signal
        store(signal, block.signals, number)
