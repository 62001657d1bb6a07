"""One log file as a table of numbers."""

import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.learn.logs.careful import Rows, read_carefully, split_block
from lapcraft.learn.logs.ending import cut_off_at, summary_at
from lapcraft.learn.logs.fields import CellKind
from lapcraft.learn.logs.layout import Layout, find_layout
from lapcraft.learn.logs.log import Values, unnamed
from lapcraft.learn.logs.names import column_names
from lapcraft.learn.logs.plain import read_plainly
from lapcraft.learn.logs.quick import read_quickly
from lapcraft.learn.logs.text import blocks, log_text

_BLOCK_CHARACTERS = (2**18, 2**12)
"""A block with an irregular row is tried again in small pieces, so that few rows go slowly."""
_WORTH_COMPILING_CHARACTERS = 2**23


@dataclass(frozen=True)
class LogFile:
    path: Path
    names: list[str]
    """Empty where the file gives none."""
    values: Values
    """NaN where a cell holds no finite number."""
    gaps: dict[int, str]
    """For each column with a NaN, a sentence on the first."""
    warnings: list[str]


def read_file(path: Path, precision: type = np.float32) -> LogFile:
    """Drivers read float32, but a clock that counts from 1970 needs float64."""
    text = log_text(path)
    layout = find_layout(text, path)
    names, warnings = column_names(layout)
    for find, what in ((summary_at, "sums up the rows"), (cut_off_at, "the last row is cut off")):
        if (end := find(text, layout)) is not None:
            text = text[:end]
            line = text.count("\n") + 1
            warnings.append(f"{path}, line {line}: {what}, so it was skipped.")
    start = 0
    for _ in range(layout.first_line - 1):
        start = text.find("\n", start) + 1 or len(text)
    margin = 0
    while not names[margin] and not any(row.cells[margin] for row in layout.sample):
        margin += 1
    parts: list[Values] = []
    remarks: list[int] = []
    gaps: dict[int, str] = {}
    compiled = len(text) >= _WORTH_COMPILING_CHARACTERS
    for block, line, rows in _read_blocks(text, start, layout.first_line, layout, compiled):
        with np.errstate(over="ignore"):
            values: Values = rows.values[:, margin:].astype(precision)
        if (missing := ~np.isfinite(values)).any():
            values[missing] = np.nan
            for column in sorted({*np.flatnonzero(missing.any(axis=0)).tolist()} - gaps.keys()):
                at = int(rows.lines[missing[:, column].argmax()])
                cell = _cell(block, line, at, column + margin, layout)
                name = names[column + margin] or unnamed(column)
                gaps[column] = f"{path}, line {at}: {name} {cell}."
        parts.append(values)
        remarks += rows.remarks
    del text
    if not any(map(len, parts)):
        raise InputError(f"{path}: found no whole row of numbers. Record it again.")
    if remarks:
        more = f" So were {len(remarks) - 1:,} more." * (len(remarks) > 1)
        warnings.append(f"{path}, line {remarks[0]}: holds no number, so it was skipped.{more}")
    return LogFile(path, names[margin:], np.concatenate(parts), gaps, warnings)


def _read_blocks(
    text: str, start: int, line: int, layout: Layout, compiled: bool, level: int = 0
) -> Iterator[tuple[str, int, Rows]]:
    """Each block, the number of its first line, and its rows."""
    for block in blocks(text, _BLOCK_CHARACTERS[level], start):
        rows = read_plainly(block, line, layout) if compiled else None
        if rows := rows or read_quickly(block, line, layout):
            yield block, line, rows
        elif level + 1 < len(_BLOCK_CHARACTERS):
            yield from _read_blocks(block, 0, line, layout, compiled, level + 1)
        else:
            yield block, line, read_carefully(block, line, layout)
        line += block.count("\n")


def _cell(block: str, first_line: int, line: int, column: int, layout: Layout) -> str:
    """What stands in place of a number, as the end of a sentence."""
    onwards = block.split("\n", line - first_line)[-1]
    cells = split_block(next(blocks(onwards, 0)), line, layout)[0].cells
    at = int(np.searchsorted(np.cumsum([f.size for f in layout.fields]), column, side="right"))
    if at >= len(cells) or not cells[at]:
        return "is empty"
    shown = reprlib.repr(cells[at])[1:-1]
    if layout.fields[at].kind == CellKind.LIST:
        return f'is no finite number, in "{shown}"'
    return f'is "{shown}", which is no finite number'
