"""Each stage's share of the standard job, from the processor's cycle counter (x86 only)."""

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from benchmarks.standard_job import Job
from lapcraft.compiler.lanes import LANES, load
from lapcraft.compiler.vector_type import call_llvm
from lapcraft.sim.engine.collide import collide
from lapcraft.sim.engine.decide import decide
from lapcraft.sim.engine.entries import place
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.move import move
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.progress import DRIVING, score
from lapcraft.sim.engine.sense import sense
from lapcraft.sim.engine.starts import make_entries
from lapcraft.sim.engine.state import WAITING, Block, make_blocks, make_scratch

STAGES = ("sense", "decide", "move", "collide", "score")


@intrinsic
def cycles(_):
    def emit(context, builder, signature, arguments):
        call_llvm(builder, "x86.sse2.lfence", ir.VoidType(), [])
        return call_llvm(builder, "readcyclecounter", ir.IntType(64), [])

    return numba.int64(), emit


@numba.njit(_nrt=False, error_model="numpy")
def timed_steps(course, setup, blocks, runs, scratches, spent, steps):
    scratch = scratches[0]
    for at in range(len(blocks.cars)):
        cars, parameters = blocks.cars[at], blocks.parameters[at]
        block = Block(
            cars,
            parameters,
            blocks.aims[at],
            blocks.readings[at],
            blocks.signals[at],
            blocks.queue[at],
            blocks.memory[at],
            blocks.rivals[at],
        )
        place(course, setup, block, runs)
        for _ in range(steps):
            driving = load(cars.ended) == DRIVING
            began = cycles()
            sense(course, setup, block, scratch, driving)
            sensed = cycles()
            decide(course, setup, block, scratch, driving)
            decided = cycles()
            controls = load(cars.steering), load(cars.pedal)
            move(setup, cars, parameters, controls, driving)
            moved = cycles()
            collide(course.walls, setup, cars, parameters, scratch, driving)
            collided = cycles()
            score(course, setup, cars, parameters, runs, scratch)
            times = began, sensed, decided, moved, collided, cycles()
            for stage in range(len(spent)):
                spent[stage] += times[stage + 1] - times[stage]


def shares(job: Job, cars: int = 1024) -> dict[str, float]:
    parameters = Parameters(job.driver)
    group = Group(job.track, parameters, job.driver.rules)
    values = np.tile(parameters.defaults, (cars, 1))
    values[:, parameters.rows["driver.weights"]] = job.weights(cars)
    entries = make_entries(group.course, job.starts(cars), (0,))
    entries = np.random.default_rng(0).permutation(entries)
    entries["values"] = np.arange(cars)
    blocks = make_blocks(cars // LANES, parameters, group.setup)
    blocks.cars["run"], blocks.cars["ended"] = np.arange(cars).reshape(-1, LANES), WAITING
    spent = np.zeros(len(STAGES), np.int64)
    runs = group.make_runs(entries, values)
    timed_steps(group.course, group.setup, blocks, runs, make_scratch(), spent, 1400)
    return dict(zip(STAGES, spent / spent.sum(), strict=True))
