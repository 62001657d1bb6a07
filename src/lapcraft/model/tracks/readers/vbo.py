"""Racelogic's VBO, which most lap timers export. Angles are in minutes, and west is positive."""

from pathlib import Path

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_text
from lapcraft.io.tables.numerals import plain_number
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers.map_lines import MapLine, read_map
from lapcraft.model.tracks.track import Track

_NAMES = (("long", "lng", "lon", "longitude"), ("lat", "latitude"))

_Sections = dict[str, list[tuple[int, str]]]
"""The lines under each heading in brackets, with their numbers."""


def read(path: Path, options: TrackOptions) -> Track:
    return read_map(path, _lines_in, options)


def _lines_in(path: Path) -> list[MapLine]:
    sections = _sections(read_text(path))
    names = [name for _, line in sections.get("column names", ()) for name in line.lower().split()]
    names = names or [line.lower() for _, line in sections.get("header", ())]
    columns = [next((names.index(name) for name in each if name in names), -1) for each in _NAMES]
    rows = [(number, line.split()) for number, line in sections.get("data", ())]
    if len(rows) > 1 and len(rows[-1][1]) < len(rows[-2][1]):
        rows.pop()  # The logger was switched off as it wrote.
    if -1 in columns or not rows:
        raise InputError(
            f"{path}: expected lat and long under [column names], and rows under [data]. "
            "Export the session again as VBO, with its positions."
        )
    limits.check_point_count(len(rows), path)
    minutes = np.array([[_minutes(path, *row, column) for column in columns] for row in rows])
    if minutes.any() and (np.abs(minutes) <= (180, 90)).all():
        raise InputError(
            f"{path}: lat and long seem to be degrees, but VBO gives them in minutes, with west "
            "positive. Export the session as CSV or GPX."
        )
    return [MapLine(minutes / (-60, 60))]


def _sections(text: str) -> _Sections:
    sections: _Sections = {}
    lines: list[tuple[int, str]] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if line.startswith("[") and line.endswith("]"):
            lines = sections.setdefault(line[1:-1].strip().lower(), [])
        elif line:
            lines.append((number, line))
    return sections


def _minutes(path: Path, line: int, cells: list[str], column: int) -> float:
    cell = cells[column] if column < len(cells) else ""
    value = plain_number(cell.replace(",", "."))
    if value is None or not abs(value) <= 360 * 60:
        raise InputError(
            f'{path}, line {line}: cell {column + 1} is "{cell[:40]}"; expected minutes of arc, '
            "such as +03072.37768. Fix that row, or delete it."
        )
    return value
