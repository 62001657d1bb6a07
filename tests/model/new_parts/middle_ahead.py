"""A made-up gauge, written as a real one would be: points on the middle of the road ahead.

It has several readings in two units, twins, a setting that sets its width, a number that can be a
gene, and a table from the track. Nothing in the package knows of it.
"""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import clamp, gather, load, store, to_float, to_int, where
from lapcraft.compiler.stages import Stage
from lapcraft.model.sensors.gauge import Gauge, Reading

STATIONS = 1024
LAP, HALF_WIDTH, FIRST_POINT = range(3)


@inlined
def _middle(given, along_m):
    """In the car's frame."""
    table, cars = given.table, given.cars
    laps = along_m / table[LAP]
    station = clamp(where(laps >= 1.0, laps - 1.0, laps), 0.0, 1.0) * STATIONS
    whole = to_int(station)
    at, share = FIRST_POINT + 2 * whole, station - to_float(whole)
    x = gather(table, at) * (1.0 - share) + gather(table, at + 2) * share - load(cars.seen_x_m)
    y = gather(table, at + 1) * (1.0 - share) + gather(table, at + 3) * share - load(cars.seen_y_m)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    return x * cosine + y * sine, y * cosine - x * sine


@Stage
def read_middle_ahead(given):
    readings, first = given.readings, given.first
    aside_m = _middle(given, given.along_m)[1]
    room_m = given.table[HALF_WIDTH] - 0.5 * given.width_m
    store(room_m + aside_m, readings, first)
    store(room_m - aside_m, readings, first + 1)
    store(load(given.cars.speed_mps), readings, first + 2)
    for point in range((given.reading_count - 3) >> 1):
        reach_m = load(given.parameters, given.row) * (point + 1.0)
        ahead_m, aside_m = _middle(given, given.along_m + reach_m)
        store(ahead_m, readings, first + 3 + 2 * point)
        store(aside_m, readings, first + 4 + 2 * point)


class MiddleAhead(Gauge):
    KERNEL: ClassVar[Stage] = read_middle_ahead
    PARAMETERS: ClassVar[tuple[str, ...]] = ("spacing_m",)

    reads: Literal["middle_ahead"]
    points: int = Field(2, ge=1, le=8)
    spacing_m: float = Field(10.0, gt=0, le=100)
    full_speed_mps: float = Field(40.0, gt=0)

    @property
    def readings(self):
        readings = [
            Reading("room_left_m", "Room to the left", sideways=False, twin="room_right_m"),
            Reading("room_right_m", "Room to the right", sideways=False, twin="room_left_m"),
            Reading("closing_mps", "Closing speed", sideways=False, scale_key="full_speed_mps"),
        ]
        for point in range(self.points):
            readings += [
                Reading(f"middle_{point}_ahead_m", f"Point {point}, ahead", sideways=False),
                Reading(f"middle_{point}_aside_m", f"Point {point}, aside", sideways=True),
            ]
        return tuple(readings)

    def table(self, fans, track, origin):
        at_m = np.arange(STATIONS + 2) % STATIONS * track.length_m / STATIONS
        points = track.route.points_at(at_m) - origin
        return [track.length_m, track.width_min_m / 2, *points.ravel()]
