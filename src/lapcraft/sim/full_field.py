"""The race that a visitor is offered in the studio and on an exported page: a field of aces."""

from lapcraft.model.drivers.driver import LEAST_PACE
from lapcraft.model.drivers.tunables import Knob

PACE_SHARES = (0.9, 0.98, 0.92, 1.0, 0.91, 0.99, 0.95)
"""Of the pace dial, for each ace in the order of the grid. Slower ones start ahead of quicker.
With less of a spread, catch-up holds them in the order that they began in."""
MOST_RIVALS = len(PACE_SHARES)
USUAL_DIFFICULTY = "medium"

DIAL_KNOBS = (
    Knob("pace", "Pace", LEAST_PACE, 1, 0.01, "The share of its own speed that it drives at"),
    Knob("aggression", "Aggression", 0, 1, 0.01, "How closely it follows, passes and defends"),
    Knob("mistakes", "Mistakes", 0, 1, 0.01, "The share of corners that it gets wrong"),
    Knob("catch_up", "Catch-up", 0, 1, 0.01, "How much it changes its pace to stay near you"),
)


def ahead_of_visitor(aces: int) -> int:
    """How many start in front. Catch-up keeps the grid's gaps, so there are rivals on each side."""
    return (aces + 1) // 2
