"""The decision of a driver that was fitted to a foreign log. It runs only once translated."""

from typing import Any, NamedTuple

from lapcraft.compiler.lanes import maximum
from lapcraft.compiler.translate.primitives import number_in, refuse
from lapcraft.exports.gauges import LARGEST_READING
from lapcraft.exports.scalars import DUE, store
from lapcraft.sim.engine.decide import choose
from lapcraft.sim.engine.sense import scale_inputs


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
    scale_inputs(setup, block.parameters, block.readings, block.signals)
    steering, pedal = choose(setup, block, DUE)
    controls: Any = steering, pedal, maximum(pedal, 0.0), maximum(-pedal, 0.0)
    return tuple(controls[each.means] * each.scale + each.offset for each in outputs)
