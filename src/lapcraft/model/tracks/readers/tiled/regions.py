"""The stretches of free ground among solid shapes that could be a road."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import shapely

from lapcraft.model.tracks.readers.tiled.shapes import Shape

_LEAST_INFIELD = 0.05
"""The share of a ring's outline that its largest hole must fill, to be more than an obstacle."""
_EVEN = 0.55
"""A road's mean width is at least this share of its greatest. That of a verge or field is less."""
_FEWEST_WIDTHS = 8
_MOST_REGIONS = 20


class RegionKind(IntEnum):
    """The likeliest first."""

    MARKED = 0
    RING = 1
    LANE = 2
    BETWEEN_LINES = 3
    RING_TO_THE_EDGE = 4
    LANE_TO_THE_EDGE = 5


class RoadRegion(NamedTuple):
    kind: RegionKind
    outlines: list[Shape]


def regions_among(
    shapes: list[Shape], frame: Shape, gap: float, start: Shape | None, road: Shape | None
) -> list[RoadRegion]:
    """The likeliest first. Gaps narrower than `gap` are shut, and a shape that lies round much
    else is only an outline. If there is a point on the `road`, only its region is given."""
    every = np.array([shape for shape in shapes if shape.length], object)
    if not len(every):
        return []
    outer, inner = shapely.STRtree(every).query(every, "contains_properly")
    held = shapely.area(shapely.envelope(every[inner]))
    hollow = np.bincount(outer, held, len(every)) > _LEAST_INFIELD * shapely.area(every)
    hollow &= shapely.area(every) > (16 * gap) ** 2  # A tile's own shapes may overlap.
    every[hollow] = shapely.boundary(every[hollow])
    is_line = shapely.area(every) == 0
    lines = shapely.buffer(every[is_line], gap / 100, cap_style="square", join_style="mitre")
    solid = shapely.union_all([*every[~is_line], *lines])
    frame = shapely.envelope(shapely.GeometryCollection([frame, solid]))
    free = frame.difference(solid).buffer(-gap / 2, join_style="mitre")
    parts = sorted(shapely.get_parts(free), key=lambda part: -part.area)[:_MOST_REGIONS]
    parts = [part.buffer(gap / 2, join_style="mitre") for part in parts if part.area]
    found = regions_of(parts, frame, gap, start, road)
    if is_line.any():
        outlines = [*every[is_line], *shapely.get_rings(_parts(every[~is_line]))]
        found.append(RoadRegion(RegionKind.BETWEEN_LINES, outlines))
    return found


def regions_of(
    areas: list[Shape], frame: Shape, gap: float, start: Shape | None, road: Shape | None
) -> list[RoadRegion]:
    """Those of these separate areas that are shaped like a road."""
    ranked = []
    for area in shapely.get_parts(shapely.simplify(areas, gap / 100)):
        if not area.area or (road and not area.intersects(road)):
            continue
        width = 2 * area.area / area.length
        even = width > _EVEN * 2 * shapely.maximum_inscribed_circle(area, width / 20).length
        infield = max((shapely.Polygon(hole).area for hole in area.interiors), default=0)
        is_ring = infield > _LEAST_INFIELD * shapely.Polygon(area.exterior).area
        is_lane = even and area.length / 2 > _FEWEST_WIDTHS * width
        has_start = bool(start and area.intersects(start))
        if road:
            kind = RegionKind.MARKED
        elif not is_ring and not is_lane:
            continue
        elif area.exterior.intersection(frame.exterior.buffer(gap / 200)).length > gap:
            kind = RegionKind.RING_TO_THE_EDGE if is_ring else RegionKind.LANE_TO_THE_EDGE
        else:
            kind = RegionKind.RING if is_ring else RegionKind.LANE
        region = RoadRegion(kind, list(shapely.get_rings(area)))
        ranked.append(((not has_start, not even, -area.area), region))
    if any(not rank[0] for rank, _ in ranked):
        ranked = [each for each in ranked if not each[0][0]]
    return [region for _, region in sorted(ranked, key=lambda each: each[0])]


def _parts(shapes: Shape) -> Shape:
    return shapely.get_parts(shapely.union_all(shapes))
