"""A centre line or racing line in delimited text, with or without widths."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.tables import METRES_PER, Name, Table
from lapcraft.model.tracks.centre_line import guess_width
from lapcraft.model.tracks.limits import MAX_WIDTH_M, MIN_WIDTH_M
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.unnamed_columns import HEADER, LineColumns, guess_columns
from lapcraft.model.tracks.recording import RecordedLine, from_path
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.track import Floats, Frame, Track

_PLACE = "pos position coord coordinate centre center centreline centerline line ref point utm"
_ROOM = "w tr track road width half dist distance to edge side"
_NAMES = {
    "x": Name("x east easting posx xpos cx", _PLACE),
    "y": Name("y north northing posy ypos cy", _PLACE),
    "z": Name("z posz zpos", _PLACE),
    "left": Name("left wl leftwidth widthleft", _ROOM),
    "right": Name("right wr rightwidth widthright", _ROOM),
    "width": Name("width w trackwidth", "tr track road total full"),
    "half": Name("half halfwidth", _ROOM),
}
_CAR = f"{_PLACE} field pose odom world global map local car vehicle ego location translation gt"
_RECORDED = tuple(Name(f"{axis} p{axis} t{axis}", _CAR) for axis in "xyz")
NAMES = (*_NAMES.values(), *_RECORDED)
AXES = {axis: _NAMES[axis] for axis in "xyz"}
WIDTHS = tuple(_NAMES[key] for key in ("left", "right", "width", "half"))
_PIXELS = ("px", "pixels")
_FIX_WIDTH = "Fix that cell, or pass --width-m 12 to use one width throughout."


class TableLine(NamedTuple):
    """A table's line. Lengths are metres, unless the options scale them."""

    rows: Floats
    """(n, 2) points, or (n, 4) with the room to the left and to the right."""
    frame: Frame
    guesses: list[str]


def read(table: Table, options: TrackOptions) -> Track:
    rows, frame, guesses = line_in(table, options)
    found = recorded(rows, options, exact=True)
    sides_m = found.rows[:, 2:] if rows.shape[1] > 2 else None
    path, options = table.path, options.model_copy(update={"closed": found.closed})
    track = track_in_frame(path.stem, found.rows[:, :2], sides_m, options, path, frame)
    unread = _unread(table) if sides_m is None and options.width_m is None else []
    return replace(
        track,
        guesses=(*guesses, *found.guesses, *track.guesses),
        warnings=(*unread, *track.warnings),
        source=found.source(track.frame.scale[0]),
    )


def recorded(rows: Floats, options: TrackOptions, *, exact: bool) -> RecordedLine:
    """One tidy lap of a line's rows."""

    def width_for(length: float) -> float:
        if rows.shape[1] > 2:
            return float(np.median(rows[:, 2:].sum(axis=1)))
        metres = options.length_m / length if options.length_m else options.scale or 1.0
        return (options.width_m or guess_width(length * metres)[0]) / metres

    return from_path(rows, width_for, options.closed, exact=exact)


def line_in(table: Table, options: TrackOptions) -> TableLine:
    table, sized = without_pixels(table, options), bool(options.scale or options.length_m)
    columns, guesses = (_named if table.headings else guess_columns)(table, options)
    if options.width_m is not None:
        columns = LineColumns(columns.x, columns.y)
    _check_units(table, columns)
    points = np.column_stack([table.lengths_m(columns.x, "x"), table.lengths_m(columns.y, "y")])
    frame = Frame()
    if options.axes or columns.y == _axes(table)[2]:
        frame = game_frame(options.axes or "x,z")
    else:
        _check_flat(table, points)
    sides_m, points = _sides(table, columns, sized), frame.from_file(points)
    return TableLine(points if sides_m is None else np.hstack([points, sides_m]), frame, guesses)


def without_pixels(table: Table, options: TrackOptions) -> Table:
    """With pixels as plain units, if the options say how large they are."""
    if not table.headings or not (options.scale or options.length_m):
        return table
    headings = (h._replace(unit=None) if h.unit in _PIXELS else h for h in table.headings)
    return replace(table, headings=tuple(headings))


def game_frame(axes: str) -> Frame:
    return Frame((1.0, -1.0 if "-" in axes else 1.0), axes=("x", axes[-1]), game=True)


def to_text(track: Track) -> str:
    """The route and its widths in the TUM layout. A circuit repeats its first row last.

    A track from a game has two more columns: the route in the game's own coordinates.
    """
    route, header = track.route, HEADER
    columns = [route.points, route.right_m, route.left_m]
    if track.frame.game:
        columns.append(track.frame.to_file(route.points))
        header += "".join(f",game_{axis}" for axis in track.frame.axes)
    rows = np.column_stack(columns).tolist()
    lines = [",".join(map(repr, row)) for row in rows + rows[: route.closed]]
    return "\n".join([f"# {header}", *lines, ""])


def _axes(table: Table) -> list[int | None]:
    """The columns of x, y and z: the line's own, or else those of a car that was recorded."""
    own = [table.find(name) for name in AXES.values()]
    return own if own[0] is not None else [table.find(name) for name in _RECORDED]


def _named(table: Table, options: TrackOptions) -> tuple[LineColumns, list[str]]:
    headings = table.headings or ()
    x, y, z = _axes(table)
    guesses = []
    if z is not None and (options.axes.endswith("z") if options.axes else y is None):
        y = z
        if options.axes is None:
            guesses.append("Guessed that z points up, as in Unity. Pass --axes x,-z if mirrored.")
    if x is None or y is None:
        found = ", ".join(heading.text for heading in headings)[:200]
        raise InputError(
            f"{table.path}: no {'x' if x is None else 'y'} column among: {found}.\n"
            f'Name the columns, as in "{HEADER}"; the widths may be left out.'
        )
    return LineColumns(
        x, y, *(table.find(_NAMES[name]) for name in LineColumns._fields[2:])
    ), guesses


def _check_units(table: Table, columns: LineColumns) -> None:
    units = {column: table.unit(column) for column in columns if column is not None}
    odd = next((unit for unit in units.values() if unit and METRES_PER.get(unit) != 1), None)
    bare = [column for column, unit in units.items() if unit is None]
    if odd and bare and table.headings:
        name = table.headings[bare[0]].text
        raise InputError(
            f'{table.path}: the column "{name}" has no unit, while another is in {odd}. '
            f'Name it "{name} ({odd})" or "{name} (m)".'
        )


def _check_flat(table: Table, points: Floats) -> None:
    """Refuse a game's coordinates in which y is the height."""
    column = _axes(table)[2]
    if column is None or not all(table.cells(column)):
        return
    if np.ptp(table.lengths_m(column, "z")) > 2 * np.ptp(points[:, 1]):
        raise InputError(
            f"{table.path}: z varies far more than y, so y seems to be the height. "
            "Pass --axes x,z if it is, as in Unity, or --axes x,y if it is not."
        )


def _sides(table: Table, columns: LineColumns, sized: bool) -> Floats | None:
    """(n, 2) the room to the left and to the right, if the file gives it."""
    if columns.left is not None and columns.right is not None:
        given = [(columns.left, "the left width", 1.0), (columns.right, "the right width", 1.0)]
    elif columns.left is not None or columns.right is not None:
        has, lacks = ("left", "right") if columns.right is None else ("right", "left")
        raise InputError(
            f"{table.path}: has a {has} width but no {lacks} width.\n"
            f"Add a column w_tr_{lacks}_m, or pass --width-m 12 to use one width throughout."
        )
    elif columns.width is not None:
        given = [(columns.width, "the width", 0.5)] * 2
    elif columns.half is not None:
        given = [(columns.half, "the half-width", 1.0)] * 2
    else:
        return None
    sides = []
    for column, what, share in given:
        side_m = share * table.lengths_m(column, what, _FIX_WIDTH)
        least, most = (1e-9, 1e9) if sized else (MIN_WIDTH_M / 2, MAX_WIDTH_M / 2)
        for row in np.flatnonzero((side_m < least) | (side_m > most))[:1]:
            expected = f"{least / share:g} to {most / share:g} metres"
            raise table.refuse(int(row), column, what, expected, _FIX_WIDTH)
        sides.append(side_m)
    return np.column_stack(sides)


def _unread(table: Table) -> list[str]:
    """A warning if a column that was not understood may hold the widths."""
    hints = re.compile(r"width|left|right|inner|outer|^w[_ ]", re.IGNORECASE)
    names = [f'"{heading.text}"' for heading in table.headings or () if hints.search(heading.text)]
    if not names:
        return []
    return [
        f"Did not read {', '.join(names[:4])}. If the file has widths, name their columns "
        "w_tr_right_m and w_tr_left_m."
    ]
