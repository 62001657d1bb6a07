"""Finding the separator, the header and the rows in a delimited file."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_text
from lapcraft.io.tables.cells import (
    COMMENT,
    COMMENT_MARK,
    HEADER_WITHIN_LINES,
    INVISIBLE,
    SEPARATORS,
    Row,
    find_separator,
    is_wrapped,
    split,
    split_rows,
    unwrapped,
)
from lapcraft.io.tables.headings import UNITS, Heading
from lapcraft.io.tables.table import Table

Recogniser = Callable[[Heading], bool]


def read_table(path: Path, recognises: Recogniser, max_rows: int) -> Table:
    """Read a table of mostly numbers.

    `recognises` says whether the caller knows a column's name, which tells the header from the
    titles and comments around it.
    """
    lines = INVISIBLE.sub("", read_text(path)).split("\n")
    if is_wrapped(lines):
        lines = unwrapped(lines)
    if sum(map(bool, lines)) > max_rows + HEADER_WITHIN_LINES:
        raise InputError(f"{path}: more than the limit of {max_rows:,} rows. Thin it out.")
    body = ["" if COMMENT.match(line) else line for line in lines]
    separator = find_separator(body)
    header = _named_header(lines, separator, recognises)
    if header:
        _check_nothing_above(body[: header.line - 1], header, separator, path)
        above = _tagged_rows_start(body[: header.line - 1], header, separator)
        body[:above], body[header.line - 1] = [""] * above, ""
    rows = split_rows(body, separator, path)
    if not header:
        header, rows = _skip_titles(rows)
    headings = (
        tuple(Heading.parse(cell) for cell in header.cells[: header.filled]) if header else None
    )
    if header and headings:
        headings, rows = _below_header(header, headings, rows)
    rows = _without_footer(rows)
    if not rows:
        raise InputError(f"{path}: found no rows of numbers. Check that it is the right file.")
    cells = _aligned(rows, len(headings) if headings else None, separator, path)
    return Table(path, separator, headings, cells, [row.line for row in rows])


def _named_header(lines: list[str], separator: str, recognises: Recogniser) -> Row | None:
    """The line, commented out or not, that has the most known names, and at least two."""
    best, most = None, (1, True)
    for number, line in enumerate(lines[:HEADER_WITHIN_LINES], start=1):
        if not re.search(r"[^\W\d_eE]", line):
            continue
        bare = COMMENT_MARK.sub(r"\1", line)
        # A commented header often keeps its old separator when the rows get a new one.
        for candidate in dict.fromkeys([separator, *SEPARATORS]):
            text = re.sub(r"\s+(?=[(\[])", "", bare) if candidate == " " else bare
            row = Row(number, split(text, candidate))
            known = sum(recognises(Heading.parse(cell)) for cell in row.cells)
            if known > 1:
                merit = (known, candidate == separator or candidate != " ")
                if merit > most:
                    best, most = row, merit
                break
    return best


def _check_nothing_above(lines: list[str], header: Row, separator: str, path: Path) -> None:
    rows = [Row(number, split(line, separator)) for number, line in enumerate(lines, start=1)]
    data = [row for row in rows if row.numbers == row.filled == header.filled]
    if data:
        raise InputError(
            f"{path}, line {data[0].line}: a row of numbers comes before the header on line "
            f"{header.line}. Move the header to the top."
        )


def _tagged_rows_start(lines: list[str], header: Row, separator: str) -> int:
    """How many lines above the header are titles. Files of cones get joined with it midway."""
    for index, line in enumerate(lines):
        row = Row(index, split(line, separator))
        if row.filled == header.filled and row.numbers >= max(2, row.filled - 1):
            return index
    return len(lines)


def _usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(row.filled for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _skip_titles(rows: list[Row]) -> tuple[Row | None, list[Row]]:
    """The rows from the first of data, and the header above them, whose names nobody knows."""
    width = _usual_width(rows)
    for index, row in enumerate(rows):
        numbers = row.numbers
        if numbers and (row.filled == width or numbers == sum(map(bool, row.cells)) > 1):
            above = rows[index - 1] if index else None
            return (above if above and above.filled == width else None), rows[index:]
    return None, []


def _below_header(
    header: Row, headings: tuple[Heading, ...], rows: list[Row]
) -> tuple[tuple[Heading, ...], list[Row]]:
    """Take in a row of units, and drop repeats of the header."""
    names = [cell.lower() for cell in header.cells[: header.filled]]
    rows = [
        row
        for row in rows
        if row.cells[0].lower() != names[0] or [c.lower() for c in row.cells[: row.filled]] != names
    ]
    if rows and not rows[0].numbers:
        units = [cell.strip("()[] ").lower() for cell in rows[0].cells] + [""] * len(headings)
        if UNITS.intersection(units):
            pairs = zip(headings, units, strict=False)
            return tuple(h._replace(unit=u.strip("-") or h.unit) for h, u in pairs), rows[1:]
    return headings, rows


def _without_footer(rows: list[Row]) -> list[Row]:
    """Drop closing remarks: a lone cell of text, where a row would have numbers."""
    count = len(rows)
    while count and sum(map(bool, rows[count - 1].cells)) == 1 and not rows[count - 1].numbers:
        count -= 1
    return rows[:count]


def _aligned(rows: list[Row], named: int | None, separator: str, path: Path) -> list[list[str]]:
    """Rows of one length. One that is longer or shorter may have shifted, so it is an error."""
    usual = _usual_width(rows)
    width = named or usual
    least = usual if max(len(row.cells) for row in rows) >= width else width
    for row in rows:
        if len(row.cells) != width and (row.filled > width or len(row.cells) < least):
            count = row.filled
            other = f"the header names {named}" if named else f"most rows have {usual}"
            fix = "Fix that row, or the header." if named else "Fix that row."
            if separator == "," and count > width:
                fix += " If the numbers have decimal commas, separate the cells with semicolons."
            raise InputError(
                f"{path}, line {row.line}: has {count} cell{'' if count == 1 else 's'}, "
                f"but {other}.\n{fix}"
            )
    cells = [(row.cells + [""] * width)[:width] for row in rows]
    margin = 0
    while not named and not any(row[margin] for row in cells):
        margin += 1
    return [row[margin:] for row in cells] if margin else cells
