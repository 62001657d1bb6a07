"""What an exported `ace` does before each decision, for its tactics. It runs only once translated.

As in the engine, the tactics cost nothing until there are rivals, mistakes or a lane to keep.
"""

from typing import Any, NamedTuple

from lapcraft.compiler.translate.program import Member
from lapcraft.compiler.translate.values import RecordField
from lapcraft.exports.dials import Dials, setting_of
from lapcraft.exports.gauges import or_zero
from lapcraft.exports.rivals import (
    RIVAL_COUNT,
    UNDECIDED_S,
    RivalSize,
    forget_rivals,
    since_last_decision_s,
    spot_rivals,
)
from lapcraft.exports.scalars import clamp, load, store
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.ace_rows import NAMED_KNOWN
from lapcraft.model.drivers.dials import CATCH_UP

_TACTICS: Any = Ace.TACTICS
_RACING = RecordField(Member("racing", "bool"))
"""It stays true until a reset, so that the tactics can undo what they have asked for."""
_NAMED = RecordField(Member("named", "int"))


class Racecraft(NamedTuple):
    """The wiring that only `ace` has."""

    dials: Dials
    rival_size: RivalSize
    lone_rows: Any
    """Of the parameters that give it a use for its tactics when it is alone."""


def prepare_tactics(setup: Any, block: Any, wiring: Any) -> None:
    """Read the dials, and list the nearest rivals."""
    dials = wiring.racecraft.dials
    for share in dials.shares:
        store(setting_of(share.dial), share.present)
    wanted = load(RIVAL_COUNT) > 0
    for number in range(len(wiring.racecraft.lone_rows)):
        wanted |= load(block.parameters, wiring.racecraft.lone_rows[number]) != 0.0
    if wanted:
        store(True, _RACING)
    if load(_RACING):
        store(int(or_zero(load(dials.seed))), block.cars.noise_key)
        named = int(clamp(or_zero(load(dials.catch_up_to)), 0.0, 1e6))
        named = named if load(block.parameters, setup.pace_row + CATCH_UP) > 0.0 else 0
        if named != load(_NAMED):
            store(named, _NAMED)
            store(0.0, block.memory, NAMED_KNOWN)
        spot_rivals(setup, block, wiring, named, since_last_decision_s(setup, block))


def tactics_if_racing(given: Any) -> None:
    if load(_RACING):
        _TACTICS(given)


def forget_race() -> None:
    store(False, _RACING)
    store(0.0, UNDECIDED_S)
    forget_rivals(0)
