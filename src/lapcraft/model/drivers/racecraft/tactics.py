"""`ace`'s tactics: which lane to take among rivals, and how fast it is safe to go.

Each rival adds to the cost of some lanes, by how near they would pass it, and sets a speed from
which the car could stop behind it. That limit lifts as the car's own course clears the rival's.
The car moves steadily to the cheapest lane. Following, passing, leaving room, going round a
stopped car and queueing all come from those two rules. Defence and mistakes move its *home*, which
is the lane that it takes when it is free to.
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
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import DRIVE, LENGTH
from lapcraft.model.drivers import ace_rows as rows
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace_rows import dial, tactic
from lapcraft.model.drivers.dials import AGGRESSION, CATCH_UP, PACE
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan_table import locate
from lapcraft.model.drivers.racecraft import tactic_values as value
from lapcraft.model.drivers.racecraft.lane_change import NO_LIMIT_MPS, change_lane
from lapcraft.model.drivers.racecraft.own_car import (
    CHOICES,
    EACH_SIDE,
    OwnCar,
    lane_choice,
    own_car,
    ramp,
)
from lapcraft.model.drivers.racecraft.rival_paths import locate_rival
from lapcraft.model.drivers.racecraft.temperament import LATE_BRAKE, catch_up, see_corner
from lapcraft.model.drivers.racecraft.verdict import Verdict, weigh
from lapcraft.model.sensors.nearby import FIRST_RIVAL, NEARNESS, RIVAL_SIZE

_DEFENDS_FROM, _DEFENDS_TO, _ERRS_FROM, _TOO_DEEP_FROM = 8.0, 4.0, 4.0, 1.6
"""In beats before an apex."""
_RELEASE = 0.3
"""A limit on its speed lifts no faster than its drive and this share of its brakes, so that the
pedal is steady."""
_OPENING_CAUTION = 0.05
_WARY_BEATS = 8.0
"""It judges how much the car ahead weaves over about this long."""
_LATE_PACE, _MOST_LATE_PACE, _TOO_DEEP_SPEED = 1.15, 0.97, 0.7
"""A late brake comes from going so much faster, though never beyond the car's grip. The car then
runs wide, and slows to this share of its speed."""


@inlined
def _weigh_rivals(given: DecisionInputs, own: OwnCar, company: Lanes) -> Verdict:
    for choice in range(CHOICES):
        store(0.0, given.signals, given.shape[rows.FIRST_INPUT] + choice)
    no = company & ~company
    verdict = Verdict(every(NO_LIMIT_MPS), every(1e30), every(0.0), no, no, no, no, no)
    for first in range(FIRST_RIVAL, len(given.rivals), RIVAL_SIZE):
        if not bits(company & (load(given.rivals, first + NEARNESS) > 0.0)):
            break
        verdict = weigh(given, own, locate_rival(given, first, own.place, company), verdict)
    return verdict


@inlined
def _cheapest_lane(given: DecisionInputs, own: OwnCar, home: Lanes, due: Lanes) -> Lanes:
    last, first = load(given.memory, rows.WANTED_LANE), given.shape[rows.FIRST_INPUT]
    worth, change_cost = tactic(given, value.LINE_WORTH), tactic(given, value.CHANGE_COST)
    worth, change_cost = where(own.squeezing, 0.02, worth), where(own.squeezing, 0.01, change_cost)
    best, least, dearest = last, every(1e30), every(0.0)
    for choice in range(CHOICES):
        lane, cost = lane_choice(own, choice), load(given.signals, first + choice)
        dearest, change = maximum(cost, dearest), abs(lane - last)
        cost += worth * abs(lane - home) + change_cost * minimum(change * EACH_SIDE, 1.0 + change)
        best, least = where(cost < least, lane, best), minimum(cost, least)
    update(due, where(own.squeezing & (dearest > 0.0), 1.0, 0.0), given.memory, rows.SQUEEZING)
    return where(dearest > 0.0, best, home)


@inlined
def _defence(given: DecisionInputs, may: Lanes, inside: Lanes, apex_beats: Lanes) -> Lanes:
    """One move towards the inside before a corner, which it holds until the apex."""
    may &= (apex_beats < _DEFENDS_FROM) & (apex_beats > _DEFENDS_TO)
    lane = inside * ramp(dial(given, AGGRESSION) - 0.15)
    update(may & (load(given.memory, rows.DEFENCE) == 0.0), lane, given.memory, rows.DEFENCE)
    return load(given.memory, rows.DEFENCE)


@inlined
def _limit_speed(
    given: DecisionInputs, own: OwnCar, most_mps: Lanes, may_back: Lanes, due: Lanes
) -> None:
    """It backs away from a car that it has stopped too near to steer round."""
    memory, crawl_mps = (
        given.memory,
        0.15 * load(given.parameters, LENGTH) / given.table[layout.BEAT],
    )
    rising_mps = (load(given.parameters, DRIVE) + _RELEASE * own.braking_mps2) * given.period_s
    braking_mps = own.speed_mps - rows.LIMIT_BEATS * own.brisk_mps
    released_mps = maximum(load(memory, rows.MOST_MPS), braking_mps) + rising_mps
    most_mps = minimum(
        most_mps, where(load(memory, rows.LIMITED) > 0.0, released_mps, NO_LIMIT_MPS)
    )
    stopped = (most_mps < crawl_mps) & (own.speed_mps < crawl_mps)
    stopped_s = where(stopped, load(memory, rows.STOPPED_S) + given.period_s, 0.0)
    least_mps = where(may_back & (stopped_s > 3.0 * own.beat_s), -2.0 * crawl_mps, 0.0)
    update(due, stopped_s, memory, rows.STOPPED_S)
    update(due, maximum(most_mps, least_mps), memory, rows.MOST_MPS)
    update(
        due,
        where(most_mps < maximum(own.speed_mps, 0.0) + own.brisk_mps, 1.0, 0.0),
        memory,
        rows.LIMITED,
    )


@Stage
def choose_tactics(given: DecisionInputs) -> None:
    """For the cars that are deciding, and for those that are being recovered."""
    recovering = abs(load(given.cars.leg)) + load(given.cars.rejoining) > 0.0
    memory, due = given.memory, given.due | recovering
    place, _ = locate(given, due)
    if bits(dial(given, CATCH_UP) + abs(load(memory, rows.EASED)) > 0.0):
        catch_up(given, place.along_m, due)
    company = due & (load(given.rivals, FIRST_RIVAL + NEARNESS) > 0.0)
    company &= tactic(given, value.SEES_RIVALS) > 0.5
    own = own_car(given, place, due, company)
    verdict = _weigh_rivals(given, own, company)
    update(due, where(verdict.approached, 1.0, 0.0), memory, rows.GIVING_WAY)
    weaving = load(memory, rows.WEAVING_MPS)
    weaving += (abs(verdict.its_drift_mps) - weaving) * given.period_s / (_WARY_BEATS * own.beat_s)
    update(due, weaving, memory, rows.WEAVING_MPS)

    to_apex = see_corner(given, place, due)
    inside, apex_m = clamp(to_apex, -1.0, 1.0), abs(to_apex) * given.table[layout.SPACING]
    apex_beats = where(apex_m > 0.0, apex_m / (maximum(own.speed_mps, 1e-3) * own.beat_s), 1e6)
    home = _defence(given, due & verdict.threatened & ~verdict.crowded, inside, apex_beats)
    home = clamp(home + tactic(given, value.LANE), -1.0, 1.0)
    erring = (load(memory, rows.MISTAKE) > 0.0) & (apex_beats < _ERRS_FROM)
    late = erring & (load(memory, rows.MISTAKE) == LATE_BRAKE)
    home = where(erring, -inside * where(late, 0.5, 1.0), home)
    home = where(company & (own.launched == 0.0), load(memory, rows.WANTED_LANE), home)
    lane_mps = change_lane(given, own, _cheapest_lane(given, own, home, due), due)

    off_line = abs(own.lane) + own.beat_s * abs(load(memory, rows.LANE_RATE))
    caution = tactic(given, value.CAUTION) + where(own.opening & company, _OPENING_CAUTION, 0.0)
    pace = own.pace * (1.0 - ramp(4.0 * off_line) * caution)
    pace *= 1.0 - where(verdict.beaten, tactic(given, value.CONCESSION) / own.boldness, 0.0)
    too_deep = late & (apex_beats < _TOO_DEEP_FROM)
    slowed_mps = pace * where(too_deep, _TOO_DEEP_SPEED * sqrt(own.planned_squared), lane_mps)
    pace = where(late & ~too_deep, maximum(minimum(_LATE_PACE * pace, _MOST_LATE_PACE), pace), pace)
    update(due, pace / dial(given, PACE) - 1.0, memory, rows.MORE_SPEED)
    _limit_speed(given, own, minimum(verdict.most_mps, slowed_mps), ~verdict.hemmed_in, due)
