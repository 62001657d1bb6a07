"""A driver's sensors, in the units and signs of a game."""

import math
import re
from typing import get_args

import numpy as np

from lapcraft.compiler.translate.program import Fact
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.sensors.gauge import Reading
from lapcraft.model.sensors.rays import Sees


def positive_side(game: Game) -> str:
    """The way that a car turns as the game's own angle about the vertical grows."""
    return "left" if game.axes in ("x,y", "x,-z") else "right"


def side_sign(game: Game) -> float:
    return 1.0 if positive_side(game) == "left" else -1.0


def up_sign(game: Game) -> float:
    return -1.0 if "-" in game.axes else 1.0


def describe(reading: Reading, game: Game) -> str:
    """What a game is to pass for a gauge's reading."""
    unit = reading.unit
    in_game = re.sub(r"\bm\b", "units", unit.symbol) if unit.metres else unit.symbol
    sign = f"; {positive_side(game)} is positive" * reading.sideways
    return f"{reading.about}{f', in {in_game}' * bool(in_game)}{sign}."


def period_s(driver: Driver) -> float:
    return round(driver.decision_steps * driver.car.step_s, 9)


def facts_of(driver: Driver, game: Game) -> list[Fact]:
    """What a game needs to know to call the driver."""
    period = Fact("period_s", period_s(driver), "Seconds from one decision to the next.")
    if isinstance(driver.driver, Ace):
        return [period]
    side, sign = positive_side(game), side_sign(game)
    rays = [
        (
            sign * math.radians(angle),
            range_m / game.scale,
            (fan.x_m - game.origin_x_m) / game.scale,
            sign * (fan.y_m - game.origin_y_m) / game.scale,
            get_args(Sees).index(fan.sees),
        )
        for fan in driver.car.rays
        for angle, range_m in zip(fan.angles_in_use_deg, fan.full_scales, strict=False)
    ]
    angles, ranges, ahead, aside, sees = np.reshape(rays, (-1, 5)).T + 0.0
    return [
        period,
        Fact("ray_angles", angles, f"Radians from straight ahead; {side} is positive."),
        Fact("ray_ranges", ranges, "How far to cast each ray."),
        Fact("ray_ahead", ahead, "Each starts this far ahead of the car's position,"),
        Fact("ray_aside", aside, f"and this far to its {side}."),
        Fact("ray_sees", sees.astype(int), "0: everything. 1: walls. 2: only obstacles and cars."),
    ]
