"""Tiled maps, in JSON and TMX, written from the format's reference."""

import base64
import gzip
import json
import zlib
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import shapely

from tests.model.tracks.drawings.harness import Drawing, Writer

PACKINGS = ("csv", "base64", "zlib", "gzip")
TILE_PX = 16


def points(corners):
    return [{"x": float(x), "y": float(y)} for x, y in corners]


def tile_layer(grid, packing="csv", chunked=False, **keys):
    """A `chunked` layer is cut up as in an infinite map, and begins at cell (-16, -16)."""

    def part(cells):
        data = cells.astype("<u4").tobytes()
        data = {"zlib": zlib.compress, "gzip": gzip.compress}.get(packing, bytes)(data)
        data = cells.ravel().tolist() if packing == "csv" else base64.b64encode(data).decode()
        return {"data": data, "width": cells.shape[1], "height": cells.shape[0]}

    layer = {"type": "tilelayer", **keys}
    if packing != "csv":
        layer |= {"encoding": "base64"} | ({} if packing == "base64" else {"compression": packing})
    if not chunked:
        return layer | part(grid)
    corners = [(x, y) for y in range(0, len(grid), 16) for x in range(0, grid.shape[1], 16)]
    chunks = [{"x": x - 16, "y": y - 16} | part(grid[y : y + 16, x : x + 16]) for x, y in corners]
    return layer | {"chunks": chunks}


def tiled_map(layers, tilesets=(), size=(1, 1)):
    keys = {"type": "map", "orientation": "orthogonal", "width": size[0], "height": size[1]}
    keys |= {"tilewidth": TILE_PX, "tileheight": TILE_PX}
    return keys | {"tilesets": list(tilesets), "layers": layers}


def _element(tag, node):
    element = Element(tag)
    for key, value in node.items():
        if key in ("polygon", "polyline"):
            SubElement(element, key, points=" ".join(f"{p['x']},{p['y']}" for p in value))
        elif key == "ellipse":
            SubElement(element, key)
        elif key in ("data", "chunks"):
            holder = element if tag == "chunk" else SubElement(element, "data", encoding="csv")
            holder.attrib |= {k: node[k] for k in ("encoding", "compression") if k in node}
            if key == "chunks":
                holder.extend(_element("chunk", chunk) for chunk in value)
            else:
                holder.text = f"\n{value if type(value) is str else str(value)[1:-1]}\n"
        elif key == "properties":
            SubElement(element, key).extend(_element("property", each) for each in value)
        elif key == "layers":
            element.extend(_element(each["type"].removeprefix("tile"), each) for each in value)
        elif isinstance(value, list):
            element.extend(_element(key[:-1], each) for each in value)
        elif isinstance(value, dict):
            element.append(_element(key, value))
        elif key not in ("encoding", "compression") and (key != "type" or tag == "object"):
            element.set(key, "true" if value is True else str(value))
    return element


def save(path, document):
    root = {".tmx": "map", ".tsx": "tileset", ".tx": "template"}.get(path.suffix)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(tostring(_element(root, document)) if root else json.dumps(document).encode())
    return path


def _edges_px(road, metres):
    edges = [road.line(road.width_m / 2, side) * [1, -1] / metres for side in (1, -1)]
    margin = 2 * road.width_m / metres
    low = np.vstack(edges).min(axis=0) - margin
    size = (np.vstack(edges).max(axis=0) - low + margin) // TILE_PX
    return [edge - low for edge in edges], size.astype(int).tolist()


def _named(random, folder):
    return folder / f"map{random.choice(['.json', '.tmj', '.tmx'])}"


def objects(road, random, folder):
    """Each edge as one turned polygon or polyline, or as a row of rectangles; in a moved group."""
    edges, size = _edges_px(road, 0.1)
    shift, things = random.uniform(-200, 200, 2), []
    as_boxes = road.closed and random.random() < 0.4
    for edge in (edge - shift for edge in edges):
        if as_boxes:
            for (x, y), step in zip(
                edge, (np.roll(edge, -1, axis=0) - edge) @ [1, 1j], strict=True
            ):
                turn = np.angle(step, deg=True)
                things.append({"x": x, "y": y, "width": abs(step), "height": 4, "rotation": turn})
        else:
            turn = random.uniform(0, 360)
            own = (edge - edge[0]) @ [1, 1j] * np.exp(-1j * np.radians(turn))
            shape = {"polygon" if road.closed else "polyline": points(np.c_[own.real, own.imag])}
            things.append({"x": edge[0, 0], "y": edge[0, 1], "rotation": turn, **shape})
    name = str(random.choice(["Object Layer 1", "Collisions", "walls"]))
    gates = [{"x": x, "y": y, "width": 150, "height": 150} for x, y in edges[0][::40]]
    group = {"type": "group", "offsetx": shift[0], "offsety": shift[1]}
    layers = [
        group | {"layers": [{"type": "objectgroup", "name": name, "objects": things}]},
        {"type": "objectgroup", "name": "checkpoints", "objects": gates},
    ]
    return Drawing(save(_named(random, folder), tiled_map(layers, size=size)), {"scale": 0.1})


def tiles(road, random, folder):
    """Barriers of whole tiles and of one triangle, which is flipped to suit each corner."""
    metres = road.width_m / 5 / TILE_PX / road.detail**0.5
    (left, right), (columns, rows) = _edges_px(road, metres)
    rings = (left, right)
    if not road.closed:  # A car needs room behind its start, and beyond its finish.
        apron = [(right[i] - left[i])[::-1] * [1, -1] * way for i, way in ((0, -1), (-1, 1))]
        left, right = (np.vstack([e[0] + apron[0], e, e[-1] + apron[1]]) for e in (left, right))
        rings = (np.vstack([left, right[::-1]]),)
    x, y = np.meshgrid(np.arange(columns + 1) * TILE_PX, np.arange(rows + 1) * TILE_PX)
    solid = sum(shapely.contains_xy(shapely.Polygon(ring), x, y) for ring in rings) != 1
    corners = solid[:-1, :-1] + 2 * solid[:-1, 1:] + 4 * solid[1:, :-1] + 8 * solid[1:, 1:]
    gids = np.zeros(16, np.int64)
    gids[15] = 5
    gids[[7, 11, 13, 14]] = 6 + np.array([0, 4, 2, 6]) * 2**29
    gids[[7, 14]] += random.integers(2, size=2) * 2**29  # These are their own diagonal flips.
    shapes = [
        {"width": TILE_PX, "height": TILE_PX},
        {"polygon": points([(0, 0), (TILE_PX, 0), (0, TILE_PX)])},
    ]
    kinds = [{"id": i, "objectgroup": {"objects": [shape]}} for i, shape in enumerate(shapes)]
    tileset, path = (
        {"tilewidth": TILE_PX, "tileheight": TILE_PX, "tiles": kinds},
        _named(random, folder),
    )
    if suffix := random.choice(["", ".tsx", ".tsj"]):
        tileset = {"source": save(folder / f"set{suffix}", tileset).name}
    chunked = bool(random.integers(2))
    layer = tile_layer(gids[corners], str(random.choice(PACKINGS)), chunked, name="Tile Layer 1")
    document = tiled_map([layer], [{"firstgid": 1}, tileset | {"firstgid": 5}], (columns, rows))
    return Drawing(save(path, document | {"infinite": int(chunked)}), {"scale": metres})


WRITERS = {
    "Tiled objects": Writer(objects, (600, 1200)),
    "Tiled tiles": Writer(tiles, (600, 1000)),
}
