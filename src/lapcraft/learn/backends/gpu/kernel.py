"""The kernel: each thread drives one run, by the engine's step for one car."""

from collections.abc import Hashable

import numpy as np

from lapcraft.compiler import maths
from lapcraft.compiler.lanes import store
from lapcraft.compiler.printers.cuda import KernelSource, source_of
from lapcraft.compiler.translate.flat import supplied
from lapcraft.compiler.translate.functions import translate
from lapcraft.compiler.translate.primitives import PRIMITIVES, Dialect
from lapcraft.compiler.translate.program import Known, Local, Member
from lapcraft.compiler.translate.values import RecordField, Strided
from lapcraft.sim.engine.bounce import bounce
from lapcraft.sim.engine.entries import file_results
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.pace import decide_at_pace
from lapcraft.sim.engine.progress import DRIVING, score
from lapcraft.sim.engine.state import Runs
from lapcraft.sim.program.layout import JOB, VARYING_LIMITS
from lapcraft.sim.program.rays import FOR_ONE_LANE
from lapcraft.sim.program.stand_ins import OneCar, one_car
from lapcraft.sim.program.step import THE_CAR, choose_controls, move_and_collide, start_run

WARP = 32
"""Each parameter of this many cars lies together, so that a warp reads it in one go."""
_COLUMN = RecordField(Member("column", "int"))
"""Where a thread's first parameter is, in an array of (warps, parameters, WARP)."""
_POLYNOMIALS = (maths.sin_cos, maths.tanh, maths.angle_of)
"""Games call their own library for these. A thread has the engine's, and so stays nearer to it."""
_DIALECT = Dialect(
    primitives={key: meaning for key, meaning in PRIMITIVES.items() if key not in _POLYNOMIALS},
    replaced=FOR_ONE_LANE,
    specialised=True,
)


def drive_run(car: OneCar, run: int) -> None:
    """One run from its start to its end."""
    cars, parameters, lane = car.block.cars, car.block.parameters, run & (WARP - 1)
    store((run - lane) * len(parameters) + lane, _COLUMN)
    start_run(car, run)
    while cars.ended[0] == DRIVING:
        choose_controls(car)
        move_and_collide(car)
        score(car.course, car.setup, cars, parameters, car.runs, car.scratch)
    file_results(cars, car.runs, THE_CAR)


def kernel_source(group: Group) -> KernelSource:
    count = Known(len(group.parameters.defaults))
    column = Strided(supplied("parameters"), (count,), (Known(WARP),), _COLUMN.member)
    optional = {"pace": decide_at_pace, "bounce": bounce}
    stages = {name: stage for name, stage in optional.items() if getattr(group.setup.stages, name)}
    car = one_car(group.parameters, group.setup, stages, unrolled=True, parameters=column)
    program = translate({drive_run: (car, Local("run", "int"))}, sealed=True, dialect=_DIALECT)
    return source_of(program, threads=JOB.run_count)


def kernel_key(group: Group) -> Hashable:
    """Groups for which this is equal have the same kernel."""
    setup = group.setup
    limits = setup.limits._replace(**dict.fromkeys(VARYING_LIMITS, 0))  # type: ignore[arg-type]
    parts = setup._replace(limits=limits, around=None, driver_table=None, gauge_tables=None)  # type: ignore[arg-type]
    parts = parts._replace(surface_table=None)
    flat = *parts._replace(stages=None), *parts.stages  # type: ignore[arg-type]
    return tuple(part.tobytes() if isinstance(part, np.ndarray) else part for part in flat)


def parameters_size(runs: Runs) -> int:
    """Of the kernel's array `parameters`, which it fills in itself."""
    return -(-len(runs.entries) // WARP) * WARP * int(runs.values.shape[1])
