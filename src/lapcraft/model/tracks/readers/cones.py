"""Formula Student cones, in any order: blue on the left, yellow on the right."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import shapely

from lapcraft.io.errors import InputError
from lapcraft.io.tables import Name, Table
from lapcraft.model.tracks.edges import find_gates, line_through, passed_share
from lapcraft.model.tracks.geometry import cross, norm
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.placing import start_near
from lapcraft.model.tracks.readers.centre_line_csv import AXES
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.track import Floats, Frame, Track

MAX_CONES = 20_000
NAMES = (Name("tag colour color type", "cone"),)

_TAGS = {
    "blue": "blue",
    "yellow": "yellow",
    "bigorange": "big_orange",
    "orangebig": "big_orange",
    "largeorange": "big_orange",
    "orangelarge": "big_orange",
    "carstart": "car_start",
    **dict.fromkeys(("orange", "smallorange", "orangesmall", "midpoint"), "other"),
}
_LEAST_PASSED = 0.7
_RULE_WIDTH_M = 3.0
"""The narrowest road that Formula Student allows."""


def fits(table: Table) -> bool:
    return _tag_column(table) is not None


def read(table: Table, options: TrackOptions) -> Track:
    path = table.path
    cones, warnings = _cones(table)
    left, right = cones["blue"], cones["yellow"]
    if min(len(left), len(right)) < 2 or len(left) + len(right) > MAX_CONES:
        raise InputError(
            f"{path}: has {len(left):,} blue and {len(right):,} yellow cones; expected at least 2 "
            f"of each, and {MAX_CONES:,} at most. Mark the left edge blue and the right yellow."
            + "".join(f"\n{warning}" for warning in warnings)
        )
    line, room, closed, missed = _road(left, right, path)
    if len(cones["big_orange"]):
        left, right = _with_gate_cones(left, right, cones["big_orange"], line, room, closed)
        line, room, closed, missed = _road(left, right, path)
    if missed:
        warnings.append(f"{missed} of the cones are not beside the road that was found.")
    width = float(np.median(room.sum(axis=1)))
    start, guesses = _start(cones, line, width, closed)
    if not closed:
        line, room = _led_in(line, room, start, width)
        if options.closed is None:
            guesses.append(
                "The cones do not come round; guessed an open road. Pass --closed if not."
            )
    spacing = float(norm(np.diff(line, axis=0)).sum()) / len(left)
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
    return replace(track, guesses=(*guesses, *track.guesses), warnings=(*warnings, *track.warnings))


def _tag(cell: str) -> str | None:
    return _TAGS.get(re.sub(r"cones?|[\W_]", "", unicodedata.normalize("NFKC", cell).lower()))


def _tag_column(table: Table) -> int | None:
    for column in range(table.width):
        cells = set(table.cells(column))
        if len(cells) <= 100:
            tags = set(map(_tag, cells))
            named = table.headings and table.headings[column].means(NAMES[0])
            first = column == 0 and (named or not table.headings)
            if {"blue", "yellow"} <= tags or (first and tags & {"blue", "yellow"}):
                return column
    return None


def _cones(table: Table) -> tuple[dict[str, Floats], list[str]]:
    """The places of each kind of cone, each once."""
    column = _tag_column(table) or 0
    if table.headings:
        x, y = table.find(AXES["x"]), table.find(AXES["y"])
    else:
        x, y = (1, 2) if column == 0 else (0, 1) if column in (2, 3) else (column + 1, column + 2)
    if x is None or y is None or y >= table.width:
        raise InputError(f'{table.path}: lists cones, but no x and y. Head the columns "tag,x,y".')
    points = np.column_stack([table.lengths_m(x, "x"), table.lengths_m(y, "y")])
    for row in np.flatnonzero(np.abs(points).max(axis=1) > 1e9)[:1]:
        axis = int(np.abs(points[row]).argmax())
        raise table.refuse(int(row), (x, y)[axis], "xy"[axis], "metres", "Fix that cell.")
    tags = np.array([_tag(cell) or "" for cell in table.cells(column)])
    unknown = np.flatnonzero(tags == "")
    warnings = [
        f"Left out {len(unknown)} of the rows for an unknown tag, such as "
        f'"{table.rows[row][column][:30]}" on line {table.lines[row]}.'
        for row in unknown[:1]
    ]
    cones = {}
    for tag in set(_TAGS.values()):
        places = points[tags == tag]
        cones[tag] = places[np.sort(np.unique(places, axis=0, return_index=True)[1])]
    return cones, warnings


def _road(left: Floats, right: Floats, source: object) -> tuple[Floats, Floats, bool, int]:
    """The line, its room, whether it is closed, and how many cones it does not pass."""
    left, right = np.unique(left, axis=0), np.unique(right, axis=0)  # Whatever the rows' order.
    gates, closed = find_gates(left, right)
    share = passed_share(gates, left, right)
    ends = left[gates[:, 0]], right[gates[:, 1]]
    if len(gates) < 2 or share < _LEAST_PASSED or not np.percentile(norm(ends[0] - ends[1]), 25):
        raise InputError(
            f"{source}: no road with blue on its left and yellow on its right passes more than "
            f"{share:.0%} of the {len(left) + len(right)} cones. Check their colours and places."
        )
    line, room = line_through(*ends, closed)
    far = shapely.distance(shapely.points(np.vstack([left, right])), shapely.LineString(line))
    return line, room, closed, int((far > 1.5 * np.median(norm(ends[0] - ends[1]))).sum())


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
    else:
        start, where = line[norm(line - cones["blue"][0]).argmin()], "at the first blue cone"
    return start, [f"{why}; guessed a start {where}. Pass --start X,Y to choose."]


def _led_in(line: Floats, room: Floats, start: Floats, width: float) -> tuple[Floats, Floats]:
    """An open road from its start, which may lie short of the first cones or beyond them."""
    ahead = (line[1] - line[0]) / norm(line[1] - line[0])
    short = float((line[0] - start) @ ahead)
    if width / 10 < short < 5 * width and abs(cross(ahead, start - line[0])) < width / 2:
        return np.vstack([line[0] - short * ahead, line]), np.vstack([room[0], room])
    first = int(norm(line - start).argmin())
    return (line[first:], room[first:]) if first < len(line) / 2 else (line, room)
