"""Between deciding and moving: controls reach a car after its delay, and as it can take them."""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import LANES, Array, Lanes, Record, clamp, load, where
from lapcraft.model.cars.body import CONTROL_THRESHOLD, DELAY
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import Block


@inlined
def three_way(parameters: Array, control: Lanes) -> Lanes:
    threshold = load(parameters, CONTROL_THRESHOLD)
    return where(control > threshold, 1.0, where(control < -threshold, -1.0, 0.0))


@inlined
def holding_pedal(setup: Setup, block: Block) -> Lanes:
    speed, hold = load(block.cars.speed_mps), setup.hold
    lacking = hold.speed_mps * load(block.parameters, setup.pace_row) - speed
    return clamp(hold.per_mps * lacking + hold.for_drag * speed, -1.0, 1.0)


@inlined
def _delayed(block: Block, step_s: float, scratch: Record) -> tuple[Lanes, Lanes]:
    """Both are 0 until a car's first decision arrives."""
    cars, queue = block.cars, block.queue
    if len(queue) == 0:
        return load(cars.steering), load(cars.pedal)
    last = len(queue) - 1
    for lane in range(LANES):
        now = cars.steps[lane]
        queue[now & last, 0, lane], queue[now & last, 1, lane] = (
            cars.steering[lane],
            cars.pedal[lane],
        )
        then = now - min(int(block.parameters[DELAY, lane] / step_s + 0.5), last)
        scratch.x_m[lane] = queue[then & last, 0, lane] if then >= 0 else 0.0
        scratch.y_m[lane] = queue[then & last, 1, lane] if then >= 0 else 0.0
    return load(scratch.x_m), load(scratch.y_m)


@inlined
def controls_in_effect(setup: Setup, block: Block, scratch: Record) -> tuple[Lanes, Lanes]:
    """Steering and pedal for this step."""
    steering, pedal = _delayed(block, setup.step_s, scratch)
    if setup.three_way:
        return three_way(block.parameters, steering), three_way(block.parameters, pedal)
    return steering, pedal
