"""The ways through a region, from the Voronoi diagram of points along its edges.

Each Delaunay edge across the region is a gate, and the centres of the circles through the two
triangles beside it lie on the medial axis. Taking gates from the narrowest up, and shutting each
one that joins two separate groups of edges (Kruskal's algorithm), ties every island to whatever
is nearest. What stays open is a tree that passes each obstacle on its wider side. Leaving one
group untied from the outer edge leaves exactly one loop, which goes round that group.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array
from scipy.spatial import Delaunay

from lapcraft.model.tracks.geometry import cross, norm
from lapcraft.model.tracks.pictures.lines import Middle, spaced
from lapcraft.model.tracks.pictures.regions import Region
from lapcraft.model.tracks.track import Floats

_SAMPLES_PER_WIDTH = 10
_MOST_SAMPLES = 60_000
_NARROWEST_GATE = 1.5
"""In steps between samples. A gate longer than one step cannot lie along a wall."""
_MOST_LOOPS = 4


class Loop(NamedTuple):
    middle: Middle
    infield: float
    """How far across the islands inside it reach."""


class Skeleton:
    def __init__(self, region: Region) -> None:
        edges = sum(len(ring) for ring in region.rings)
        step = max(1.0, region.width / _SAMPLES_PER_WIDTH, edges / _MOST_SAMPLES)
        samples = [spaced(ring, step) for ring in region.rings]
        points = np.vstack(samples)
        # Points on a grid share circles, which is Qhull's slow case.
        points += np.random.default_rng(0).uniform(-0.02, 0.02, points.shape)
        ring = np.repeat(np.arange(len(samples)), [len(each) for each in samples])
        mesh = Delaunay(points)
        self._centres, self._room = _circles(points[mesh.simplices])

        triangle, corner = np.nonzero(mesh.neighbors > np.arange(len(mesh.neighbors))[:, None])
        self._sides = np.column_stack([triangle, mesh.neighbors[triangle, corner]])
        posts = mesh.simplices[triangle[:, None], (corner[:, None] + [1, 2]) % 3]
        gaps = norm(points[posts[:, 0]] - points[posts[:, 1]])
        inside = region.holds(self._centres)[self._sides].all(axis=1)
        narrow = gaps <= _NARROWEST_GATE * step
        self._open = inside & ~narrow
        between = np.flatnonzero((inside | narrow) & (ring[posts[:, 0]] != ring[posts[:, 1]]))
        between = between[np.argsort(gaps[between], kind="stable")]
        pairs = np.sort(ring[posts[between]], axis=1)
        first = np.sort(np.unique(pairs[:, 0] * len(samples) + pairs[:, 1], return_index=True)[1])
        self._ties: list[list[int]] = np.column_stack([between, pairs])[first].tolist()
        self._boxes = np.array([[each.min(axis=0), each.max(axis=0)] for each in samples])

    def loops(self) -> Iterator[Loop]:
        """A loop round each of the largest groups of islands, the largest first."""
        groups = [(size, gate) for gate, size in self._tie().items() if size and self._open[gate]]
        for size, gate in sorted(groups, reverse=True)[:_MOST_LOOPS]:
            start, end = self._sides[gate]
            lengths, before = self._paths(self._graph(list(self._tie(spare=gate))), start)
            if np.isfinite(lengths[end]):
                yield Loop(self._middle(before, end, closed=True), size)

    def longest(self) -> Middle | None:
        """The way from end to end that covers the most ground."""
        if not self._open.any():
            return None
        graph = self._graph(list(self._tie()))
        parts = csgraph.connected_components(graph, directed=False)[1]
        end = np.argmax(parts == np.bincount(parts).argmax())
        for _ in range(2):  # In a tree, the farthest point from anywhere ends the longest path.
            lengths, before = self._paths(graph, end)
            end = np.argmax(np.where(np.isfinite(lengths), lengths, -1))
        return self._middle(before, end, closed=False) if lengths[end] > 0 else None

    def _tie(self, spare: int = -1) -> dict[int, float]:
        """The gates to shut, each with the size of the group that it ties to the outer edge.

        The group that `spare` would tie takes in only smaller groups from then on.
        """
        leader = list(range(len(self._boxes)))
        boxes = self._boxes.copy()

        def group(ring: int) -> int:
            while leader[ring] != ring:
                leader[ring] = leader[leader[ring]]
                ring = leader[ring]
            return ring

        def size(leading: int) -> float:
            return float(norm(boxes[leading, 1] - boxes[leading, 0]))

        shut: dict[int, float] = {}
        spared = 0
        for gate, one, other in self._ties:
            one, other = sorted((group(one), group(other)))
            apart = group(spared)
            outgrown = (
                apart
                and apart in (one, other)
                and (not one or size(one + other - apart) > size(apart))
            )
            if one == other or outgrown:
                continue
            shut[gate] = 0.0 if one else size(other)
            if gate == spare:
                spared = other
                continue
            leader[other] = one
            boxes[one, 0] = np.minimum(boxes[one, 0], boxes[other, 0])
            boxes[one, 1] = np.maximum(boxes[one, 1], boxes[other, 1])
        return shut

    def _graph(self, shut: list[int]) -> csr_array:
        usable = self._open.copy()
        usable[shut] = False
        one, other = self._sides[usable].T
        ground = norm(self._centres[one] - self._centres[other]) * self._room[one] + 1e-9
        return csr_array((ground, (one, other)), shape=(len(self._room),) * 2)

    @staticmethod
    def _paths(graph: csr_array, start: np.intp) -> tuple[Floats, NDArray[np.int32]]:
        lengths, before = csgraph.dijkstra(graph, False, start, return_predecessors=True)
        return lengths, before

    def _middle(self, before: NDArray[np.int32], end: np.intp, closed: bool) -> Middle:
        path, previous = [int(end)], before.tolist()
        while previous[path[-1]] >= 0:
            path.append(previous[path[-1]])
        return Middle(self._centres[path], self._room[path], closed)


def _circles(corners: Floats) -> tuple[Floats, Floats]:
    """The centre and radius of the circle through each of (n, 3, 2) triangles."""
    a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    mixed = (a * a).sum(axis=1)[:, None] * b - (b * b).sum(axis=1)[:, None] * a
    twice = 2 * cross(a, b)
    offset = mixed[:, ::-1] * [1, -1] / np.where(twice == 0, 1e-12, twice)[:, None]
    return corners[:, 0] + offset, norm(offset)
