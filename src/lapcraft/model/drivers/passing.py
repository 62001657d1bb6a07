"""What one rival means for a car: a cost for each lane, and a speed that is safe behind it."""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    bits,
    clamp,
    every,
    gather,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    where,
)
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.model.drivers import ace_rows as rows
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers import tactic_values as value
from lapcraft.model.drivers.ace_rows import tactic
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.lane_change import NO_LIMIT_MPS, STEEPEST, most_across_mps
from lapcraft.model.drivers.own_car import OwnCar, ramp
from lapcraft.model.drivers.plan_table import station_on
from lapcraft.model.drivers.rival_paths import Meeting, Rival, meeting_at, soonest_s
from lapcraft.model.drivers.road_lanes import edges_at, offset_of, speed_squared_in

EACH_SIDE = 6
CHOICES = 2 * EACH_SIDE + 1
"""The lanes that it chooses among. Their costs are kept where the reflexes' inputs go next."""
_QUEUE_LENGTHS, _TURNING_LENGTHS = 0.3, 2.7
"""The gap that it keeps at any speed, and what it adds to steer round a car that has stopped."""

Meetings = tuple[Meeting, Meeting, Meeting]
"""The soonest that two cars could meet, and two later moments."""


class Verdict(NamedTuple):
    """What the rivals so far mean for the cars, besides the costs of lanes."""

    most_mps: Lanes
    nearest_m: Lanes
    """How far ahead the nearest car is that has yet to be passed."""
    its_drift_mps: Lanes
    threatened: Lanes
    """A quicker car is close behind."""
    crowded: Lanes
    """A car is alongside, or has pulled out to be."""
    hemmed_in: Lanes
    """A car is too close behind for backing up."""
    approached: Lanes
    """A moving car will soon go by."""


@inlined
def _following_mps(given: DecisionInputs, own: OwnCar, rival: Rival, gap_m: Lanes) -> Lanes:
    """The speed from which the car can slow to the rival's within a gap, even if that brakes fully.

    Where the plan itself slows between the two, the car counts on the plan's braking.
    """
    spare = tactic(given, value.SPARE_BRAKING)
    planned = own.pace * own.pace * maximum(own.planned_squared - rival.planned_squared, 0.0)
    planned *= (1.0 - spare) * ramp(gap_m / maximum(rival.ahead_m, 1e-6))
    squared = rival.speed_mps * abs(rival.speed_mps) + 2.0 * spare * own.braking_mps2 * gap_m
    squared += planned
    return where(squared > 0.0, 1.0, -1.0) * sqrt(abs(squared))


@inlined
def _gaining_mps(given: DecisionInputs, own: OwnCar, rival: Rival) -> Lanes:
    """How fast it could go by a beat further on, where the outside of a bend is the longer way."""
    table, lane = given.table, load(given.memory, rows.WANTED_LANE)
    its_mps = maximum(rival.speed_mps, 0.0)
    there = station_on(table, own.place.along_m + rival.ahead_m + its_mps * own.beat_s)
    racing, curvature = (
        gather(table, there + layout.SPEED_SQUARED),
        gather(table, there + layout.CURVATURE),
    )
    own_mps = own.pace * sqrt(speed_squared_in(table, there, lane, racing))
    its_mps *= sqrt(minimum(racing / rival.planned_squared, 1.0))
    edges_m = edges_at(table, there)
    own_mps /= maximum(1.0 - curvature * offset_of(lane, edges_m), 0.5)
    its_mps /= maximum(1.0 - curvature * offset_of(rival.lane, edges_m), 0.5)
    return maximum(own_mps - its_mps, 0.0)


@inlined
def _meetings(
    given: DecisionInputs, own: OwnCar, rival: Rival, first_s: Lanes, past_s: Lanes
) -> Meetings:
    """They meet where the one in front will be, until the other is past it."""
    table, drift_s = given.table, own.beat_s * tactic(given, value.DRIFT)
    between_s = 0.5 * minimum(own.beat_s * tactic(given, value.FORESIGHT), past_s - first_s)
    weaving_mps = load(given.memory, rows.WEAVING_MPS) - 0.3 * most_across_mps(given, own)
    doubt_mps = tactic(given, value.DOUBT) * maximum(weaving_mps, 0.0)
    front_m = own.place.along_m + maximum(rival.ahead_m, 0.0)
    front_mps = maximum(where(rival.ahead_m > 0.0, rival.speed_mps, own.speed_mps), 0.0)
    return (
        meeting_at(table, rival, front_m, front_mps, first_s, drift_s, doubt_mps),
        meeting_at(table, rival, front_m, front_mps, first_s + between_s, drift_s, doubt_mps),
        meeting_at(table, rival, front_m, front_mps, first_s + 2.0 * between_s, drift_s, doubt_mps),
    )


@inlined
def _clearances(
    meetings: Meetings, one_m: Lanes, two_m: Lanes, three_m: Lanes
) -> tuple[Lanes, Lanes]:
    """Between the middles of the rival and a car that is in these places: on its left and right."""
    one, two, three = meetings
    left_m = minimum(one_m - one.leftmost_m, two_m - two.leftmost_m)
    right_m = minimum(one.rightmost_m - one_m, two.rightmost_m - two_m)
    return minimum(left_m, three_m - three.leftmost_m), minimum(
        right_m, three.rightmost_m - three_m
    )


@inlined
def _on_course_m(given: DecisionInputs, own: OwnCar, meeting: Meeting, gap_m: Lanes) -> Lanes:
    """Where the car will be at a meeting, with a part of the move that it has yet to make."""
    now_m = offset_of(own.lane, meeting.edges_m) + own.astray_m
    to_go_m = offset_of(load(given.memory, rows.WANTED_LANE), meeting.edges_m) - now_m
    onwards_m = maximum(gap_m + meeting.onwards_m, 0.0)
    moving_s = onwards_m / maximum(own.speed_mps, 1e-3) - own.beat_s
    across_mps = tactic(given, value.TRUST) * most_across_mps(given, own)
    reach_m = clamp(across_mps * moving_s, 0.0, STEEPEST * onwards_m)
    return now_m + clamp(to_go_m, -reach_m, reach_m)


@inlined
def weigh(given: DecisionInputs, own: OwnCar, rival: Rival, so_far: Verdict) -> Verdict:
    """Add one rival's costs to the lanes."""
    beat_s, speed, brisk_mps = own.beat_s, own.speed_mps, own.brisk_mps
    length, width = load(given.parameters, LENGTH), load(given.parameters, WIDTH)
    leads = rival.ahead_m > 0.0
    gap_m = abs(rival.ahead_m) - 0.5 * length - rival.half_along_m
    closing_mps = maximum(where(leads, speed - rival.speed_mps, rival.speed_mps - speed), 0.0)
    apart_m = own.half_across_m + rival.half_across_m
    needed_m = apart_m + tactic(given, value.GAP) * width / own.boldness
    gaining_mps = where(leads, minimum(closing_mps, _gaining_mps(given, own, rival)), closing_mps)
    past_s = (gap_m + 2.0 * length + 4.0 * rival.half_along_m) / (gaining_mps + 1e-3)
    first_s = soonest_s(gap_m, closing_mps, 0.7 * own.braking_mps2)
    meetings = _meetings(given, own, rival, first_s, past_s)
    one, two, three = meetings

    # The limit on its speed lifts as its course clears the rival's.
    stopped = ramp(2.0 - 4.0 * rival.speed_mps / brisk_mps) * own.launched
    kept_m = length * (_QUEUE_LENGTHS + _TURNING_LENGTHS * stopped)
    headway_s = given.table[layout.BEAT] * tactic(given, value.HEADWAY) / own.boldness
    kept_m += maximum(speed, 0.0) * headway_s
    left_m, right_m = _clearances(
        meetings,
        _on_course_m(given, own, one, gap_m),
        _on_course_m(given, own, two, gap_m),
        _on_course_m(given, own, three, gap_m),
    )
    clear_m = maximum(left_m, right_m)
    passing_mps = brisk_mps * (0.3 + 20.0 * maximum(clear_m - needed_m, 0.0) / width)
    most_mps = _following_mps(given, own, rival, gap_m - kept_m)
    overlap_m = maximum(_QUEUE_LENGTHS * length - gap_m, 0.0)
    most_mps -= overlap_m / (given.table[layout.BEAT] * tactic(given, value.BACK_OUT))
    faster_mps = maximum(maximum(rival.speed_mps, 0.0) + passing_mps - most_mps, 0.0)
    most_mps += faster_mps * ramp((clear_m - apart_m) / (needed_m - apart_m + 0.05 * width))
    # Beside the rival, it goes on if that will part them sooner than dropping back would.
    spare_mps2 = tactic(given, value.COMMITMENT) * own.braking_mps2
    back_s = closing_mps + sqrt(closing_mps * closing_mps + 2.0 * spare_mps2 * overlap_m)
    through_m = gap_m + length + 2.0 * rival.half_along_m
    committed = through_m * spare_mps2 < back_s * gaining_mps
    committed &= abs(own.place.left_m - rival.left_m) > apart_m
    most_mps = where(committed & (gap_m < closing_mps * 0.3 * beat_s), NO_LIMIT_MPS, most_mps)

    # A slower car that will hold this one up is worth passing, on either side.
    its_pace = rival.speed_mps / sqrt(rival.planned_squared)
    early_m = length * tactic(given, value.ATTACK_LENGTHS) * own.boldness
    early_m += closing_mps * beat_s * tactic(given, value.ATTACK_BEATS)
    held_mps = speed - _following_mps(given, own, rival, gap_m - kept_m - early_m)
    slower = ramp((own.pace - its_pace) / tactic(given, value.PATIENCE))
    in_the_way = ramp(held_mps / (0.1 * brisk_mps)) * slower * own.launched
    in_the_way = where(rival.on_road & leads, in_the_way, 0.0)

    # Once they are side by side, or one has pulled out, each keeps to its side.
    aside_m = own.place.left_m - rival.left_m
    courtesy = tactic(given, value.COURTESY_LENGTHS) / own.boldness
    near_m = length * (0.1 + where(leads, tactic(given, value.TUCK_LENGTHS), courtesy))
    near_m += closing_mps * beat_s * where(leads, 1.5, tactic(given, value.COURTESY_BEATS))
    near = where(rival.on_road, ramp(2.0 - 2.0 * gap_m / near_m), 0.0)
    near *= tactic(given, value.COURTESY_WORTH) + ramp(
        1.5 - gap_m / (0.5 * length + closing_mps * beat_s)
    )
    abreast = near * ramp(2.5 * abs(aside_m) / apart_m - 0.75)

    if bits(in_the_way + abreast > 0.0):
        berth = tactic(given, value.CLOSING_BERTH) * ramp(0.5 * closing_mps / brisk_mps)
        per_berth = 1.0 / (width * (0.05 + tactic(given, value.BERTH) / own.boldness + berth))
        per_apart, berth_worth = 1.0 / apart_m, tactic(given, value.BERTH_WORTH)
        room_worth = tactic(given, value.ROOM_WORTH) / width
        side = where(aside_m > 0.0, 1.0, -1.0)
        side_worth = tactic(given, value.SIDE_WORTH) * ramp(1.5 - 0.5 * closing_mps / brisk_mps)
        for choice in range(CHOICES):
            lane = every(choice / EACH_SIDE - 1.0)
            left_m, right_m = _clearances(
                meetings,
                offset_of(lane, one.edges_m),
                offset_of(lane, two.edges_m),
                offset_of(lane, three.edges_m),
            )
            either_m = maximum(left_m, right_m) - needed_m
            own_side_m = where(aside_m > 0.0, left_m, right_m) - needed_m
            held = ramp(-either_m * per_apart) + berth_worth * ramp(1.0 - either_m * per_berth)
            squeezed = room_worth * maximum(-own_side_m, 0.0)
            squeezed += berth_worth * ramp(1.0 - own_side_m * per_berth)
            squeezed += side_worth * maximum(tactic(given, value.SIDE_LANE) - side * lane, 0.0)
            row = given.shape[rows.FIRST_INPUT] + choice
            cost = load(given.signals, row) + in_the_way * held + abreast * squeezed
            store(cost, given.signals, row)

    behind = rival.on_road & ~leads
    beats_behind = gap_m / (maximum(rival.speed_mps, 1e-3) * beat_s)
    nearest = rival.on_road & (rival.ahead_m > -length) & (rival.ahead_m < so_far.nearest_m)
    return Verdict(
        where(rival.on_road & leads, minimum(most_mps, so_far.most_mps), so_far.most_mps),
        where(nearest, rival.ahead_m, so_far.nearest_m),
        where(nearest, rival.drift_mps, so_far.its_drift_mps),
        so_far.threatened | (behind & (beats_behind < 1.2) & (its_pace > own.pace + 0.01)),
        so_far.crowded | (abreast > 0.0),
        so_far.hemmed_in | (behind & (gap_m < 0.5 * length) & (abs(aside_m) < needed_m)),
        so_far.approached | (behind & (beats_behind < 8.0) & (rival.speed_mps > 0.5 * brisk_mps)),
    )
