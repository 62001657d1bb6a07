"""What stands for the engine's arguments in one car's program."""

from collections import namedtuple
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.stages import NO_STAGE, Stage
from lapcraft.compiler.translate.arithmetic import element
from lapcraft.compiler.translate.flat import Bundle, FlatRecords, strided, supplied
from lapcraft.compiler.translate.program import ConstantTable, Known, Member, Storage
from lapcraft.compiler.translate.values import Fields, Indexed, RecordField, field_type, lifted
from lapcraft.sim.engine.bodies import BODIES
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.setup import Setup, Stages, gauge_kernels
from lapcraft.sim.engine.state import AIM, CARS, SCRATCH, Block, make_blocks
from lapcraft.sim.engine.surfaces import move_on_surfaces
from lapcraft.sim.program.layout import JOB, VARYING_LIMITS, flat_course, flat_runs, packed_tables

_NO_BODIES = FlatRecords("no_bodies", BODIES)
_NOTHING_AROUND = Bundle(
    obstacles=_NO_BODIES,
    traffic=Indexed(lambda _: _NO_BODIES),
    shift_m=(Known(0.0), Known(0.0)),
    levels=Indexed(lambda level: level),
)
"""What a gauge finds of obstacles and other cars, unless the caller has a stand-in for them."""


class OneCar(NamedTuple):
    """Stand-ins for what the engine's stages are given."""

    course: Any
    setup: Any
    block: Any
    runs: Any
    scratch: Any
    placing_setup: Any
    """For `place`, which aims as many rays of a fan as there are lanes: each ray is a fan here."""
    placing_block: Any


def one_car(
    parameters: Parameters,
    setup: Setup,
    stages: Mapping[str, Stage],
    /,
    *,
    unrolled: bool,
    **own: Any,
) -> OneCar:
    """`stages` are the optional ones that it has, by name, and `own` are parts of its `Block`, or
    of its `Setup`, that the caller has stand-ins for.

    If it is `unrolled`, every loop over its fans, sensors or driver's shape is written out. That
    lets a GPU keep them in registers, but makes a long program of a car with many rays.
    """
    driver, count = parameters.driver, len(parameters.defaults)
    fans, rays = setup.fans.copy(), int(setup.fans["count"].sum())
    fans["even"] = False  # A sweep is only a quicker way to the same distances, on a CPU.
    aims = FlatRecords("aims", AIM, size=2 * rays)
    firsts = ConstantTable("first_aims", 2 * fans["first"])
    sizes = make_blocks(1, parameters, setup)
    block = Block(
        cars=Fields(CARS),
        parameters=Storage("parameters", count),
        aims=Indexed(lambda fan: strided(aims.columns["x"].flat, 0, 2, first=element(firsts, fan))),
        readings=Storage("readings", sizes.readings.shape[1]),
        signals=Storage("signals", sizes.signals.shape[1]),
        queue=strided(Storage("queue", 2 * setup.queue_steps), setup.queue_steps, 2),
        memory=Storage("memory", sizes.memory.shape[1]),
        rivals=Storage("rivals", sizes.rivals.shape[1]),
    )._replace(**{key: own.pop(key) for key in Block._fields if key in own})

    table = _as_tuples if unrolled else lifted
    known = lifted(setup._replace(around=None))  # type: ignore[arg-type]
    present: dict[str, Any] = {"decide": driver.driver.DECIDE, "move": driver.car.STEP, **stages}
    if setup.surface_table.size:
        present["surfaces"] = move_on_surfaces
    present["gauges"] = gauge_kernels(driver.car)
    driver_table, surface_table, *gauge_tables = map(supplied, packed_tables(setup))
    shared = known._asdict() | {
        "sensors": table(setup.sensors, "sensors"),
        "driver_table": driver_table,
        "surface_table": surface_table,
        "gauge_tables": tuple(gauge_tables),
        "around": _NOTHING_AROUND,
        "driver_shape": table(setup.driver_shape, "driver_shape"),
        "limits": Bundle(**known.limits._asdict() | {k: getattr(JOB, k) for k in VARYING_LIMITS}),
        "stages": Stages(*(present.get(key, Known(NO_STAGE)) for key in Stages._fields)),
    }
    return OneCar(
        course=flat_course(),
        setup=Bundle(**shared | own | {"fans": table(fans, "fans")}),
        block=block,
        runs=flat_runs(count),
        scratch=_scratch(),
        placing_setup=Bundle(**shared | own | {"fans": table(_ray_by_ray(fans), "rays")}),
        placing_block=block._replace(aims=aims),
    )


def _as_tuples(array: NDArray[Any], name: str) -> tuple[Any, ...]:
    """A tuple's index must be known, so the loops over it are written out."""
    if not array.dtype.names:
        return tuple(map(Known, array.tolist()))
    row = namedtuple(name, array.dtype.names)  # type: ignore[misc]
    return tuple(row(*map(Known, record)) for record in array.tolist())


def _ray_by_ray(fans: NDArray[Any]) -> NDArray[Any]:
    """The fans as they would be if the engine had one lane."""
    single = np.repeat(fans, fans["count"])
    place = np.arange(len(single)) - single["first"]
    for key in ("first", "angle_row", "skipped"):
        single[key] += place
    single["count"] = 1
    return single


def _scratch() -> Bundle:
    """Each part loses its last axis, which is the lanes."""
    parts: dict[str, Any] = {}
    for key in SCRATCH.names or ():
        name, kind = f"scratch_{key}", field_type(SCRATCH, key)
        shape = SCRATCH[key].shape[:-1]
        flat = Storage(name, int(np.prod(shape)), type=kind)
        parts[key] = strided(flat, *shape) if shape else RecordField(Member(name, kind))
    one_ray = {key: Storage(f"ray_{key}", 1) for key in ("aim_x", "aim_y", "square")}
    return Bundle(**parts, one_ray=Bundle(**parts | one_ray))
