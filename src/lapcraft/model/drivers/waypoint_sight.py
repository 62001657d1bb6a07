"""What a waypoint driver makes of its rays.

The ground beside the path is cut into strips that run along it. Each strip remembers for a moment
the nearest thing that a ray met in it. So a wall round a bend is not in the way, a box on the path
is, and one that slips between two rays is not forgotten.
"""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    bits,
    clamp,
    every,
    load,
    lowest,
    maximum,
    minimum,
    store,
    update,
    where,
)
from lapcraft.compiler.maths import sin_cos
from lapcraft.model.cars.body import LENGTH, RADIANS, WIDTH
from lapcraft.model.drivers.car_table import beat
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.waypoint_path import locate

STRIPS_PER_WIDTH = 4
MIDDLE = 22
STRIPS = 2 * MIDDLE + 1
AHEAD, FRESH, SIGHT_MEMORY = 0, STRIPS, 2 * STRIPS
"""Rows of memory: how far ahead each strip's thing is, and the seconds left to remember it."""
CLEAR_M = 1e9
REMEMBER_BEATS = 0.55
BERTH = (1.0, 1.0, 1.0, 0.72, 0.25, 0.1, 0.04)
"""How much a thing matters, by the strips between it and the middle of the car."""
OFF_PATH, CHANGE, KEEP_RIGHT, CROSSING = 0.014, 0.004, 0.0015, 1.1
"""Costs, where a thing at the car's nose is 1. The first three are for each strip."""
SWEPT_WIDTHS = 0.58
"""A thing this near to the line of the car's middle is in its way."""
PASSED_LENGTHS = 0.7
"""A thing this far behind the car's centre is forgotten."""


@inlined
def _work_row(given: DecisionInputs) -> int:
    """The shape holds the first free row of signals, then three rows of parameters for each ray."""
    return int(given.shape[0])


@inlined
def _ray_count(given: DecisionInputs) -> int:
    return len(given.shape) // 3


@inlined
def _hit_row(given: DecisionInputs, ray: int) -> int:
    return _work_row(given) + STRIPS + 2 * ray


@inlined
def _hit(given: DecisionInputs, ray: int) -> tuple[Lanes, Lanes]:
    """Ahead and left of the car's centre, as `look` left it."""
    row = _hit_row(given, ray)
    return load(given.signals, row), load(given.signals, row + 1)


@inlined
def look(given: DecisionInputs, along_m: Lanes, looking: Lanes) -> None:
    """Note where each ray ends, and the nearest end in each strip, in the working space."""
    parameters, cars, seen, work = given.parameters, given.cars, given.signals, _work_row(given)
    length, strip_m = load(parameters, LENGTH), load(parameters, WIDTH) / STRIPS_PER_WIDTH
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    for strip in range(STRIPS):
        store(CLEAR_M, seen, work + strip)
    for ray in range(_ray_count(given)):
        angle_row, range_row, origin_row = given.shape[3 * ray + 1 : 3 * ray + 4]
        distance = load(given.readings, ray)
        met = looking & (distance < 0.95 * load(parameters, range_row))
        ray_y, ray_x = sin_cos(load(parameters, angle_row) * RADIANS)
        ahead = load(parameters, origin_row) + distance * ray_x
        left = load(parameters, origin_row + 1) + distance * ray_y
        x = load(cars.seen_x_m) + ahead * cosine - left * sine
        y = load(cars.seen_y_m) + ahead * sine + left * cosine
        place = locate(given.table, x, y, along_m + ahead)
        # The ray's own two rows are borrowed to take the lanes apart.
        row, strips = _hit_row(given, ray), place.left_m / strip_m + (MIDDLE + 0.5)
        store(strips, seen, row)
        store(place.along_m - along_m, seen, row + 1)
        to_come = place.along_m - along_m > -PASSED_LENGTHS * length
        lanes = bits(met & place.found & to_come & (strips >= 0.0) & (strips < STRIPS))
        while lanes:
            lane = lowest(lanes)
            lanes &= lanes - 1
            at = work + int(seen[row, lane])
            seen[at, lane] = min(seen[at, lane], seen[row + 1, lane])
        store(where(met, ahead, CLEAR_M), seen, row)
        store(left, seen, row + 1)


@inlined
def remember(given: DecisionInputs, gained_m: Lanes) -> None:
    """Add what `look` saw to what the strips hold. The car has `gained_m` since the last time."""
    length = load(given.parameters, LENGTH)
    for strip in range(STRIPS):
        old = load(given.memory, AHEAD + strip) - gained_m
        fresh_s = load(given.memory, FRESH + strip) - given.period_s
        old = where((fresh_s > 0.0) & (old > -PASSED_LENGTHS * length), old, CLEAR_M)
        new = load(given.signals, _work_row(given) + strip)
        # A hit just beyond the old one is the same thing, which has moved on.
        renewed = new < old + length
        update(given.due, where(renewed, new, old), given.memory, AHEAD + strip)
        fresh_s = where(renewed, REMEMBER_BEATS * beat(given), maximum(fresh_s, 0.0))
        update(given.due, fresh_s, given.memory, FRESH + strip)


@inlined
def _nearness(given: DecisionInputs, strip: int, within_m: Lanes) -> Lanes:
    """1 for a thing at the car's nose or beside it, falling to 0 this far ahead."""
    room_m = load(given.memory, AHEAD + strip) - 0.5 * load(given.parameters, LENGTH)
    return clamp(1.0 - room_m / within_m, 0.0, 1.0)


@inlined
def best_line(
    given: DecisionInputs,
    now_m: Lanes,
    chosen_m: Lanes,
    heed_m: Lanes,
    swerve_m: Lanes,
    avoidance: Lanes,
) -> Lanes:
    """How far left of the path to drive, for a car at `now_m` that was making for `chosen_m`.

    Things count from `heed_m` ahead. One that is within `swerve_m` bars the way across its strip.
    """
    work, strip_m = _work_row(given), load(given.parameters, WIDTH) / STRIPS_PER_WIDTH
    now, chosen = now_m / strip_m + MIDDLE, chosen_m / strip_m + MIDDLE
    for strip in range(STRIPS):
        store(_nearness(given, strip, heed_m), given.signals, work + strip)
    best, least_cost, reach = every(0.0), every(CLEAR_M), len(BERTH) - 1
    for side in (-1, 1):
        barred = every(0.0)
        for step in range(STRIPS):
            line = MIDDLE + side * (step - MIDDLE)
            outwards = (line - now) * side
            beyond_body = outwards > 0.5 * STRIPS_PER_WIDTH - 0.5
            barred = maximum(barred, where(beyond_body, _nearness(given, line, swerve_m), 0.0))
            if abs(line - MIDDLE) > MIDDLE - reach:
                continue
            threat = every(0.0)
            for apart in range(-reach, reach + 1):
                nearness = load(given.signals, work + line + apart)
                threat = maximum(threat, nearness * BERTH[abs(apart)])
            cost = avoidance * (threat + CROSSING * barred) + CHANGE * abs(line - chosen)
            cost += OFF_PATH * abs(line - MIDDLE) + KEEP_RIGHT * (line - MIDDLE)
            better = (outwards > -1.0) & (cost < least_cost)
            best = where(better, (line - MIDDLE) * strip_m, best)
            least_cost = where(better, cost, least_cost)
    return best


@inlined
def room_along_path(given: DecisionInputs, from_m: Lanes, to_m: Lanes) -> Lanes:
    """From the car's nose to the first thing that it would meet on any line between these two."""
    width, nose_m = load(given.parameters, WIDTH), 0.5 * load(given.parameters, LENGTH)
    right = minimum(from_m, to_m) - SWEPT_WIDTHS * width
    left = maximum(from_m, to_m) + SWEPT_WIDTHS * width
    room_m = every(CLEAR_M)
    for strip in range(STRIPS):
        at, ahead = width * ((strip - MIDDLE) / STRIPS_PER_WIDTH), load(given.memory, AHEAD + strip)
        in_the_way = (at > right) & (at < left) & (ahead > nose_m)
        room_m = minimum(room_m, where(in_the_way, ahead - nose_m, CLEAR_M))
    return room_m


@inlined
def room_on_arc(given: DecisionInputs, curvature: Lanes, way: float, within_m: Lanes) -> Lanes:
    """The same on the arc that the car is steering, forwards (`way` is 1) or backwards (−1)."""
    width, nose_m = load(given.parameters, WIDTH), 0.5 * load(given.parameters, LENGTH)
    room_m = every(CLEAR_M)
    for ray in range(_ray_count(given)):
        ahead, left = _hit(given, ray)
        ahead = ahead * way
        off_arc = left - 0.5 * curvature * (ahead * ahead + left * left)
        in_front = (ahead > 0.8 * nose_m) & (ahead < within_m)
        in_the_way = in_front & (abs(off_arc) < SWEPT_WIDTHS * width)
        room_m = minimum(room_m, where(in_the_way, ahead - nose_m, CLEAR_M))
    return room_m
