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
from lapcraft.model.drivers.ace_rows import LIMIT_BEATS, tactic
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.lane_change import NO_LIMIT_MPS, STEEPEST, most_across_mps
from lapcraft.model.drivers.own_car import OwnCar, ramp
from lapcraft.model.drivers.plan_table import station_on
from lapcraft.model.drivers.rival_paths import MeetingPlace, RivalOnPlan, meeting_at, soonest_s
from lapcraft.model.drivers.road_lanes import edges_at, offset_of, speed_squared_in

EACH_SIDE = 6
CHOICES = 2 * EACH_SIDE + 1
"""The lanes that it chooses among. Their costs are kept where the reflexes' inputs go next."""
_QUEUE_LENGTHS, _TURNING_LENGTHS = 0.3, 2.7
"""The gap that it keeps at any speed, and what it adds to steer round a car that has stopped."""
_BRISK_PER_WIDTH = 20.0
"""For each width of spare room it goes by this much faster, in units of `OwnCar.brisk_mps`."""
_SURE_SLOPE = 0.7 * STEEPEST
_THREAT_BEATS, _GIVE_WAY_BEATS = 1.2, 8.0

Meetings = tuple[MeetingPlace, MeetingPlace, MeetingPlace]
"""The soonest that two cars could meet, and two later moments."""


class Encounter(NamedTuple):
    """A car and one rival."""

    gap_m: Lanes
    """From the nose of the one behind to the tail of the other; negative if they overlap."""
    aside_m: Lanes
    """From the rival's middle to the car's, to the left."""
    closing_mps: Lanes
    apart_m: Lanes
    """Side by side, they touch when their middles are this far apart."""
    needed_m: Lanes
    """The same with the least gap that the car will pass at."""
    kept_m: Lanes
    """The gap that it follows at."""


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
def _pace_of(rival: RivalOnPlan) -> Lanes:
    return rival.speed_mps / sqrt(rival.planned_squared)


@inlined
def _following_mps(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, gap_m: Lanes) -> Lanes:
    """The speed from which the car can slow to the rival's within a gap, even if that brakes fully.

    Where the plan itself slows between the two, the car counts on the plan's braking.
    """
    spare = tactic(given, value.SPARE_BRAKING)
    planned = own.pace * own.pace * maximum(own.planned_squared - rival.planned_squared, 0.0)
    planned *= (1.0 - spare) * ramp(gap_m / maximum(rival.ahead_m, 1e-6))
    spare *= 1.0 - tactic(given, value.BEND_DOUBT) * rival.grip_used
    squared = rival.speed_mps * abs(rival.speed_mps) + 2.0 * spare * own.braking_mps2 * gap_m
    squared += planned
    return where(squared > 0.0, 1.0, -1.0) * sqrt(abs(squared))


@inlined
def _gaining_mps(
    given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, closing_mps: Lanes
) -> Lanes:
    """As much of that as will last through a pass, where the outside of a bend is the longer way."""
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
    return where(rival.ahead_m > 0.0, clamp(own_mps - its_mps, 0.0, closing_mps), closing_mps)


@inlined
def _meetings(
    given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, pair: Encounter, gaining_mps: Lanes
) -> Meetings:
    """They meet where the one in front will be, until the other is past it."""
    first_s = soonest_s(pair.gap_m, pair.closing_mps, 0.7 * own.braking_mps2)
    past_m = pair.gap_m + 2.0 * load(given.parameters, LENGTH) + 4.0 * rival.half_along_m
    past_s = past_m / (gaining_mps + 1e-3)
    table, drift_s = given.table, own.beat_s * tactic(given, value.DRIFT)
    drift_s = where(abs(rival.drift_mps) > abs(rival.speed_mps), 1e6, drift_s)  # It is crossing.
    between_s = 0.5 * minimum(own.beat_s * tactic(given, value.FORESIGHT), past_s - first_s)
    doubt_mps = (
        tactic(given, value.DOUBT) * own.wariness * load(given.parameters, WIDTH) / own.beat_s
    )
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
def _on_course_m(given: DecisionInputs, own: OwnCar, meeting: MeetingPlace, gap_m: Lanes) -> Lanes:
    """Where the car will be at a meeting, with a part of the move that it has yet to make."""
    now_m = offset_of(own.lane, meeting.edges_m) + own.astray_m
    to_go_m = offset_of(load(given.memory, rows.WANTED_LANE), meeting.edges_m) - now_m
    onwards_m = maximum(gap_m + meeting.onwards_m, 0.0)
    moving_s = onwards_m / maximum(own.speed_mps, 1e-3) - own.beat_s
    across_mps = tactic(given, value.TRUST) * most_across_mps(given, own)
    reach_m = clamp(across_mps * moving_s, 0.0, _SURE_SLOPE * onwards_m)
    return now_m + clamp(to_go_m, -reach_m, reach_m)


@inlined
def _encounter(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan) -> Encounter:
    length, width = load(given.parameters, LENGTH), load(given.parameters, WIDTH)
    leads, faster_mps = rival.ahead_m > 0.0, own.speed_mps - rival.speed_mps
    gap_m = abs(rival.ahead_m) - 0.5 * length - rival.half_along_m
    closing_mps = maximum(where(leads, faster_mps, -faster_mps), 0.0)
    apart_m = rival.half_across_m + 0.5 * (width + length * own.askew * ramp(1.0 - gap_m / length))
    stopped = ramp(2.0 - 4.0 * rival.speed_mps / own.brisk_mps) * own.launched
    headway = LIMIT_BEATS + tactic(given, value.HEADWAY) / own.boldness
    kept_m = maximum(own.speed_mps, 0.0) * (given.table[layout.BEAT] * headway + given.period_s)
    return Encounter(
        gap_m,
        own.place.left_m - rival.left_m,
        closing_mps,
        apart_m,
        apart_m + tactic(given, value.GAP) * width / own.boldness,
        kept_m + length * (_QUEUE_LENGTHS + _TURNING_LENGTHS * stopped),
    )


@inlined
def _safe_mps(
    given: DecisionInputs,
    own: OwnCar,
    rival: RivalOnPlan,
    pair: Encounter,
    meetings: Meetings,
    gaining_mps: Lanes,
) -> Lanes:
    """Behind a rival. The limit lifts as the car's course clears the rival's."""
    length, width = load(given.parameters, LENGTH), load(given.parameters, WIDTH)
    one, two, three = meetings
    left_m, right_m = _clearances(
        meetings,
        _on_course_m(given, own, one, pair.gap_m),
        _on_course_m(given, own, two, pair.gap_m),
        _on_course_m(given, own, three, pair.gap_m),
    )
    spare_m = maximum(left_m, right_m) - pair.needed_m
    lifted = ramp(1.0 + spare_m / (pair.needed_m - pair.apart_m + 0.05 * width))
    # Once it has stopped, it sets off only with room to spare, and otherwise backs up to get some.
    to_go_m = offset_of(load(given.memory, rows.WANTED_LANE), one.edges_m) - own.place.left_m
    run_up_m = abs(to_go_m) / _SURE_SLOPE + 0.5 * length
    roomy = spare_m > where(pair.gap_m > run_up_m, 0.0, 0.4 * width)
    waited = load(given.memory, rows.STOPPED_S) > own.beat_s
    lifted = where(waited, where(roomy, 1.0, 0.0), lifted)

    overlap_m = maximum(_QUEUE_LENGTHS * length - pair.gap_m, 0.0)
    kept_m = where(waited, maximum(pair.kept_m, run_up_m + length), pair.kept_m)
    most_mps = _following_mps(given, own, rival, pair.gap_m - kept_m)
    most_mps -= overlap_m / (given.table[layout.BEAT] * tactic(given, value.BACK_OUT))
    passing_mps = own.brisk_mps * (0.3 + _BRISK_PER_WIDTH * maximum(spare_m, 0.0) / width)
    most_mps += lifted * maximum(maximum(rival.speed_mps, 0.0) + passing_mps - most_mps, 0.0)

    # Beside the rival, it goes on if that will part them sooner than dropping back would.
    closing_mps, braking = pair.closing_mps, tactic(given, value.COMMITMENT) * own.braking_mps2
    back_s = (closing_mps + sqrt(closing_mps * closing_mps + 2.0 * braking * overlap_m)) / braking
    committed = pair.gap_m + length + 2.0 * rival.half_along_m < back_s * gaining_mps
    committed &= (abs(pair.aside_m) > pair.apart_m) & (pair.gap_m < 0.3 * closing_mps * own.beat_s)
    return where(committed, NO_LIMIT_MPS, most_mps)


@inlined
def _in_the_way(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, pair: Encounter) -> Lanes:
    """From 0 to 1: how much a rival is a slower car that will hold this one up."""
    early_m = load(given.parameters, LENGTH) * tactic(given, value.ATTACK_LENGTHS) * own.boldness
    early_m += pair.closing_mps * own.beat_s * tactic(given, value.ATTACK_BEATS)
    held_mps = own.speed_mps - _following_mps(given, own, rival, pair.gap_m - pair.kept_m - early_m)
    slower = ramp((own.pace - _pace_of(rival)) / tactic(given, value.PATIENCE))
    weight = ramp(held_mps / (0.1 * own.brisk_mps)) * slower * own.launched
    return where(rival.on_road & (rival.ahead_m > 0.0), weight, 0.0)


@inlined
def _abreast(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, pair: Encounter) -> Lanes:
    """How much each must keep to its side: fully side by side, and less once one has pulled out."""
    length, leads = load(given.parameters, LENGTH), rival.ahead_m > 0.0
    courtesy, closing_m = tactic(given, value.COURTESY_LENGTHS), pair.closing_mps * own.beat_s
    near_m = length * (
        0.1 + where(leads, tactic(given, value.TUCK_LENGTHS), courtesy / own.boldness)
    )
    near_m += closing_m * where(leads, 1.5, tactic(given, value.COURTESY_BEATS))
    near = where(rival.on_road, ramp(2.0 - 2.0 * pair.gap_m / near_m), 0.0)
    alongside = ramp(1.5 - pair.gap_m / (0.5 * length + closing_m))
    pulled_out = ramp(2.5 * abs(pair.aside_m) / pair.apart_m - 0.75)
    return near * pulled_out * (tactic(given, value.COURTESY_WORTH) + alongside)


@inlined
def _add_costs(
    given: DecisionInputs,
    own: OwnCar,
    pair: Encounter,
    meetings: Meetings,
    in_the_way: Lanes,
    abreast: Lanes,
) -> None:
    width, (one, two, three) = load(given.parameters, WIDTH), meetings
    closing = pair.closing_mps / own.brisk_mps
    berth = tactic(given, value.CLOSING_BERTH) * ramp(0.5 * closing) + 2.0 * own.wariness
    per_berth = 1.0 / (width * (0.05 + tactic(given, value.BERTH) / own.boldness + berth))
    per_apart, per_tight = 1.0 / pair.apart_m, 1.0 / (width * (0.1 + closing / _BRISK_PER_WIDTH))
    berth_worth, room_worth = (
        tactic(given, value.BERTH_WORTH),
        tactic(given, value.ROOM_WORTH) / width,
    )
    berth_worth += tactic(given, value.WARY_WORTH) * own.wariness
    side, side_lane = where(pair.aside_m > 0.0, 1.0, -1.0), tactic(given, value.SIDE_LANE)
    side_worth = tactic(given, value.SIDE_WORTH) * ramp(1.5 - 0.5 * closing)
    for choice in range(CHOICES):
        lane = every(choice / EACH_SIDE - 1.0)
        left_m, right_m = _clearances(
            meetings,
            offset_of(lane, one.edges_m),
            offset_of(lane, two.edges_m),
            offset_of(lane, three.edges_m),
        )
        either_m = maximum(left_m, right_m) - pair.needed_m
        held = 0.5 * (ramp(-either_m * per_apart) + ramp(1.0 - either_m * per_tight))
        held += berth_worth * ramp(1.0 - either_m * per_berth)
        own_side_m = where(pair.aside_m > 0.0, left_m, right_m) - pair.needed_m
        squeezed = room_worth * maximum(-own_side_m, 0.0)
        squeezed += berth_worth * ramp(1.0 - own_side_m * per_berth)
        squeezed += side_worth * maximum(side_lane - side * lane, 0.0)
        row = given.shape[rows.FIRST_INPUT] + choice
        store(load(given.signals, row) + in_the_way * held + abreast * squeezed, given.signals, row)


@inlined
def weigh(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, so_far: Verdict) -> Verdict:
    """Add one rival's costs to the lanes, and the rest of what it means to the verdict."""
    length, pair = load(given.parameters, LENGTH), _encounter(given, own, rival)
    in_the_way, abreast = _in_the_way(given, own, rival, pair), _abreast(given, own, rival, pair)
    most_mps, weighty = so_far.most_mps, in_the_way + abreast > 0.0
    following_mps = _following_mps(given, own, rival, pair.gap_m - pair.kept_m)
    limiting = (
        rival.on_road
        & (rival.ahead_m > 0.0)
        & (following_mps < own.speed_mps + 2.0 * own.brisk_mps)
    )
    if bits(weighty | limiting):
        gaining_mps = _gaining_mps(given, own, rival, pair.closing_mps)
        meetings = _meetings(given, own, rival, pair, gaining_mps)
        if bits(limiting):
            safe_mps = _safe_mps(given, own, rival, pair, meetings, gaining_mps)
            most_mps = where(limiting, minimum(safe_mps, most_mps), most_mps)
        if bits(weighty):
            _add_costs(given, own, pair, meetings, in_the_way, abreast)
    nearest = rival.on_road & (rival.ahead_m > -length) & (rival.ahead_m < so_far.nearest_m)
    behind = rival.on_road & (rival.ahead_m <= 0.0)
    beats = where(behind, pair.gap_m / (maximum(rival.speed_mps, 1e-3) * own.beat_s), 1e6)
    return Verdict(
        most_mps,
        where(nearest, rival.ahead_m, so_far.nearest_m),
        where(nearest, rival.drift_mps, so_far.its_drift_mps),
        so_far.threatened | ((beats < _THREAT_BEATS) & (_pace_of(rival) > own.pace + 0.01)),
        so_far.crowded | (abreast > 0.0),
        so_far.hemmed_in
        | (behind & (pair.gap_m < 0.5 * length) & (abs(pair.aside_m) < pair.needed_m)),
        so_far.approached | ((beats < _GIVE_WAY_BEATS) & (rival.speed_mps > 0.5 * own.brisk_mps)),
    )
