"""SVG: a stroked path is the centre line, or outlines or filled shapes give the road's edges."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.centre_line import check_count, guess_closed, guess_width
from lapcraft.model.tracks.edges import find_gates, line_through
from lapcraft.model.tracks.geometry import cross, length_of, norm, path_of
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.choice import CandidateLine, choose
from lapcraft.model.tracks.readers.svg_areas import area_of, filled_road
from lapcraft.model.tracks.readers.svg_lines import Line, read_drawing
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.smoothing import distinct, resampled, smooth_line
from lapcraft.model.tracks.track import Floats, Frame, Source, Track

_USUAL_LENGTH_M = 4000.0
_USUAL_WIDTH_M = 12.0
_MOST_COMPARED = 12
_NEAR_SHARE = 0.1
_KINK_SHARE = 0.02
"""An outline's loops that hold less than this share of its area are slips of the pen."""
_REMEDY = "Join the road's pieces, or pass --pick with the line to drive along."


class _Road(NamedTuple):
    centre: Floats
    """(n, 2) with y up."""
    room: Floats
    """(n, 2) to the left and the right."""
    closed: bool
    edges: list[Floats]
    """As the file has them."""
    drawn_as: str


def read(path: Path, options: TrackOptions) -> Track:
    lines, shapes = read_drawing(path)
    # A filled shape with no stroke is more often scenery than a road.
    merits = [line.length * (1 if line.stroked else 0.5) for line in lines]
    candidates = [
        CandidateLine(line.names, merit) for line, merit in zip(lines, merits, strict=True)
    ]
    index, guesses = choose(candidates, options.pick, path)
    line = lines[index]
    others = sorted(lines[:index] + lines[index + 1 :], key=lambda other: -other.length)
    others = [] if options.pick else others
    road = _between_edges(line, others[:_MOST_COMPARED])
    road = road or (None if options.pick else _filled(line, shapes, options))
    if road is None:
        track = _along(line, options, path)
        drawn = [path_of(line.points, line.closed), *_leading_on(line, others)]
        source = Source("points", _REMEDY, tuple(map(track.frame.from_file, drawn)))
    else:
        track = _outlined(road, options, path)
        edges = tuple(map(track.frame.from_file, road.edges))
        source = Source("paint", _REMEDY, edges, scenery=road.closed)
        guesses = [
            f"Guessed that {road.drawn_as}. Pass --pick "
            f"{index + 1} to drive along one of them, or another number for another line."
        ]
    order = "Guessed that the lap starts where the path does. Pass --start X,Y to choose."
    way = "Guessed that it is driven as it was drawn. Pass --reverse for the other way."
    return replace(track, guesses=(*guesses, *track.guesses, order, way), source=source)


def _leading_on(line: Line, others: list[Line]) -> list[Floats]:
    """The open lines as thick as this one that start near an end, but too far off to be joined."""
    reach = _NEAR_SHARE * float(np.ptp(line.points, axis=0).max())
    return [
        other.points
        for other in others
        if not (line.closed or other.closed)
        and other.pen[0] == line.pen[0]
        and norm(other.points[[0, -1], None] - line.points[[0, -1]]).min() < reach
    ]


def _along(line: Line, options: TrackOptions, path: Path) -> Track:
    points = line.points * [1, -1]
    if len(points) == 2:
        points = np.linspace(points[0], points[1], 3)
    closed, guesses = options.closed, []
    if closed is None:
        closed = line.closed
        if not closed:
            gap = norm(points[-1] - points[0]) / line.length
            closed = bool(gap < 0.02 or (gap < 0.1 and guess_closed(points, 0.0)[0]))
            shape, flag = ("a circuit", "--open") if closed else ("an open road", "--closed")
            guesses.append(f"The path's ends do not meet; guessed {shape}. Pass {flag} if not.")
    check_count(len(distinct(points, closed)), path)
    length = length_of(points, closed)
    length_m = length * options.scale if options.scale else options.length_m or _USUAL_LENGTH_M
    smooth = smooth_line(points, closed, guess_width(length_m)[0] * length / length_m)
    if options.scale is None and options.length_m is None:
        options = options.model_copy(update={"length_m": _USUAL_LENGTH_M})
        guesses.append(
            f"A drawing has no scale; guessed a length of {_USUAL_LENGTH_M:,.0f} m. "
            "Pass --length-m or --scale to choose another."
        )
    options = options.model_copy(update={"closed": closed})
    frame = Frame.scaled(1, y_down=True)
    track = track_in_frame(path.stem, smooth, None, options, path, frame, fit_width=True)
    return replace(track, guesses=(*guesses, *track.guesses))


def _between_edges(line: Line, others: list[Line]) -> _Road | None:
    """The road beside the line. Of three evenly spaced outlines, the middle one is a marking."""
    fitting = ((other, road) for other in others if (road := _between(line, other)))
    if (first := next(fitting, None)) is None:
        return None
    if (second := next(fitting, None)) is not None:
        for wider in (second[1], _between(first[0], second[0])):
            if wider and 1.7 < np.median(wider.room) / np.median(first[1].room) < 2.3:
                return wider
    return first[1]


def _between(line: Line, other: Line) -> _Road | None:
    """The road between two outlines, if one lies inside the other as a road's do."""
    if not (line.closed and other.closed and other.length > 0.4 * line.length):
        return None
    if min(len(line.points), len(other.points)) < 4:
        return None
    shapes = [shape for each in (line, other) if (shape := _without_kinks(each))]
    if len(shapes) < 2:
        return None
    inner, outer = sorted(shapes, key=lambda shape: shape.area)
    width = 2 * (outer.area - inner.area) / (line.length + other.length)
    if not outer.contains(inner) or width < line.length / 5000:
        return None
    rings = [shapely.get_coordinates(shape.exterior) for shape in shapes]
    edges = [resampled(ring[:-1] * [1, -1], True, width / 2) for ring in rings]
    reach = shapely.distance(shapely.points(edges[0] * [1, -1]), shapes[1].exterior)
    if reach.max() > 3 * width:
        return None
    anticlockwise = shapely.LinearRing(edges[0]).is_ccw
    left, right = edges if anticlockwise == (shapes[0] is inner) else edges[::-1]
    gates, closed = find_gates(left, right)
    if not closed:
        return None
    centre, room = line_through(left[gates[:, 0]], right[gates[:, 1]], closed)
    first = int(norm(centre - line.points[0] * [1, -1]).argmin())
    centre, room = np.roll(centre, -first, axis=0), np.roll(room, -first, axis=0)
    return _Road(centre, room, True, rings, "two outlines are the road's edges")


def _without_kinks(line: Line) -> shapely.Polygon | None:
    """The outline, the same way round, unless it crosses itself in earnest."""
    drawn = shapely.Polygon(line.points)
    if drawn.is_valid:
        return drawn
    whole = area_of([line])
    main = max(shapely.get_parts(whole), key=shapely.area, default=None)
    if main is None or main.area <= (1 - _KINK_SHARE) * whole.area:
        return None
    backwards = cross(line.points, np.roll(line.points, -1, axis=0)).sum() < 0
    return shapely.orient_polygons(shapely.Polygon(main.exterior), exterior_cw=bool(backwards))


def _filled(line: Line, shapes: list[list[Line]], options: TrackOptions) -> _Road | None:
    if (found := filled_road(line, shapes, bool(options.closed))) is None:
        return None
    middle, edges = found
    room = np.column_stack([middle.room] * 2)
    drawn_as = "the shapes' outlines are the road's edges"
    return _Road(middle.points * [1, -1], room, middle.closed, edges, drawn_as)


def _outlined(road: _Road, options: TrackOptions, path: Path) -> Track:
    centre, room = road.centre, road.room
    if road.closed and options.closed is False:
        raise InputError(f"{path}: its outlines make a circuit. Leave --open out, or add --pick.")
    guesses = []
    if options.scale is None and options.length_m is None:
        scale = (options.width_m or _USUAL_WIDTH_M) / float(np.median(room.sum(axis=1)))
        if options.width_m is None:
            guesses.append(
                f"A drawing has no scale; guessed a road {_USUAL_WIDTH_M:g} m wide. "
                "Pass --width-m, --length-m or --scale to choose another size."
            )
        options = options.model_copy(update={"scale": scale})
    options = options.model_copy(update={"closed": road.closed or bool(options.closed)})
    track = track_in_frame(path.stem, centre, room, options, path, Frame.scaled(1, y_down=True))
    return replace(track, guesses=(*guesses, *track.guesses))
