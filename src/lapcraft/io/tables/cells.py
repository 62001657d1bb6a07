"""Lines of delimited text, split into cells."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from lapcraft.io.errors import InputError
from lapcraft.io.tables.numerals import is_number

SEPARATORS = ("\t", ";", "|", ",", " ")

HEADER_WITHIN_LINES = 100
_SAMPLE_LINES = 24
_SAMPLE_CHARACTERS = 20_000
INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\x1a]")
# A spreadsheet's error values start with # too, and must not pass for comments.
COMMENT = re.compile(r"""\s*"?(?:\#(?!N/?[AV]\b|[A-Z/0]+[!?]|\#\#+(?:[,;\t]|$))|//|%)""", re.X)
COMMENT_MARK = re.compile(r'^(\s*"?)(?:#+|//|%+)\s*')
_TRAILING_COMMENT = re.compile(r'[ \t]+(?:#|//) [^"\n]*$', re.MULTILINE)
_QUOTED_LINE = re.compile(r'"((?:[^"]|"")*)"[,;\t]*')
_RULE = re.compile(r"[-=:+_ ]*")
_FORCED_TEXT = re.compile(r"""="(.*)"|'([^']*)'?""")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        """How many cells there are up to the last that is not empty."""
        count = len(self.cells)
        while count and not self.cells[count - 1]:
            count -= 1
        return count

    @property
    def numbers(self) -> int:
        return sum(map(is_number, self.cells))


def is_wrapped(lines: list[str]) -> bool:
    """Whether a spreadsheet put each whole line into one quoted cell."""
    sample = [line for line in lines[:HEADER_WITHIN_LINES] if line]
    return 2 * sum(bool(_QUOTED_LINE.fullmatch(line)) for line in sample) > len(sample)


def unwrapped(lines: list[str]) -> list[str]:
    matches = ((line, _QUOTED_LINE.fullmatch(line)) for line in lines)
    return [match[1].replace('""', '"') if match else line for line, match in matches]


def split(line: str, separator: str) -> list[str]:
    text = _spaced(line[:_SAMPLE_CHARACTERS], separator)
    return tidy(next(csv.reader([text], delimiter=separator, skipinitialspace=True), []))


def _spaced(line: str, separator: str) -> str:
    return " ".join(line.split()) if separator == " " else line


def tidy(cells: list[str]) -> list[str]:
    """Without padding, or the marks by which a spreadsheet keeps a number as text."""
    cells = [cell.strip() for cell in cells]
    for index, cell in enumerate(cells):
        if cell[:1] in ("=", "'") and (forced := _FORCED_TEXT.fullmatch(cell)):
            cells[index] = forced[1] or forced[2] or ""
    return cells


def find_separator(body: list[str]) -> str:
    """The one that makes the most cells into numbers."""
    lines = [line for line in body if any(map(str.isdigit, line))]
    sample = lines[:: len(lines) // _SAMPLE_LINES + 1]

    def score(separator: str) -> float:
        total = 0.0
        for line in sample:
            cells = [cell for cell in split(_TRAILING_COMMENT.sub("", line), separator) if cell]
            if len(cells) > 1:
                total += sum(map(is_number, cells)) / len(cells)
        return total

    return max(SEPARATORS, key=score) if sample else ","


def split_rows(
    body: list[str], separator: str, path: Path, first: int = 1, strict: bool = True
) -> list[Row]:
    """The rows that hold anything. `first` is the number of the first line."""
    text = "\n".join(_spaced(line, separator) for line in body)
    if "#" in text or "//" in text:
        text = _TRAILING_COMMENT.sub("", text)
    if '" ' in text and separator != " ":
        text = re.sub(rf'" +(?=[{separator}\n]|\Z)', '"', text)
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    rows, line = [], first
    try:
        for cells in reader:
            if not all(map(_RULE.fullmatch, cells)) or "-" in cells:
                rows.append(Row(line, tidy(cells)))
            line = reader.line_num + first
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: cannot be split into cells ({error}). Check its quotes."
        ) from None
    return [row for row in rows if row.filled]
