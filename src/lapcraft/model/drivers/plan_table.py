"""A plan as the table that compiled code reads, and finding a car's place on it."""

import math
from typing import NamedTuple

import numpy as np

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    bits,
    clamp,
    every,
    gather,
    load,
    maximum,
    minimum,
    rounded,
    to_int,
    update,
    where,
)
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan import Plan
from lapcraft.model.tracks.geometry import bends, norm, path_of
from lapcraft.model.tracks.track import Floats

COUNT, SPACING, CLOSED, LAST, FIRST_NOTE, NOTES, NOTES_PER_M = range(7)
"""The head of the table. `LAST` is the last station, counting those added for looking ahead."""
GRIP, BEAT, SLIP, SLIP_STEERING, SPIN, TURN, TURN_FADE, UNDERSTEER = range(7, 15)
DRIVE_FADE, DRAG_PER_S, DRAG_PER_M, STATIONS = range(15, 19)
"""The car as it was planned for. A real one may differ, and the driver is not told."""
X, Y, ALONG_X, ALONG_Y, CURVATURE, SPEED_SQUARED, LEFT, RIGHT, STATION_SIZE = range(9)
"""The numbers of a station."""

JOINED, ALONG = range(2)
"""The first rows of the memory of a driver that has a plan."""

_MOST_SLIDES = 4
_LOST_SPACINGS = 12.0
"""A car that is so far beyond the room beside its station looks for another."""
_FURTHEST_AHEAD_S = 8.0


def plan_table(
    plan: Plan, car: Body, origin: tuple[float, float], first_note: int | None
) -> Floats:
    """`first_note` is where the plan's notes begin among the driver's, if it has any."""
    from lapcraft.model.ideal.speed import speed_profile

    points, count = plan.points - origin, len(plan.x_m)
    steps_m = norm(np.diff(path_of(points, plan.closed), axis=0))
    spacing_m = float(steps_m.mean())
    arriving, turns = bends(points, plan.closed)
    headings = arriving + turns / 2
    padded = np.pad(turns / spacing_m, 1, "wrap" if plan.closed else "edge")
    curvature = np.convolve(padded, [0.25, 0.5, 0.25], "valid")
    speeds = speed_profile(steps_m, curvature, car, closed=plan.closed, to_drive=True)
    columns = *points.T, np.cos(headings), np.sin(headings), curvature, speeds**2, *plan.room_m
    stations = np.column_stack(columns)

    beyond = np.arange(min(math.ceil(_FURTHEST_AHEAD_S * speeds.max() / spacing_m), 2 * count) + 2)
    added = stations[beyond % count if plan.closed else np.full(len(beyond), -1)]
    if not plan.closed:  # The road is taken to go straight on.
        added[:, [X, Y]] += (1 + beyond[:, None]) * spacing_m * added[:, [ALONG_X, ALONG_Y]]
        added[:, CURVATURE] = 0
    notes = 0 if first_note is None else plan.note_count
    per_m = (notes - (not plan.closed)) / steps_m.sum()
    head = count, spacing_m, plan.closed, count + len(beyond) - 1, first_note or 0, notes, per_m
    return np.concatenate([head, car.response, stations.ravel(), added.ravel()])


def stations_of(table: Floats) -> Floats:
    """(stations, STATION_SIZE), without those added for looking ahead."""
    return table[STATIONS:].reshape(-1, STATION_SIZE)[: int(table[COUNT])]


class PlanPosition(NamedTuple):
    """Where the cars are, as the plan sees them."""

    along_m: Lanes
    left_m: Lanes
    station: Lanes
    """Where the nearest station begins in the table."""
    curvature: Lanes
    cosine: Lanes
    """Of the angle from the line to the car's nose."""
    sine: Lanes


@inlined
def station_at(table: Array, number: Lanes) -> Lanes:
    """Where a station begins in the table, given its number as a whole float."""
    return to_int(clamp(number, 0.0, table[LAST])) * STATION_SIZE + STATIONS


@routine
def _nearest_on_the_road(table: Array, x: Lanes, y: Lanes, cosine: Lanes, sine: Lanes) -> Lanes:
    """How far along the plan a car is, with nothing known of where it was.

    A station with no wall between it and the car comes before a nearer one. Heading settles a
    crossing.
    """
    best, along_m, spacing_m = every(1e30), every(0.0), table[SPACING]
    for number in range(int(table[COUNT])):
        at = STATIONS + number * STATION_SIZE
        to_x, to_y = x - table[at + X], y - table[at + Y]
        along_x, along_y = table[at + ALONG_X], table[at + ALONG_Y]
        ahead, left = to_x * along_x + to_y * along_y, to_y * along_x - to_x * along_y
        beyond = maximum(maximum(left - table[at + LEFT], -left - table[at + RIGHT]), 0.0)
        facing = cosine * along_x + sine * along_y
        cost = 4.0 * ahead * ahead + 100.0 * beyond * beyond + 0.05 * left * left
        cost -= facing * (3.0 * spacing_m * spacing_m)
        along_m = where(cost < best, number * spacing_m, along_m)
        best = minimum(cost, best)
    return along_m


@inlined
def _beside(given: DecisionInputs, guess_m: Lanes) -> tuple[PlanPosition, Lanes]:
    """The place as the station nearest to a guess sees it, and how far it is from that station."""
    table, cars = given.table, given.cars
    number = rounded(guess_m / table[SPACING])
    if table[CLOSED]:
        number -= rounded((number + 0.5) / table[COUNT] - 0.5) * table[COUNT]
    number = clamp(number, 0.0, table[LAST])
    station = station_at(table, number)
    to_x = load(cars.seen_x_m) - gather(table, station + X)
    to_y = load(cars.seen_y_m) - gather(table, station + Y)
    along_x, along_y = gather(table, station + ALONG_X), gather(table, station + ALONG_Y)
    curvature = gather(table, station + CURVATURE)
    ahead, left = to_x * along_x + to_y * along_y, to_y * along_x - to_x * along_y
    # The line is an arc here, and a car on its inside covers it more quickly.
    slid_m = ahead / maximum(1.0 - curvature * left, 0.5)
    turn = clamp(curvature * slid_m, -0.5, 0.5)
    cosine = load(cars.seen_cosine) * along_x + load(cars.seen_sine) * along_y
    sine = load(cars.seen_sine) * along_x - load(cars.seen_cosine) * along_y
    along_m = number * table[SPACING] + slid_m
    left -= 0.5 * turn * ahead
    turned = cosine + turn * sine, sine - turn * cosine
    return PlanPosition(along_m, left, station, curvature, turned[0], turned[1]), abs(slid_m)


@inlined
def follow(given: DecisionInputs) -> PlanPosition:
    """Each car's place. It slides on from the last, so that no other stretch can capture it."""
    table, cars, memory, due = given.table, given.cars, given.memory, given.due
    guess_m = load(memory, ALONG) + load(cars.speed_mps) * given.period_s
    new = due & (load(memory, JOINED) == 0.0)
    if bits(new):
        x, y = load(cars.seen_x_m), load(cars.seen_y_m)
        found_m = _nearest_on_the_road(table, x, y, load(cars.seen_cosine), load(cars.seen_sine))
        guess_m = where(new, found_m, guess_m)
    place, gap_m = _beside(given, guess_m)
    for _ in range(_MOST_SLIDES):
        far = due & (gap_m > 0.8 * table[SPACING])
        if not bits(far):
            break
        guess_m = where(far, place.along_m, guess_m)
        place, gap_m = _beside(given, guess_m)
    lost = maximum(gap_m, 0.25 * abs(place.left_m)) > _LOST_SPACINGS * table[SPACING]
    update(due, where(lost, 0.0, 1.0), memory, JOINED)
    update(due, place.along_m, memory, ALONG)
    return place
