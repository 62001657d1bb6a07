"""Reading rows a cell at a time. This defines what a log holds; `quick` must agree with it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.io.tables.cells import Row
from lapcraft.learn.logs.fields import Misread, holds_numbers, is_missing
from lapcraft.learn.logs.layout import Layout, folded, quote_lists, rows_in


class Rows(NamedTuple):
    values: NDArray[np.float64]
    lines: NDArray[np.int64]
    """Where each row is in the file."""
    remarks: tuple[int, ...] = ()
    """The lines that were skipped because they hold no number."""


def split_block(block: str, first_line: int, layout: Layout) -> list[Row]:
    block = quote_lists(block) if layout.bare_lists else block
    return rows_in(block, layout.separator, layout.path, first_line)


def read_carefully(block: str, first_line: int, layout: Layout) -> Rows:
    values, lines, remarks = [], [], []
    for row in split_block(block, first_line, layout):
        if folded(row) in layout.repeatable:
            continue
        if any(map(holds_numbers, row.cells)):
            values.append(_numbers(row, layout))
            lines.append(row.line)
        else:
            _check_no_header(row, layout)
            remarks.append(row.line)
    table = np.array(values, np.float64).reshape(-1, sum(field.size for field in layout.fields))
    return Rows(table, np.array(lines, np.int64), tuple(remarks))


def _check_no_header(row: Row, layout: Layout) -> None:
    if sum(not is_missing(cell) for cell in row.cells) > max(2, 0.75 * layout.filled):
        raise InputError(
            f"{layout.path}, line {row.line}: looks like another header, so the columns may change "
            "here.\nDelete the line, or split the log into two files there and give both."
        )


def _numbers(row: Row, layout: Layout) -> list[float]:
    """A row that is longer or shorter than the others may have shifted, so it is an error."""
    if row.filled > len(layout.fields) or len(row.cells) < layout.filled:
        fix = "Fix or delete that row."
        if layout.separator == "," and row.filled > layout.filled:
            fix += " If its numbers have commas, separate the cells with semicolons."
        raise InputError(
            f"{layout.path}, line {row.line}: has {row.filled} cell{'s' * (row.filled != 1)}, "
            f"but most rows have {layout.filled}.\n{fix}"
        )
    numbers: list[float] = []
    for at, field in enumerate(layout.fields):
        try:
            numbers += (
                field.numbers(row.cells[at]) if at < len(row.cells) else [math.nan] * field.size
            )
        except Misread as doubt:
            raise InputError(f"{layout.path}, line {row.line}: cell {at + 1} is {doubt}") from None
    return numbers
