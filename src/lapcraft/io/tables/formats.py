"""How a column spells its numbers: found from a sample of its cells, and used to read them all."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError
from lapcraft.io.tables.numerals import (
    SWAP_MARKS,
    TRUTH_VALUES,
    holds_numbers,
    is_missing,
    list_items,
    list_shape,
    plain_lists,
    plain_number,
    readings,
    split_unit,
)

Floats = NDArray[np.float64]

_ENOUGH_PROOFS = 200
_ONE_MARK = "Save the file with one decimal mark and no thousands separators."


class DecimalMark(NamedTuple):
    sign: str
    seen: bool
    """Whether a cell has it. Otherwise it is inferred from what look like thousands marks."""


@dataclass(frozen=True)
class ColumnFormat:
    mark: str = "."
    """The decimal mark."""
    plain: bool = False
    """Whether the whole sample is numbers as programs write them."""
    text: bool = False
    """Whether the sample has words and no numbers."""
    grouped: bool = False
    """Whether it is known to have thousands marks."""
    units: Mapping[str, float] = field(default_factory=lambda: {"": 1.0})
    """What may follow a number, and the factor for each."""
    words: Mapping[str, float] = field(default_factory=lambda: TRUTH_VALUES)
    """What may stand for a number."""
    size: int = 1
    """How many numbers a cell holds."""
    between: str = ""
    """What separates those numbers, if the cells are lists."""

    def read(self, cells: Sequence[str], lines: Iterable[int], column: int, path: Path) -> Floats:
        """(cells, size), with NaN where a number is missing. One that is in doubt is an error."""
        if self.text:
            return np.full((len(cells), 1), np.nan)
        with suppress(ValueError):
            return self._read_at_once(cells)
        known: dict[str, list[float]] = {}
        for cell, line in zip(cells, lines, strict=True):
            try:
                if cell not in known:
                    known[cell] = self._list(cell) if self.between else [self._number(cell)]
            except ValueError as doubt:
                raise InputError(f"{path}, line {line}: cell {column + 1} is {doubt}") from None
        return np.array([known[cell] for cell in cells]).reshape(-1, self.size)

    def _read_at_once(self, cells: Sequence[str]) -> Floats:
        """Raises ValueError unless every number is plain."""
        text = "\n".join([cell.replace("\n", " ") for cell in cells])
        if self.between:
            text = plain_lists(text, self.between)
        elif self.mark == ",":
            text = text.translate(SWAP_MARKS)
        if not text.strip():
            raise ValueError("There are no numbers.")
        delimiter = None if self.between == " " else ","
        values = np.loadtxt(text.split("\n"), delimiter=delimiter, comments=None, ndmin=2)
        if values.shape != (len(cells), self.size):
            raise ValueError("A cell is empty, or they all have another length.")
        return values * self.units[""]

    def _list(self, cell: str) -> list[float]:
        items = list_items(cell, self.between)
        if len(items) <= 1 and is_missing("".join(items).strip()):
            return [math.nan] * self.size
        if len(items) != self.size:
            raise ValueError(
                f"a list of {len(items)}, where others have {self.size}.\nFix or delete that row."
            )
        return [math.nan if (value := plain_number(item)) is None else value for item in items]

    def _number(self, cell: str) -> float:
        if (value := plain_number(cell, self.mark)) is not None:
            return value * self.units[""]
        numeral, unit = split_unit(cell)
        if unit not in self.units or not (found := readings(numeral)):
            return self.words.get(cell.lower(), math.nan)
        other = self.mark.translate(SWAP_MARKS)
        if self.mark not in found or (other in found and other in numeral and not self.grouped):
            raise ValueError(
                f'"{cell}", but the decimal mark elsewhere is "{self.mark}".\n{_ONE_MARK}'
            )
        return found[self.mark] * self.units[unit]


def list_format(cells: Sequence[str]) -> ColumnFormat | None:
    """The format of a sample of a column's cells, if most are lists such as `[1.5, 2, 0.25]`."""
    filled = [cell for cell in cells if not is_missing(cell) and cell != "[]"]
    shapes = Counter(shape for cell in filled if (shape := list_shape(cell)))
    if 2 * shapes.total() <= len(filled):
        return None
    size, between = shapes.most_common(1)[0][0]
    return ColumnFormat(size=size, between=between)


def number_format(cells: Sequence[str], mark: DecimalMark) -> ColumnFormat:
    """The format of a sample of a column's cells that are no lists."""
    own, other = mark.sign, mark.sign.translate(SWAP_MARKS)
    if all(plain_number(cell, own) is not None for cell in cells):
        return ColumnFormat(own, plain=True)
    # A spreadsheet leaves the other mark in a column that it took for text.
    left_as_text = mark.seen and all(plain_number(cell, other) is not None for cell in cells)
    if left_as_text and sum(readings(cell).keys() == {other} for cell in cells) > 1:
        return ColumnFormat(other)
    if not any(map(holds_numbers, cells)) and not all(map(is_missing, cells)):
        return ColumnFormat(text=True)
    numbers = [(cell, found) for cell in cells if (found := readings(cell))]
    units = Counter(split_unit(cell)[1] for cell, _ in numbers).most_common(1)
    return ColumnFormat(
        own,
        grouped=sum(other in cell and own in found for cell, found in numbers) > 1,
        units={"": 1.0} | {unit: 0.01 if unit == "%" else 1.0 for unit, _ in units},
    )


def decimal_mark(
    rows: list[list[str]], lines: list[int], separator: str, path: Path
) -> DecimalMark:
    """The one that most cells cannot be read without, or else one that a whole column has."""

    def numbers_with(marks: str) -> Iterator[tuple[int, str, dict[str, float]]]:
        for line, cells in zip(lines, rows, strict=True):
            for cell in cells:
                if any(map(cell.__contains__, marks)) and (found := readings(cell)):
                    yield line, cell, found

    proofs = (min(found) for _, _, found in numbers_with(".,") if len(found) == 1)
    for sign, _ in Counter(islice(proofs, _ENOUGH_PROOFS)).most_common(1):
        return DecimalMark(sign, seen=any(numbers_with(sign)))
    # Where commas separate the cells, a point is a decimal point.
    if not (doubt := next(numbers_with("," if separator == "," else ".,"), None)):
        return DecimalMark(".", seen=True)
    for sign in "." if separator == "," else ".,":
        for cells in zip(*rows, strict=True):
            if all(sign in cell and readings(cell) for cell in cells):
                return DecimalMark(sign, seen=True)
    line, cell, found = doubt
    values = " or ".join(f"{value:g}" for value in sorted(found.values()))
    place = f"{path}, line {line}" if line else path
    raise InputError(f'{place}: "{cell}" could be {values}.\n{_ONE_MARK}')
