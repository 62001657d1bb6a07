"""What a log's readings would have been in a mirror, where left is right."""

from collections.abc import Sequence

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.learn.logs.log import Log
from lapcraft.learn.logs.roles import Roles
from lapcraft.learn.logs.selection import Wanted, items, select
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.sensors.sensor import Mirror

FLAG = "--mirror-columns"
_HOW = (
    f"Say what a mirror does with {FLAG}: A=B swaps two inputs, a range such as 11-46 reverses a "
    "fan of rays, and -A changes a sign."
)


def car_mirror(pupil: Driver) -> Mirror:
    if not pupil.has_car:
        raise InputError(f"--mirror: the log does not say where its sensors point. {_HOW}")
    if (mirror := pupil.car.mirrored_sensors()) is None:
        raise InputError(
            "--mirror: some input has no twin on the other side of the car. Choose --inputs in "
            "pairs, or leave out --mirror."
        )
    return mirror


def told_mirror(log: Log, roles: Roles, order: Sequence[int], wanted: Wanted) -> Mirror:
    """`order` is the log's column for each input. Those that are not named stay as they are."""
    partners, signs, named = np.arange(len(order)), np.ones(len(order)), set[int]()

    def places(item: str) -> list[int]:
        columns = select(log, item.strip(), FLAG)
        for column in columns:
            if column not in roles.inputs or column in named:
                fault = "is named twice" if column in named else "is no input"
                raise InputError(f"{FLAG}: {log.names[column]} {fault}. Leave it out.")
            named.add(column)
        return [order.index(column) for column in columns]

    for item in items(wanted, FLAG):
        if item.startswith("-") and item not in log.names:
            signs[places(item[1:])] = -1
        elif "=" in item and item not in log.names:
            left, right = map(places, item.split("=", 1))
            if len(left) != len(right):
                raise InputError(f'{FLAG}: "{item}" swaps {len(left)} columns with {len(right)}.')
            partners[left], partners[right] = right, left
        elif len(fan := places(item)) > 1:
            partners[fan] = fan[::-1]
        else:
            raise InputError(f'{FLAG}: "{item}" is one column. {_HOW}')
    return partners, signs
