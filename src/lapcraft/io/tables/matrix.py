"""A long table as one array of numbers, read a block at a time."""

import re
import reprlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.io.tables.cells import Row, tidy
from lapcraft.io.tables.ending import without_ending
from lapcraft.io.tables.formats import ColumnFormat, decimal_mark, list_format, number_format
from lapcraft.io.tables.header import Vocabulary, data_rows
from lapcraft.io.tables.layout import Layout, check_width, find_layout
from lapcraft.io.tables.numerals import SWAP_MARKS, is_missing, plain_number
from lapcraft.io.tables.text import blocks, line_end, table_text

MAX_BYTES = 2**30

_BLOCK_CHARACTERS = (2**18, 2**12)
"""A block with an irregular row is tried again in small pieces, so that few rows go slowly."""
_HEAD_CELLS = 1_500
_PLACES = 12
"""How many other parts of the file are sampled."""
_PLACE_CHARACTERS = 400
_COMMENTS = re.compile(r'(?:^|\s)"?(?:#|//)|^\s*"?%', re.MULTILINE)


@dataclass(frozen=True)
class Matrix:
    header: Row | None
    """It may be one name short."""
    formats: list[ColumnFormat]
    """One for each column of the file."""
    values: NDArray[Any]
    """A column of lists is several columns here. NaN where a cell holds no finite number."""
    gaps: dict[int, tuple[int, str]]
    """For each column of `values` with a NaN: the line of the first, and what is there instead."""
    counts_rows: bool
    """Whether the first column is whole numbers that rise."""
    warnings: list[str]


class _Block(NamedTuple):
    text: str
    first_line: int
    lines: NDArray[np.int64]
    """Where each row is in the file."""
    columns: Sequence[Any]
    """Each is an array of numbers, or cells that have yet to be read."""
    remarks: Sequence[int] = ()
    """The lines that hold no number."""


def read_matrix(path: Path, knows: Vocabulary, precision: type) -> Matrix:
    """Read a table that a program recorded. It may have gaps, remarks and a cut-off last row."""
    text = table_text(path, MAX_BYTES)
    layout = find_layout(text, path, knows)
    # One name may be missing, unless a decimal comma could have made the extra cell.
    has_points = any("." in cell for row in layout.sample for cell in row.cells)
    layout.check_names(layout.width, may_lack=layout.separator != "," or has_points)
    sample = _sample(text, layout, knows)
    formats, mark = _formats(sample, layout)
    text, warnings = without_ending(text, layout, ends_plainly=formats[-1].plain)
    margin = layout.margin(sample)
    cells_of = [at for at in range(margin, len(formats)) for _ in range(formats[at].size)]
    check_width(len(cells_of), path)

    parts: list[NDArray[Any]] = []
    remarks: list[int] = []
    gaps: dict[int, tuple[int, str]] = {}
    for block in _split(text, layout.start(text), layout.first_line, layout, formats, mark):
        lines, values = block.lines, _values(block, formats, margin, path, precision)
        remarks += block.remarks
        if (missing := ~np.isfinite(values)).any():
            values[missing] = np.nan
            keep = ~missing.all(axis=1)
            remarks += lines[~keep].tolist()
            lines, values, missing = lines[keep], values[keep], missing[keep]
            if new := {*np.flatnonzero(missing.any(axis=0)).tolist()} - gaps.keys():
                rows = dict(layout.rows(block.text, block.first_line))
                for column in sorted(new):
                    line, at = int(lines[missing[:, column].argmax()]), cells_of[column]
                    gaps[column] = line, _described("".join(rows[line][at : at + 1]), formats[at])
        parts.append(values)
    del text
    if not any(map(len, parts)):
        raise InputError(f"{path}: found no whole row of numbers. Record it again.")
    if remarks:
        more = f" So were {len(remarks) - 1:,} more." * (len(remarks) > 1)
        warnings.append(f"{path}, line {min(remarks)}: holds no number, so it was skipped.{more}")
    header = Row(layout.headers[0].line, layout.names[margin:]) if layout.headers else None
    counts_rows = _rise([plain_number(row.cells[margin], mark) for row in sample[:10]])
    return Matrix(header, formats[margin:], np.concatenate(parts), gaps, counts_rows, warnings)


def _sample(text: str, layout: Layout, knows: Vocabulary) -> list[Row]:
    """Rows from the top and from other places, since a log often begins with the car at rest."""
    rows = [row for row in layout.sample if len(row.cells) == layout.width]
    rows = rows[: max(10, _HEAD_CELLS // layout.width)]
    starts = {line_end(text, len(text) * n // _PLACES) for n in range(1, _PLACES)}
    for start in sorted(starts):
        if start >= layout.start(text):
            piece = text[start : text.find("\n", start + _PLACE_CHARACTERS) + 1]
            more = data_rows(layout.rows(piece, 0, strict=False), knows)
            rows += [Row(0, row.cells) for row in more if len(row.cells) == layout.width]
    return rows


def _formats(sample: list[Row], layout: Layout) -> tuple[list[ColumnFormat], str]:
    """Each column's format, and the file's decimal mark."""
    columns = [[row.cells[at] for row in sample] for at in range(layout.columns)]
    lists = [list_format(cells) for cells in columns]
    others = [[row.cells[at] for at, found in enumerate(lists) if not found] for row in sample]
    mark = decimal_mark(others, [row.line for row in sample], layout.separator, layout.path)
    pairs = zip(lists, columns, strict=True)
    return [found or number_format(cells, mark) for found, cells in pairs], mark.sign


def _split(
    text: str,
    start: int,
    line: int,
    layout: Layout,
    formats: list[ColumnFormat],
    mark: str,
    level: int = 0,
) -> Iterator[_Block]:
    for block in blocks(text, _BLOCK_CHARACTERS[level], start):
        if regular := _split_regular(block, line, layout, formats, mark):
            yield regular
        elif level + 1 < len(_BLOCK_CHARACTERS):
            yield from _split(block, 0, line, layout, formats, mark, level + 1)
        else:
            yield _split_by_rows(block, line, layout)
        line += block.count("\n")


def _split_by_rows(block: str, line: int, layout: Layout) -> _Block:
    rows, remarks = [], []
    for row in layout.rows(block, line):
        if row.has_numbers:
            rows.append(row)
        elif sum(not is_missing(cell) for cell in row.cells) <= max(2, 0.75 * layout.filled):
            remarks.append(row.line)
        else:
            raise InputError(
                f"{layout.path}, line {row.line}: looks like another header, so the columns may "
                "change here.\nDelete the line, or split the file into two there and give both."
            )
    layout.align(rows)
    columns = [[row.cells[at] for row in rows] for at in range(layout.columns)]
    return _Block(block, line, np.array([row.line for row in rows], np.int64), columns, remarks)


def _split_regular(
    block: str, line: int, layout: Layout, formats: list[ColumnFormat], mark: str
) -> _Block | None:
    """What `_split_by_rows` would give, but sooner, or None if NumPy might read it otherwise.

    NumPy reads the plain columns as numbers at once, which a header or a remark would fail.
    """
    text = layout.quoted(block)
    if not any(each.plain for each in formats) or not _is_regular(text, layout.separator):
        return None
    swap = SWAP_MARKS if mark == "," else {}
    lines = (text.translate(swap) if swap else text).split("\n")
    plain = [each.plain for each in formats] + [False] * (layout.width - len(formats))
    try:
        table = np.loadtxt(
            lines,
            [(str(at), float if is_plain else object) for at, is_plain in enumerate(plain)],
            comments=None,
            delimiter=None if layout.separator == " " else layout.separator.translate(swap),
            quotechar='"',
            ndmin=1,
        )
    except ValueError:
        return None
    places = np.flatnonzero(np.fromiter(map(len, lines), np.int64, len(lines)))
    columns: list[Any] = [table[str(at)] for at in range(len(plain))]
    for at, cells in enumerate(columns):
        if not plain[at]:
            columns[at] = tidy((cell.translate(swap) for cell in cells) if swap else cells)
    if len(table) != len(places) or any(map(any, columns[len(formats) :])):
        return None
    return _Block(block, line, line + places, columns[: len(formats)])


def _is_regular(text: str, separator: str) -> bool:
    """Whether it has rows, no comments, and quotes only around whole cells."""
    if text.isspace() or (("#" in text or "/" in text or "%" in text) and _COMMENTS.search(text)):
        return False
    inside = f"[^{separator}\n]"
    return '"' not in text or '"' not in re.sub(f'"(?<!{inside}")[^"\n]*"(?!{inside})', "", text)


def _values(
    block: _Block, formats: list[ColumnFormat], margin: int, path: Path, precision: type
) -> NDArray[Any]:
    columns = [
        column if isinstance(column, np.ndarray) else each.read(column, block.lines, at, path)
        for at, (column, each) in enumerate(zip(block.columns, formats, strict=True))
    ]
    with np.errstate(over="ignore"):
        return np.column_stack(columns[margin:]).astype(precision)


def _described(cell: str, column: ColumnFormat) -> str:
    """What stands in place of a number, as the end of a sentence."""
    shown = reprlib.repr(cell)[1:-1]
    if cell and column.between:
        return f'is no finite number, in "{shown}"'
    return f'is "{shown}", which is no finite number' if cell else "is empty"


def _rise(numbers: list[float | None]) -> bool:
    whole = [number for number in numbers if number is not None and number.is_integer()]
    return len(whole) == len(numbers) > 2 and all(a < b for a, b in pairwise(whole))
