"""Eases a pace that a game changes during play. It runs only once translated.

Driving at a pace is the engine's job (`sim/engine/pace.py`).
"""

from typing import Any

from lapcraft.exports.scalars import clamp, load
from lapcraft.model.cars.body import BRAKE
from lapcraft.model.drivers.driver import LEAST_PACE

EASING_BRAKE = 0.1
"""The share of its brakes that a driver can spare for a falling pace."""


def eased_pace(setup: Any, block: Any, wanted: Any) -> Any:
    """The pace for this decision. It rises at once, but falls only as fast as the car can slow.

    A driver at half pace sees twice the speed and has a quarter of the brakes, so a sudden fall
    would run it into the next bend. At rest any change is at once.
    """
    pace, period_s = load(block.parameters, setup.pace_row), setup.decision_steps * setup.step_s
    spare_mps = EASING_BRAKE * load(block.parameters, BRAKE) * period_s
    fall = spare_mps * pace * pace / max(abs(load(block.cars.speed_mps)), 1e-6)
    return clamp(max(wanted, pace - fall), LEAST_PACE, 1.0)
