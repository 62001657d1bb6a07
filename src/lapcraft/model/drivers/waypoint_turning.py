"""How a waypoint driver measures a two-way street, finds it shut, and turns round."""

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    bits,
    clamp,
    every,
    load,
    maximum,
    minimum,
    rounded,
    update,
    where,
)
from lapcraft.model.cars.body import LENGTH, WIDTH
from lapcraft.model.drivers.car_table import CLOSED, COUNT, SPACING, beat
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.waypoint_lane import Lane
from lapcraft.model.drivers.waypoint_motion import MOTION_MEMORY
from lapcraft.model.drivers.waypoint_sight import (
    AHEAD,
    CLEAR_M,
    FRESH,
    MIDDLE,
    STRIPS,
    STRIPS_PER_WIDTH,
    strip_at,
)

TURNED, GONE, FURTHEST, WAITED, FAR_SIDE, SURVEYED = range(MOTION_MEMORY, MOTION_MEMORY + 6)
"""Rows of memory: 1 on the way back; the distance since it turned, and the most of that; the beats
since that grew by a length; the other lane's mean offset, and over what distance."""
SHUT, WARY, BARRIER, TURNING_MEMORY = range(SURVEYED + 1, SURVEYED + 5)
"""The evidence that the way is shut; 1 while it remembers a barrier, and where on the path."""

DRAW_IN, SLOW_DOWN, TURN = 1.8, 3.6, 6.0
"""What it does with so much evidence. A beat in sight of a barrier gives 3, and of a jam 0.25."""
HELD_BEATS = 6.0
"""Other cars may hide part of a barrier, so a wait longer than this is evidence too."""
SHUT_LENGTHS, WARY_LENGTHS = 7.0, 10.0
"""It looks this far ahead for a barrier, and is ready for one that it remembers from this far."""


@inlined
def survey(given: DecisionInputs, gained_m: Lanes, right_m: Lanes, left_m: Lanes) -> None:
    """The way back is as far from the left side of the street as the path is from the right."""
    memory, lap_m = given.memory, given.table[COUNT] * given.table[SPACING]
    update(given.due, load(memory, GONE) + gained_m, memory, GONE)
    widest_m = 10.0 * load(given.parameters, WIDTH)
    between = (right_m < 0.0) & (left_m > 0.0) & (left_m - right_m < widest_m)
    step_m = where(between & (load(memory, TURNED) == 0.0), abs(gained_m), 0.0)
    surveyed_m, far_m = minimum(load(memory, SURVEYED) + step_m, lap_m), load(memory, FAR_SIDE)
    far_m += (maximum(left_m + right_m, 0.0) - far_m) * step_m / maximum(surveyed_m, 1e-6)
    update(given.due, surveyed_m, memory, SURVEYED)
    update(given.due, far_m, memory, FAR_SIDE)


@inlined
def _two_way(given: DecisionInputs) -> Lanes:
    return load(given.memory, FAR_SIDE) > 1.5 * load(given.parameters, WIDTH)


@inlined
def _lengths_to_barrier(given: DecisionInputs, lane: Lane) -> Lanes:
    lap_m = given.table[COUNT] * given.table[SPACING]
    on_m = lane.way * (load(given.memory, BARRIER) - lane.along_m)
    on_m -= lap_m * rounded(on_m / lap_m) * given.table[CLOSED]
    lengths: Lanes = on_m / load(given.parameters, LENGTH)
    return lengths


@inlined
def _wary(given: DecisionInputs, lane: Lane) -> Lanes:
    """Whether it is coming, from either side, to where the street was shut."""
    on = _lengths_to_barrier(given, lane)
    left_it = load(given.memory, GONE) > 2.0 * load(given.parameters, LENGTH)
    return (load(given.memory, WARY) > 0.0) & left_it & (on > -1.0) & (on < WARY_LENGTHS)


@inlined
def keep_right_of(given: DecisionInputs, lane: Lane) -> Lanes:
    """The middle of a two-way street; or before turning, a line from which one sweep may do."""
    drawing_in = _wary(given, lane) | (load(given.memory, SHUT) > DRAW_IN)
    middle_m = 0.5 * load(given.memory, FAR_SIDE)
    line_m = where(drawing_in, -load(given.parameters, WIDTH), middle_m)
    return where(_two_way(given), line_m, CLEAR_M)


@inlined
def speed_for_barrier(given: DecisionInputs, lane: Lane, creep: Lanes) -> Lanes:
    """It slows early, so as to turn while there is room."""
    wary_mps = where(_wary(given, lane), 2.0 * creep, CLEAR_M)
    return where(load(given.memory, SHUT) > SLOW_DOWN, 0.9 * creep, wary_mps)


@inlined
def _barrier_ahead(given: DecisionInputs, far_m: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Whether it sees no gap in a street whose other lane is `far_m` to the left; the share of the
    street where the furthest things stand in a row, as in a barrier and not a jam; and how far."""
    length, kerb = load(given.parameters, LENGTH), 3 * STRIPS_PER_WIDTH // 2
    first, last = MIDDLE - kerb, minimum(strip_at(given, far_m) + kerb, 1.0 * STRIPS)
    gap = widest = furthest_m = in_row = every(0.0)
    for strip in range(first, STRIPS):
        ahead = load(given.memory, AHEAD + strip)
        blocked = (ahead < SHUT_LENGTHS * length) & (last > strip)
        gap = where(blocked | (last <= strip), 0.0, gap + 1.0)
        widest, furthest_m = maximum(widest, gap), maximum(furthest_m, where(blocked, ahead, 0.0))
    level = every(0.0)
    for strip in range(first, STRIPS):
        ahead = load(given.memory, AHEAD + strip)
        # A row carries on between two rays, for up to the car's width.
        level = where(ahead < SHUT_LENGTHS * length, 0.0, level - 1.0)
        level = where(abs(ahead - furthest_m) < 0.15 * length, 1.0 * STRIPS_PER_WIDTH, level)
        in_row += where((level > 0.0) & (last > strip), 1.0, 0.0)
    return widest <= STRIPS_PER_WIDTH, in_row / (last - first), furthest_m


@inlined
def _evidence(given: DecisionInputs, lane: Lane) -> tuple[Lanes, Lanes]:
    """How much more it has each beat that the street is shut, and how far ahead."""
    no_gap, in_row, row_m = _barrier_ahead(given, load(given.memory, FAR_SIDE))
    glimpsed = (in_row > 0.25) | (load(given.memory, SHUT) > 1.0)
    rate = where(no_gap, clamp(10.0 * (in_row - 0.5), 0.25, 3.0), 0.0)
    rate += where(glimpsed & (load(given.memory, WAITED) > HELD_BEATS), 0.4, 0.0)
    rate = where(_wary(given, lane) & (in_row > 0.3), 3.0, rate)
    return where(_two_way(given), rate, 0.0), row_m


@inlined
def turn_if_shut(given: DecisionInputs, lane: Lane, creep: Lanes) -> Lanes:
    """Whether it turns round now. The way back ends where the path does, or after a lap."""
    memory, table, length = given.memory, given.table, load(given.parameters, LENGTH)
    gone_m, turned, beats = load(memory, GONE), load(memory, TURNED), given.period_s / beat(given)
    onward = gone_m > load(memory, FURTHEST) + length
    rate, row_m = _evidence(given, lane)
    evidence = load(memory, SHUT) + rate * beats
    shut = (evidence > TURN) & (abs(load(given.cars.speed_mps)) < creep)
    ended = gone_m > table[COUNT] * table[SPACING] if table[CLOSED] else lane.along_m < 2.0 * length
    turning = given.due & (shut | (ended & (turned > 0.0)))
    reopened = onward & _wary(given, lane) & (_lengths_to_barrier(given, lane) < 1.0)
    update(given.due & reopened, 0.0, memory, WARY)
    update(given.due, where(onward & (rate < 1.0), 0.5 * evidence, evidence), memory, SHUT)
    update(given.due, where(onward, 0.0, load(memory, WAITED) + beats), memory, WAITED)
    update(given.due & onward, gone_m, memory, FURTHEST)
    if bits(turning):
        update(turning, where(shut, every(1.0), 0.0), memory, WARY)
        update(turning, lane.along_m + lane.way * row_m, memory, BARRIER)
        update(turning, 1.0 - turned, memory, TURNED)
        for row in (GONE, FURTHEST, WAITED, SHUT):
            update(turning, 0.0, memory, row)
        for strip in range(STRIPS):
            update(turning, 0.0, memory, FRESH + strip)
    return turning
