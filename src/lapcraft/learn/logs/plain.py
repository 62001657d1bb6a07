"""A compiled parser for long files that hold nothing but short, plain numbers.

A whole number below 2⁵³ and a power of ten up to 10²² are both exact as doubles, so their product
or quotient is rounded once, to just what `float` gives. Any other cell is left to `quick`.
"""

import numpy as np
from numpy.typing import NDArray

from lapcraft.compiler.jit import kernel
from lapcraft.learn.logs.careful import Rows
from lapcraft.learn.logs.fields import CellKind
from lapcraft.learn.logs.layout import Layout

_POWERS = np.array([float(10**power) for power in range(23)])
_EXACT_BELOW = 2**53
_ZERO, _NINE, _PLUS, _MINUS, _SPACE, _END, _SMALL_E, _LARGE_E = b"09+- \neE"
_IRREGULAR = -1


def read_plainly(block: str, first_line: int, layout: Layout) -> Rows | None:
    width = layout.width
    plain = sum(field.kind == CellKind.PLAIN for field in layout.fields) == width
    if not plain or not block.isascii() or layout.separator in (" ", layout.mark):
        return None
    text = np.frombuffer(f"{block}\n".encode(), np.uint8)
    most_rows = len(text) // (2 * width) + 1  # a cell takes a digit and a separator at least
    values, lines = np.empty((most_rows, width)), np.empty(most_rows, np.int64)
    rows = _parse(text, ord(layout.separator), ord(layout.mark), _POWERS, values, lines)
    return None if rows == _IRREGULAR else Rows(values[:rows], lines[:rows] + first_line)


@kernel("the log reader")
def _parse(
    text: NDArray[np.uint8],
    separator: int,
    mark: int,
    powers: NDArray[np.float64],
    values: NDArray[np.float64],
    lines: NDArray[np.int64],
) -> int:
    """How many rows there are. `text` ends with a line end, which stops every inner loop."""
    at, row, line, width = 0, 0, 0, values.shape[1]
    while at < len(text):
        if text[at] == _END:
            at, line = at + 1, line + 1
            continue
        for column in range(width):
            while text[at] == _SPACE:
                at += 1
            sign = -1.0 if text[at] == _MINUS else 1.0
            at += text[at] == _MINUS or text[at] == _PLUS
            whole, digits, before_mark = 0, 0, -1
            while True:
                if _ZERO <= text[at] <= _NINE and whole < _EXACT_BELOW:
                    whole, digits = 10 * whole + (text[at] - _ZERO), digits + 1
                elif text[at] == mark and before_mark < 0:
                    before_mark = digits
                else:
                    break
                at += 1
            power = 0
            if text[at] == _SMALL_E or text[at] == _LARGE_E:
                step = -1 if text[at + 1] == _MINUS else 1
                at = first = at + 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
                while _ZERO <= text[at] <= _NINE and at < first + 3:
                    power, at = 10 * power + step * (text[at] - _ZERO), at + 1
                if at == first:
                    return _IRREGULAR
            power -= 0 if before_mark < 0 else digits - before_mark
            ended = text[at] == (separator if column < width - 1 else _END)
            if not ended or not digits or whole >= _EXACT_BELOW or abs(power) >= len(powers):
                return _IRREGULAR
            size = whole / powers[-power] if power < 0 else whole * powers[power]
            values[row, column], at = sign * size, at + 1
        lines[row] = line
        row, line = row + 1, line + 1
    return row
