"""Finding a game's signs, its unit of angle and its kind of controls, by trying them."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from lapcraft.tuning.game_car import GameCar
from lapcraft.tuning.link import GameError

_SETTLING_S, _LONGEST_S = 0.4, 6.0
_RUN_UP_LENGTHS, _TURN_RAD = 0.5, 0.45
_TURNS = (math.tau, 360.0, 1.0)
"""Radians, degrees and whole turns."""
_PARTS, _ALIKE = (0.15, 0.35, 0.7), 0.08
"""A control is on or off if each of these parts of it acts within so much of none or of all."""


class Probed(NamedTuple):
    on_off: bool
    turn_radpm: float
    """About how tightly full steering turns it at a low speed."""
    push_mps2: float
    """From rest."""
    reverses: bool
    swaps_sides: bool
    """Whether steering turns its nose the other way in reverse, as with real wheels."""


def settle(car: GameCar) -> None:
    """Stand it at its start, and let it come to rest on its wheels."""
    car.reset()
    began_s = car.used_s
    while car.used_s < began_s + _SETTLING_S:
        car.step(0, 0)


def _run_up(
    car: GameCar, length_m: float, pedal: float = 1.0, steps: int = 0
) -> tuple[complex, int]:
    """Straight on from rest, for so many steps or else until it is under way. Gives its move."""
    settle(car)
    start, began_s, count = car.place, car.used_s, 0
    while (
        count < steps
        if steps
        else abs(car.place - start) < _RUN_UP_LENGTHS * length_m
        and car.used_s < began_s + _LONGEST_S
    ):
        car.step(0, pedal)
        count += 1
    return car.place - start, count


def _turn(
    car: GameCar, length_m: float, steering: float, steps: int = 0
) -> tuple[float, float, float, int]:
    """After a run-up. Gives the changes of its course and heading, its metres and its steps."""
    ahead = _run_up(car, length_m)[0]
    places, headings, began_s = [car.place - ahead, car.place], [car.state.heading], car.used_s
    course, held_mps = 0.0, abs(car.velocity)
    while len(headings) <= steps if steps else abs(course) < _TURN_RAD:
        if not steps and (car.state.hit or car.used_s > began_s + _LONGEST_S):
            break
        car.step(steering, float(abs(car.velocity) < held_mps))
        places.append(car.place)
        headings.append(car.state.heading)
        # Over a third of a length, since a game may round its places.
        back = next((each for each in places[::-1] if abs(each - car.place) > length_m / 3), None)
        course = cmath.phase((car.place - back) / (ahead or 1)) if back else 0.0
    changes = np.diff(headings)
    wraps = (
        np.abs(changes) > 10 * np.quantile(np.abs(changes), 0.8) if len(changes) else changes > 0
    )
    return course, float(changes[~wraps].sum()), abs(places[-1] - places[1]) + 1e-9, len(changes)


def _reverse(car: GameCar, length_m: float, steering: float) -> tuple[bool, bool]:
    """After a run-up, so that there is room. Gives `Probed.reverses` and `swaps_sides`."""
    ahead = _run_up(car, length_m)[0]
    furthest, began_s, facing = car.place, car.used_s, car.facing
    while (back_m := ((furthest - car.place) / ahead).real * abs(ahead)) < 0.7 * length_m:
        if car.state.hit or car.used_s > began_s + _LONGEST_S:
            break
        furthest = car.place if back_m < 0 else furthest
        car.step(steering * (back_m > 0.1 * length_m), -1)
    turned = cmath.phase(car.facing / facing)
    return car.state.hit or back_m > 0.1 * length_m, turned * steering < -0.01


def _is_on_off(parts: list[float], whole: float) -> bool:
    return all(min(abs(each / whole), abs(each / whole - 1)) < _ALIKE for each in parts)


def probe(car: GameCar, length_m: float) -> Probed:
    """It sets what it finds in `car.game`."""
    move, steps = _run_up(car, length_m)
    if abs(move) < 0.1 * length_m:
        raise GameError(
            f"The car moved {abs(move):.2g} m in {_LONGEST_S:g} s at a pedal of 1. The game must "
            "drive it forwards for a positive pedal, with no countdown. Check --scale too."
        )
    heading, push_mps2 = car.state.heading, 2 * abs(move) / (steps * car.step_s) ** 2
    pedals = [abs(_run_up(car, length_m, each, steps)[0]) for each in _PARTS]

    # A wall on one side may cut a turn short.
    turns = [(*_turn(car, length_m, side), side) for side in (1, -1)]
    course, turned, metres, steps, side = max(turns, key=lambda each: abs(each[0]))
    if abs(course) < 0.1 * _TURN_RAD or not turned:
        what = '"heading" did not change' if abs(course) >= 0.1 * _TURN_RAD else "it did not turn"
        raise GameError(
            f"The car was steered fully each way, but {what}. The game must steer by the number "
            "that it is sent, and report the car's angle about the vertical."
        )
    steerings = [_turn(car, length_m, side * each, steps)[1] for each in _PARTS]
    per_turn = turned / course * math.tau
    # A car that slides turns its nose further than its course.
    whole_turn = min(_TURNS, key=lambda each: abs(math.log(1.4 * each / abs(per_turn))))
    whole_turn = math.copysign(whole_turn, per_turn)
    zero_deg = math.degrees(cmath.phase(move)) - 360 * heading / whole_turn
    # A sprite faces along an axis, though a slope may push the car a little aside.
    square_deg = 90 * round(zero_deg / 90)
    zero_deg = square_deg if abs(zero_deg - square_deg) < 15 else zero_deg
    found = {
        "steering": "left" if course * side > 0 else "right",
        "heading_turn": whole_turn,
        "heading_zero_deg": round(math.remainder(zero_deg, 360), 2) + 0.0,
    }
    car.game = car.game.model_copy(update=found)
    reverse = _reverse(car, length_m, 1.0)
    car.clear_log()
    on_off = _is_on_off(steerings, turned) or _is_on_off(pedals, abs(move))
    return Probed(on_off, abs(turned / whole_turn) * math.tau / metres, push_mps2, *reverse)
