"""Finding a log's separator, header and kinds of cell from a sample of its rows."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice
from pathlib import Path

from lapcraft.io.errors import InputError
from lapcraft.io.tables.cells import (
    COMMENT,
    COMMENT_MARK,
    HEADER_WITHIN_LINES,
    SEPARATORS,
    Row,
    find_separator,
    split,
    split_rows,
)
from lapcraft.learn.logs.fields import (
    ColumnFormat,
    holds_numbers,
    is_missing,
    list_field,
    scalar_field,
    spellings,
)
from lapcraft.learn.logs.text import blocks
from lapcraft.learn.logs.vocabulary import control_named

MAX_COLUMNS = 4096
_HEAD_CHARACTERS = 100_000
_HEAD_CELLS = 1_500
_PLACES = 12
"""How many other parts of the file are sampled."""
_PLACE_CHARACTERS = 400
_NAME = re.compile(r"[^\W\d][^:=]{0,40}")
_DECLARED = re.compile(r'\s*"?sep=(.)', re.IGNORECASE)
_BRACKETED = r"\[[^\[\]\"\n]*\]|\([-+\d.][^()\"\n]*,[^()\"\n]*\)"
_ENCLOSED = re.compile(rf'"\[[^"]*"|"[^"\n]*"|{_BRACKETED}')
_BARE_LIST = re.compile(rf'("[^"]*")|(?<![^\s,;|])({_BRACKETED})')


@dataclass(frozen=True)
class Layout:
    path: Path
    separator: str
    bare_lists: bool
    """Whether lists stand in their brackets without quotes."""
    header: Row | None
    repeatable: frozenset[tuple[str, ...]]
    """The header and its row of units, which may come again, in lower case."""
    first_line: int
    """Where the rows of numbers begin, from 1."""
    width: int
    """The cells in a usual row. Those past the last of `fields` are empty."""
    filled: int
    """The cells in a usual row, up to its last that is not empty."""
    fields: tuple[ColumnFormat, ...]
    mark: str
    sample: list[Row]


def quote_lists(text: str) -> str:
    return _BARE_LIST.sub(lambda match: match[1] or f'"{match[2]}"', text)


def rows_in(text: str, separator: str, path: Path, first: int, strict: bool = True) -> list[Row]:
    lines = ["" if COMMENT.match(line) else line for line in text.split("\n")]
    return split_rows(lines, separator, path, first, strict)


def folded(row: Row) -> tuple[str, ...]:
    return tuple(cell.casefold() for cell in row.cells[: row.filled])


def find_layout(text: str, path: Path) -> Layout:
    head = next(blocks(text, _HEAD_CHARACTERS), "")
    lines = head.split("\n", 2 * HEADER_WITHIN_LINES)[: 2 * HEADER_WITHIN_LINES]
    _check_width(max(max(map(line.count, ",;\t|")) for line in lines), path)
    separator = _separator(lines)
    bare_lists = (quoted := quote_lists(head)) != head and quoted.count('"') > head.count('"') + 4
    rows = rows_in(quoted if bare_lists else head, separator, path, 1, strict=False)
    rows = rows[: HEADER_WITHIN_LINES + 20]
    _check_width(max((len(row.cells) for row in rows), default=0), path)
    data = _data_rows(rows)
    if not data:
        raise InputError(f"{path}: found no rows of numbers. Check that it is a driving log.")
    width, filled = _usual(len(row.cells) for row in data), _usual(row.filled for row in data)
    header, units, first_line = _top(lines, rows, data, separator, filled)
    named = header.filled if header else 0
    # One name may be missing, unless a decimal comma could have made the extra cell.
    spare = separator != "," or any("." in cell for row in data for cell in row.cells)
    if header and (named > width or filled > max(named + spare, len(header.cells))):
        fix = "Give each column a name, or remove the header."
        if separator == "," and filled > named:
            fix += " If the numbers have decimal commas, separate the cells with semicolons."
        raise InputError(
            f"{path}, line {header.line}: the header has {named} names, but line "
            f"{next(row.line for row in data if row.filled == filled)} has {filled} cells.\n{fix}"
        )
    repeatable = frozenset(folded(row) for row in (header, units) if row)
    usual = [row for row in data if row.line >= first_line and len(row.cells) == width]
    usual = usual[: max(10, _HEAD_CELLS // width)]
    for piece in _elsewhere(text):
        more = rows_in(quote_lists(piece) if bare_lists else piece, separator, path, 0, False)
        usual += [row._replace(line=0) for row in _data_rows(more) if len(row.cells) == width]
    sample = [row for row in usual if folded(row) not in repeatable]
    if not sample:
        raise InputError(f"{path}: found no rows of numbers. Check that it is a driving log.")
    columns = [[row.cells[at] for row in sample] for at in range(max(named, filled))]
    lists = [list_field(cells) for cells in columns]
    mark = _decimal_mark(sample, [at for at, f in enumerate(lists) if not f], separator, path)
    pairs = list(zip(lists, columns, strict=True))
    seen = any(mark in cell and spellings(cell) for f, cells in pairs if not f for cell in cells)
    fields = tuple(listed or scalar_field(cells, mark, seen) for listed, cells in pairs)
    _check_width(sum(field.size for field in fields), path)
    return Layout(
        path=path,
        separator=separator,
        bare_lists=bare_lists,
        header=header,
        repeatable=repeatable,
        first_line=first_line,
        width=width,
        filled=filled,
        fields=fields,
        mark=mark,
        sample=sample,
    )


def _check_width(count: int, path: Path) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{path}: a row has more than the limit of {MAX_COLUMNS:,} columns. "
            "Save the log with fewer, and one row for each moment."
        )


def _usual(counts: Iterable[int]) -> int:
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count))


def _separator(lines: list[str]) -> str:
    """A list's own separator may be the commonest, so a header that fits the rows comes first."""
    if (declared := _DECLARED.match(lines[0])) and declared[1] in SEPARATORS:
        return declared[1]
    body = _ENCLOSED.sub("0", "\n".join(filterfalse(COMMENT.match, lines))).split("\n")
    likeliest = find_separator(body)
    last = [line for line in body if line.strip()][-3:]
    for separator in dict.fromkeys([likeliest, *SEPARATORS]):
        widths = {len(split(line, separator)) for line in last} - {1}
        for line in islice(filter(str.strip, lines), 10):
            cells = split(line, separator)
            if len(cells) in widths and _controls(cells):
                return separator
    return likeliest


def _controls(cells: Sequence[str]) -> int:
    words = (cell for cell in cells if any(map(str.isalpha, cell.replace("e", ""))))
    return sum(bool(control and control.claim) for control in map(control_named, words))


def _data_rows(rows: list[Row]) -> list[Row]:
    """Those with about as many numbers as most have. A header may have numbers for names."""
    counts = [sum(map(holds_numbers, row.cells[:64])) for row in rows]
    least = max(1.5, statistics.median([count for count in counts if count] or [0]) / 2)
    return [
        row
        for row, count in zip(rows, counts, strict=True)
        if count >= least and (count == min(row.filled, 64) or not _names_columns(row, rows[-1]))
    ]


def _names_columns(row: Row, last: Row) -> bool:
    """Whether it has words where the last row has numbers: several, or the name of a control."""
    pairs = zip(row.cells, last.cells, strict=False)
    words = [
        cell
        for cell, below in pairs
        if cell[:1].isalpha()
        and holds_numbers(below)
        and not (holds_numbers(cell) or is_missing(cell))
    ]
    return len(words) > 1 or bool(_controls(words))


def _top(
    lines: list[str], rows: list[Row], data: list[Row], separator: str, filled: int
) -> tuple[Row | None, Row | None, int]:
    """The header, its row of units, and the line after them and any titles."""
    first = next((row for row in data if 2 * row.filled > filled), data[0])
    cells = [cell for cell in first.cells if cell]
    if len(cells) > 3 and cells == [str(number) for number in range(len(cells))]:
        return None, None, first.line + 1  # what pandas writes for columns with no names
    above = [row for row in rows if row.line < first.line]
    for number, line in enumerate(lines[: first.line - 1], start=1):
        if COMMENT.match(line):
            # A commented header often keeps its old separator when the rows get a new one.
            each = (split(COMMENT_MARK.sub(r"\1", line), s) for s in (separator, *SEPARATORS[:-1]))
            found = (Row(number, names) for names in each if _controls(names))
            above += islice((row for row in found if 0 <= filled - row.filled <= 1), 1)

    def merit(row: Row) -> tuple[bool, int, int, int]:
        return abs(row.filled - filled) <= 1, _controls(row.cells), len({*row.cells}), row.line

    wordy = [row for row in above if not all(holds_numbers(c) or is_missing(c) for c in row.cells)]
    candidates = [row for row in wordy if 2 * row.filled > filled or _only_names(row)]
    header = max(candidates, key=merit, default=None)
    if header is None:
        return None, None, min(row.line for row in (first, *above) if row not in wordy)
    below = next((row for row in above if row.line > header.line), None)
    units = below if below and not any(map(holds_numbers, below.cells[1:])) else None
    return header, units, (units or header).line + 1


def _only_names(row: Row) -> bool:
    """Too short to be the right header, but too like one to be passed over as a title."""
    cells = row.cells[: row.filled]
    return (
        len(cells) >= 3 - _controls(cells) and len(cells) > 1 and all(map(_NAME.fullmatch, cells))
    )


def _elsewhere(text: str) -> list[str]:
    """A few lines from each of several places, since a log often begins with the car at rest."""
    places = (len(text) * n // _PLACES for n in range(1, _PLACES))
    starts = sorted({text.find("\n", place) + 1 for place in places} - {0, len(text)})
    return [text[at : text.find("\n", at + _PLACE_CHARACTERS) + 1] for at in starts]


def _decimal_mark(sample: list[Row], columns: list[int], separator: str, path: Path) -> str:
    """The one that most cells cannot be read without, or else one that a whole column has."""
    cells = [(row, row.cells[column]) for row in sample for column in columns]
    marked = [(row, cell, spellings(cell)) for row, cell in cells if "." in cell or "," in cell]
    proofs = Counter(mark for _, _, found in marked if len(found) == 1 for mark in found)
    if proofs:
        return proofs.most_common(1)[0][0]
    doubts = [(row, cell, found) for row, cell, found in marked if found]
    if separator == "," or not doubts:
        return "."
    for mark in ".,":
        for column in columns:
            if all(mark in row.cells[column] and spellings(row.cells[column]) for row in sample):
                return mark
    row, cell, found = doubts[0]
    raise InputError(
        f'{path}{f", line {row.line}" * bool(row.line)}: "{cell}" could be '
        f"{' or '.join(f'{value:g}' for value in sorted(found.values()))}.\n"
        "Save the file with one decimal mark and no thousands separators."
    )
