"""From the places of each kind of cone to a Track: blue is on the left, and yellow on the right."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.cones.search import find_edges
from lapcraft.model.tracks.cones.skidpad import skidpad
from lapcraft.model.tracks.edges import find_gates, line_through, room_beside
from lapcraft.model.tracks.geometry import cross, length_of, norm, place
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.placing import start_near
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.track import Floats, Frame, Source, Track

MAX_CONES = 20_000

_TAGS = {
    "blue": "blue",
    "yellow": "yellow",
    **dict.fromkeys(("bigorange", "orangebig", "largeorange", "orangelarge"), "big_orange"),
    "carstart": "car_start",
    **dict.fromkeys(("unknown", "unknowncolor", "unknowncolour"), "unknown"),
    **dict.fromkeys(("orange", "smallorange", "orangesmall", "midpoint", "timekeeping"), "other"),
}
_LEAST_PASSED = 0.7
_LEAST_GAIN = 0.4
"""For each cone. The best way through cones that are strewn at random gains far less."""
_PINCHED = 0.55
"""A cone that narrows the road to this share of its usual width may be false."""
_RULE_WIDTH_M = 3.0
"""The narrowest road that Formula Student allows."""
_REMEDY = "Check the cones' colours and places, or pass --closed or --open to take it as it is."


class _Road(NamedTuple):
    line: Floats
    room: Floats
    """(n, 2) to the left and the right."""
    closed: bool
    cones: Floats
    """Those in its edges."""
    guesses: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    begins_at_start: bool = False
    is_sound: bool = False
    """Whether it passes every cone by its colour, and none pinches it."""


def tag_of(text: str) -> str | None:
    """The kind of cone that a colour or class names."""
    return _TAGS.get(re.sub(r"cones?|[\W_]", "", unicodedata.normalize("NFKC", text).lower()))


def tracks_from_cones(
    points: Floats,
    tags: list[str],
    options: TrackOptions,
    path: Path,
    *,
    guesses: tuple[str, ...] = (),
    warnings: tuple[str, ...] = (),
) -> Iterator[Track]:
    """Each reading of the cones, the likeliest first. `tags` are those that `tag_of` gives."""
    cones = {tag: _once(points[np.array(tags, str) == tag]) for tag in set(_TAGS.values())}
    blue, yellow, unknown = cones["blue"], cones["yellow"], cones["unknown"]
    every = _once(np.vstack([blue, yellow, unknown]))
    if not 6 <= len(every) <= MAX_CONES and not (len(blue) > 1 and 1 < len(yellow) < 6):
        raise InputError(
            f"{path}: has {len(blue):,} blue, {len(yellow):,} yellow and {len(unknown):,} other "
            f"cones; expected at least 2 of each colour, or 6 in all, and {MAX_CONES:,} at most. "
            "Mark the left edge blue and the right yellow." + "".join(f"\n{w}" for w in warnings)
        )
    roads = _roads(cones, every)
    if not roads:
        raise InputError(
            f"{path}: no road with a row of cones on each side passes most of the {len(every):,} "
            "cones. Check their places, and mark the left edge blue and the right yellow."
            + "".join(f"\n{note}" for note in (*guesses, *warnings))
        )
    for road in roads:
        track = _track(road, cones, options, path)
        source = Source("cones", _REMEDY, points=track.frame.from_file(every), needed=_LEAST_PASSED)
        yield replace(
            track,
            guesses=(*guesses, *road.guesses, *track.guesses),
            warnings=(*warnings, *road.warnings, *track.warnings),
            source=source,
        )


def _once(points: Floats) -> Floats:
    return points[np.sort(np.unique(points, axis=0, return_index=True)[1])]


def _roads(cones: dict[str, Floats], every: Floats) -> list[_Road]:
    if pad := skidpad(every, cones["blue"], next(iter(cones["car_start"]), None)):
        guess = (
            "The cones are a skidpad; guessed a figure of eight from its middle, once round each "
            "ring. Pass --start X,Y to start elsewhere."
        )
        return [_Road(*pad, True, every, (guess,), begins_at_start=True)]
    plain = _by_colour(cones, walk=False)
    if plain and plain.closed and plain.is_sound and not len(cones["unknown"]):
        return [plain]
    searched = _by_search(cones, every)
    is_whole = searched and len(searched.cones) >= 0.9 * len(every)
    coloured = plain if is_whole else _by_colour(cones, walk=True)
    if coloured is None or searched is None:
        return [road for road in (coloured, searched) if road]
    # The search may leave out false cones, but neither a stretch of road nor a circuit's closure.
    mends = (searched.warnings or len(cones["unknown"]) or searched.closed > coloured.closed) and (
        searched.closed >= coloured.closed and len(searched.cones) > 0.85 * len(coloured.cones)
    )
    return [searched, coloured] if mends else [coloured, searched]


def _by_colour(cones: dict[str, Floats], walk: bool) -> _Road | None:
    left, right = cones["blue"], cones["yellow"]
    road = _between(left, right, walk) if min(len(left), len(right)) > 1 else None
    if road and len(cones["big_orange"]):
        return (
            _between(*_with_gate_cones(left, right, cones["big_orange"], *road[:3]), walk) or road
        )
    return road


def _between(left: Floats, right: Floats, walk: bool) -> _Road | None:
    left, right = np.unique(left, axis=0), np.unique(right, axis=0)  # Whatever the rows' order.
    gates, closed = find_gates(left, right, walk=walk)
    ends, every = (left[gates[:, 0]], right[gates[:, 1]]), np.vstack([left, right])
    passed, spans = _once(np.vstack(ends)), norm(ends[0] - ends[1])
    if len(gates) < 2 or len(passed) < _LEAST_PASSED * len(every) or not np.percentile(spans, 25):
        return None
    line, room = line_through(*ends, closed)
    missed = _beyond(every, line, 1.5 * np.median(spans))
    widths = np.r_[
        tuple(room_beside(*pair, np.arange(len(gates)), closed) for pair in (ends, ends[::-1]))
    ]
    strays = _beyond(every, passed, np.median(spans) / 8)
    is_sound = not len(strays) and widths.min() > _PINCHED * np.median(widths)
    warnings = _about(missed, "are not beside the road")
    return _Road(line, room, closed, passed, warnings=warnings, is_sound=bool(is_sound))


def _by_search(cones: dict[str, Floats], every: Floats) -> _Road | None:
    """The big orange cones may stand in the edges too."""
    points = np.unique(np.vstack([every, cones["big_orange"]]), axis=0)
    blue, yellow, counted = (
        np.isin(points @ [1, 1j], each @ [1, 1j])
        for each in (cones["blue"], cones["yellow"], every)
    )
    has_colours = blue.any() and yellow.any()
    colours = np.where(has_colours & (blue != yellow), yellow, -1)
    edges = find_edges(points, colours)
    if edges is None or edges.gain < _LEAST_GAIN * len(every):
        return None
    left, right = points[edges.gates[:, 0]], points[edges.gates[:, 1]]
    guesses: tuple[str, ...] = ()
    if not has_colours:
        guesses = (
            "The cones have no colours; guessed the edges from their places, and the direction. "
            "Pass --reverse to drive the other way.",
        )
        if _is_backwards(left, right, edges.closed, cones["car_start"]):
            left, right = right[::-1], left[::-1]
    used = np.isin(np.arange(len(points)), edges.gates)
    wrong = np.unique(edges.gates[colours[edges.gates] == [1, 0]])
    strays = _beyond(points[counted & ~used], points[used], np.median(norm(left - right)) / 8)
    warnings = _about(strays, "stand in neither edge, and were left out")
    warnings += _about(points[wrong], "have the other edge's colour")
    line, room = line_through(left, right, edges.closed)
    return _Road(line, room, edges.closed, points[used], guesses, warnings)


def _beyond(cones: Floats, others: Floats, reach: float) -> Floats:
    from scipy.spatial import KDTree

    return np.asarray(cones[KDTree(others).query(cones)[0] > reach])


def _about(cones: Floats, words: str) -> tuple[str, ...]:
    return tuple(f"{len(cones)} of the cones {words}, as at {place(one)}." for one in cones[:1])


def _is_backwards(left: Floats, right: Floats, closed: bool, cars: Floats) -> bool:
    """An open road runs from the start. A circuit runs along +x there, as in a map that a car
    made, or else anticlockwise."""
    middle, start = (left + right) / 2, cars[0] if len(cars) else np.zeros(2)
    if not closed:
        return bool(norm(middle[-1] - start) < norm(middle[0] - start))
    near = norm(middle - start) < np.median(norm(left - right))
    leftward = (left - right)[near].sum(axis=0)
    if abs(leftward[1]) > abs(leftward[0]):
        return bool(leftward[1] < 0)
    return bool(cross(middle, np.roll(middle, -1, axis=0)).sum() < 0)


def _track(road: _Road, cones: dict[str, Floats], options: TrackOptions, path: Path) -> Track:
    line, room, closed = road[:3]
    width = float(np.median(room.sum(axis=1)))
    start, guesses = (line[0], []) if road.begins_at_start else _start(cones, line, width, closed)
    if not closed:
        line, room = _led_in(line, room, start, width)
        if options.closed is None:
            guesses.append(
                "The cones do not come round; guessed an open road. Pass --closed if not."
            )
    spacing = 2 * length_of(line, closed=False) / len(road.cones)
    sized = options.width_m or options.scale or options.length_m
    if not sized and width < min(spacing / 3, _RULE_WIDTH_M / 2):
        guesses.append(
            f"The blue and yellow cones are only {width:.2g} m apart, so they mark a line; "
            f"guessed a road {_RULE_WIDTH_M:g} m wide along it. Pass --width-m to choose another."
        )
        options = options.model_copy(update={"width_m": _RULE_WIDTH_M})
    known = {"closed": closed, "crossing": "flat"} | options.model_dump(exclude_none=True)
    track = track_in_frame(path.stem, line, room, options.model_copy(update=known), path, Frame())
    if options.start is None and track.closed:
        track = start_near(track, track.frame.from_file(start))
    return replace(track, guesses=(*guesses, *track.guesses))


def _with_gate_cones(
    left: Floats, right: Floats, orange: Floats, line: Floats, room: Floats, closed: bool
) -> tuple[Floats, Floats]:
    """The edges with the big orange cones of the start and finish, which stand in them."""
    nearest = np.array([norm(line - cone).argmin() for cone in orange])
    ahead = np.gradient(line, axis=0)[nearest]
    half = np.median(room)
    leftward = cross(ahead, orange - line[nearest]) / norm(ahead) / half
    near = norm(orange - line[nearest]) < (2 if closed else 8) * half
    on_left, on_right = (near & (np.abs(leftward - side) < 0.5) for side in (1, -1))
    return np.vstack([left, orange[on_left]]), np.vstack([right, orange[on_right]])


def _start(
    cones: dict[str, Floats], line: Floats, width: float, closed: bool
) -> tuple[Floats, list[str]]:
    cars, orange = cones["car_start"], cones["big_orange"]
    if len(cars) and (not closed or norm(line - cars[0]).min() < width):
        return cars[0], []
    if not closed:
        return line[0], []
    why = "The car_start is off the circuit" if len(cars) else "The file has no car_start"
    if len(orange) and norm(line - orange.mean(axis=0)).min() < width:
        start, where = orange.mean(axis=0), "between the big orange cones"
    elif len(cones["blue"]):
        start, where = line[norm(line - cones["blue"][0]).argmin()], "at the first blue cone"
    else:
        start, where = line[norm(line).argmin()], "nearest to the origin"
    return start, [f"{why}; guessed a start {where}. Pass --start X,Y to choose."]


def _led_in(line: Floats, room: Floats, start: Floats, width: float) -> tuple[Floats, Floats]:
    """An open road from its start, which may lie short of the first cones or beyond them."""
    ahead = (line[1] - line[0]) / norm(line[1] - line[0])
    short = float((line[0] - start) @ ahead)
    if width / 10 < short < 5 * width and abs(cross(ahead, start - line[0])) < width / 2:
        return np.vstack([line[0] - short * ahead, line]), np.vstack([room[0], room])
    first = int(norm(line - start).argmin())
    return (line[first:], room[first:]) if first < len(line) / 2 else (line, room)
