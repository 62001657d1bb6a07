"""Exact rays for a lidar: a dense fan of evenly spaced *beams*, which needs no search.

A corner's angle says which beam is the first to pass it, so a wall's two corners give the range of
beams that cross it, and only those are measured. Walls that meet share a corner, so no beam slips
between them. Angles are taken from the fan's middle, so they wrap round where it is blind.
"""

import math

import numpy as np

from lapcraft.compiler.hints import prefetch
from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    Lanes,
    Record,
    below,
    bits,
    clamp,
    every,
    fma,
    load,
    lowest,
    maximum,
    minimum,
    sqrt,
    store,
    to_int,
    update,
)
from lapcraft.compiler.maths import angle_of, sin_cos
from lapcraft.compiler.shuffles import counting, previous
from lapcraft.compiler.stages import Stage
from lapcraft.sim.engine.bodies import Surroundings, places_at
from lapcraft.sim.engine.rays import NOTHING_M, distance_to_wall
from lapcraft.sim.engine.wall_index import WallIndex, region_at

_X, _Y, _BACK_X, _BACK_Y = range(4)
_LOW, _HIGH = range(2)
_SLACK_RAD = 1e-3
"""A body is looked for this much further round than it can reach."""


@inlined
def _from_middle(scratch: Record, lane: int, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """Offsets on the track, along and across the middle of one car's fan."""
    cosine, sine = scratch.middle_x[lane], scratch.middle_y[lane]
    return fma(x, cosine, y * sine), fma(y, cosine, -x * sine)


@inlined
def _first_beam(angle: Lanes, per_rad: float, total: int) -> Lanes:
    """The first beam that is past an angle, from 0 to `total`."""
    return to_int(clamp(fma(angle, per_rad, 0.5 * (total + 1)), 0.0, total))


@inlined
def _shorten(beams: Array, scan: Array, walls: Array, wall: np.uint32, low: int, high: int) -> None:
    """Stop the beams from `low` to before `high` at a wall, unless they stop sooner."""
    x, y = every(walls[_X, wall]), every(walls[_Y, wall])
    back_x, back_y = every(walls[_BACK_X, wall]), every(walls[_BACK_Y, wall])
    for row in range(np.uint32(low >> 4), np.uint32((high + LANES - 1) >> 4)):
        distance = distance_to_wall(load(beams[row].x), load(beams[row].y), x, y, back_x, back_y)
        crossing = below(counting() + (row * LANES - low), high - low)
        update(crossing, minimum(distance, load(scan, row)), scan, row)


@routine
def _sweep_walls(
    index: WallIndex, beams: Array, scratch: Record, lane: int, per_rad: float, total: int
) -> None:
    """Fill one car's scan from its strips."""
    scan, walls, spans = scratch.scans[lane], scratch.walls, scratch.spans
    for row in range(len(beams)):
        store(NOTHING_M, scan, row)
    for number in range(scratch.first[lane], scratch.first[lane] + scratch.count[lane]):
        strip = index.strips[np.uint32(number)]
        x, y = load(strip.x) - scratch.x_m[lane], load(strip.y) - scratch.y_m[lane]
        x, y = _from_middle(scratch, lane, x, y)
        angle = angle_of(x, y)
        beam = _first_beam(angle, per_rad, total)
        store(x, walls, _X)
        store(y, walls, _Y)
        store(x - previous(x), walls, _BACK_X)
        store(y - previous(y), walls, _BACK_Y)
        store(minimum(beam, previous(beam)), spans, _LOW)
        store(maximum(beam, previous(beam)), spans, _HIGH)
        joins, wraps = index.joins[np.uint32(number)], bits(abs(angle - previous(angle)) > math.pi)
        left = joins & ~wraps & ~bits(beam == previous(beam))
        while left:
            wall = np.uint32(lowest(left))
            left &= left - 1
            _shorten(beams, scan, walls, wall, spans[_LOW, wall], spans[_HIGH, wall])
        left = joins & wraps
        while left:
            wall = np.uint32(lowest(left))
            left &= left - 1
            _shorten(beams, scan, walls, wall, 0, spans[_LOW, wall])
            _shorten(beams, scan, walls, wall, spans[_HIGH, wall], total)


@routine
def _mark_bodies(
    chunks: Array,
    eye: tuple[float, float, float, float],
    own: int,
    scratch: Record,
    lane: int,
    per_rad: float,
    total: int,
) -> None:
    """Set a car's bit in `scratch.watching` for the rows that could meet the circle round a body.

    `eye` and `own` are as `sight` has them.
    """
    spans = scratch.spans
    for chunk in range(len(chunks)):
        bodies = chunks[chunk]
        x, y = places_at(bodies, eye[3]) if own < 0 else (load(bodies.x_m), load(bodies.y_m))
        x, y = _from_middle(scratch, lane, x - eye[0], y - eye[1])
        radius, away2 = load(bodies.radius_m), fma(x, x, y * y)
        near = away2 < (radius + eye[2]) * (radius + eye[2])
        others = ~((own >> 4 == chunk) << (own & (LANES - 1)))
        if not bits(near) & others:
            continue
        # The tangent of the angle that it takes up to either side, which is more than the angle.
        half = radius / sqrt(maximum(away2 - radius * radius, 1e-20)) + _SLACK_RAD
        angle, half = angle_of(x, y), minimum(half, math.pi + _SLACK_RAD)
        for turns in range(-1, 2):
            one = _first_beam(angle + turns * math.tau - half, per_rad, total)
            other = _first_beam(angle + turns * math.tau + half, per_rad, total)
            store(minimum(one, other) >> 4, spans, _LOW)
            store((maximum(one, other) + (LANES - 1)) >> 4, spans, _HIGH)
            left = bits(near & ~(one == other)) & others
            while left:
                body = lowest(left)
                left &= left - 1
                for row in range(spans[_LOW, body], spans[_HIGH, body]):
                    scratch.watching[row] |= 1 << lane


@Stage
def sweep(
    index: WallIndex,
    around: Surroundings,
    beams: Array,
    total: int,
    cars: Record,
    scratch: Record,
    step_s: float,
    left: int,
) -> int:
    """Scan the walls for each car in `left`, and note which of its rows could meet a body.

    `beams` begins with this fan's, of which there are `total`.
    """
    beams = beams[: (total + LANES - 1) >> 4]
    first_deg, last_deg = beams[0].angles_deg[0], beams[len(beams) - 1].angles_deg[LANES - 1]
    per_rad = (total - 1) / math.radians(last_deg + 0.0 - first_deg)
    aside, ahead = sin_cos(every(math.radians(0.5 * first_deg + 0.5 * last_deg)))
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    store(fma(ahead, cosine, -aside * sine), scratch.middle_x)
    store(fma(ahead, sine, aside * cosine), scratch.middle_y)
    for row in range(len(beams)):
        scratch.watching[row] = 0
    waiting = left
    while waiting:
        lane = lowest(waiting)
        waiting &= waiting - 1
        x, y = scratch.x_m[lane], scratch.y_m[lane]
        region = index.regions[region_at(index, scratch.region[lane], x, y, cars.level[lane])]
        prefetch(index.strips, region.first_strip)
        scratch.first[lane], scratch.count[lane] = region.first_strip, region.count
    while left:
        lane = lowest(left)
        left &= left - 1
        _sweep_walls(index, beams, scratch, lane, per_rad, total)
        x_m, y_m = scratch.x_m[lane] + 0.0, scratch.y_m[lane] + 0.0
        reach_m = cars.longest_ray_m[lane] + 0.0
        eye = x_m, y_m, reach_m, (cars.clock_steps[lane] + cars.steps[lane]) * step_s
        _mark_bodies(around.obstacles, eye, -1, scratch, lane, per_rad, total)
        eye = x_m + around.shift_m[0], y_m + around.shift_m[1], reach_m, 0.0
        others, own = around.traffic[cars.race[lane]], cars.place[lane] + 0
        _mark_bodies(others, eye, own, scratch, lane, per_rad, total)
    return 0
