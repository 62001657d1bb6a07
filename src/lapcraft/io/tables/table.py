"""The cells of a delimited file, and their columns as numbers."""

import math
import re
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.io.tables.headings import METRES_PER, Heading, Name
from lapcraft.io.tables.numerals import proven_marks, readings, split_unit

Floats = NDArray[np.float64]

_PLAIN = re.compile(r"[-+.\deE\n]*", re.ASCII)
_NO_THOUSANDS = re.compile(r"\.(?!\d{3}$)|^[-+]?(?:0|\d{4,})?\.", re.MULTILINE)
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
        scales = scales or {}
        scale = scales.get(self.unit(column) or "", 1.0)
        cells = self.cells(column)
        if (plain := _plain_numbers(cells, self._has_commas)) is not None:
            return plain * scale
        marks = proven_marks(cells) or self._marks or self._likely_marks(cells)
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            numeral, unit = split_unit(cell)
            found = readings(numeral)
            if len(marks) == 1 and len(found) > 1:
                found = {mark: found[mark] for mark in marks}
            if len(set(found.values())) > 1:
                raise InputError(
                    f'{self.path}, line {self.lines[row]}: {what} is "{cell}", which could be '
                    f"{' or '.join(f'{value:g}' for value in sorted(found.values()))}.\n"
                    "Save the file with one decimal mark and no thousands separators."
                )
            value = next(iter(found.values()), math.nan)
            value *= scale if unit is None else scales.get(unit, math.nan)
            if not math.isfinite(value):
                raise self.refuse(row, column, what, expected, fix)
            values[row] = value
        return values

    @cached_property
    def _has_commas(self) -> bool:
        return any("," in "".join(row) for row in self.rows)

    @cached_property
    def _marks(self) -> set[str]:
        return proven_marks(cell for row in self.rows for cell in row)

    def _likely_marks(self, cells: list[str]) -> set[str]:
        """With no proof, a mark that every cell has is a decimal mark, at three fixed places."""
        possible = "." if self.separator == "," else ".,"
        return {mark for mark in possible if all(mark in cell for cell in cells)}


def _plain_numbers(cells: list[str], among_commas: bool) -> Floats | None:
    """The quick way for a column that only a program's notation can explain."""
    text = "\n".join(cells)
    points = text.count(".")
    fixed_places = points == len(cells) and not among_commas
    if not _PLAIN.fullmatch(text) or (points and not (fixed_places or _NO_THOUSANDS.search(text))):
        return None
    try:
        values = np.array([float(cell) for cell in cells])
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None
