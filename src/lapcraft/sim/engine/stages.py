"""Choosing the stages that a group needs.

Each is compiled for a list of examples, which is checked against the `call` of its slot.
"""

from functools import cache, partial
from typing import Any

import numba
import numpy as np

from lapcraft.compiler.lanes import LANES
from lapcraft.compiler.stages import Examples, Stage, link
from lapcraft.compiler.vector_type import FLOATS, MASK
from lapcraft.model.cars.body import Motion
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.kind import DecisionInputs, DriverKind
from lapcraft.model.rules import Rules
from lapcraft.model.sensors.gauge import Gauge, GaugeInputs
from lapcraft.sim.engine.bodies import Surroundings, make_surroundings
from lapcraft.sim.engine.body_collisions import collide_bodies
from lapcraft.sim.engine.bounce import bounce
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.pace import decide_at_pace
from lapcraft.sim.engine.parameters import Parameters, Values
from lapcraft.sim.engine.recovery_plan import recover_by_plan
from lapcraft.sim.engine.recovery_route import recover_by_route
from lapcraft.sim.engine.setup import Rebound, Setup, gauge_kernels
from lapcraft.sim.engine.sight import see_bodies
from lapcraft.sim.engine.spotting import Spotter, spot_rivals
from lapcraft.sim.engine.state import AIM, CARS, SCRATCH, Block
from lapcraft.sim.engine.surfaces import move_on_surfaces
from lapcraft.sim.engine.sweep import sweep
from lapcraft.sim.engine.visibility import REGION
from lapcraft.sim.engine.wall_lists import CHUNK

_ROWS = np.zeros((2, LANES), np.float32)


@cache
def _record(dtype: np.dtype[Any]) -> Any:
    return numba.from_dtype(dtype)


def _deciding() -> list[Any]:
    rows, table, shape = (numba.typeof(each) for each in (_ROWS, _ROWS[0], np.zeros(1, np.int64)))
    fields = shape, table, rows, numba.int64, *[rows] * 4, _record(CARS), MASK, numba.float64
    return [numba.types.UniTuple(FLOATS, 2), numba.types.NamedTuple(fields, DecisionInputs)]


def _choosing_tactics() -> list[Any]:
    return [None, _deciding()[1]]


def _reading(surroundings: Surroundings) -> list[Any]:
    rows, table, around = (numba.typeof(each) for each in (_ROWS, _ROWS[0], surroundings))
    whole, cars = numba.int64, _record(CARS)
    lanes, step_s = [FLOATS] * 3, numba.float64
    fields = rows, whole, whole, rows, whole, table, cars, *lanes, around, rows, step_s
    return [None, numba.types.NamedTuple(fields, GaugeInputs)]


def moving() -> list[Any]:
    motion = numba.types.NamedUniTuple(FLOATS, len(Motion._fields), Motion)
    return [motion, _ROWS, motion, FLOATS, FLOATS, 0.0]


def _on_surfaces(course: Course, setup: Setup) -> list[Any]:
    controls = numba.types.UniTuple(FLOATS, 2)
    return [None, course, setup, _record(CARS), _ROWS, _record(SCRATCH), controls, MASK]


def _bouncing() -> list[Any]:
    walls = np.zeros(1, CHUNK), np.zeros(1, REGION)
    return [0, *walls, _record(CARS), _ROWS, _record(SCRATCH), Rebound(0.0, 0.0, 0.0), 0]


def _recovering(course: Course, setup: Setup) -> list[Any]:
    rows, aims, queue = (numba.typeof(each) for each in (_ROWS, np.zeros((2, 2), AIM), _ROWS[None]))
    fields = _record(CARS), rows, aims, rows, rows, queue, rows, rows
    return [MASK, course, setup, numba.types.NamedTuple(fields, Block), _record(SCRATCH), MASK]


def _sweeping(course: Course, setup: Setup) -> list[Any]:
    shared = course.walls, setup.around, setup.beams, 0
    return [0, *shared, _record(CARS), _record(SCRATCH), 0.0, 0]


def _spotting(setup: Setup) -> list[Any]:
    who = numba.types.NamedTuple((MASK, *[FLOATS] * 4), Spotter)
    return [None, setup.around, setup.lookout, _record(CARS), _ROWS, who]


def _with(setup: Setup, slot: str, stage: Stage | None, examples: Examples) -> Setup:
    return setup._replace(stages=link(setup.stages, slot, stage, examples))


def with_pace(setup: Setup) -> Setup:
    """For cars of which some are below full pace."""
    if setup.paces_itself:
        return setup
    controls, given = _deciding()
    return _with(setup, "pace", decide_at_pace, lambda: [controls, setup, given])


def _with_tactics(setup: Setup, kind: DriverKind) -> Setup:
    return _with(setup, "tactics", kind.TACTICS, _choosing_tactics)


def with_lone_tactics(setup: Setup, parameters: Parameters, values: Values) -> Setup:
    """With the tactics, if any of these cars has a use for them even when it is alone."""
    kind = parameters.driver.driver
    used = any(values[:, parameters.rows[name]].any() for name in kind.LONE_TACTICS)
    return _with_tactics(setup, kind) if used else setup


def with_driver(setup: Setup, driver: Driver) -> Setup:
    """With only the stages that a decision needs: the gauges', and the driver's own."""
    examples = partial(_reading, setup.around)
    gauges = [kernel.address("gauges", examples) for kernel in gauge_kernels(driver.car)]
    setup = setup._replace(stages=setup.stages._replace(gauges=np.array(gauges, np.int64)))
    return _with(setup, "decide", driver.driver.DECIDE, _deciding)


def recovery_of(driver: Driver) -> Stage | None:
    """The stage that recovers this driver in a race, if its recovery is on."""
    if isinstance(driver.driver, Ace):
        return recover_by_plan
    return recover_by_route if driver.driver.follows_route else None


def with_stages(course: Course, setup: Setup, driver: Driver, rules: Rules) -> Setup:
    """With all the stages that a run needs, but for pace."""
    sweeps = setup.fans["even"].any()
    setup = _with(with_driver(setup, driver), "move", driver.car.STEP, moving)
    surfaces = move_on_surfaces if setup.surface_table.size else None
    setup = _with(setup, "surfaces", surfaces, partial(_on_surfaces, course, setup))
    setup = _with(setup, "bounce", bounce if rules.walls == "bounce" else None, _bouncing)
    setup = _with(setup, "sweep", sweep if sweeps else None, partial(_sweeping, course, setup))
    recovery = recovery_of(driver) if driver.recovery else None
    setup = _with(setup, "recover", recovery, partial(_recovering, course, setup))
    return with_surroundings(setup, setup.around, driver.driver)


def with_surroundings(setup: Setup, around: Surroundings, kind: DriverKind) -> Setup:
    """Ghosts on a bare track skip the stages that look at bodies."""
    cars, scratch, how = _record(CARS), _record(SCRATCH), setup.limits.rebound
    see = see_bodies if around.obstacles.size or around.traffic.size else None
    collide = collide_bodies if around.obstacles.size else None
    setup = setup._replace(around=around)
    if setup.lookout.most and (around.traffic.size or around.obstacles["trips_per_s"].any()):
        setup = _with(_with_tactics(setup, kind), "spot", spot_rivals, partial(_spotting, setup))
    setup = _with(setup, "see", see, lambda: [0, around, cars, scratch, 0.0, 0, 0])
    return _with(
        setup, "collide_bodies", collide, lambda: [0, around, cars, _ROWS, _ROWS, how, 0.0, 0]
    )


def compile_part(part: type[DriverKind] | type[Gauge]) -> None:
    """Compile or load the stages of a kind of driver or gauge, with no need of a track or a car."""
    if issubclass(part, DriverKind):
        if part.TACTICS:
            part.TACTICS.address("tactics", _choosing_tactics)
        part.DECIDE.address("decide", _deciding)
    elif part.KERNEL:
        part.KERNEL.address("gauges", partial(_reading, make_surroundings(None, (0.0, 0.0), ())))
