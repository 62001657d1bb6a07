"""The plain numbers of a driver that get a slider."""

from lapcraft.model.drivers.kind import DriverKind
from lapcraft.model.drivers.tunables import Knob
from lapcraft.sim.full_field import DIAL_KNOBS

RAY_LENGTH = "ray_length_m"
"""The one key that is not in a driver's file."""

_PACE, _MISTAKES = (knob for knob in DIAL_KNOBS if knob.key in ("pace", "mistakes"))
"""The other dials need rivals."""
_TRACTION = Knob("car.traction", "Traction", 0.1, 2, 0.05, "1 is a dry road, and 0.2 is ice")


def knobs_of(kind: DriverKind, longest_ray_m: float) -> list[Knob]:
    """`longest_ray_m` is the most that a ray may be given, or 0 if there are none."""
    step_m = 1.0 if longest_ray_m > 100 else 0.5 if longest_ray_m > 20 else 0.05
    hint = "The longest ray; the others keep in proportion"
    rays = Knob(RAY_LENGTH, "Ray length", step_m, longest_ray_m, step_m, hint, "m")
    dials = [_PACE, _MISTAKES] if kind.TACTICS else [_PACE]
    return [*(kind.KNOBS or dials), *[rays] * (longest_ray_m > step_m), _TRACTION]
