"""Lines of delimited text, split into cells."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from lapcraft.io.errors import InputError
from lapcraft.io.tables.numerals import holds_numbers

SEPARATORS = ("\t", ";", "|", ",", " ")
# A spreadsheet's error values start with # too, and must not pass for comments.
COMMENT = re.compile(r"""\s*"?(?:\#(?!N/?[AV]\b|[A-Z/0]+[!?]|\#\#+(?:[,;\t]|$))|//|%)""", re.X)
TRAILING_COMMENT = re.compile(r'[ \t]+(?:#|//) [^"\n]*$', re.MULTILINE)
BRACKETED = r"\[[^\[\]\"\n]*\]|\([-+\d.][^()\"\n]*,[^()\"\n]*\)"

_BARE_LIST = re.compile(rf'("[^"]*")|(?<![^\s,;|])({BRACKETED})')
_RULED_LINE = re.compile(r"[-=:+_ ]*")
_FORCED_TEXT = re.compile(r"""="(.*)"|'([^']*)'?""")
_BEFORE_UNIT = re.compile(r" (?<=\w )(?=[(\[][a-zA-Z°%])")
_LONGEST_LINE = 100_000


class Row(NamedTuple):
    line: int
    """Where it is in the file, from 1."""
    cells: list[str]

    @property
    def filled(self) -> int:
        """How many cells there are up to the last that is not empty."""
        count = len(self.cells)
        while count and not self.cells[count - 1]:
            count -= 1
        return count

    @property
    def has_numbers(self) -> bool:
        return any(map(holds_numbers, self.cells))

    @property
    def folded(self) -> list[str]:
        """The cells in lower case, by which a repeated header is known."""
        return [cell.casefold() for cell in self.cells[: self.filled]]


def quote_lists(text: str) -> str:
    """With quotes round each list in brackets, so that it stays in one cell."""
    return _BARE_LIST.sub(lambda match: match[1] or f'"{match[2]}"', text)


def tidy(raw: Iterable[str]) -> list[str]:
    """Without padding, or the marks by which a spreadsheet keeps a number as text."""
    cells = [cell.strip() for cell in raw]
    for index, cell in enumerate(cells):
        if cell[:1] in ("=", "'") and (forced := _FORCED_TEXT.fullmatch(cell)):
            cells[index] = forced[1] or forced[2] or ""
    return cells


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line, however its quotes stand."""
    text = _spaced(line[:_LONGEST_LINE], separator)
    return tidy(next(csv.reader([text], delimiter=separator, skipinitialspace=True), []))


def split_rows(text: str, separator: str, path: Path, first: int, strict: bool = True) -> list[Row]:
    """The rows that hold anything but a comment. `first` is the number of the first line."""
    lines = ("" if COMMENT.match(line) else _spaced(line, separator) for line in text.split("\n"))
    text = "\n".join(lines)
    if "#" in text or "//" in text:
        text = TRAILING_COMMENT.sub("", text)
    if '" ' in text and separator != " ":
        text = re.sub(rf'" +(?=[{separator}\n]|\Z)', '"', text)
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    rows, line = [], first
    try:
        for cells in reader:
            if not all(map(_RULED_LINE.fullmatch, cells)) or "-" in cells:
                rows.append(Row(line, tidy(cells)))
            line = reader.line_num + first
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: cannot be split into cells ({error}). Check its quotes."
        ) from None
    return [row for row in rows if any(row.cells)]


def _spaced(line: str, separator: str) -> str:
    """If spaces are the separator: with one between cells, and none in a name like `x (m)`."""
    return _BEFORE_UNIT.sub("", " ".join(line.split())) if separator == " " else line
