"""A table with its cells kept as text, whose columns are read as numbers on request."""

import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import MAX_FILE_BYTES
from lapcraft.io.tables.cells import Row
from lapcraft.io.tables.formats import DecimalMark, Floats, decimal_mark, number_format
from lapcraft.io.tables.header import HEAD_ROWS, Vocabulary, usual, without_summary
from lapcraft.io.tables.headings import METRES_PER, UNITS, Heading, Name
from lapcraft.io.tables.layout import find_layout
from lapcraft.io.tables.numerals import is_missing
from lapcraft.io.tables.text import table_text

_FIX = "Fix that cell, or delete the row."


@dataclass(frozen=True)
class Table:
    path: Path
    separator: str
    headings: tuple[Heading, ...] | None
    """None if the file has no header."""
    rows: list[list[str]]
    """At least one, all of one length."""
    lines: list[int]
    """Where each row is in the file, from 1."""

    @property
    def width(self) -> int:
        return len(self.rows[0])

    def find(self, name: Name) -> int | None:
        """The column whose heading means `name`. Two such columns are an error."""
        headings = self.headings or ()
        found = [index for index, heading in enumerate(headings) if heading.means(name)]
        if len(found) > 1:
            first, second = (headings[index].text for index in found[:2])
            raise InputError(
                f'{self.path}: the columns "{first}" and "{second}" seem to hold the same thing. '
                "Remove or rename one."
            )
        return found[0] if found else None

    def unit(self, column: int) -> str | None:
        return self.headings[column].unit if self.headings else None

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.rows]

    def only(self, rows: Sequence[int]) -> Self:
        return replace(self, rows=[self.rows[r] for r in rows], lines=[self.lines[r] for r in rows])

    def with_numbers_in(self, columns: Sequence[int]) -> Self:
        """Without the rows that have a value in none of these columns, unless all are so."""
        kept = [
            i for i, row in enumerate(self.rows) if not all(is_missing(row[c]) for c in columns)
        ]
        return self.only(kept) if kept else self

    def refuse(self, row: int, column: int, what: str, expected: str, fix: str) -> InputError:
        """The error for one cell."""
        cell = self.rows[row][column]
        shown = f'"{reprlib.repr(cell)[1:-1]}"' if cell else "empty"
        return InputError(
            f"{self.path}, line {self.lines[row]}: {what} is {shown}; expected {expected}.\n{fix}"
        )

    def lengths_m(self, column: int, what: str, fix: str = _FIX) -> Floats:
        """A column in metres, converted from the unit in its heading or cells."""
        unit = self.unit(column)
        if unit is not None and unit not in METRES_PER:
            raise InputError(
                f'{self.path}: {what} is in "{unit}"; expected m, cm, mm, km, ft, in or yd. '
                "Convert the column to metres, or for pixels pass --scale."
            )
        expected = "metres, such as 5.7" if unit in (None, "m") else f"a number of {unit}"
        return self.numbers(column, what, expected, fix, METRES_PER)

    def numbers(
        self,
        column: int,
        what: str,
        expected: str = "a number, such as 5.7",
        fix: str = _FIX,
        scales: Mapping[str, float] | None = None,
    ) -> Floats:
        """A column of finite numbers. `scales` converts the units that it may be given in."""
        scales, cells = scales or {}, self.cells(column)
        units = {"": scales.get(self.unit(column) or "", 1.0), **scales}
        spelling = replace(number_format(cells, self._mark), units=units, words={})
        with np.errstate(over="ignore"):
            values = spelling.read(cells, self.lines, column, self.path)[:, 0]
        for row in np.flatnonzero(~np.isfinite(values))[:1]:
            raise self.refuse(int(row), column, what, expected, fix)
        return values

    @cached_property
    def _mark(self) -> DecimalMark:
        return decimal_mark(self.rows, self.lines, self.separator, self.path)


def read_table(path: Path, knows: Vocabulary, max_rows: int) -> Table:
    """Read a table of mostly numbers, in which every row counts."""
    text = table_text(path, MAX_FILE_BYTES)
    if sum(map(bool, text.split("\n"))) > max_rows + HEAD_ROWS:
        raise InputError(f"{path}: more than the limit of {max_rows:,} rows. Thin it out.")
    text = without_summary(text, knows)
    layout = find_layout(text, path, knows)
    rows = layout.rows(text[layout.start(text) :], layout.first_line)
    while sum(map(bool, rows[-1].cells)) == 1 and not rows[-1].has_numbers:
        rows.pop()  # A closing remark.
    layout = replace(layout, filled=usual(row.filled for row in rows))
    if len(layout.names) != layout.filled and sum(map(knows, layout.names)) < 2:
        layout = replace(layout, headers=())  # It was a title.
    layout.check_names(max(len(row.cells) for row in rows))
    layout.align(rows)
    margin = layout.margin(rows)
    return Table(
        path,
        layout.separator,
        _headings(layout.names, layout.headers[1:])[margin:] or None,
        [row.cells[margin:] if margin else row.cells for row in rows],
        [row.line for row in rows],
    )


def _headings(names: list[str], below: tuple[Row, ...]) -> tuple[Heading, ...]:
    """With the units from any row of them below the names."""
    headings = [*map(Heading.parse, names)]
    for row in below:
        units = [cell.strip("()[] ").lower().strip("-") for cell in row.cells[: len(names)]]
        if UNITS.intersection(units):
            for at, unit in enumerate(units):
                headings[at] = headings[at]._replace(unit=unit or headings[at].unit)
    return tuple(headings)
