"""The second stage: the driver chooses steering and pedal."""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import Array, Lanes, Record, clamp, every, load, to_int, update, where
from lapcraft.compiler.maths import bell_noise, scramble
from lapcraft.compiler.stages import call
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.sim.engine.controls import holding_pedal
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import Block


@inlined
def choose(setup: Setup, block: Block, due: Lanes) -> tuple[Lanes, Lanes]:
    given = DecisionInputs(
        setup.driver_shape,
        setup.driver_table,
        block.parameters,
        setup.driver_row,
        block.readings,
        block.signals,
        block.memory,
        block.rivals,
        block.cars,
        due,
        setup.decision_steps * setup.step_s,
    )
    call(setup.stages.tactics, None, given)
    idle = every(0.0), every(0.0)
    if setup.stages.pace and not setup.paces_itself:
        steering, pedal = call(setup.stages.pace, idle, setup, given)
    else:
        steering, pedal = call(setup.stages.decide, idle, given)
    return clamp(steering, -1.0, 1.0), clamp(pedal, -1.0, 1.0)


@inlined
def decide_alone(setup: Setup, block: Block, due: Lanes) -> tuple[Lanes, Lanes]:
    """The driver's controls, with any held speed, for a car that is moved by something else."""
    steering, pedal = choose(setup, block, due)
    update(due, load(block.cars.steps) + setup.decision_steps, block.cars.steps)
    return steering, holding_pedal(setup, block) if setup.hold.speed_mps else pedal


@routine
def _with_latency(
    cars: Record,
    parameters: Array,
    row: int,
    step_s: float,
    due: Lanes,
    steering: Lanes,
    pedal: Lanes,
) -> tuple[Lanes, Lanes]:
    """For the cars with latency, swap a new decision for the one that arrives now."""
    latency_s, jitter_s = load(parameters, row), load(parameters, row + 1)
    late = due & (latency_s + jitter_s > 0.0)
    latency_s += jitter_s * bell_noise(scramble(load(cars.steps)) - load(cars.noise_key))
    update(late, to_int(clamp(latency_s / step_s + 0.999, 1.0, 1e9)), cars.hold_steps)
    next_step = load(cars.steps) + load(cars.hold_steps)
    update(late & (load(cars.excused_step) > 0), next_step, cars.excused_step)
    update(late & (load(cars.steps) > 0), load(cars.answers) + 1, cars.answers)
    arrived = load(cars.sent_steering), load(cars.sent_pedal)
    update(late, steering, cars.sent_steering)
    update(late, pedal, cars.sent_pedal)
    return where(late, arrived[0], steering), where(late, arrived[1], pedal)


@inlined
def decide(course: Course, setup: Setup, block: Block, scratch: Record, due: Lanes) -> None:
    cars = block.cars
    update(due, setup.decision_steps, cars.hold_steps)
    due = call(setup.stages.recover, due, course, setup, block, scratch, due)
    steering, pedal = choose(setup, block, due)
    if setup.latency_row:
        steering, pedal = _with_latency(
            cars, block.parameters, setup.latency_row, setup.step_s, due, steering, pedal
        )
    update(due, steering, cars.steering)
    update(due, pedal, cars.pedal)


@inlined
def hold_speed(setup: Setup, block: Block, driving: Lanes) -> None:
    """At every step, since the car does this for itself; but a recovery has the pedal."""
    if setup.hold.speed_mps:
        update(
            driving & (load(block.cars.leg) == 0.0), holding_pedal(setup, block), block.cars.pedal
        )
