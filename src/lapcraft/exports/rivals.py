"""Fills an exported `ace`'s list of rivals, as the engine's `spotting` does from its bodies.

It runs only once translated.
"""

import math
from typing import Any, NamedTuple

from lapcraft.compiler.lanes import rounded
from lapcraft.compiler.translate.primitives import number_in, pair_in
from lapcraft.compiler.translate.program import Member
from lapcraft.compiler.translate.values import RecordField
from lapcraft.exports.dials import PublicDial, dial_of, setting_of
from lapcraft.exports.rival_tracking import MOST_RIVALS, RivalRecords, track_rival, velocity_of
from lapcraft.exports.scalars import clamp, load, store
from lapcraft.model.cars.body import LENGTH, Body
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.plan_table import nearest_on_the_road
from lapcraft.model.sensors.nearby import (
    HAS_NAMED,
    TO_NAMED_M,
    Sighting,
    clear,
    nearness_along,
    offer,
)

RIVALS: Any = RivalRecords()
RIVAL_COUNT = RecordField(Member("rival_count", "int"))
_LAST_X_M, _LAST_Y_M, _LAST_MPS = (
    RecordField(Member(f"last_{name}", "float")) for name in ("x_m", "y_m", "mps")
)
UNDECIDED_S = RecordField(Member("undecided_s", "float"))
"""The time since the last decision, if the game has told the time; otherwise 0."""
_GLANCE_BEATS = 0.5
"""A rival that is out of range is tracked only this often."""


class RivalSize(NamedTuple):
    """In the game's units."""

    length: PublicDial
    width: PublicDial


def rival_size(car: Body, game: Game) -> RivalSize:
    def dial(name: str, size_m: float) -> PublicDial:
        size = float(f"{size_m / game.scale:.6g}")
        return dial_of(f"rival_{name}", size, f"The {name} of each other car.", 10 * size)

    return RivalSize(dial("length", car.length_m), dial("width", car.width_m))


def set_rival_points(wiring: Any, points: Any) -> None:
    count = len(points) >> 1
    for number in range(count):
        _place_rival(
            wiring, number, number_in(points[2 * number]), number_in(points[2 * number + 1])
        )
    forget_rivals(count)
    store(count, RIVAL_COUNT)


def set_rival_pairs(wiring: Any, pairs: Any) -> None:
    count = min(len(pairs), MOST_RIVALS)
    for number in range(count):
        _place_rival(wiring, number, *pair_in(pairs[number]))
    forget_rivals(count)
    store(count, RIVAL_COUNT)


def _place_rival(wiring: Any, number: int, x: float, y: float) -> None:
    RIVALS[number].given_x_m = x * wiring.metres_per_unit + load(wiring.zero_x_m)
    RIVALS[number].given_y_m = wiring.up_sign * y * wiring.metres_per_unit + load(wiring.zero_y_m)


def forget_rivals(first: int) -> None:
    for number in range(first, load(RIVAL_COUNT)):
        RIVALS[number].sightings = 0.0


def since_last_decision_s(setup: Any, block: Any) -> Any:
    """By the game's clock, or else by how far the car has gone.

    It is the period itself for a car that is nearly at rest.
    """
    if load(UNDECIDED_S) > 0.0:
        return load(UNDECIDED_S)
    cars, period_s = block.cars, setup.decision_steps * setup.step_s
    x, y = load(cars.seen_x_m), load(cars.seen_y_m)
    speed = math.hypot(load(cars.speed_mps), load(cars.sideways_mps))
    moved_x, moved_y, mean_mps = x - load(_LAST_X_M), y - load(_LAST_Y_M), load(_LAST_MPS)
    mean_mps = 0.5 * (mean_mps + speed)
    store(x, _LAST_X_M)
    store(y, _LAST_Y_M)
    store(speed, _LAST_MPS)
    slow_mps = 0.5 * load(block.parameters, LENGTH) / setup.driver_table[layout.BEAT]
    weighed = math.hypot(moved_x, moved_y) * mean_mps + period_s * slow_mps * slow_mps
    elapsed_s = weighed / (mean_mps * mean_mps + slow_mps * slow_mps)
    return clamp(elapsed_s, 0.1 * period_s, 4.0 * period_s)


def spot_rivals(setup: Any, block: Any, wiring: Any, named: int, elapsed_s: float) -> None:
    """List the nearest rivals. `named` counts from 1, and is the one to catch up with."""
    table, cars, lookout = setup.driver_table, block.cars, setup.lookout
    x, y, speed = load(cars.seen_x_m), load(cars.seen_y_m), load(cars.speed_mps)
    own_m = load(block.memory, layout.ALONG) + speed * elapsed_s
    if load(block.memory, layout.JOINED) == 0.0:
        own_m = nearest_on_the_road(table, x, y, load(cars.seen_cosine), load(cars.seen_sine))
        store(own_m, block.memory, layout.ALONG)
        store(1.0, block.memory, layout.JOINED)
    lap_m = table[layout.COUNT] * table[layout.SPACING]
    clear(block.rivals)
    for number in range(load(RIVAL_COUNT)):
        rival = RIVALS[number]
        rival.unseen_s += elapsed_s
        away_m = abs(rival.given_x_m - x) + abs(rival.given_y_m - y)
        if not away_m < 1e12:
            rival.sightings = 0.0
            continue
        far = away_m > lookout.range_m and rival.nearness == 0.0 and rival.sightings > 1.0
        if far and rival.unseen_s < _GLANCE_BEATS * table[layout.BEAT] and number + 1 != named:
            continue
        track_rival(table, block, rival, own_m)
        ahead_m = rival.along_m - own_m
        if table[layout.CLOSED]:
            ahead_m -= rounded(ahead_m / lap_m) * lap_m
        if number + 1 == named:
            store(1.0, block.rivals, HAS_NAMED)
            store(ahead_m * (table[layout.ROUTE_M] / lap_m), block.rivals, TO_NAMED_M)
        rival.nearness = nearness_along(lookout, ahead_m, speed - rival.onwards_mps)
        if rival.nearness > 0.0:
            offer(block.rivals, rival.nearness, ahead_m, _sighting(wiring, rival))


def _sighting(wiring: Any, rival: Any) -> Sighting:
    """Its place is taken to be the same point of its body as the car's own is."""
    x, y, cosine, sine = rival.x_m, rival.y_m, rival.cosine, rival.sine
    if wiring.origin_x_m != 0.0 or wiring.origin_y_m != 0.0:
        x -= wiring.origin_x_m * cosine - wiring.origin_y_m * sine
        y -= wiring.origin_x_m * sine + wiring.origin_y_m * cosine
    by_x, by_y = velocity_of(rival)
    size, half_m = wiring.racecraft.rival_size, 0.5 * wiring.metres_per_unit
    half_length_m, half_width_m = half_m * setting_of(size.length), half_m * setting_of(size.width)
    return Sighting(x, y, by_x, by_y, cosine, sine, half_length_m, half_width_m)
