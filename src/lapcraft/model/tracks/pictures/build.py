"""From a road found in pixels to a Track."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from lapcraft.io.errors import InputError
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.geometry import bends, first_pose, norm, place
from lapcraft.model.tracks.measure import measured_route
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.pictures.junctions import anticlockwise
from lapcraft.model.tracks.pictures.lines import Middle, smooth_edge
from lapcraft.model.tracks.pictures.search import FoundRoad
from lapcraft.model.tracks.pictures.side_roads import barred
from lapcraft.model.tracks.track import Floats, Frame, Route, Source, Track, Wall

_RUN_OFF_STEPS = 3
"""These are left out at each end of an open road, so that a car fits before the end wall."""
_LEAST_USED, _USUALLY_USED = 0.15, 0.7
"""Shares of its area. A lap of a building leaves out corners and side corridors."""
_GRID_STEPS = 15
"""How much road either side of a start should be straight and wide."""


class Landmark(NamedTuple):
    """A place where the file suggests starting."""

    name: str
    pixel: Floats
    way: Floats | None = None
    """(n, 2) pixels along the road in driving order, if the direction is known too."""
    way_from: str = ""
    """The file that gave the direction."""


class Placing(NamedTuple):
    """Where the picture lies among the track's metres."""

    axes: Floats
    """(2, 2) a step to the next column, and a step to the next row."""
    corner: Floats
    """(2,) the top left corner."""
    frame: Frame

    @property
    def pixel_m(self) -> float:
        return float(norm(self.axes[0]))

    def metres(self, pixels: Floats) -> Floats:
        return pixels @ self.axes + self.corner

    def words(self, pixel: Floats) -> str:
        """A pixel in the coordinates that `--start` and `--road` take."""
        return place(self.frame.to_file(self.metres(pixel)))


def driving_line(middle: Middle, closed: bool | None, landmark: Landmark | None) -> Middle:
    """The line from its start: the landmark's way, or else anticlockwise or rightwards."""
    way = None if landmark is None else landmark.way
    if not middle.closed:
        spare = min(_RUN_OFF_STEPS, (len(middle.points) - 2) // 4)
        middle = middle.part(slice(spare, len(middle.points) - spare))
        ends = middle.points[[0, -1]]
        rank = norm(ends - landmark.pixel) if landmark else ends @ [1, -0.5]
        middle = middle.part(slice(None, None, 1 if rank[0] <= rank[1] else -1))
        return middle if way is None else middle.facing(way)
    middle = anticlockwise(middle) if way is None else middle.facing(way)
    first = np.argmin(norm(middle.points - landmark.pixel)) if landmark else _best_grid(middle)
    order = np.roll(np.arange(len(middle.points)), -first)
    if closed is False:
        order = order[: len(order) - min(2 * _RUN_OFF_STEPS, len(order) // 4)]
    return Middle(middle.points[order], middle.room[order], closed is not False)


def beside(middle: Middle, landmark: Landmark | None) -> Landmark | None:
    """The landmark, if it lies on the road at a place with room to start."""
    if landmark is None:
        return None
    gaps = norm(middle.points - landmark.pixel)
    room = middle.room[gaps.argmin()]
    return landmark if gaps.min() <= 1.5 * room and room >= middle.width() / 4 else None


def _best_grid(middle: Middle) -> np.intp:
    turning = np.abs(ndimage.uniform_filter1d(bends(middle.points, True)[1], 3, mode="wrap"))
    cramped = np.maximum(1 - 2 * middle.room / middle.width(), 0)
    cost = ndimage.gaussian_filter1d(turning + 0.3 * cramped, _GRID_STEPS / 2, mode="wrap")
    return np.argmin(cost)


def build_track(
    name: str,
    found: FoundRoad,
    line: Middle,
    landmark: Landmark | None,
    placing: Placing,
    guesses: Sequence[str],
    options: TrackOptions,
    source: object,
) -> Track:
    """The track along `line`, which is the `driving_line` of what was found."""
    region, points = found.region, placing.metres(line.points)
    width_m = line.width() * placing.pixel_m
    if not limits.MIN_WIDTH_M <= width_m <= limits.MAX_WIDTH_M:
        raise InputError(
            f"{source}: at {placing.pixel_m:.3g} m a pixel the road is {width_m:.3g} m wide; "
            f"expected {limits.MIN_WIDTH_M:g} to {limits.MAX_WIDTH_M:g} m. Pass another --scale."
        )
    limits.check_extent(points, source)
    if found.crosses and options.crossing == "bridge":
        raise InputError(f"{source}: a crossing in a picture is always flat. Leave out --crossing.")
    rings, barriers = (
        (region.rings, 0) if options.side_roads else barred(region.rings, found.middle)
    )
    narrow = line.width(0.1)
    walls = tuple(Wall(placing.metres(smooth_edge(ring, narrow))) for ring in rings)
    route = measured_route(points, line.closed, walls)
    start = placing.words(line.points[0])

    notes = []
    if options.road is None:
        notes.append(
            f"Took the {region.layer.name} area through {start} as the road"
            f"{_obstacles(found, len(walls))}. Pass --road X,Y to choose another."
        )
    if not line.closed and options.closed is None:
        notes.append(
            "The road has no loop; guessed an open road. If a line across it is only paint, pass "
            "--closed."
        )
    if barriers:
        notes.append(
            f"Walled off {barriers} side road{'s' * (barriers > 1)} that the route passes. "
            "Pass --side-roads to leave them open."
        )
    if found.crosses:
        notes.append("The road crosses itself; the route goes straight over a flat crossroads.")
    if options.start is None:
        where = (
            f"by {landmark.name}" if landmark else "on a straight" if line.closed else "on an end"
        )
        notes.append(f"The start is {where}, at {start}. Pass --start X,Y to move it.")
    if landmark and landmark.way_from and not options.reverse:
        notes.append(
            f"Took the direction from {landmark.way_from}. Pass --reverse to drive the other way."
        )
    elif line.closed and not options.reverse:
        notes.append("Guessed anticlockwise. Pass --reverse to drive the other way.")
    return Track(
        name,
        walls,
        route,
        (first_pose(route),),
        (*guesses, *notes),
        tuple(_warnings(found, route, placing.frame)),
        placing.frame,
        source=_paint(found, placing),
    )


def _paint(found: FoundRoad, placing: Placing) -> Source:
    """An even sample of the pixels that the road should explain."""
    region, middle, layer = found.region, found.middle, found.region.layer
    remedy = "Mend any gap in the road, or pass --closed, --open or --road X,Y."
    stride = max(int(middle.width() / 3), 1)
    pixels = np.argwhere(region.mask[::stride, ::stride])[:, ::-1] * stride + region.corner + 0.5
    if layer.painted and layer.solid is not None:
        labels = ndimage.label(layer.mask[::stride, ::stride], np.ones((3, 3)))[0]
        pixels, label = (np.argwhere(labels)[:, ::-1] * stride).astype(float), labels[labels > 0]
        if middle.closed:  # Paint that runs all along a thin loop may be a road's other edge.
            gaps = KDTree(middle.points).query(pixels)[0]
            far = np.bincount(label, gaps > middle.length / 30) > 0.1 * np.bincount(label)
            large = np.bincount(label) > 0.3 * len(pixels)
            kept = region.holds(pixels) | (large & ~far)[label]
        else:  # Paint just past an end may be the rest of the road.
            gaps = norm(pixels[:, None] - middle.points[[0, -1]]).min(axis=1)
            kept = np.isin(label, label[gaps < 3 * middle.width()])
        pixels = pixels[kept]
    points = placing.metres(pixels)
    return Source("paint", remedy, points=points, needed=_LEAST_USED, expected=_USUALLY_USED)


def _obstacles(found: FoundRoad, walls: int) -> str:
    """What lies on the road, as the end of a sentence."""
    region = found.region
    obstacles = max(walls - 1 - found.middle.closed - found.crosses, 0)
    words = [f"{obstacles} obstacle{'s' * (obstacles > 1)}"] if obstacles else []
    if region.ignored:
        noun = "marking" if region.layer.painted else "speck"
        words.append(f"{region.ignored} {noun}{'s' * (region.ignored > 1)} ignored")
    return f", with {' and '.join(words)}" if words else ""


def _warnings(found: FoundRoad, route: Route, frame: Frame) -> list[str]:
    warnings = []
    if found.branches:
        warnings.append(
            "The road has more than one loop, and the route takes a long one. To choose, paint a "
            "wall across each way that cars should not take."
        )
    widths_m = route.widths_m
    if widths_m.min() < np.median(widths_m) / 4:
        where = place(frame.to_file(route.points[widths_m.argmin()]))
        warnings.append(f"The road narrows to {widths_m.min():.2g} m at {where}.")
    if found.middle.width() < 6:
        warnings.append(
            f"The road is only {found.middle.width():.0f} pixels wide, so its walls are rough. "
            "Use a larger picture."
        )
    return warnings
