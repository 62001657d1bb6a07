"""Level faces as ground: its height at a place, which pieces join up, and where their rims are.

Pieces need not share vertices. An edge is a rim only if no face lies just beyond it at its height.
"""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import cross, lines, norm
from lapcraft.model.tracks.meshes.level_faces import (
    Faces,
    Indices,
    linked,
    normals_of,
    numbered,
    strip_sizes,
)
from lapcraft.model.tracks.track import Floats

_CRACK_WIDTHS = 0.02
"""A gap or a step up to this share of the road's width does not part it."""
_RIM_STEP_WIDTHS = 1 / 16
_LAYER_WIDTHS = 0.1
_MOST_RIM_POINTS = 1_000_000
_MOST_PAIRS = 200_000_000
_BATCH = 256


class Rim(NamedTuple):
    """Points close together along the edge of the ground."""

    points: Floats
    faces: Indices
    lengths: Floats
    heights: Floats
    """(n, 2) between which a point is an edge. Beyond them is the road over or under it."""


class LevelGround:
    def __init__(self, faces: Faces, source: object) -> None:
        self.faces, self._source, self._pairs = faces, source, 0
        normals = normals_of(faces.corners)
        self.slopes: Floats = -normals[:, :2] / normals[:, 2:]
        plan = faces.corners[..., :2]
        self._boxes = shapely.STRtree(lines(np.stack([plan.min(1), plan.max(1)], 1)))
        self._edges = face, start, end = faces.loose_edges()
        self._welded = self.piece = faces.pieces()
        """(n,) a number for each set of faces that a car can cross."""
        self.widths, self.lengths = strip_sizes(faces.areas, self.piece, face, norm(end - start))
        """Of each piece."""
        width = max(self._usual_width(), float(np.ptp(plan, axis=(0, 1)).max()) / 500)
        for _ in range(3):  # What is a crack depends on the width, and the width on the cracks.
            self.rim = self._join(width)
            width, before = self._usual_width(), width
            if 0.7 < width / before < 1.4:
                break

    def over(self, places: Floats) -> tuple[Indices, Indices, Floats]:
        """Each pair of a place and a face over or under it, with the face's height there."""
        found = []
        for start in range(0, max(len(places), 1), _BATCH):
            place, face = self._boxes.query(shapely.points(places[start : start + _BATCH, :2]))
            self._pairs += len(face)
            if self._pairs > _MOST_PAIRS:
                raise InputError(
                    f"{self._source}: too many triangles lie over one another. Export only the "
                    "road, with its vertices merged."
                )
            arms = self.faces.corners[face, :, :2] - places[place + start, None, :2]
            inside = cross(arms, arms[:, [1, 2, 0]]).min(axis=1) >= -1e-6 * self.faces.areas[face]
            found.append((place[inside] + start, face[inside]))
        place, face = np.concatenate(found, axis=1)
        return place, face, self.plane_heights(face, places[place])

    def plane_heights(self, face: Indices, places: Floats) -> Floats:
        corner = self.faces.corners[face, 0]
        rise = ((places[..., :2] - corner[..., :2]) * self.slopes[face]).sum(axis=-1)
        return np.asarray(corner[..., 2] + rise)

    def scattered(self, chosen: NDArray[np.bool_], count: int) -> tuple[Floats, Indices]:
        """Points spread evenly over the chosen faces, and the face of each."""
        areas = np.cumsum(self.faces.areas * chosen)
        face = np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])
        shares = np.random.default_rng(0).dirichlet([1, 1, 1], count)
        return (self.faces.corners[face] * shares[..., None]).sum(axis=1), face

    def _usual_width(self) -> float:
        weights = self.widths * self.lengths
        return float(np.quantile(self.widths, 0.5, weights=weights, method="inverted_cdf"))

    def _join(self, width: float) -> Rim:
        points, beyond, face, lengths = self._edge_points(width)
        place, met, heights = self.over(beyond)
        rise = heights - points[place, 2]
        on_plane = np.abs(heights - self.plane_heights(face[place], beyond[place]))
        joins = np.minimum(np.abs(rise), on_plane) < _CRACK_WIDTHS * width
        welded = self._welded
        joined = linked(int(welded.max()) + 1, welded[face[place[joins]]], welded[met[joins]])
        self.piece = joined[welded]
        spans = np.tile([-np.inf, np.inf], (len(points), 1))
        stacked = self.piece[met] == self.piece[face[place]]
        for side, nearest in enumerate((np.maximum, np.minimum)):
            layer = stacked & (rise * (2 * side - 1) > _LAYER_WIDTHS * width)
            nearest.at(spans[:, side], place[layer], (heights - rise / 2)[layer])
        outer = np.bincount(place[joins], minlength=len(points)) == 0
        rim = Rim(points[outer], face[outer], lengths[outer], spans[outer])
        self.widths, self.lengths = strip_sizes(
            self.faces.areas, self.piece, rim.faces, rim.lengths
        )
        return rim

    def _edge_points(self, width: float) -> tuple[Floats, Floats, Indices, Floats]:
        """Points on loose edges, a place just beyond each, its face, and the length it stands for.

        A finer mesh gets no more of them, so that the work grows only as its triangles do.
        """
        face, start, end = self._edges
        lengths = np.maximum(norm(end - start), 1e-300)
        step = max(width * _RIM_STEP_WIDTHS, lengths.sum() / _MOST_RIM_POINTS)
        counts = np.ceil(lengths / step).astype(np.intp)
        edge = np.repeat(np.arange(len(face)), counts)
        share = (np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge] + 0.5) / counts[edge]
        points = start[edge] + share[:, None] * (end - start)[edge]
        outward = ((end - start)[:, 1::-1] * [1, -1] / lengths[:, None])[edge]
        cell = numbered(*(points // step).T, *np.rint(outward).T, self._welded[face[edge]])
        kept = np.unique(cell, return_index=True)[1]
        beyond = points[kept, :2] + _CRACK_WIDTHS * width * outward[kept]
        stands_for = np.bincount(cell, (lengths / counts)[edge]).astype(np.float64)
        return points[kept], beyond, face[edge[kept]], stands_for


class Strip:
    """One piece of the ground, which may pass over itself."""

    def __init__(self, ground: LevelGround, piece: int) -> None:
        self.ground, self.width = ground, float(ground.widths[piece])
        self.length = float(ground.lengths[piece])
        self.holds = ground.piece == piece
        """Whether each face is the strip's."""
        own = self.holds[ground.rim.faces]
        self._rim, self._spans = ground.rim.points[own, :2], ground.rim.heights[own]
        self._near = KDTree(self._rim)

    def landed(self, points: Floats) -> tuple[Floats, Indices]:
        """The height of the ground nearest each point, and its face; or NaN and -1."""
        place, face, heights = self.ground.over(points)
        own = np.flatnonzero(self.holds[face])
        own = own[np.argsort(-np.abs(heights - points[place, 2])[own])]
        found, faces = np.full(len(points), np.nan), np.full(len(points), -1)
        found[place[own]], faces[place[own]] = heights[own], face[own]
        return found, faces

    def grounded(self, points: Floats) -> tuple[Floats, Indices]:
        """The points on the ground just over or under them, or beside a crack, and their faces.

        A point with no such ground stays, and its face is -1.
        """
        points, faces = points.copy(), np.full(len(points), -1)
        for aside in _CRACK_WIDTHS * self.width * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]]):
            if len(lost := np.flatnonzero(faces < 0)):
                heights, found = self.landed(points[lost] + aside)
                on = np.abs(heights - points[lost, 2]) < self.width / 4
                points[lost[on], 2], faces[lost[on]] = heights[on], found[on]
        return points, faces

    def room(self, places: Floats, point: Floats, slope: Floats, most: float) -> Floats:
        """How far (n, 2) places are from the rim of the layer that has this point and slope."""
        reach = most + float(norm(places - point[:2]).max())
        near = self._near.query_ball_point(point[:2], reach)
        rim, (low, high) = self._rim[near], self._spans[near].T
        expected = point[2] + (rim - point[:2]) @ slope
        rim = rim[(low < expected) & (expected < high)]
        return np.asarray(norm(places[:, None] - rim).min(axis=1, initial=most))
