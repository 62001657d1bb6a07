"""The `Driver` that is entered for a service or a policy, whose controls come from outside.

It decides nothing, and its answers are all but never due. A seat puts the real one where the engine
keeps a late decision, and makes it due. So a held speed, recovery and the car's own delay act on it
just as on a simulated one.
"""

from lapcraft.io.errors import InputError
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.linear import Linear

AWAITING = {"driver": Linear(), "latency_s": 60.0, "jitter_s": 0.0}
_DECIDED_OUTSIDE = ("driver", "pace", "latency_s", "jitter_s")


def check_left_alone(entrant: Driver, stand_in: Driver, label: str, owner: str) -> None:
    """Refuse the settings that would do nothing, since the `owner` makes the decisions."""
    for key in _DECIDED_OUTSIDE:
        ours, theirs = getattr(stand_in, key), getattr(entrant, key)
        if key == "driver":  # Its weights, all zero, are as many as its car's sensors need.
            ours = ours.model_copy(update={"weights": ()}).fitted_to(entrant.car)
        if ours != theirs:
            raise InputError(
                f'{label}: "{key}" is up to the {owner}, so a race cannot set it. To set it '
                f"for another driver alone, put that one's number first, as in 2.{key}."
            )
