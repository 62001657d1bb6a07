"""What a log never exercised, and so what the fitted car can only assume."""

import numpy as np

from lapcraft.learn.fitting.figures import Extremes
from lapcraft.learn.fitting.stretches import Stretches
from lapcraft.model.cars.models import AnyModel

_RARELY = 0.004
"""Of the steps: about half a second in two minutes."""


def never_exercised(car: AnyModel, stretches: Stretches, unused: set[str]) -> dict[str, str]:
    """A sentence for each, by a short name. `unused` are the figures that made no difference."""
    seen, speeds = Extremes.of(stretches), stretches.velocities.real
    steering, pedal = np.moveaxis(stretches.own_controls, -1, 0)
    moving = speeds > 0.1 * seen.speed_mps

    def never(happening: np.ndarray) -> bool:
        return bool(happening.mean() < _RARELY)

    limited = car.model == "bicycle" or "grip_mps2" not in unused
    grip_mps2 = car.cornering_mps2 if car.model == "bicycle" else car.grip_mps2
    sideways = np.abs(stretches.accelerations.imag)
    lacks = {
        "top speed": (
            never(speeds > 0.95 * car.top_speed_mps),
            f"It never went above {seen.speed_mps:.3g} m/s, so {car.top_speed_mps:.3g} is a guess. "
            "Hold full throttle on a long straight.",
        ),
        "low speed": (
            never(np.abs(speeds) < 0.25 * seen.speed_mps),
            "It never went slowly. Start from rest a few times.",
        ),
        "full throttle": (never(pedal > 0.9), f"The pedal hardly passed {_most(pedal):.0%}."),
        "braking": (
            never(moving & (pedal < -0.5)),
            "It never braked hard, so its brakes are a guess. Brake fully from speed.",
        ),
        "coasting": (
            never(moving & (np.abs(pedal) < 0.2)),
            "It never coasted, so drag and drive are hard to tell apart. Lift off at speed.",
        ),
        "reversing": (
            never(speeds < -0.03 * seen.speed_mps),
            "It never reversed, which only recovery needs.",
        ),
        "left turns": (never(moving & (steering > 0.05)), "They are taken to mirror right turns."),
        "right turns": (never(moving & (steering < -0.05)), "They are taken to mirror left turns."),
        "full steering": (
            never(moving & (np.abs(steering) > 0.9)),
            f"The steering hardly passed {_most(np.abs(steering)):.0%}. Beyond that is a guess.",
        ),
        "part steering": (
            np.mean((np.abs(steering) > 0.1) & (np.abs(steering) < 0.9)) < 0.02,
            "The steering was full or off. Half of it is taken to turn half as much.",
        ),
        "the limit of grip": (
            not limited or never(sideways > 0.8 * grip_mps2),
            f"It cornered at up to {_most(sideways):.3g} m/s² and never ran out of grip, so "
            f"{grip_mps2:.3g} is a guess. If the car can skid, make it.",
        ),
    }
    return {name: sentence for name, (lacking, sentence) in lacks.items() if lacking}


def _most(values: np.ndarray) -> float:
    return max(float(np.quantile(values, 1 - _RARELY)), 0.0)
