"""The parts of an OBJ file."""

import io
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import shapely
from trimesh.exchange.obj import load_obj

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_text
from lapcraft.model.tracks.meshes.parts import Part, check_size
from lapcraft.model.tracks.track import Floats

_NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_VERTEX = re.compile(rf"v(?:\s++{_NUMBER}){{3}}(?=\s|$)")
_FACE = re.compile(r"f(?:\s++-?[1-9][0-9]{0,9}(?:/\S*+)?){3,}+")
_CORNER = re.compile(r"\s(-?[0-9]+)")
_NAMERS = ("usemtl", "g", "o")


def read_parts(path: Path) -> list[Part]:
    vertices, groups = _tidied(path)
    if not groups:
        return []
    total = sum((size - 2) * len(faces) for (_, size), faces in groups.items())
    check_size(total, len(groups), path)
    sizes = sorted({size for _, size in groups})
    by_size: dict[int, list[str]] = {size: [f"o {size}"] for size in sizes}
    for (_, size), faces in groups.items():
        by_size[size] += faces
    text = "\n".join([*vertices, *(line for lines in by_size.values() for line in lines)])
    try:
        meshes = load_obj(io.StringIO(text), split_objects=True)["geometry"]
        polygons = {int(size): m["vertices"][m["faces"]] for size, m in meshes.items()}
    except IndexError:
        polygons = {}
    if not polygons:
        raise InputError(
            f"{path}: a face names a vertex beyond the {len(vertices):,} that there are. "
            "Export it again."
        )
    parts = []
    for (names, size), faces in groups.items():
        own, polygons[size] = np.split(polygons[size], [len(faces)])
        parts.append(Part(names, _triangles(own.clip(-1e13, 1e13))))
    return parts


def _tidied(path: Path) -> tuple[list[str], dict[tuple[tuple[str, ...], int], list[str]]]:
    """The vertices' lines, and the faces' by their names and their number of corners.

    trimesh passes over indented lines, and counts negative indices from the end of the file.
    """
    vertices: list[str] = []
    groups = defaultdict(list)
    names = dict.fromkeys(_NAMERS, "")
    for number, whole in enumerate(read_text(path).replace("\\\n", " ").split("\n"), 1):
        line = whole.partition("#")[0].strip()
        word, rest = [*line.split(None, 1), "", ""][:2]
        if word in names:
            names |= {"g": ""} if word == "o" else {}
            names[word] = rest
        elif word == "v" and (match := _VERTEX.match(line)):
            vertices.append(" ".join(match[0].split()))
        elif word == "f" and _FACE.fullmatch(line):
            corners = _CORNER.findall(line)
            if "-" in line:
                after = len(vertices) + 1
                corners = [
                    str(i if i > 0 else i + after if i > -after else 2**40)
                    for i in map(int, corners)
                ]
            groups[tuple(names.values()), len(corners)].append("f " + " ".join(corners))
        elif word in ("v", "f"):
            like = "v 1.5 0 -2" if word == "v" else "f 1 2 3"
            raise InputError(
                f"{path}, line {number}: got {line[:60]!r}; expected a line such as "
                f'"{like}". Fix it, or export the file again.'
            )
    return vertices, groups


def _triangles(polygons: Floats) -> Floats:
    """Each of (n, k, 3) as a fan, unless it is concave, when a fan would cover too much."""
    first = np.broadcast_to(polygons[:, :1], polygons[:, 2:].shape)
    fans = np.stack([first, polygons[:, 1:-1], polygons[:, 2:]], axis=2)
    normals = np.cross(fans[:, :, 1] - first, fans[:, :, 2] - first)
    facing = normals.sum(axis=1)
    concave = ((normals * facing[:, None]).sum(axis=2) < 0).any(axis=1)
    pieces = []
    for index in np.flatnonzero(concave):
        shift = 2 - int(np.abs(facing[index]).argmax())
        outline = shapely.Polygon(np.roll(polygons[index], shift, axis=1))
        cut = shapely.constrained_delaunay_triangles(shapely.make_valid(outline))
        cut = shapely.orient_polygons(cut, exterior_cw=bool(facing[index, 2 - shift] < 0))
        corners = shapely.get_coordinates(cut, include_z=True).reshape(-1, 4, 3)[:, :3]
        pieces.append(np.roll(corners, -shift, axis=2))
    return np.concatenate([fans[~concave].reshape(-1, 3, 3), *pieces])
