"""The lane that a waypoint driver is in: its path, or the way back on the other side of the street.

Places in a lane are measured from the car: so far on, and so far to the left of the lane.
"""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, every, maximum, minimum, sqrt
from lapcraft.model.drivers.car_table import GRIP, SPACING
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.waypoint_path import PathPosition, locate, point_at

BEND_SAMPLES = 16


class Lane(NamedTuple):
    along_m: Lanes
    """Where the car is on the path."""
    way: Lanes
    """1 along the path, and −1 against it."""
    left_m: Lanes
    """How far the lane is to the left of the path."""


@inlined
def place_in(given: DecisionInputs, lane: Lane, x: Lanes, y: Lanes, guess_m: Lanes) -> PathPosition:
    place = locate(given.table, x, y, lane.along_m + lane.way * guess_m)
    on_m, left_m = place.along_m - lane.along_m, place.left_m - lane.left_m
    return PathPosition(lane.way * on_m, lane.way * left_m, place.found)


@inlined
def point_in(given: DecisionInputs, lane: Lane, on_m: Lanes, left_m: Lanes) -> tuple[Lanes, Lanes]:
    return point_at(given.table, lane.along_m + lane.way * on_m, lane.left_m + lane.way * left_m)


@inlined
def way_back_speed_squared(given: DecisionInputs, lane: Lane) -> Lanes:
    """What `bend_speed_squared` is for the path, whose planned speeds hold for one way only."""
    step_m, least = 2.0 * given.table[SPACING], every(1e9)
    last_x, last_y = point_in(given, lane, every(-step_m), every(0.0))
    x, y = point_in(given, lane, every(0.0), every(0.0))
    for sample in range(BEND_SAMPLES):
        next_x, next_y = point_in(given, lane, every((sample + 1) * step_m), every(0.0))
        in_x, in_y, out_x, out_y = x - last_x, y - last_y, next_x - x, next_y - y
        sides = (in_x * in_x + in_y * in_y) * (out_x * out_x + out_y * out_y)
        chord = (in_x + out_x) * (in_x + out_x) + (in_y + out_y) * (in_y + out_y)
        radius_m = sqrt(sides * chord) / maximum(2.0 * abs(in_x * out_y - in_y * out_x), 1e-9)
        least = minimum(least, maximum(radius_m, step_m) + sample * step_m)
        last_x, last_y, x, y = x, y, next_x, next_y
    squared: Lanes = given.table[GRIP] * minimum(least, BEND_SAMPLES * step_m)
    return squared
