"""The step, `sense → decide → move → collide → score`, and the one loop that runs it.

Training, races and simulations that users step all come through `drive`, so a driver races
exactly as it trained.
"""

from lapcraft.compiler.jit import inlined, kernel
from lapcraft.compiler.lanes import Array, bits, load, store, to_float
from lapcraft.sim.engine.collide import collide
from lapcraft.sim.engine.controls import controls_in_effect
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.decide import decide, hold_speed
from lapcraft.sim.engine.entries import file_results, place, refill
from lapcraft.sim.engine.move import move_on_track
from lapcraft.sim.engine.progress import DRIVING, score
from lapcraft.sim.engine.sense import sense
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import TRACE_COLUMNS, WAITING, Block, Blocks, Runs

DECIDE, MOVE, OBSERVE, REFILL, FILE, UNSCORED = 1, 2, 4, 8, 16, 32
"""What `drive` does in each step. DECIDE senses for the cars whose decisions are due; OBSERVE
senses for all. Without REFILL, a car stays in its lane when its run ends, and FILE brings
the results of all up to date at the end. UNSCORED leaves the last stage to the caller, since solid
cars meet before it."""

FIRST_READING = len(TRACE_COLUMNS)


@inlined
def _record(block: Block, row: Array) -> None:
    cars = block.cars
    store(load(cars.x_m), row, 0)
    store(load(cars.y_m), row, 1)
    store(load(cars.heading_rad), row, 2)
    store(load(cars.speed_mps), row, 3)
    store(load(cars.steering), row, 4)
    store(load(cars.pedal), row, 5)
    store(to_float(load(cars.laps)) * load(cars.goal_m) + load(cars.lap_m), row, 6)
    store(to_float(load(cars.level)), row, 7)
    store(load(cars.sideways_mps), row, 8)
    store(to_float(load(cars.contacts)), row, 9)
    store(to_float(load(cars.state)), row, 10)
    store(to_float(load(cars.answers)), row, 11)
    for sensor in range(len(block.readings)):
        store(load(block.readings, sensor), row, FIRST_READING + sensor)


@kernel("the simulator")
def drive(
    course: Course,
    setup: Setup,
    blocks: Blocks,
    runs: Runs,
    scratches: Array,
    trace: Array,
    first: int,
    stop: int,
    stages: int,
    steps: int,
    first_row: int,
) -> int:
    """Run blocks `first` to `stop` for `steps` steps, or until their runs have all ended.

    `trace` is (blocks, steps, columns, 16), and gets a row at the start of each step, counting from
    `first_row`, as far as it has them. Returns the number of blocks that have more to do.
    """
    busy, scratch = 0, scratches[0]
    for index in range(first, stop):
        cars = blocks.cars[index]
        block = Block(
            cars,
            blocks.parameters[index],
            blocks.aims[index],
            blocks.readings[index],
            blocks.signals[index],
            blocks.queue[index],
            blocks.memory[index],
            blocks.rivals[index],
        )
        for step in range(steps):
            # New cars wait for the others' next decision, so that all sense in the same step.
            holding = (load(cars.ended) == DRIVING) & (load(cars.hold_steps) > 0)
            if stages & REFILL and not bits(holding):
                refill(cars, runs)
            if bits(load(cars.ended) == WAITING):
                place(course, setup, block, runs)
            driving = load(cars.ended) == DRIVING
            due = driving & ~holding
            deciding = stages & DECIDE != 0 and bits(due) != 0
            if deciding or stages & OBSERVE:
                wanted = load(cars.ended) >= DRIVING if stages & OBSERVE else due
                sense(course, setup, block, scratch, wanted)
            if deciding:
                decide(course, setup, block, scratch, due)
            if stages & DECIDE:
                hold_speed(setup, block, driving)
            if 0 <= first_row + step < trace.shape[1]:
                _record(block, trace[index, first_row + step])
            if not bits(driving):
                break
            if stages & MOVE:
                controls = controls_in_effect(setup, block, scratch)
                move_on_track(course, setup, cars, block.parameters, scratch, controls, driving)
                collide(course.walls, setup, cars, block.parameters, scratch, driving)
                if not stages & UNSCORED:
                    score(course, setup, cars, block.parameters, runs, scratch)
        else:
            busy += 1
        if stages & FILE:
            file_results(cars, runs, bits(load(cars.ended) >= DRIVING))
    return busy
