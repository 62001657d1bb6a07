"""The minimum-curvature line.

Moving each point of a line sideways by a changes its curvature from κ to about κ + a″ + κ²a, so the
least ∫ curvature² is a quadratic problem, bounded by the walls. The estimate holds only for small
moves, and so the problem is posed again about each answer until the line settles.
"""

from typing import NamedTuple

import numpy as np

from lapcraft.model.cars.body import Body
from lapcraft.model.ideal.barriers import Barriers
from lapcraft.model.ideal.detours import cleared
from lapcraft.model.ideal.quadratic import minimise
from lapcraft.model.ideal.stations import Stations
from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.track import Floats, Route, Track

_FEWEST_ACROSS, _MOST_ACROSS = 3, 8
"""Points are a car's length apart, but within these numbers to the road's typical width."""
_MOST_POINTS = 20_000
_MOST_ROUNDS = 24
_SETTLED_STEPS, _SETTLED_SHARE = 0.1, 0.002
_CLEAR_SHARE = 0.95
_NOSE_ROOM = 0.75
_FOLDING = 0.6
"""A point moves at most this share of the way to the centre of its bend, where normals cross."""
_OVERLAP = 0.55
"""Each point is bounded by the walls within this many steps of it, so that none is missed."""
_TAUTNESS = 1.5
"""The tension, over the mean curvature². Above 1, a ring is taken on its faster inside."""
_STIFF = 1e-10
"""A pull towards not moving, which keeps the problem definite on a perfect straight."""
_DAMPING = 0.5
"""This resists moving a whole hairpin along, which costs nothing in the linear estimate."""
_LOCK_SHARE, _SLOW, _MOST_COST = 0.9, 0.1, 1000.0
"""The line needs at most this share of the steering that the car has at this share of top speed."""


class Weights(NamedTuple):
    """What a line costs for each metre, at each of its points."""

    bending: Floats
    """For each unit of (curvature − `aim_radpm`)²."""
    length: Floats
    aim_radpm: Floats | float = 0.0


def racing_line(track: Track, car: Body) -> Stations:
    """The smoothest line along which the car's body stays between the walls."""
    route, barriers = track.route, Barriers(track)
    road_m = _usual_width_m(route)
    finest_m = route.length_m / _MOST_POINTS
    step_m = float(np.clip(car.length_m, road_m / _MOST_ACROSS, road_m / _FEWEST_ACROSS))
    step_m = max(min(step_m, route.length_m / 64), finest_m)
    # Long steps would cut through what a detour goes round, and cannot thread a tight gap.
    short_m = max(min(step_m, car.width_m / 2), finest_m)
    line, first_m = _from_the_start(track).evenly(step_m), step_m
    if barriers.touched(line, car.width_m / 2).any():
        line = cleared(_from_the_start(track).evenly(short_m), barriers, car, road_m)
        first_m = short_m
    line = _smoothed(line, barriers, car, road_m, first_m, step_m)
    if short_m < step_m and not fits(line, barriers, car):
        line = _smoothed(line, barriers, car, road_m, short_m, short_m)
    return _within_lock(line, barriers, car)


def reweighed(line: Stations, barriers: Barriers, car: Body, weights: Weights) -> Stations:
    """The line moved to where it costs least, with as many points, evenly spaced."""
    low, high = _bounds(line, barriers, car, _usual_width_m(line.route))
    moved = line.moved(_moves(line, low, high, weights))
    return moved.smoothly(moved.distances_m[-1] / len(line.points))


def fits(line: Stations, barriers: Barriers, car: Body) -> bool:
    return not barriers.touched(line, _CLEAR_SHARE * car.width_m / 2).any()


def _usual_width_m(route: Route) -> float:
    return float(np.median(route.sample(route.widths_m, np.linspace(0, route.length_m, 512))))


def _even_weights(line: Stations, car: Body) -> Weights:
    """Without a cost for distance, the line would swing round the outside of every wide bend, and
    straighten kinks that the car could take flat out."""
    tension = (car.cornering_mps2 / car.top_speed_mps**2) ** 2
    tension += _TAUTNESS * float(np.mean(line.curvature_radpm**2))
    return Weights(np.ones(len(line.points)), np.full(len(line.points), tension))


def _within_lock(line: Stations, barriers: Barriers, car: Body) -> Stations:
    """The line, opened out wherever it is tighter than the car can steer, as far as walls allow.

    Curvature is made to cost more at those points, round after round. Costs that grow too large are
    all scaled down, since capping them would forget which points are the tightest.
    """
    lock = _LOCK_SHARE * car.tightest_radpm(_SLOW * car.top_speed_mps)
    best, costs = line, np.ones(len(line.points))
    for _ in range(_MOST_ROUNDS):
        excess = np.abs(line.curvature_radpm) / max(lock, 1e-12)
        if excess.max() <= 1:
            break
        costs = costs * (excess / _LOCK_SHARE).clip(1, 2) ** 1.5
        costs = np.maximum(costs * min(_MOST_COST / costs.max(), 1), 1)
        line = reweighed(line, barriers, car, _even_weights(line, car)._replace(bending=costs))
        opener = np.abs(line.curvature_radpm).max() < np.abs(best.curvature_radpm).max()
        if opener and fits(line, barriers, car):
            best = line
    return best


def _smoothed(
    line: Stations, barriers: Barriers, car: Body, road_m: float, step_m: float, usual_m: float
) -> Stations:
    """The settled line. Its steps grow from `step_m` to `usual_m` as soon as that is safe."""
    line = line.evenly(step_m)
    lines = [line]
    for _ in range(_MOST_ROUNDS):
        low, high = _bounds(line, barriers, car, road_m)
        moves_m = _moves(line, low, high, _even_weights(line, car))
        lines.append(line.moved(moves_m))
        fitted = max(low.max(), -high.min()) < _SETTLED_STEPS * min(step_m, car.width_m)
        no_smoother = abs(lines[-1].bending - lines[-2].bending) < _SETTLED_SHARE * line.bending
        if np.abs(moves_m).max() < _SETTLED_STEPS * step_m or (fitted and no_smoother):
            break
        if (
            step_m < usual_m
            and not barriers.touched(lines[-1].evenly(usual_m), car.width_m / 4).any()
        ):
            step_m = usual_m
        line = lines[-1].evenly(step_m)
    return next((each for each in lines[::-1] if not barriers.touched(each, 0).any()), lines[0])


def _from_the_start(track: Track) -> Stations:
    """The route; on an open road, only from where the cars stand."""
    route = track.route
    whole = Stations(route.points, route.distances_m[: len(route.points)], route)
    if route.closed:
        return whole
    first = int(norm(route.points[:-1] - track.starts[0][:2]).argmin())
    return Stations(whole.points[first:], whole.route_m[first:], route)


def _bounds(line: Stations, barriers: Barriers, car: Body, road_m: float) -> tuple[Floats, Floats]:
    """The least and the most that each point may move to its left."""
    route, step_m, curvature = line.route, float(line.steps_m.mean()), line.curvature_radpm
    reach_m = np.maximum(route.sample(route.widths_m, line.route_m), road_m)
    left_m, right_m = barriers.beside(line, _OVERLAP * step_m, reach_m + car.width_m)
    # In a bend the body's corners swing wide, and the step between two points cuts inside.
    bend = line.curvature_over(2 * car.length_m)
    wide_m = np.minimum(np.abs(bend) * car.length_m**2 / 8, car.length_m / 4)
    inside_m = np.abs(bend) * step_m**2 / 4
    high = left_m - car.width_m / 2 - np.where(bend > 0, inside_m, wide_m)
    low = car.width_m / 2 - right_m + np.where(bend > 0, wide_m, inside_m)
    if not line.closed:  # The line may cross the finish at an angle, with the nose ahead of it.
        high[-1], low[-1] = (
            high[-1] - _NOSE_ROOM * car.length_m,
            low[-1] + _NOSE_ROOM * car.length_m,
        )
    # Where the body does not quite fit, keep to the middle.
    middle, half = (low + high) / 2, np.maximum(high - low, 0) / 2
    low, high = middle - half, middle + half

    # Where walls are missing, the line keeps within one width of the route, and half its size.
    stray_m = np.minimum(reach_m, route.length_m / (4 * np.pi)) if line.closed else reach_m
    off_m = ((line.points - route.points_at(line.route_m)) * line.leftward).sum(axis=1)
    leftmost = np.minimum(_FOLDING / np.maximum(curvature, 1e-9), (stray_m - off_m).clip(0))
    rightmost = np.minimum(_FOLDING / np.maximum(-curvature, 1e-9), (stray_m + off_m).clip(0))
    low, high = low.clip(-rightmost, leftmost), high.clip(-rightmost, leftmost)
    if not line.closed:  # The start fixes a place and a heading.
        low[:2] = high[:2] = 0
    return low - 1e-6 * step_m, high + 1e-6 * step_m


def _moves(line: Stations, low: Floats, high: Floats, weights: Weights) -> Floats:
    step_m = float(line.steps_m.mean())
    return moves_for(line.curvature_radpm, step_m, line.closed, low, high, weights)


def moves_for(
    curvature: Floats, step_m: float, closed: bool, low: Floats, high: Floats, weights: Weights
) -> Floats:
    """The moves to the left that minimise the cost of an evenly spaced line."""
    usual = float(np.median(weights.bending))
    turn, tension = curvature * step_m, weights.length * step_m**2 / usual
    bend, link = weights.bending / usual, tension / 2
    if not closed:
        bend[[0, -1]] = link[-1] = 0
    before, after = np.roll(bend, 1), np.roll(bend, -1)
    own = turn**2 - 2
    bands = np.array(
        [
            before + bend * own**2 + after + link + np.roll(link, 1) + _DAMPING * turn**4 + _STIFF,
            bend * own + np.roll(bend * own, -1) - link,
            after,
        ]
    )
    # The last term is the length that a move towards the centre of a bend saves.
    dear = bend * (turn - weights.aim_radpm * step_m)
    slope = np.roll(dear, 1) + own * dear + np.roll(dear, -1) - turn * (dear * turn + tension) / 2
    gap = 1e-5 * (float(np.mean(turn**2)) + 1e-8)
    return step_m * minimise(bands, slope, low / step_m, high / step_m, gap)
