"""The road between two walls that run side by side all the way, even where it crosses itself."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.tracks.centre_line import track_from_line
from lapcraft.model.tracks.geometry import bends, directions, length_of, norm
from lapcraft.model.tracks.measure import measured_route
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.smoothing import blurred, distinct, resampled
from lapcraft.model.tracks.track import Floats, Track, Wall

_STEPS_PER_WIDTH = 5
_PROBES = 64
_LONGEST_TRIED = 3
_WIDEST = 2.0
"""Walls are a pair if nine tenths of the road is under this many times its narrowest quarter."""
_FEWEST_WIDTHS = 10


def middle_of_pair(walls: Sequence[Floats]) -> tuple[Floats, Floats, bool] | None:
    """The line between the closest two long walls, half the gap along it, and whether it loops."""
    longest = sorted(walls, key=lambda wall: -length_of(wall, closed=False))[:_LONGEST_TRIED]
    middles = filter(None, map(_middle, combinations(longest, 2)))
    return min(middles, key=lambda middle: float(np.median(middle[1])), default=None)


def _middle(pair: tuple[Floats, Floats]) -> tuple[Floats, Floats, bool] | None:
    from scipy.spatial import KDTree

    closed, other_closed = (np.array_equal(wall[0], wall[-1]) for wall in pair)
    long, short = map(shapely.LineString, pair)
    probes = short.interpolate(np.linspace(0, 1, _PROBES), normalized=True)
    width = float(np.median(shapely.distance(probes, long)))
    alike = closed == other_closed and short.length > long.length / 2
    if not alike or not 0 < width < short.length / _FEWEST_WIDTHS:
        return None
    one, other = (resampled(wall, False, width / _STEPS_PER_WIDTH) for wall in pair)
    gaps, beside = KDTree(other).query(one)
    if np.sign(np.diff(beside)).sum() < 0:
        other, beside = other[::-1], len(other) - 1 - beside
    if closed:  # Begin where the walls are their usual distance apart, and so not at a crossing.
        first = int(blurred(np.abs(gaps - width)[:, None], True, 10).argmin())
        one, other = _begun_at(one, first), _begun_at(other, beside[first])
    here, there = _rungs(one, other)
    if not closed:  # Where one wall runs on alone, there is no road.
        both = (here > 0) & (here < len(one) - 1) & (there > 0) & (there < len(other) - 1)
        here, there = here[both], there[both]
    spans = norm(one[here] - other[there])
    if len(spans) < len(one) or np.percentile(spans, 90) > _WIDEST * np.percentile(spans, 25):
        return None
    rows = np.column_stack([(one[here] + other[there]) / 2, spans / 2])[:-1]
    rows = blurred(resampled(rows, closed, width / _STEPS_PER_WIDTH), closed, 1.5)
    return rows[:, :2], rows[:, 2], closed


def _begun_at(loop: Floats, first: int) -> Floats:
    return np.vstack([loop[first:-1], loop[: first + 1]])


def _rungs(one: Floats, other: Floats) -> NDArray[np.intp]:
    """(2, n) indices across from each other, by always moving the end that shortens the rung."""
    a, b = (one @ [1, 1j]).tolist(), (other @ [1, 1j]).tolist()
    i = j = 0
    rungs = [(i, j)]
    while i + j < len(a) + len(b) - 2:
        if j == len(b) - 1 or (i < len(a) - 1 and abs(a[i + 1] - b[j]) <= abs(a[i] - b[j + 1])):
            i += 1
        else:
            j += 1
        rungs.append((i, j))
    return np.array(rungs).T


def self_crossings(path: Floats) -> shapely.Geometry:
    """The points at which a polyline crosses itself."""
    parts = shapely.get_parts(shapely.node(shapely.LineString(path)))
    starts = shapely.get_coordinates(shapely.get_point(parts, 0))
    places, counts = np.unique(starts, axis=0, return_counts=True)
    return shapely.MultiPoint(places[counts > 1])


def parted_at_crossings(
    walls: Sequence[Floats], path: Floats
) -> tuple[Sequence[Floats], list[Floats]]:
    """The walls without the pieces that lie across the path where it crosses itself; and those."""
    line = shapely.LineString(path)
    drawn = shapely.MultiLineString(list(walls))
    if line.is_simple or not line.intersects(drawn):
        return walls, []
    crossings = self_crossings(path)
    pieces = shapely.get_parts(shapely.line_merge(shapely.node(drawn)))
    # Such a piece is a side of the diamond that the four walls make round the crossing.
    ends = [shapely.distance(shapely.get_point(pieces, end), crossings) for end in (0, -1)]
    sizes = shapely.length(pieces)
    chords = shapely.distance(shapely.get_point(pieces, 0), shapely.get_point(pieces, -1))
    across = (np.maximum(*ends) < 2 * sizes) & (sizes < 1.5 * chords)
    across &= shapely.intersects(line, pieces)
    if not across.any():
        return walls, []
    kept, cut = ([shapely.get_coordinates(p) for p in pieces[each]] for each in (~across, across))
    return kept, cut


def with_crossings(
    track: Track,
    across: Sequence[Floats],
    heights: Sequence[Floats],
    options: TrackOptions,
    source: object,
) -> Track:
    """The track with a bridge wherever these pieces of wall lie across it, or a crossroads.

    On a bridge, each piece is a wall only for the pass that it runs along. `heights` are lines of
    x, y and height in metres, such as the walls; with none, the later pass is on top.
    """
    route, width_m = track.route, track.route.median_width_m
    sides_m = np.column_stack([route.left_m, route.right_m]).clip(max=0.6 * width_m)
    heights_m = _beside(heights, route.points, route.closed, width_m) if heights else None
    told = TrackOptions(closed=route.closed, crossing=options.crossing)
    built = track_from_line(track.name, route.points, sides_m, told, source, heights_m)
    levels = built.route.levels_at(route.distances_m[: len(route.points)])
    walls, places = list(track.walls), shapely.points(route.points)
    for piece in across:
        near = shapely.dwithin(shapely.LineString(piece), places, 1.5 * width_m)
        if len(set(levels[near])) > 1:
            level = _beside([np.column_stack([route.points, levels])], piece, False, width_m)
            walls.append(Wall(piece, round(float(np.median(level)))))
    return replace(
        track,
        walls=tuple(walls),
        route=measured_route(route.points, route.closed, walls, levels),
        guesses=(*track.guesses, *(guess for guess in built.guesses if "--crossing" in guess)),
    )


def _beside(lines: Sequence[Floats], points: Floats, closed: bool, width_m: float) -> Floats:
    """At each point of a line, the third column of the nearest of `lines` that runs its way."""
    from scipy.spatial import KDTree

    def states(line: Floats, closed: bool) -> Floats:
        return np.hstack([line, 4 * width_m * directions(2 * bends(line, closed)[0])])

    even = [resampled(line, False, width_m / 4) for line in lines if len(distinct(line, False)) > 1]
    tree = KDTree(np.vstack([states(line[:, :2], False) for line in even]))
    return np.asarray(np.vstack(even)[tree.query(states(points, closed))[1], 2])
