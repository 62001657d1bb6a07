"""New plans for an `ace` whose training is under way, so that its genome keeps its meaning."""

from collections.abc import Sequence

import numpy as np

from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.plan import Plan, plan_for
from lapcraft.model.tracks.track import Track


def replanned(first: Ace, driver: Driver, before: Sequence[Track], now: Sequence[Track]) -> Driver:
    """`driver` with the plans and notes of `first`, which was prepared for the tracks `before`.

    `now` are the same tracks with other obstacles. A plan that one of those blocks is made again,
    with as many notes. Raises InputError if there is no way round.
    """
    plans, car = list(first.plans), driver.car
    for old, new in zip(before, now, strict=True):
        at = first.plan_number(old, car)
        if at is not None and new is not old and not plans[at].suits(new, car):
            plans[at] = _plan_with_stations(new, car, first.margin, len(plans[at].x_m))
    kept = {"plans": tuple(plans), "offsets": first.offsets, "speeds": first.speeds}
    return driver.model_copy(update={"driver": driver.driver.model_copy(update=kept)})


def _plan_with_stations(track: Track, car: Body, margin: float, count: int) -> Plan:
    from lapcraft.model.ideal.stations import Stations

    plan = plan_for(track, car, margin)
    given = Stations(plan.points, np.array(plan.route_m), track.route)
    line = given.smoothly(given.distances_m[-1] / count)
    left_m, right_m = (np.interp(line.route_m, plan.route_m, side) for side in plan.room_m)
    columns = *line.points.T, line.route_m, left_m, right_m
    keys = "x_m", "y_m", "route_m", "left_m", "right_m"
    return plan.model_copy(
        update={key: tuple(own.tolist()) for key, own in zip(keys, columns, strict=True)}
    )
