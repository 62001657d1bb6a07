"""The triangles that could be a road: not walls, undersides or broad sheets of ground."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.track import Floats

Indices = NDArray[np.intp]

_STEEPEST_RAD = np.radians(55)
_WELD_EXTENTS = 1e-6
LEAST_LENGTH_WIDTHS = 5.0
"""Anything stubbier is not a road."""


class Faces(NamedTuple):
    corners: Floats
    """(n, 3, 3) with height last, anticlockwise seen from above."""
    vertices: Indices
    """(n, 3) numbers that are equal where corners of one kind of part meet."""
    kinds: Indices
    areas: Floats
    """(n,) as seen from above."""

    def only(self, chosen: NDArray[np.bool_]) -> "Faces":
        return Faces(
            self.corners[chosen], self.vertices[chosen], self.kinds[chosen], self.areas[chosen]
        )

    def pieces(self) -> Indices:
        """(n,) a number for each set of faces that share vertices."""
        return _pieces(self.vertices)

    def loose_edges(self) -> tuple[Indices, Floats, Floats]:
        """The face, start and end of each edge that has no face on its right."""
        face, corner = np.nonzero(~_paired(self.vertices))
        return face, self.corners[face, corner], self.corners[face, (corner + 1) % 3]


def normals_of(triangles: Floats) -> Floats:
    """(n, 3) each as long as its triangle's area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def level_faces(triangles: Floats, kinds: Indices) -> Faces:
    """Which way a triangle is wound counts only in a closed solid, since exporters differ."""
    extent = max(float(np.ptp(triangles[..., :2], axis=(0, 1)).max()), 1e-9)
    cells = np.rint((triangles - triangles[0, 0]) / (extent * _WELD_EXTENTS)).reshape(-1, 3)
    vertices = numbered(*cells.T, np.repeat(kinds, 3)).reshape(-1, 3)
    normals = normals_of(triangles)
    up, underside = normals[:, 2], _undersides(triangles, normals, vertices)
    level = np.abs(up) > np.cos(_STEEPEST_RAD) * np.linalg.norm(normals, axis=1)
    whole = (vertices != np.roll(vertices, 1, axis=1)).all(axis=1)
    corners = np.where(up[:, None, None] < 0, triangles[:, ::-1], triangles)
    vertices = np.where(up[:, None] < 0, vertices[:, ::-1], vertices)
    faces = Faces(corners, vertices, kinds, np.abs(up)).only(level & whole & ~underside)
    if not len(faces.areas):
        return faces
    piece = faces.pieces()
    face, start, end = faces.loose_edges()
    widths, lengths = strip_sizes(faces.areas, piece, face, norm(end - start))
    broad = (widths > extent / 10) & (lengths < 1.5 * LEAST_LENGTH_WIDTHS * widths)
    return faces.only(~broad[piece])


def _undersides(triangles: Floats, normals: Floats, vertices: Indices) -> NDArray[np.bool_]:
    """The faces that look down from a closed solid. A thin one may be inside out; a tunnel is."""
    solid, up = _pieces(vertices), normals[:, 2]
    heights = triangles[..., 2].mean(axis=1)
    count, net, plan, area, paired = (
        np.bincount(solid, weights)
        for weights in (
            None,
            up,
            np.abs(up),
            np.linalg.norm(normals, axis=1),
            _paired(vertices).mean(axis=1),
        )
    )
    volume = np.bincount(solid, up * heights) - net * np.bincount(solid, heights) / count
    closed = (np.abs(net) < 0.02 * plan) & (paired > 0.8 * count)
    inside_out = (volume < 0) & (area < 1.3 * plan)
    return np.asarray(closed[solid] & ((up < 0) != inside_out[solid]))


def strip_sizes(
    areas: Floats, piece: Indices, rim_faces: Indices, rim_lengths: Floats
) -> tuple[Floats, Floats]:
    """Each piece's width and length, if it were a long strip of its area and perimeter."""
    area = np.bincount(piece, areas)
    lengths = np.bincount(piece[rim_faces], rim_lengths, len(area)) / 2
    lengths = np.maximum(lengths, np.sqrt(area))
    return area / lengths, lengths


def numbered(*columns: NDArray[np.generic]) -> Indices:
    """The same number for rows that are equal."""
    order = np.lexsort(columns)
    differs = np.any(
        [np.diff(column[order], prepend=column[order[:1]]) != 0 for column in columns], axis=0
    )
    numbers = np.empty(len(order), np.intp)
    numbers[order] = np.cumsum(differs)
    return numbers


def linked(count: int, first: Indices, second: Indices) -> Indices:
    """A number for each of `count` things, which is the same for those that are linked."""
    links = coo_array((np.ones(len(first), np.bool_), (first, second)), (count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.intp)


def _pieces(vertices: Indices) -> Indices:
    used = np.unique(vertices, return_inverse=True)[1].reshape(-1, 3)
    labels = linked(int(used.max()) + 1, used[:, :2].ravel(), used[:, 1:].ravel())
    return labels[used[:, 0]]


def _paired(vertices: Indices) -> NDArray[np.bool_]:
    """(n, 3) whether some face has each edge the other way round."""
    start, end = vertices.astype(np.int64), np.roll(vertices, -1, axis=1).astype(np.int64)
    edges, wanted = np.sort((start << 32 | end).ravel()), end << 32 | start
    return np.asarray(edges[np.searchsorted(edges, wanted) % len(edges)] == wanted)
