"""Which walls can be seen from anywhere in a small convex region. It never misses one.

A *region* is a grid cell, cut by a line where a wall runs through it, so that it holds no wall.
From a region, a point is seen in a range of directions. A stretch of wall that starts wholly to
one side of a narrow bin of directions and ends wholly to the other stops every ray in that bin,
wherever in the region the ray began. A wall is hidden only if it lies beyond such a stretch in
every bin that it appears in.

Walls come cut into short *pieces*, so that a stretch's depth is tight, and in *strips* of sixteen
points with a bounding circle, so that far ones are skipped together.
"""

import math
from typing import NamedTuple

import numpy as np

from lapcraft.compiler.jit import inlined, kernel, routine
from lapcraft.compiler.lanes import (
    LANES,
    Array,
    every,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    to_float,
)
from lapcraft.compiler.maths import bearing

BINS = 128
BEHIND_BINS = 40
"""The walls seen only within this many bins, back along the route, are listed last."""
MAX_REGIONS_PER_CELL = 3
FIRST_LOOK_CELLS = 48
"""How far to look at first. The distance is quadrupled while any direction is still open."""

REGION = np.dtype(
    [
        ("normal_x", "f4"),  # The region is where normal · point ≥ offset, within its cell.
        ("normal_y", "f4"),
        ("offset_m", "f4"),
        ("next", "i4"),  # The cell's next region, or −1.
        ("first", "i4"),  # The walls that a body could touch start at this chunk of sixteen,
        ("near_count", "i4"),  # and are this many.
        ("first_strip", "i4"),  # Those that a ray could hit start at this strip.
        ("ahead_count", "i4"),  # A ray that does not point behind needs only the first few,
        ("count", "i4"),  # and any other ray these.
        ("behind", "i4"),  # The bearing at which "behind" starts.
        ("cell", "i4"),
    ],
    align=True,
)

CENTRE_X, CENTRE_Y, RADIUS = range(3)
MIDDLE, LOW, HIGH, DISTANCE = range(4)


class Strips(NamedTuple):
    x_m: Array
    """(strips, 16) float32. Within a polyline, a strip starts at the point where the last ended."""
    y_m: Array
    walls: Array
    """(strips, 16) int32: the wall that the piece from this point to the next is part of, or −1."""
    joined: Array
    """(strips,) bool: whether it carries on from the strip before."""
    circles: Array
    """(strips, 3) float64."""


class Seeds(NamedTuple):
    """Points on the road, grouped by cell. Each that is in no region yet starts one."""

    cells: Array
    """(seeds,) int64."""
    points: Array
    """(seeds, 4) float64: the point, and the low corner of its cell."""
    behind: Array
    """(seeds,) int64: the first of the bins that look back along the route."""


class Workspace(NamedTuple):
    corners: Array
    """(8, 2) float64: the region's outline."""
    inside: Array
    """(pieces, 4) float64: the ends of the parts of walls within the cell."""
    looks: Array
    """(strips, 4, 16) float32: each point's direction and its spread, in bins, and its distance."""
    in_view: Array
    """(strips,) int64."""
    bins: Array
    """(3, BINS) float64: the blocked depth; the side and the depth of a stretch under way."""
    listed_for: Array
    """(walls,) int64: the last region that listed each wall."""


@routine
def _clip_walls(strips: Strips, x: float, y: float, size: float, inside: Array) -> int:
    """Collect the parts of the walls within a square, and return how many there are."""
    count = 0
    for strip in range(len(strips.circles)):
        dx = strips.circles[strip, CENTRE_X] - x - 0.5 * size
        dy = strips.circles[strip, CENTRE_Y] - y - 0.5 * size
        reach = strips.circles[strip, RADIUS] + size
        if dx * dx + dy * dy > reach * reach:
            continue
        for piece in range(LANES - 1):
            ax, ay = strips.x_m[strip, piece] - x, strips.y_m[strip, piece] - y
            ex = strips.x_m[strip, piece + 1] - x - ax + 1e-30
            ey = strips.y_m[strip, piece + 1] - y - ay + 1e-30
            x0, x1, y0, y1 = -ax / ex, (size - ax) / ex, -ay / ey, (size - ay) / ey
            enter = max(0.0, max(min(x0, x1), min(y0, y1)))
            leave = min(1.0, min(max(x0, x1), max(y0, y1)))
            if enter <= leave and strips.walls[strip, piece] >= 0:
                inside[count, 0], inside[count, 1] = x + ax + enter * ex, y + ay + enter * ey
                inside[count, 2], inside[count, 3] = x + ax + leave * ex, y + ay + leave * ey
                count += 1
    return count


@routine
def _dividing_line(inside: Array, count: int, x: float, y: float) -> tuple[float, float, float]:
    """Of the lines parallel to a wall that have all the walls behind, the furthest from (x, y)."""
    best, widest = (0.0, 0.0, -1.0), -math.inf
    for candidate in range(0, count, 1 + (count >> 4)):
        nx = inside[candidate, 1] - inside[candidate, 3]
        ny = inside[candidate, 2] - inside[candidate, 0] + 1e-30
        scale = 1 / math.sqrt(nx * nx + ny * ny)
        if nx * (x - inside[candidate, 0]) + ny * (y - inside[candidate, 1]) < 0:
            scale = -scale
        nx, ny, offset = nx * scale, ny * scale, -math.inf
        for part in range(count):
            offset = max(offset, nx * inside[part, 0] + ny * inside[part, 1])
            offset = max(offset, nx * inside[part, 2] + ny * inside[part, 3])
        if nx * x + ny * y - offset > widest:
            best, widest = (nx, ny, offset), nx * x + ny * y - offset
    return best


@routine
def _outline(
    x: float, y: float, size: float, line: tuple[float, float, float], corners: Array
) -> tuple[int, float, float, float]:
    """Cut a square by a line. Returns the number of corners, and a circle round them."""
    nx, ny, offset = line
    count, ax, ay = 0, x, y + size
    for corner in range(4):
        bx, by = x + size * (((corner + 1) >> 1) & 1), y + size * (corner >> 1)
        a, b = nx * ax + ny * ay - offset, nx * bx + ny * by - offset
        if a * b < 0:
            corners[count, 0] = ax + (bx - ax) * a / (a - b)
            corners[count, 1] = ay + (by - ay) * a / (a - b)
            count += 1
        if b >= 0:
            corners[count, 0], corners[count, 1] = bx, by
            count += 1
        ax, ay = bx, by
    cx, cy, radius2 = 0.0, 0.0, 0.0
    for corner in range(count):
        cx, cy = cx + corners[corner, 0] / count, cy + corners[corner, 1] / count
    for corner in range(count):
        dx, dy = corners[corner, 0] - cx, corners[corner, 1] - cy
        radius2 = max(radius2, dx * dx + dy * dy)
    return count, cx, cy, math.sqrt(radius2)


@routine
def _look(
    strips: Strips, work: Workspace, outline: tuple[int, float, float, float], reach: float
) -> int:
    """Measure each point of the strips within `reach` of the region. Returns how many strips."""
    corners, cx, cy, radius = outline
    count = 0
    for strip in range(len(strips.circles)):
        gap_x, gap_y = strips.circles[strip, CENTRE_X] - cx, strips.circles[strip, CENTRE_Y] - cy
        furthest = strips.circles[strip, RADIUS] + reach + radius
        if gap_x * gap_x + gap_y * gap_y > furthest * furthest:
            continue
        x, y = load(strips.x_m, strip), load(strips.y_m, strip)
        dx, dy = x - cx, y - cy
        store(sqrt(dx * dx + dy * dy), work.looks, count, DISTANCE)
        middle = bearing(dx, dy)
        low = high = every(0)
        for corner in range(corners):
            dx, dy = x - work.corners[corner, 0], y - work.corners[corner, 1]
            turn = bearing(dx, dy) - middle
            low, high = minimum(low, turn), maximum(high, turn)
        store(to_float(middle) * (BINS / 2**32), work.looks, count, MIDDLE)
        store(to_float(low) * (BINS / 2**32) - 0.02, work.looks, count, LOW)
        store(to_float(high) * (BINS / 2**32) + 0.02, work.looks, count, HIGH)
        work.in_view[count] = strip
        count += 1
    return count


@inlined
def _piece_in_bins(looks: Array, view: int, piece: int) -> tuple[float, float, float, float]:
    """The lowest and highest direction of each end of a piece: positive, and not wrapped."""
    a = looks[view, MIDDLE, piece] + 2.0 * BINS
    b = looks[view, MIDDLE, piece + 1] + 2.0 * BINS
    b += BINS * ((b - a < -0.5 * BINS) - (b - a > 0.5 * BINS))
    return (
        a + looks[view, LOW, piece],
        a + looks[view, HIGH, piece],
        b + looks[view, LOW, piece + 1],
        b + looks[view, HIGH, piece + 1],
    )


@routine
def _block(strips: Strips, work: Workspace, views: int) -> float:
    """Find the depth by which every ray in each bin has stopped, and return the greatest."""
    bins, looks = work.bins, work.looks
    for slot in range(BINS):
        bins[0, slot] = math.inf
    previous = -2
    for view in range(views):
        strip = work.in_view[view]
        fresh = strip != previous + 1 or not strips.joined[strip]
        previous = strip
        for piece in range(LANES - 1):
            if strips.walls[strip, piece] < 0:
                break
            a_low, a_high, b_low, b_high = _piece_in_bins(looks, view, piece)
            for edge in range(int(min(a_low, b_low)), int(max(a_high, b_high)) + 1):
                slot = edge & (BINS - 1)
                side = (a_low >= edge + 1) - (a_high < edge)
                if side != 0 or fresh:
                    bins[1, slot], bins[2, slot] = side, looks[view, DISTANCE, piece]
                bins[2, slot] = max(bins[2, slot], looks[view, DISTANCE, piece + 1])
                if bins[1, slot] * ((b_low >= edge + 1) - (b_high < edge)) < 0:
                    bins[0, slot] = min(bins[0, slot], bins[2, slot])
            fresh = False
    deepest = 0.0
    for slot in range(BINS):
        deepest = max(deepest, bins[0, slot])
    return deepest


@routine
def _list_walls(
    strips: Strips,
    work: Workspace,
    views: int,
    outline: tuple[int, float, float, float],
    reach: float,
    skipped: tuple[int, int],
    region: int,
    lists: Array,
    count: int,
) -> int:
    """Add the walls within `reach` that the region lacks to `lists`, and return the new count.

    `skipped` is the first of some bins in which not to look, and their number. A number of −1
    lists hidden walls too.
    """
    _, cx, cy, radius = outline
    for view in range(views):
        strip = work.in_view[view]
        gap_x, gap_y = strips.circles[strip, CENTRE_X] - cx, strips.circles[strip, CENTRE_Y] - cy
        furthest = strips.circles[strip, RADIUS] + reach + radius
        if gap_x * gap_x + gap_y * gap_y > furthest * furthest:
            continue
        for piece in range(LANES - 1):
            wall = strips.walls[strip, piece]
            if wall < 0 or work.listed_for[wall] == region:
                continue
            ax, ay = strips.x_m[strip, piece] - cx, strips.y_m[strip, piece] - cy
            ex, ey = strips.x_m[strip, piece + 1] - cx - ax, strips.y_m[strip, piece + 1] - cy - ay
            share = min(1.0, max(0.0, -(ax * ex + ay * ey) / (ex * ex + ey * ey + 1e-30)))
            ax, ay = ax + share * ex, ay + share * ey
            nearest2 = ax * ax + ay * ay
            if nearest2 > (reach + radius) * (reach + radius):
                continue
            # Along any ray from the region, the piece is at least this deep, squared.
            depth2 = 0.999 * nearest2 - radius * radius
            a_low, a_high, b_low, b_high = _piece_in_bins(work.looks, view, piece)
            for edge in range(int(min(a_low, b_low)), int(max(a_high, b_high)) + 1):
                blocked = work.bins[0, edge & (BINS - 1)]
                looked_in = (edge - skipped[0]) & (BINS - 1) >= skipped[1]
                if skipped[1] < 0 or (looked_in and depth2 <= blocked * blocked):
                    work.listed_for[wall], lists[count] = region, wall
                    count += 1
                    break
    return count


@kernel("the track indexer")
def build_regions(
    strips: Strips,
    seeds: Seeds,
    sizes: tuple[float, float, float, float],
    work: Workspace,
    regions: Array,
    lists: Array,
) -> tuple[int, int, int]:
    """Make regions for the seeds, until they end or `lists` might overflow.

    `sizes` is a cell's side, the rounding to allow for, the longest ray and the reach of a body.
    `lists` comes filled with −1. Returns the seeds, regions and chunks used; a cell is never
    left half done. All of a region's counts are of walls in `lists`, until `wall_index` packs them.
    """
    cell_m, slack_m, sight_m, touch_m = sizes
    count, chunks, cell_start, previous_cell = 0, 0, 0, -1
    for seed in range(len(seeds.cells)):
        if seeds.cells[seed] != previous_cell:
            previous_cell, cell_start = seeds.cells[seed], count
            if chunks * LANES + MAX_REGIONS_PER_CELL * (len(work.listed_for) + LANES) > len(lists):
                return seed, count, chunks
        x, y = seeds.points[seed, 0], seeds.points[seed, 1]
        covered = count - cell_start >= MAX_REGIONS_PER_CELL
        for index in range(cell_start, count):
            old = regions[index]
            # A seed that is just outside would only start a near copy.
            covered |= old.normal_x * x + old.normal_y * y >= old.offset_m - 0.05 * cell_m
        if covered:
            continue

        # Three nested shapes: where cars are looked up, where they may truly be, and no walls.
        left, bottom = seeds.points[seed, 2] - slack_m, seeds.points[seed, 3] - slack_m
        size = cell_m + 2 * slack_m
        parts = _clip_walls(
            strips, left - slack_m, bottom - slack_m, size + 2 * slack_m, work.inside
        )
        nx, ny, offset = _dividing_line(work.inside, parts, x, y)
        if parts > 0:
            offset += slack_m
        if nx * x + ny * y < offset + 2 * slack_m and parts > 0:
            continue
        outline = _outline(left, bottom, size, (nx, ny, offset), work.corners)

        reach, views = 0.25 * FIRST_LOOK_CELLS * cell_m, 0
        while True:
            reach = min(4 * reach, sight_m)
            views = _look(strips, work, outline, max(reach, touch_m))
            if _block(strips, work, views) + outline[3] < reach or reach >= sight_m:
                break
        start = stop = chunks * LANES
        region, behind = regions[count], seeds.behind[seed]
        for within_m, skipped in ((touch_m, -1), (reach, BEHIND_BINS), (reach, 0)):
            region.near_count, region.ahead_count = region.ahead_count, stop - start
            stop = _list_walls(
                strips, work, views, outline, within_m, (behind, skipped), count, lists, stop
            )
        region.count, region.behind = stop - start, behind * (2**32 // BINS)
        region.normal_x, region.normal_y = nx, ny
        region.offset_m = offset + slack_m if parts > 0 else offset
        region.cell, region.first = previous_cell, chunks
        chunks = (stop + LANES - 1) // LANES
        count += 1
    return len(seeds.cells), count, chunks
