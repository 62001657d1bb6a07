"""The class that an `ace`'s Python export holds, for driving a game from within Lapcraft."""

from functools import lru_cache
from types import CodeType
from typing import Any

from lapcraft.exports.plan import without_sensors
from lapcraft.exports.source import source_of
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.sim.engine.parameters import Parameters


def ace_class(driver: Driver) -> Any:
    """Notes are read only from a table, so drivers that differ only in those share their code."""
    ace = driver.driver
    assert isinstance(ace, Ace)
    blank = dict.fromkeys(("offsets", "speeds"), (0.0,) * len(ace.offsets))
    names: dict[str, Any] = {}
    exec(_code_of(driver.model_copy(update={"driver": ace.model_copy(update=blank)})), names)
    names["PARAMETERS"] = Parameters(without_sensors(driver)).with_rays_spread().tolist()
    return names["Driver"]


@lru_cache(maxsize=4)
def _code_of(driver: Driver) -> CodeType:
    """The source is our own, and holds nothing of a user's but numbers and comments."""
    return compile(source_of(driver, "python"), "driver.py", "exec")
