"""The numbers that a kind of driver offers for tuning: by evolution, and by hand in the studio."""

from typing import NamedTuple


class UsualGene(NamedTuple):
    """What evolves when a recipe that was made for another kind is switched to this one."""

    key: str
    """One of the kind's `PARAMETERS`."""
    low: float
    high: float
    unit: float = 0.0
    spread: float | None = None


class Knob(NamedTuple):
    """A slider."""

    key: str
    """As in a driver's file, such as `driver.speed`."""
    label: str
    low: float
    high: float
    step: float
    hint: str
    unit: str = ""


WEIGHTS_GENE = UsualGene("weights", -100, 100, unit=1, spread=1)
SPEED_GENES = UsualGene("speed", 0.1, 1), UsualGene("cornering", 0.1, 1)

# fmt: off
SPEED_KNOBS = (
    Knob("driver.speed", "Speed", 0.05, 1, 0.01, "The share of top speed that it cruises at"),
    Knob("driver.cornering", "Cornering", 0.05, 1, 0.01, "The share of grip used in bends"),
)
BRAKING_KNOB = Knob("driver.braking_distance", "Braking distance", 0.2, 6, 0.1,
                    "How early it brakes, against the shortest stop", "×")
SMOOTHING_KNOB = Knob("driver.smoothing", "Smoothing", 0, 2, 0.05, "How gently it turns the wheel")
# fmt: on
