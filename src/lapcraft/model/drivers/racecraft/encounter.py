"""A car and one rival: the gap between them, and where they may be side by side."""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    clamp,
    gather,
    load,
    maximum,
    minimum,
    sqrt,
    where,
)
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.model.drivers import ace_rows as rows
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace_rows import LIMIT_BEATS, tactic
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan_table import station_on
from lapcraft.model.drivers.racecraft import tactic_values as value
from lapcraft.model.drivers.racecraft.own_car import OwnCar, ramp
from lapcraft.model.drivers.racecraft.rival_paths import (
    MeetingPlace,
    RivalOnPlan,
    meeting_at,
    soonest_s,
)
from lapcraft.model.drivers.road_lanes import edges_at, offset_of, speed_squared_in

QUEUE_LENGTHS, _TURNING_LENGTHS = 0.3, 2.7
"""The gap that it keeps at any speed, and what it adds to steer round a car that has stopped."""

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


@inlined
def pace_of(rival: RivalOnPlan) -> Lanes:
    return rival.speed_mps / sqrt(rival.planned_squared)


@inlined
def is_crossing(own: OwnCar, rival: RivalOnPlan) -> Lanes:
    """Such a thing is expected to go right across, and is passed slowly in case it turns back."""
    return abs(rival.drift_mps) > abs(rival.speed_mps) + 0.05 * own.brisk_mps


@inlined
def encounter_with(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan) -> Encounter:
    length, width = load(given.parameters, LENGTH), load(given.parameters, WIDTH)
    leads, faster_mps = rival.ahead_m > 0.0, own.speed_mps - rival.speed_mps
    gap_m = abs(rival.ahead_m) - 0.5 * length - rival.half_along_m
    closing_mps = maximum(where(leads, faster_mps, -faster_mps), 0.0)
    apart_m = rival.half_across_m + 0.5 * (width + length * own.askew * ramp(1.0 - gap_m / length))
    stopped = ramp(2.0 - 4.0 * rival.speed_mps / own.brisk_mps) * own.launched
    headway = LIMIT_BEATS + tactic(given, value.HEADWAY) / own.boldness + ramp(1.0 - own.boldness)
    kept_m = maximum(own.speed_mps, 0.0) * (given.table[layout.BEAT] * headway + given.period_s)
    return Encounter(
        gap_m,
        own.place.left_m - rival.left_m,
        closing_mps,
        apart_m,
        apart_m + tactic(given, value.GAP) * width / own.boldness,
        kept_m + length * (QUEUE_LENGTHS + _TURNING_LENGTHS * stopped),
    )


@inlined
def lasting_gain_mps(
    given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, closing_mps: Lanes
) -> Lanes:
    """The part of that speed which will last through a pass. The outside of a bend is longer."""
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
def meetings_with(
    given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, pair: Encounter, gaining_mps: Lanes
) -> Meetings:
    """They meet where the one in front will be, until the other is past it."""
    first_s = soonest_s(pair.gap_m, pair.closing_mps, 0.7 * own.braking_mps2)
    past_m = pair.gap_m + 2.0 * load(given.parameters, LENGTH) + 4.0 * rival.half_along_m
    past_s = past_m / (gaining_mps + 1e-3)
    table, drift_s = given.table, own.beat_s * tactic(given, value.DRIFT)
    between_s = 0.5 * minimum(own.beat_s * tactic(given, value.FORESIGHT), past_s - first_s)
    doubt_mps = tactic(given, value.DOUBT) * load(given.parameters, WIDTH) / own.beat_s
    doubt_mps = where(is_crossing(own, rival), 0.0, doubt_mps * own.wariness)
    drift_s = where(is_crossing(own, rival), 1e6, drift_s)
    front_m = own.place.along_m + maximum(rival.ahead_m, 0.0)
    front_mps = maximum(where(rival.ahead_m > 0.0, rival.speed_mps, own.speed_mps), 0.0)
    return (
        meeting_at(table, rival, front_m, front_mps, first_s, drift_s, doubt_mps),
        meeting_at(table, rival, front_m, front_mps, first_s + between_s, drift_s, doubt_mps),
        meeting_at(table, rival, front_m, front_mps, first_s + 2.0 * between_s, drift_s, doubt_mps),
    )


@inlined
def clearances(
    meetings: Meetings, one_m: Lanes, two_m: Lanes, three_m: Lanes
) -> tuple[Lanes, Lanes]:
    """Between the middles of the rival and a car that is in these places: on its left and right."""
    one, two, three = meetings
    left_m = minimum(one_m - one.leftmost_m, two_m - two.leftmost_m)
    right_m = minimum(one.rightmost_m - one_m, two.rightmost_m - two_m)
    return minimum(left_m, three_m - three.leftmost_m), minimum(
        right_m, three.rightmost_m - three_m
    )
