"""The decision of a driver that was fitted to a foreign log. It runs only once translated."""

from typing import Any, NamedTuple

from lapcraft.compiler.lanes import maximum
from lapcraft.compiler.translate.primitives import number_in, refuse
from lapcraft.exports.interface import LARGEST_READING
from lapcraft.exports.scalars import load, store
from lapcraft.sim.engine.decide import choose
from lapcraft.sim.engine.sense import respond
from lapcraft.sim.engine.setup import NOT_FED


class LogColumn(NamedTuple):
    """It holds what it means times `scale`, plus `offset`."""

    means: Any
    """The number of a sensor, or of one of `CONTROLS`."""
    scale: Any
    offset: Any


def decide(setup: Any, block: Any, inputs: LogColumn, outputs: Any, readings: Any) -> Any:
    """The log's controls, for its readings. The top of this file lists both."""
    if len(readings) != len(inputs.means):
        refuse("Pass one reading for each column that the top of the driver's file lists.")
    for at in range(len(inputs.means)):
        reading = (number_in(readings[at]) - inputs.offset[at]) / inputs.scale[at]
        store(reading if abs(reading) < LARGEST_READING else 0.0, block.readings, inputs.means[at])
    _scale_inputs(setup, block)
    steering, pedal = choose(setup, block, True)  # type: ignore[arg-type]
    controls: Any = steering, pedal, maximum(pedal, 0.0), maximum(-pedal, 0.0)
    return tuple(controls[each.means] * each.scale + each.offset for each in outputs)


def _scale_inputs(setup: Any, block: Any) -> None:
    """Turn the readings into the inputs that the driver was trained on."""
    inputs = 0
    for number in range(len(setup.sensors)):
        sensor = setup.sensors[number]
        if sensor.response != NOT_FED:
            share = load(block.readings, number) / load(block.parameters, sensor.scale_row)
            store(respond(sensor, share), block.signals, inputs)
            inputs += 1
