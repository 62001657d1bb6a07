"""Exact rays: for one car at a time, sixteen rays against each wall that its region lists.

First, sixteen walls at once are taken into the car's frame, and each is reduced to the bearings
that it covers and a vector n with n · point = 1 on its line. Then each wall that the fan could
meet is tried against all the rays at once: a ray hits if its bearing is covered, and
n · direction is then one over the distance.
"""

import numpy as np

from lapcraft.compiled.jit import inlined, routine
from lapcraft.compiled.lanes import (
    LANES,
    Array,
    Lanes,
    below,
    bits,
    every,
    fma,
    load,
    lowest,
    maximum,
    minimum,
    positive_maximum,
    store,
    transpose,
    where,
)
from lapcraft.compiled.maths import bearing
from lapcraft.engine.state import (
    AIM_X,
    AIM_Y,
    SECTOR_INDEXED,
    SECTOR_SPAN,
    SECTOR_START,
    Block,
    Scratch,
)
from lapcraft.engine.wall_index import (
    END_X,
    END_Y,
    START_X,
    START_Y,
    WallIndex,
    region_at,
    store_cells,
)

OVERLAP = 512
"""Walls cover this much more bearing at each end (under 1e-6 rad), which is more than rounding
can open between two that meet. A wall that is narrower than its neighbours' overlap is edge-on,
has no reliable distance, and is left to them."""

IN_LINE = 1.2e-6
"""So is a wall whose line passes the rays' origin within this share of its distance: a ray along
it would fall in its overlap, and meet that line far from the wall."""

CHUNKS_AT_ONCE = 4


@inlined
def _face_walls(
    chunks: Array, chunk: int, pose: tuple[Lanes, Lanes, Lanes, Lanes]
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """For sixteen walls: the first bearing, the span of bearings, and the two parts of n."""
    x, y, cosine, sine = pose
    dx, dy = load(chunks, chunk, START_X) - x, load(chunks, chunk, START_Y) - y
    ax, ay = fma(dx, cosine, dy * sine), fma(dy, cosine, -dx * sine)
    dx, dy = load(chunks, chunk, END_X) - x, load(chunks, chunk, END_Y) - y
    bx, by = fma(dx, cosine, dy * sine), fma(dy, cosine, -dx * sine)
    ex, ey = bx - ax, by - ay
    # Three divisions for the price of one.
    a_size, b_size, area = abs(ax) + abs(ay), abs(bx) + abs(by), fma(ax, ey, -ay * ex)
    sizes = a_size * b_size
    inverse = 1.0 / (sizes * area)
    per_area, per_sizes = inverse * sizes, inverse * area
    a, b = bearing(ax, ay * b_size * per_sizes), bearing(bx, by * a_size * per_sizes)
    turn = b - a
    in_line = (abs(ex) + abs(ey)) * maximum(a_size, b_size) * IN_LINE
    span = where((abs(area) > in_line) & (abs(inverse) < 1e30), abs(turn), 0)
    return where(turn < 0, b, a) - OVERLAP, span + 2 * OVERLAP, ey * per_area, -ex * per_area


@inlined
def _cast(
    chunks: Array, first: int, stop: int, block: Block, fan: int, lane: int, scratch: Scratch
) -> Lanes:
    """One over the distance to the nearest wall, for each ray of one car's fan; 0 for none."""
    pose = (
        every(scratch.points[0, lane]),
        every(scratch.points[1, lane]),
        every(block.cars.cosine[lane]),
        every(block.cars.sine[lane]),
    )
    aim_x, aim_y = load(block.aims, fan, lane, AIM_X), load(block.aims, fan, lane, AIM_Y)
    bearings = load(block.bearings, fan, lane)
    sector_start = every(block.sectors[fan, lane, SECTOR_START])
    sector_span = every(block.sectors[fan, lane, SECTOR_SPAN])
    ints, floats = scratch.ints, scratch.floats
    nearness = every(0.0)
    while first < stop:
        left, count = 0, min(CHUNKS_AT_ONCE, stop - first)
        for place in range(count):
            start, span, normal_x, normal_y = _face_walls(chunks, first + place, pose)
            store(start, ints, 0, place)
            store(span, ints, 1, place)
            store(normal_x, floats, 0, place)
            store(normal_y, floats, 1, place)
            meets = below(start - sector_start, sector_span) | below(sector_start - start, span)
            left |= bits(meets & below(3 * OVERLAP, span)) << (LANES * place)
        first += count
        while left:
            # An index past the end of a row runs on into the rows of the later chunks.
            wall = np.uint64(lowest(left))
            left &= left - 1
            hit = below(bearings - ints[0, 0, wall], ints[1, 0, wall])
            to_wall = fma(aim_x, floats[0, 0, wall], aim_y * floats[1, 0, wall])
            nearness = where(hit, positive_maximum(to_wall, nearness), nearness)
    return nearness


@routine
def cast_rays(
    index: WallIndex, fans: Array, sensors: Array, block: Block, scratch: Scratch, lanes: int
) -> None:
    """Set the rays' rows of `block.readings`, for the cars whose bits are in `lanes`."""
    cars, parameters = block.cars, block.parameters
    cosine, sine = load(cars.cosine), load(cars.sine)
    for number in range(len(fans)):
        fan = fans[number]
        ahead, aside = load(parameters, fan.origin_row), load(parameters, fan.origin_row + 1)
        x = load(cars.x_m) + (ahead * cosine - aside * sine)
        y = load(cars.y_m) + (ahead * sine + aside * cosine)
        store(x, scratch.points, 0)
        store(y, scratch.points, 1)
        store_cells(index, x, y, scratch.regions)
        # All the look-ups come first, so that their waits for memory overlap.
        for lane in range(LANES):
            region = level = cars.level[lane]
            if (lanes >> lane) & block.sectors[number, lane, SECTOR_INDEXED]:
                x_m, y_m = scratch.points[0, lane], scratch.points[1, lane]
                region = region_at(index, scratch.regions, lane, level, x_m, y_m)
            scratch.regions[0, lane] = index.regions[np.uint32(region)].first
            scratch.regions[1, lane] = index.regions[np.uint32(region)].stop
        left = lanes
        while left:
            lane = lowest(left)
            left &= left - 1
            first, stop = scratch.regions[0, lane], scratch.regions[1, lane]
            store(
                _cast(index.chunks, first, stop, block, number, lane, scratch), scratch.square, lane
            )
        transpose(scratch.square)
        for ray in range(fan.count):
            range_m = load(parameters, sensors[fan.first + ray].scale_row)
            store(
                minimum(1.0 / load(scratch.square, ray), range_m), block.readings, fan.first + ray
            )
