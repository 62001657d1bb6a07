"""Finding places on a follower's path: evenly spaced nodes, each with the speed that bends allow.

`path_planning` lays the path.
"""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Array, Lanes, clamp, every, gather, rounded, to_int, where
from lapcraft.model.drivers.car_table import CLOSED, COUNT, SPACING, TURN_SPEEDS, TURNS

NODES = TURNS + TURN_SPEEDS
"""Where the nodes begin in the table."""
X, Y, ALONG_X, ALONG_Y, SPEED_SQUARED, NODE_SIZE = range(6)
"""The numbers of a node."""


class PathPosition(NamedTuple):
    """Where a point is, as the path sees it."""

    along_m: Lanes
    left_m: Lanes
    found: Lanes


@inlined
def _nearest_node(table: Array, along_m: Lanes) -> tuple[Lanes, Lanes]:
    """Where a node is in the table, and how far along the path. A closed path goes on for ever."""
    count, node = table[COUNT], rounded(along_m / table[SPACING])
    if table[CLOSED]:
        number = clamp(node - rounded((node + 0.5) / count - 0.5) * count, 0.0, count - 1)
    else:
        number = node = clamp(node, 0.0, count - 1)
    return to_int(number) * NODE_SIZE + NODES, node * table[SPACING]


@inlined
def locate(table: Array, x: Lanes, y: Lanes, along_m: Lanes) -> PathPosition:
    """The place of a point, found by sliding along the path from a guess."""
    left_m = slid_m = every(0.0)
    for _ in range(3):
        node, node_m = _nearest_node(table, along_m)
        to_x, to_y = x - gather(table, node + X), y - gather(table, node + Y)
        along_x, along_y = gather(table, node + ALONG_X), gather(table, node + ALONG_Y)
        slid_m = to_x * along_x + to_y * along_y
        along_m, left_m = node_m + slid_m, to_y * along_x - to_x * along_y
    return PathPosition(along_m, left_m, abs(slid_m) < table[SPACING])


@inlined
def point_at(table: Array, along_m: Lanes, left_m: Lanes) -> tuple[Lanes, Lanes]:
    node, node_m = _nearest_node(table, along_m)
    along_x, along_y = gather(table, node + ALONG_X), gather(table, node + ALONG_Y)
    return (
        gather(table, node + X) + (along_m - node_m) * along_x - left_m * along_y,
        gather(table, node + Y) + (along_m - node_m) * along_y + left_m * along_x,
    )


@inlined
def bend_speed_squared(table: Array, along_m: Lanes) -> Lanes:
    """With all of the car's grip, on a surface whose traction is 1."""
    node, node_m = _nearest_node(table, along_m - 0.5 * table[SPACING])
    here = gather(table, node + SPEED_SQUARED)
    after = gather(table, _nearest_node(table, node_m + table[SPACING])[0] + SPEED_SQUARED)
    return here + (after - here) * clamp((along_m - node_m) / table[SPACING], 0.0, 1.0)


@inlined
def join(table: Array, x: Lanes, y: Lanes, cosine: Lanes, sine: Lanes) -> Lanes:
    """How far along the nearest node is. Where the path crosses itself, the heading decides."""
    best, along_m = every(1e30), every(0.0)
    for number in range(int(table[COUNT])):
        node = NODES + number * NODE_SIZE
        to_x, to_y = x - table[node + X], y - table[node + Y]
        facing = cosine * table[node + ALONG_X] + sine * table[node + ALONG_Y]
        cost = to_x * to_x + to_y * to_y - facing * (4 * table[SPACING] * table[SPACING])
        along_m = where(cost < best, number * table[SPACING], along_m)
        best = where(cost < best, cost, best)
    return along_m
