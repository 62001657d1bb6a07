"""Numbers as they are spelt in different countries."""

import re
import unicodedata
from collections.abc import Iterable

_SIGNS = str.maketrans({"\u2212": "-", "\u2013": "-"})
_WIDE = re.compile("[\uff0b-\uff19]+")
_ACCOUNTANTS_MINUS = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")
_SPACED_THOUSANDS = re.compile(
    r"[-+]?[1-9]\d{0,2}(?:[ '\u2019\u00a0\u202f\u2009]\d{3})+(?:[.,]\d+)?"
)
_SPELLINGS = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+)(?:[{mark}]\d+)?|[{mark}]\d+{bare})"
        r"(?:[eE][-+]?\d+)?",
        re.ASCII,
    )
    for mark, group, bare in ((".", ",", r"|\d+\."), (",", ".", ""))
}
_WITH_UNIT = re.compile(r"(.*[\d.])\s*([a-zA-Z]+)")


def readings(cell: str) -> dict[str, float]:
    """The value of a cell for each decimal mark that can explain it: `1,234` has two."""
    if not cell.isascii():
        cell = _WIDE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), cell)
        cell = cell.translate(_SIGNS)
    if negative := _ACCOUNTANTS_MINUS.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    if _SPACED_THOUSANDS.fullmatch(cell):
        cell = re.sub(r"[^-+\d.,]", "", cell)
    return {
        mark: float(cell.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(cell)
    }


def split_unit(cell: str) -> tuple[str, str | None]:
    """`5.7 m` as its number and its unit."""
    match = _WITH_UNIT.fullmatch(cell)
    return (match[1], match[2].lower()) if match else (cell, None)


def is_number(cell: str) -> bool:
    return bool(readings(split_unit(cell)[0]))


def proven_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell cannot be read without."""
    each = (readings(split_unit(cell)[0]) for cell in cells)
    return {mark for found in each if len(found) == 1 for mark in found}
