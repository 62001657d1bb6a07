"""A centre line or racing line in delimited text, with or without widths."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.tables import METRES_PER, Name, Table
from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.limits import MAX_WIDTH_M, MIN_WIDTH_M
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.track import Floats, Frame, Track

HEADER = "x_m,y_m,w_tr_right_m,w_tr_left_m"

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
NAMES = tuple(_NAMES.values())
AXES = {axis: _NAMES[axis] for axis in "xyz"}
WIDTHS = tuple(_NAMES[key] for key in ("left", "right", "width", "half"))
_PIXELS = ("px", "pixels")
_FIX_WIDTH = "Fix that cell, or pass --width-m 12 to use one width throughout."


class _Columns(NamedTuple):
    x: int
    y: int
    left: int | None = None
    right: int | None = None
    width: int | None = None
    half: int | None = None


def read(table: Table, options: TrackOptions) -> Track:
    sized = options.scale is not None or options.length_m is not None
    if table.headings and sized:
        headings = (h._replace(unit=None) if h.unit in _PIXELS else h for h in table.headings)
        table = replace(table, headings=tuple(headings))
    columns, guesses = _named(table, options) if table.headings else _unnamed(table)
    if options.width_m is not None:
        columns = _Columns(columns.x, columns.y)
    _check_units(table, columns)
    points = np.column_stack([table.lengths_m(columns.x, "x"), table.lengths_m(columns.y, "y")])
    frame = Frame()
    if options.axes or columns.y == table.find(_NAMES["z"]):
        axes = options.axes or "x,z"
        frame = Frame((1.0, -1.0 if "-" in axes else 1.0), axes=("x", axes[-1]), game=True)
    else:
        _check_flat(table, points)
    sides_m = _sides(table, columns, sized)
    path = table.path
    track = track_in_frame(path.stem, frame.from_file(points), sides_m, options, path, frame)
    unread = _unread(table) if sides_m is None and options.width_m is None else []
    return replace(track, guesses=(*guesses, *track.guesses), warnings=(*unread, *track.warnings))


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


def _named(table: Table, options: TrackOptions) -> tuple[_Columns, list[str]]:
    headings = table.headings or ()
    x, y, z = (table.find(name) for name in AXES.values())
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
    return _Columns(x, y, *(table.find(_NAMES[name]) for name in _Columns._fields[2:])), guesses


def _unnamed(table: Table) -> tuple[_Columns, list[str]]:
    """The columns of a file with no header, where its layout leaves little doubt."""
    if table.separator == "," and _looks_split(table):
        raise InputError(
            f"{table.path}: commas seem to be both the separator and the decimal mark. "
            "Separate the cells with semicolons, or use decimal points."
        )
    first = 1 if table.width > 2 and _counts_along(table) else 0
    spare = table.width - first - 2
    if spare == 2:
        columns = _Columns(x=first, y=first + 1, right=first + 2, left=first + 3)
        read_as = "x, y, right width and left width"
    elif spare == 0 or (first and spare > 2):
        columns, read_as = _Columns(first, first + 1), "x and y"
    else:
        raise InputError(
            f"{table.path}: has {table.width} column{'' if table.width == 1 else 's'} and no "
            f'header, so their meaning is unknown.\nAdd a first line such as "{HEADER}" or '
            '"x_m,y_m,width_m".'
        )
    guess = (
        f"The file has no header; read {read_as}, in metres, from column {first + 1} on. "
        "Add a header if that is wrong."
    )
    return columns, [guess]


def _looks_split(table: Table) -> bool:
    """Whether every second column could be the decimals of the one before."""
    if table.width < 4 or table.width % 2:
        return False
    decimals = [cell for row in table.rows for cell in row[1::2]]
    whole = all(cell.lstrip("-").isdecimal() for row in table.rows for cell in row[::2])
    padded = any(re.fullmatch(r"0\d+", cell) for cell in decimals)
    varied = len(set(table.cells(table.width - 1))) >= min(8, len(table.rows))
    return whole and all(map(str.isdecimal, decimals)) and (padded or varied)


def _counts_along(table: Table) -> bool:
    """Whether the first column is a row number, or the distance along the next two."""
    first, *place = (table.numbers(column, f"column {column + 1}") for column in range(3))
    rises = np.diff(first)
    steps = norm(np.diff(np.column_stack(place), axis=0))
    numbered = first[0] in (0, 1) and (rises == 1).all()
    return len(first) > 2 and bool(numbered or np.allclose(rises, steps, rtol=0.05, atol=0))


def _check_units(table: Table, columns: _Columns) -> None:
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
    column = table.find(_NAMES["z"])
    if column is None or not all(table.cells(column)):
        return
    if np.ptp(table.lengths_m(column, "z")) > 2 * np.ptp(points[:, 1]):
        raise InputError(
            f"{table.path}: z varies far more than y, so y seems to be the height. "
            "Pass --axes x,z if it is, as in Unity, or --axes x,y if it is not."
        )


def _sides(table: Table, columns: _Columns, sized: bool) -> Floats | None:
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
