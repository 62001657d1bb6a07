"""The last stage: progress along the route, laps, and the endings that follow from them.

A car is always between two neighbouring gates, and only ever moves on to the next or back to the
last. So another part of the track that passes nearby, or overhead, cannot capture it, and a lap
is every gate in order: rocking over the line or driving backwards earns nothing. The one short
cut is across the inside of a sharp corner, where the road overlaps itself.

Where the edges are open, a car may come back onto any stretch, and is then counted from there. But
an excursion earns no more than the distance driven, and its line moves on by whatever it skipped.
"""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    Record,
    bits,
    clamp,
    load,
    lowest,
    maximum,
    sqrt,
    store,
    to_float,
    to_int,
    update,
    where,
)
from lapcraft.model.cars.body import LENGTH
from lapcraft.model.rules import Ending
from lapcraft.sim.engine.collide import undo_move
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.setup import Setup
from lapcraft.sim.engine.state import ON_ROAD, Runs
from lapcraft.sim.engine.waypoints import pass_waypoints

DRIVING, FINISHED = int(Ending.DRIVING), int(Ending.FINISHED)
STALLED, WRONG_WAY, TIMEOUT = int(Ending.STALLED), int(Ending.WRONG_WAY), int(Ending.TIMEOUT)

MOST_GATES_A_STEP = 64
SEARCH_GATES = 12
"""How far either way a car that has left its gates behind looks for nearer ones."""


@inlined
def gate_after(gate: int, steps: int, count: int, closed: bool) -> int:
    if closed:
        gate += steps
        return gate + count if gate < 0 else gate - count if gate >= count else gate
    return min(max(gate + steps, 0), count - 1)


@inlined
def _past(gate: Record, x: float, y: float) -> float:
    past: float = (x - gate.x_m) * gate.along_x + (y - gate.y_m) * gate.along_y
    return past


@inlined
def _distance2(gate: Record, x: float, y: float) -> float:
    distance2: float = (x - gate.x_m) * (x - gate.x_m) + (y - gate.y_m) * (y - gate.y_m)
    return distance2


@inlined
def _on_road_at(gate: Record, x: float, y: float) -> bool:
    aside = (y - gate.y_m) * gate.along_x - (x - gate.x_m) * gate.along_y
    on_road: bool = abs(aside) <= gate.half_width_m
    return on_road


@routine
def find_gates(gates: Array, closed: bool, cars: Record, left: int) -> None:
    """Put each car whose bit is in `left` between the right two gates."""
    count = len(gates) - 1
    while left:
        lane = lowest(left)
        left &= left - 1
        x, y, start = cars.x_m[lane], cars.y_m[lane], cars.gate[lane] + 0
        gate = start
        # A car that cuts a corner so deeply that it misses the gates in it either leaves the
        # road of the way in, or seems to turn back along it.
        astray = _distance2(gates[gate], x, y) > gates[gate].reach_m2
        losing = cars.ended[lane] == DRIVING and cars.lap_m[lane] < cars.furthest_m[lane]
        if astray or (losing and gates[start].fold > 0):
            search = max(SEARCH_GATES, gates[start].fold)
            for steps in range(-search, search + 1):
                other = gate_after(start, steps, count, closed)
                nearer = _distance2(gates[other], x, y) < _distance2(gates[gate], x, y)
                if nearer and (astray or _on_road_at(gates[other], x, y)):
                    gate = other
        for _ in range(MOST_GATES_A_STEP):
            if _past(gates[gate + 1], x, y) >= 0:
                steps = 1
            elif _past(gates[gate], x, y) < 0:
                steps = -1
            else:
                break
            gate = gate_after(gate, steps, count, closed)
        passed = gate - start
        if closed and 2 * abs(passed) > count:
            passed += count if passed < 0 else -count
        behind, ahead = gates[gate], gates[gate + 1]
        if behind.level != cars.level[lane]:
            cars.clearance_m[lane] = 0.0  # It was measured to another level's walls.
        cars.gate[lane], cars.level[lane] = gate, behind.level
        cars.gates_passed[lane] += passed
        cars.gate_x_m[lane], cars.gate_y_m[lane] = behind.x_m, behind.y_m
        cars.gate_along_x[lane], cars.gate_along_y[lane] = behind.along_x, behind.along_y
        cars.gate_reach_m2[lane] = behind.reach_m2
        cars.next_x_m[lane], cars.next_y_m[lane] = ahead.x_m, ahead.y_m
        cars.next_along_x[lane], cars.next_along_y[lane] = ahead.along_x, ahead.along_y


@routine
def find_gates_anywhere(gates: Array, closed: bool, cars: Record, left: int) -> None:
    """Give each car whose bit is in `left` the nearest gate of all, if its own is far away."""
    count = len(gates) - 1
    while left:
        lane = lowest(left)
        left &= left - 1
        x, y, start = cars.x_m[lane], cars.y_m[lane], cars.gate[lane] + 0
        if _distance2(gates[start], x, y) > gates[start].reach_m2:
            gate = start
            for other in range(count):
                if _distance2(gates[other], x, y) < _distance2(gates[gate], x, y):
                    gate = other
            passed = gate - start
            if closed and 2 * abs(passed) > count:
                passed += count if passed < 0 else -count
            cars.gate[lane] = gate
            cars.gates_passed[lane] += passed
            cars.gate_reach_m2[lane] = -1.0  # So that `find_gates` copies the new one.


@inlined
def between_gates(cars: Record) -> tuple[Lanes, Lanes]:
    """How far each car is from one gate to the next, 0..1, and whether it has left them."""
    x, y = load(cars.x_m), load(cars.y_m)
    dx, dy = x - load(cars.gate_x_m), y - load(cars.gate_y_m)
    past = dx * load(cars.gate_along_x) + dy * load(cars.gate_along_y)
    astray = dx * dx + dy * dy > load(cars.gate_reach_m2)
    dx, dy = load(cars.next_x_m) - x, load(cars.next_y_m) - y
    to_go = dx * load(cars.next_along_x) + dy * load(cars.next_along_y)
    return clamp(past / (past + to_go), 0.0, 1.0), astray | (past < 0.0) | (to_go <= 0.0)


@routine
def _stop_at_the_line(cars: Record, left: int) -> None:
    """Undo the step of each car whose bit is in `left`, and its speed back along the route."""
    while left:
        lane = lowest(left)
        left &= left - 1
        undo_move(cars, lane)
        x, y = cars.gate_along_x[lane], cars.gate_along_y[lane]
        ahead = x * cars.cosine[lane] + y * cars.sine[lane]
        aside = y * cars.cosine[lane] - x * cars.sine[lane]
        backwards = min(cars.speed_mps[lane] * ahead + cars.sideways_mps[lane] * aside, 0.0)
        cars.speed_mps[lane] -= backwards * ahead
        cars.sideways_mps[lane] -= backwards * aside


@inlined
def _without_short_cuts(
    course: Course, cars: Record, lap_m: Lanes, moved_m: Lanes, driving: Lanes
) -> Lanes:
    """The progress, less whatever an excursion has gained beyond the distance driven."""
    away, old_m = driving & (load(cars.excursion) > ON_ROAD), load(cars.spare_m)
    spare_m = old_m + moved_m - (lap_m - load(cars.lap_m))
    docked_m = where(away, maximum(-spare_m, 0.0) - maximum(-old_m, 0.0), 0.0)
    update(away, load(cars.start_share) + docked_m / course.gate_spacing_m, cars.start_share)
    update(driving, where(away, spare_m, 0.0), cars.spare_m)
    return lap_m - docked_m


@inlined
def score(
    course: Course, setup: Setup, cars: Record, parameters: Array, runs: Runs, scratch: Record
) -> None:
    gates, closed, limits = course.gates, course.closed, setup.limits
    driving = load(cars.ended) == DRIVING
    losing = load(cars.lap_m) < load(cars.furthest_m)
    find_gates(gates, closed, cars, bits(driving & (between_gates(cars)[1] | losing)))
    gates_on = to_float(load(cars.gates_passed)) + (between_gates(cars)[0] - load(cars.start_share))
    before, lap_m = load(cars.lap_m), gates_on * course.gate_spacing_m
    steps, length, goal = load(cars.steps), load(parameters, LENGTH), load(cars.goal_m)
    if limits.one_way_line:
        barred = driving & (lap_m < -length) & (lap_m < before)
        _stop_at_the_line(cars, bits(barred))
        lap_m = where(barred, before, lap_m)
    dx, dy = load(cars.x_m) - load(cars.old_x_m), load(cars.y_m) - load(cars.old_y_m)
    moved_m = sqrt(dx * dx + dy * dy)
    if setup.open_edges:
        lap_m = _without_short_cuts(course, cars, lap_m, moved_m, driving)
    update(driving, lap_m, cars.lap_m)
    update(driving, load(cars.odometer_m) + moved_m, cars.odometer_m)
    if limits.waypoints:
        pass_waypoints(course.waypoints, closed, limits.waypoint_radius_m, cars, driving)

    furthest = maximum(load(cars.furthest_m), lap_m)
    gained = driving & (lap_m >= load(cars.milestone_m) + length)
    update(driving, furthest, cars.furthest_m)
    update(gained, lap_m, cars.milestone_m)
    update(gained, steps, cars.milestone_step)
    ended = where(steps >= limits.steps, TIMEOUT, load(cars.ended))
    liable = steps > load(cars.excused_step)
    waited = to_float(steps - load(cars.milestone_step)) * load(parameters, setup.pace_row)
    ended = where(liable & (waited >= limits.stall_steps), STALLED, ended)
    backwards = furthest - lap_m > length * limits.wrong_way_lengths
    if limits.ending_gates:
        per_m = limits.ending_gates / goal
        backwards |= lap_m * per_m < to_float(to_int(furthest * per_m) - 1)
    update(driving, where(liable & backwards, WRONG_WAY, ended), cars.ended)

    left = bits(driving & (lap_m >= goal))
    if left:
        # The share of this step that was left when the car crossed the line.
        store(clamp((lap_m - goal) / (lap_m - before), 0.0, 1.0), scratch.number)
    while left:
        lane = lowest(left)
        left &= left - 1
        run, laps = cars.run[lane], cars.laps[lane]
        result = runs.results[run]
        crossed_s = (cars.steps[lane] - scratch.number[lane]) * setup.step_s
        runs.laps_s[run, laps % runs.laps_s.shape[1]] = crossed_s - result.lap_began_s
        result.lap_began_s = crossed_s
        cars.laps[lane] = laps + 1
        cars.gates_passed[lane] -= len(gates) - 1
        cars.lap_m[lane] -= cars.goal_m[lane]
        cars.furthest_m[lane] -= cars.goal_m[lane]
        cars.milestone_m[lane] -= cars.goal_m[lane]
        if laps + 1 >= limits.laps or not closed:
            cars.ended[lane], cars.lap_m[lane] = FINISHED, 0.0
