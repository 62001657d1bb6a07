"""How the cells of one column of a file become numbers."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from lapcraft.io.tables.numerals import readings

SWAP_MARKS = str.maketrans(",.", ".,")
_SWITCHES = {"true": 1.0, "wahr": 1.0, "vrai": 1.0, "false": 0.0, "falsch": 0.0, "faux": 0.0}
_MISSING = re.compile(r"[-+]?(?:nan|inf|infinity|∞)|n/?a|null|none|nil|#.*|[-?–—]*", re.IGNORECASE)
_WITH_UNIT = re.compile(r"(.*?\d\.?)\s*(%|°|[a-zA-Z]+(?:/[a-z]+[2²]?)?)")
_UNITS = re.compile(r"%|°|deg|rad|[mck]?m|ft|px|m?s|sec|[km]ph|rpm|g|.+/.+", re.IGNORECASE)
_NUMPY_SCALAR = re.compile(r"np\.(?:float|int)\d+")
_NO_BRACKETS = str.maketrans("", "", "[](){}")
_LIST_SEPARATORS = (";", "|", ", ", ",")
_MOST_THOUSANDS = 4


class Misread(ValueError):
    """A cell that could be taken for a wrong number. The text follows "the cell is …"."""


class CellKind(Enum):
    PLAIN = auto()
    """Numbers as programs write them."""
    SPELT = auto()
    """Numbers, some with gaps, units or thousands marks; or true and false."""
    LIST = auto()
    TEXT = auto()


@dataclass(frozen=True)
class ColumnFormat:
    kind: CellKind
    mark: str = "."
    """The decimal mark."""
    unit: str = ""
    """What may follow a number."""
    grouped: bool = False
    """Whether it is known to have thousands marks."""
    size: int = 1
    """How many numbers a cell holds."""
    between: str = ""
    """What separates a list's numbers."""

    def numbers(self, cell: str) -> list[float]:
        """NaN for each that is missing."""
        if self.kind != CellKind.LIST:
            return [math.nan if self.kind == CellKind.TEXT else self.number(cell)]
        parts = _items(cell, self.between)
        if len(parts) <= 1 and is_missing("".join(parts).strip()):
            return [math.nan] * self.size
        if len(parts) != self.size:
            raise Misread(
                f"a list of {len(parts)}, where others have {self.size}.\nFix or delete that row."
            )
        return [math.nan if (value := _plain(part)) is None else value for part in parts]

    def number(self, cell: str) -> float:
        value = _marked(cell, self.mark)
        if value is not None:
            return value
        numeral, unit = _without_unit(cell)
        found = readings(numeral) if unit in ("", self.unit) else {}
        if not found:
            return _SWITCHES.get(cell.lower(), math.nan)
        other = "," if self.mark == "." else "."
        if self.mark not in found or (other in found and other in numeral and not self.grouped):
            raise Misread(
                f'"{cell}", but the decimal mark elsewhere is "{self.mark}".\n'
                "Save the file with one decimal mark and no thousands separators."
            )
        return found[self.mark] / (100 if unit == "%" else 1)


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def spellings(cell: str) -> dict[str, float]:
    """The value of a cell for each decimal mark that can explain it."""
    return readings(_without_unit(cell)[0])


def holds_numbers(cell: str) -> bool:
    if (value := _plain(cell)) is not None:
        return math.isfinite(value)
    return bool(spellings(cell)) or cell.lower() in _SWITCHES or _list_shape(cell) is not None


def list_field(cells: Sequence[str]) -> ColumnFormat | None:
    """The field for a sample of a column's cells, if they are lists such as `[1.5, 2, 0.25]`."""
    filled = [cell for cell in cells if not is_missing(cell) and cell != "[]"]
    shapes = Counter(shape for cell in filled if (shape := _list_shape(cell)))
    if 2 * shapes.total() <= len(filled):
        return None
    size, between = shapes.most_common(1)[0][0]
    return ColumnFormat(CellKind.LIST, size=size, between=between)


def scalar_field(cells: Sequence[str], mark: str, mark_is_seen: bool) -> ColumnFormat:
    """The field for a sample of a column's cells that are no lists.

    A spreadsheet leaves the other mark in a column that it took for text. Such a column is trusted
    only if the file's mark is seen, and not merely inferred from what look like thousands marks.
    """
    other = "," if mark == "." else "."
    if all(_marked(cell, mark) is not None for cell in cells):
        return ColumnFormat(CellKind.PLAIN, mark)
    if mark_is_seen and all(_marked(cell, other) is not None for cell in cells):
        proofs = sum(readings(cell).keys() == {other} for cell in cells)
        if proofs > 1:
            return ColumnFormat(CellKind.SPELT, other)
    numbers = [_without_unit(cell) for cell in cells if spellings(cell)]
    if not any(map(holds_numbers, cells)) and not all(map(is_missing, cells)):
        return ColumnFormat(CellKind.TEXT)
    units = Counter(unit for _, unit in numbers)
    grouped = sum(other in numeral and mark in readings(numeral) for numeral, _ in numbers) > 1
    return ColumnFormat(CellKind.SPELT, mark, units.most_common(1)[0][0] if units else "", grouped)


def bare_lists(text: str, between: str) -> str:
    """Lists as plain numbers with commas between, or with spaces if that is what they had."""
    if "np." in text:
        text = _NUMPY_SCALAR.sub("", text)
    text = text.translate(_NO_BRACKETS)
    if between == ",":
        return text
    if between == " ":
        return text.replace(",", ".")
    return text.replace(between, "\0").replace(",", ".").replace("\0", ",")


def _items(cell: str, between: str) -> list[str]:
    return bare_lists(cell, between).split(None if between == " " else ",")


def _list_shape(cell: str) -> tuple[int, str] | None:
    if _plain(cell) is not None:
        return None
    between = next((each for each in _LIST_SEPARATORS if each in cell), " ")
    parts = _items(cell, between)
    if not parts or any(_plain(part) is None for part in parts):
        return None
    if len(parts) <= _MOST_THOUSANDS and readings(cell):
        return None
    return (len(parts), between) if len(parts) > 1 or cell.startswith("[") else None


def _marked(cell: str, mark: str) -> float | None:
    return _plain(cell if mark == "." else cell.translate(SWAP_MARKS))


def _plain(cell: str) -> float | None:
    """What NumPy's reader makes of a cell."""
    cell = cell.strip()
    try:
        return float(cell) if cell.isascii() and "_" not in cell else None
    except ValueError:
        return None


def _without_unit(cell: str) -> tuple[str, str]:
    match = _WITH_UNIT.fullmatch(cell)
    return (match[1], match[2]) if match and _UNITS.fullmatch(match[2]) else (cell, "")
