"""Meshes of roads whose middle lines are known, and the files that hold them. y is up."""

import json
import struct

import numpy as np

from tests.games.circuits import circuit

TURN = np.linspace(0, 2 * np.pi, 160, endpoint=False)
EIGHT = np.column_stack([130 * np.cos(TURN), 3 * np.sin(TURN), 55 * np.sin(2 * TURN)])
FLAT = [(-5, 0), (5, 0)]
SLAB = [(-5, 0), (5, 0), (5, -0.6), (-5, -0.6), (-5, 0)]
KERBED = [(-6, 0.15), (-5, 0.15), (-5, 0), (5, 0), (5, 0.15), (6, 0.15)]
WALLED = [(-5.5, 0), (-5.5, 1), (-5, 1), (-5, 0), (0, 0.1), (5, 0), (5, 1), (5.5, 1), (5.5, 0)]
EMBANKED = [(-9, -2), (-5, 0), (5, 0), (8, -1.5)]


def hilly(seed, height=4):
    plan = circuit(seed, (150, 110), 12)
    along = np.cumsum(np.linalg.norm(plan - np.roll(plan, 1, axis=0), axis=1))
    return np.insert(plan, 1, height * np.sin(4 * np.pi * along / along[-1] + seed), axis=1)


def swept(line, profile=FLAT, *, closed=True, bank=0.0, scale=1.0):
    """(sections, spans, 4, 3) quads, for a profile of (right, up) pairs."""
    ahead = (
        np.roll(line, -1, axis=0) - np.roll(line, 1, axis=0)
        if closed
        else np.gradient(line, axis=0)
    )
    right = np.cross(ahead, [0, 1, 0])
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    right[:, 1] = bank
    right *= np.reshape(scale, (-1, 1))
    grid = np.stack([line + across * right + [0, up, 0] for across, up in profile], axis=1)
    grid = np.vstack([grid, grid[:1]]) if closed else grid
    return np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=2)


def ground(height=-6, size=200, cells=12):
    along = np.linspace(-size, size, cells + 1)
    line = np.column_stack([along, height + np.sin(along), 0 * along])
    return swept(line, [(across, np.cos(across)) for across in along], closed=False)


def triangles(quads):
    return np.reshape(quads, (-1, 4, 3))[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)


def write_obj(path, parts):
    """No vertex is shared. Each part is polygons under a line such as "o Road"."""
    lines, count = [], 0
    for heading, polygons in parts.items():
        size = np.shape(polygons)[-2]
        points = np.reshape(polygons, (-1, 3))
        lines += [heading, *(f"v {x:.5f} {y:.5f} {z:.5f}" for x, y, z in points.tolist())]
        faces = (count + 1 + np.arange(len(points))).reshape(-1, size)
        lines += ["f " + " ".join(map(str, face)) for face in faces.tolist()]
        count += len(points)
    path.write_text("\n".join(lines) + "\n")
    return path


def gltf(meshes, nodes=None):
    """The document and its buffer. Each mesh is {material: quads}; by default a node has each."""
    data, views, accessors, materials, listed = b"", [], [], [], []
    for name, primitives in meshes.items():
        listed.append({"name": name, "primitives": []})
        for material, quads in primitives.items():
            points = triangles(quads).astype("<f4")
            listed[-1]["primitives"].append(
                {"attributes": {"POSITION": len(views)}, "material": len(views)}
            )
            accessors.append(
                {"bufferView": len(views), "componentType": 5126, "type": "VEC3"}
                | {"count": 3 * len(points)}
            )
            views.append({"buffer": 0, "byteOffset": len(data), "byteLength": points.nbytes})
            materials.append({"name": material})
            data += points.tobytes()
    nodes = nodes or [{"name": name, "mesh": index} for index, name in enumerate(meshes)]
    children = {child for node in nodes for child in node.get("children", [])}
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": sorted(set(range(len(nodes))) - children)}],
        "nodes": nodes,
        "meshes": listed,
        "materials": materials,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }, data


def write_glb(path, document, data):
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    path.write_bytes(head + text + struct.pack("<I4s", len(data), b"BIN") + data)
    return path
