"""Finding the separator, the header and the rows in a delimited file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from lapcraft.errors import InputError
from lapcraft.files import read_text
from lapcraft.tracks.delimited.headings import UNITS, Heading
from lapcraft.tracks.delimited.numerals import is_number
from lapcraft.tracks.delimited.table import Table

SEPARATORS = ("\t", ";", "|", ",", " ")

_SAMPLE_LINES = 24
_SAMPLE_CHARACTERS = 20_000
_HEADER_WITHIN_LINES = 100
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\x1a]")
# A spreadsheet's error values start with # too, and must not pass for comments.
_COMMENT = re.compile(r"""\s*"?(?:\#(?!N/?[AV]\b|[A-Z/0]+[!?]|\#\#+(?:[,;\t]|$))|//|%)""", re.X)
_COMMENT_MARK = re.compile(r'^(\s*"?)(?:#+|//|%+)\s*')
_TRAILING_COMMENT = re.compile(r'[ \t]+(?:#|//) [^"\n]*$', re.MULTILINE)
_QUOTED_LINE = re.compile(r'"((?:[^"]|"")*)"[,;\t]*')
_RULE = re.compile(r"[-=:+_ ]*")
_FORCED_TEXT = re.compile(r"""="(.*)"|'([^']*)'?""")

Recogniser = Callable[[Heading], bool]


class _Row(NamedTuple):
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


def read_table(path: Path, recognises: Recogniser, max_rows: int) -> Table:
    """Read a table of mostly numbers.

    `recognises` says whether the caller knows a column's name, which tells the header from the
    titles and comments around it.
    """
    lines = _unwrapped(_INVISIBLE.sub("", read_text(path)).split("\n"))
    if sum(map(bool, lines)) > max_rows + _HEADER_WITHIN_LINES:
        raise InputError(f"{path}: more than the limit of {max_rows:,} rows. Thin it out.")
    body = ["" if _COMMENT.match(line) else line for line in lines]
    separator = _separator(body)
    header = _named_header(lines, separator, recognises)
    if header:
        _check_nothing_above(body[: header.line - 1], header, separator, path)
        above = _tagged_rows_start(body[: header.line - 1], header, separator)
        body[:above], body[header.line - 1] = [""] * above, ""
    rows = _rows(body, separator, path)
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


def _unwrapped(lines: list[str]) -> list[str]:
    """Undo a spreadsheet that put each whole line into one quoted cell."""
    sample = [line for line in lines[:_HEADER_WITHIN_LINES] if line]
    if 2 * sum(bool(_QUOTED_LINE.fullmatch(line)) for line in sample) <= len(sample):
        return lines
    matches = ((line, _QUOTED_LINE.fullmatch(line)) for line in lines)
    return [match[1].replace('""', '"') if match else line for line, match in matches]


def _split(line: str, separator: str) -> list[str]:
    text = _spaced(line[:_SAMPLE_CHARACTERS], separator)
    return _tidy(next(csv.reader([text], delimiter=separator, skipinitialspace=True), []))


def _spaced(line: str, separator: str) -> str:
    return " ".join(line.split()) if separator == " " else line


def _tidy(cells: list[str]) -> list[str]:
    cells = [cell.strip() for cell in cells]
    for index, cell in enumerate(cells):
        if cell[:1] in ("=", "'") and (forced := _FORCED_TEXT.fullmatch(cell)):
            cells[index] = forced[1] or forced[2] or ""
    return cells


def _separator(body: list[str]) -> str:
    """The one that makes the most cells into numbers."""
    lines = [line for line in body if any(map(str.isdigit, line))]
    sample = lines[:: len(lines) // _SAMPLE_LINES + 1]

    def score(separator: str) -> float:
        total = 0.0
        for line in sample:
            cells = [cell for cell in _split(_TRAILING_COMMENT.sub("", line), separator) if cell]
            if len(cells) > 1:
                total += sum(map(is_number, cells)) / len(cells)
        return total

    return max(SEPARATORS, key=score) if sample else ","


def _named_header(lines: list[str], separator: str, recognises: Recogniser) -> _Row | None:
    """The line, commented out or not, that has the most known names, and at least two."""
    best, most = None, (1, True)
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], start=1):
        if not re.search(r"[^\W\d_eE]", line):
            continue
        bare = _COMMENT_MARK.sub(r"\1", line)
        # A commented header often keeps its old separator when the rows get a new one.
        for candidate in dict.fromkeys([separator, *SEPARATORS]):
            text = re.sub(r"\s+(?=[(\[])", "", bare) if candidate == " " else bare
            row = _Row(number, _split(text, candidate))
            known = sum(recognises(Heading.parse(cell)) for cell in row.cells)
            if known > 1:
                merit = (known, candidate == separator or candidate != " ")
                if merit > most:
                    best, most = row, merit
                break
    return best


def _check_nothing_above(lines: list[str], header: _Row, separator: str, path: Path) -> None:
    rows = [_Row(number, _split(line, separator)) for number, line in enumerate(lines, start=1)]
    data = [row for row in rows if row.numbers == row.filled == header.filled]
    if data:
        raise InputError(
            f"{path}, line {data[0].line}: a row of numbers comes before the header on line "
            f"{header.line}. Move the header to the top."
        )


def _tagged_rows_start(lines: list[str], header: _Row, separator: str) -> int:
    """How many lines above the header are titles. Files of cones get joined with it midway."""
    for index, line in enumerate(lines):
        row = _Row(index, _split(line, separator))
        if row.filled == header.filled and row.numbers >= max(2, row.filled - 1):
            return index
    return len(lines)


def _rows(body: list[str], separator: str, path: Path) -> list[_Row]:
    text = "\n".join(_spaced(line, separator) for line in body)
    if "#" in text or "//" in text:
        text = _TRAILING_COMMENT.sub("", text)
    if '" ' in text and separator != " ":
        text = re.sub(rf'" +(?=[{separator}\n]|\Z)', '"', text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if not all(map(_RULE.fullmatch, cells)) or "-" in cells:
                rows.append(_Row(line, _tidy(cells)))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: cannot be split into cells ({error}). Check its quotes."
        ) from None
    return [row for row in rows if row.filled]


def _usual_width(rows: Sequence[_Row]) -> int:
    counts = Counter(row.filled for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _skip_titles(rows: list[_Row]) -> tuple[_Row | None, list[_Row]]:
    """The rows from the first of data, and the header above them, whose names nobody knows."""
    width = _usual_width(rows)
    for index, row in enumerate(rows):
        numbers = row.numbers
        if numbers and (row.filled == width or numbers == sum(map(bool, row.cells)) > 1):
            above = rows[index - 1] if index else None
            return (above if above and above.filled == width else None), rows[index:]
    return None, []


def _below_header(
    header: _Row, headings: tuple[Heading, ...], rows: list[_Row]
) -> tuple[tuple[Heading, ...], list[_Row]]:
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


def _without_footer(rows: list[_Row]) -> list[_Row]:
    """Drop closing remarks: a lone cell of text, where a row would have numbers."""
    count = len(rows)
    while count and sum(map(bool, rows[count - 1].cells)) == 1 and not rows[count - 1].numbers:
        count -= 1
    return rows[:count]


def _aligned(rows: list[_Row], named: int | None, separator: str, path: Path) -> list[list[str]]:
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
