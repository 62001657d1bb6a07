"""The plain numbers of a driver that get a slider."""

from lapcraft.model.drivers.driver import LEAST_PACE
from lapcraft.model.drivers.kind import DriverKind
from lapcraft.model.drivers.tunables import Knob

RAY_LENGTH = "ray_length_m"
"""The one key that is not in a driver's file."""

_PACE = Knob("pace", "Pace", LEAST_PACE, 1, 0.01, "The share of its own speed that it drives at")
_TRACTION = Knob("car.traction", "Traction", 0.1, 2, 0.05, "1 is a dry road, and 0.2 is ice")


def knobs_of(kind: DriverKind, longest_ray_m: float) -> list[Knob]:
    """`longest_ray_m` is the most that a ray may be given, or 0 if there are none."""
    step_m = 1.0 if longest_ray_m > 100 else 0.5 if longest_ray_m > 20 else 0.05
    hint = "The longest ray; the others keep in proportion"
    rays = Knob(RAY_LENGTH, "Ray length", step_m, longest_ray_m, step_m, hint, "m")
    return [*(kind.KNOBS or [_PACE]), *[rays] * (longest_ray_m > step_m), _TRACTION]
