"""A Tiled map's objects and tiles as shapes, in its pixels, with y down."""

from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from shapely import affinity

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.readers.tiled.document import (
    TILE_BITS,
    MapLayer,
    MapObject,
    MapTile,
    TiledMap,
    Tileset,
    chunks_of,
    gids_of,
)
from lapcraft.model.tracks.track import Floats

Shape: TypeAlias = Any
"""A shapely geometry."""

MAX_POINTS = 2_000_000
_ACROSS, _DOWN, _DIAGONAL = 2**31, 2**30, 2**29


class PlacedTiles(NamedTuple):
    """The cells of one layer that hold one tile, flipped in one way."""

    words: str
    """The tile's class and properties."""
    corners: Floats
    """(n, 2) the top left of each cell."""
    shapes: list[Shape]
    """Its collision shapes, from that corner."""


class MapShapes:
    def __init__(self, tiled: TiledMap, path: Path) -> None:
        self.path, self.points = path, 0
        self.cell = np.array([tiled.tilewidth, tiled.tileheight])
        self.tiles = {
            tileset.firstgid + tile.id: (tileset, tile)
            for tileset in sorted(tiled.tilesets, key=lambda each: each.firstgid)
            for tile in tileset.tiles
        }

    def of_object(self, thing: MapObject, layer: MapLayer) -> list[Shape]:
        """Its outline; or, if it shows a tile, that tile's collision shapes."""
        shapes = [_outline(thing)]
        if known := self.tiles.get(thing.gid & TILE_BITS):
            tileset, tile = known
            size = self._size(tileset, tile)
            drawn = np.where([thing.width, thing.height], [thing.width, thing.height], size)
            name = tileset.objectalignment.replace("unspecified", "bottomleft")
            anchor = [
                0.5 - ("left" in name) / 2 + ("right" in name) / 2,
                0.5 - ("top" in name) / 2 + ("bottom" in name) / 2,
            ]
            shift = drawn * (np.array([tileset.tileoffset.x, tileset.tileoffset.y]) / size - anchor)
            shapes = _flipped(tile, thing.gid & ~_DIAGONAL, size, drawn, shift) or shapes
        self._count(shapes, 1)
        return [affinity.translate(_put(s, thing), layer.offsetx, layer.offsety) for s in shapes]

    def has_own_shapes(self, thing: MapObject) -> bool:
        known = self.tiles.get(thing.gid & TILE_BITS)
        return bool(known and known[1].objectgroup.objects)

    def tiles_of(self, layer: MapLayer) -> list[PlacedTiles]:
        gids, cells = [np.empty(0, np.int64)], [np.empty((0, 2))]
        for chunk in chunks_of(layer):
            grid = gids_of(chunk, layer, self.path)
            gids.append(grid[grid > 0])
            cells.append(np.argwhere(grid)[:, ::-1] + np.array([chunk.x, chunk.y]))
        every = np.concatenate(gids)
        every[~np.isin(every & TILE_BITS, list(self.tiles))] = 0  # Plain tiles are all alike.
        corners = np.vstack(cells) * self.cell + [layer.offsetx, layer.offsety]
        order = np.argsort(every, kind="stable")
        kinds, firsts = np.unique(every[order], return_index=True)
        groups = np.split(corners[order], firsts)[1:]
        return [self._placed(*pair) for pair in zip(kinds.tolist(), groups, strict=True)]

    def exactly(self, tiles: list[PlacedTiles]) -> list[Shape]:
        """Their collision shapes, wherever they are placed."""
        whole = shapely.box(0, 0, *self.cell)
        full = [any(whole.equals(shape) for shape in each.shapes) for each in tiles]
        shapes = self.cells([each for each, is_full in zip(tiles, full, strict=True) if is_full])
        for each in (each for each, is_full in zip(tiles, full, strict=True) if not is_full):
            self._count(each.shapes, len(each.corners))
            for shape in each.shapes:
                shifts = np.repeat(each.corners, shapely.get_num_coordinates(shape), axis=0)
                shapes += list(shapely.transform([shape] * len(each.corners), shifts.__add__))
        return shapes

    def cells(self, tiles: list[PlacedTiles]) -> list[Shape]:
        """Their whole cells, as a box for each run of them along a row."""
        if not tiles:
            return []
        y, x = np.unique(np.vstack([each.corners[:, ::-1] for each in tiles]), axis=0).T
        breaks = (np.diff(y) != 0) | (np.diff(x) > 1.001 * self.cell[0])
        first, last = np.r_[True, breaks], np.r_[breaks, True]
        self._count([shapely.box(0, 0, 1, 1)], int(first.sum()))
        return list(shapely.box(x[first], y[first], x[last] + self.cell[0], y[last] + self.cell[1]))

    def _placed(self, gid: int, corners: Floats) -> PlacedTiles:
        if gid & TILE_BITS not in self.tiles:
            return PlacedTiles("", corners, [])
        tileset, tile = self.tiles[gid & TILE_BITS]
        size = self._size(tileset, tile)
        drawn = self.cell if tileset.tilerendersize == "grid" else size
        drawn = drawn[::-1] if gid & _DIAGONAL else drawn
        # A tile that is larger than its cell stands on the cell's bottom left corner.
        shift = np.array([tileset.tileoffset.x, tileset.tileoffset.y + self.cell[1] - drawn[1]])
        return PlacedTiles(tile.words, corners, _flipped(tile, gid, size, drawn, shift))

    def _size(self, tileset: Tileset, tile: MapTile) -> Floats:
        sizes = (tile.imagewidth, tile.imageheight), (tileset.tilewidth, tileset.tileheight)
        return next((np.array(size) for size in sizes if min(size) >= 1), self.cell)

    def _count(self, shapes: list[Shape], times: int) -> None:
        self.points += times * int(sum(map(shapely.get_num_coordinates, shapes)))
        if self.points > MAX_POINTS:
            raise InputError(
                f"{self.path}: its shapes have over {MAX_POINTS:,} corners. Pass --pick with the "
                "name of the layer of walls, or simplify them."
            )


def _outline(thing: MapObject) -> Shape:
    """About its own x and y, before it is turned."""
    points = [(point.x, point.y) for point in thing.polygon or thing.polyline or ()]
    if thing.polygon and len(points) > 2:
        polygon = shapely.Polygon(points)
        return polygon if polygon.is_valid else shapely.LineString(polygon.exterior)
    if len(points) > 1:
        return shapely.LineString(points)
    if thing.text is not None or min(thing.width, thing.height) <= 0:
        return shapely.Point(0, 0)
    unit = shapely.Point(0.5, 0.5).buffer(0.5) if thing.ellipse else shapely.box(0, 0, 1, 1)
    top = -thing.height if thing.gid else 0
    return affinity.affine_transform(unit, [thing.width, 0, 0, thing.height, 0, top])


def _put(shape: Shape, thing: MapObject) -> Shape:
    return affinity.translate(affinity.rotate(shape, thing.rotation, (0, 0)), thing.x, thing.y)


def _flipped(tile: MapTile, gid: int, size: Floats, drawn: Floats, shift: Floats) -> list[Shape]:
    """A tile's collision shapes, when it is `drawn` at this size. The diagonal flip is first."""

    def moved(points: Floats) -> Floats:
        shares = (points / size)[:, :: -1 if gid & _DIAGONAL else 1]
        return np.asarray(
            np.where([gid & _ACROSS, gid & _DOWN], 1 - shares, shares) * drawn + shift
        )

    shapes = (_put(_outline(thing), thing) for thing in tile.objectgroup.objects)
    return [shapely.transform(shape, moved) for shape in shapes if shape.length]
