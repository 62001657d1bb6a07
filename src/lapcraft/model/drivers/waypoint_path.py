"""A follower's path: evenly spaced nodes, each with the speed that the bends allow."""

import math
from typing import NamedTuple

import numpy as np

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Array, Lanes, clamp, every, gather, rounded, to_int, where
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.tracks.geometry import bends, norm, path_of
from lapcraft.model.tracks.track import Floats

MOST_NODES = 200_000
TURN_SPEEDS = 32
"""The table gives full lock's curvature at this many speeds, evenly up to the top speed."""
COUNT, SPACING, CLOSED, GRIP, BEAT, ASTERN, TURNS = range(7)
"""The head of the table. `ASTERN` is the sign of the turn that steering gives in reverse."""
NODES = TURNS + TURN_SPEEDS
X, Y, ALONG_X, ALONG_Y, SPEED_SQUARED, NODE_SIZE = range(6)
"""A node."""

SPACING_LENGTHS = 0.5
_MOST_OF_LOCK = 0.8


class PathPosition(NamedTuple):
    """Where a point is, as the path sees it."""

    along_m: Lanes
    left_m: Lanes
    found: Lanes


def path_table(points: Floats, closed: bool, stops: bool, car: Body) -> Floats:
    """The table of a path. If an open path `stops`, the speed falls to nothing at its end."""
    nodes = _evenly(points, closed, SPACING_LENGTHS * car.length_m)
    nodes = _evenly(_eased(nodes, closed), closed, SPACING_LENGTHS * car.length_m)
    spacing_m = float(norm(np.diff(path_of(nodes, closed), axis=0)).mean())
    arriving, turn = bends(nodes, closed)
    heading = arriving + turn / 2
    speeds, reach = planned_locks(car)
    curvature = np.maximum(np.abs(_eased(turn[:, None], closed)[:, 0]) / spacing_m, 1e-9)
    # Some cars turn at a set rate, so they must slow for a bend whatever their grip.
    by_rate = (curvature > reach[-1]) & (reach[-1] < 0.99 * reach[0])
    steerable = np.where(by_rate, np.interp(-curvature, -reach, speeds), np.inf)
    squared = np.minimum(planned_grip_mps2(car) / curvature, steerable**2)
    if stops and not closed:
        squared[-1] = 0.0
    squared = _braked(squared, curvature, spacing_m, car, closed)
    rows = np.column_stack([nodes, np.cos(heading), np.sin(heading), squared / car.traction])
    return np.concatenate([[len(nodes), spacing_m, closed], table_head(car)[GRIP:], rows.ravel()])


def table_head(car: Body) -> Floats:
    """A table with no path, which only says how the car handles."""
    speeds, turns = _full_locks(car)
    head = [0.0, 0.0, 0.0, planned_grip_mps2(car) / car.traction, _beat_s(car)]
    # In reverse, steering turns a car the other way, unless it can turn on the spot.
    head.append(-1.0 if turns[0] < 1.5 * turns[1] else 1.0)
    held = turns / (1 + car.handling.understeer_s2pm2 * speeds**2)
    return np.concatenate([head, held])


def _full_locks(car: Body) -> tuple[Floats, Floats]:
    """Speeds, and the curvature of full steering at each if the tyres did not slip."""
    speeds = car.top_speed_mps * (np.arange(TURN_SPEEDS) + 0.5) / TURN_SPEEDS
    return speeds, np.maximum([car.curvature_radpm(speed) for speed in speeds], 1e-9)


def planned_locks(car: Body) -> tuple[Floats, Floats]:
    """Speeds, and the tightest curvature that is planned for at each."""
    speeds, turns = _full_locks(car)
    return speeds, _MOST_OF_LOCK * turns


def planned_grip_mps2(car: Body) -> float:
    """An arcade car may have no limit to its grip, but slides wide long before it uses it all."""
    return min(car.cornering_mps2, 1.3 * max(car.brake_mps2, car.drive_mps2, 1e-3))


def _beat_s(car: Body) -> float:
    """The driver's unit of time: a second in a road car, less in a model, more in a lorry."""
    agility_mps2 = min(4.7, max(1.2 * car.drive_mps2, 0.01))
    return max(math.sqrt(car.length_m / agility_mps2), 8 * (car.step_s + car.delay_s))


def _evenly(points: Floats, closed: bool, spacing_m: float) -> Floats:
    line = path_of(points, closed)
    along_m = np.concatenate([[0.0], np.cumsum(norm(np.diff(line, axis=0)))])
    count = int(np.clip(along_m[-1] / spacing_m, 8, MOST_NODES))
    at_m = np.linspace(0, along_m[-1], count, endpoint=not closed)
    return np.column_stack([np.interp(at_m, along_m, axis) for axis in line.T])


def _eased(rows: Floats, closed: bool) -> Floats:
    """Each row blended with two neighbours either side, which rounds a path's corners."""
    for _ in range(2):
        blend = (np.roll(rows, 1, axis=0) + rows + np.roll(rows, -1, axis=0)) / 3
        rows = blend if closed else np.vstack([rows[:1], blend[1:-1], rows[-1:]])
    return rows


def _braked(
    squared: Floats, curvature: Floats, spacing_m: float, car: Body, closed: bool
) -> Floats:
    """Squared speeds, lowered so that each leaves room to brake for the next."""
    grip, count = planned_grip_mps2(car), len(squared)
    limits, bend = squared.tolist(), curvature.tolist()
    slowest = int(np.argmin(squared)) if closed else count - 1
    for node in range(slowest - 1, slowest - count, -1):
        spare = math.sqrt(max(1 - (limits[node + 1] * bend[node + 1] / grip) ** 2, 0.0))
        braking = min(car.brake_mps2, grip) * spare
        limits[node] = min(limits[node], limits[node + 1] + 2 * braking * spacing_m)
    return np.array(limits)


@inlined
def beat(given: DecisionInputs) -> float:
    """In seconds. A driver that decides seldom takes everything more slowly."""
    return float(max(given.table[BEAT], 6 * given.period_s))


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
