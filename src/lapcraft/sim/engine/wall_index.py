"""The table that gives, for a place on the road, the few walls that matter there.

The table is only ever a short cut: a place or a range that it does not cover gets every wall.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import LANES, Array, Lanes, clamp, to_int
from lapcraft.compiler.memory import aligned_zeros
from lapcraft.model.tracks.geometry import directions_at
from lapcraft.model.tracks.track import Floats, Route, Track
from lapcraft.sim.engine.visibility import (
    BEHIND_BINS,
    BINS,
    MAX_REGIONS_PER_CELL,
    REGION,
    Seeds,
    Strips,
    Workspace,
    build_regions,
)
from lapcraft.sim.engine.wall_lists import WallLists

TILE_BITS = 4
TILE = 2**TILE_BITS
"""Cells are stored in square tiles of this many a side, and only where there is road."""

_CELLS_PER_WIDTH = 2.2
_PIECE_CELLS = 2.0
_MAX_CELLS = 150_000
_MAX_CELLS_ACROSS = 16_000
_MAX_STRIPS = 800_000
_LOOP_OVERLAP = LANES


class WallIndex(NamedTuple):
    chunks: Array
    """(chunks,) CHUNK."""
    strips: Array
    """(strips,) STRIP."""
    joins: Array
    """(strips,) int32: a bit for each corner that a wall leads to from the one before."""
    regions: Array
    """(regions,) REGION. The first few are one per level, and hold all of its walls."""
    tiles: Array
    """(levels, tiles across, tiles across) int32: an index into `cells`. Tile 0 is empty."""
    cells: Array
    """(tiles, TILE²) int32: each cell's first region, or −1."""
    cells_per_m: float
    sight_m: float
    """Regions list every wall that a ray this long can hit."""
    touch_m: float
    """Regions list, first, every wall within this distance."""


@inlined
def cells_at(index: WallIndex, level: Lanes, x: Lanes, y: Lanes) -> Lanes:
    """For each point, its tile's place in `tiles`, times TILE², plus its cell's place in that."""
    tiles = index.tiles.shape[1]
    across = tiles * TILE
    column = to_int(clamp(x * index.cells_per_m + 0.5 * across, 0.0, across - 1.0))
    row = to_int(clamp(y * index.cells_per_m + 0.5 * across, 0.0, across - 1.0))
    tile = (level * tiles + (row >> TILE_BITS)) * tiles + (column >> TILE_BITS)
    cell: Lanes = (tile * TILE + (row & (TILE - 1))) * TILE + (column & (TILE - 1))
    return cell


@inlined
def first_region(index: WallIndex, cell: int) -> int:
    """That of one of `cells_at`, or −1 if it has none."""
    tile = index.tiles.flat[np.uint32(cell) >> 2 * TILE_BITS]
    found: int = index.cells[np.uint32(tile), np.uint32(cell & (TILE * TILE - 1))]
    return found


@inlined
def region_at(index: WallIndex, cell: int, x: float, y: float, level: int) -> int:
    """The region that holds a point in one of `cells_at`. Cell 0 stands for anywhere at all.

    One car at a time: these few loads overlap other work, as vector gathers do not.
    """
    found = first_region(index, cell)
    while found >= 0:
        region = index.regions[np.uint32(found)]
        if region.normal_x * x + region.normal_y * y >= region.offset_m:
            return found
        found = region.next
    return level


def index_walls(track: Track, origin: Floats, sight_m: float, touch_m: float) -> WallIndex:
    """Index a track's walls, in coordinates measured from `origin`."""
    route = track.route
    extent_m = float(
        np.abs(np.vstack([*(w.points for w in track.walls), route.points]) - origin).max()
    )
    widths = route.sample(route.left_m + route.right_m, np.linspace(0, route.length_m, 512))
    cell_m = max(
        float(np.quantile(widths, 0.2)) / _CELLS_PER_WIDTH,
        float(np.sqrt(widths.mean() * route.length_m / _MAX_CELLS)),
        2 * extent_m / _MAX_CELLS_ACROSS,
    )
    tiles_across = 2 * int(extent_m / cell_m / TILE + 1.1)
    sizes = (cell_m, 2e-3 * cell_m + 1e-6 * extent_m, float(sight_m), float(touch_m))
    seed_points, seed_headings, seed_levels = _points_on_road(route, cell_m)
    levels = np.unique(route.levels)

    lists = WallLists()
    whole = np.zeros(len(levels), REGION)
    parts: list[tuple[int, NDArray[Any]]] = []
    for number, level in enumerate(levels):
        polylines = _polylines(track, int(level), origin)
        wall_count = lists.begin_level(polylines, whole[number : number + 1])
        strips = _cut_into_strips(polylines, _PIECE_CELLS * cell_m)
        here = seed_levels == level
        seeds = _seeds(seed_points[here] - origin, seed_headings[here], cell_m, tiles_across)
        while len(seeds.cells) and lists.strip_count < _MAX_STRIPS:
            seeds, regions, listed = _build_some(strips, seeds, sizes, wall_count)
            lists.add(regions, listed)
            parts.append((number, regions))

    regions, tiles, cells = _link(whole, parts, tiles_across)
    return WallIndex(
        *lists.packed(),
        regions=regions,
        tiles=tiles,
        cells=cells,
        cells_per_m=1 / cell_m,
        sight_m=float(sight_m),
        touch_m=float(touch_m),
    )


def _polylines(track: Track, level: int, origin: Floats) -> list[Floats]:
    """The walls of a level, rounded as the engine holds them, and joined wherever they meet."""
    lines = [
        shapely.LineString((wall.points - origin).astype(np.float32))
        for wall in track.walls
        if wall.level in (None, level)
    ]
    # Merging drops a line of no length, and no ray or body can hit one.
    merged = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(lines)))
    return [shapely.get_coordinates(line) for line in merged]


def _cut_into_strips(lines: list[Floats], piece_m: float) -> Strips:
    points, walls, joined = [np.zeros((0, LANES, 2))], [np.zeros((0, LANES))], [np.zeros(0, bool)]
    first_wall = 0
    for line in lines:
        spans = np.diff(line, axis=0)
        pieces = np.ceil(np.hypot(*spans.T) / piece_m).astype(int).clip(1, 10_000)
        wall = np.repeat(np.arange(len(spans)), pieces)
        share = (np.arange(len(wall)) - (np.cumsum(pieces) - pieces)[wall]) / pieces[wall]
        cut = np.vstack([line[wall] + share[:, None] * spans[wall], line[-1:]])
        if np.array_equal(line[0], line[-1]):
            # Going on past the start lets a stretch across the seam block rays too.
            cut = np.vstack([cut, cut[1 : _LOOP_OVERLAP + 1]])
            wall = np.append(wall, wall[:_LOOP_OVERLAP])
        picks = np.arange(0, len(wall), LANES - 1)[:, None] + np.arange(LANES)
        picks = picks.clip(max=len(wall))
        points.append(cut[picks])
        walls.append(np.append(wall + first_wall, -1)[picks])
        joined.append(np.arange(len(picks)) > 0)
        first_wall += len(spans)
    strips = np.concatenate(points)
    centres = (strips.min(axis=1) + strips.max(axis=1)) / 2
    radii = np.linalg.norm(strips - centres[:, None], axis=2).max(axis=1)
    return Strips(
        x_m=strips[..., 0].astype(np.float32),
        y_m=strips[..., 1].astype(np.float32),
        walls=np.concatenate(walls).astype(np.int32),
        joined=np.concatenate(joined),
        circles=np.column_stack([centres, radii]),
    )


def _points_on_road(route: Route, cell_m: float) -> tuple[Floats, Floats, NDArray[np.int64]]:
    """Points a third of a cell apart all over the road, with the route's heading and level.

    Those nearest the route come first.
    """
    at_m = np.linspace(0, route.length_m, int(3 * route.length_m / cell_m) + 2)
    centres, ahead = route.points_at(at_m), directions_at(route, at_m)
    lefts = np.column_stack([-ahead[:, 1], ahead[:, 0]])
    left_m, right_m = route.sample(route.left_m, at_m), route.sample(route.right_m, at_m)
    rows = int(np.clip(3 * max(left_m.max(), right_m.max()) / cell_m + 1, 2, 4e6 / len(at_m) + 2))
    shares = np.linspace(0, 0.94, rows + 1)
    offsets = np.array([side * share for share in shares for side in (left_m, -right_m)][1:])
    points = (centres + offsets[:, :, None] * lefts).reshape(-1, 2)
    headings = np.arctan2(ahead[:, 1], ahead[:, 0])
    return points, np.tile(headings, len(offsets)), np.tile(route.levels_at(at_m), len(offsets))


def _seeds(points: Floats, headings: Floats, cell_m: float, tiles_across: int) -> Seeds:
    across = tiles_across * TILE
    corners = np.floor(points / cell_m)
    column, row = (corners.astype(np.int64) + across // 2).T
    # The outermost cells stay empty: they stand for everywhere beyond the grid.
    inside = np.flatnonzero((np.minimum(column, row) > 0) & (np.maximum(column, row) < across - 1))
    cells = (row * across + column)[inside]
    order = np.argsort(cells, kind="stable")
    behind = np.rint((headings / math.tau + 0.5) * BINS - BEHIND_BINS / 2).astype(np.int64) % BINS
    chosen = inside[order]
    return Seeds(cells[order], np.hstack([points, corners * cell_m])[chosen], behind[chosen])


def _build_some(
    strips: Strips, seeds: Seeds, sizes: tuple[float, float, float, float], wall_count: int
) -> tuple[Seeds, NDArray[Any], NDArray[np.int32]]:
    """The seeds left over, and the regions and wall lists made from the rest."""
    strip_count = len(strips.circles)
    work = Workspace(
        corners=np.zeros((8, 2)),
        inside=np.zeros((strip_count * LANES, 4)),
        looks=aligned_zeros((strip_count, 4, LANES)),
        in_view=np.zeros(strip_count, np.int64),
        bins=np.zeros((3, BINS)),
        listed_for=np.full(wall_count, -1, np.int64),
    )
    regions = np.zeros(len(seeds.cells), REGION)
    lists = np.full(2**19 + 2 * MAX_REGIONS_PER_CELL * (wall_count + LANES), -1, np.int32)
    used, count, chunks = build_regions(strips, seeds, sizes, work, regions, lists)
    left_over = Seeds(*(field[used:] for field in seeds))
    return left_over, regions[:count].copy(), lists[: chunks * LANES]


def _link(
    whole: NDArray[Any], parts: list[tuple[int, NDArray[Any]]], tiles_across: int
) -> tuple[NDArray[Any], NDArray[np.int32], NDArray[np.int32]]:
    """Chain each cell's regions, and make the tiles that lead to them."""
    regions = np.concatenate([whole, *(part for _, part in parts)])
    levels = np.concatenate([np.full(len(whole), -1), *(np.full(len(p), n) for n, p in parts)])
    follows = np.append(False, (np.diff(regions["cell"]) == 0) & (np.diff(levels) == 0))
    regions["next"] = np.where(np.append(follows[1:], False), np.arange(len(regions)) + 1, -1)

    firsts = np.flatnonzero(~follows & (levels >= 0))
    row, column = np.divmod(regions["cell"][firsts], tiles_across * TILE)
    tiles = np.zeros((len(whole), tiles_across, tiles_across), np.int32)
    places = levels[firsts], row // TILE, column // TILE
    tiles[places] = 1
    tiles[tiles > 0] = np.arange(1, np.count_nonzero(tiles) + 1)
    cells = np.full((tiles.max() + 1, TILE * TILE), -1, np.int32)
    cells[tiles[places], row % TILE * TILE + column % TILE] = firsts
    return regions, tiles, cells
