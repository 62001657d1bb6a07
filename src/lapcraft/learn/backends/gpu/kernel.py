"""The kernel: each thread drives one run, by the engine's step for one car."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from lapcraft.compiler import maths
from lapcraft.compiler.lanes import LANES, store
from lapcraft.compiler.printers.cuda import KernelSource, source_of
from lapcraft.compiler.translate.arithmetic import worked
from lapcraft.compiler.translate.flat import named_numbers, strided, supplied
from lapcraft.compiler.translate.functions import translate
from lapcraft.compiler.translate.primitives import PRIMITIVES, Dialect
from lapcraft.compiler.translate.program import Known, Local, Member
from lapcraft.compiler.translate.values import RecordField, Strided
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.ace_rows import OVERSTEP
from lapcraft.sim.engine.bounce import bounce
from lapcraft.sim.engine.entries import file_results
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.pace import decide_at_pace
from lapcraft.sim.engine.progress import DRIVING, score
from lapcraft.sim.program.layout import JOB, VARYING_LIMITS
from lapcraft.sim.program.rays import FOR_ONE_LANE
from lapcraft.sim.program.stand_ins import OneCar, one_car
from lapcraft.sim.program.step import THE_CAR, choose_controls, move_and_collide, start_run

WARP = 32
"""Each parameter of this many cars lies together, so that a warp reads it in one go."""
_COLUMN = RecordField(Member("column", "int"))
"""Where a thread's first parameter is, in an array of (warps, parameters, WARP)."""
MOST_REGISTERS = 127
"""For a thread. A multiprocessor then runs sixteen warps, where the most would let it run eight."""
_IN_MEMORY = """gate_x_m gate_y_m gate_along_x gate_along_y gate_reach_m2 next_x_m next_y_m
next_along_x next_along_y start_share lap_m goal_m furthest_m milestone_m odometer_m waypoint_x_m
waypoint_y_m waypoint_radius_m waypoint_leg_m waypoints steered pedalled old_steering old_pedal
longest_ray_m aims_floats"""
"""What a step reads about once. It follows the parameters, and leaves the registers to the rays.
The last is an array of two numbers for each ray."""
SAMPLING = named_numbers("sampling", ("steps", "count"), "int")
_POLYNOMIALS = (maths.sin_cos, maths.tanh, maths.angle_of)
"""Games call their own library for these. A thread has the engine's, and so stays nearer to it."""
_DIALECT = Dialect(
    primitives={key: meaning for key, meaning in PRIMITIVES.items() if key not in _POLYNOMIALS},
    replaced=FOR_ONE_LANE,
    specialised=True,
)


def drive_run(car: OneCar, rows: int, samples: Any, sampled: int, run: int) -> None:
    """One run from its start to its end. So many rows of its driver's memory are `sampled`."""
    cars, parameters, lane = car.block.cars, car.block.parameters, run & (WARP - 1)
    store((run - lane) * rows + lane, _COLUMN)
    start_run(car, run)
    taken, steps_left = 0, SAMPLING.steps
    while cars.ended[0] == DRIVING:
        choose_controls(car)
        move_and_collide(car)
        score(car.course, car.setup, cars, parameters, car.runs, car.scratch)
        steps_left -= 1
        if sampled and steps_left == 0 and taken < SAMPLING.count:
            _sample(car, samples, sampled, run, taken)
            taken, steps_left = taken + 1, SAMPLING.steps
    if sampled:
        for later in range(taken, SAMPLING.count):
            _sample(car, samples, sampled, run, later)
    file_results(cars, car.runs, THE_CAR)


def _sample(car: OneCar, samples: Any, sampled: int, run: int, number: int) -> None:
    """They are laid out as the engine's are, in blocks of sixteen runs."""
    for row in range(sampled):
        samples[run >> 4, number, row, run & 15] = car.block.memory[row]


def sampled_rows(group: Group) -> int:
    """Those of the driver's memory that a rehearsal learns from."""
    return (OVERSTEP + 1) * isinstance(group.parameters.driver.driver, Ace)


def _column_rows(group: Group) -> int:
    rays = group.parameters.driver.car.ray_count
    return len(group.parameters.defaults) + len(_IN_MEMORY.split()) + 2 * rays


def kernel_source(group: Group) -> KernelSource:
    count, kind = len(group.parameters.defaults), group.parameters.driver.driver

    def column(first: int) -> Strided:
        at = worked("+", _COLUMN.member, Known(first * WARP))
        return Strided(supplied("parameters"), (Known(count),), (Known(WARP),), at)

    optional = {"pace": decide_at_pace, "bounce": bounce, "tactics": kind.TACTICS}
    used = group.setup.stages
    stages = {name: stage for name, stage in optional.items() if stage and getattr(used, name)}
    car = one_car(group.parameters, group.setup, stages, unrolled=True, parameters=column(0))
    sampled = sampled_rows(group)
    samples = strided(supplied("samples"), 0, SAMPLING.count, sampled, LANES)
    given = car, Known(_column_rows(group)), samples, Known(sampled), Local("run", "int")
    program = translate({drive_run: given}, sealed=True, dialect=_DIALECT)
    in_memory = {name: column(row) for row, name in enumerate(_IN_MEMORY.split(), count)}
    return source_of(program, JOB.run_count, in_memory)


def kernel_key(group: Group) -> Hashable:
    """Groups for which this is equal have the same kernel."""
    setup = group.setup
    limits = setup.limits._replace(**dict.fromkeys(VARYING_LIMITS, 0))  # type: ignore[arg-type]
    parts = setup._replace(limits=limits, around=None, driver_table=None, gauge_tables=None)  # type: ignore[arg-type]
    parts = parts._replace(surface_table=None)
    flat = *parts._replace(stages=None), *parts.stages  # type: ignore[arg-type]
    return tuple(part.tobytes() if isinstance(part, np.ndarray) else part for part in flat)


def parameters_size(group: Group, runs: int) -> int:
    """Of the kernel's array `parameters`, which it fills in itself."""
    return -(-runs // WARP) * WARP * _column_rows(group)
