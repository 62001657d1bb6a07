"""For each dynamics model, the figures that a log can show, and where to start looking for them."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from lapcraft.learn.fitting.stretches import Stretches
from lapcraft.model.cars.bicycle import GRAVITY


class Extremes(NamedTuple):
    """The 99th percentile of each quantity in a log."""

    speed_mps: float
    reverse_mps: float
    sideways_mps: float
    yaw_radps: float
    drive_mps2: float
    brake_mps2: float
    cornering_mps2: float
    """In any direction."""
    sideways_mps2: float
    turn_radpm: float
    """At full steering."""

    @classmethod
    def of(cls, stretches: Stretches) -> Self:
        def most(values: np.ndarray, least: float) -> float:
            return max(float(np.quantile(values, 0.99)), least)

        speeds, accelerations = stretches.velocities.real, stretches.accelerations
        speed = most(np.abs(stretches.velocities), 0.01)
        steered = (stretches.own_controls[..., 0] * speeds).ravel()
        turn = abs(steered @ stretches.yaw_rates.ravel()) / (steered @ steered + 1e-12)
        drive = most(accelerations.real, speed / 30)
        return cls(
            speed_mps=speed,
            reverse_mps=most(-speeds, 0),
            sideways_mps=most(np.abs(stretches.velocities.imag), 0),
            yaw_radps=most(np.abs(stretches.yaw_rates), 0.01),
            drive_mps2=drive,
            brake_mps2=most(-accelerations.real, drive),
            cornering_mps2=most(np.abs(accelerations), speed / 30),
            sideways_mps2=most(np.abs(accelerations.imag), speed / 30),
            turn_radpm=max(float(turn), 1e-4),
        )


class Unknown(NamedTuple):
    """One of the car's figures that is to be fitted."""

    guess: float
    """What it is pulled towards, as far as the log says nothing."""
    small: float = 0.0
    """Above this it moves by ratios, and below by differences; 0 is a tenth of the guess."""
    plain: float | None = None
    """What it is set to, unless that makes the fit worse."""
    varied: bool = False
    """Whether training randomises it."""


class SearchSpace(NamedTuple):
    figures: dict[str, Unknown]
    starts: list[dict[str, float]]
    """A search runs from each. Figures that it does not name start at their guesses."""


def _pedals(seen: Extremes) -> dict[str, Unknown]:
    # A driver that has met too high a speed is safe in a slower car, but not the other way round.
    unreached = 1.5 * seen.speed_mps
    reverse = max(seen.reverse_mps, seen.speed_mps / 5)
    return {
        "drive_mps2": Unknown(seen.drive_mps2, varied=True),
        "brake_mps2": Unknown(seen.brake_mps2, varied=True),
        "top_speed_mps": Unknown(0.99 * seen.speed_mps, plain=unreached),
        "reverse_speed_mps": Unknown(0.98 * reverse, plain=reverse),
        "rolling_mps2": Unknown(0, 0.3 * seen.drive_mps2, plain=0),
    }


def _bicycle(seen: Extremes, length_m: float, mass_kg: float) -> list[SearchSpace]:
    axle_m, friction = 0.3 * length_m, seen.cornering_mps2 / GRAVITY
    lock_deg = math.degrees(math.atan(2 * axle_m * seen.turn_radpm))
    drag = mass_kg * seen.drive_mps2 / seen.speed_mps**2
    figures = _pedals(seen) | {
        "front_axle_m": Unknown(axle_m),
        "rear_axle_m": Unknown(axle_m),
        "inertia_kgm2": Unknown(mass_kg * axle_m**2),
        "mass_height_m": Unknown(axle_m / 4),
        "friction": Unknown(friction, varied=True),
        "front_stiffness_per_rad": Unknown(12, varied=True),
        "rear_stiffness_per_rad": Unknown(16, varied=True),
        "lock_deg": Unknown(max(lock_deg, 20), varied=True),
        "steering_rate_degps": Unknown(150, plain=1e4),
        "front_drive": Unknown(0.9, small=1, plain=1),
        "rear_drive": Unknown(0.9, small=1, plain=1),
        "drag_kgpm": Unknown(0.1 * drag, small=0.2 * drag, plain=0),
    }
    unlimited = {"top_speed_mps": 1.5 * seen.speed_mps}
    on_rails = {"front_stiffness_per_rad": 60.0, "rear_stiffness_per_rad": 80.0}
    on_rails |= {"friction": 3 * friction, "steering_rate_degps": 1000, "lock_deg": lock_deg}
    soft = {"front_stiffness_per_rad": 5.0, "rear_stiffness_per_rad": 7.0, "lock_deg": 28.0}
    # The body's size may be only a guess.
    small = {name: figures[name].guess / 6 for name in ("front_axle_m", "rear_axle_m")}
    small |= {"mass_height_m": axle_m / 20, "inertia_kgm2": mass_kg * (axle_m / 8) ** 2}
    starts = [{}, unlimited | {"lock_deg": lock_deg}, on_rails, soft | unlimited, soft | small]

    speed = seen.speed_mps
    of_games = {
        "drive_grip": Unknown(0.95, small=1, plain=1),
        "slip_speed_mps": Unknown(0, speed / 3, plain=0),
        "wheel_stop_deg": Unknown(60, plain=80),
        "lock_fade_per_mps": Unknown(0, 0.5 / speed, plain=0),
        "drive_fade_per_mps": Unknown(0, 0.5 / speed, plain=0),
    }
    # Games' tyres often resist the speed of a slide. A limit that is not reached has no slope.
    viscous = unlimited | {"slip_speed_mps": speed, "lock_deg": 40.0, "mass_height_m": 0.0}
    fading = viscous | on_rails | {"friction": friction, "lock_fade_per_mps": 2 / speed}
    powerful = {"drive_mps2": 8 * seen.drive_mps2, "drive_fade_per_mps": 8 / speed}
    spinning = {"wheelspin": 2.0, "drive_grip": 0.5, "front_drive": 0.0, "wheel_stop_deg": 22.0}
    return [
        SearchSpace(figures, starts),
        SearchSpace(of_games | figures, [fading]),
        SearchSpace(
            {"wheelspin": Unknown(1, plain=0)} | of_games | figures, [viscous | powerful | spinning]
        ),
    ]


def _arcade(seen: Extremes, length_m: float, mass_kg: float) -> list[SearchSpace]:
    rate, per_m = math.degrees(seen.yaw_radps), math.degrees(seen.turn_radpm)
    slowing, speed = seen.drive_mps2 / seen.speed_mps, seen.speed_mps
    figures = _pedals(seen) | {
        "drive_fade_per_mps": Unknown(0, 0.5 / speed, plain=0),
        "turn_fade_per_mps2": Unknown(0, 0.5 / seen.drive_mps2, plain=0),
        "turning_degps2": Unknown(0, 2 * rate, plain=0, varied=True),
        "turn_rate_degps": Unknown(0, rate / 3, plain=0, varied=True),
        "turn_degpm": Unknown(0, per_m / 3, plain=0, varied=True),
        "turn_fade_per_mps": Unknown(0, 0.5 / speed, plain=0),
        "drag_per_m": Unknown(0, 0.3 * slowing / speed, plain=0),
        "linear_friction_per_s": Unknown(slowing / 2, 0.3 * slowing, plain=0),
        "angular_friction_per_s": Unknown(8),
        "sideways_friction_per_s": Unknown(5, varied=True),
        # A limit that is never reached has no slope, so the search starts below what was seen.
        # A driver that has met too little grip is safe with more, so hardly more is assumed.
        "grip_mps2": Unknown(
            0.9 * seen.sideways_mps2, plain=1.05 * seen.sideways_mps2, varied=True
        ),
    }
    free = {"top_speed_mps": 1.5 * speed, "grip_mps2": 2 * seen.sideways_mps2}
    on_rails = {"sideways_friction_per_s": 200.0, "grip_mps2": 2 * seen.sideways_mps2}
    starts = [
        {"turning_degps2": 8 * rate},
        {"turn_degpm": per_m},
        {"turn_degpm": per_m, "angular_friction_per_s": 50} | free,
        {"turn_rate_degps": rate, "angular_friction_per_s": 50} | free,
        {"turn_rate_degps": rate} | on_rails,
        {"turn_degpm": per_m} | on_rails,
    ]
    under_way = {"full_turn_speed_mps": Unknown(speed / 4, plain=0)}
    return [SearchSpace(figures, starts), SearchSpace(under_way | figures, starts[:1])]


SEARCH_SPACES: dict[str, Callable[[Extremes, float, float], list[SearchSpace]]] = {
    "bicycle": _bicycle,
    "arcade": _arcade,
}
"""By model, from the log's extremes and the body's length and mass. Each space of a model has
more figures than the one before."""
