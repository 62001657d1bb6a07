"""What the columns of a line with no header hold, judged by how their numbers behave."""

import re
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.tables import Table
from lapcraft.io.tables.numerals import is_number
from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Floats

HEADER = "x_m,y_m,w_tr_right_m,w_tr_left_m"

_MOST_JUDGED = 12
_EPOCH_S = 1e8
"""A column that rises from here is a clock, as no coordinate is so large."""


class LineColumns(NamedTuple):
    x: int
    y: int
    left: int | None = None
    right: int | None = None
    width: int | None = None
    half: int | None = None


def guess_columns(table: Table, options: TrackOptions) -> tuple[LineColumns, list[str]]:
    if table.separator == "," and _looks_split(table):
        raise InputError(
            f"{table.path}: commas seem to be both the separator and the decimal mark. "
            "Separate the cells with semicolons, or use decimal points."
        )
    values = _numbers(table)
    first = next(iter(values), 0)
    while first + 2 in values and _counts_along(values, first):
        first += 1
    too_many = table.width > _MOST_JUDGED and not (first == 1 and _measures_line(values, 0))
    if first + 1 not in values or too_many:
        raise InputError(
            f"{table.path}: has {table.width} column{'' if table.width == 1 else 's'} and no "
            f'header, so their meaning is unknown.\nAdd a first line such as "{HEADER}" or '
            '"x_m,y_m,width_m".'
        )
    second = first + 1 + bool(options.axes and options.axes[-1] == "z" and first + 2 in values)
    points = np.column_stack([values[first], values[second]])
    if not (options.scale or options.length_m):
        _check_not_degrees(table, points)
    roles = {first: "x", second: "y"}
    roles |= {c: "a heading" for c in values if c > second and _is_heading(values[c], points)}
    rest = [column for column in values if column > second]
    if second + 1 in rest and second + 1 not in roles and not options.axes:
        _check_not_height(table, values[second + 1], points, len(rest))
    columns = LineColumns(first, second)
    pair = [values[column] for column in rest if column not in roles]
    if len(rest) == len(pair) == 2 and _are_widths(np.column_stack(pair), points):
        columns = LineColumns(first, second, right=rest[0], left=rest[1])
        roles |= {rest[0]: "the right width", rest[1]: "the left width"}
    roles |= dict.fromkeys(range(first), "a count, time or distance")
    roles |= {column: "a speed or the like" for column in rest if column not in roles}
    listed = "; ".join(f"{column + 1}, {roles[column]}" for column in sorted(roles))
    used = "x, y and the widths" if columns.left else "x and y"
    return columns, [
        f"The file has no header; took its columns for: {listed}. Read {used}, in metres. "
        f'If that is wrong, add a header such as "{"x,y,speed" if columns.left else "x,y,width"}".'
    ]


def _numbers(table: Table) -> dict[int, Floats]:
    """The first few columns that hold numbers. Beyond the fourth, a gap in one is no error."""
    found = {}
    for column in range(min(table.width, _MOST_JUDGED)):
        cells = table.cells(column)
        if 2 * sum(map(is_number, cells[:20])) >= len(cells[:20]):
            try:
                found[column] = table.numbers(column, f"column {column + 1}")
            except InputError:
                if column < 4:
                    raise
    return found


def _looks_split(table: Table) -> bool:
    """Whether every second column could be the decimals of the one before."""
    if table.width < 4 or table.width % 2:
        return False
    decimals = [cell for row in table.rows for cell in row[1::2]]
    whole = all(cell.lstrip("-").isdecimal() for row in table.rows for cell in row[::2])
    padded = any(re.fullmatch(r"0\d+", cell) for cell in decimals)
    varied = len(set(table.cells(table.width - 1))) >= min(8, len(table.rows))
    return whole and all(map(str.isdecimal, decimals)) and (padded or varied)


def _counts_along(values: dict[int, Floats], column: int) -> bool:
    """Whether a column is a row number, a time or the distance along the line, and so not x."""
    own, rises = values[column], np.diff(values[column])
    if len(own) < 3 or column + 1 not in values or (rises < 0).any() or not rises.any():
        return False
    as_x, after = (np.column_stack([values[c], values[c + 1]]) for c in (column, column + 1))
    steps = norm(np.diff(after, axis=0))
    if own[0] > _EPOCH_S or _measures_line(values, column):
        return True
    # What is left is a clock, or the x of an open road that never turns back.
    later = [values[c] for c in values if c > column + 1]
    if any(_is_heading(each, after) for each in later[1:]):
        return True
    if any(_is_heading(each, as_x) for each in later):
        return False
    if len(later) == 2 and _are_widths(np.column_stack(later), as_x):
        return False
    spreads = np.ptp(after, axis=0)
    if spreads.min() <= spreads.max() / 10:
        return False
    return _unevenness(rises) < 0.1 or _unevenness(steps) < _unevenness(norm(np.diff(as_x, axis=0)))


def _measures_line(values: dict[int, Floats], column: int) -> bool:
    """Whether a column is a row number, or the distance along the next two."""
    if not {column, column + 1, column + 2} <= values.keys():
        return False
    rises = np.diff(values[column])
    steps = np.hypot(np.diff(values[column + 1]), np.diff(values[column + 2]))
    numbered = values[column][0] in (0, 1) and (rises == 1).all()
    return bool(numbered or np.allclose(rises, steps, rtol=0.05, atol=0))


def _unevenness(steps: Floats) -> float:
    return float(steps.std() / steps.mean())


def _is_heading(column: Floats, points: Floats) -> bool:
    """Whether it turns as the line does, in radians or degrees, either way and from any zero."""
    stride = 1 + len(points) // 200
    steps = np.diff(points[::stride] @ np.array([1, 1j]))
    angles = column[::stride][:-1]
    if not (length := np.abs(steps).sum()) or not np.ptp(angles):
        return False
    # With the heading taken out of each step, they all point one way.
    turned = (steps * np.exp(1j * unit * angles) for unit in (-1, 1, -np.pi / 180, np.pi / 180))
    scatter = 1 - max(abs(each.sum()) for each in turned) / length
    return bool(scatter < min(0.1, (1 - abs(steps.sum()) / length) / 4))


def _are_widths(pair: Floats, points: Floats) -> bool:
    """Whether two columns could be the room on each side. A few bad cells are typing errors."""
    low, high = np.percentile(pair, [10, 90], axis=0)
    quaternion = np.allclose(norm(pair), 1, atol=0.01) and np.ptp(pair) > 0.1
    fits = high.sum() < np.ptp(points, axis=0).max() / 2
    return bool((low > 0).all() and (high < 6 * low).all() and fits and not quaternion)


def _check_not_degrees(table: Table, points: Floats) -> None:
    if np.ptp(points, axis=0).max() < 0.5 and 1 < np.abs(points).max() <= 180:
        raise InputError(
            f"{table.path}: has no header, and its points seem to be degrees, in an unknown order. "
            'Add a first line that names every column, such as "lat,lon" or "lon,lat,height".'
        )


def _check_not_height(table: Table, third: Floats, points: Floats, spare: int) -> None:
    """Refuse a game's x, y and z in which y is the height."""
    spread_x, spread_y = np.ptp(points, axis=0)
    if spare != 2 and np.ptp(third) > 2 * spread_y and spread_x > 3 * spread_y:
        raise InputError(
            f"{table.path}: has no header, and the column after y varies far more than y, so y "
            "seems to be the height. Pass --axes x,z if it is, as in Unity, or --axes x,y if not."
        )
