"""The list of each car's nearest rivals, which the `rivals` gauge and `ace`'s tactics both read.

A *rival* is a solid car or a moving obstacle. The engine fills the list from its bodies, and an
export from what the game passes. It is (rows, 16) float32, and all zeros is an empty list.
"""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import Array, Lanes, bits, load, store, where

HAS_NAMED, TO_NAMED_M, OFFERED = range(3)
"""Whether the car that `catch_up_to` names is on the road, and how far ahead it is along it,
within half a lap. The rows from `OFFERED` are working space, the size of one rival's."""
NEARNESS, AHEAD_M, X, Y, VELOCITY_X, VELOCITY_Y, COSINE, SINE = range(8)
HALF_LENGTH, HALF_WIDTH, RIVAL_SIZE = range(8, 11)
"""The rows of a rival. `NEARNESS` orders the list, and is 0 for an empty place. `AHEAD_M` is about
how far ahead it is along the road. Places are in the frame of the car's own."""
FIRST_RIVAL = OFFERED + RIVAL_SIZE

_BEHIND, _ELSEWHERE = 1.5, 3.0
"""A rival counts as this many times further away if it is behind, or not on the car's stretch."""


class Lookout(NamedTuple):
    """Which rivals are listed."""

    most: int
    range_m: float
    closing_s: float
    """The range grows by the gap that would be closed in this time."""


NO_LOOKOUT = Lookout(0, 0.0, 0.0)


class Sighting(NamedTuple):
    """A rival, in the order of its rows from `X` on."""

    x_m: Lanes
    y_m: Lanes
    velocity_x_mps: Lanes
    velocity_y_mps: Lanes
    cosine: Lanes
    sine: Lanes
    half_length_m: Lanes
    half_width_m: Lanes


def rows_for(lookout: Lookout) -> int:
    return FIRST_RIVAL + lookout.most * RIVAL_SIZE if lookout.most else 0


@inlined
def clear(rivals: Array) -> None:
    store(0.0, rivals, HAS_NAMED)
    for row in range(FIRST_RIVAL, len(rivals), RIVAL_SIZE):
        store(0.0, rivals, row + NEARNESS)


@inlined
def nearness_along(lookout: Lookout, ahead_m: Lanes, faster_mps: Lanes) -> Lanes:
    """Of a rival on the car's own stretch, or 0 if it is out of range. The car is the `faster`."""
    closing_m = lookout.closing_s * where(ahead_m > 0.0, faster_mps, -faster_mps)
    in_range = abs(ahead_m) < lookout.range_m + where(closing_m > 0.0, closing_m, 0.0)
    away_m = where(ahead_m > 0.0, ahead_m, -_BEHIND * ahead_m)
    return where(in_range, 1.0 / (lookout.range_m + away_m), 0.0)


@inlined
def nearness_across(lookout: Lookout, distance_m: Lanes, speed_mps: Lanes) -> Lanes:
    """Of a rival that may not be on it, such as an obstacle or a car at a crossing."""
    in_range = distance_m < lookout.range_m + lookout.closing_s * abs(speed_mps)
    return where(in_range, 1.0 / (lookout.range_m + _ELSEWHERE * distance_m), 0.0)


@routine
def offer(rivals: Array, nearness: Lanes, ahead_m: Lanes, seen: Sighting) -> None:
    """Put a rival in its place in each car's list, from which the furthest may then drop."""
    store(nearness, rivals, OFFERED + NEARNESS)
    store(ahead_m, rivals, OFFERED + AHEAD_M)
    for number in range(RIVAL_SIZE - X):
        store(seen[number], rivals, OFFERED + X + number)
    for first in range(FIRST_RIVAL, len(rivals), RIVAL_SIZE):
        nearer = load(rivals, OFFERED + NEARNESS) > load(rivals, first + NEARNESS)
        if bits(nearer):
            for row in range(RIVAL_SIZE):
                offered, listed = load(rivals, OFFERED + row), load(rivals, first + row)
                store(where(nearer, offered, listed), rivals, first + row)
                store(where(nearer, listed, offered), rivals, OFFERED + row)
            if not bits(load(rivals, OFFERED + NEARNESS) > 0.0):
                break
