"""Which area is the road, or why none is."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from lapcraft.model.tracks.pictures.junctions import joined
from lapcraft.model.tracks.pictures.lanes import both_lanes
from lapcraft.model.tracks.pictures.lines import Middle, smooth_middle, trim_ends
from lapcraft.model.tracks.pictures.regions import Area, Layer, Region, areas, cut_out
from lapcraft.model.tracks.pictures.skeleton import Loop, Skeleton
from lapcraft.model.tracks.track import Floats

MAX_ISLANDS = 2000
_CIRCUIT_BONUS = 3.0
_LONG_WIDTHS = 25
_SMALLEST_SHARE = 0.25
"""An area under this share of the largest one's extent is lettering or furniture."""


class FoundRoad(NamedTuple):
    region: Region
    middle: Middle
    branches: bool = False
    """Whether there is another way round that the route does not take."""
    crosses: bool = False

    @property
    def score(self) -> float:
        """Large, long, evenly wide and closed is most like a road. An infield is only large."""
        bonus = _CIRCUIT_BONUS if self.middle.closed else 1.0
        long = min(self.middle.length / self.middle.width() / _LONG_WIDTHS, 1)
        large = min(self.middle.swept, self.region.pixels)
        return float(large * long**1.5 * _evenness(self.middle) * bonus)

    @property
    def unmistakable(self) -> bool:
        """Whether it is so long, even and free of side rooms that chance would not make it."""
        middle = self.middle
        long = middle.length >= (12 if middle.closed else 20) * middle.width()
        whole = middle.swept >= 0.85 * self.region.pixels
        return long and whole and self.even

    @property
    def even(self) -> bool:
        return _evenness(self.middle) >= 0.6


class NoRoadError(Exception):
    """Says what was found instead, in words that can follow "found"."""


def find_road(
    layers: Sequence[Layer], closed: bool | None, at: Floats | None = None, narrowest: float = 0
) -> FoundRoad:
    """The best road in any layer, or the one at `at`. It is nowhere below `narrowest` pixels.

    `closed` insists on a loop or on a road with two ends, and accepts a less likely one.
    """
    candidates = [area for layer in layers for area in areas(layer, at)]
    if not candidates:
        raise NoRoadError("a wall there" if at is not None else "no area enclosed by walls")
    smallest = _SMALLEST_SHARE * max(area.extent for area in candidates)
    roads: list[FoundRoad] = []
    reasons = []
    for area in sorted(candidates, key=lambda area: -area.pixels):
        # What cannot win is skipped, unless it is large enough to be the winner's other lane.
        hopeless = any(road.score > 3 * _CIRCUIT_BONUS * area.pixels for road in roads)
        if area.extent < smallest or hopeless:
            continue
        try:
            roads.append(_road_in(area, closed, narrowest))
        except NoRoadError as reason:
            reasons.append(f"a {area.layer.name} area {reason}")
    if not roads:
        raise NoRoadError(reasons[0])
    # A road's outline is evener than the road, in another layer. The land beside it is less even,
    # and may be in the same one. So evenness counts twice within a layer.
    layer = max(roads, key=lambda road: road.score).region.layer
    roads = [road for road in roads if road.region.layer is layer]
    best = max(roads, key=lambda road: road.score * _evenness(road.middle))
    lanes = [road.middle for road in roads if road is not best]
    if layer.painted and (whole := both_lanes(layer, best.middle, lanes)):
        with suppress(NoRoadError):
            best = _road_in(areas(whole, best.middle.points[0])[0], closed, narrowest)
    return best._replace(middle=smooth_middle(best.middle, np.vstack(best.region.rings)))


def _road_in(area: Area, closed: bool | None, narrowest: float) -> FoundRoad:
    region = cut_out(area, MAX_ISLANDS)
    if region is None:
        raise NoRoadError("that is too thin or too speckled to be a road")
    return road_through(region, closed, narrowest)


def road_through(region: Region, closed: bool | None, narrowest: float = 0) -> FoundRoad:
    """The lap or the open road in one region, not yet smoothed."""
    skeleton = Skeleton(region)
    loops = [loop for loop in skeleton.loops() if _is_circuit(loop, region, bool(closed))]
    passable = [loop.middle for loop in loops if 2 * loop.middle.room.min() >= narrowest]
    if passable:
        return _lap(region, passable)
    if loops:
        raise NoRoadError("whose loop has a gap too narrow for a car")
    way = None if closed else skeleton.longest()
    if way is not None:
        way = trim_ends(way)
        if _is_open_road(way, region, closed is False) and 2 * way.room.min() >= narrowest:
            return FoundRoad(region, way)
    islands = len(region.rings) - 1
    furnished = f", only {islands} small obstacle{'s' * (islands > 1)}," if islands else ""
    if closed:
        raise NoRoadError("with no loop in it")
    raise NoRoadError(f"like a room: it has no loop{furnished} and is not shaped like a road")


def _lap(region: Region, loops: list[Middle]) -> FoundRoad:
    """The longest loop, with each other one that can be joined to it."""
    lap, *others = sorted(loops, key=lambda middle: -middle.length)
    branches = crosses = False
    for other in others:
        lap, at_crossroads = joined(lap, other, region) or (lap, False)
        crosses |= at_crossroads
        branches |= not at_crossroads
    return FoundRoad(region, lap, branches, crosses)


def _is_circuit(loop: Loop, region: Region, insisted: bool) -> bool:
    """Whether the loop goes round an infield, and not just round a pillar in a room."""
    widths = loop.infield / loop.middle.width()
    covered = loop.middle.swept / region.pixels
    if insisted:
        return widths >= 0.25
    return covered >= 0.8 or (widths >= 1 and covered >= 0.4) or (widths >= 2.5 and covered >= 0.15)


def _is_open_road(way: Middle, region: Region, insisted: bool) -> bool:
    """The less even its width, the longer it must be."""
    if way.length == 0:
        return False
    widths, evenness = way.length / way.width(), _evenness(way)
    if insisted:
        return widths >= 2
    long_enough = widths >= np.interp(evenness, [0.3, 0.5, 0.85], [30, 12, 4], left=np.inf)
    return bool(long_enough) and way.swept >= 0.6 * region.pixels


def _evenness(middle: Middle) -> float:
    return middle.width(0.1) / middle.width(0.9)
