"""Listing each car's nearest rivals, for a driver or a gauge that reads them.

Cars are in the lanes, and are shown one body at a time.
"""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    Lanes,
    Record,
    bits,
    every,
    load,
    lowest,
    rounded,
    sqrt,
    update,
    where,
)
from lapcraft.compiler.stages import Stage
from lapcraft.model.sensors.nearby import (
    HAS_NAMED,
    TO_NAMED_M,
    Lookout,
    Sighting,
    clear,
    nearness_across,
    nearness_along,
    offer,
)
from lapcraft.sim.engine.bodies import ABSENT_M, EVERY_LEVEL, Surroundings

_MOST_DETOUR = 6.0
"""A car that is more than this many times further by road than in a straight line, or so many
times nearer, is on another stretch or another route."""
_ASIDE = 0.1
"""Scales the nearness of such a car unless it is in line with the nose, so that a crowd across a
hairpin is listed after every car on this stretch, and cannot push one out."""


class Spotter(NamedTuple):
    """The cars that are looking."""

    wanted: Lanes
    along_m: Lanes
    """From the route's first point, as a body's is."""
    named: Lanes
    """The number, from 1, of the car that each catches up with."""
    lap_m: Lanes
    """0 on an open road."""
    time_s: Lanes
    """On the obstacles' clock."""


@inlined
def _straight_to(cars: Record, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The distance to a place, and how far ahead of the nose it is."""
    dx, dy = x - load(cars.x_m), y - load(cars.y_m)
    return sqrt(dx * dx + dy * dy), dx * load(cars.cosine) + dy * load(cars.sine)


@inlined
def _sighting(bodies: Record, at: int, x: Lanes, y: Lanes, by_x: Lanes, by_y: Lanes) -> Sighting:
    heading = every(bodies.cosine[at]), every(bodies.sine[at])
    half_m = every(bodies.half_length_m[at]), every(bodies.half_width_m[at])
    return Sighting(x, y, by_x, by_y, heading[0], heading[1], half_m[0], half_m[1])


@inlined
def _spot_obstacles(
    around: Surroundings, lookout: Lookout, cars: Record, rivals: Array, who: Spotter, level: Lanes
) -> None:
    for chunk in range(len(around.obstacles)):
        bodies = around.obstacles[chunk]
        left = bits(load(bodies.trips_per_s) > 0.0)
        while left:
            at = lowest(left)
            left &= left - 1
            trips = who.time_s * bodies.trips_per_s[at] + bodies.phase[at]
            trips -= rounded(trips)
            x = bodies.x_m[at] + 2.0 * abs(trips) * bodies.travel_x_m[at]
            y = bodies.y_m[at] + 2.0 * abs(trips) * bodies.travel_y_m[at]
            distance_m, ahead_m = _straight_to(cars, x, y)
            nearness = nearness_across(lookout, distance_m, load(cars.speed_mps))
            seen = who.wanted & (nearness > 0.0)
            if bodies.level[at] != EVERY_LEVEL:
                seen &= level == bodies.level[at]
            if bits(seen):
                rate = where(trips < 0.0, -2.0, 2.0) * bodies.trips_per_s[at]
                by_x, by_y = rate * bodies.travel_x_m[at], rate * bodies.travel_y_m[at]
                sighting = _sighting(bodies, at, x, y, by_x, by_y)
                offer(rivals, where(seen, nearness, 0.0), ahead_m, sighting)


@inlined
def _spot_cars(
    around: Surroundings,
    lookout: Lookout,
    cars: Record,
    rivals: Array,
    who: Spotter,
    level: Lanes,
    race: int,
) -> None:
    chunks, speed = around.traffic[race], load(cars.speed_mps)
    racing = who.wanted & (load(cars.race) == race)
    for chunk in range(len(chunks)):
        bodies = chunks[chunk]
        left = bits(load(bodies.x_m) < 0.5 * ABSENT_M)
        while left:
            at = lowest(left)
            left &= left - 1
            others = racing & ~(load(cars.place) == chunk * LANES + at)
            ahead_m = bodies.along_m[at] - who.along_m
            ahead_m -= rounded(ahead_m / (who.lap_m + 1e-9)) * who.lap_m
            named = others & (who.named == bodies.number[at] + 1.0)
            update(named, 1.0, rivals, HAS_NAMED)
            update(named, ahead_m, rivals, TO_NAMED_M)

            x = every(bodies.x_m[at] - around.shift_m[0])
            y = every(bodies.y_m[at] - around.shift_m[1])
            distance_m, before_nose_m = _straight_to(cars, x, y)
            slack_m = 4.0 * bodies.radius_m[at]
            by_road = abs(ahead_m) < _MOST_DETOUR * distance_m + slack_m
            by_road &= distance_m < _MOST_DETOUR * abs(ahead_m) + 4.0 * slack_m
            by_x, by_y = every(bodies.velocity_x_mps[at]), every(bodies.velocity_y_mps[at])
            faster = speed - (by_x * bodies.cosine[at] + by_y * bodies.sine[at])
            across = where(
                level == bodies.level[at], nearness_across(lookout, distance_m, speed), 0.0
            )
            aside_m2 = distance_m * distance_m - before_nose_m * before_nose_m
            across = where(aside_m2 > 0.25 * slack_m * slack_m, _ASIDE * across, across)
            nearness = where(by_road, nearness_along(lookout, ahead_m, faster), across)
            nearness = where(others, nearness, 0.0)
            if bits(nearness > 0.0):
                sighting = _sighting(bodies, at, x, y, by_x, by_y)
                offer(rivals, nearness, where(by_road, ahead_m, before_nose_m), sighting)


@Stage
def spot_rivals(
    around: Surroundings, lookout: Lookout, cars: Record, rivals: Array, who: Spotter
) -> None:
    """The lists of the cars that are not wanted are left empty."""
    clear(rivals)
    level = every(0.0)
    for number in range(len(around.levels)):
        level = where(load(cars.level) == number, around.levels[number] + 0.0, level)
    _spot_obstacles(around, lookout, cars, rivals, who, level)
    left = bits(who.wanted)
    while left:
        race = cars.race[lowest(left)]
        left &= ~bits(load(cars.race) == race)
        _spot_cars(around, lookout, cars, rivals, who, level, race)
