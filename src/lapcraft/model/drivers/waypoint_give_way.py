"""What a waypoint driver does about the moving things that `waypoint_motion` finds.

It steers round walkers, which are slow and heed nobody, and waits for cars that cross its line.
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
    where,
)
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.model.drivers.car_table import beat
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.waypoint_lane import Lane, place_in, point_in
from lapcraft.model.drivers.waypoint_motion import (
    DRIVEN,
    MOVING,
    ROAMED_M,
    SLOW,
    SPEED_X,
    SPEED_Y,
    THINGS,
    X,
    Y,
    believed,
    pace_of,
    thing_row,
)
from lapcraft.model.drivers.waypoint_path import PathPosition
from lapcraft.model.drivers.waypoint_sight import (
    CLEAR_M,
    expect,
    put_off,
)

STATIONS = 12
"""The places ahead at which it asks whether a thing will be there when it is."""
FORESIGHT_BEATS = 2.5
YIELD_BEATS, PRIORITY_BEATS, BEHIND_BEATS = 0.8, 0.2, 0.1
"""The time that it leaves ahead of a car from the right, of any other, and behind."""
TURN_BACK = 0.5
"""The share of a walker's speed at which it is also taken to go backwards."""
CLEAR_WIDTHS = 1.25
"""It keeps its middle this far from the line that a thing moves along."""


@inlined
def _in_lane(
    given: DecisionInputs, lane: Lane, thing: int, ahead_m: Lanes
) -> tuple[PathPosition, Lanes, Lanes]:
    """Its place, and its speed along the lane, and to the left."""
    length = load(given.parameters, LENGTH)
    place = place_in(given, lane, thing_row(given, thing, X), thing_row(given, thing, Y), ahead_m)
    x, y = point_in(given, lane, place.along_m - 0.5 * length, every(0.0))
    next_x, next_y = point_in(given, lane, place.along_m + 0.5 * length, every(0.0))
    way_x, way_y = (next_x - x) / length, (next_y - y) / length
    speed_x, speed_y = thing_row(given, thing, SPEED_X), thing_row(given, thing, SPEED_Y)
    return place, speed_x * way_x + speed_y * way_y, speed_y * way_x - speed_x * way_y


@inlined
def _leads(ahead_m: Lanes, on: Lanes, across: Lanes) -> Lanes:
    """Whether it is in front and going the lane's way, as rays' ends on a curved wall also are."""
    return (ahead_m > 0.0) & (on > 2.0 * abs(across))


@inlined
def expect_things(
    given: DecisionInputs, lane: Lane, speed: Lanes, cruise: Lanes, manners: Lanes
) -> None:
    """Mark in the strips where each thing will be when the car draws level with it.

    A walker takes up all the ground that it can reach until the car is past, and may turn back,
    which `manners` of 0 leave out.
    """
    cars, length, beat_s = given.cars, load(given.parameters, LENGTH), beat(given)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    x, y = load(cars.seen_x_m) + length * cosine, load(cars.seen_y_m) + length * sine
    left_m = place_in(given, lane, x, y, length).left_m
    for thing in range(THINGS):
        x, y = thing_row(given, thing, X), thing_row(given, thing, Y)
        speed_x, speed_y = thing_row(given, thing, SPEED_X), thing_row(given, thing, SPEED_Y)
        ahead = (x - load(cars.seen_x_m)) * cosine + (y - load(cars.seen_y_m)) * sine
        going = maximum(speed, (1.1 - 0.3 * manners) * length / beat_s)
        closing = going - (speed_x * cosine + speed_y * sine)
        meet_s = ahead * closing / (closing * closing + 1e-6)
        # It waits for what crosses quickly, and does not try to steer round it.
        slow = abs(speed_y * cosine - speed_x * sine) < SLOW * length / beat_s
        meets = believed(given, thing) & slow & (meet_s > 0.0)
        meets &= meet_s < FORESIGHT_BEATS * beat_s
        drives = believed(given, thing) & (thing_row(given, thing, ROAMED_M) > 2.0 * length)
        if bits(meets | drives):
            now, on, across = _in_lane(given, lane, thing, ahead)
            # A car in front is in the way only where it would be caught up.
            drives &= _leads(ahead - length, on, across) & now.found
            drives &= abs(now.left_m) < 1.5 * load(given.parameters, WIDTH)
            if bits(drives):
                until_m = now.along_m * cruise / maximum(cruise - on, 0.1 * cruise)
                put_off(given, drives, now.along_m, now.left_m, until_m)
            place = place_in(
                given, lane, x + meet_s * speed_x, y + meet_s * speed_y, speed * meet_s
            )
            # What comes up from behind only keeps it from changing line.
            ahead_m = where(ahead < 0.0, 0.0, place.along_m)
            walks = (pace_of(given, thing) < SLOW) & (abs(across) > MOVING * length / beat_s)
            # A car from the left will yield, so it is given no such room.
            walks &= (thing_row(given, thing, DRIVEN) == 0.0) | (across > 0.0)
            walked = where(walks, across, 0.0)
            past_s = 0.8 * length / going
            back_s = meet_s + manners * TURN_BACK * minimum(meet_s + past_s, 2.0 * beat_s)
            meets &= place.found & ~_leads(ahead, on, across)
            from_m, to_m = place.left_m - walked * back_s, place.left_m + walked * past_s
            # To get round its front, the car must move aside faster than the walker does.
            front = where(walked < 0.0, -1.0, 1.0)
            shift_m = maximum(front * (to_m - left_m) + load(given.parameters, WIDTH), 0.0)
            to_m += shift_m * walked / maximum(0.45 * going - abs(walked), 0.1 * going)
            expect(given, meets, ahead_m, from_m, to_m - from_m)


@inlined
def things_close_by(given: DecisionInputs) -> tuple[Lanes, Lanes, Lanes]:
    """Whether something moves just ahead, whether one will run into its nose if it stands, and
    whether one is crossing there from the right."""
    cars, length, beat_s = given.cars, load(given.parameters, LENGTH), beat(given)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    nearest = nose = from_right = every(CLEAR_M)
    for thing in range(THINGS):
        x, y = thing_row(given, thing, X), thing_row(given, thing, Y)
        x, y = x - load(cars.seen_x_m), y - load(cars.seen_y_m)
        speed_x, speed_y = thing_row(given, thing, SPEED_X), thing_row(given, thing, SPEED_Y)
        pace = sqrt(speed_x * speed_x + speed_y * speed_y + 1e-9)
        moves = believed(given, thing) & (pace_of(given, thing) > MOVING)
        moves &= x * cosine + y * sine > 0.3 * length
        nearest = minimum(nearest, where(moves, x * x + y * y, CLEAR_M))
        crosses = moves & (speed_y * cosine - speed_x * sine > 0.5 * pace)
        crosses &= thing_row(given, thing, ROAMED_M) > 0.5 * length
        from_right = minimum(from_right, where(crosses, x * x + y * y, CLEAR_M))
        x, y = x - 0.4 * length * cosine, y - 0.4 * length * sine
        when_s = clamp(-(x * speed_x + y * speed_y) / (pace * pace), 0.0, 1.5 * beat_s)
        x, y = x + when_s * speed_x, y + when_s * speed_y
        nears = moves & (when_s > 0.0) & (pace_of(given, thing) < SLOW)
        nears &= thing_row(given, thing, DRIVEN) == 0.0
        nose = minimum(nose, where(nears, x * x + y * y, CLEAR_M))
    threatened = sqrt(nose) < 0.75 * load(given.parameters, WIDTH)
    return sqrt(nearest) < 3.0 * length, threatened, sqrt(from_right) < 1.7 * length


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
        x, y = thing_row(given, thing, X), thing_row(given, thing, Y)
        speed_x, speed_y = thing_row(given, thing, SPEED_X), thing_row(given, thing, SPEED_Y)
        pace = sqrt(speed_x * speed_x + speed_y * speed_y + 1e-9)
        way_x, way_y = speed_x / pace, speed_y / pace
        to_x, to_y = x - load(cars.seen_x_m), y - load(cars.seen_y_m)
        follows = (to_x * cosine + to_y * sine < 0.0) & (way_x * cosine + way_y * sine > 0.7)
        heeded = believed(given, thing) & ~follows & (pace_of(given, thing) > SLOW)
        if bits(heeded):
            ahead = to_x * cosine + to_y * sine
            _, on, aside = _in_lane(given, lane, thing, ahead)
            heeded &= ~_leads(ahead, on, aside)
            # It sees one end of a thing, and takes a fast one to be as long as itself.
            body_m = length * clamp(2.0 * (pace_of(given, thing) - 0.3), 0.0, 1.0)
            leaving = to_x * way_x + to_y * way_y > 0.0
            front_m, back_m = where(leaving, body_m, 0.0), where(leaving, 0.0, -body_m)
            from_right = way_y * cosine - way_x * sine > 0.3
            lead_s = where(from_right, YIELD_BEATS * beat_s, PRIORITY_BEATS * beat_s)
            lead_s = manners * (lead_s + beat_s) - beat_s
            # After a long wait it pushes in ahead of a car that is slow enough to stop for it.
            foresight_s = (
                FORESIGHT_BEATS
                * beat_s
                * where(pace_of(given, thing) < 2.0, 0.2 + 0.8 * manners, 1.0)
            )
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
                through_s = length / maximum(reached, length / beat_s)
                last = maximum(front_m + pace * (when_s + through_s + lead_s), first)
                beyond = along - clamp(along, first, last)
                met = heeded & (beyond * beyond + aside * aside < clear_m * clear_m)
                met &= when_s < foresight_s
                met_m = minimum(met_m, where(met, on_m, CLEAR_M))
                entry_m = minimum(entry_m, where(abs(aside) < clear_m, on_m, CLEAR_M))
            # It waits outside the way of a thing that crosses, or if that is too late, gets across.
            across = way_x * sine - way_y * cosine
            beyond_m = to_x * way_y - to_y * way_x + 0.5 * length * across
            beyond_m = where(across < 0.0, -beyond_m, beyond_m)
            crossing_m = where(beyond_m > where(from_right, 0.0, -0.5 * clear_m), CLEAR_M, entry_m)
            beside_m = where((entry_m > 0.0) & ~leaving, entry_m, met_m)
            waits_m = where(abs(across) > 0.66, crossing_m, beside_m)
            room_m = minimum(room_m, where(met_m < CLEAR_M, waits_m, CLEAR_M))
    return room_m
