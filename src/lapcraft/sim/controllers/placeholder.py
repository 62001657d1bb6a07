"""The `Driver` that is entered for a service or a policy. It gives the car and the rules.

It decides nothing, and its latency is so long that no decision of its own ever arrives. The
controller writes the real answer to the buffer that the engine uses for late decisions, and marks
it as due. So a held speed, recovery and the car's own delay act on it as on any other decision.
"""

from lapcraft.io.errors import InputError
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.linear import Linear

PLACEHOLDER_KEYS = {"driver": Linear(), "latency_s": 60.0, "jitter_s": 0.0}
_DECIDED_OUTSIDE = ("driver", "pace", "latency_s", "jitter_s")


def check_left_alone(entrant: Driver, placeholder: Driver, label: str, owner: str) -> None:
    """Refuse the settings that would do nothing, since the `owner` makes the decisions."""
    for key in _DECIDED_OUTSIDE:
        ours, theirs = getattr(placeholder, key), getattr(entrant, key)
        if key == "driver":  # Its weights, all zero, are as many as its car's sensors need.
            ours = ours.model_copy(update={"weights": ()}).fitted_to(entrant.car)
        if ours != theirs:
            raise InputError(
                f'{label}: "{key}" is up to the {owner}, so a race cannot set it. To set it '
                f"for another driver alone, put that one's number first, as in 2.{key}."
            )
