"""A driver as the program of a class that a game can call."""

from typing import Any

import numpy as np

from lapcraft.compiler.translate.functions import translate
from lapcraft.compiler.translate.primitives import Dialect
from lapcraft.compiler.translate.program import (
    ConstantTable,
    Given,
    Known,
    Local,
    Member,
    Program,
    Storage,
)
from lapcraft.compiler.translate.values import RecordField
from lapcraft.exports import interface, log_interface
from lapcraft.exports.dials import (
    dials_of,
    difficulties,
    difficulty_facts,
    set_difficulty,
    variables_of,
)
from lapcraft.exports.drive import compass_of, drive
from lapcraft.exports.game_terms import facts_of, side_sign, up_sign
from lapcraft.exports.gauges import gauge_rows, measured_parameters
from lapcraft.exports.levels import Levels, levels_of
from lapcraft.exports.path import planner_for
from lapcraft.exports.plan import without_sensors
from lapcraft.exports.racecraft import Racecraft, tactics_if_racing
from lapcraft.exports.rivals import rival_size
from lapcraft.exports.stand_ins import stand_ins
from lapcraft.exports.tree_branches import WITH_TREES, with_branches
from lapcraft.io.errors import InputError
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.columns import CONTROLS
from lapcraft.model.drivers.driver import LEAST_PACE, Driver
from lapcraft.model.drivers.following import Follower
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.recovery_plan import recover_in_game
from lapcraft.sim.engine.recovery_rays import recover_by_rays

_PACE = f"The share of its own speed that it drives at, from {LEAST_PACE} to 1."
_RECOVERY = "Whether it backs out when stuck, and turns round after a spin."
_ABOUT = {
    "choose": "The driver's decision, kept within -1 to 1.",
    "decide_at_pace": "The driver's own controls at full pace, and otherwise slower ones.",
}
"""Comments for the functions whose docstrings speak of the engine."""


def class_of(
    driver: Driver, game: Game, *, recovery: bool = True, branches: bool = False
) -> Program:
    """`recovery` is how its switch starts. With `branches`, trees are written out."""
    if driver.has_car:
        program = _for_car(driver, game, recovery, branches)
    else:
        program = _for_log(driver, branches)
    for function in program.functions:
        function.about = _ABOUT.get(function.name, function.about)
    return program


def _for_car(driver: Driver, game: Game, recovery: bool, branches: bool) -> Program:
    kind, levels = driver.driver, None
    if isinstance(kind, Ace):
        if not kind.plans:
            raise InputError("This ace has no plan of its own. Name a --track.")
        levels = levels_of(kind, driver.car, game)
        # Its table is replaced too, so it needs only one plan, though with all its notes.
        one_plan = kind.model_copy(update={"plans": kind.plans[:1]})
        driver = without_sensors(driver).model_copy(update={"driver": one_plan})
    wiring = _wiring(driver, game, recovery, levels)
    if isinstance(kind, Follower):  # Any path will do, since its table is replaced.
        any_path = driver.driver.model_copy(update={"path": ((0, 0), (1, 0)), "loop": False})
        driver = driver.model_copy(update={"driver": any_path})
    variables = variables_of(wiring.racecraft.dials) if isinstance(kind, Ace) else {}
    both = stand_ins(driver, variables | {"pace": wiring.pace.member})
    setup, block = with_branches(both, kind) if branches else both
    others: dict[Any, Any] = {interface.reset: (block, wiring)}
    if levels:
        stages = setup.stages._replace(tactics=tactics_if_racing)
        setup = setup._replace(stages=stages, driver_table=levels.table)
        clock_and_pose = [Local("", "float")] * 4
        others[drive] = (
            setup,
            block,
            wiring,
            compass_of(game),
            *clock_and_pose,
            Given("", pairs=True),
        )
        others[interface.set_rivals] = block, wiring, Given("points")
        presets = difficulties(wiring.wanted_pace, wiring.racecraft.dials)
        others[set_difficulty] = presets, Local("difficulty", "int")
    if isinstance(kind, Follower):
        planner = planner_for(driver.car)
        setup = setup._replace(driver_table=planner.table)
        path = Storage("path_points"), Given("points"), Local("closed", "bool")
        others[interface.set_path] = block, wiring, planner, *path
    speeds = [Local("", "float")] * 3
    pose = [Local("", "float") if kind.FINDS_ITS_WAY else Known(0.0)] * 4
    measured = measured_parameters(driver.car)
    distances = () if isinstance(kind, Ace) else Given("distances")
    arguments = setup, block, wiring, distances, *speeds, measured, *pose
    dialect = Dialect(WITH_TREES, inlines=isinstance(kind, Ace))
    program = translate({interface.decide: arguments} | others, sealed=True, dialect=dialect)
    for function in program.functions:
        function.results = CONTROLS[:2] if function.name in ("decide", "drive") else ()
    program.facts = facts_of(driver, game) + difficulty_facts() * isinstance(kind, Ace)
    return program


def _wiring(driver: Driver, game: Game, recovery: bool, levels: Levels | None) -> interface.Wiring:
    car, has_plan = driver.car, isinstance(driver.driver, Ace)
    cast = [n < len(fan.angles_in_use_deg) for fan in car.rays for n in range(len(fan.angles_deg))]
    return interface.Wiring(
        metres_per_unit=Known(float(game.scale), "metres_per_unit"),
        side_sign=Known(side_sign(game)),
        up_sign=Known(up_sign(game)),
        steering_sign=Known(game.steering_sign),
        pedal_sign=Known(game.pedal_sign),
        origin_x_m=Known(float(game.origin_x_m), "origin_x_m"),
        origin_y_m=Known(float(game.origin_y_m), "origin_y_m"),
        zero_x_m=levels.zero_x_m if levels else None,
        zero_y_m=levels.zero_y_m if levels else None,
        levels=levels.settings if levels else (),
        rays=Known(len(cast)),
        cast=Known(sum(cast)),
        places=ConstantTable("ray_places", np.where(cast, np.cumsum(cast, dtype=int) - 1, -1)),
        gauges=gauge_rows(car, game),
        wanted_pace=RecordField(Member("pace", "float", driver.pace, True, _PACE)),
        pace=RecordField(Member("present_pace", "float", driver.pace)),
        finds_its_way=Known(driver.driver.FINDS_ITS_WAY),
        has_plan=Known(has_plan),
        recover=recover_in_game if has_plan else recover_by_rays,
        recovery=RecordField(Member("recovery", "bool", recovery, True, _RECOVERY)),
        racecraft=_racecraft(driver, game),
    )


def _racecraft(driver: Driver, game: Game) -> Racecraft | None:
    if not isinstance(driver.driver, Ace):
        return None
    rows = Parameters(driver).rows
    lone_rows = tuple(Known(rows[name].start) for name in Ace.LONE_TACTICS)
    return Racecraft(dials_of(driver), rival_size(driver.car, game), lone_rows)


def _for_log(driver: Driver, branches: bool) -> Program:
    assert driver.columns
    both = stand_ins(driver.model_copy(update={"pace": 1.0}))
    setup, block = with_branches(both, driver.driver) if branches else both
    given, sensors = driver.columns.inputs, driver.car.sensor_names
    inputs = log_interface.LogColumn(
        ConstantTable("column_sensors", np.array([sensors.index(each.means) for each in given])),
        ConstantTable("column_scales", np.array([each.scale for each in given], np.float32)),
        ConstantTable("column_offsets", np.array([each.offset for each in given], np.float32)),
    )
    outputs = tuple(
        log_interface.LogColumn(*map(Known, (CONTROLS.index(each.means), each.scale, each.offset)))
        for each in driver.columns.outputs
    )
    decide = setup, block, inputs, outputs, Given("readings")
    public: dict[Any, Any] = {log_interface.decide: decide, interface.forget: (block,)}
    program = translate(public, sealed=True, dialect=Dialect(WITH_TREES))
    program.functions[0].results = tuple(each.means for each in driver.columns.outputs)
    program.functions[1].name = "reset"
    return program
