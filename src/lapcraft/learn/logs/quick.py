"""Reading a block of regular rows with NumPy's parser. At any doubt it leaves them to `careful`."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.tables.cells import tidy
from lapcraft.learn.logs.careful import Rows
from lapcraft.learn.logs.fields import SWAP_MARKS, CellKind, ColumnFormat, bare_lists
from lapcraft.learn.logs.layout import Layout, quote_lists

_COMMENTS = re.compile(r'(?:^|\s)"?(?:#|//)|^\s*"?%', re.MULTILINE)
Converter = Callable[[str], float]


def read_quickly(block: str, first_line: int, layout: Layout) -> Rows | None:
    block = quote_lists(block) if layout.bare_lists else block
    if not _is_regular(block, layout.separator):
        return None
    swap = SWAP_MARKS if layout.mark == "," else {}
    lines = (block.translate(swap) if swap else block).split("\n")
    places = np.flatnonzero(np.fromiter(map(len, lines), np.int64, len(lines)))
    lists: dict[int, list[str]] = {}
    beyond = range(len(layout.fields), layout.width)
    converters: dict[int, Converter] = dict.fromkeys(beyond, _empty)
    for at, field in enumerate(layout.fields):
        if field.kind == CellKind.LIST:
            converters[at] = _keeping(lists.setdefault(at, []))
        elif field.kind != CellKind.PLAIN:
            converters[at] = _converter(field, swap)
    try:
        shape = (len(places), layout.width)
        cells = _load(lines, layout.separator.translate(swap), shape, converters, '"')
        values = cells[:, : len(layout.fields)]
        for at in sorted(lists, reverse=True):
            field = layout.fields[at]
            text = bare_lists("\n".join(lists[at]).translate(swap), field.between)
            between = " " if field.between == " " else ","
            members = _load(text.split("\n"), between, (len(places), field.size))
            values = np.concatenate([values[:, :at], members, values[:, at + 1 :]], axis=1)
    except ValueError:
        return None
    finite = np.isfinite(values)
    if not finite.all() and not finite.any(axis=1).all():
        return None
    return Rows(values, places + first_line)


def _is_regular(block: str, separator: str) -> bool:
    """Whether it has no comments, and quotes only around whole cells."""
    if ("#" in block or "/" in block or "%" in block) and _COMMENTS.search(block):
        return False
    if '"' not in block:
        return True
    inside = f"[^{separator}\n]"
    return '"' not in re.sub(f'"(?<!{inside}")[^"\n]*"(?!{inside})', "", block)


def _load(
    lines: list[str],
    separator: str,
    shape: tuple[int, int],
    converters: Any = None,
    quote: str | None = None,
) -> NDArray[np.float64]:
    if not any(map(str.strip, lines)):
        raise ValueError("no rows")
    table = np.loadtxt(
        lines,
        delimiter=None if separator == " " else separator,
        comments=None,
        quotechar=quote,
        converters=converters or None,
        ndmin=2,
    )
    if table.shape != shape:
        raise ValueError("rows of another shape")
    return table


def _converter(field: ColumnFormat, swap: dict[int, int]) -> Converter:
    if field.kind == CellKind.TEXT:
        return lambda _: math.nan
    return lambda cell: field.number(tidy([cell.translate(swap)])[0])


def _keeping(cells: list[str]) -> Converter:
    def keep(cell: str) -> float:
        cells.append(cell)
        return 0.0

    return keep


def _empty(cell: str) -> float:
    if cell.strip():
        raise ValueError("a cell past the last column")
    return 0.0
