"""A table of Formula Student cones, in any order, with their colours or with none."""

from collections.abc import Iterator

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.tables import Name, Table
from lapcraft.model.tracks.cones.build import tag_of, tracks_from_cones
from lapcraft.model.tracks.geometry import bends, norm
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers import borders_csv, game_csv, gps_csv
from lapcraft.model.tracks.readers.centre_line_csv import AXES
from lapcraft.model.tracks.track import Floats, Track

NAMES = (Name("tag colour color type", "cone"),)


def fits(table: Table) -> bool:
    return _tag_column(table) is not None or _is_unordered(table)


def read(table: Table, options: TrackOptions) -> Iterator[Track]:
    column = _tag_column(table)
    points = _points(table, column)
    if column is None:
        guess = "The rows are in no order, so they are not a line; guessed that they are cones."
        tags = ["unknown"] * len(points)
        return tracks_from_cones(points, tags, options, table.path, guesses=(guess,))
    tags = [tag_of(cell) or "" for cell in table.cells(column)]
    odd = [row for row, tag in enumerate(tags) if not tag]
    warnings = tuple(
        f"Left out {len(odd)} of the rows for an unknown tag, such as "
        f'"{table.rows[row][column][:30]}" on line {table.lines[row]}.'
        for row in odd[:1]
    )
    return tracks_from_cones(points, tags, options, table.path, warnings=warnings)


def _tag_column(table: Table) -> int | None:
    for column in range(table.width):
        cells = set(table.cells(column))
        if len(cells) <= 100:
            tags = set(map(tag_of, cells))
            named = table.headings and table.headings[column].means(NAMES[0])
            first = column == 0 and (named or not table.headings)
            if {"blue", "yellow"} <= tags or (first and tags & {"blue", "yellow", "unknown"}):
                return column
    return None


def _points(table: Table, tags: int | None) -> Floats:
    if table.headings:
        x, y = table.find(AXES["x"]), table.find(AXES["y"])
    else:
        x, y = (0, 1) if tags in (None, 2, 3) else (int(tags or 0) + 1, int(tags or 0) + 2)
    if x is None or y is None or y >= table.width:
        raise InputError(f'{table.path}: lists cones, but no x and y. Head the columns "tag,x,y".')
    points = np.column_stack([table.lengths_m(x, "x"), table.lengths_m(y, "y")])
    for row in np.flatnonzero(np.abs(points).max(axis=1) > 1e9)[:1]:
        axis = int(np.abs(points[row]).argmax())
        raise table.refuse(int(row), (x, y)[axis], "xy"[axis], "metres", "Fix that cell.")
    return points


def _is_unordered(table: Table) -> bool:
    """Whether a line through the rows would mostly turn sharply, and pass nearer points by."""
    try:
        points = _points(table, None)
    except InputError:
        return False
    if len(points) < 20 or np.mean(np.abs(bends(points, closed=False)[1]) > np.pi / 3) < 0.5:
        return False
    from scipy.spatial import KDTree

    nearest = np.median(KDTree(points).query(points, [2])[0])
    jitter = np.ptp(points, axis=0).max() / 100
    strides = nearest and np.median(norm(np.diff(points, axis=0))) > max(1.3 * nearest, jitter)
    return bool(strides and not any(kind.fits(table) for kind in (borders_csv, gps_csv, game_csv)))
