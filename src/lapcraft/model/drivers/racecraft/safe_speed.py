"""The speed that is safe behind a rival."""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    clamp,
    load,
    maximum,
    minimum,
    sqrt,
    where,
)
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.model.drivers import ace_rows as rows
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace_rows import tactic
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.racecraft import tactic_values as value
from lapcraft.model.drivers.racecraft.encounter import (
    QUEUE_LENGTHS,
    Encounter,
    Meetings,
    clearances,
    is_crossing,
)
from lapcraft.model.drivers.racecraft.lane_change import NO_LIMIT_MPS, STEEPEST
from lapcraft.model.drivers.racecraft.own_car import OwnCar, ramp
from lapcraft.model.drivers.racecraft.rival_paths import (
    MeetingPlace,
    RivalOnPlan,
)
from lapcraft.model.drivers.road_lanes import offset_of

_OPENING_BRAKING = 0.75
_CROSSING_WIDTHS = 0.3
_SURE_SLOPE = 0.7 * STEEPEST
"""It counts on moving this far across the road for each metre along it."""


@inlined
def following_mps(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, gap_m: Lanes) -> Lanes:
    """The speed from which the car can slow to the rival's within a gap, even if that brakes fully.

    Where the plan itself slows between the two, the car counts on the plan's braking.
    """
    spare = tactic(given, value.SPARE_BRAKING) * where(own.opening, _OPENING_BRAKING, 1.0)
    planned = own.pace * own.pace * maximum(own.planned_squared - rival.planned_squared, 0.0)
    planned *= (1.0 - spare) * ramp(gap_m / maximum(rival.ahead_m, 1e-6))
    spare *= 1.0 - tactic(given, value.BEND_DOUBT) * rival.grip_used
    squared = rival.speed_mps * abs(rival.speed_mps) + 2.0 * spare * own.braking_mps2 * gap_m
    squared += planned
    return where(squared > 0.0, 1.0, -1.0) * sqrt(abs(squared))


@inlined
def _on_course_m(given: DecisionInputs, own: OwnCar, meeting: MeetingPlace, gap_m: Lanes) -> Lanes:
    """Where the car will be at a meeting, with a part of the move that it has yet to make."""
    now_m = offset_of(own.lane, meeting.edges_m) + own.astray_m
    to_go_m = offset_of(load(given.memory, rows.WANTED_LANE), meeting.edges_m) - now_m
    onwards_m = maximum(gap_m + meeting.onwards_m, 0.0)
    moving_s = onwards_m / maximum(own.speed_mps, 1e-3) - own.beat_s
    able_mps, across_mps = load(given.memory, rows.ABLE_MPS), load(given.memory, rows.ACROSS_MPS)
    across_mps = (
        where(to_go_m > 0.0, across_mps, -across_mps)
        * own.beat_s
        / (own.beat_s + maximum(moving_s, 0.0))
    )
    across_mps = tactic(given, value.TRUST) * maximum(able_mps + 0.5 * across_mps, 0.0)
    reach_m = clamp(across_mps * moving_s, 0.0, _SURE_SLOPE * onwards_m)
    return now_m + clamp(to_go_m, -reach_m, reach_m)


@inlined
def safe_speed_mps(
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
    left_m, right_m = clearances(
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

    overlap_m = maximum(QUEUE_LENGTHS * length - pair.gap_m, 0.0)
    kept_m = where(waited, maximum(pair.kept_m, run_up_m + length), pair.kept_m)
    most_mps = following_mps(given, own, rival, pair.gap_m - kept_m)
    most_mps -= overlap_m / (given.table[layout.BEAT] * tactic(given, value.BACK_OUT))
    spare_m = where(is_crossing(own, rival), minimum(spare_m, _CROSSING_WIDTHS * width), spare_m)
    passing_mps = own.brisk_mps * (
        0.3 + tactic(given, value.DARING) * maximum(spare_m, 0.0) / width
    )
    most_mps += lifted * maximum(maximum(rival.speed_mps, 0.0) + passing_mps - most_mps, 0.0)

    # Beside the rival, it goes on if that will part them sooner than dropping back would.
    closing_mps, braking = pair.closing_mps, tactic(given, value.COMMITMENT) * own.braking_mps2
    back_s = (closing_mps + sqrt(closing_mps * closing_mps + 2.0 * braking * overlap_m)) / braking
    committed = pair.gap_m + length + 2.0 * rival.half_along_m < back_s * gaining_mps
    committed &= (abs(pair.aside_m) > pair.apart_m) & (pair.gap_m < 0.3 * closing_mps * own.beat_s)
    return where(committed, NO_LIMIT_MPS, most_mps)
