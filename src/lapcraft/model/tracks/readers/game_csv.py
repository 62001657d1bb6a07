"""Walls, and perhaps a route, in delimited text as a script in a game would dump them."""

import re
from collections.abc import Callable
from itertools import groupby

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.tables import METRES_PER, Name, Table
from lapcraft.io.tables.numerals import is_number
from lapcraft.model.tracks.game import Scene, role_of, track_from_scene
from lapcraft.model.tracks.game_bodies import GameBody, field_name, is_angle, is_size
from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.centre_line_csv import AXES, WIDTHS
from lapcraft.model.tracks.readers.outlines import Rows, outlines
from lapcraft.model.tracks.track import Floats, Track

_COUNTER = "id index idx number no name"
_WALL = Name("wall walls polyline polygon boundary collider", _COUNTER)
_LABEL = Name("kind type role tag name id line path object node side layer group shape", _COUNTER)
_ORDER = Name("point vertex pt index idx order seq i", "id number no")
_ENDS = (("1", "2"), ("0", "1"), ("start", "end"), ("from", "to"), ("a", "b"))
_EDGES = (("left", "right"), ("inner", "outer"))
_MOST_HINTS = 8
NAMES = (_WALL, _LABEL, *(Name("x y z", " ".join(pair)) for pair in (*_ENDS, *_EDGES)))


def fits(table: Table) -> bool:
    if _ends(table) or _edges(table) or _body_rows(table) or _are_boxes(table):
        return True
    if any(heading.means(name) for heading in table.headings or () for name in WIDTHS):
        return _called_walls(table) and bool(_labels(table))
    return bool(_labels(table) or _unnamed_lines(table))


def read(table: Table, options: TrackOptions) -> Track:
    scene = Scene(hints=table.path.name)
    if bodies := _body_rows(table):
        table = _without_bodies(table, bodies, scene)
    if _are_boxes(table):
        raise InputError(
            f"{table.path}: its rows have sizes, as boxes do, but a table gives a wall by its "
            'points.\nList the corners of each box under "wall,x,y", or dump the boxes as JSON. '
            "If this is a centre line, keep only its position and its width."
        )
    if ends := _ends(table):
        steps = np.stack([_points(table, columns, scene) for columns in ends], axis=1)
        roles = np.array([_role(key) for key in _keys(table, _named_labels(table))])
        scene.walls = list(steps[roles == "wall"])
        if len(route := steps[roles == "route"]):
            scene.route = np.vstack([route[:, 0], route[-1:, 1]])
    elif edges := _edges(table):
        scene.walls = [_points(table, columns, scene) for columns in edges]
        centre = _axis_columns(table)
        middle = (scene.walls[0] + scene.walls[1]) / 2
        given = _points(table, centre, scene) if len(centre) == len(edges[0]) else middle
        # A line that strays from the middle is a racing line.
        stray, width = (np.linalg.norm(each - middle, axis=1) for each in (given, scene.walls[0]))
        scene.route = given if np.mean(stray > width / 4) < 0.05 else middle
    else:
        _polylines(table, scene)
    if (ends or edges) and not table.headings:
        scene.guesses.append(
            f"The file has no header; read each row as {'a piece of wall' if ends else 'two edges'}"
            ". Add a header if that is wrong."
        )
    return track_from_scene(table.path.stem, scene, options, table.path)


def _ends(table: Table) -> list[list[int | None]]:
    """The columns of a segment's two ends. With no header, most ends are where another begins."""
    if table.headings:
        return _paired(table, _ENDS)
    starts, ends = (set(map(tuple, half.tolist())) for half in _halves(table))
    return [[0, 1], [2, 3]] if len(starts & ends) > max(len(table.rows) / 2, 2) else []


def _edges(table: Table) -> list[list[int | None]]:
    """The columns of a road's two edges. With no header, both wander far, and stay close."""
    if table.headings:
        return _paired(table, _EDGES)
    left, right = _halves(table)
    together = len(left) > 3 and norm(left - right).max() < norm(np.ptp(right, axis=0)) / 3
    return [[0, 1], [2, 3]] if together else []


def _halves(table: Table) -> tuple[Floats, Floats]:
    """Four columns of numbers as two points a row; or no points."""
    if table.width != 4 or not all(is_number(cell) for row in table.rows for cell in row):
        return np.empty((0, 2)), np.empty((0, 2))
    return _points(table, [0, 1], Scene()), _points(table, [2, 3], Scene())


def _called_walls(table: Table) -> bool:
    labels = _named_labels(table)
    if any(table.headings and table.headings[column].means(_WALL) for column in labels):
        return True
    names = {" ".join(key) for key in _keys(table, labels)}
    return all(re.search(r"(?<![a-z])walls?(?![a-z])", name) for name in names)


def _are_boxes(table: Table) -> bool:
    """Whether walls are listed by their middles and sizes, which would read as a line."""
    if len(_columns_that(table, is_size)) < 2 or not _axis_columns(table):
        return False
    sizes = _columns_that(table, is_size).values()
    if not all(row[column].strip("0.,") for row in table.rows for column in sizes):
        return False
    turned = any(name.startswith(("rot", "euler")) for name in _columns_that(table, is_angle))
    ungrouped = len(set(_keys(table, _labels(table)))) == 1
    return turned or (ungrouped and bool(_called_walls(table) or _unnamed_lines(table)))


def _body_rows(table: Table) -> list[int]:
    """The rows that are named as obstacles and have a size."""
    sizes = _columns_that(table, is_size)
    if not sizes or not _axis_columns(table):
        return []
    keys = _keys(table, _named_labels(table))
    solid = {key for key in set(keys) if "obstacle" in map(role_of, key)}
    return [
        number
        for number, (key, row) in enumerate(zip(keys, table.rows, strict=True))
        if key in solid and any(row[column].strip("0.,") for column in sizes.values())
    ]


def _without_bodies(table: Table, bodies: list[int], scene: Scene) -> Table:
    """The other rows. The bodies go to the scene."""
    if len(bodies) == len(table.rows):
        raise InputError(f"{table.path}: holds only obstacles. Add the walls, or the route.")
    own = table.only(bodies)
    names = _keys(own, _named_labels(own))
    fields: list[dict[str, object]] = [{"shape": " ".join(name)} for name in names]
    for name, column in (_columns_that(table, is_size) | _columns_that(table, is_angle)).items():
        filled = [row for row, cell in enumerate(own.cells(column)) if cell]
        for row, value in zip(filled, own.only(filled).numbers(column, name), strict=True):
            if value:
                fields[row][name] = value
    middles = _points(own, _axis_columns(own), scene)
    scene.bodies = [
        GameBody(f"{table.path}, line {line}", tuple(middle), given)
        for line, middle, given in zip(own.lines, middles.tolist(), fields, strict=True)
    ]
    return table.only(sorted(set(range(len(table.rows))) - set(bodies)))


def _columns_that(table: Table, test: Callable[[str], bool]) -> dict[str, int]:
    names = (field_name(heading.text) for heading in table.headings or ())
    return {name: column for column, name in enumerate(names) if test(name)}


def _polylines(table: Table, scene: Scene) -> None:
    labels = _labels(table)
    columns = _axis_columns(table) if table.headings else _unnamed_axes(table, labels)
    if not columns:
        raise InputError(
            f"{table.path}: lists walls, but which columns are coordinates is unclear. "
            'Head them "wall,x,y" or "wall,x,y,z".'
        )
    points = _points(table, columns, scene)
    labels = labels or _named_labels(table) * bool(scene.bodies)
    if not labels:
        scene.walls, scene.unnamed = [points[rows] for rows in _unnamed_lines(table)], True
        scene.guesses.append(
            f"The rows have no names; guessed that they are {len(scene.walls)} outlines, and not "
            "one centre line. Add a column that numbers the walls, or a centre line's widths."
        )
        return
    order = _order(table, labels)
    keys = _keys(table, labels)
    called_walls = any(table.headings and table.headings[c].means(_WALL) for c in labels)
    scene.unnamed = not called_walls and not any(role_of(cell) for key in set(keys) for cell in key)
    groups: dict[tuple[str, ...], list[list[int]]] = {}
    for key, run in groupby(range(len(keys)), keys.__getitem__):
        groups.setdefault(key, []).append(list(run))
    route: list[int] = []
    for key, runs in groups.items():
        rows = [row for run in runs for row in run]
        if order is not None and len(set(order[rows])) == len(rows):
            runs = [sorted(rows, key=order.__getitem__)]
        elif order is not None:  # The count starts again with each wall.
            cuts = np.flatnonzero(np.diff(order[rows]) <= 0) + 1
            runs = [part.tolist() for part in np.split(np.array(rows), cuts)]
        elif min(map(len, runs)) == 1:  # Walls written turn about.
            runs = [rows]
        if _role(key) == "start":
            scene.start = points[rows[:1]]
        elif _role(key) == "route":
            route += [row for run in runs for row in run]
        elif lone := [run[0] for run in runs if len(run) == 1]:
            raise InputError(
                f'{table.path}, line {table.lines[lone[0]]}: "{" ".join(key)[:60]}" is a wall of '
                "one point. Fix its name, or delete the row."
            )
        else:
            scene.walls += [points[run] for run in runs]
    scene.route = points[route] if route else None


def _keys(table: Table, labels: list[int]) -> list[tuple[str, ...]]:
    return [tuple(_spaced(row[column]) for column in labels) for row in table.rows]


def _spaced(label: str) -> str:
    """`OuterWall` as `outer wall`, so that its case does not matter."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower()


def _role(key: tuple[str, ...]) -> str:
    """An obstacle that is given by its outline is a wall."""
    role = next(filter(None, map(role_of, key)), "wall")
    return "wall" if role == "obstacle" else role


def _named_labels(table: Table) -> list[int]:
    return [i for i, h in enumerate(table.headings or ()) if h.means(_WALL) or h.means(_LABEL)]


def _labels(table: Table) -> list[int]:
    """The columns that say which polyline a row is in; none if the rows are all one line."""
    headings = table.headings
    if headings:
        columns = _named_labels(table)
    else:
        columns = [i for i in range(min(2, table.width - 2)) if _may_label(table, i)]
    most = 0.6 * len(table.rows)
    columns = [column for column in columns if len(set(table.cells(column))) <= most]
    if not columns or (headings and any(headings[column].means(_WALL) for column in columns)):
        return columns
    cells = {cell for column in columns for cell in table.cells(column)}
    keys = _keys(table, columns)
    runs = [list(run) for _, run in groupby(range(len(keys)), keys.__getitem__)]
    roles = {key: next(filter(None, map(role_of, key)), None) for key in set(keys)}
    named = [roles[key] for key in keys]
    # "left" and "right" may be the turns of one line.
    strong = (role_of(re.sub("left|right", "", _spaced(cell))) == "wall" for cell in cells)
    if any(strong) and named.count(None) < 0.1 * len(named):
        return columns
    sides = {cell.lower() for cell in cells} == {"left", "right"}
    return (
        columns
        if len(runs) > 1 and (sides or min(map(len, runs)) > 1) and _jumps(table, columns, runs)
        else []
    )


def _jumps(table: Table, labels: list[int], runs: list[list[int]]) -> bool:
    """Whether the runs are separate lines, and not the sectors of one."""
    columns = _axis_columns(table) if table.headings else _unnamed_axes(table, labels)
    if not columns:
        return False
    points = _points(table, columns, Scene())
    if max(map(len, runs)) == 1:
        return True
    steps = np.linalg.norm(np.diff(points, axis=0), axis=1)
    between = [run[-1] for run in runs[:-1]]
    within = np.delete(steps, between)
    comes_round = all(
        len(run) > 3
        and np.linalg.norm(points[run[0]] - points[run[-1]]) <= 1.5 * steps[run[:-1]].max()
        for run in runs
    )
    return comes_round or bool(np.median(steps[between]) > 2 * np.percentile(within, 90))


def _may_label(table: Table, column: int) -> bool:
    cells = set(table.cells(column))
    if all(cell.isdecimal() for cell in cells):
        return table.width - column in (3, 4) and (column == 0 or not is_number(table.rows[0][0]))
    return not any(map(is_number, cells))


def _unnamed_lines(table: Table) -> list[Rows]:
    """The rows of each line, if there are several though no known column says so."""
    columns = _axis_columns(table) if table.headings else _unnamed_axes(table, [])
    if not columns:
        return []
    try:
        points = _points(table, columns, Scene())
    except InputError:  # A centre line's reader knows more forms, and says what is wrong.
        return []
    breaks = [1 + np.flatnonzero(np.diff(table.lines) > 1)]
    for column in sorted(set(range(table.width)) - set(columns))[:_MOST_HINTS]:
        cells = np.array([cell[:40] for cell in table.cells(column)])
        # A name or number that changes, or a count that starts again.
        breaks += [1 + np.flatnonzero(cells[1:] != cells[:-1])]
        breaks += [1 + np.flatnonzero(cells[1:] == cells[0])]
    found = outlines(points, breaks)
    return [] if _are_laps(points, found) else found


def _are_laps(points: Floats, parts: list[Rows]) -> bool:
    """Whether each part carries straight on from the one before, as a recording's laps do."""
    steps = np.diff(points, axis=0)
    for first in (part[0] for part in parts[1:]):
        before, joint, after = steps[max(first - 2, 0)], steps[first - 1], steps[first]
        if np.linalg.norm(2 * joint - before - after) > 0.2 * np.linalg.norm(before + after):
            return False
    return True


def _order(table: Table, labels: list[int]) -> Floats | None:
    for column, heading in enumerate(table.headings or ()):
        counts = heading.means(_ORDER) and all(map(str.isdecimal, table.cells(column)))
        if counts and column not in labels:
            return table.numbers(column, heading.text)
    return None


def _axis_columns(table: Table) -> list[int | None]:
    return _whole([table.find(AXES[axis]) for axis in "xyz"])


def _whole(found: list[int | None]) -> list[int | None]:
    """The columns of x, y and any z, or none if they cannot place a point. y may be None."""
    x, y, z = found
    if x is None or (y is None and z is None):
        return []
    return found if z is not None else [x, y]


def _unnamed_axes(table: Table, labels: list[int]) -> list[int | None]:
    rest: list[int | None] = list(range(max(labels, default=-1) + 1, table.width))
    if len(rest) > 2 and all(map(str.isdecimal, cells := table.cells(table.width - len(rest)))):
        counts = np.array([int(cell[:9]) for cell in cells])
        if ((np.diff(counts) == 1) | (counts[1:] <= 1)).all():
            rest = rest[1:]
    return rest if len(rest) in (2, 3) else []


def _paired(table: Table, pairs: tuple[tuple[str, str], ...]) -> list[list[int | None]]:
    """The columns of two points in a row, such as x1, y1 and x2, y2."""
    words = [sorted(heading.words) for heading in table.headings or ()]
    for pair in pairs:
        wanted = [[sorted((mark, axis)) for axis in "xyz"] for mark in pair]
        first, second = (
            _whole([words.index(name) if name in words else None for name in end]) for end in wanted
        )
        if first and len(first) == len(second):
            return [first, second]
    return []


def _points(table: Table, columns: list[int | None], scene: Scene) -> Floats:
    """The coordinates as the file has them. A unit in their headings goes to the scene."""
    scene.metres = METRES_PER.get(table.unit(columns[0] or 0) or "")
    return np.column_stack(
        [
            np.zeros(len(table.rows)) if column is None else table.numbers(column, axis)
            for column, axis in zip(columns, "xyz", strict=False)
        ]
    )
