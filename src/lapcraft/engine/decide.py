"""The second stage: the driver chooses steering and pedal."""

from lapcraft.compiled.jit import inlined
from lapcraft.compiled.lanes import Lanes, clamp, update
from lapcraft.drivers.network import decide_network
from lapcraft.engine.setup import Setup
from lapcraft.engine.state import Block


@inlined
def decide(setup: Setup, block: Block, due: Lanes) -> None:
    steering, pedal = decide_network(
        setup.driver_shape, block.parameters, setup.driver_row, block.signals
    )
    update(due, clamp(steering, -1.0, 1.0), block.cars.steering)
    update(due, clamp(pedal, -1.0, 1.0), block.cars.pedal)
    update(due, setup.decision_steps, block.cars.hold_steps)
