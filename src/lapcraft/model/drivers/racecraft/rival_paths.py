"""Where a rival is on a car's plan, and where it may be when the two meet.

Nothing is assumed of who drives it. It may keep to its lane, or go on across the road as it is.
"""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    clamp,
    gather,
    load,
    maximum,
    minimum,
    rounded,
    sqrt,
    where,
)
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan_table import BodyPose, PlanPosition, slide_to, station_on
from lapcraft.model.drivers.road_lanes import edge_beside, edges_at, lane_of, offset_of
from lapcraft.model.sensors import nearby

_BLUR = 0.5
"""Of the rival's width. It is taken to be on the racing line where lanes are nearer than this."""


class RivalOnPlan(NamedTuple):
    """As the plan sees it."""

    on_road: Lanes
    ahead_m: Lanes
    """Between the two cars' middles."""
    left_m: Lanes
    lane: Lanes
    astray_m: Lanes
    """To the left of that lane."""
    speed_mps: Lanes
    drift_mps: Lanes
    """To the left, across its lane."""
    half_along_m: Lanes
    half_across_m: Lanes
    planned_squared: Lanes
    """The racing line's speed² where it is."""
    grip_used: Lanes
    """By the bend there, from 0 to 1."""


class MeetingPlace(NamedTuple):
    """The road where two cars may be side by side, and what the rival may cover of it."""

    onwards_m: Lanes
    """From the car in front."""
    edges_m: tuple[Lanes, Lanes]
    rightmost_m: Lanes
    """Of the rival's middle."""
    leftmost_m: Lanes


@inlined
def locate_rival(
    given: DecisionInputs, first: int, own: PlanPosition, wanted: Lanes
) -> RivalOnPlan:
    """The one whose rows of the list begin at `first`."""
    table, rivals = given.table, given.rivals
    listed = wanted & (load(rivals, first + nearby.NEARNESS) > 0.0)
    x, y = load(rivals, first + nearby.X), load(rivals, first + nearby.Y)
    cosine, sine = load(rivals, first + nearby.COSINE), load(rivals, first + nearby.SINE)
    guess_m = own.along_m + where(listed, load(rivals, first + nearby.AHEAD_M), 0.0)
    place, gap_m = slide_to(table, BodyPose(x, y, cosine, sine), guess_m, listed)
    ahead_m, lap_m = place.along_m - own.along_m, table[layout.COUNT] * table[layout.SPACING]
    ahead_m -= rounded(ahead_m / lap_m) * (lap_m * table[layout.CLOSED])

    by_x, by_y = load(rivals, first + nearby.VELOCITY_X), load(rivals, first + nearby.VELOCITY_Y)
    forwards, sideways = by_x * cosine + by_y * sine, by_y * cosine - by_x * sine
    speed = forwards * place.cosine - sideways * place.sine
    half_length = load(rivals, first + nearby.HALF_LENGTH)
    half_width = load(rivals, first + nearby.HALF_WIDTH)
    edges_m = edges_at(table, place.station)
    lane = clamp(lane_of(place.left_m, edges_m, 2.0 * _BLUR * half_width), -1.0, 1.0)
    slope = lane * edge_beside(table, place.station, lane)[1]
    drift = forwards * place.sine + sideways * place.cosine - slope * speed
    askew = minimum(abs(place.sine - slope * place.cosine), 1.0)
    half_across_m = half_width * abs(place.cosine) + half_length * askew

    room_m = gather(table, place.station + layout.RIGHT)
    room_m = where(place.left_m > 0.0, gather(table, place.station + layout.LEFT), room_m)
    entering_m = maximum(where(place.left_m > 0.0, -drift, drift), 0.0) * (4.0 * table[layout.BEAT])
    on_road = listed & (abs(place.left_m) < room_m + half_across_m + entering_m)
    return RivalOnPlan(
        on_road & (gap_m < 3.0 * table[layout.SPACING]),
        ahead_m,
        place.left_m,
        lane,
        place.left_m - offset_of(lane, edges_m),
        speed,
        drift,
        half_length * abs(place.cosine) + half_width * abs(place.sine),
        half_across_m,
        gather(table, place.station + layout.SPEED_SQUARED),
        minimum(abs(place.curvature) * speed * speed / table[layout.GRIP], 1.0),
    )


@inlined
def soonest_s(gap_m: Lanes, closing_mps: Lanes, braking_mps2: Lanes) -> Lanes:
    """Until a gap is closed, if the car in front brakes."""
    gap_m, closing_mps = maximum(gap_m, 0.0), maximum(closing_mps, 1e-3)
    root = sqrt(closing_mps * closing_mps + 2.0 * braking_mps2 * gap_m)
    return 2.0 * gap_m / (closing_mps + root)


@inlined
def meeting_at(
    table: Array,
    rival: RivalOnPlan,
    front_m: Lanes,
    front_mps: Lanes,
    in_s: Lanes,
    drift_s: Lanes,
    doubt_mps: Lanes,
) -> MeetingPlace:
    """Where the car in front will be. The rival goes on drifting for no longer than `drift_s`."""
    edges_m = edges_at(table, station_on(table, front_m + front_mps * in_s))
    held_m = offset_of(rival.lane, edges_m) + rival.astray_m
    drift_s = minimum(in_s, drift_s)
    rightmost_m = maximum(held_m + (rival.drift_mps - doubt_mps) * drift_s, -edges_m[1])
    leftmost_m = minimum(held_m + (rival.drift_mps + doubt_mps) * drift_s, edges_m[0])
    return MeetingPlace(
        front_mps * in_s, edges_m, minimum(held_m, rightmost_m), maximum(held_m, leftmost_m)
    )
