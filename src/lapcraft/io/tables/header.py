"""Telling a table's header from its titles, its comments and its rows of numbers."""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.tables.cells import COMMENT, SEPARATORS, Row, split_line
from lapcraft.io.tables.numerals import holds_numbers, is_missing

Vocabulary = Callable[[str], bool]
"""Whether the caller knows a column's name, which tells a header from titles and comments."""

HEAD_ROWS = 120

_SUMMARY_ROWS = 3
_SUMMARY_LINES = 2000
_COMMENT_MARK = re.compile(r'^(\s*"?)(?:#+|//|%+)\s*')
_NAME = re.compile(r"[^\W\d][^:=]{0,40}")


def find_header(
    lines: list[str],
    rows: list[Row],
    data: list[Row],
    separator: str,
    knows: Vocabulary,
    path: Path,
) -> tuple[tuple[Row, ...], int]:
    """The row of names with any rows that describe them, and the line where the numbers begin.

    `lines` and `rows` are the top of the file, and `data` is the rows that `data_rows` picks.
    """
    filled = usual(row.filled for row in data)
    # A title may have numbers too, but it has another length, and begins with a word or is short.
    first = next(
        row
        for row in data
        if row.filled == filled or (holds_numbers(row.cells[0]) and 2 * row.filled > filled)
    )
    worded = [row for row in rows if row not in data and not _only_numbers(row)]
    others = _split_again(lines[: first.line + HEAD_ROWS], worded, separator, filled, knows)
    if header := _best_header([*worded, *others], first.line, filled, knows):
        below = (row for row in rows if row.line > header.line)
        headers = (header, *takewhile(_describes_columns, below))
        return headers, _rows_above(header, data, worded, path) or headers[-1].line + 1
    if first.filled > 3 and all(c == str(n) for n, c in enumerate(filter(None, first.cells))):
        return (), first.line + 1  # Pandas numbers the columns that have no names.
    return (), min(row.line for row in rows if row is first or _only_numbers(row, 2))


def without_summary(text: str, knows: Vocabulary) -> str:
    """With blank lines in place of any smaller tables above the one whose names are known.

    Such a table, of lap times for instance, has a header of its own in which they are not.
    """
    *lines, rest = text.split("\n", _SUMMARY_LINES)
    rows = ([cell for cell in re.split(r"[,;\t]", line, maxsplit=64) if cell] for line in lines)
    names, found = 0, False
    for number, cells in enumerate(rows):
        if not any(holds_numbers(cell.strip(' "')) for cell in cells):
            if count_known(cells, knows) > 1:
                smaller = found and 2 * number < text.count("\n")
                return "\n".join([""] * number + lines[number:] + [rest]) if smaller else text
            names = len(cells)
        else:
            found, names = found or len(cells) == names > 1, 0
    return text


def usual(counts: Iterable[int]) -> int:
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count))


def data_rows(rows: list[Row], knows: Vocabulary) -> list[Row]:
    """Those with about as many numbers as most have. A header may have numbers for names."""

    counts = [sum(map(holds_numbers, row.cells[:64])) for row in rows]
    least = max(1.5, statistics.median([count for count in counts if count] or [0]) / 2)
    found = [(row, count) for row, count in zip(rows, counts, strict=True) if count >= least]
    return [
        row
        for row, count in found
        if count == min(row.filled, 64) or not _names_columns(row, found[-1][0], knows)
    ]


def _names_columns(row: Row, last: Row, knows: Vocabulary) -> bool:
    """Whether it has words where the last row has numbers: several, or one that is known."""
    words = [
        cell
        for cell, below in zip(row.cells, last.cells, strict=False)
        if cell[:1].isalpha() and holds_numbers(below)
        if not (holds_numbers(cell) or is_missing(cell))
    ]
    return len(words) > 1 or any(map(knows, words))


def count_known(cells: Sequence[str], knows: Vocabulary) -> int:
    return sum(knows(cell) for cell in cells if any(map(str.isalpha, cell.replace("e", ""))))


def _only_numbers(row: Row, least: int = 1) -> bool:
    return row.filled >= least and all(holds_numbers(c) or is_missing(c) for c in row.cells)


def _describes_columns(row: Row) -> bool:
    """Whether it could give their units, where a dash stands for none, or their sources."""
    return not row.has_numbers and ("-" in row.cells or not _only_numbers(row))


def _split_again(
    lines: list[str], worded: list[Row], separator: str, filled: int, knows: Vocabulary
) -> Iterator[Row]:
    """Headers that are commented out, or that kept their separator when the rows got a new one."""
    unsplit = {row.line for row in worded if row.filled == 1}
    for number, line in enumerate(lines, start=1):
        if number in unsplit or COMMENT.match(line):
            for each in dict.fromkeys([separator, *SEPARATORS]):
                row = Row(number, split_line(_COMMENT_MARK.sub(r"\1", line), each))
                known, fits = count_known(row.cells, knows), 0 <= filled - row.filled <= 1
                if each == " ":  # Any sentence splits at its spaces.
                    is_header = fits and 2 * known > row.filled * (each != separator)
                else:
                    is_header = known > 1 or (known > 0 and fits and number not in unsplit)
                if is_header:
                    yield row
                    break


def _best_header(
    candidates: list[Row], first_line: int, filled: int, knows: Vocabulary
) -> Row | None:
    """The best of the rows that could name the columns: one that fits, with the most known names.

    Below the first row of numbers, only two known names make a header.
    """
    merits = {}
    for index, row in enumerate(candidates):
        cells = row.cells[: row.filled]
        known = count_known(cells, knows)
        # One that is too short to be right may still be too like a header to pass for a title.
        only_names = len(cells) >= max(2, 3 - known) and all(map(_NAME.fullmatch, cells))
        if known > 1 or (row.line < first_line and (2 * len(cells) > filled or only_names)):
            fits = abs(len(cells) - filled) <= 1
            merits[index] = (fits, known, len({*cells}), -abs(row.line - first_line))
    return candidates[max(merits, key=merits.__getitem__)] if merits else None


def _rows_above(header: Row, data: list[Row], worded: list[Row], path: Path) -> int | None:
    """The line of the first row above the header, where files of cones were joined midway.

    Rows that have only numbers, or a header of their own, may have other columns.
    """

    def pattern(row: Row) -> tuple[bool, ...]:
        return tuple(map(holds_numbers, row.cells[: row.filled]))

    if data[0].line > header.line:
        return None
    common = Counter(map(pattern, data)).most_common(1)[0][0]
    above = [row for row in data if row.line < header.line and pattern(row) == common]
    if not above:
        return None
    titles = [row for row in worded if row.line < above[0].line]
    if titles and len(above) <= _SUMMARY_ROWS and above[-1].line + 1 < header.line:
        return None  # A summary, which a blank line sets apart.
    if all(common) or any(row.filled == len(common) for row in titles):
        raise InputError(
            f"{path}, line {above[0].line}: a row of numbers comes before the header on line "
            f"{header.line}. Move the header to the top."
        )
    return above[0].line
