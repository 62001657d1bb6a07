"""A table's separator, header and width: found from its first lines, and used to split the rest."""

import re
from dataclasses import dataclass
from itertools import count, filterfalse, islice
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.tables.cells import (
    BRACKETED,
    COMMENT,
    SEPARATORS,
    TRAILING_COMMENT,
    Row,
    quote_lists,
    split_line,
    split_rows,
)
from lapcraft.io.tables.header import (
    HEAD_ROWS,
    Vocabulary,
    count_known,
    data_rows,
    find_header,
    usual,
)
from lapcraft.io.tables.numerals import is_number
from lapcraft.io.tables.text import blocks, line_end

MAX_COLUMNS = 4096

_HEAD_CHARACTERS = 100_000
_SEPARATOR_LINES = 24
_DECLARED = re.compile(r'\s*"?sep=(.)', re.IGNORECASE)
_ENCLOSED = re.compile(rf'"\[[^"]*"|"[^"\n]*"|{BRACKETED}')
_DECIMAL_COMMAS = " If the numbers have decimal commas, separate the cells with semicolons."


@dataclass(frozen=True)
class Layout:
    path: Path
    separator: str
    bare_lists: bool
    """Whether lists stand in their brackets without quotes."""
    headers: tuple[Row, ...]
    """The row of names, if there is one, and any rows of units or sources below it."""
    first_line: int
    """Where the rows of numbers begin, from 1."""
    sample: list[Row]
    """The first rows of numbers."""
    width: int
    """The cells in a usual row."""
    filled: int
    """The cells in a usual row, up to its last that is not empty."""

    @property
    def names(self) -> list[str]:
        return self.headers[0].cells[: self.headers[0].filled] if self.headers else []

    @property
    def columns(self) -> int:
        return max(len(self.names), self.filled)

    def start(self, text: str) -> int:
        """Where `first_line` begins."""
        place = 0
        for _ in range(self.first_line - 1):
            place = line_end(text, place)
        return place

    def quoted(self, block: str) -> str:
        return quote_lists(block) if self.bare_lists else block

    def rows(self, block: str, line: int, strict: bool = True) -> list[Row]:
        """The rows of a block that begins at `line`, without any repeats of the header."""
        repeats = [header.folded for header in self.headers]
        firsts = {cells[0] for cells in repeats}
        return [
            row
            for row in split_rows(self.quoted(block), self.separator, self.path, line, strict)
            if row.cells[0].casefold() not in firsts or row.folded not in repeats
        ]

    def align(self, rows: list[Row]) -> None:
        """Pads or trims the rows' empty ends. A row of another length may have shifted."""
        columns = self.columns
        for row in rows:
            if len(row.cells) != columns and (row.filled > columns or len(row.cells) < self.filled):
                commas = _DECIMAL_COMMAS * (self.separator == "," and row.filled > columns)
                raise InputError(
                    f"{self.path}, line {row.line}: has {_cells(row.filled)}, but most rows have "
                    f"{self.filled}.\nFix or delete that row.{commas}"
                )
            row.cells[columns:] = [""] * (columns - len(row.cells))

    def margin(self, rows: list[Row]) -> int:
        """How many columns at the left have neither a name nor anything in `rows`."""
        rows = [*self.headers[:1], *rows]
        return next(at for at in count() if any(row.cells[at] for row in rows))

    def check_names(self, longest: int, may_lack: bool = False) -> None:
        """Refuse more names than the `longest` row has cells, or fewer than most rows have.

        With `may_lack`, one name may be left out, and any may be empty.
        """
        if not (named := len(self.names)):
            return
        most = max(named + 1, len(self.headers[0].cells)) if may_lack else named
        if named > longest or self.filled > most:
            row = next((row for row in self.sample if row.filled == self.filled), self.sample[0])
            commas = _DECIMAL_COMMAS * (self.separator == "," and self.filled > named)
            raise InputError(
                f"{self.path}, line {self.headers[0].line}: the header has {named} names, but line "
                f"{row.line} has {_cells(row.filled)}.\n"
                f"Give each column a name, or remove the header.{commas}"
            )


def find_layout(text: str, path: Path, knows: Vocabulary) -> Layout:
    head = next(blocks(text, _HEAD_CHARACTERS), "")
    lines = head.split("\n")
    body = [*islice(filter(str.strip, filterfalse(COMMENT.match, lines)), 2 * HEAD_ROWS)]
    check_width(max((line.count(each) for line in body for each in ",;\t|"), default=0), path)
    separator = _separator(lines[0], body, knows)
    quoted = quote_lists(head)
    bare_lists = quoted.count('"') > head.count('"') + 4
    rows = split_rows(quoted if bare_lists else head, separator, path, 1, strict=False)[:HEAD_ROWS]
    check_width(max((len(row.cells) for row in rows), default=0), path)
    data = data_rows(rows, knows)
    if not data:
        raise _no_rows(path)
    headers, start = find_header(lines, rows, data, separator, knows, path)
    if not (sample := [row for row in data if row.line >= start]):
        raise _no_rows(path)
    filled = usual(row.filled for row in sample)
    width = usual(len(row.cells) for row in sample if row.filled == filled)
    return Layout(path, separator, bare_lists, headers, start, sample, width, filled)


def _no_rows(path: Path) -> InputError:
    return InputError(f"{path}: found no rows of numbers. Check that it is the right file.")


def check_width(count: int, path: Path) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{path}: a row has more than the limit of {MAX_COLUMNS:,} columns. "
            "Save it with fewer, and one row for each point or moment."
        )


def _separator(top: str, body: list[str], knows: Vocabulary) -> str:
    """The one that makes the most cells into numbers.

    That may be a list's own separator, so one at which a known header fits the rows comes first.
    """
    if (declared := _DECLARED.match(top)) and declared[1] in SEPARATORS:
        return declared[1]
    bare = TRAILING_COMMENT.sub("", _ENCLOSED.sub("0", "\n".join(body))).split("\n")
    numeric = [line for line in bare if any(map(str.isdigit, line))]
    numeric = numeric[:: len(numeric) // _SEPARATOR_LINES + 1]

    def share_of_numbers(separator: str) -> float:
        rows = ([*filter(None, split_line(line, separator))] for line in numeric)
        return sum(sum(map(is_number, cells)) / len(cells) for cells in rows if len(cells) > 1)

    likeliest = max(SEPARATORS, key=share_of_numbers) if numeric else ","
    for separator in dict.fromkeys([likeliest, *SEPARATORS]):
        widths = {len(split_line(line, separator)) for line in bare[-3:]} - {1}
        for cells in (split_line(line, separator) for line in body[:10]):
            if len(cells) in widths and count_known(cells, knows):
                return separator
    return likeliest


def _cells(count: int) -> str:
    return f"{count} cell{'s' * (count != 1)}"
