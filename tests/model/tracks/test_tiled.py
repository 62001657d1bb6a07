"""Tiled maps whose walls are known by construction."""

from pathlib import Path

import numpy as np
import pytest
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.readers.tiled.document import read_map
from lapcraft.model.tracks.readers.tiled.shapes import MapShapes
from tests.model.tracks.drawings.tiled import PACKINGS, points, save, tile_layer, tiled_map
from tests.model.tracks.shapes import bean

CASES = Path(__file__).parent / "cases"
ACROSS, DOWN, DIAGONAL = 2**31, 2**30, 2**29
RING = np.pad(np.pad(np.ones((8, 8), int), 2), 1, constant_values=1)
MIDDLE = shapely.box(32, 32, 192, 192).exterior
"""Of the lane in `RING`, in pixels."""


def tileset(*shapes, **keys):
    return {"firstgid": 1, "tiles": [{"id": 0, "objectgroup": {"objects": list(shapes)}}], **keys}


def objects(name, *things):
    return {"type": "objectgroup", "name": name, "objects": list(things)}


def load(path, layers, tilesets=(), **options):
    return load_track(save(path, tiled_map(layers, tilesets, (14, 14))), **options)


def assert_follows(track, middle, shift=0, slack=12):
    pixels = shapely.LinearRing(track.frame.to_file(track.route.points) - shift)
    assert track.closed
    assert pixels.hausdorff_distance(middle) < slack


def test_the_cases():
    track = load_track(CASES / "tiled_polygons.json", width_m=12)
    assert (track.closed, track.length_m) == (True, pytest.approx(351, rel=0.01))
    track = load_track(CASES / "tiled_tiles.json", scale=0.2)
    assert track.frame.scale == (0.2, -0.2)
    assert_follows(track, shapely.box(64, 64, 320, 320).exterior, slack=24)


@pytest.mark.parametrize(
    ("suffix", "packing", "chunked"),
    [
        (suffix, packing, (i + j) % 2)
        for i, suffix in enumerate((".tmj", ".tmx"))
        for j, packing in enumerate(PACKINGS)
    ],
)
def test_every_packing_with_a_tileset_in_another_folder(tmp_path, suffix, packing, chunked):
    save(tmp_path / "sets/a.tsx", tileset({"width": 16, "height": 16}))
    layer = tile_layer(RING, packing, chunked, offsetx=3, offsety=3)
    group = {"type": "group", "offsetx": 4, "offsety": 4, "layers": [layer]}
    track = load(
        tmp_path / f"maps/t{suffix}", [group], [{"firstgid": 1, "source": "../sets/a.tsx"}]
    )
    assert_follows(track, MIDDLE, 7 - 256 * chunked)


@pytest.mark.parametrize(
    ("flags", "bounds"),
    [
        (0, (0, -16, 4, -14)),
        (ACROSS, (12, -16, 16, -14)),
        (DOWN, (0, 14, 4, 16)),
        (DIAGONAL, (0, 0, 2, 4)),
        (DIAGONAL | ACROSS, (30, 0, 32, 4)),  # A quarter turn clockwise.
        (DIAGONAL | DOWN | 2**28, (0, 12, 2, 16)),
    ],
)
def test_a_mark_at_the_top_left_of_a_tall_tile(tmp_path, flags, bounds):
    tall = tileset({"width": 4, "height": 2}, tilewidth=16, tileheight=32)
    path = save(tmp_path / "t.tmx", tiled_map([tile_layer(np.array([[1 + flags]]))], [tall]))
    tiled, _ = read_map(path)
    shapes = MapShapes(tiled, path)
    assert shapes.exactly(shapes.tiles_of(tiled.layers[0]))[0].bounds == bounds


def test_a_tile_from_a_template_is_stretched_and_turned_about_its_bottom_left(tmp_path):
    save(tmp_path / "a.tsx", tileset({"width": 4, "height": 2}))
    thing = {"gid": 1, "width": 32, "height": 32}
    save(tmp_path / "a.tx", {"tileset": {"firstgid": 1, "source": "a.tsx"}, "object": thing})
    layer = objects("", {"template": "a.tx", "x": 100, "y": 50, "rotation": 90})
    tiled, missing = read_map(path := save(tmp_path / "t.tmj", tiled_map([layer])))
    (shape,) = MapShapes(tiled, path).of_object(tiled.layers[0].objects[0], tiled.layers[0])
    assert (shape.bounds, missing) == (pytest.approx((128, 50, 132, 58)), [])


def test_tiles_with_no_shapes_are_known_by_a_name_or_a_property(tmp_path):
    path, grass = tmp_path / "t.tmx", tile_layer(np.ones_like(RING) * 2, name="grass")
    solid = {
        "firstgid": 1,
        "tiles": [{"id": 0, "properties": [{"name": "collides", "value": True}]}],
    }
    assert_follows(load(path, [grass, tile_layer(RING)], [solid]), MIDDLE)
    assert_follows(load(path, [grass, tile_layer(RING, name="Walls")]), MIDDLE)
    assert_follows(load(path, [grass, tile_layer(1 - RING, name="Track")]), MIDDLE)
    assert_follows(load(path, [grass, tile_layer(RING, name="hay")], pick="hay"), MIDDLE)
    with pytest.raises(InputError, match=r'--pick .*"grass", "hay"'):
        load_track(path)


def test_the_road_is_not_the_ground_between_its_barrier_and_a_fence(tmp_path):
    rings = [shapely.Polygon(3 * bean(60) + 600).buffer(by, 2).exterior for by in (-30, 30)]
    things = [{"polygon": points(ring.coords[:-1])} for ring in rings]
    fence = {"x": 0, "y": 0, "width": 1200, "height": 1200}
    gates = objects("Checkpoints", {"x": 900, "y": 590, "width": 150, "height": 20})
    start = objects("Spawn", {"x": 600, "y": 600 + 3 * 64})
    across = {"polyline": points([(150, 600), (350, 600)])}
    track = load(tmp_path / "t.json", [objects("", *things, fence, across), gates, start])
    assert_follows(track, shapely.LinearRing(3 * bean(60) + 600))
    assert track.frame.to_file(track.starts[0][:2]) == pytest.approx([600, 792], abs=20)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"orientation": "isometric"}, "only orthogonal"),
        ({"layers": [tile_layer(RING, "zstd")]}, "packed with zstd"),
        ({"layers": [tile_layer(RING, "zlib") | {"width": 13}]}, "not 13 × 14 tiles"),
        ({"layers": [tile_layer(RING) | {"width": 10**6}]}, "cells"),
        ({"layers": [objects("", {"x": "left"})]}, r"layers\.0\.objects\.0\.x"),
        ({"tilesets": [{"firstgid": 1, "source": "gone.tsx"}]}, '"gone.tsx", which is missing'),
    ],
)
def test_what_is_not_read_is_named(tmp_path, change, words):
    document = tiled_map([tile_layer(RING)], [tileset({"width": 16, "height": 16})]) | change
    with pytest.raises(InputError, match=words):
        load_track(save(tmp_path / "t.tmj", document))
