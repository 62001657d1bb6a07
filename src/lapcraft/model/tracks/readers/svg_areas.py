"""A road that an SVG file draws as filled shapes, such as one for each sector.

The shapes are painted into pixels, where the search for a painted road follows them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy.spatial import KDTree
from shapely.geometry.base import BaseGeometry

from lapcraft.model.tracks.geometry import lines, norm, path_of, segments
from lapcraft.model.tracks.pictures.lines import Middle
from lapcraft.model.tracks.pictures.mending import mended_road
from lapcraft.model.tracks.pictures.regions import Layer
from lapcraft.model.tracks.pictures.search import NoRoadError
from lapcraft.model.tracks.readers.svg_lines import Line
from lapcraft.model.tracks.track import Floats

_ROAD_LENGTH, _PIECE_LENGTH = 12.0, 5.0
"""The fewest widths that a road, and its longest piece, are long."""
_PIECE_WIDTHS = (0.3, 2.0)
"""How wide the other pieces are beside it. A square measures half of its true width."""
_SEAM_WIDTHS = 0.25
"""A gap between pieces that is narrower than this is filled."""
_WIDTH_PX = 14
_MOST_PIXELS = 16e6
_MOST_SHAPES = 300
_MOST_CROSSINGS = 1000
_EVEN_ALONE = 0.8
"""One shape that is less even than this is a thin circuit's silhouette, not an open road."""


class FilledRoad(NamedTuple):
    middle: Middle
    """In the drawing's units."""
    outlines: list[Floats]
    """Of all the shapes that were taken for its pieces."""


def filled_road(line: Line, shapes: Sequence[Sequence[Line]], closed: bool) -> FilledRoad | None:
    """The road whose edges these shapes draw, unless `line`, the longest, is the likelier road.

    If the road must be `closed`, a lone strip is the silhouette of a circuit.
    """
    shapes = sorted(shapes, key=lambda shape: -sum(each.length for each in shape))[:_MOST_SHAPES]
    inside = area_of([line] if line.closed else [])
    shapely.prepare(inside)
    holes = [
        each
        for shape in shapes
        for each in shape
        if each.closed
        and each.length > line.length / 10
        and shapely.contains_xy(inside, *each.points.T).mean() > 0.9
    ]
    for offered in [[line, *holes]] * bool(holes), shapes:
        areas = [(area_of(shape), shape[0]) for shape in offered]
        strips = [(area, first) for area, first in areas if _widths_long(area) > _PIECE_LENGTH]
        if strips and (road := _road_of([area for area, _ in areas], *strips[0], line, closed)):
            return road
    return None


def _road_of(
    areas: list[BaseGeometry], own: BaseGeometry, outline: Line, longest: Line, closed: bool
) -> FilledRoad | None:
    """The road made of `own`, which has this outline, and the areas that are about as wide."""
    width, (least, most) = _width(own), _PIECE_WIDTHS
    pieces = [area for area in areas if area.area and least < _width(area) / width < most]
    seam = _SEAM_WIDTHS * width / 2
    whole = shapely.union_all(shapely.buffer(pieces, seam, join_style="mitre"))
    whole = whole.buffer(-seam, join_style="mitre")
    rings = shapely.get_rings(shapely.get_parts(whole))
    silhouette = outline.stroked and whole.area < 1.1 * own.area and not _has_hole(own)
    apart = shapely.distance(own.boundary, shapely.points(longest.points[:9])).min() > width / 100
    shortest = 2.4 * longest.length if apart else 0
    if silhouette or (apart and longest.stroked and longest.closed):
        return None
    if whole.length < shortest or _widths_long(whole) < _ROAD_LENGTH:
        return None
    low, high = np.reshape(whole.bounds, (2, 2)) + width * np.array([[-2], [2]])
    zoom = min(_WIDTH_PX / width, float(np.sqrt(_MOST_PIXELS / np.prod(high - low))))
    mask = _painted(whole, low, high, zoom)
    try:
        # Nothing is solid, so the road goes on over any gap that a start line leaves.
        found = mended_road([Layer("filled", mask, np.zeros_like(mask))], None, None)[0]
    except NoRoadError:
        return None
    # Pixels understate the room, but know it where a gap was bridged.
    points, edges = found.middle.points / zoom + low, shapely.segmentize(rings, width / 10)
    room = KDTree(shapely.get_coordinates(edges)).query(points)[0]
    middle = Middle(points, np.maximum(room, found.middle.room / zoom), found.middle.closed)
    alone = not middle.closed and middle.swept < 1.1 * own.area
    even = middle.width(0.1) >= _EVEN_ALONE * middle.width(0.9)
    if not found.unmistakable or (alone and not even) or 2 * middle.length < shortest:
        return None
    if (alone and closed) or (apart and longest.stroked and not middle.closed):
        return None
    return FilledRoad(_as_drawn(middle, outline), [shapely.get_coordinates(ring) for ring in rings])


def area_of(outlines: Sequence[Line]) -> BaseGeometry:
    """What these outlines enclose. One inside another is a hole, and kinks are mended."""
    rings = [each.points for each in outlines if len(each.points) > 2]
    polygons = [] if not rings or _is_tangled(rings) else [shapely.Polygon(ring) for ring in rings]
    parts = shapely.make_valid(polygons, method="structure", keep_collapsed=False)
    area: BaseGeometry = shapely.Polygon()
    for part in sorted(parts, key=lambda part: -part.area)[:_MOST_SHAPES]:
        area = area - part if (area & part).area > 0.9 * part.area else area | part
    return area


def _is_tangled(rings: list[Floats]) -> bool:
    """Whether they cross too often to be untied quickly, judged from a sample of their steps."""
    steps = lines(np.vstack([segments(path_of(ring, True)) for ring in rings]))
    sample = steps[:: len(steps) // 40 + 1]
    crossings = shapely.STRtree(steps).query(sample, "crosses").shape[1]
    return bool(crossings > 10 and crossings * len(steps) / len(sample) > _MOST_CROSSINGS)


def _width(area: BaseGeometry) -> float:
    return 2 * area.area / area.length


def _widths_long(area: BaseGeometry) -> float:
    return area.length / 2 / _width(area) if area.area else 0.0


def _has_hole(area: BaseGeometry) -> bool:
    return bool(shapely.get_num_interior_rings(shapely.get_parts(area)).any())


def _painted(area: BaseGeometry, low: Floats, high: Floats, zoom: float) -> np.ndarray:
    image = Image.new("1", tuple(np.ceil((high - low) * zoom).astype(int).tolist()))
    pen = ImageDraw.Draw(image)
    # Pillow paints every pixel that an outline touches, which would widen the road by one.
    parts = shapely.get_parts(area.buffer(-0.5 / zoom))
    for part in sorted(parts, key=lambda part: -part.envelope.area):
        for index, ring in enumerate(shapely.get_rings(part)):
            corners = ((shapely.get_coordinates(ring) - low) * zoom).ravel().tolist()
            pen.polygon(corners, fill=index == 0, outline=1)
    return np.array(image)


def _as_drawn(middle: Middle, line: Line) -> Middle:
    """The way that the outline sets off, and round a circuit from where it does."""
    start = shapely.line_interpolate_point(
        shapely.LineString(line.points), np.linspace(0, 0.2, 50), normalized=True
    )
    middle = middle.facing(shapely.get_coordinates(start))
    first = norm(middle.points - line.points[0]).argmin() if middle.closed else 0
    return middle.part(np.roll(np.arange(len(middle.points)), -first))
