"""A name for each column of numbers in a file."""

import re
from collections import Counter
from itertools import pairwise

from lapcraft.io.errors import InputError
from lapcraft.learn.logs.fields import CellKind, spellings
from lapcraft.learn.logs.layout import Layout
from lapcraft.learn.logs.vocabulary import no_sensor

MAX_NAME_CHARACTERS = 180
_NUMBERED = re.compile(r"(.*?)(\d{1,9})(\D*)")


def column_names(layout: Layout) -> tuple[list[str], list[str]]:
    """The names, empty where there is none, and warnings. A list `rays` is `rays_0`, `rays_1`…"""
    header, count = layout.header, len(layout.fields)
    if header is None:
        return [""] * sum(field.size for field in layout.fields), []
    place, warnings = f"{layout.path}, line {header.line}", []
    cells = [_printable(cell) for cell in header.cells[: header.filled]]
    if max(map(len, cells)) > MAX_NAME_CHARACTERS:
        raise InputError(
            f"{place}: a name is longer than the limit of {MAX_NAME_CHARACTERS} characters. "
            "Shorten it, or check the header's separators."
        )
    if count == len(cells) + 1:
        counted = f"{place}: the header has {len(cells)} names over {count} columns."
        if cells[0] and _counts_rows(layout) and not no_sensor(cells[0]):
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
    if not cells[0] and _counts_rows(layout):
        cells[0] = "index"
    names: list[str] = []
    for cell, field in zip(cells, layout.fields, strict=True):
        is_list = cell and field.kind == CellKind.LIST
        names += [f"{cell}_{n}" for n in range(field.size)] if is_list else [cell] * field.size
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


def _counts_rows(layout: Layout) -> bool:
    found = [spellings(row.cells[0]).get(layout.mark) for row in layout.sample[:10]]
    numbers = [number for number in found if number is not None and number.is_integer()]
    return len(numbers) == len(found) > 2 and all(a < b for a, b in pairwise(numbers))


def _next_in_series(names: list[str]) -> str:
    """`ray_18` after `ray_16` and `ray_17`; otherwise nothing."""
    one, other = (_NUMBERED.fullmatch(name) for name in ["", *names][-2:])
    if one and other and one[1] == other[1] and int(other[2]) == int(one[2]) + 1:
        return f"{other[1]}{int(other[2]) + 1:0{len(other[2])}}{other[3]}"
    return ""
