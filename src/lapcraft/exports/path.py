"""Lays a waypoint driver's path at run time. It runs only once translated.

This is `drivers.waypoint_path.path_table` in loops, and a test holds the two together.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lapcraft.compiler.translate.primitives import resize
from lapcraft.compiler.translate.program import ConstantTable, Known, Storage
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.waypoint_path import (
    ALONG_X,
    ALONG_Y,
    CLOSED,
    COUNT,
    MOST_NODES,
    NODE_SIZE,
    NODES,
    SPACING,
    SPACING_LENGTHS,
    SPEED_SQUARED,
    TURN_SPEEDS,
    X,
    Y,
    planned_grip_mps2,
    planned_locks,
    table_head,
)

LEAST_NODES = 8
SHORTEST_M, LONGEST_M = 1e-6, 1e12


class Planner(NamedTuple):
    """What laying a path needs: somewhere to work, and the car in a few figures."""

    table: Any
    """What `DecisionInputs.table` holds. It is empty while there is no path."""
    rough: Any
    nodes: Any
    turns: Any
    head: Any
    """The part of the table that comes before the nodes."""
    reach: Any
    """The tightest curvature that is planned for, at each of `TURN_SPEEDS` speeds."""
    by_rate: Any
    """The car turns at a set rate, so it must slow for a bend whatever its grip."""
    spacing_m: Any
    top_speed_mps: Any
    grip_mps2: Any
    brake_mps2: Any
    traction: Any


def planner_for(car: Body) -> Planner:
    _, reach = planned_locks(car)
    figures = {
        "spacing_m": SPACING_LENGTHS * car.length_m,
        "top_speed_mps": car.top_speed_mps,
        "grip_mps2": planned_grip_mps2(car),
        "brake_mps2": min(car.brake_mps2, planned_grip_mps2(car)),
        "traction": car.traction,
    }
    return Planner(
        head=ConstantTable("path_head", table_head(car).astype(np.float32)),
        reach=ConstantTable("path_reach", reach.astype(np.float32)),
        by_rate=Known(bool(reach[-1] < 0.99 * reach[0])),
        **{name: Storage(f"path_{name}") for name in ("table", "rough", "nodes", "turns")},
        **{name: Known(float(value), f"path_{name}") for name, value in figures.items()},
    )


def lay_path(planner: Planner, points: Any, closed: bool) -> bool:
    """Plan the speeds along x, y, x, y... in metres. An open path ends in a stop.

    Points that lead nowhere, or are not finite, leave no path, and this gives False.
    """
    table, nodes, turns = planner.table, planner.nodes, planner.turns
    resize(table, 0)
    if len(points) % 2 == 1 or not SHORTEST_M < _length_m(points, closed) < LONGEST_M:
        return False
    _space_evenly(points, planner.rough, closed, planner.spacing_m)
    _ease(planner.rough, 0, 2, closed)
    _ease(planner.rough, 1, 2, closed)
    _space_evenly(planner.rough, nodes, closed, planner.spacing_m)
    count = len(nodes) >> 1
    spacing_m = _length_m(nodes, closed) / (count if closed else count - 1)
    resize(table, NODES + count * NODE_SIZE)
    for at in range(NODES):
        table[at] = planner.head[at]
    table[COUNT], table[SPACING], table[CLOSED] = count, spacing_m, closed
    _place_nodes(planner, closed)
    _ease(turns, 0, 1, closed)
    for node in range(count):
        turns[node] = max(abs(turns[node]) / spacing_m, 1e-9)
        table[NODES + node * NODE_SIZE + SPEED_SQUARED] = _bend_limit(planner, turns[node])
    _leave_room_to_brake(planner, closed)
    return True


def _step_m(points: Any, number: int) -> float:
    """From a point to the next, which after the last is the first."""
    after = (2 * number + 2) % len(points)
    x, y = points[after] - points[2 * number], points[after + 1] - points[2 * number + 1]
    return math.sqrt(x * x + y * y)


def _length_m(points: Any, closed: bool) -> float:
    length_m = 0.0
    for number in range((len(points) >> 1) - (0 if closed else 1)):
        length_m += _step_m(points, number)
    return length_m


def _space_evenly(points: Any, nodes: Any, closed: bool, spacing_m: float) -> None:
    length_m, last = _length_m(points, closed), (len(points) >> 1) - (1 if closed else 2)
    count = int(min(max(length_m / spacing_m, LEAST_NODES), MOST_NODES))
    resize(nodes, 2 * count)
    number, passed_m = 0, 0.0
    for node in range(count):
        along_m = node * length_m / (count if closed else count - 1)
        while number < last and passed_m + _step_m(points, number) < along_m:
            passed_m += _step_m(points, number)
            number += 1
        share = min((along_m - passed_m) / max(_step_m(points, number), 1e-12), 1.0)
        for axis in range(2):
            here = points[2 * number + axis]
            there = points[(2 * number + 2 + axis) % len(points)]
            nodes[2 * node + axis] = here + share * (there - here)


def _ease(rows: Any, column: int, width: int, closed: bool) -> None:
    """Blend each number of a column with two neighbours either side, which rounds corners."""
    count = int(len(rows) / width)
    for _ in range(2):
        first, before = rows[column], rows[(count - 1) * width + column]
        for row in range(count):
            here = rows[row * width + column]
            after = rows[(row + 1) * width + column] if row + 1 < count else first
            if closed or 0 < row < count - 1:
                rows[row * width + column] = (before + here + after) / 3.0
            before = here


def _heading(nodes: Any, node: int) -> float:
    """From a node to the next."""
    after = (2 * node + 2) % len(nodes)
    return math.atan2(nodes[after + 1] - nodes[2 * node + 1], nodes[after] - nodes[2 * node])


def _place_nodes(planner: Planner, closed: bool) -> None:
    """Put each node and its direction in the table, and note the turn that is made there."""
    table, nodes = planner.table, planner.nodes
    count = len(nodes) >> 1
    resize(planner.turns, count)
    arriving = _heading(nodes, count - 1 if closed else 0)
    for node in range(count):
        leaving = _heading(nodes, node) if closed or node < count - 1 else arriving
        turn = math.atan2(math.sin(leaving - arriving), math.cos(leaving - arriving))
        at = NODES + node * NODE_SIZE
        table[at + X], table[at + Y] = nodes[2 * node], nodes[2 * node + 1]
        table[at + ALONG_X] = math.cos(arriving + 0.5 * turn)
        table[at + ALONG_Y] = math.sin(arriving + 0.5 * turn)
        planner.turns[node] = turn
        arriving = leaving


def _bend_limit(planner: Planner, curvature: float) -> Any:
    """The square of the highest speed at which the car can take a bend."""
    squared, reach = planner.grip_mps2 / curvature, planner.reach
    if planner.by_rate and curvature > reach[TURN_SPEEDS - 1]:
        step = 0
        while reach[step + 1] >= curvature:
            step += 1
        share = max(reach[step] - curvature, 0.0) / max(reach[step] - reach[step + 1], 1e-30)
        speed = planner.top_speed_mps * (step + share + 0.5) / TURN_SPEEDS
        if speed * speed < squared:
            squared = speed * speed
    return squared


def _leave_room_to_brake(planner: Planner, closed: bool) -> None:
    """Work back from the slowest node, lowering each speed to one that can brake for the next."""
    table, count = planner.table, len(planner.turns)
    first, slowest = NODES + SPEED_SQUARED, count - 1
    if not closed:
        table[first + slowest * NODE_SIZE] = 0.0
    for node in range(count):
        if table[first + node * NODE_SIZE] < table[first + slowest * NODE_SIZE]:
            slowest = node
    for back in range(1, count):
        node = (slowest + count - back) % count
        after = (node + 1) % count
        at, limit = first + node * NODE_SIZE, table[first + after * NODE_SIZE]
        used = limit * planner.turns[after] / planner.grip_mps2
        braking = planner.brake_mps2 * math.sqrt(max(1.0 - used * used, 0.0))
        # Godot 3's `min` rounds to float32, which that root would magnify.
        if limit + 2.0 * braking * table[SPACING] < table[at]:
            table[at] = limit + 2.0 * braking * table[SPACING]
    for node in range(count):
        table[first + node * NODE_SIZE] /= planner.traction
