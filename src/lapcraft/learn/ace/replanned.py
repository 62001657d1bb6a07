"""New plans for an `ace` whose training is under way, so that its genome keeps its meaning."""

from collections.abc import Sequence

from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.plan import new_plan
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
            plans[at] = new_plan(new, car, first.margin, len(plans[at].x_m))
    kept = {"plans": tuple(plans), "offsets": first.offsets, "speeds": first.speeds}
    return driver.model_copy(update={"driver": driver.driver.model_copy(update=kept)})
