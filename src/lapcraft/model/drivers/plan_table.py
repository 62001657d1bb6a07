"""A plan as the table that compiled code reads, and finding a car's place on it."""

import math
from functools import lru_cache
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
from lapcraft.model.drivers.side_lines import edge_line, kept_from_walls_m, next_corners
from lapcraft.model.tracks.geometry import bends, directions, norm, path_of
from lapcraft.model.tracks.surfaces import GRASS, Surface
from lapcraft.model.tracks.track import Floats

COUNT, SPACING, CLOSED, LAST, FIRST_NOTE, NOTES, NOTES_PER_M = range(7)
"""The head of the table. `LAST` is the last station, counting those added for looking ahead."""
GRIP, BEAT, SLIP, SLIP_STEERING, SPIN, TURN, TURN_FADE, UNDERSTEER = range(7, 15)
DRIVE_FADE, DRAG_PER_S, DRAG_PER_M, BRAKE_FADE, SPINNING, BRAKING = range(15, 21)
"""The car as it was planned for. A real one may differ, and the driver is not told."""
ROUTE_M, LAP_S, EDGES, KEPT_M = range(21, 25)
"""The route's length, the plan's time, how far on each station's second part is, and the least
distance from the car's middle to a wall in a pass."""
OPEN_EDGES, OFF_ROAD_GRIP, OFF_ROAD_DRAG, OFF_ROAD_PUSH, STATIONS = range(25, 30)
"""The ground beyond the edges, and the push that the car can steer with there."""
X, Y, ALONG_X, ALONG_Y, CURVATURE, SPEED_SQUARED, LEFT, RIGHT, STATION_SIZE = range(9)
"""The numbers of a station."""
LEFT_EDGE, EDGE_CURVATURE, EDGE_SPEED_SQUARED, RIGHT_EDGE = range(4)
PLANNED_S, TO_APEX = range(6, 8)
"""Its second part, which only the tactics read. Each edge line has its distance, and then those
two. `side_lines` describes them."""

JOINED, ALONG = range(2)
"""The first rows of the memory of a driver that has a plan."""

_MOST_SLIDES = 4
_LOST_SPACINGS = 12.0
"""A car that is so far beyond the room beside its station looks for another."""
_FURTHEST_AHEAD_S = 8.0
_OFF_ROAD_PUSH = 0.85
_UNKNOWN_GROUND = Surface(grip=GRASS.grip)
"""For a game that turns out to have no walls where its track has them."""


def plan_table(
    plan: Plan, car: Body, origin: tuple[float, float], first_note: int | None, margin: float
) -> Floats:
    """`first_note` is where the plan's notes begin among the driver's, if it has any."""
    count, length_m = len(plan.x_m), norm(np.diff(path_of(plan.points, plan.closed), axis=0)).sum()
    spacing_m = length_m / (count - (not plan.closed))
    stations, lap_s = _stations(plan, car, margin)
    fastest_mps = math.sqrt(stations[:, SPEED_SQUARED].max())
    beyond = np.arange(min(math.ceil(_FURTHEST_AHEAD_S * fastest_mps / spacing_m), 2 * count) + 3)
    added = stations[beyond % count if plan.closed else np.full(len(beyond), -1)]
    if plan.closed:
        added[:, STATION_SIZE + PLANNED_S] += lap_s * (1 + beyond // count)
    else:  # The road is taken to go straight on.
        added[:, [X, Y]] += (1 + beyond[:, None]) * spacing_m * added[:, [ALONG_X, ALONG_Y]]
        added[:, [CURVATURE, STATION_SIZE + EDGE_CURVATURE]] = 0
        added[:, STATION_SIZE + RIGHT_EDGE + EDGE_CURVATURE] = 0
    first, second = np.hsplit(np.vstack([stations, added]), 2)
    first[:, [X, Y]] -= origin
    notes = 0 if first_note is None else plan.note_count
    per_m = (notes - (not plan.closed)) / length_m
    head = count, spacing_m, plan.closed, len(first) - 2, first_note or 0, notes, per_m
    braking = car.push_mps2(0.5 * car.top_speed_mps, 0.0, braking=True)
    route_m = (plan.route_m[-1] - plan.route_m[0]) * count / (count - 1)
    more = max(braking, 1e-6), max(route_m, spacing_m), lap_s, first.size
    edges = kept_from_walls_m(car, margin), *_off_road(plan, car)
    return np.concatenate([head, car.response, more, edges, first.ravel(), second.ravel()])


def _off_road(plan: Plan, car: Body) -> tuple[float, ...]:
    from lapcraft.model.ideal.speed import with_grip

    ground = plan.off_road or _UNKNOWN_GROUND
    push = with_grip(car, ground.grip).steady_push_mps2(0.0, 0.0, braking=False)
    at_wheels = _OFF_ROAD_PUSH * push + car.rolling_mps2
    return bool(plan.off_road), min(ground.grip, 1.0), ground.drag_per_s, at_wheels


@lru_cache(maxsize=64)
def _stations(plan: Plan, car: Body, margin: float) -> tuple[Floats, float]:
    """Both parts of each station, and the time of a lap."""
    points, closed = plan.points, plan.closed
    steps_m = norm(np.diff(path_of(points, closed), axis=0))
    arriving, turns = bends(points, closed)
    along = directions(arriving + turns / 2)
    padded = np.pad(turns / steps_m.mean(), 1, "wrap" if closed else "edge")
    curvature = np.convolve(padded, [0.25, 0.5, 0.25], "valid")
    speeds = plan.speeds_along(points, curvature, car)
    times_s = np.append(0, np.cumsum(steps_m / speeds[: len(steps_m)]))
    leftward = along[:, ::-1] * (-1, 1)
    left, right = (edge_line(plan, car, margin, side, leftward) for side in (1, -1))
    corners = next_corners(curvature, speeds**2, car, closed)
    first = *points.T, *along.T, curvature, speeds**2, *plan.room_m
    second = *left, *right, times_s[: len(points)], corners
    return np.column_stack([*first, *second]), float(times_s[-1])


def stations_of(table: Floats) -> Floats:
    """(stations, STATION_SIZE), without those added for looking ahead."""
    return table[STATIONS:].reshape(-1, STATION_SIZE)[: int(table[COUNT])]


class BodyPose(NamedTuple):
    x_m: Lanes
    y_m: Lanes
    cosine: Lanes
    sine: Lanes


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


@inlined
def beat_at(given: DecisionInputs, speed: Lanes) -> Lanes:
    """A beat grows with speed, since the car takes longer to build up its slip."""
    table = given.table
    least_s: float = table[BEAT] + 3.0 * given.period_s
    per_mps: float = 2.0 * table[SLIP] / table[GRIP]
    return least_s + speed * per_mps


@inlined
def _number_at(table: Array, along_m: Lanes) -> Lanes:
    """That of the nearest station. On a circuit it is within the first lap."""
    number = rounded(along_m / table[SPACING])
    if table[CLOSED]:
        number -= rounded((number + 0.5) / table[COUNT] - 0.5) * table[COUNT]
    return clamp(number, 0.0, table[LAST])


@inlined
def station_on(table: Array, along_m: Lanes) -> Lanes:
    """Where the station nearest to a place begins, however many laps on that is."""
    return station_at(table, _number_at(table, along_m))


@routine
def nearest_on_the_road(table: Array, x: Lanes, y: Lanes, cosine: Lanes, sine: Lanes) -> Lanes:
    """How far along the plan a car is, with nothing known of where it was.

    A station with no wall between it and the car comes before a nearer one. For a car that is off
    the road, the nearest edge counts. Heading settles a crossing.
    """
    best, along_m, spacing_m = every(1e30), every(0.0), table[SPACING]
    for number in range(int(table[COUNT])):
        at = STATIONS + number * STATION_SIZE
        to_x, to_y = x - table[at + X], y - table[at + Y]
        along_x, along_y = table[at + ALONG_X], table[at + ALONG_Y]
        ahead, left = to_x * along_x + to_y * along_y, to_y * along_x - to_x * along_y
        beyond = maximum(maximum(left - table[at + LEFT], -left - table[at + RIGHT]), 0.0)
        facing = cosine * along_x + sine * along_y
        walled = minimum(beyond, spacing_m)
        cost = 4.0 * (ahead * ahead + beyond * beyond) + 96.0 * walled * walled + 0.05 * left * left
        cost -= facing * (3.0 * spacing_m * spacing_m)
        along_m = where(cost < best, number * spacing_m, along_m)
        best = minimum(cost, best)
    return along_m


@inlined
def _beside(table: Array, pose: BodyPose, guess_m: Lanes) -> tuple[PlanPosition, Lanes]:
    """The place as the station nearest to a guess sees it, and how far it is from that station."""
    number = _number_at(table, guess_m)
    station = station_at(table, number)
    to_x, to_y = pose.x_m - gather(table, station + X), pose.y_m - gather(table, station + Y)
    along_x, along_y = gather(table, station + ALONG_X), gather(table, station + ALONG_Y)
    curvature = gather(table, station + CURVATURE)
    ahead, left = to_x * along_x + to_y * along_y, to_y * along_x - to_x * along_y
    # The line is an arc here, and a car on its inside covers it more quickly.
    slid_m = ahead / maximum(1.0 - curvature * left, 0.5)
    turn = clamp(curvature * slid_m, -0.5, 0.5)
    cosine = pose.cosine * along_x + pose.sine * along_y
    sine = pose.sine * along_x - pose.cosine * along_y
    along_m = number * table[SPACING] + slid_m
    left -= 0.5 * turn * ahead
    turned = cosine + turn * sine, sine - turn * cosine
    return PlanPosition(along_m, left, station, curvature, turned[0], turned[1]), abs(slid_m)


@inlined
def slide_to(
    table: Array, pose: BodyPose, guess_m: Lanes, wanted: Lanes
) -> tuple[PlanPosition, Lanes]:
    """A body's place, by sliding from a guess, so that no other stretch can capture it.

    Also gives how far it is from its station, which is large if it was not found.
    """
    place, gap_m = _beside(table, pose, guess_m)
    for _ in range(_MOST_SLIDES):
        far = wanted & (gap_m > 0.8 * table[SPACING])
        if not bits(far):
            break
        guess_m = where(far, place.along_m, guess_m)
        place, gap_m = _beside(table, pose, guess_m)
    return place, gap_m


@inlined
def locate(given: DecisionInputs, due: Lanes) -> tuple[PlanPosition, Lanes]:
    """`slide_to` for each car, from where it was at its last decision."""
    table, cars, memory = given.table, given.cars, given.memory
    x, y = load(cars.seen_x_m), load(cars.seen_y_m)
    pose = BodyPose(x, y, load(cars.seen_cosine), load(cars.seen_sine))
    guess_m = load(memory, ALONG) + load(cars.speed_mps) * given.period_s
    new = due & (load(memory, JOINED) == 0.0)
    if bits(new):
        guess_m = where(new, nearest_on_the_road(table, x, y, pose.cosine, pose.sine), guess_m)
    return slide_to(table, pose, guess_m, due)


@inlined
def remember(given: DecisionInputs, place: PlanPosition, gap_m: Lanes, due: Lanes) -> None:
    """Keep what `locate` gave, as the guess for the next decision."""
    lost = maximum(gap_m, 0.25 * abs(place.left_m)) > _LOST_SPACINGS * given.table[SPACING]
    update(due, where(lost, 0.0, 1.0), given.memory, JOINED)
    update(due, place.along_m, given.memory, ALONG)


@inlined
def follow(given: DecisionInputs) -> PlanPosition:
    """Each car's place, which it then remembers."""
    place, gap_m = locate(given, given.due)
    remember(given, place, gap_m, given.due)
    return place
