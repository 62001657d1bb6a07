"""The roads among some faces, each checked against the ground that it should explain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from lapcraft.model.tracks.geometry import distances_along, length_of, norm
from lapcraft.model.tracks.meshes.ground import LevelGround, Strip
from lapcraft.model.tracks.meshes.level_faces import LEAST_LENGTH_WIDTHS, Indices
from lapcraft.model.tracks.meshes.sections import measured
from lapcraft.model.tracks.meshes.walk import walks
from lapcraft.model.tracks.track import Floats

RIVAL_SHARE = 0.25
"""A strip with less than this share of the largest road's area is not a second road."""
_LEAST_LAP_WIDTHS = 9
"""A shorter circuit is only ground with a hole in it."""
_MOST_STRIPS = 8


@dataclass(frozen=True, eq=False)
class MeshRoad:
    line: Floats
    """(n, 3) its middle, with height last."""
    widths: Floats
    closed: bool
    kinds: Indices
    """Of the parts that it runs on."""
    missed: float
    """The share of its own strip that it does not cover."""
    missed_in_all: float
    """The same, with the other strips that are about as wide."""
    missed_at: Floats

    @property
    def length(self) -> float:
        return length_of(self.line[:, :2], self.closed)

    @property
    def width(self) -> float:
        return float(np.median(self.widths))

    @property
    def area(self) -> float:
        return self.length * self.width

    @property
    def explains_its_strip(self) -> bool:
        """A circuit may have a pit lane. An open road that misses much took a wrong turning."""
        return self.missed < (0.2 if self.closed else 0.05)

    def covers(self, points: Floats) -> NDArray[np.bool_]:
        apart, nearest = KDTree(self.line[:, :2]).query(points[:, :2])
        return np.asarray(apart < 0.55 * self.widths[nearest])


def roads_on(ground: LevelGround, near: Floats | None) -> list[MeshRoad]:
    """One for each large strip, or for each that is at the place `near`."""
    areas = ground.widths * ground.lengths
    wanted = ground.lengths > LEAST_LENGTH_WIDTHS * ground.widths
    if near is not None:
        wanted &= np.isin(np.arange(len(areas)), ground.piece[ground.over(near[None])[1]])
    roads: list[MeshRoad] = []
    for piece in [p for p in np.argsort(-areas).tolist() if wanted[p]][:_MOST_STRIPS]:
        if any(
            road.explains_its_strip and areas[piece] < RIVAL_SHARE * road.area for road in roads
        ):
            break
        if road := _best_road(Strip(ground, piece), near):
            roads.append(road)
    return roads


def _best_road(strip: Strip, near: Floats | None) -> MeshRoad | None:
    found = []
    for line, closed in walks(strip, near):
        if road := _road(strip, line, closed, alone=near is not None):
            found.append(road)
            if road.explains_its_strip:
                return road
    return min(found, key=lambda road: (not road.closed, road.missed), default=None)


def _rejoins(strip: Strip, line: Floats) -> bool:
    """Whether there is ground from an open road's end to a distant part of it, as at a junction."""
    along, width = distances_along(line), strip.width
    inner = line[(along > 6 * width) & (along < along[-1] - 6 * width)]
    return any(
        (strip.grounded(np.linspace(end, other, 50))[1] >= 0).all()
        for end in line[[0, -1]]
        for other in inner[norm(inner - end) < 3 * width][::3]
    )


def _driving_order(line: Floats, faces: Indices, closed: bool, width: float) -> Indices:
    """That of the faces, as a mesh is usually made. A circuit starts clear of its crossings."""
    order = np.arange(len(line))[:: -1 if np.sign(np.diff(faces)).sum() < 0 else 1]
    nearby = KDTree(line[:, :2]).query_ball_point(line[:, :2], 3 * width, return_length=True)
    rank = np.where((faces < 0) | (nearby > 1.2 * np.median(nearby)), np.inf, faces)
    return np.roll(order, -int(rank[order].argmin()) * closed)


def _road(strip: Strip, line: Floats, closed: bool, *, alone: bool) -> MeshRoad | None:
    ground = strip.ground
    shortest = _LEAST_LAP_WIDTHS if closed else LEAST_LENGTH_WIDTHS - 2
    if not shortest * strip.width < length_of(line[:, :2], closed) < 1.3 * strip.length:
        return None
    line, widths = measured(strip, line, closed)
    faces = strip.grounded(line)[1]
    if np.mean(faces < 0) > 0.02 or (not closed and _rejoins(strip, line)):
        return None
    # An embankment, the outside of a square corner and an open road's ends are not left out.
    middle, reach = KDTree(line[:, :2]), 0.75 * np.maximum(widths, strip.width)
    missed = []
    alike = ground.widths[ground.piece] > strip.width / 2
    for chosen in (strip.holds, strip.holds if alone else alike):
        points = ground.scattered(chosen, 4000)[0]
        apart, nearest = middle.query(points[:, :2])
        missed.append(float(np.mean(apart > reach[nearest])))
    kinds = np.unique(ground.faces.kinds[faces[faces >= 0]])
    order = _driving_order(line, faces, closed, strip.width)
    furthest = points[apart.argmax(), :2]
    return MeshRoad(line[order], widths[order], closed, kinds, missed[0], missed[1], furthest)
