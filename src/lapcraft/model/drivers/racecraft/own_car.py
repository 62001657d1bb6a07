"""A deciding car as its tactics see it."""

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
    update,
    where,
)
from lapcraft.model.cars.body import BRAKE, LENGTH, WIDTH
from lapcraft.model.drivers import ace_rows as rows
from lapcraft.model.drivers import plan_table as layout
from lapcraft.model.drivers.ace_rows import dial, tactic
from lapcraft.model.drivers.dials import AGGRESSION, PACE
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.plan_table import PlanPosition, beat_at, station_on
from lapcraft.model.drivers.racecraft.tactic_values import STEADY
from lapcraft.model.drivers.road_lanes import edge_beside, edges_at, lane_of, offset_of

EACH_SIDE = 6
CHOICES = 2 * EACH_SIDE + 1
"""The lanes that it chooses among. Their costs are kept where the reflexes' inputs go next."""
_LAUNCH_BEATS = 5.0
"""From a standing start it keeps to its lane for this long, and takes as long again to attack."""
_SLACK_WIDTHS = 0.6
_FURTHEST_LANE, _SQUEEZE_LENGTHS, _SQUEEZE_BRISKS = 1.4, 6, 3.0
"""A car that squeezes by looks this far ahead for walls, and is slower than this."""


class OwnCar(NamedTuple):
    place: PlanPosition
    speed_mps: Lanes
    planned_squared: Lanes
    """The racing line's speed² here."""
    pace: Lanes
    """With any catching up."""
    lane: Lanes
    astray_m: Lanes
    """To the left of that lane."""
    askew: Lanes
    """The sine of the angle between it and its nose."""
    launched: Lanes
    """From 0 on the grid to 1 once it is racing."""
    opening: Lanes
    """Whether it has yet to reach the first apex, where a whole field brakes together."""
    boldness: Lanes
    """Gaps are divided by this."""
    wariness: Lanes
    """From 0 to 1: how much the car ahead has lately been weaving."""
    braking_mps2: Lanes
    """The most that it has."""
    brisk_mps: Lanes
    """What it can shed in a beat at a low speed, which is the unit of differences in speed."""
    beat_s: Lanes
    """At its present speed."""
    squeezing: Lanes
    """Whether it has been held at rest, and is now creeping round what held it."""
    outermost: tuple[Lanes, Lanes]
    """The right and the left lane that it may take. They are ±1 unless it is squeezing."""


@inlined
def ramp(x: Lanes) -> Lanes:
    return clamp(x, 0.0, 1.0)


@inlined
def _outermost(given: DecisionInputs, along_m: Lanes, squeezing: Lanes) -> tuple[Lanes, Lanes]:
    """An edge line is smooth enough for racing, and so leaves room that a slow car can use."""
    table, left, right = given.table, every(1.0), every(1.0)
    if bits(squeezing):
        left = right = where(squeezing, _FURTHEST_LANE, 1.0)
        for lengths in range(_SQUEEZE_LENGTHS + 1):
            station = station_on(table, along_m + lengths * load(given.parameters, LENGTH))
            left_m, right_m = edges_at(table, station)
            room_m = gather(table, station + layout.LEFT) - table[layout.KEPT_M]
            left = minimum(left, room_m / maximum(left_m, 1e-3))
            room_m = gather(table, station + layout.RIGHT) - table[layout.KEPT_M]
            right = minimum(right, room_m / maximum(right_m, 1e-3))
    return -maximum(right, 1.0), maximum(left, 1.0)


@inlined
def lane_choice(own: OwnCar, choice: int) -> Lanes:
    lane = choice / EACH_SIDE - 1.0
    return abs(lane) * own.outermost[0] if lane < 0.0 else lane * own.outermost[1]


@inlined
def own_car(given: DecisionInputs, place: PlanPosition, due: Lanes, company: Lanes) -> OwnCar:
    """A car that is out of its lane, as on a grid or after a spin, takes the one that it is in."""
    table, memory, width = given.table, given.memory, load(given.parameters, WIDTH)
    edges_m, lane = edges_at(table, place.station), load(memory, rows.LANE)
    speed, raced_s = load(given.cars.speed_mps), load(memory, rows.RACED_S)
    astray_m = place.left_m - offset_of(lane, edges_m)
    slack_m = where(raced_s > 0.0, _SLACK_WIDTHS * width, 0.0)
    actual = lane_of(place.left_m - clamp(astray_m, -slack_m, slack_m), edges_m, 0.1 * width)
    lane = where(company & (abs(astray_m) > slack_m), clamp(actual, -1.0, 1.0), lane)
    update(due & (raced_s == 0.0), lane, memory, rows.WANTED_LANE)

    braking = minimum(load(given.parameters, BRAKE), table[layout.BRAKING])
    launch_s, brisk_mps = _LAUNCH_BEATS * table[layout.BEAT], braking * table[layout.BEAT]
    raced_s = where((raced_s == 0.0) & (speed > brisk_mps), 2.0 * launch_s, raced_s)
    raced_s = minimum(raced_s + given.period_s, 2.0 * launch_s)
    update(due, raced_s, memory, rows.RACED_S)
    askew = minimum(abs(place.sine - lane * edge_beside(table, place.station, lane)[1]), 1.0)
    beat_s = beat_at(given, maximum(speed, 0.0))
    weaving = load(memory, rows.WEAVING_MPS) * beat_s / width
    squeezing = (load(memory, rows.SQUEEZING) > 0.0) & (speed < _SQUEEZE_BRISKS * brisk_mps)
    squeezing |= load(memory, rows.STOPPED_S) > table[layout.BEAT]
    return OwnCar(
        place,
        speed,
        gather(table, place.station + layout.SPEED_SQUARED),
        dial(given, PACE) * (1.0 + load(memory, rows.EASED)),
        lane,
        place.left_m - offset_of(lane, edges_m),
        askew,
        ramp(raced_s / launch_s - 1.0),
        load(memory, rows.CORNERS) < 2.0,
        0.6 + 0.8 * dial(given, AGGRESSION),
        ramp(weaving / tactic(given, STEADY) - 1.0),
        braking,
        brisk_mps,
        beat_s,
        squeezing,
        _outermost(given, place.along_m, squeezing),
    )
