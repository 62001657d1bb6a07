"""How a waypoint driver judges motion from its rays alone, and whom it gives way to.

A ray's end slides over a wall as the car moves, so its own motion says nothing. But on a face that
is at rest, or sliding along itself, the last end lies on the line from the new one to a
neighbour's. The ends that fail this test are on the front or back of something that moves. They
are gathered into a few *things*, each with a straight line fitted to its recent places.
"""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    bits,
    clamp,
    every,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    update,
    where,
)
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.model.drivers.car_table import beat
from lapcraft.model.drivers.handling import grip_of
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.waypoint_lane import Lane, place_in, point_in
from lapcraft.model.drivers.waypoint_sight import (
    CLEAR_M,
    SIGHT_MEMORY,
    expect,
    free_row,
    hit_on_track,
    ray_count,
)

MOST_RAYS, THINGS = 64, 12
"""Of more rays than this, it judges motion by every second, or third, and so on."""
X, Y, FIRST_X, FIRST_Y, SPEED_X, SPEED_Y, SEEN_S, FRESH_S, ROAMED_M, SOLID, THING_SIZE = range(11)
"""The rows of a thing: its place, first place and velocity, how long it has been watched and
will be remembered, how far it has roamed, and 1 once two rays have met it together."""
LAST_ENDS = SIGHT_MEMORY
FIRST_THING = LAST_ENDS + 2 * MOST_RAYS
MOTION_MEMORY = FIRST_THING + THINGS * THING_SIZE
MOTION_SIGNALS = 3 * THINGS
"""Working space: the sums of x and y over the ends on each thing, and their number."""

WATCH_LENGTHS, SAME_LENGTHS = 10.0, 0.6
"""It watches things within the first distance. An end within the second of a thing is on it."""
STILL, MOVING, SLOW = 0.06, 0.12, 0.55
"""In lengths a beat: the speeds of a face at rest, of a thing that counts, and of a walker."""
SURE_BEATS, FIT_BEATS, LOST_BEATS = 0.25, 0.7, 0.5
"""A thing is believed after the first, fitted over the second, and forgotten after the third."""
ROAM_LENGTHS, ROAM_BEATS = 0.33, 1.5
"""A thing that has not gone this far in this long is at rest."""
STATIONS = 12
"""The places ahead at which it asks whether a thing will be there when it is."""
FORESIGHT_BEATS = 2.5
YIELD_BEATS, PRIORITY_BEATS, BEHIND_BEATS = 0.8, 0.2, 0.1
"""The time that it leaves ahead of a walker or a car from the right, of any other, and behind."""
CLEAR_WIDTHS = 1.25
"""It keeps its middle this far from the line that a thing moves along."""


@inlined
def _thing(given: DecisionInputs, thing: int, row: int) -> Lanes:
    return load(given.memory, FIRST_THING + thing * THING_SIZE + row)


@inlined
def _set_thing(given: DecisionInputs, mask: Lanes, value: Lanes, thing: int, row: int) -> None:
    update(mask, value, given.memory, FIRST_THING + thing * THING_SIZE + row)


@inlined
def _pace(given: DecisionInputs, thing: int) -> Lanes:
    """Its speed, in the car's lengths a beat."""
    x, y = _thing(given, thing, SPEED_X), _thing(given, thing, SPEED_Y)
    return sqrt(x * x + y * y) * beat(given) / load(given.parameters, LENGTH)


@inlined
def _on_line(moved_x: Lanes, moved_y: Lanes, to_x: Lanes, to_y: Lanes, within_m: Lanes) -> Lanes:
    across = moved_x * to_y - moved_y * to_x
    return across * across < within_m * within_m * (to_x * to_x + to_y * to_y)


@inlined
def _gather_end(given: DecisionInputs, x: Lanes, y: Lanes, moving: Lanes, solid: Lanes) -> None:
    """Add a ray's end to the nearest thing, or begin a new one with it."""
    same_m = SAME_LENGTHS * load(given.parameters, LENGTH)
    nearest, least, spare = every(-1.0), same_m * same_m, every(-1.0)
    for thing in range(THINGS):
        to_x, to_y = x - _thing(given, thing, X), y - _thing(given, thing, Y)
        live, apart = _thing(given, thing, FRESH_S) > 0.0, to_x * to_x + to_y * to_y
        nearest = where(live & (apart < least), 1.0 * thing, nearest)
        least = where(live, minimum(apart, least), least)
        spare = where(live, spare, 1.0 * thing)
    for thing in range(THINGS):
        new = moving & (nearest < 0.0) & (spare == 1.0 * thing)
        own, row = new | (moving & (nearest == 1.0 * thing)), free_row(given) + 3 * thing
        if bits(own):
            for each in range(SPEED_X, THING_SIZE):
                _set_thing(given, new, every(0.0), thing, each)
            for first in (X, FIRST_X):
                _set_thing(given, new, x, thing, first)
                _set_thing(given, new, y, thing, first + 1)
            _set_thing(given, new, every(1.0), thing, FRESH_S)
            _set_thing(given, own & solid, every(1.0), thing, SOLID)
            update(own, load(given.signals, row) + x, given.signals, row)
            update(own, load(given.signals, row + 1) + y, given.signals, row + 1)
            update(own, load(given.signals, row + 2) + 1.0, given.signals, row + 2)


@inlined
def _gather_moving_ends(given: DecisionInputs) -> None:
    length, stride = load(given.parameters, LENGTH), (ray_count(given) + MOST_RAYS - 1) // MOST_RAYS
    still_m, watch_m = length * (STILL * given.period_s / beat(given)), WATCH_LENGTHS * length
    cars, count = given.cars, ray_count(given) // max(stride, 1)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    for number in range(count):
        x, y, distance = hit_on_track(given, number * stride)
        row = LAST_ENDS + 2 * number
        moved_x, moved_y = x - load(given.memory, row), y - load(given.memory, row + 1)
        update(given.due, x, given.memory, row)
        update(given.due, y, given.memory, row + 1)
        # An end that jumps has slipped from one thing to another.
        stayed = moved_x * moved_x + moved_y * moved_y < length * length
        ahead = (x - load(cars.seen_x_m)) * cosine + (y - load(cars.seen_y_m)) * sine
        moving = given.due & stayed & (distance < watch_m) & (ahead > -0.3 * watch_m)
        nearest = every(CLEAR_M)
        for side in (count - 1, 1):
            next_x, next_y, _ = hit_on_track(given, (number + side) % count * stride)
            moving &= ~_on_line(moved_x, moved_y, next_x - x, next_y - y, still_m)
            nearest = minimum(nearest, (next_x - x) * (next_x - x) + (next_y - y) * (next_y - y))
        if bits(moving):
            _gather_end(given, x, y, moving, nearest < 0.4 * length * length)


@inlined
def watch(given: DecisionInputs) -> None:
    """Bring the things up to date with what `look` saw."""
    period_s, due = given.period_s, given.due
    for thing in range(THINGS):
        for axis in range(2):
            ahead = _thing(given, thing, X + axis) + period_s * _thing(given, thing, SPEED_X + axis)
            _set_thing(given, due, ahead, thing, X + axis)
    for row in range(MOTION_SIGNALS):
        store(0.0, given.signals, free_row(given) + row)
    _gather_moving_ends(given)
    for thing in range(THINGS):
        row = free_row(given) + 3 * thing
        ends = load(given.signals, row + 2)
        seen = due & (ends > 0.0)
        seen_s = _thing(given, thing, SEEN_S) + period_s
        # These gains make the filter a least-squares line through the last `looks` places.
        looks = minimum(seen_s, FIT_BEATS * beat(given)) / period_s
        gain = 2.0 / (looks * (looks + 1.0))
        speed_gain = where(looks > 1.5, 3.0 * gain / period_s, 0.0)
        for axis in range(2):
            place, speed = _thing(given, thing, X + axis), _thing(given, thing, SPEED_X + axis)
            error = load(given.signals, row + axis) / maximum(ends, 1.0) - place
            _set_thing(given, seen, place + gain * (2.0 * looks - 1.0) * error, thing, X + axis)
            _set_thing(given, seen, speed + speed_gain * error, thing, SPEED_X + axis)
        _set_thing(given, seen, seen_s, thing, SEEN_S)
        x = _thing(given, thing, X) - _thing(given, thing, FIRST_X)
        y = _thing(given, thing, Y) - _thing(given, thing, FIRST_Y)
        roamed_m = maximum(sqrt(x * x + y * y), _thing(given, thing, ROAMED_M))
        _set_thing(given, seen, roamed_m, thing, ROAMED_M)
        left_s = maximum(_thing(given, thing, FRESH_S) - period_s, 0.0)
        kept_s = minimum(LOST_BEATS * beat(given), 2.0 * seen_s)
        _set_thing(given, due, where(seen, kept_s, left_s), thing, FRESH_S)


@inlined
def _believed(given: DecisionInputs, thing: int) -> Lanes:
    """A round post seems to move but gets nowhere, and so does a wall, fast, to a glancing ray."""
    seen = _thing(given, thing, SEEN_S) / beat(given)
    roams = _thing(given, thing, ROAMED_M) > ROAM_LENGTHS * load(given.parameters, LENGTH)
    real = (_thing(given, thing, SOLID) > 0.0) | (_pace(given, thing) < SLOW)
    real &= roams | (seen < ROAM_BEATS)
    return real & (seen > SURE_BEATS) & (_thing(given, thing, FRESH_S) > 0.0)


@inlined
def _leads(given: DecisionInputs, lane: Lane, thing: int, ahead_m: Lanes) -> Lanes:
    """Whether it is in front and going the lane's way, as rays' ends on a curved wall also are."""
    length = load(given.parameters, LENGTH)
    place = place_in(given, lane, _thing(given, thing, X), _thing(given, thing, Y), ahead_m)
    x, y = point_in(given, lane, place.along_m - 0.5 * length, every(0.0))
    next_x, next_y = point_in(given, lane, place.along_m + 0.5 * length, every(0.0))
    on = (next_x - x) * _thing(given, thing, SPEED_X) + (next_y - y) * _thing(given, thing, SPEED_Y)
    return (ahead_m > 0.0) & (on * beat(given) > 0.9 * _pace(given, thing) * length * length)


@inlined
def expect_things(given: DecisionInputs, lane: Lane, speed: Lanes) -> None:
    """Mark in the strips where each thing will be when the car draws level with it."""
    cars, length = given.cars, load(given.parameters, LENGTH)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    for thing in range(THINGS):
        x, y = _thing(given, thing, X), _thing(given, thing, Y)
        speed_x, speed_y = _thing(given, thing, SPEED_X), _thing(given, thing, SPEED_Y)
        ahead = (x - load(cars.seen_x_m)) * cosine + (y - load(cars.seen_y_m)) * sine
        closing = maximum(speed, length / beat(given)) - (speed_x * cosine + speed_y * sine)
        meet_s = ahead * closing / (closing * closing + 1e-6)
        # It waits for what crosses quickly, and does not try to steer round it.
        slow = abs(speed_y * cosine - speed_x * sine) < SLOW * length / beat(given)
        meets = _believed(given, thing) & slow & (meet_s > 0.0)
        meets &= meet_s < FORESIGHT_BEATS * beat(given)
        if bits(meets):
            meets &= ~_leads(given, lane, thing, ahead)
            place = place_in(
                given, lane, x + meet_s * speed_x, y + meet_s * speed_y, speed * meet_s
            )
            # What comes up from behind only keeps it from changing line.
            ahead_m = where(ahead < 0.0, 0.0, place.along_m)
            # At a crawl it could never get round the front of a walker, so it goes behind.
            crawling = clamp(1.0 - 2.0 * speed * beat(given) / length, 0.0, 1.0)
            drift_m = (speed_y * cosine - speed_x * sine) * crawling * (4.0 * beat(given))
            expect(given, meets & place.found, ahead_m, place.left_m, drift_m)


@inlined
def things_close_by(given: DecisionInputs) -> tuple[Lanes, Lanes]:
    """Whether something moves just ahead, and whether one will run into its nose if it stands."""
    cars, length, beat_s = given.cars, load(given.parameters, LENGTH), beat(given)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    nearest = nose = every(CLEAR_M)
    for thing in range(THINGS):
        x, y = _thing(given, thing, X), _thing(given, thing, Y)
        x, y = x - load(cars.seen_x_m), y - load(cars.seen_y_m)
        speed_x, speed_y = _thing(given, thing, SPEED_X), _thing(given, thing, SPEED_Y)
        pace = sqrt(speed_x * speed_x + speed_y * speed_y + 1e-9)
        moves = _believed(given, thing) & (_pace(given, thing) > MOVING)
        moves &= x * cosine + y * sine > 0.3 * length
        nearest = minimum(nearest, where(moves, x * x + y * y, CLEAR_M))
        x, y = x - 0.4 * length * cosine, y - 0.4 * length * sine
        when_s = clamp(-(x * speed_x + y * speed_y) / (pace * pace), 0.0, 1.5 * beat_s)
        x, y = x + when_s * speed_x, y + when_s * speed_y
        nears = moves & (when_s > 0.0) & (_pace(given, thing) < SLOW)
        nose = minimum(nose, where(nears, x * x + y * y, CLEAR_M))
    return sqrt(nearest) < 3.0 * length, sqrt(nose) < 0.75 * load(given.parameters, WIDTH)


@inlined
def room_to_give_way(
    given: DecisionInputs, lane: Lane, lines_m: tuple[Lanes, Lanes], wanted: Lanes, manners: Lanes
) -> Lanes:
    """How far it can drive before it is where some thing will be at about the same time.

    It is changing from the first of `lines_m` to the second. With `manners` of 0 it leaves other
    cars no time to spare, and with 1 all that it should.
    """
    (from_m, line_m), speed = lines_m, maximum(load(given.cars.speed_mps), 0.0)
    cars, length, beat_s = given.cars, load(given.parameters, LENGTH), beat(given)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    clear_m = CLEAR_WIDTHS * load(given.parameters, WIDTH)
    apart_m = maximum(0.4 * length, speed * (2.0 * beat_s / STATIONS))
    room_m = every(CLEAR_M)
    for thing in range(THINGS):
        x, y = _thing(given, thing, X), _thing(given, thing, Y)
        speed_x, speed_y = _thing(given, thing, SPEED_X), _thing(given, thing, SPEED_Y)
        pace = sqrt(speed_x * speed_x + speed_y * speed_y + 1e-9)
        way_x, way_y = speed_x / pace, speed_y / pace
        to_x, to_y = x - load(cars.seen_x_m), y - load(cars.seen_y_m)
        follows = (to_x * cosine + to_y * sine < 0.0) & (way_x * cosine + way_y * sine > 0.7)
        heeded = _believed(given, thing) & ~follows & (_pace(given, thing) > MOVING)
        if bits(heeded):
            heeded &= ~_leads(given, lane, thing, to_x * cosine + to_y * sine)
            # It sees one end of a thing, and takes a fast one to be as long as itself.
            body_m = length * clamp(2.0 * (_pace(given, thing) - 0.3), 0.0, 1.0)
            leaving = to_x * way_x + to_y * way_y > 0.0
            front_m, back_m = where(leaving, body_m, 0.0), where(leaving, 0.0, -body_m)
            from_right = way_y * cosine - way_x * sine > 0.3
            slow = _pace(given, thing) < SLOW
            lead_s = where(from_right | slow, YIELD_BEATS * beat_s, PRIORITY_BEATS * beat_s)
            lead_s = where(slow, lead_s, manners * (lead_s + beat_s) - beat_s)
            entry_m = met_m = every(CLEAR_M)
            for station in range(STATIONS):
                on_m = station * apart_m
                reached = minimum(
                    sqrt(speed * speed + 1.5 * on_m * length / (beat_s * beat_s)), wanted
                )
                when_s = 2.0 * on_m / maximum(speed + reached, 0.5 * length / beat_s)
                share = minimum(on_m / (length + 0.7 * beat_s * speed), 1.0)
                at_x, at_y = point_in(
                    given, lane, on_m + 0.5 * length, from_m + share * (line_m - from_m)
                )
                along = (at_x - x) * way_x + (at_y - y) * way_y
                aside = (at_y - y) * way_x - (at_x - x) * way_y
                first = back_m + pace * maximum(when_s - BEHIND_BEATS * beat_s, 0.0)
                first += where(slow, 0.25 * clear_m, 0.0)
                through_s = length / maximum(reached, length / beat_s)
                last = maximum(front_m + pace * (when_s + through_s + lead_s), first)
                beyond = along - clamp(along, first, last)
                met = heeded & (beyond * beyond + aside * aside < clear_m * clear_m)
                met &= when_s < FORESIGHT_BEATS * beat_s
                met_m = minimum(met_m, where(met, on_m, CLEAR_M))
                entry_m = minimum(entry_m, where(abs(aside) < clear_m, on_m, CLEAR_M))
            # It waits outside the way of a thing that crosses, or if that is too late, gets across.
            across = way_x * sine - way_y * cosine
            beyond_m = to_x * way_y - to_y * way_x + 0.5 * length * across
            beyond_m = where(across < 0.0, -beyond_m, beyond_m)
            beyond_m += where(slow, 0.35 * speed * speed / grip_of(given), 0.0)
            crossing_m = where(
                beyond_m > where(from_right & ~slow, 0.0, -0.5 * clear_m), CLEAR_M, entry_m
            )
            beside_m = where((entry_m > 0.0) & ~leaving, entry_m, met_m)
            waits_m = where(abs(across) > 0.66, crossing_m, where(slow, CLEAR_M, beside_m))
            room_m = minimum(room_m, where(met_m < CLEAR_M, waits_m, CLEAR_M))
    return room_m
