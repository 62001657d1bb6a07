"""A map from the Tiled editor, whose walls are objects, tiles' collision shapes or whole tiles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import shapely

from lapcraft.io.errors import InputError, suggest
from lapcraft.model.tracks.game import Scene, role_of, track_from_scene
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.tiled.document import MapLayer, TiledMap, read_map
from lapcraft.model.tracks.readers.tiled.regions import (
    RegionKind,
    RoadRegion,
    regions_among,
    regions_of,
)
from lapcraft.model.tracks.readers.tiled.shapes import MapShapes, PlacedTiles, Shape
from lapcraft.model.tracks.track import Track

_SOLID = re.compile(r"colli[sd]|solid|block|bounds", re.I)
_ROAD = re.compile(r"(?<!off)(?<!off[ _-])(?:road|track)|asphalt|tarmac|circuit", re.I)
_MARKER = re.compile(r"finish|goal|trigger|sensor|zone|boost|pick ?up|coin|item|\blap", re.I)
_GAP_TILES = 0.25
"""Shapes drawn by hand seldom meet exactly. A gap narrower than this is shut."""
_MOST_READINGS = 4


@dataclass
class _Contents:
    walls: list[Shape] = field(default_factory=list)
    """All that the map says is solid."""
    others: list[Shape] = field(default_factory=list)
    """Objects that it does not say anything of."""
    routes: list[Shape] = field(default_factory=list)
    starts: list[Shape] = field(default_factory=list)
    shaped_tiles: list[PlacedTiles] = field(default_factory=list)
    road_tiles: list[PlacedTiles] = field(default_factory=list)

    @property
    def drawn(self) -> list[Shape]:
        """Those of the others that are more than a box, or a line across the road."""
        return [shape for shape in self.others if shapely.get_num_coordinates(shape) > 5]


def read(path: Path, options: TrackOptions) -> Iterator[Track]:
    tiled, missing = read_map(path)
    shapes = MapShapes(tiled, path)
    contents = _contents(tiled, shapes, options.pick, path)
    lost = [
        f'The map names "{name:.80}", which is missing, so its shapes were not read. Put it '
        "beside the map."
        for name in missing[:1]
    ]
    refusal, found = None, False
    for scene in _scenes(contents, tiled, shapes, options):
        scene.warnings += lost
        try:
            track = track_from_scene(path.stem, scene, options, path)
        except InputError as error:
            refusal = refusal or error
            continue
        found = True
        yield track
    if not found:
        names = ", ".join(f'"{layer.name:.30}"' for layer in tiled.layers[:8]) or "none"
        raise (not lost and refusal) or InputError(
            f"{path}: no road lies between this map's objects or its tiles' collision shapes. "
            + (
                "".join(lost)
                or "Pass --road X,Y for a pixel on the road, or --pick with the layer of walls "
                f"(it has {names}); or export it as a picture, and read that."
            )
        )


def _role(words: str) -> str | None:
    role = "wall" if _SOLID.search(words) else role_of(words)
    return "wall" if role == "obstacle" else role or ("marker" if _MARKER.search(words) else None)


def _contents(tiled: TiledMap, shapes: MapShapes, pick: str | None, path: Path) -> _Contents:
    contents, picked = _Contents(), _picked(tiled.layers, pick, path)
    for layer in tiled.layers:
        counts = picked is None or layer is picked
        layer_role = _role(layer.words)
        for thing in layer.objects:
            role = "wall" if shapes.has_own_shapes(thing) else _role(thing.words) or layer_role
            if role == "start":
                contents.starts += shapes.of_object(thing, layer)
            elif role == "route" and (thing.polyline or thing.polygon):
                contents.routes += shapes.of_object(thing, layer)
            elif counts and role == "wall":
                contents.walls += shapes.of_object(thing, layer)
            elif counts and (role is None or picked) and not thing.gid:
                contents.others += shapes.of_object(thing, layer)
        tiles = shapes.tiles_of(layer) if counts else []
        is_road = layer_role != "wall" and _ROAD.search(layer.words)
        shaped = [each for each in tiles if each.shapes]
        is_solid = layer_role == "wall" or (picked and not is_road and not shaped)
        solid = [t for t in tiles if not t.shapes and (is_solid or _role(t.words) == "wall")]
        contents.shaped_tiles += shaped
        contents.walls += shapes.exactly(shaped) + shapes.cells(solid)
        contents.road_tiles += [each for each in tiles if is_road or _ROAD.search(each.words)]
    return contents


def _picked(layers: list[MapLayer], pick: str | None, path: Path) -> MapLayer | None:
    for number, layer in enumerate(layers, 1):
        if pick and pick.strip().casefold() in (layer.name.casefold(), str(number)):
            return layer
    if pick:
        names = [layer.name for layer in layers]
        raise InputError(f'{path}: no layer is called "{pick}". {suggest(pick, names)}')
    return None


def _scenes(
    contents: _Contents, tiled: TiledMap, shapes: MapShapes, options: TrackOptions
) -> Iterator[Scene]:
    # Several lines in a layer of checkpoints lie across the road, and none of them along it.
    lines = [shapely.get_coordinates(line) for line in contents.routes]
    route = max((line for line in lines if len(line) > 5), key=len, default=None)
    start = contents.starts[0].centroid if contents.starts else None
    at = None if start is None else shapely.get_coordinates(start)
    regions = _regions(contents, tiled, shapes, start, options.road and shapely.Point(options.road))
    for count, (what, region) in enumerate(regions):
        if count == _MOST_READINGS:
            return
        edge = ", and the map's edge," * (region.kind >= RegionKind.RING_TO_THE_EDGE)
        yield Scene(
            walls=[shapely.get_coordinates(line) for line in region.outlines],
            route=route,
            start=at,
            axes="x,-y",
            guesses=[f"Guessed that {what}{edge} are the walls. Pass --pick to name their layer."],
        )
    drawn = contents.drawn
    if route is not None or (len(drawn) == 1 and not contents.walls):
        line = shapely.get_coordinates(drawn) if route is None else route
        guess = "Found no walls round a road; guessed that the map's line is the road's middle."
        yield Scene(route=line, start=at, axes="x,-y", guesses=[guess])


def _regions(
    contents: _Contents, tiled: TiledMap, shapes: MapShapes, start: Shape, road: Shape
) -> Iterator[tuple[str, RoadRegion]]:
    """Each place where the road could be, with what its walls would be. The likeliest first."""
    walls, gap = contents.walls, _GAP_TILES * float(shapes.cell.min())
    corner = shapes.cell * [tiled.width, tiled.height]
    if not tiled.infinite and corner.all():  # A map may be one picture, on a few huge tiles.
        gap = min(gap, float(corner.max()) / 50)
    frame = shapely.Polygon() if tiled.infinite else shapely.box(0, 0, *corner)

    def candidates() -> Iterator[tuple[str, list[RoadRegion]]]:
        yield "the solid tiles and objects", regions_among(walls, frame, gap, start, road)
        if contents.others:
            yield "all the objects", regions_among(walls + contents.others, frame, gap, start, road)
        if 0 < len(drawn := contents.drawn) < len(contents.others):
            yield (
                "the polygons and polylines",
                regions_among(walls + drawn, frame, gap, start, road),
            )
        if whole := shapes.cells(contents.shaped_tiles):
            what = "the whole tiles that have collision shapes"
            yield what, regions_among(walls + whole, frame, gap, start, road)
        if paved := shapes.cells(contents.road_tiles):
            area = shapely.union_all(paved)
            beyond = shapely.envelope(area.buffer(gap))
            yield "the edges of the road's tiles", regions_of([area], beyond, gap, start, road)

    later = []
    for what, regions in candidates():
        yield from ((what, region) for region in regions if region.kind <= RegionKind.RING)
        later += [(what, region) for region in regions if region.kind > RegionKind.RING]
    yield from sorted(later, key=lambda each: each[1].kind)
