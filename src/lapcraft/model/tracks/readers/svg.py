"""SVG: a stroked path is the centre line, or two outlines are the road's edges."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.centre_line import check_count, guess_closed, guess_width
from lapcraft.model.tracks.edges import find_gates, line_through
from lapcraft.model.tracks.geometry import length_of, norm
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.choice import CandidateLine, choose
from lapcraft.model.tracks.readers.svg_lines import Line, read_lines
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.smoothing import distinct, resampled, smooth_line
from lapcraft.model.tracks.track import Floats, Frame, Track

_USUAL_LENGTH_M = 4000.0
_USUAL_WIDTH_M = 12.0
_MOST_COMPARED = 12


def read(path: Path, options: TrackOptions) -> Track:
    lines = read_lines(path)
    # A filled shape with no stroke is more often scenery than a road.
    merits = [line.length * (1 if line.stroked else 0.5) for line in lines]
    candidates = [
        CandidateLine(line.names, merit) for line, merit in zip(lines, merits, strict=True)
    ]
    index, guesses = choose(candidates, options.pick, path)
    line = lines[index]
    others = sorted(lines[:index] + lines[index + 1 :], key=lambda other: -other.length)
    partners = [] if options.pick else others[:_MOST_COMPARED]
    road = next(filter(None, (_between(line, other) for other in partners)), None)
    if road is None:
        track = _along(line, options, path)
    else:
        track = _outlined(*road, options, path)
        guesses = [
            "Guessed that two outlines are the road's edges. Pass --pick "
            f"{index + 1} to drive along one of them, or another number for another line."
        ]
    order = "Guessed that the lap starts where the path does. Pass --start X,Y to choose."
    way = "Guessed that it is driven as it was drawn. Pass --reverse for the other way."
    return replace(track, guesses=(*guesses, *track.guesses, order, way))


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


def _between(line: Line, other: Line) -> tuple[Floats, Floats] | None:
    """The line and room between two outlines, if one lies inside the other as a road's do."""
    if not (line.closed and other.closed and other.length > 0.4 * line.length):
        return None
    if min(len(line.points), len(other.points)) < 4:
        return None
    shapes = [shapely.Polygon(each.points) for each in (line, other)]
    if not all(shape.is_valid for shape in shapes):
        return None
    inner, outer = sorted(shapes, key=lambda shape: shape.area)
    width = 2 * (outer.area - inner.area) / (line.length + other.length)
    if not outer.contains(inner) or width < line.length / 5000:
        return None
    edges = [resampled(each.points * [1, -1], True, width / 2) for each in (line, other)]
    reach = shapely.distance(shapely.points(edges[0] * [1, -1]), shapes[1].exterior)
    if reach.max() > 3 * width:
        return None
    anticlockwise = shapely.LinearRing(edges[0]).is_ccw
    left, right = edges if anticlockwise == (shapes[0] is inner) else edges[::-1]
    gates, closed = find_gates(left, right)
    if not closed:
        return None
    centre, room = line_through(left[gates[:, 0]], right[gates[:, 1]], closed)
    first = int(norm(centre - edges[0][0]).argmin())
    return np.roll(centre, -first, axis=0), np.roll(room, -first, axis=0)


def _outlined(centre: Floats, room: Floats, options: TrackOptions, path: Path) -> Track:
    if options.closed is False:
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
    options = options.model_copy(update={"closed": True})
    track = track_in_frame(path.stem, centre, room, options, path, Frame.scaled(1, y_down=True))
    return replace(track, guesses=(*guesses, *track.guesses))
