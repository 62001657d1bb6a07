"""The aces that fill the grid. They drive the player's own kart, so the race is fair."""

from collections.abc import Mapping
from functools import lru_cache

from lapcraft.apps.studio.drive.rivals import persistent
from lapcraft.model.drivers.ace import Ace, decision_steps
from lapcraft.model.drivers.driver import LEAST_PACE, Driver
from lapcraft.sim.full_field import PACE_SHARES


@lru_cache(16)
def ace_in(kart: Driver) -> Driver:
    """With no rays, which it would not read."""
    car = kart.car.model_copy(update={"rays": ()})
    ace = Driver(car=car, decision_steps=decision_steps(car), rules=kart.rules, driver=Ace())
    return persistent(ace)


def with_dials(ace: Driver, number: int, dials: Mapping[str, float], player: int | None) -> Driver:
    """The ace that is `number` in the field, from 0. With no `player`, it waits for nobody."""
    own = {"pace": max(LEAST_PACE, dials["pace"] * PACE_SHARES[number])}
    own |= {"catch_up": 0.0} if player is None else {"catch_up_to": player + 1}
    return ace.model_copy(update={**dials, **own})
