"""The parts of a glTF or GLB file. trimesh gets only their geometry, and opens no file itself."""

import io
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import trimesh

from lapcraft.io.errors import InputError
from lapcraft.io.files import MAX_FILE_BYTES, file_beside, read_bytes, read_json
from lapcraft.model.tracks.meshes.parts import Part, check_size

_PACKINGS = ("draco", "meshopt", "quantization", "gpu_instancing")
"""Extensions without which the positions would be misread."""
_TRIANGLES, _FAN = 4, 6
_DEEPEST = 100


def read_parts(path: Path) -> list[Part]:
    try:
        tree, binary = _unpacked(path) if path.suffix.lower() == ".glb" else (read_json(path), b"")
        _check_plain(tree, path)
        buffers = _buffers(tree, binary, path)
        names = _strip(tree, path)
        stream = io.BytesIO(json.dumps(tree).encode())
        with np.errstate(all="ignore"):
            scene = trimesh.load_scene(stream, "gltf", buffers, skip_materials=True, process=False)
            named = dict(zip(scene.geometry, names, strict=True))
            return [_placed(scene, node, named) for node in scene.graph.nodes_geometry]
    except InputError:
        raise
    except Exception as error:  # trimesh raises whatever a damaged file leads to.
        raise InputError(
            f"{path}: not a whole glTF 2 file ({type(error).__name__}: {error!s:.80}). "
            "Export it again."
        ) from None


def _unpacked(path: Path) -> tuple[Any, bytes]:
    data = read_bytes(path)
    magic, length = struct.unpack_from("<4s8xI", data)
    if magic != b"glTF":
        raise ValueError("it does not begin with glTF")
    return json.loads(data[20 : 20 + length]), data[28 + length :]


def _check_plain(tree: Any, path: Path) -> None:
    used = [*tree.get("extensionsUsed", []), *tree.get("extensionsRequired", [])]
    packed = [name for name in used if any(word in name for word in _PACKINGS)]
    if packed:
        raise InputError(
            f"{path}: its meshes are packed with {packed[0][:40]}. Export it without that."
        )
    nodes, scenes = tree.get("nodes", []), tree.get("scenes") or [{}]
    below = [child for node in nodes for child in node.get("children", [])]
    below += scenes[tree.get("scene", 0)].get("nodes", [])
    if len(set(below)) < len(below) or min(below, default=0) < 0:
        raise ValueError("its nodes are not a tree")


def _buffers(tree: Any, binary: bytes, path: Path) -> Any:
    """The bytes for each address that is not the data itself."""
    found: dict[str, bytes] = {}
    for buffer in tree.get("buffers", []):
        uri = buffer.setdefault("uri", "")
        if uri in found or uri.startswith("data:"):
            continue
        if not uri:
            found[uri] = binary
        elif file := file_beside(path, unquote(uri)):
            found[uri] = read_bytes(file, max(4 * MAX_FILE_BYTES // len(tree["buffers"]), 1))
        else:
            raise InputError(
                f'{path}: its data is in "{uri[:80]}", which is not a file in its folder. Put it '
                "there, or export one .glb file."
            )
    return found


def _strip(tree: Any, path: Path) -> list[tuple[str, str]]:
    """Leave only triangles and their places. Returns each primitive's material and mesh."""
    names, sizes, accessors = [], [], []

    def kept(index: int) -> int:
        accessor = tree["accessors"][index]
        if "sparse" in accessor or "bufferView" not in accessor or accessor["count"] < 0:
            raise ValueError("an accessor is sparse or has no data")
        accessors.append(accessor)
        return len(accessors) - 1

    for number, mesh in enumerate(tree.setdefault("meshes", [])):
        primitives, size = [], 0
        for given in mesh["primitives"]:
            if (mode := given.get("mode", _TRIANGLES)) == _FAN:
                raise InputError(f"{path}: has triangle fans. Export it as triangles.")
            if mode >= _TRIANGLES and "POSITION" in given["attributes"]:
                plain = {
                    "mode": mode,
                    "attributes": {"POSITION": kept(given["attributes"]["POSITION"])},
                }
                primitives.append(
                    plain | ({"indices": kept(given["indices"])} if "indices" in given else {})
                )
                size += accessors[-1]["count"] // (3 if mode == _TRIANGLES else 1)
                material = tree["materials"][given["material"]] if "material" in given else {}
                names.append((str(material.get("name", "")), str(mesh.get("name", ""))))
        tree["meshes"][number] = {"name": f"{number}.", "primitives": primitives}
        sizes.append((size, len(primitives)))
    nodes = tree.get("nodes", [])
    placed = [sizes[node["mesh"]] for node in nodes if "mesh" in node]
    check_size(sum(size for size, _ in placed), sum(count for _, count in placed), path)
    check_size(sum(each["count"] for each in accessors) // 12, len(names), path)
    for number, node in enumerate(nodes):
        node.pop("camera", None)
        node["name"] = f"\n{node.get('name', '')!s:.200}\n{number}\n"  # trimesh adds to a name.
    tree["accessors"] = accessors
    return names


def _placed(scene: Any, node: str, named: dict[str, tuple[str, str]]) -> Part:
    matrix, geometry = scene.graph[node]
    mesh = scene.geometry[geometry]
    points = np.asarray(mesh.vertices) @ matrix[:3, :3].T + matrix[:3, 3]
    mirrored = np.linalg.det(matrix[:3, :3]) < 0
    above: list[str] = []
    while node.startswith("\n") and len(above) < _DEEPEST:
        above.append(node.split("\n")[1])
        node = scene.graph.transforms.parents[node]
    material, name = named[geometry]
    corners = np.asarray(mesh.faces).reshape(-1, 3)[:, :: -1 if mirrored else 1]
    return Part((material, *above[:1], name, *above[1:]), points[corners])
