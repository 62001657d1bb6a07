"""What stands for a driver's `Setup` and `Block` when the engine's functions are translated."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lapcraft.compiler.stages import NO_STAGE
from lapcraft.compiler.translate.program import ConstantTable, Known, Member, Storage
from lapcraft.compiler.translate.values import Fields, lifted
from lapcraft.model.drivers.driver import Driver
from lapcraft.sim.engine.pace import decide_at_pace
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.setup import Stages, gauge_kernels, make_setup
from lapcraft.sim.engine.state import CARS, Block, make_blocks
from lapcraft.sim.program.layout import packed_tables


class StandIns(NamedTuple):
    setup: Any
    block: Any


def stand_ins(
    driver: Driver,
    variables: Mapping[str, Member] | None = None,
) -> StandIns:
    """`variables` take the place of parameters, by name."""
    parameters, variables = Parameters(driver), variables or {}
    setup = make_setup(parameters, driver.rules, parameters.defaults, None, (0.0, 0.0))
    sizes = make_blocks(1, parameters, setup)
    stages: dict[str, Any] = dict.fromkeys(Stages._fields, Known(NO_STAGE))
    stages |= {"decide": driver.driver.DECIDE, "move": driver.car.STEP}
    stages["gauges"] = gauge_kernels(driver.car)
    if driver.pace < 1 or "pace" in variables:
        stages["pace"] = decide_at_pace
    numbers = ConstantTable(
        "parameters",
        parameters.with_rays_spread(),
        {rows.start: name for name, rows in parameters.rows.items()},
        {parameters.rows[name].start: member for name, member in variables.items()},
    )
    # A reading must fall on the same side of a tree's threshold as in the engine.
    readings = Storage("readings", sizes.readings.shape[1], single=True)
    signals = Storage("signals", sizes.signals.shape[1])
    memory = Storage("memory", sizes.memory.shape[1])
    rivals = Storage("rivals", sizes.rivals.shape[1])
    known = lifted(setup._replace(around=None, beams=None))  # type: ignore[arg-type]
    _, _, *gauge_tables = (ConstantTable(*each) for each in packed_tables(setup).items())
    return StandIns(
        known._replace(stages=Stages(**stages), gauge_tables=tuple(gauge_tables)),
        Block(Fields(CARS), numbers, None, readings, signals, Storage("queue", 0), memory, rivals),
    )
