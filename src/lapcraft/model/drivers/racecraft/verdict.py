"""Weighing each rival in turn."""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    bits,
    load,
    maximum,
    minimum,
    sqrt,
    where,
)
from lapcraft.model.cars.body import LENGTH
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.racecraft.encounter import (
    encounter_with,
    lasting_gain_mps,
    meetings_with,
    pace_of,
)
from lapcraft.model.drivers.racecraft.lane_costs import abreast, add_costs, in_the_way
from lapcraft.model.drivers.racecraft.own_car import OwnCar
from lapcraft.model.drivers.racecraft.rival_paths import (
    RivalOnPlan,
)
from lapcraft.model.drivers.racecraft.safe_speed import following_mps, safe_speed_mps

_THREAT_BEATS, _GIVE_WAY_BEATS = 1.2, 8.0
"""A car that is this near behind is defended against, or is let by during a recovery."""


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
    beaten: Lanes
    """A car alongside is going quicker."""
    hemmed_in: Lanes
    """A car is too close behind for backing up."""
    approached: Lanes
    """A moving car will soon go by."""


@inlined
def weigh(given: DecisionInputs, own: OwnCar, rival: RivalOnPlan, so_far: Verdict) -> Verdict:
    """Add one rival's costs to the lanes, and the rest of what it means to the verdict."""
    length, pair = load(given.parameters, LENGTH), encounter_with(given, own, rival)
    held, beside = in_the_way(given, own, rival, pair), abreast(given, own, rival, pair)
    most_mps, weighty = so_far.most_mps, held + beside > 0.0
    behind_mps = following_mps(given, own, rival, pair.gap_m - pair.kept_m)
    # A run-up may begin further back than a slow car is otherwise limited.
    near = own.squeezing | (behind_mps < own.speed_mps + 2.0 * own.brisk_mps)
    limiting = rival.on_road & (rival.ahead_m > 0.0) & near
    if bits(weighty | limiting):
        gaining_mps = lasting_gain_mps(given, own, rival, pair.closing_mps)
        meetings = meetings_with(given, own, rival, pair, gaining_mps)
        if bits(limiting):
            safe_mps = safe_speed_mps(given, own, rival, pair, meetings, gaining_mps)
            most_mps = where(limiting, minimum(safe_mps, most_mps), most_mps)
        if bits(weighty):
            add_costs(given, own, pair, meetings, held, beside)
    level = abs(rival.ahead_m) < 1.5 * length
    own_pace = own.speed_mps / sqrt(own.planned_squared)
    nearest = rival.on_road & (rival.ahead_m > -length) & (rival.ahead_m < so_far.nearest_m)
    behind = rival.on_road & (rival.ahead_m <= 0.0)
    beats = where(behind, pair.gap_m / (maximum(rival.speed_mps, 1e-3) * own.beat_s), 1e6)
    return Verdict(
        most_mps,
        where(nearest, rival.ahead_m, so_far.nearest_m),
        where(nearest, rival.drift_mps, so_far.its_drift_mps),
        so_far.threatened | ((beats < _THREAT_BEATS) & (pace_of(rival) > own.pace + 0.01)),
        so_far.crowded | (beside > 0.0),
        so_far.beaten | ((beside > 0.0) & level & (pace_of(rival) > own_pace)),
        so_far.hemmed_in
        | (behind & (pair.gap_m < 0.5 * length) & (abs(pair.aside_m) < pair.needed_m)),
        so_far.approached | ((beats < _GIVE_WAY_BEATS) & (rival.speed_mps > 0.5 * own.brisk_mps)),
    )
