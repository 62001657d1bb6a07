"""The plain numbers of a driver that get a slider."""

from typing import NamedTuple

from lapcraft.drivers.driver import LEAST_PACE


class Knob(NamedTuple):
    key: str
    """As in a driver's file, or `RAY_LENGTH`."""
    label: str
    low: float
    high: float
    step: float
    hint: str
    unit: str = ""


RAY_LENGTH = "ray_length_m"

_PACE = Knob("pace", "Pace", LEAST_PACE, 1, 0.01, "The share of its own speed that it drives at")
_TRACTION = Knob("car.traction", "Traction", 0.1, 2, 0.05, "1 is a dry road, and 0.2 is ice")

# fmt: off
_OF_KIND = {
    "waypoint": (
        Knob("driver.speed", "Speed", 0.05, 1, 0.01, "The share of top speed that it cruises at"),
        Knob("driver.cornering", "Cornering", 0.05, 1, 0.01, "The share of grip used in bends"),
        Knob("driver.braking_distance", "Braking distance", 0.2, 6, 0.1,
             "How early it brakes, against the shortest stop", "×"),
        Knob("driver.avoidance", "Avoidance", 0, 4, 0.1, "How wide it passes; at 0 it is blind"),
        Knob("driver.smoothing", "Smoothing", 0, 2, 0.05, "How gently it turns the wheel"),
    ),
    "braitenberg": (
        Knob("driver.rest_pedal", "Pedal at rest", -1, 1, 0.05, "When its rays meet nothing"),
        Knob("driver.rest_steering", "Steering at rest", -1, 1, 0.05, "Left is positive"),
    ),
}
# fmt: on


def knobs_of(kind: str, longest_ray_m: float) -> list[Knob]:
    """`longest_ray_m` is the most that a ray may be given, or 0 if there are none."""
    step_m = 1.0 if longest_ray_m > 100 else 0.5 if longest_ray_m > 20 else 0.05
    hint = "The longest ray; the others keep in proportion"
    rays = Knob(RAY_LENGTH, "Ray length", step_m, longest_ray_m, step_m, hint, "m")
    return [*_OF_KIND.get(kind, (_PACE,)), *[rays] * (longest_ray_m > step_m), _TRACTION]
