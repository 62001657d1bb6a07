"""Fitting different drivers into one race: a common physics step, and as few groups as will do."""

import json
from collections.abc import Hashable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from lapcraft.io.settings import flattened
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.sensors.rays import sides_of
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters, Values

_MOST_DIVISIONS = 5
_SHORTEST_STEP_S = 0.001
_PERIOD_TOLERANCE = 0.01


class CarBatch(NamedTuple):
    """Drivers that differ only in numbers of which each car has its own copy."""

    group: Group
    members: list[int]
    """Their places in the list of drivers."""
    values: Values
    """(members, parameters)."""


def on_one_clock(drivers: Sequence[Driver]) -> list[Driver]:
    """The drivers with the finest of their physics steps, each deciding as often as before.

    That step is divided if some period is no whole number of them: 0.02 s and 0.05 s share 0.01 s.
    If no small division fits, periods are rounded.
    """
    finest_s = min(driver.car.step_s for driver in drivers)
    periods_s = np.array([driver.decision_steps * driver.car.step_s for driver in drivers])

    def fits(step_s: float) -> bool:
        error = np.abs(np.round(periods_s / step_s) * step_s / periods_s - 1)
        return step_s >= _SHORTEST_STEP_S and bool(error.max() <= _PERIOD_TOLERANCE)

    step_s = next(filter(fits, (finest_s / n for n in range(1, _MOST_DIVISIONS + 1))), finest_s)
    return [
        driver.model_copy(
            update={
                "car": driver.car.model_copy(update={"step_s": step_s}),
                "decision_steps": round(float(period_s) / step_s),
            }
        )
        for driver, period_s in zip(drivers, periods_s, strict=True)
    ]


def form_batches(drivers: Sequence[Driver], tracks: Sequence[Track]) -> list[CarBatch]:
    """In the order of their first members. Each driver has its track."""
    parameters_of, likeness = cache(Parameters), cache(_likeness)
    alike: dict[Hashable, list[int]] = {}
    for number, (driver, track) in enumerate(zip(drivers, tracks, strict=True)):
        alike.setdefault((track, likeness(parameters_of(driver), track)), []).append(number)
    batches = []
    for members in alike.values():
        first, track = drivers[members[0]], tracks[members[0]]
        values = np.array([parameters_of(drivers[member]).defaults for member in members])
        group = Group(track, parameters_of(first), first.rules, values.max(axis=0))
        batches.append(CarBatch(group, members, values))
    return batches


def _likeness(parameters: Parameters, track: Track) -> Hashable:
    """All that a group takes from its first driver, and not from each car's own values."""
    driver = parameters.driver
    document = driver.model_dump(mode="json", exclude={"car": {"name"}})
    for sensors in ("rays", "gauges"):
        document["car"][sensors] = {str(n): each for n, each in enumerate(document["car"][sensors])}
    sizes = {name: rows.stop - rows.start for name, rows in parameters.rows.items()}
    kind, car = driver.driver, driver.car
    shared = np.asarray(kind.table(car, track, (0.0, 0.0)), float).tobytes()
    shape = tuple(kind.shape(car, parameters.rows))
    return json.dumps(flattened(document) | sizes), shape, shared, *sides_of(car.rays)
