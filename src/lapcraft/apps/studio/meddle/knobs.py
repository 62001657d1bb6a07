"""The plain numbers of a driver that get a slider."""

from typing import NamedTuple

from lapcraft.model.drivers.driver import LEAST_PACE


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
_SPEEDS = (
    Knob("driver.speed", "Speed", 0.05, 1, 0.01, "The share of top speed that it cruises at"),
    Knob("driver.cornering", "Cornering", 0.05, 1, 0.01, "The share of grip used in bends"),
)
_BRAKING = Knob("driver.braking_distance", "Braking distance", 0.2, 6, 0.1,
                "How early it brakes, against the shortest stop", "×")
_SMOOTHING = Knob("driver.smoothing", "Smoothing", 0, 2, 0.05, "How gently it turns the wheel")
_OF_KIND = {
    "pure-pursuit": (
        *_SPEEDS,
        Knob("driver.look_ahead", "Look-ahead", 0, 1.5, 0.01, "How far along its line it aims"),
        Knob("driver.damping", "Damping", 0, 6, 0.1, "How hard it corrects the car's turning"),
        Knob("driver.slip", "Slip", 0, 1, 0.05, "How much it allows for sliding"),
    ),
    "follow-the-gap": (
        *_SPEEDS,
        _BRAKING,
        Knob("driver.look_ahead", "Look-ahead", 0, 3, 0.05, "How deep a gap must be at speed"),
        Knob("driver.margin", "Margin", 0, 2, 0.05, "The room that it leaves, in car widths"),
        _SMOOTHING,
    ),
    "waypoint": (
        *_SPEEDS,
        _BRAKING,
        Knob("driver.avoidance", "Avoidance", 0, 4, 0.1, "How wide it passes; at 0 it is blind"),
        _SMOOTHING,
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
