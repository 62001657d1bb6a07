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
from lapcraft.model.drivers.handling import grip_of
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.waypoint_lane import Lane, place_in

STRIPS_PER_WIDTH = 4
MIDDLE = 22
STRIPS = 2 * MIDDLE + 1
AHEAD, FRESH, SIGHT_MEMORY = 0, STRIPS, 2 * STRIPS
"""Rows of memory: how far ahead each strip's thing is, and the seconds left to remember it."""
HIT_SIZE = 5
"""Rows of signals for a ray's end: ahead and left of the car, x, y, and its distance."""
CLEAR_M = 1e9
REMEMBER_BEATS = 0.55
BERTH = (1.0, 1.0, 1.0, 0.72, 0.25, 0.1, 0.04)
"""How much a thing matters, by the strips between it and the middle of the car."""
OFF_PATH, CHANGE, KEEP_RIGHT, CROSSING = 0.014, 0.007, 0.0015, 1.1
"""Costs, where a thing at the car's nose is 1. The first three are for each strip."""
DITHER = 0.15
"""The cost of a change of mind at a crawl, which undoes the manoeuvre so far."""
WRONG_SIDE = 0.2
"""The cost of each strip beyond the middle of a two-way street."""
SWEPT_WIDTHS = 0.58
"""A thing this near to the line of the car's middle is in its way."""
BODY_MARGIN, SWING_LENGTHS = 0.12, 0.6
"""The widths that it keeps clear all round, and how far on it checks for that."""
PASSED_LENGTHS = 0.7
"""A thing this far behind the car's centre is forgotten."""


@inlined
def _work_row(given: DecisionInputs) -> int:
    """The shape holds the first free row of signals, then four numbers for each ray, from right to
    left: its reading, and the rows of its angle, range and origin."""
    return int(given.shape[0])


@inlined
def ray_count(given: DecisionInputs) -> int:
    return len(given.shape) // 4


@inlined
def _hit_row(given: DecisionInputs, ray: int) -> int:
    return _work_row(given) + STRIPS + HIT_SIZE * ray


@inlined
def free_row(given: DecisionInputs) -> int:
    """The first row of signals that sight leaves alone."""
    return _hit_row(given, ray_count(given))


@inlined
def _hit(given: DecisionInputs, ray: int) -> tuple[Lanes, Lanes]:
    """Ahead and left of the car's centre, as `look` left it."""
    row = _hit_row(given, ray)
    return load(given.signals, row), load(given.signals, row + 1)


@inlined
def hit_on_track(given: DecisionInputs, ray: int) -> tuple[Lanes, Lanes, Lanes]:
    """The x and y of a ray's end, and its distance, which is `CLEAR_M` if it met nothing."""
    row, seen = _hit_row(given, ray), given.signals
    return load(seen, row + 2), load(seen, row + 3), load(seen, row + 4)


@inlined
def strip_at(given: DecisionInputs, left_m: Lanes) -> Lanes:
    return left_m / (load(given.parameters, WIDTH) / STRIPS_PER_WIDTH) + (MIDDLE + 0.5)


@inlined
def look(given: DecisionInputs, lane: Lane, looking: Lanes) -> tuple[Lanes, Lanes]:
    """Note where each ray ends, and the nearest end in each strip, in the working space.

    Gives how far to the left of the lane the street's right and left sides are; 0 if unseen.
    """
    parameters, cars, seen, work = given.parameters, given.cars, given.signals, _work_row(given)
    length, cosine, sine = load(parameters, LENGTH), load(cars.seen_cosine), load(cars.seen_sine)
    right_m = left_m = every(0.0)
    for strip in range(STRIPS):
        store(CLEAR_M, seen, work + strip)
    for ray in range(ray_count(given)):
        reading, angle_row, range_row, origin_row = given.shape[4 * ray + 1 : 4 * ray + 5]
        distance = load(given.readings, reading)
        met = looking & (distance < 0.95 * load(parameters, range_row))
        ray_y, ray_x = sin_cos(load(parameters, angle_row) * RADIANS)
        ahead = load(parameters, origin_row) + distance * ray_x
        left = load(parameters, origin_row + 1) + distance * ray_y
        x = load(cars.seen_x_m) + ahead * cosine - left * sine
        y = load(cars.seen_y_m) + ahead * sine + left * cosine
        place = place_in(given, lane, x, y, ahead)
        beside_m = where(met & place.found & (abs(place.along_m) < length), place.left_m, 0.0)
        right_m, left_m = minimum(right_m, beside_m), maximum(left_m, beside_m)
        # The ray's own two rows are borrowed to take the cars apart.
        row, strips = _hit_row(given, ray), strip_at(given, place.left_m)
        store(strips, seen, row)
        store(place.along_m, seen, row + 1)
        to_come = place.along_m > -PASSED_LENGTHS * length
        cars_left = bits(met & place.found & to_come & (strips >= 0.0) & (strips < STRIPS))
        while cars_left:
            car = lowest(cars_left)
            cars_left &= cars_left - 1
            at = work + int(seen[row, car])
            seen[at, car] = min(seen[at, car], seen[row + 1, car])
        store(where(met, ahead, CLEAR_M), seen, row)
        store(left, seen, row + 1)
        store(x, seen, row + 2)
        store(y, seen, row + 3)
        store(where(met, distance, CLEAR_M), seen, row + 4)
    return right_m, left_m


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
        store(where(renewed, new, old), given.signals, _work_row(given) + strip)


@inlined
def expect(
    given: DecisionInputs, mask: Lanes, ahead_m: Lanes, left_m: Lanes, drift_m: Lanes
) -> None:
    """After `remember`, have `best_line` count on a thing that will be there, drifting left."""
    half_m = 0.65 * load(given.parameters, WIDTH)
    right = strip_at(given, left_m + minimum(drift_m, 0.0) - half_m) - 0.5
    left = strip_at(given, left_m + maximum(drift_m, 0.0) + half_m) - 0.5
    for strip in range(STRIPS):
        row, covered = _work_row(given) + strip, (right < strip) & (left > strip)
        update(mask & covered, minimum(load(given.signals, row), ahead_m), given.signals, row)


@inlined
def put_off(
    given: DecisionInputs, mask: Lanes, ahead_m: Lanes, left_m: Lanes, until_m: Lanes
) -> None:
    """After `remember`, have `best_line` take what is seen here to be `until_m` ahead."""
    middle, length = strip_at(given, left_m) - 0.5, load(given.parameters, LENGTH)
    for strip in range(STRIPS):
        row = _work_row(given) + strip
        same = abs(load(given.signals, row) - ahead_m) < length
        update(mask & same & (abs(middle - strip) < STRIPS_PER_WIDTH), until_m, given.signals, row)


@inlined
def _nearness(given: DecisionInputs, strip: int, within_m: Lanes) -> Lanes:
    """1 for a thing at the car's nose or beside it, falling to 0 this far ahead."""
    room_m = load(given.signals, _work_row(given) + strip) - 0.5 * load(given.parameters, LENGTH)
    return clamp(1.0 - room_m * (1.0 / within_m), 0.0, 1.0)


@inlined
def best_line(
    given: DecisionInputs,
    now_m: Lanes,
    chosen_m: Lanes,
    heed_m: Lanes,
    swerve_m: Lanes,
    avoidance: Lanes,
    middle_m: Lanes,
    haste: Lanes,
) -> Lanes:
    """How far left of the path to drive, for a car at `now_m` that was making for `chosen_m`.

    Things count from `heed_m` ahead. One that is within `swerve_m` bars the way across its strip.
    With a `haste` of 1 it minds that, and being left of the street's `middle_m`, more than at 0,
    when it will take a line there if that is clear.
    """
    strip_m = load(given.parameters, WIDTH) / STRIPS_PER_WIDTH
    now, chosen = now_m / strip_m + MIDDLE, chosen_m / strip_m + MIDDLE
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
                nearness = _nearness(given, line + apart, heed_m)
                if 2 * abs(apart) == STRIPS_PER_WIDTH:
                    # At a crawl it can edge past what is alongside, but never what is ahead.
                    nearness = where(nearness < 1.0, nearness, 0.72 + 0.28 * haste)
                threat = maximum(threat, nearness * BERTH[abs(apart)])
            crossing = CROSSING * barred * where(barred < 1.0, 0.5 + 0.5 * haste, 1.0)
            cost = avoidance * (threat + crossing) + CHANGE * abs(line - chosen)
            cost += where(abs(line - chosen) > 1.5 * STRIPS_PER_WIDTH, DITHER * (1.0 - haste), 0.0)
            cost += OFF_PATH * abs(line - MIDDLE) + KEEP_RIGHT * (line - MIDDLE)
            over = maximum(line - MIDDLE - middle_m / strip_m, 0.0)
            cost += WRONG_SIDE * avoidance * over * maximum(haste, minimum(2.0 * threat, 1.0))
            better = (outwards > -1.0) & (cost < least_cost)
            best = where(better, (line - MIDDLE) * strip_m, best)
            least_cost = where(better, cost, least_cost)
    return best


@inlined
def room_along_path(given: DecisionInputs, from_m: Lanes, to_m: Lanes) -> Lanes:
    """From the car's nose to the first thing that it would meet on any line between these two.

    Where a thing is only expected, it counts while the car can still stop short of it.
    """
    width, nose_m = load(given.parameters, WIDTH), 0.5 * load(given.parameters, LENGTH)
    speed = maximum(load(given.cars.speed_mps), 0.0)
    stop_m = 0.6 * speed * speed / grip_of(given)
    right = minimum(from_m, to_m) - SWEPT_WIDTHS * width
    left = maximum(from_m, to_m) + SWEPT_WIDTHS * width
    room_m = every(CLEAR_M)
    for strip in range(STRIPS):
        at = width * ((strip - MIDDLE) / STRIPS_PER_WIDTH)
        ahead = load(given.memory, AHEAD + strip)
        expected = load(given.signals, _work_row(given) + strip)
        ahead = where(expected > nose_m + stop_m, minimum(expected, ahead), ahead)
        in_the_way = (at > right) & (at < left) & (ahead > nose_m)
        room_m = minimum(room_m, where(in_the_way, ahead - nose_m, CLEAR_M))
    return room_m


@inlined
def room_to_swing(given: DecisionInputs, curvature: Lanes, way: float) -> Lanes:
    """How far it can go forwards (`way` is 1) or backwards (−1) before any part of it touches."""
    length, width = load(given.parameters, LENGTH), load(given.parameters, WIDTH)
    room_m = every(CLEAR_M)
    for ray in range(ray_count(given)):
        ahead, left = _hit(given, ray)
        # How the end moves, a little further on, as seen by a car turning about its rear axle.
        on = way * (curvature * left - 1.0)
        aside = -way * curvature * (ahead + (0.3 - 0.1 * way) * length)
        # What is already within the margin may slide by, so long as it comes little nearer.
        gap_m = maximum(abs(ahead) - 0.5 * length, abs(left) - 0.5 * width)
        margin_m = minimum(BODY_MARGIN * width, gap_m - 0.01 * width)
        on_first, on_last = _between(ahead, on, 0.5 * length + margin_m)
        first, last = _between(left, aside, 0.5 * width + margin_m)
        first, last = maximum(first, on_first), minimum(last, on_last)
        meets = (first < last) & (last > 0.0) & (first < SWING_LENGTHS * length)
        room_m = minimum(room_m, where(meets, maximum(first, 0.0), CLEAR_M))
    return room_m


@inlined
def _between(place: Lanes, rate: Lanes, half: Lanes) -> tuple[Lanes, Lanes]:
    """When something that moves at this rate is first and last within ±`half`."""
    rate = where(abs(rate) < 1e-4, 1e-4, rate)
    return -place / rate - half / abs(rate), -place / rate + half / abs(rate)


@inlined
def room_on_arc(given: DecisionInputs, curvature: Lanes, within_m: Lanes) -> Lanes:
    """From the car's nose to the first thing on the arc that it is steering."""
    width, nose_m = load(given.parameters, WIDTH), 0.5 * load(given.parameters, LENGTH)
    room_m = every(CLEAR_M)
    for ray in range(ray_count(given)):
        ahead, left = _hit(given, ray)
        off_arc = left - 0.5 * curvature * (ahead * ahead + left * left)
        # The arc's circle comes back level with the car, far to one side.
        in_front = (ahead > 0.8 * nose_m) & (ahead < within_m) & (left * curvature < 1.0)
        in_the_way = in_front & (abs(off_arc) < SWEPT_WIDTHS * width)
        room_m = minimum(room_m, where(in_the_way, ahead - nose_m, CLEAR_M))
    return room_m
