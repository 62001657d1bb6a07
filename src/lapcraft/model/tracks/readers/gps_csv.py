"""A logger's latitudes and longitudes in delimited text."""

from dataclasses import replace

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.tables import Name, Table
from lapcraft.model.tracks.gps import local_frame, track_from_degrees
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.centre_line_csv import AXES
from lapcraft.model.tracks.track import Floats, Track

_RECEIVER = "gps gnss pos position field vbox dd decimal n s e w"
NAMES = (Name("lon lng long longitude", _RECEIVER), Name("lat latitude", _RECEIVER))
_ACCELERATIONS = ("g", "m/s2", "m/s^2", "m/s²", "m/s/s")
"""The units of a `lat` and a `long` that are lateral and longitudinal."""
_SIGNS = {"N": 1, "E": 1, "S": -1, "W": -1}


def fits(table: Table) -> bool:
    if not all(_columns(table, name) for name in NAMES):
        return False
    plane = [_columns(table, AXES[axis]) for axis in "xy"]
    if not all(plane):
        return True
    # An x and a y are the better positions, unless they are an accelerometer's.
    try:
        degrees = line_in(table)
        part = table.with_numbers_in(columns := [found[0] for found in plane])
        across = max(np.ptp(part.numbers(column, "x or y")) for column in columns)
    except InputError:
        return False
    low, high = np.percentile(degrees[degrees.any(axis=1) | ~degrees.any()], [5, 95], axis=0)
    return bool(across < (local_frame(np.array([low, high])).scale * (high - low)).max() / 4)


def read(table: Table, options: TrackOptions) -> Track:
    return track_from_degrees(table.path.stem, line_in(table), options, table.path)


def line_in(table: Table) -> Floats:
    """(n, 2) longitudes and latitudes. Rows that hold only other channels are passed over."""
    longitude, latitude = columns = [_columns(table, name)[0] for name in NAMES]
    return degrees_in(table.with_numbers_in(columns), longitude, latitude)


def degrees_in(table: Table, longitude: int, latitude: int) -> Floats:
    return np.column_stack(
        [_degrees(table, longitude, "the longitude"), _degrees(table, latitude, "the latitude")]
    )


def _columns(table: Table, name: Name) -> list[int]:
    """Those that may hold a coordinate: the fully named first, and then the fullest."""
    headings = table.headings or ()
    found = [i for i, h in enumerate(headings) if h.means(name) and h.unit not in _ACCELERATIONS]
    return sorted(
        found, key=lambda i: ("itude" not in headings[i].text.lower(), table.cells(i).count(""))
    )


def _degrees(table: Table, column: int, what: str) -> Floats:
    """A hemisphere may end each cell, or have the next column."""
    letters = [cell[-1:].upper() for cell in table.cells(column)]
    if set(letters) <= _SIGNS.keys():
        rows = [[*row[:column], row[column][:-1].strip(), *row[column + 1 :]] for row in table.rows]
        table = replace(table, rows=rows)
    elif column + 1 < table.width:
        letters = [cell.upper() for cell in table.cells(column + 1)]
    values = table.numbers(column, what, "degrees, such as 50.3356")
    if set(letters) <= _SIGNS.keys():
        values = np.abs(values) * [_SIGNS[letter] for letter in letters]
    return np.degrees(values) if table.unit(column) in ("rad", "radians") else values
