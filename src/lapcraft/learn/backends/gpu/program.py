"""Translates a group's step, for one thread."""

import math
from collections import namedtuple
from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler import lanes, maths, shuffles
from lapcraft.compiler.lanes import LANES
from lapcraft.compiler.stages import NO_STAGE
from lapcraft.compiler.translate.arithmetic import on_floats
from lapcraft.compiler.translate.functions import translate
from lapcraft.compiler.translate.primitives import PRIMITIVES, Dialect
from lapcraft.compiler.translate.program import Known, Local, Member, Program, Storage
from lapcraft.compiler.translate.values import Fields, RecordField, lifted
from lapcraft.learn.backends.gpu import layout
from lapcraft.learn.backends.gpu.layout import JOB, VARYING_LIMITS, Bundle, DeviceRows, strided
from lapcraft.learn.backends.gpu.thread import cast_fan_in_thread, drive_run
from lapcraft.sim.engine.bounce import bounce
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.pace import decide_at_pace
from lapcraft.sim.engine.rays import cast_fan
from lapcraft.sim.engine.setup import Setup, Stages
from lapcraft.sim.engine.state import AIM, CARS, SCRATCH, Block, make_blocks

_POLYNOMIALS = (maths.sin_cos, maths.tanh, maths.angle_of)
"""Games call their own library for these. A thread has the engine's, and so stays nearer to it."""
_DIALECT = Dialect(
    primitives={key: meaning for key, meaning in PRIMITIVES.items() if key not in _POLYNOMIALS}
    | {
        lanes.least: lambda x: x,
        shuffles.transpose: lambda _: (),
        np.uint32: lambda x: x,
        math.floor: partial(on_floats, "floor"),
    },
    replaced={cast_fan: cast_fan_in_thread},
    specialised=True,
)


def built_in(group: Group) -> Hashable:
    """Groups for which this is equal have the same program."""
    setup = group.setup
    limits = setup.limits._replace(**dict.fromkeys(VARYING_LIMITS, 0))  # type: ignore[arg-type]
    parts = setup._replace(limits=limits, around=None)  # type: ignore[arg-type]
    return tuple(part.tobytes() if isinstance(part, np.ndarray) else part for part in parts)


def program_for(group: Group) -> Program:
    setup, count = group.setup, len(group.parameters.defaults)
    fans, rays = setup.fans.copy(), int(setup.fans["count"].sum())
    fans["even"] = False  # A sweep is only a quicker way to the same distances, on a CPU.
    aims = DeviceRows("aims", AIM, size=2 * rays)
    sizes = make_blocks(1, group.parameters, setup)
    readings, signals, memory = (
        Storage(name, getattr(sizes, name).shape[1]) for name in ("readings", "signals", "memory")
    )
    block = Block(
        cars=Fields(CARS),
        parameters=layout.parameters_in_kernel(count),
        aims=tuple(
            strided(
                aims.columns["x"].flat, int(fan["count"]), 2, first=Known(2 * int(fan["first"]))
            )
            for fan in fans
        ),
        readings=readings,
        signals=signals,
        queue=strided(Storage("queue", 2 * setup.queue_steps), setup.queue_steps, 2),
        memory=memory,
    )
    placing = _setup(group, _ray_by_ray(fans)), block._replace(aims=aims)
    course, runs = layout.course_in_kernel(), layout.runs_in_kernel(count)
    arguments = course, _setup(group, fans), block, placing, runs, _scratch(), Local("run", "int")
    return translate({drive_run: arguments}, sealed=True, dialect=_DIALECT)


def _setup(group: Group, fans: NDArray[Any]) -> Bundle:
    """Tables are tuples here, so that the loops over them are written out."""
    setup: Setup = group.setup
    driver, known = group.parameters.driver, lifted(setup._replace(around=None))  # type: ignore[arg-type]
    stages: dict[str, Any] = dict.fromkeys(Stages._fields, Known(NO_STAGE))
    stages |= {"decide": driver.driver.DECIDE, "move": driver.car.STEP}
    optional = {"pace": decide_at_pace, "bounce": bounce}
    stages |= {name: stage for name, stage in optional.items() if getattr(setup.stages, name)}
    limits = known.limits._asdict() | {key: getattr(JOB, key) for key in VARYING_LIMITS}
    known = known._replace(
        fans=_as_tuples(fans),
        sensors=_as_tuples(setup.sensors),
        driver_shape=lifted(tuple(setup.driver_shape)),
        limits=Bundle(**limits),
        stages=Stages(**stages),
    )
    return Bundle(**known._asdict())


def _as_tuples(records: NDArray[Any]) -> tuple[Any, ...]:
    row = namedtuple("row", records.dtype.names or ())  # type: ignore[misc]
    return tuple(row(*map(Known, record)) for record in records.tolist())


def _ray_by_ray(fans: NDArray[Any]) -> NDArray[Any]:
    """The fans as they would be if the engine had one lane."""
    single = np.repeat(fans, fans["count"])
    place = np.arange(len(single)) - single["first"]
    for key in ("first", "angle_row", "skipped"):
        single[key] += place
    single["count"] = 1
    return single


def _scratch() -> Bundle:
    """A row of lanes becomes a number, and a square a row."""
    parts: dict[str, Any] = {}
    for key in SCRATCH.names or ():
        name, kind = f"scratch_{key}", getattr(Fields(SCRATCH), key).member.type
        one_row = SCRATCH[key].shape == (LANES,)
        parts[key] = RecordField(Member(name, kind)) if one_row else Storage(name, LANES, type=kind)
    return Bundle(**parts)
