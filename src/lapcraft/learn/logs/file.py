"""One log file: its numbers, and a name for each column of them."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.tables import Matrix, read_matrix
from lapcraft.learn.logs.log import Values, unnamed
from lapcraft.learn.logs.vocabulary import control_named, no_sensor

MAX_NAME_CHARACTERS = 180
_NUMBERED = re.compile(r"(.*?)(\d{1,9})(\D*)")


@dataclass(frozen=True)
class LogFile:
    path: Path
    names: list[str]
    """Empty where the file gives none."""
    values: Values
    """NaN where a cell holds no finite number."""
    gaps: dict[int, str]
    """For each column with a NaN, a sentence on the first."""
    warnings: list[str]


def read_file(path: Path, precision: type = np.float32) -> LogFile:
    """Drivers read float32, but a clock that counts from 1970 needs float64."""
    matrix = read_matrix(path, _is_a_control, precision)
    names, warnings = _column_names(matrix, path)
    gaps = {
        column: f"{path}, line {line}: {names[column] or unnamed(column)} {instead}."
        for column, (line, instead) in matrix.gaps.items()
    }
    return LogFile(path, names, matrix.values, gaps, warnings + matrix.warnings)


def _is_a_control(name: str) -> bool:
    return bool((control := control_named(name)) and control.hint)


def _column_names(matrix: Matrix, path: Path) -> tuple[list[str], list[str]]:
    """The names, empty where there is none, and warnings. A list `rays` is `rays_0`, `rays_1`…"""
    header, count = matrix.header, len(matrix.formats)
    if header is None:
        return [""] * matrix.values.shape[1], []
    place, warnings = f"{path}, line {header.line}", []
    cells = [_printable(cell) for cell in header.cells]
    if max(map(len, cells)) > MAX_NAME_CHARACTERS:
        raise InputError(
            f"{place}: a name is longer than the limit of {MAX_NAME_CHARACTERS} characters. "
            "Shorten it, or check the header's separators."
        )
    if count == len(cells) + 1:
        counted = f"{place}: the header has {len(cells)} names over {count} columns."
        if cells[0] and matrix.counts_rows and not no_sensor(cells[0]):
            cells.insert(0, "")
            warnings.append(f"{counted} The first counts the rows, so the names begin after it.")
        else:
            cells.append(_next_in_series(cells))
            last = f"taken as {cells[-1]}" if cells[-1] else "unnamed"
            warnings.append(
                f"{counted} The names were given out from the left, and the last column is {last}. "
                "If another name is the missing one, add it."
            )
    cells += [""] * (count - len(cells))
    if not cells[0] and matrix.counts_rows:
        cells[0] = "index"
    names: list[str] = []
    for cell, each in zip(cells, matrix.formats, strict=True):
        is_list = cell and each.between
        names += [f"{cell}_{n}" for n in range(each.size)] if is_list else [cell] * each.size
    tally = Counter(name.casefold() for name in names if name)
    for twice in (name for name, times in tally.items() if times > 1):
        columns = [column for column, name in enumerate(names) if name.casefold() == twice]
        for number, column in enumerate(columns):
            names[column] += f"_{number}"
        warnings.append(
            f'{place}: {len(columns)} columns are called "{twice}", so they are numbered from '
            f"{names[columns[0]]}."
        )
    return names, warnings


def _printable(cell: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in cell).split())


def _next_in_series(names: list[str]) -> str:
    """`ray_18` after `ray_16` and `ray_17`; otherwise nothing."""
    one, other = (_NUMBERED.fullmatch(name) for name in ["", *names][-2:])
    if one and other and one[1] == other[1] and int(other[2]) == int(one[2]) + 1:
        return f"{other[1]}{int(other[2]) + 1:0{len(other[2])}}{other[3]}"
    return ""
