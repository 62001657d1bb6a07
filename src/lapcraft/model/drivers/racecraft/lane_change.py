"""Moving a car's lane towards the one that it wants, as gently as its grip and the road ask."""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    clamp,
    gather,
    load,
    maximum,
    minimum,
    sqrt,
    update,
    where,
)
from lapcraft.model.cars.body import WIDTH
from lapcraft.model.drivers import ace_rows as rows
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace_rows import tactic
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan_table import station_on
from lapcraft.model.drivers.racecraft.own_car import OwnCar, ramp
from lapcraft.model.drivers.racecraft.tactic_values import ACROSS, SWERVE
from lapcraft.model.drivers.road_lanes import curvature_in, edges_at, offset_of, speed_squared_in

NO_LIMIT_MPS = 1e6
STEEPEST = 0.32
"""The most that it moves across the road for each metre along it."""
_LEAST_SPAN_WIDTHS = 0.7
"""The lanes of a side that is narrower than this are crossed as if it were so wide."""


@inlined
def _on_side(lane: Lanes, pair: tuple[Lanes, Lanes]) -> Lanes:
    return where(lane < 0.0, pair[1], pair[0])


@inlined
def change_lane(given: DecisionInputs, own: OwnCar, wanted: Lanes, due: Lanes) -> Lanes:
    """Gives the most speed for the lane that it will soon be in, at full pace."""
    table, memory, beat_s, period_s = given.table, given.memory, own.beat_s, given.period_s
    width, speed, lane = load(given.parameters, WIDTH), maximum(own.speed_mps, 0.0), own.lane
    ahead = station_on(table, own.place.along_m + speed * beat_s)
    here_m, there_m = edges_at(table, own.place.station), edges_at(table, ahead)
    spans_m = (
        maximum(maximum(here_m[0], there_m[0]), _LEAST_SPAN_WIDTHS * width),
        maximum(maximum(here_m[1], there_m[1]), _LEAST_SPAN_WIDTHS * width),
    )
    now_m, span_m = offset_of(lane, spans_m), _on_side(lane, spans_m)
    to_go_m, real = offset_of(wanted, spans_m) - now_m, ramp(_on_side(lane, here_m) / span_m)

    curvature = curvature_in(table, ahead, lane, gather(table, ahead + layout.CURVATURE))
    used = maximum(abs(curvature) * speed, abs(load(given.cars.yaw_rate_radps))) * speed
    spare = clamp(1.5 - 1.5 * used / table[layout.GRIP], 0.4, 1.0)
    most_mps2 = spare * tactic(given, SWERVE) * width / (beat_s * beat_s)
    least_m = minimum(here_m[0], there_m[0]), minimum(here_m[1], there_m[1])
    really_m = abs(offset_of(wanted, least_m) - offset_of(lane, least_m)) + 0.01 * width
    most_mps = sqrt(most_mps2 * minimum(abs(to_go_m), really_m / (real * real + 1e-3)))
    # Where lanes spread or close up, a car that crosses them must also turn from one to the next.
    spread_mps = abs(_on_side(lane, there_m) - _on_side(lane, here_m)) / beat_s
    able_mps = minimum(
        tactic(given, ACROSS) * width / beat_s, most_mps2 * span_m / (spread_mps + 1e-6)
    )
    update(due, minimum(able_mps, 2.0 * most_mps2 * beat_s), memory, rows.ABLE_MPS)
    most_mps = minimum(minimum(able_mps, STEEPEST * speed), most_mps)

    across = load(memory, rows.ACROSS_MPS)
    swerve = (clamp(2.0 * to_go_m / beat_s, -most_mps, most_mps) - across) * (5.0 / beat_s)
    swerve = clamp(swerve, -most_mps2, most_mps2)
    across += swerve * period_s
    crosses = now_m * (now_m + across * period_s) < 0.0
    now_m, across = now_m + across * period_s, where(crosses, real * across, across)
    span_m = _on_side(now_m, spans_m)
    arrived = (abs(to_go_m) < 0.01 * width) & (abs(across) < 0.05 * width / beat_s)
    rightmost, leftmost = minimum(own.outermost[0], lane), maximum(own.outermost[1], lane)
    moved = now_m / span_m
    across = where(arrived | (moved < rightmost) | (moved > leftmost), 0.0, across)
    update(due, wanted, memory, rows.WANTED_LANE)
    update(due, across, memory, rows.ACROSS_MPS)
    update(due, where(arrived, wanted, clamp(moved, rightmost, leftmost)), memory, rows.LANE)
    update(due, across / span_m, memory, rows.LANE_RATE)
    update(due, where(arrived, 0.0, swerve * real), memory, rows.SWERVE_MPS2)

    soon_m = now_m + clamp(to_go_m, -2.0 * most_mps * beat_s, 2.0 * most_mps * beat_s)
    soon = clamp(soon_m / _on_side(soon_m, spans_m), -1.0, 1.0)
    squared = speed_squared_in(table, ahead, soon, gather(table, ahead + layout.SPEED_SQUARED))
    outwards = ~arrived & ((abs(soon) > abs(lane)) | (soon * lane < 0.0))
    return where(outwards, sqrt(squared + 1.3 * own.braking_mps2 * speed * beat_s), NO_LIMIT_MPS)
