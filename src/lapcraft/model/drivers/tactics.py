"""`ace`'s tactics: which lane to take among rivals, and how fast it is safe to go.

Each rival adds to the cost of some lanes, by how near they would pass it, and sets a speed from
which the car could stop behind it. That limit lifts as the car's own path clears the rival's. The
car moves steadily to the cheapest lane. Following, passing, leaving room, going round a stopped
car and queueing all come from those two rules.
"""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined, routine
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
    update,
    where,
)
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import BRAKE, LENGTH, WIDTH
from lapcraft.model.drivers import ace_rows as rows
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers import tactic_values as value
from lapcraft.model.drivers.ace_rows import dial, tactic
from lapcraft.model.drivers.dials import AGGRESSION, CATCH_UP, PACE
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan_table import PlanPosition, locate, station_on
from lapcraft.model.drivers.rival_paths import Meeting, Rival, locate_rival, meeting_at, soonest_s
from lapcraft.model.drivers.road_lanes import (
    curvature_in,
    edge_beside,
    edges_at,
    lane_of,
    offset_of,
    speed_squared_in,
)
from lapcraft.model.drivers.temperament import LATE_BRAKE, catch_up, see_corner
from lapcraft.model.sensors.nearby import FIRST_RIVAL, NEARNESS, RIVAL_SIZE

EACH_SIDE = 6
CHOICES = 2 * EACH_SIDE + 1
"""The lanes that it chooses among. Their costs are kept where the reflexes' inputs go next."""
_NO_LIMIT_MPS = 1e6
_LAUNCH_BEATS = 5.0
"""From a standing start it keeps to its lane for this long."""
_STEEPEST = 0.22
"""The most that it moves across the road for each metre along it."""
_QUEUE_LENGTHS, _TURNING_LENGTHS = 0.3, 2.7
"""The gap that it keeps at any speed, and what it adds to steer round a car that has stopped."""
_ROOM_WORTH = 4.0


class Own(NamedTuple):
    """The cars that are deciding."""

    place: PlanPosition
    speed_mps: Lanes
    planned_squared: Lanes
    """The racing line's speed² here."""
    pace: Lanes
    lane: Lanes
    astray_m: Lanes
    """To the left of that lane."""
    half_across_m: Lanes
    launched: Lanes
    """From 0 on the grid to 1 once it is racing."""
    boldness: Lanes
    """Gaps are divided by this."""
    braking_mps2: Lanes
    """The most that it has."""


class Verdict(NamedTuple):
    """What the rivals so far mean for the cars, besides the costs of lanes."""

    most_mps: Lanes
    threatened: Lanes
    """A quicker car is close behind, and has yet to pull out."""
    crowded: Lanes
    """A car is alongside, or has pulled out to be."""
    hemmed_in: Lanes
    """A car is too close behind for backing up."""
    approached: Lanes
    """A moving car will soon go by."""


@inlined
def _ramp(x: Lanes) -> Lanes:
    return clamp(x, 0.0, 1.0)


@inlined
def _following_mps(given: DecisionInputs, own: Own, rival: Rival, gap_m: Lanes) -> Lanes:
    """The speed from which the car can slow to the rival's within a gap, even if that brakes fully.

    Where the plan itself slows between the two, the car counts on the plan's braking.
    """
    spare = tactic(given, value.SPARE_BRAKING)
    planned = own.pace * own.pace * maximum(own.planned_squared - rival.planned_squared, 0.0)
    planned *= (1.0 - spare) * _ramp(gap_m / maximum(rival.ahead_m, 1e-6))
    squared = rival.speed_mps * abs(rival.speed_mps) + 2.0 * spare * own.braking_mps2 * gap_m
    squared += planned
    return where(squared > 0.0, 1.0, -1.0) * sqrt(abs(squared))


@inlined
def _clearances(meeting: Meeting, left_m: Lanes) -> tuple[Lanes, Lanes]:
    """Between the two cars' middles, for passing on the left and on the right."""
    return left_m - meeting.leftmost_m, meeting.rightmost_m - left_m


@inlined
def _clearance_on_course(
    given: DecisionInputs, own: Own, meeting: Meeting, in_s: Lanes, onwards_m: Lanes
) -> tuple[Lanes, Lanes]:
    """The same for the car as it is going, with a part of the move that it has yet to make."""
    beat_s, now_m = given.table[layout.BEAT], offset_of(own.lane, meeting.edges_m) + own.astray_m
    to_go_m = offset_of(load(given.memory, rows.WANTED_LANE), meeting.edges_m) - now_m
    across_mps = 0.5 * tactic(given, value.ACROSS) * load(given.parameters, WIDTH) / beat_s
    moving_s = maximum(in_s, onwards_m / maximum(own.speed_mps, 1e-3)) - beat_s
    reach_m = clamp(across_mps * moving_s, 0.0, _STEEPEST * maximum(onwards_m, 0.0))
    return _clearances(meeting, now_m + clamp(to_go_m, -reach_m, reach_m))


@routine
def _weigh(given: DecisionInputs, own: Own, rival: Rival, so_far: Verdict) -> Verdict:
    """Add one rival's costs to the lanes."""
    table, beat_s, speed = given.table, given.table[layout.BEAT], own.speed_mps
    length, width = load(given.parameters, LENGTH), load(given.parameters, WIDTH)
    leads, usual_mps = rival.ahead_m > 0.0, table[layout.GRIP] * beat_s
    gap_m = abs(rival.ahead_m) - 0.5 * length - rival.half_along_m
    closing_mps = where(leads, speed - rival.speed_mps, rival.speed_mps - speed)
    apart_m = own.half_across_m + rival.half_across_m
    needed_m = apart_m + tactic(given, value.GAP) * width / own.boldness

    # They meet where the one in front will be.
    first_s = soonest_s(gap_m, closing_mps, 0.7 * own.braking_mps2)
    between_s, drift_s = (
        0.5 * beat_s * tactic(given, value.FORESIGHT),
        beat_s * tactic(given, value.DRIFT),
    )
    middle_s, last_s = first_s + between_s, first_s + 2.0 * between_s
    front_m = own.place.along_m + maximum(rival.ahead_m, 0.0)
    front_mps = maximum(where(leads, rival.speed_mps, speed), 0.0)
    one = meeting_at(table, rival, front_m + front_mps * first_s, minimum(first_s, drift_s))
    two = meeting_at(table, rival, front_m + front_mps * middle_s, minimum(middle_s, drift_s))
    three = meeting_at(table, rival, front_m + front_mps * last_s, minimum(last_s, drift_s))

    stopped = _ramp(2.0 - 4.0 * rival.speed_mps / usual_mps) * own.launched
    kept_m = length * (_QUEUE_LENGTHS + _TURNING_LENGTHS * stopped)
    kept_m += maximum(speed, 0.0) * beat_s * tactic(given, value.HEADWAY) / own.boldness
    onwards_m = gap_m + front_mps * first_s
    left_1, right_1 = _clearance_on_course(given, own, one, first_s, onwards_m)
    onwards_m += front_mps * between_s
    left_2, right_2 = _clearance_on_course(given, own, two, middle_s, onwards_m)
    onwards_m += front_mps * between_s
    left_3, right_3 = _clearance_on_course(given, own, three, last_s, onwards_m)
    clear_m = maximum(
        minimum(minimum(left_1, left_2), left_3), minimum(minimum(right_1, right_2), right_3)
    )
    clear = _ramp((clear_m - apart_m) / (needed_m - apart_m + 0.05 * width))
    most_mps = _following_mps(given, own, rival, gap_m - kept_m)
    passing_mps = maximum(rival.speed_mps, 0.0) + usual_mps * maximum(
        0.3 + 20.0 * (clear_m - needed_m) / width, 0.3
    )
    most_mps += clear * maximum(passing_mps - most_mps, 0.0)

    # A car that holds this one up is worth passing, on either side.
    its_pace = rival.speed_mps / sqrt(rival.planned_squared)
    early_m = length * tactic(given, value.ATTACK_LENGTHS) * own.boldness
    early_m += maximum(closing_mps, 0.0) * beat_s * tactic(given, value.ATTACK_BEATS)
    held_mps = speed - _following_mps(given, own, rival, gap_m - kept_m - early_m)
    in_the_way = _ramp(held_mps / (0.1 * usual_mps)) * _ramp((own.pace - its_pace) / 0.03)
    in_the_way = where(rival.on_road & leads, in_the_way * own.launched, 0.0)

    # Once they are side by side, or one has pulled out, each keeps to its side.
    aside_m = own.place.left_m - rival.left_m
    near_m = length * where(leads, 0.3, tactic(given, value.COURTESY_LENGTHS) / own.boldness)
    near_m += (
        maximum(closing_mps, 0.0) * beat_s * where(leads, 1.0, tactic(given, value.COURTESY_BEATS))
    )
    near = where(rival.on_road, _ramp(2.0 - 2.0 * gap_m / (near_m + 0.1 * length)), 0.0)
    abreast = near * _ramp(2.5 * abs(aside_m) / apart_m - 0.75)
    berth = tactic(given, value.CLOSING_BERTH) * _ramp(0.5 * closing_mps / usual_mps)
    berth_m = width * (tactic(given, value.BERTH) / own.boldness + berth) + 0.05 * width

    if bits(in_the_way + abreast > 0.0):
        for choice in range(CHOICES):
            lane = every(choice / EACH_SIDE - 1.0)
            left_1, right_1 = _clearances(one, offset_of(lane, one.edges_m))
            left_2, right_2 = _clearances(two, offset_of(lane, two.edges_m))
            left_3, right_3 = _clearances(three, offset_of(lane, three.edges_m))
            left_m = minimum(minimum(left_1, left_2), left_3) - needed_m
            right_m = minimum(minimum(right_1, right_2), right_3) - needed_m
            either_m, own_side_m = maximum(left_m, right_m), where(aside_m > 0.0, left_m, right_m)
            cost = in_the_way * (_ramp(-either_m / apart_m) + 0.5 * _ramp(1.0 - either_m / berth_m))
            room = _ROOM_WORTH * maximum(-own_side_m / width, 0.0)
            cost += abreast * (room + 0.5 * _ramp(1.0 - own_side_m / berth_m))
            row = given.shape[rows.FIRST_INPUT] + choice
            store(load(given.signals, row) + cost, given.signals, row)

    behind = rival.on_road & ~leads
    passes_s = gap_m / maximum(abs(rival.speed_mps), 1e-3)
    return Verdict(
        where(rival.on_road & leads, minimum(most_mps, so_far.most_mps), so_far.most_mps),
        so_far.threatened | (behind & (passes_s < 2.0 * beat_s) & (its_pace > own.pace + 0.01)),
        so_far.crowded | (abreast > 0.0),
        so_far.hemmed_in | (behind & (gap_m < 0.5 * length) & (abs(aside_m) < needed_m)),
        so_far.approached
        | (behind & (passes_s < 8.0 * beat_s) & (rival.speed_mps > 0.5 * usual_mps)),
    )


@inlined
def _own(given: DecisionInputs, place: PlanPosition, due: Lanes, company: Lanes) -> Own:
    """A car that is out of its lane, as on a grid or after a spin, takes the one that it is in."""
    table, memory, width = given.table, given.memory, load(given.parameters, WIDTH)
    edges_m, lane = edges_at(table, place.station), load(memory, rows.LANE)
    speed, raced_s = load(given.cars.speed_mps), load(memory, rows.RACED_S)
    astray_m = place.left_m - offset_of(lane, edges_m)
    slack_m = where(raced_s > 0.0, 0.6 * width, 0.0)
    actual = lane_of(place.left_m - clamp(astray_m, -slack_m, slack_m), edges_m, 0.1 * width)
    lane = where(company & (abs(astray_m) > slack_m), clamp(actual, -1.0, 1.0), lane)
    update(due & (raced_s == 0.0), lane, memory, rows.WANTED_LANE)
    launch_s = _LAUNCH_BEATS * table[layout.BEAT]
    rolling = (raced_s == 0.0) & (speed > table[layout.GRIP] * table[layout.BEAT])
    raced_s = minimum(where(rolling, 2.0 * launch_s, raced_s) + given.period_s, 2.0 * launch_s)
    update(due, raced_s, memory, rows.RACED_S)
    askew = minimum(abs(place.sine - lane * edge_beside(table, place.station, lane)[1]), 1.0)
    return Own(
        place,
        speed,
        gather(table, place.station + layout.SPEED_SQUARED),
        dial(given, PACE) * (1.0 + load(memory, rows.EASED)),
        lane,
        place.left_m - offset_of(lane, edges_m),
        0.5 * (width + load(given.parameters, LENGTH) * askew),
        _ramp(raced_s / launch_s - 1.0),
        0.6 + 0.8 * dial(given, AGGRESSION),
        minimum(load(given.parameters, BRAKE), table[layout.BRAKING]),
    )


@inlined
def _cheapest_lane(given: DecisionInputs, home: Lanes) -> Lanes:
    last, first = load(given.memory, rows.WANTED_LANE), given.shape[rows.FIRST_INPUT]
    worth, change_cost = tactic(given, value.LINE_WORTH), tactic(given, value.CHANGE_COST)
    best, least, free = last, every(1e30), every(0.0)
    for choice in range(CHOICES):
        lane, cost = choice / EACH_SIDE - 1.0, load(given.signals, first + choice)
        free = maximum(cost, free)
        change = abs(lane - last)
        cost += worth * abs(lane - home) + change_cost * minimum(change * EACH_SIDE, 1.0 + change)
        best, least = where(cost < least, lane, best), minimum(cost, least)
    return where(free > 0.0, best, home)


@inlined
def _move_across(given: DecisionInputs, own: Own, wanted: Lanes, due: Lanes) -> Lanes:
    """Move the car's lane towards the one that it wants. Gives the speed that suits that one."""
    table, memory, beat_s = given.table, given.memory, given.table[layout.BEAT]
    width, speed, place = load(given.parameters, WIDTH), maximum(own.speed_mps, 0.0), own.place
    ahead = station_on(table, place.along_m + speed * beat_s)
    here_m, there_m = edges_at(table, place.station), edges_at(table, ahead)
    edges_m = (
        maximum(maximum(here_m[0], there_m[0]), 0.7 * width),
        maximum(maximum(here_m[1], there_m[1]), 0.7 * width),
    )
    curvature = curvature_in(table, ahead, own.lane, gather(table, ahead + layout.CURVATURE))
    used = maximum(abs(curvature) * speed, abs(load(given.cars.yaw_rate_radps))) * speed
    spare = clamp(1.5 - 1.5 * used / table[layout.GRIP], 0.3, 1.0)
    most_mps2 = spare * tactic(given, value.SWERVE) * table[layout.GRIP]
    now_m = offset_of(own.lane, edges_m)
    to_go_m = offset_of(wanted, edges_m) - now_m
    most_mps = minimum(tactic(given, value.ACROSS) * width / beat_s, _STEEPEST * speed)
    most_mps = minimum(most_mps, sqrt(most_mps2 * abs(to_go_m)))
    across = load(memory, rows.ACROSS_MPS)
    change = clamp(2.0 * to_go_m / beat_s, -most_mps, most_mps) - across
    across += clamp(change, -most_mps2 * given.period_s, most_mps2 * given.period_s)
    now_m += across * given.period_s
    side_m = where(now_m < 0.0, edges_m[1], edges_m[0])
    there = (abs(to_go_m) < 0.005 * width) & (abs(across) < 0.05 * width / beat_s)
    across = where(there | (abs(now_m) > side_m), 0.0, across)
    update(due, wanted, memory, rows.WANTED_LANE)
    update(due, across, memory, rows.ACROSS_MPS)
    update(due, where(there, wanted, clamp(now_m / side_m, -1.0, 1.0)), memory, rows.LANE)
    update(due, across / side_m, memory, rows.LANE_RATE)

    # It slows for the lane that it will be in by then.
    soon_m = now_m + clamp(to_go_m, -3.0 * most_mps * beat_s, 3.0 * most_mps * beat_s)
    soon = clamp(soon_m / where(soon_m < 0.0, edges_m[1], edges_m[0]), -1.0, 1.0)
    squared = speed_squared_in(table, ahead, soon, gather(table, ahead + layout.SPEED_SQUARED))
    return where(there, _NO_LIMIT_MPS, sqrt(squared + own.braking_mps2 * speed * beat_s))


@routine
def _race(given: DecisionInputs, place: PlanPosition, due: Lanes, company: Lanes) -> None:
    table, memory, beat_s = given.table, given.memory, given.table[layout.BEAT]
    own, nobody = _own(given, place, due, company), due & ~due
    for choice in range(CHOICES):
        store(0.0, given.signals, given.shape[rows.FIRST_INPUT] + choice)
    verdict = Verdict(every(_NO_LIMIT_MPS), nobody, nobody, nobody, nobody)
    for first in range(FIRST_RIVAL, len(given.rivals), RIVAL_SIZE):
        if not bits(company & (load(given.rivals, first + NEARNESS) > 0.0)):
            break
        verdict = _weigh(given, own, locate_rival(given, first, place, company), verdict)

    to_apex = see_corner(given, place, due)
    inside = clamp(to_apex, -1.0, 1.0)
    apex_beats = abs(to_apex) * table[layout.SPACING] / (maximum(own.speed_mps, 1e-3) * beat_s)
    defends = due & verdict.threatened & ~verdict.crowded & (apex_beats > 6.0) & (apex_beats < 12.0)
    update(
        defends & (load(memory, rows.DEFENCE) == 0.0),
        inside * _ramp(dial(given, AGGRESSION) - 0.15),
        memory,
        rows.DEFENCE,
    )
    home = clamp(tactic(given, value.LANE) + load(memory, rows.DEFENCE), -1.0, 1.0)
    mistake = load(memory, rows.MISTAKE)
    late, erring = mistake == LATE_BRAKE, (mistake > 0.0) & (apex_beats < 6.0)
    home = where(erring, -inside * where(late, 0.5, 1.0), home)
    home = where(company & (own.launched == 0.0), load(memory, rows.WANTED_LANE), home)

    lane_mps = _move_across(given, own, _cheapest_lane(given, home), due)
    unrehearsed = _ramp(4.0 * abs(own.lane) + 4.0 * beat_s * abs(load(memory, rows.LANE_RATE)))
    pace = own.pace * (1.0 - unrehearsed * tactic(given, value.CAUTION))
    too_deep = erring & late & (apex_beats < 2.5)
    slowed_mps = where(too_deep, 0.7 * sqrt(own.planned_squared), lane_mps) * pace
    pace = where(erring & late & ~too_deep, maximum(minimum(1.15 * pace, 0.97), pace), pace)
    update(due, pace / dial(given, PACE) - 1.0, memory, rows.MORE_SPEED)

    # It backs away from a car that it has stopped too near to steer round.
    crawl_mps = 0.15 * load(given.parameters, LENGTH) / beat_s
    most_mps = minimum(verdict.most_mps, slowed_mps)
    stopped = (most_mps < crawl_mps) & (own.speed_mps < crawl_mps)
    stopped_s = where(stopped, load(memory, rows.STOPPED_S) + given.period_s, 0.0)
    backs = (stopped_s > 3.0 * beat_s) & ~verdict.hemmed_in
    update(due, stopped_s, memory, rows.STOPPED_S)
    update(due, maximum(most_mps, where(backs, -2.0 * crawl_mps, 0.0)), memory, rows.MOST_MPS)
    update(due, where(most_mps < 0.1 * _NO_LIMIT_MPS, 1.0, 0.0), memory, rows.LIMITED)
    update(due, where(verdict.approached, 1.0, 0.0), memory, rows.GIVING_WAY)


@Stage
def choose_tactics(given: DecisionInputs) -> None:
    """For the cars that are deciding, and for those that are being recovered."""
    due = given.due | (abs(load(given.cars.leg)) > 0.0)
    place, _ = locate(given, due)
    company = due & (load(given.rivals, FIRST_RIVAL + NEARNESS) > 0.0)
    company &= tactic(given, value.SEES_RIVALS) > 0.5
    if bits(dial(given, CATCH_UP) + abs(load(given.memory, rows.EASED)) > 0.0):
        catch_up(given, place.along_m, due)
    _race(given, place, due, company)
