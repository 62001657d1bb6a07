"""What a reading stands for when it cannot be meant as it is. The exports take it the same way."""

import math
from collections.abc import Callable

from lapcraft.apps.serve.fields import ServedField
from lapcraft.exports.gauges import LARGEST_READING

_FURTHEST_M = 1e12


def usual_span(field: ServedField) -> tuple[float, float, Callable[[float], float]]:
    """From what, and up to what, it is taken as it is; and what any other value becomes."""
    if range_m := field.range_m:
        return 0.0, range_m, lambda _: range_m
    if field.means in ("x_m", "y_m"):
        return -_FURTHEST_M, _FURTHEST_M, lambda _: math.nan
    if field.means == "heading_rad":
        return -LARGEST_READING, LARGEST_READING, lambda _: math.nan
    if field.wraps:
        return -math.pi, math.pi, _within_a_turn
    return math.nextafter(-LARGEST_READING, 0), LARGEST_READING, lambda _: 0.0


def _within_a_turn(angle: float) -> float:
    return math.atan2(math.sin(angle), math.cos(angle)) if abs(angle) < LARGEST_READING else 0.0
