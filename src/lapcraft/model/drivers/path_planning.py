"""Laying a follower's path: spacing its nodes evenly, and planning the speed at each.

It is written in plain loops over flat arrays of x, y, x, y... in metres. The engine compiles it,
and an exported driver has it translated, so that a game can give it a path at run time.
"""

import math
from typing import NamedTuple

import numpy as np

from lapcraft.compiler.jit import kernel, routine
from lapcraft.compiler.lanes import Array
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.car_table import (
    CLOSED,
    COUNT,
    SPACING,
    TURN_SPEEDS,
    full_locks,
    planned_grip_mps2,
    table_head,
)
from lapcraft.model.drivers.waypoint_path import (
    ALONG_X,
    ALONG_Y,
    NODE_SIZE,
    NODES,
    SPEED_SQUARED,
    X,
    Y,
)
from lapcraft.model.tracks.geometry import length_of
from lapcraft.model.tracks.track import Floats

LEAST_NODES, MOST_NODES = 8, 200_000
SPACING_LENGTHS = 0.5
"""Nodes are about this many car lengths apart."""
MOST_OF_LOCK = 0.8
"""The share of full steering that a bend may call for."""


class PathCar(NamedTuple):
    """All that planning knows of a car."""

    head: Array
    """The part of its table that comes before the nodes."""
    tightest: Array
    """The tightest curvature that is planned for, at each of `TURN_SPEEDS` speeds."""
    by_rate: bool
    """It turns at a set rate, so it must slow for a bend whatever its grip."""
    spacing_m: float
    top_speed_mps: float
    grip_mps2: float
    brake_mps2: float
    traction: float


class PathArrays(NamedTuple):
    """The table that is to be filled, and working space. `path_sizes` says how long each is."""

    table: Array
    rough: Array
    nodes: Array
    turns: Array


def path_car(car: Body) -> PathCar:
    tightest, grip_mps2 = MOST_OF_LOCK * full_locks(car)[1], planned_grip_mps2(car)
    figures = (
        SPACING_LENGTHS * car.length_m,
        car.top_speed_mps,
        grip_mps2,
        min(car.brake_mps2, grip_mps2),
        car.traction,
    )
    by_rate = bool(tightest[-1] < 0.99 * tightest[0])
    return PathCar(table_head(car), tightest, by_rate, *map(float, figures))


def path_table(points: Floats, closed: bool, stops: bool, car: Body) -> Floats:
    """What `DecisionInputs.table` holds for a follower of these (n, 2) points."""
    figures, flat = path_car(car), np.array(points, float).ravel()
    arrays = PathArrays(*map(np.zeros, path_sizes(figures, flat, bool(closed))))
    count = space_nodes(figures, arrays, flat, bool(closed))
    spacing_m = length_of(arrays.nodes[: 2 * count].reshape(-1, 2), closed) / (count - 1 + closed)
    plan_speeds(figures, arrays, count, spacing_m, bool(closed), stops)
    return np.asarray(arrays.table[: NODES + count * NODE_SIZE])


@kernel("the path planner")
def path_sizes(car: PathCar, points: Array, closed: bool) -> tuple[int, int, int, int]:
    """The length of each array that laying a path through these points needs."""
    # Rounding the corners only shortens a path, but rounding errors may add a node.
    most = _node_count(car, path_length_m(points, len(points) >> 1, closed)) + 1
    return NODES + most * NODE_SIZE, 2 * most, 2 * most, most


@kernel("the path planner")
def space_nodes(car: PathCar, arrays: PathArrays, points: Array, closed: bool) -> int:
    """Put nodes evenly along the points, with the corners rounded. Gives how many."""
    count = _space_evenly(car, points, len(points) >> 1, arrays.rough, closed)
    _smooth(arrays.rough, count, 0, 2, closed)
    _smooth(arrays.rough, count, 1, 2, closed)
    return _space_evenly(car, arrays.rough, count, arrays.nodes, closed)


@kernel("the path planner")
def plan_speeds(
    car: PathCar, arrays: PathArrays, count: int, spacing_m: float, closed: bool, stops: bool
) -> None:
    """Fill the table with the nodes, and the speed that the bends allow at each.

    If an open path `stops`, the speed falls to nothing at its end.
    """
    table, turns = arrays.table, arrays.turns
    for at in range(NODES):
        table[at] = car.head[at]
    table[COUNT], table[SPACING], table[CLOSED] = count, spacing_m, closed
    _place_nodes(arrays, count, closed)
    _smooth(turns, count, 0, 1, closed)
    for node in range(count):
        turns[node] = max(abs(turns[node]) / spacing_m, 1e-9)
        table[NODES + node * NODE_SIZE + SPEED_SQUARED] = _bend_limit(car, turns[node])
    if stops and not closed:
        table[NODES + (count - 1) * NODE_SIZE + SPEED_SQUARED] = 0.0
    _leave_room_to_brake(car, arrays, count, closed)


@routine
def _step_m(points: Array, count: int, number: int) -> float:
    """From a point to the next, which after the last is the first."""
    at, after = 2 * number, 2 * ((number + 1) % count)
    return math.hypot(points[after] - points[at], points[after + 1] - points[at + 1])


@routine
def path_length_m(points: Array, count: int, closed: bool) -> float:
    length_m = 0.0
    for number in range(count if closed else count - 1):
        length_m += _step_m(points, count, number)
    return length_m


@routine
def _node_count(car: PathCar, length_m: float) -> int:
    return int(min(max(length_m / car.spacing_m, LEAST_NODES), MOST_NODES))


@routine
def _space_evenly(car: PathCar, points: Array, given: int, nodes: Array, closed: bool) -> int:
    """Put nodes at equal distances along the points. Gives how many."""
    length_m, last = path_length_m(points, given, closed), given - (1 if closed else 2)
    count = _node_count(car, length_m)
    apart_m = length_m / (count if closed else count - 1)
    number, passed_m, step_m = 0, 0.0, _step_m(points, given, 0)
    for node in range(count):
        while number < last and passed_m + step_m <= node * apart_m:
            number, passed_m = number + 1, passed_m + step_m
            step_m = _step_m(points, given, number)
        span_m = max((passed_m + step_m) - passed_m, 1e-12)
        for axis in range(2):
            here, there = points[2 * number + axis], points[2 * ((number + 1) % given) + axis]
            nodes[2 * node + axis] = (there - here) / span_m * (node * apart_m - passed_m) + here
            if not closed and node == count - 1:
                nodes[2 * node + axis] = there
    return count


@routine
def _smooth(rows: Array, count: int, column: int, width: int, closed: bool) -> None:
    """Blend each number of a column with two neighbours either side, which rounds corners."""
    for _ in range(2):
        first, before = rows[column], rows[(count - 1) * width + column]
        for row in range(count):
            here = rows[row * width + column]
            after = rows[(row + 1) * width + column] if row + 1 < count else first
            if closed or 0 < row < count - 1:
                rows[row * width + column] = (before + here + after) / 3.0
            before = here


@routine
def _heading(nodes: Array, count: int, node: int) -> float:
    """From a node to the next."""
    at, after = 2 * node, 2 * ((node + 1) % count)
    return math.atan2(nodes[after + 1] - nodes[at + 1], nodes[after] - nodes[at])


@routine
def _place_nodes(arrays: PathArrays, count: int, closed: bool) -> None:
    """Put each node and its direction in the table, and note the turn that is made there."""
    table, nodes = arrays.table, arrays.nodes
    arriving = _heading(nodes, count, count - 1 if closed else 0)
    for node in range(count):
        leaving = _heading(nodes, count, node) if closed or node < count - 1 else arriving
        turn = leaving - arriving + math.pi
        turn += math.tau if turn < 0.0 else -math.tau if turn >= math.tau else 0.0
        turn -= math.pi
        at = NODES + node * NODE_SIZE
        table[at + X], table[at + Y] = nodes[2 * node], nodes[2 * node + 1]
        table[at + ALONG_X] = math.cos(arriving + 0.5 * turn)
        table[at + ALONG_Y] = math.sin(arriving + 0.5 * turn)
        arrays.turns[node] = turn
        arriving = leaving


@routine
def _bend_limit(car: PathCar, curvature: float) -> float:
    """The square of the highest speed at which the car can take a bend."""
    squared, tightest = car.grip_mps2 / curvature, car.tightest
    if car.by_rate and curvature > tightest[TURN_SPEEDS - 1]:
        step = 0
        while tightest[step + 1] >= curvature:
            step += 1
        spare = max(tightest[step] - curvature, 0.0)
        share = spare / max(tightest[step] - tightest[step + 1], 1e-30)
        speed = car.top_speed_mps * (step + share + 0.5) / TURN_SPEEDS
        if speed * speed < squared:
            squared = speed * speed
    return squared


@routine
def _leave_room_to_brake(car: PathCar, arrays: PathArrays, count: int, closed: bool) -> None:
    """Lower each speed to one that can brake for the next.

    It works back from the end of an open path, or from the slowest node of a closed one.
    """
    table, first, last = arrays.table, NODES + SPEED_SQUARED, count - 1
    for node in range(count if closed else 0):
        if table[first + node * NODE_SIZE] < table[first + last * NODE_SIZE]:
            last = node
    for back in range(1, count):
        node = (last + count - back) % count
        after = (node + 1) % count
        at, limit = first + node * NODE_SIZE, table[first + after * NODE_SIZE]
        used = limit * arrays.turns[after] / car.grip_mps2
        braking = car.brake_mps2 * math.sqrt(max(1.0 - used * used, 0.0))
        # Godot 3's `min` rounds to float32, which that root would magnify.
        if limit + 2.0 * braking * table[SPACING] < table[at]:
            table[at] = limit + 2.0 * braking * table[SPACING]
    for node in range(count):
        table[first + node * NODE_SIZE] /= car.traction
