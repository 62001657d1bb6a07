"""Exact rays: for one car at a time, sixteen rays against each strip of walls in its region.

A strip is sixteen corners. Their bearings tell which of them lie on which side of each ray, and a
ray crosses a wall wherever the side changes. Walls that meet share a corner, so no ray slips
between them. Most rays cross a strip once at most, and only those walls are measured.

Each of these passes goes through the strips of all the cars before the next begins, so that loops
are long and seldom mispredicted.
"""

from lapcraft.compiler.hints import held, prefetch, unsigned
from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    Lanes,
    Record,
    as_floats,
    as_ints,
    below,
    bits,
    clamp,
    every,
    fma,
    load,
    lowest,
    maximum,
    minimum,
    store,
    store_at,
    to_float,
    where,
)
from lapcraft.compiler.maths import bearing
from lapcraft.compiler.shuffles import counting, greater_bits, pick, previous, transpose
from lapcraft.compiler.stages import call
from lapcraft.sim.engine.setup import SEES_BODIES, SEES_WALLS, Setup
from lapcraft.sim.engine.state import STRIPS_AT_ONCE, Block
from lapcraft.sim.engine.visibility import BEHIND_BINS, BINS
from lapcraft.sim.engine.wall_index import WallIndex, cells_at, region_at

BEHIND_SPAN = BEHIND_BINS * (2**32 // BINS)
NOTHING_M = 1e30
_FRACTION_BITS = 23
_HALF_TURN = 2**30
"""As a halved `bearing`."""


@inlined
def _aim(index: WallIndex, cars: Record, aims: Array, scratch: Record, left: int) -> None:
    """Turn each car's rays to its heading, for walls and bodies alike, and find its strips."""
    while left:
        lane = unsigned(lowest(left))
        left &= left - 1
        ahead, aside = load(aims[lane].x), load(aims[lane].y)
        cosine, sine = cars.seen_cosine[lane], cars.seen_sine[lane]
        aim_x, aim_y = fma(ahead, cosine, -aside * sine), fma(ahead, sine, aside * cosine)
        bearings = bearing(aim_x, aim_y)
        store(aim_x, scratch.aim_x, lane)
        store(aim_y, scratch.aim_y, lane)
        store((bearings >> 1) - 1, scratch.bearings, lane)  # A corner on a ray is to its left.
        store(NOTHING_M, scratch.square, lane)
        x, y = scratch.x_m[lane], scratch.y_m[lane]
        found = region_at(index, scratch.region[lane], x, y, cars.level[lane])
        region = index.regions[unsigned(found)]
        looks_behind = bits(below(bearings - region.behind, BEHIND_SPAN)) != 0
        prefetch(index.strips, region.first_strip)
        scratch.first[lane] = region.first_strip
        scratch.count[lane] = region.ahead_count + looks_behind * (
            region.count - region.ahead_count
        )


@inlined
def _take_strips(scratch: Record, left: int) -> tuple[int, int]:
    """Fill the scratch's rows from the cars in `left`. Returns the rows, and the cars to come."""
    rows = 0
    while left and rows <= STRIPS_AT_ONCE - LANES:
        lane = unsigned(lowest(left))
        taken = min(scratch.count[lane], LANES)
        store_at(counting() + scratch.first[lane], scratch.strips, rows)
        store_at(every(lane), scratch.owners, rows)
        rows += taken
        if taken == scratch.count[lane]:
            left &= left - 1
        else:
            scratch.first[lane] += taken
            scratch.count[lane] -= taken
    return rows, left


@inlined
def _find_crossed(joins: Array, scratch: Record, row: int) -> None:
    """Replace a strip's bearings with a bit for each wall that each ray crosses, as a float.

    Bearings have been halved, so that no difference overflows. A wall whose corners are more than
    half a turn apart spans the place where they wrap round, and so is crossed by the other rays.
    """
    corners, lane = load(scratch.corners, row), unsigned(scratch.owners[row])
    wraps = bits(corners - previous(corners) + _HALF_TURN < 0)
    sides = greater_bits(held(scratch.corners[row]), load(scratch.bearings, lane))
    crossed = (sides ^ (sides + sides) ^ wraps) & joins[unsigned(scratch.strips[row])]
    store(as_ints(to_float(crossed)), scratch.corners, row)


@inlined
def distance_to_wall(
    aim_x: Lanes, aim_y: Lanes, x: Lanes, y: Lanes, back_x: Lanes, back_y: Lanes
) -> Lanes:
    """Along rays that cross a wall. One of its corners is (x, y), and the other that less `back`.

    It is kept between the distances of the corners, so it is right however edge-on the wall is.
    """
    back = fma(aim_x, back_y, -aim_y * back_x)
    to_line = fma(x, back_y, -y * back_x) / back
    to_start = fma(aim_x, x, aim_y * y)
    to_end = fma(-aim_x, back_x, fma(-aim_y, back_y, to_start))
    return clamp(to_line, minimum(to_start, to_end), maximum(to_start, to_end))


@inlined
def _measure(strips: Array, scratch: Record, row: int, crossed: Lanes) -> bool:
    """Shorten each ray to the last wall that it crosses, and tell whether any crosses more.

    `crossed` holds each ray's bits as a float, whose exponent is the highest of them, and whose
    fraction is the rest.
    """
    strip, lane = strips[unsigned(scratch.strips[row])], unsigned(scratch.owners[row])
    aim_x, aim_y = load(scratch.aim_x, lane), load(scratch.aim_y, lane)
    start = as_ints(crossed) >> _FRACTION_BITS  # It is 127 more than the corner where a wall ends.
    xs, ys = load(strip.x) - scratch.x_m[lane], load(strip.y) - scratch.y_m[lane]
    x, y = pick(xs, start), pick(ys, start)
    back_x, back_y = x - pick(xs, start + 1), y - pick(ys, start + 1)
    distance = distance_to_wall(aim_x, aim_y, x, y, back_x, back_y)
    distance = as_ints(where(crossed > 0.0, distance, NOTHING_M))
    # They order alike as integers. As floats, LLVM makes a masked store, which stalls.
    store(as_floats(minimum(distance, as_ints(load(scratch.square, lane)))), scratch.square, lane)
    return bits(below(0, as_ints(crossed) & (2**_FRACTION_BITS - 1))) != 0


@routine
def cast_fan(
    index: WallIndex, cars: Record, aims: Array, scratch: Record, rays: int, left: int
) -> None:
    """For each car in `left`, put each ray's distance in its row of `scratch.square`.

    The lanes after the first `rays` repeat the last ray, and cost nothing.
    """
    _aim(index, cars, aims, scratch, left)
    while left:
        rows, left = _take_strips(scratch, left)
        for row in range(unsigned(rows)):
            strip, lane = index.strips[unsigned(scratch.strips[row])], unsigned(scratch.owners[row])
            x, y = load(strip.x) - scratch.x_m[lane], load(strip.y) - scratch.y_m[lane]
            store(bearing(x, y) >> 1, scratch.corners, row)
        for row in range(unsigned(rows)):
            _find_crossed(index.joins, scratch, row)
        again = 0
        for row in range(unsigned(rows)):
            scratch.again[unsigned(again)] = row
            again += _measure(index.strips, scratch, row, as_floats(load(scratch.corners, row)))
        while again:
            rows, again = again, 0
            for place in range(unsigned(rows)):
                row = unsigned(scratch.again[place])
                crossed = load(scratch.corners, row)
                rest = as_floats(crossed) - as_floats(crossed & -(2**_FRACTION_BITS))
                store(as_ints(rest), scratch.corners, row)
                scratch.again[unsigned(again)] = row
                again += _measure(index.strips, scratch, row, rest)


@routine
def _keep_walls(square: Array, readings: Array, fan: Record) -> None:
    """Borrow the fan's readings for the distances to the walls."""
    transpose(square)
    for ray in range(fan.count):
        store(load(square, ray), readings, fan.first + ray)
    transpose(square)


@routine
def _forget_walls(square: Array, readings: Array, fan: Record) -> None:
    """A ray that met nothing nearer than its wall has met nothing."""
    for ray in range(fan.count):
        distance = load(square, ray)
        store(where(distance < load(readings, fan.first + ray), distance, NOTHING_M), square, ray)


@routine
def _take_scans(beams: Record, scratch: Record, row: int) -> int:
    """Fill `scratch.square` from a sweep. Returns the cars that could see a body, and aims them."""
    for lane in range(LANES):
        store(load(scratch.scans, lane, row), scratch.square, lane)
    left = watching = int(scratch.watching[unsigned(row)])
    while left:
        lane = unsigned(lowest(left))
        left &= left - 1
        ahead, aside = load(beams.x), load(beams.y)
        cosine, sine = scratch.middle_x[lane], scratch.middle_y[lane]
        store(fma(ahead, cosine, -aside * sine), scratch.aim_x, lane)
        store(fma(ahead, sine, aside * cosine), scratch.aim_y, lane)
    return watching


@inlined
def _find_origins(index: WallIndex, block: Block, fan: Record, scratch: Record) -> None:
    cars, parameters = block.cars, block.parameters
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    ahead, aside = load(parameters, fan.origin_row), load(parameters, fan.origin_row + 1)
    x = load(cars.seen_x_m) + (ahead * cosine - aside * sine)
    y = load(cars.seen_y_m) + (ahead * sine + aside * cosine)
    store(x, scratch.x_m)
    store(y, scratch.y_m)
    indexed = load(cars.longest_ray_m) <= index.sight_m
    store(where(indexed, cells_at(index, load(cars.level), x, y), 0), scratch.region)


@inlined
def cast_rays(
    index: WallIndex, setup: Setup, block: Block, scratch: Record, number: int, lanes: int
) -> None:
    """Give each ray of a fan a row of `scratch.square`: its distances, for the cars in `lanes`.

    Fans must be cast in order, since the first of a user's fan prepares for the rest.
    """
    cars, fan = block.cars, setup.fans[number]
    if fan.skipped == 0:
        _find_origins(index, block, fan, scratch)
    swept = lanes & bits(load(cars.own_angles) == 0) if fan.even else 0
    looking = cast = lanes & ~swept
    if swept:
        if fan.skipped == 0:
            shared = index, setup.around, setup.beams[number:], fan.total
            call(setup.stages.sweep, 0, *shared, cars, scratch, setup.step_s, swept)
        looking |= _take_scans(setup.beams[number], scratch, fan.skipped >> 4)
    if cast:
        cast_fan(index, cars, block.aims[number], scratch, fan.count, cast)
    if fan.sees == SEES_BODIES:
        _keep_walls(scratch.square, block.readings, fan)
    if fan.sees != SEES_WALLS and looking:
        call(setup.stages.see, 0, setup.around, cars, scratch, setup.step_s, fan.count, looking)
    transpose(scratch.square)
    if fan.sees == SEES_BODIES:
        _forget_walls(scratch.square, block.readings, fan)
