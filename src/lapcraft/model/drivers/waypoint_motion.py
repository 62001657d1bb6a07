"""How a waypoint driver judges motion from its rays alone.

A ray's end slides over a wall as the car moves, so its own motion says nothing. But on a face that
is at rest, or sliding along itself, the last end lies on the line from the new one to a
neighbour's. The ends that fail this test are on the front or back of something that moves. They
are gathered into a few *things*, each with a straight line fitted to its recent places.
"""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    bits,
    every,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    update,
    where,
)
from lapcraft.model.cars.body import LENGTH
from lapcraft.model.drivers.car_table import beat
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.waypoint_sight import (
    CLEAR_M,
    SIGHT_MEMORY,
    free_row,
    hit_on_track,
    ray_count,
)

MOST_RAYS, THINGS = 64, 12
"""Of more rays than this, it judges motion by every second, or third, and so on."""
X, Y, FIRST_X, FIRST_Y, SPEED_X, SPEED_Y, SEEN_S, FRESH_S, ROAMED_M, SOLID, DRIVEN, THING_SIZE = (
    range(12)
)
"""The rows of a thing: its place, first place and velocity, how long it has been watched and
will be remembered, how far it has roamed, 1 once two rays have met it together, and 1 once it has
gone as fast as only a car does."""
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


@inlined
def thing_row(given: DecisionInputs, thing: int, row: int) -> Lanes:
    return load(given.memory, FIRST_THING + thing * THING_SIZE + row)


@inlined
def _set_thing(given: DecisionInputs, mask: Lanes, value: Lanes, thing: int, row: int) -> None:
    update(mask, value, given.memory, FIRST_THING + thing * THING_SIZE + row)


@inlined
def pace_of(given: DecisionInputs, thing: int) -> Lanes:
    """Its speed, in the car's lengths a beat."""
    x, y = thing_row(given, thing, SPEED_X), thing_row(given, thing, SPEED_Y)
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
        to_x, to_y = x - thing_row(given, thing, X), y - thing_row(given, thing, Y)
        live, apart = thing_row(given, thing, FRESH_S) > 0.0, to_x * to_x + to_y * to_y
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
            ahead = thing_row(given, thing, X + axis) + period_s * thing_row(
                given, thing, SPEED_X + axis
            )
            _set_thing(given, due, ahead, thing, X + axis)
    for row in range(MOTION_SIGNALS):
        store(0.0, given.signals, free_row(given) + row)
    _gather_moving_ends(given)
    for thing in range(THINGS):
        row = free_row(given) + 3 * thing
        ends = load(given.signals, row + 2)
        seen = due & (ends > 0.0)
        seen_s = thing_row(given, thing, SEEN_S) + period_s
        # These gains make the filter a least-squares line through the last `looks` places.
        looks = minimum(seen_s, FIT_BEATS * beat(given)) / period_s
        gain = 2.0 / (looks * (looks + 1.0))
        speed_gain = where(looks > 1.5, 3.0 * gain / period_s, 0.0)
        # Such a fit overshoots when a walker turns back, so it is damped once it has settled.
        settled = (seen_s > FIT_BEATS * beat(given)) & (thing_row(given, thing, DRIVEN) == 0.0)
        speed_gain *= where(settled, 0.6, 1.0)
        for axis in range(2):
            place, speed = (
                thing_row(given, thing, X + axis),
                thing_row(given, thing, SPEED_X + axis),
            )
            error = load(given.signals, row + axis) / maximum(ends, 1.0) - place
            _set_thing(given, seen, place + gain * (2.0 * looks - 1.0) * error, thing, X + axis)
            _set_thing(given, seen, speed + speed_gain * error, thing, SPEED_X + axis)
        _set_thing(given, seen, seen_s, thing, SEEN_S)
        x = thing_row(given, thing, X) - thing_row(given, thing, FIRST_X)
        y = thing_row(given, thing, Y) - thing_row(given, thing, FIRST_Y)
        roamed_m = maximum(sqrt(x * x + y * y), thing_row(given, thing, ROAMED_M))
        _set_thing(given, seen, roamed_m, thing, ROAMED_M)
        fast = (pace_of(given, thing) > 1.0) & (roamed_m > load(given.parameters, LENGTH))
        _set_thing(given, seen & fast, every(1.0), thing, DRIVEN)
        left_s = maximum(thing_row(given, thing, FRESH_S) - period_s, 0.0)
        kept_s = minimum(LOST_BEATS * beat(given), 2.0 * seen_s)
        _set_thing(given, due, where(seen, kept_s, left_s), thing, FRESH_S)


@inlined
def believed(given: DecisionInputs, thing: int) -> Lanes:
    """A round post seems to move but gets nowhere, and so does a wall, fast, to a glancing ray.

    Nor does a walker that turns back get far, so at speed the car heeds posts too.
    """
    seen = thing_row(given, thing, SEEN_S) / beat(given)
    roams = thing_row(given, thing, ROAMED_M) > ROAM_LENGTHS * load(given.parameters, LENGTH)
    real = (thing_row(given, thing, SOLID) > 0.0) | (pace_of(given, thing) < SLOW)
    hurried = load(given.cars.speed_mps) * beat(given) > load(given.parameters, LENGTH)
    real &= roams | (seen < ROAM_BEATS) | hurried
    return real & (seen > SURE_BEATS) & (thing_row(given, thing, FRESH_S) > 0.0)
