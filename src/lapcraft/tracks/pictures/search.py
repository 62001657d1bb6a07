"""Which area is the road, or why none is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lapcraft.tracks.pictures.lines import Middle, smooth_middle, trim_ends
from lapcraft.tracks.pictures.regions import Area, Layer, Region, areas, cut_out
from lapcraft.tracks.pictures.skeleton import Loop, Skeleton
from lapcraft.tracks.track import Floats

MAX_ISLANDS = 2000
_CIRCUIT_BONUS = 3.0
_SMALLEST_SHARE = 0.25
"""Of the largest area's extent. What is smaller is lettering or furniture."""


class Found(NamedTuple):
    region: Region
    middle: Middle
    left_out: float = 0.0
    """The length of the longest other loop that the route does not take."""

    @property
    def score(self) -> float:
        """Large, evenly wide and closed is most like a road."""
        bonus = _CIRCUIT_BONUS if self.middle.closed else 1.0
        return min(self.middle.swept, self.region.pixels) * _evenness(self.middle) ** 2 * bonus


class NoRoadError(Exception):
    """Says what was found instead, in words that can follow "found"."""


def find_road(
    layers: Sequence[Layer], closed: bool | None, at: Floats | None = None, narrowest: float = 0
) -> Found:
    """The best road in any layer, or the one at `at`. It is nowhere below `narrowest` pixels.

    `closed` insists on a loop or on a road with two ends, and accepts a less likely one.
    """
    candidates = [area for layer in layers for area in areas(layer, at)]
    if not candidates:
        raise NoRoadError("a wall there" if at is not None else "no area enclosed by walls")
    smallest = _SMALLEST_SHARE * max(area.extent for area in candidates)
    best: Found | None = None
    reasons = []
    for area in sorted(candidates, key=lambda area: -area.pixels):
        if area.extent < smallest or (best and best.score >= _CIRCUIT_BONUS * area.pixels):
            continue
        try:
            found = _road_in(area, closed, narrowest)
        except NoRoadError as reason:
            reasons.append(f"a {area.layer.name} area {reason}")
            continue
        best = found if best is None or found.score > best.score else best
    if best is None:
        raise NoRoadError(reasons[0])
    return best._replace(middle=smooth_middle(best.middle))


def _road_in(area: Area, closed: bool | None, narrowest: float) -> Found:
    region = cut_out(area, MAX_ISLANDS)
    if region is None:
        raise NoRoadError("that is too thin or too speckled to be a road")
    skeleton = Skeleton(region)
    loops = [loop for loop in skeleton.loops() if _is_circuit(loop, region, bool(closed))]
    passable = [loop.middle for loop in loops if 2 * loop.middle.room.min() >= narrowest]
    if passable:
        longest, *others = sorted(passable, key=lambda middle: -middle.length)
        return Found(region, longest, max((other.length for other in others), default=0.0))
    if loops:
        raise NoRoadError("whose loop has a gap too narrow for any car")
    way = None if closed else skeleton.longest()
    if way is not None:
        way = trim_ends(way)
        if _is_open_road(way, region, closed is False) and 2 * way.room.min() >= narrowest:
            return Found(region, way)
    islands = len(region.rings) - 1
    furnished = f", only {islands} small obstacle{'s' * (islands > 1)}," if islands else ""
    if closed:
        raise NoRoadError("with no loop in it")
    raise NoRoadError(f"like a room: it has no loop{furnished} and is not shaped like a road")


def _is_circuit(loop: Loop, region: Region, insisted: bool) -> bool:
    """Whether the loop goes round an infield, and not just round a pillar in a room."""
    widths = loop.infield / loop.middle.width()
    covered = loop.middle.swept / region.pixels
    if insisted:
        return widths >= 0.25
    return covered >= 0.8 or (widths >= 1 and covered >= 0.4) or (widths >= 4 and covered >= 0.15)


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
