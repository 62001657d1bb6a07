"""A line at the size that the options ask for, with a width that fits it."""

from dataclasses import replace

from lapcraft.model.tracks.centre_line import guess_width, route_from_line, track_from_line
from lapcraft.model.tracks.crossings import find_meetings
from lapcraft.model.tracks.geometry import length_of
from lapcraft.model.tracks.limits import MIN_WIDTH_M
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.road import Road
from lapcraft.model.tracks.smoothing import parted
from lapcraft.model.tracks.track import Floats, Frame, Track
from lapcraft.model.tracks.transform import scaled_frame

_NARROWER = (1, 5 / 6, 2 / 3, 7 / 12)


def track_in_frame(
    name: str,
    points: Floats,
    sides: Floats | None,
    options: TrackOptions,
    source: object,
    frame: Frame,
    *,
    real: bool = False,
    fit_width: bool = False,
    heights: Floats | None = None,
) -> Track:
    """`track_from_line`, after `scale` or `length_m`. `frame` has already been applied.

    `real` says that the line is outdoors, so that a short one is no model. With that or with
    `fit_width`, the line must be evenly spaced, and a road of guessed width is narrowed, or else
    moved, to keep a wall between neighbouring legs.
    """
    factor = options.scale or 1.0
    if options.length_m and (length := length_of(points, closed=False)) > 0:
        factor = options.length_m / length
        route, _ = route_from_line(points * factor, _times(sides, factor), options, source)
        factor *= options.length_m / route.length_m
        options = options.model_copy(update={"closed": route.closed})
    points, sides = points * factor, _times(sides, factor)
    guesses = []
    if sides is None and options.width_m is None and (real or fit_width):
        length_m = length_of(points, bool(options.closed))
        if real and factor == 1:
            usual_m, kind = _outdoor_width(length_m, bool(options.closed))
        else:
            usual_m, kind = guess_width(length_m)
        width_m = _parting_width(points, usual_m, options, source)
        why = f"as for {kind}" if width_m == usual_m else "so that neighbouring legs stay apart"
        if width_m is None:
            moved = parted(points, bool(options.closed), usual_m)
            shrink = length_m / length_of(moved, bool(options.closed)) if options.length_m else 1.0
            if width_m := _parting_width(moved * shrink, usual_m, options, source):
                points, factor = moved * shrink, factor * shrink
                why = "and moved legs that would overlap a little apart"
            else:
                width_m, why = usual_m, f"as for {kind}"
        guesses.append(
            f"The line has no widths; guessed {width_m:g} m, {why}. "
            "Pass --width-m to choose another."
        )
        options = options.model_copy(update={"width_m": width_m})
    track = track_from_line(name, points, sides, options, source, _times(heights, factor))
    return replace(track, guesses=(*guesses, *track.guesses), frame=scaled_frame(frame, factor))


def _times(values: Floats | None, factor: float) -> Floats | None:
    return None if values is None else values * factor


def _outdoor_width(length_m: float, closed: bool) -> tuple[float, str]:
    if length_m >= 1500 or not closed:
        return 12.0, "a full-size circuit"
    return min(8.0, round(length_m / 40, 1)), "a small circuit"


def _parting_width(
    points: Floats, usual_m: float, options: TrackOptions, source: object
) -> float | None:
    """The widest road that does not merge with itself, if there is one."""
    for share in _NARROWER:
        width_m = max(round(usual_m * share, 2), MIN_WIDTH_M)
        trial = options.model_copy(update={"width_m": width_m})
        road = Road(route_from_line(points, None, trial, source)[0])
        if all(meeting.crosses for meeting in find_meetings(road, source)):
            return width_m
    return None
