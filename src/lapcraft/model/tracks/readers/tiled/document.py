"""What matters to a track in a Tiled map, from its JSON or its TMX, with the files that it names.

The libraries for this open any path that a map names and unpack data without limit.
"""

import base64
import os
import re
import zlib
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from lapcraft.io.errors import InputError
from lapcraft.io.files import MAX_FILE_BYTES, read_bytes, read_json
from lapcraft.model.tracks.readers.safe_xml import Element, read_xml
from lapcraft.model.tracks.readers.tiled import TILED_PARTS

MAX_CELLS = 2**22
TILE_BITS = 2**28 - 1
"""The higher bits of a tile's global id say how it is flipped."""
_LAYERS = ("layer", "objectgroup", "group")
_DEEPEST = 16


def _listed(value: Any, key: str, other: str | None = None) -> Any:
    """Before Tiled 1.2, lists of tiles and of properties were objects."""
    if not isinstance(value, dict):
        return value
    return [
        {key: name} | ({other: item} if other or not isinstance(item, dict) else item)
        for name, item in value.items()
    ]


_Pixels = Annotated[float, Field(ge=-1e9, le=1e9)]
_Count = Annotated[int, Field(ge=0, lt=2**32)]
_Model = TypeVar("_Model", bound=BaseModel)


class _Point(BaseModel):
    x: _Pixels = 0
    y: _Pixels = 0


class _Property(BaseModel):
    name: str = ""
    value: Any = None


class _Named(_Point):
    name: str = ""
    type: str = ""
    kind: str = Field("", alias="class")
    properties: Annotated[
        list[_Property], BeforeValidator(lambda value: _listed(value, "name", "value"))
    ] = []

    @property
    def words(self) -> str:
        """Its name and class, and the names of its properties that are true."""
        true = [each.name for each in self.properties if each.value in (True, "true")]
        return " ".join([self.name, self.type, self.kind, *true])


class MapObject(_Named):
    width: _Pixels = 0
    height: _Pixels = 0
    rotation: _Pixels = 0
    """In degrees, clockwise about x and y."""
    gid: _Count = 0
    polygon: list[_Point] | None = None
    polyline: list[_Point] | None = None
    ellipse: bool = False
    text: Any = None
    template: str | None = None


class MapChunk(_Named):
    width: _Count = 0
    height: _Count = 0
    data: str | list[_Count] | None = None


class MapLayer(MapChunk):
    offsetx: _Pixels = 0
    offsety: _Pixels = 0
    encoding: str = ""
    compression: str = ""
    chunks: list[MapChunk] = []
    objects: list[MapObject] = []
    layers: list["MapLayer"] = []


class MapTile(_Named):
    id: _Count
    imagewidth: _Pixels = 0
    imageheight: _Pixels = 0
    objectgroup: MapLayer = Field(default_factory=lambda: MapLayer.model_validate({}))


class Tileset(BaseModel):
    firstgid: _Count = 1
    source: str | None = None
    tilewidth: _Pixels = 0
    tileheight: _Pixels = 0
    tileoffset: _Point = _Point()
    objectalignment: str = "unspecified"
    tilerendersize: str = "tile"
    tiles: Annotated[list[MapTile], BeforeValidator(lambda value: _listed(value, "id"))] = []


class _Template(BaseModel):
    object: MapObject
    tileset: Tileset | None = None


class TiledMap(BaseModel):
    orientation: str = "orthogonal"
    width: _Count = 0
    height: _Count = 0
    tilewidth: _Pixels = Field(gt=0)
    tileheight: _Pixels = Field(gt=0)
    infinite: bool = False
    layers: list[MapLayer]
    tilesets: list[Tileset] = []


def read_map(path: Path) -> tuple[TiledMap, list[str]]:
    """The map with its groups undone and its tilesets and templates in place; and what it names
    that is missing."""
    tiled = _read(TiledMap, path, "map")
    if tiled.orientation != "orthogonal":
        raise InputError(
            f'{path}: the map is "{tiled.orientation:.30}", and only orthogonal maps are read. '
            "Export it as a picture, and read that."
        )
    missing: list[str] = []

    def named(model: type[_Model], name: str, holder: Path, root: str) -> _Model | None:
        if file := _file(holder, name):
            return _read(model, file, root)
        missing.append(name)
        return None

    def whole(tileset: Tileset, holder: Path, firstgid: int) -> Tileset:
        outer = named(Tileset, tileset.source, holder, "tileset") if tileset.source else None
        return (outer or tileset).model_copy(update={"firstgid": firstgid})

    tiled.tilesets = [whole(each, path, each.firstgid) for each in tiled.tilesets]
    tiled.layers = _ungrouped(tiled.layers)
    templates: dict[str, MapObject | None] = {}
    for layer in tiled.layers:
        for index, thing in enumerate(layer.objects):
            if (name := thing.template) and name not in templates:
                template = named(_Template, name, path, "template")
                templates[name] = template.object if template else None
                if template and template.tileset:  # Its tiles get ids above all the map's own.
                    first = TILE_BITS - 2**16 * len(templates)
                    template.object.gid += first - template.tileset.firstgid
                    tiled.tilesets.append(whole(template.tileset, _file(path, name) or path, first))
            if name and (base := templates[name]):
                own = {key: getattr(thing, key) for key in thing.model_fields_set}
                layer.objects[index] = base.model_copy(update=own)
    chunks = [chunk for layer in tiled.layers for chunk in chunks_of(layer)]
    if sum(chunk.width * chunk.height for chunk in chunks) > MAX_CELLS:
        raise InputError(f"{path}: has over {MAX_CELLS:,} cells. Leave out the layers of scenery.")
    return tiled, missing


def chunks_of(layer: MapLayer) -> list[MapChunk]:
    return layer.chunks or [layer] * (layer.data is not None)


def gids_of(chunk: MapChunk, layer: MapLayer, path: Path) -> NDArray[np.int64]:
    """(rows, columns) the global id of each cell's tile, or 0."""
    where, count = f'{path}, layer "{layer.name:.40}"', chunk.width * chunk.height
    if layer.compression not in ("", "zlib", "gzip"):
        raise InputError(
            f"{where}: is packed with {layer.compression:.20}, which is not read. In the map's "
            "properties, set the tile layer format to CSV, or to Base64 with zlib."
        )
    try:
        if not isinstance(chunk.data, str):
            gids = np.array(chunk.data or [], np.int64)
        elif layer.encoding == "base64":
            data = base64.b64decode("".join(chunk.data.split()), validate=True)
            if layer.compression:  # This size of window takes either header.
                data = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(data, 4 * count + 4)
            gids = np.frombuffer(data, "<u4")
        else:
            gids = np.array(chunk.data.replace(",", " ").split(), np.uint32)
        return gids.astype(np.int64).reshape(chunk.height, chunk.width)
    except (ValueError, OverflowError, zlib.error):
        raise InputError(
            f"{where}: its data is not {chunk.width} × {chunk.height} tiles. Save the map again."
        ) from None


def _ungrouped(layers: list[MapLayer]) -> list[MapLayer]:
    flat = []
    for layer in layers:
        flat.append(layer)
        for inner in _ungrouped(layer.layers):
            inner.offsetx += layer.offsetx
            inner.offsety += layer.offsety
            inner.kind += f" {layer.name}"
            flat.append(inner)
    return flat


def _file(holder: Path, name: str) -> Path | None:
    """A tileset or template, which is often in a folder above the map; or else beside it."""
    named = PureWindowsPath(name)
    if named.suffix.lower() not in (*TILED_PARTS, ".json", ".xml") or "\0" in name:
        return None
    is_relative = not re.match(r"[/\\]|\w+:", name)  # Not even a look at another machine.
    places = [holder.parent / named.as_posix()] * is_relative + [holder.parent / named.name]
    return next(filter(os.path.isfile, places), None)


def _read(model: type[_Model], path: Path, root: str) -> _Model:
    if re.match(rb"[^{]{0,100}<", read_bytes(path)):
        document = _as_json(read_xml(path, root, MAX_FILE_BYTES), path)
    else:
        document = read_json(path)
    try:
        return model.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(str(key) for key in first["loc"] if "[" not in str(key))
        raise InputError(
            f"{path}, {where or 'at the top':.80}: {first['msg']:.100}, in a Tiled {root}. "
            "Fix it, or save it again from Tiled."
        ) from None


def _as_json(element: Element, path: Path, depth: int = 0) -> dict[str, Any]:
    """An element of TMX as the JSON format would have it."""
    if depth > _DEEPEST:
        raise InputError(f"{path}: nested too deeply. Take its layers out of some groups.")
    node: dict[str, Any] = {str(key): value for key, value in element.attrib.items()}
    if element.tag in ("data", "chunk") and element.find("chunk") is None:
        return node | {"data": [tile.get("gid", 0) for tile in element] or element.text or ""}
    for child in element:
        tag, inner = str(child.tag), _as_json(child, path, depth + 1)
        if tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in inner.get("points", "").split())
            node[tag] = [{"x": x, "y": y} for x, _, y in pairs]
        elif tag in ("data", "properties"):
            node |= inner
        elif tag == "image":
            node |= {f"image{side}": inner.get(side, 0) for side in ("width", "height")}
        elif tag in ("ellipse", "text"):
            node[tag] = True
        elif element.tag in ("template", "tile") or tag == "tileoffset":
            node[tag] = inner
        else:
            key = "layers" if tag in _LAYERS else "properties" if tag == "property" else f"{tag}s"
            if not isinstance(node.get(key), list):
                node[key] = []
            node[key].append(inner)
    return node
