"""An exported `ace` holds a plan for each level, and its public `level` chooses among them.

The plans' tables lie end to end. Whatever else differs between levels is kept in members, which are
set when the level changes. So a class with one level pays for none of this.
"""

from typing import Any, NamedTuple

import numpy as np

from lapcraft.compiler.translate.program import ConstantTable, Known, Member, Number, type_of
from lapcraft.compiler.translate.values import RecordField
from lapcraft.exports.dials import take_settings
from lapcraft.exports.plan import game_zero_m, with_fewer_digits
from lapcraft.exports.scalars import load, store
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.plan_table import STATIONS, plan_table

_ABOUT = "Which of the levels at the top of this file it drives. A change resets it."
_WANTED = RecordField(Member("level", "int", 0, True, _ABOUT))
_PRESENT = RecordField(Member("present_level", "int"))


class Levels(NamedTuple):
    table: ConstantTable
    zero_x_m: Known | RecordField
    """Where the game's (0, 0) lies in the table."""
    zero_y_m: Known | RecordField
    settings: tuple[Any, ...]
    """For each level, pairs of a member and its value."""


def levels_of(ace: Ace, car: Body, game: Game) -> Levels:
    """Places are measured from the middle of each plan, so that float32s can hold them."""
    middles = [plan.points.mean(axis=0) for plan in ace.plans]
    origins_m = [game_zero_m(plan.file_origin_m, plan.file_y_down, game) for plan in ace.plans]
    zeros_m = np.subtract(origins_m, middles)
    tables = [
        with_fewer_digits(plan_table(plan, car, middle, ace.first_note(number), ace.margin))
        for number, (plan, middle) in enumerate(zip(ace.plans, middles, strict=True))
    ]
    settings: list[list[Any]] = [[] for _ in tables]

    def by_level(name: str, values: list[Number]) -> Known | RecordField:
        if len(set(values)) == 1:
            return Known(values[0], name)
        kept = RecordField(Member(name, type_of(values[0]), values[0]))
        for own, value in zip(settings, values, strict=True):
            own.append((kept, Known(value)))
        return kept

    heads = np.array([table[:STATIONS] for table in tables]).T.tolist()
    head = {at: by_level(f"plan_{at}", values) for at, values in enumerate(heads)}
    firsts = np.cumsum([0, *map(len, tables[:-1])]).tolist()
    first = by_level("plan_first", firsts)
    table = ConstantTable(
        "driver_table",
        np.concatenate(tables),
        variables={at: each.member for at, each in head.items() if isinstance(each, RecordField)},
        first=first.member if isinstance(first, RecordField) else None,
    )
    x_m, y_m = zeros_m.T.tolist()
    zero_m = by_level("zero_x_m", x_m), by_level("zero_y_m", y_m)
    return Levels(table, *zero_m, tuple(map(tuple, settings)))


def level_has_changed() -> Any:
    return load(_WANTED) != load(_PRESENT)


def change_level(settings: Any) -> bool:
    """Gives whether there is such a level."""
    if not take_settings(settings, load(_WANTED)):
        return False
    store(load(_WANTED), _PRESENT)
    return True
