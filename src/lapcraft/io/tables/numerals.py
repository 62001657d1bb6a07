"""The numbers in one cell, as programs and people in different countries spell them."""

import math
import re
import unicodedata

from lapcraft.io.tables.headings import METRES_PER

SWAP_MARKS = str.maketrans(",.", ".,")
TRUTH_VALUES = {"true": 1.0, "wahr": 1.0, "vrai": 1.0, "false": 0.0, "falsch": 0.0, "faux": 0.0}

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
_UNIT = "|".join([*METRES_PER, r"%|°|deg|rad|px|m?s|sec|[km]ph|rpm|g|[a-z]+/[a-z]+[2²]?"])
_WITH_UNIT = re.compile(rf"(.*?[\d)]\.?)\s*({_UNIT})", re.IGNORECASE)
_MISSING = re.compile(r"[-+]?(?:nan|inf|infinity|∞)|n/?a|null|none|nil|#.*|[-?–—]*", re.IGNORECASE)
_NUMPY_SCALAR = re.compile(r"np\.(?:float|int)\d+")
_NO_BRACKETS = str.maketrans("", "", "[](){}")
_LIST_SEPARATORS = (";", "|", ", ", ",")
_MOST_THOUSANDS = 4


def plain_number(cell: str, mark: str = ".") -> float | None:
    """The value of a cell that is written as a program would, which NumPy can read too."""
    cell = cell.strip() if mark == "." else cell.strip().translate(SWAP_MARKS)
    try:
        return float(cell) if cell.isascii() and "_" not in cell else None
    except ValueError:
        return None


def split_unit(cell: str) -> tuple[str, str]:
    """`5.7 m` as its number and its unit, which is in lower case and may be empty."""
    match = _WITH_UNIT.fullmatch(cell)
    return (match[1], match[2].lower()) if match else (cell, "")


def readings(cell: str) -> dict[str, float]:
    """The value of a cell for each decimal mark that can explain it: `1,234` has two."""
    cell = split_unit(cell)[0]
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


def is_number(cell: str) -> bool:
    return bool(readings(cell))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def holds_numbers(cell: str) -> bool:
    """Whether it is a finite number, true or false, or a list of numbers."""
    if (value := plain_number(cell)) is not None:
        return math.isfinite(value)
    return is_number(cell) or cell.lower() in TRUTH_VALUES or list_shape(cell) is not None


def list_shape(cell: str) -> tuple[int, str] | None:
    """How many numbers a cell such as `[1.5, 2, 0.25]` lists, and what separates them."""
    if plain_number(cell) is not None:
        return None
    between = next((each for each in _LIST_SEPARATORS if each in cell), " ")
    items = list_items(cell, between)
    if not items or any(plain_number(item) is None for item in items):
        return None
    if len(items) <= _MOST_THOUSANDS and is_number(cell):
        return None
    return (len(items), between) if len(items) > 1 or cell.startswith("[") else None


def list_items(cell: str, between: str) -> list[str]:
    return plain_lists(cell, between).split(None if between == " " else ",")


def plain_lists(text: str, between: str) -> str:
    """Lists as plain numbers with commas between, or with spaces if that is what they had."""
    if "np." in text:
        text = _NUMPY_SCALAR.sub("", text)
    text = text.translate(_NO_BRACKETS)
    if between == ",":
        return text
    if between == " ":
        return text.replace(",", ".")
    return text.replace(between, "\0").replace(",", ".").replace("\0", ",")
