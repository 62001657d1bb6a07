"""What a column's numbers say about it, whatever its name."""

from itertools import groupby
from operator import itemgetter

import numpy as np

from lapcraft.learn.logs.log import Log, Values

_STUCK = 1e-5
"""A sensor that wavers by less than this share of its reading is only rounding."""
_CLOCK_ROWS = 200
_SAMPLE_ROWS = 20_000
_SHOWN_COLUMNS = 80
_BLOCK_ROWS = 64


class Survey:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.low = _down_columns(np.fmin, log.values)
        self.high = _down_columns(np.fmax, log.values)
        self.size = np.maximum(np.abs(self.low), np.abs(self.high))
        rows = np.arange(len(log.values))
        if len(rows) > _SAMPLE_ROWS:
            # Every nth row could fall in step with a driver that weaves.
            rows = np.sort(np.random.default_rng(0).choice(len(rows), _SAMPLE_ROWS, replace=False))
        self.sample = log.values[rows].astype(np.float64)
        """Rows from all over the log, in order."""
        self._files = np.searchsorted(log.starts, rows, side="right")

    def is_dead(self, column: int) -> bool:
        return bool(self.high[column] - self.low[column] <= _STUCK * self.size[column])

    def is_signed(self, column: int) -> bool:
        """A released pedal's noise does not count."""
        return bool(self.low[column] < -0.05 * self.size[column])

    def is_clock(self, column: int) -> bool:
        """Within each file it never falls, and it mostly rises."""
        steps = np.diff(self.sample[:, column])[np.diff(self._files) == 0]
        return len(steps) >= _CLOCK_ROWS and bool(steps.min() >= 0 and (steps > 0).mean() > 0.9)

    def looks(self, column: int) -> str:
        """A few words that help a person to tell which column this is."""
        if column in self.log.gaps:
            return "text or gaps"
        if self.is_dead(column):
            return f"always {self.high[column]:.6g}"
        cells = self.sample[:, column]
        parts = [f"{self.low[column]:.4g} to {self.high[column]:.4g}"]
        if self.is_clock(column):
            return f"{parts[0]}, only rises"
        if (count := len(np.unique(cells))) <= 5:
            parts.append(f"{count} values")
        if (share := (cells == 0).mean()) >= 0.1:
            parts.append(f"{share:.0%} zero")
        if (share := (cells == self.high[column]).mean()) >= 0.02:
            parts.append(f"{share:.0%} at the top")
        return ", ".join(parts)

    def table(self) -> str:
        """A line for each column, with its position."""
        names = self.log.names[:_SHOWN_COLUMNS]
        width = min(30, max(map(len, names)))
        labels = [f"{name:<{width}}  " if self.log.has_header else "" for name in names]
        texts = [label + self.looks(column) for column, label in enumerate(labels)]
        lines = []
        for text, alike in groupby(enumerate(texts, start=1), key=itemgetter(1)):
            first, *others = (position for position, _ in alike)
            lines.append(f"{f'{first}-{others[-1]}' if others else first:>7}  {text}")
        more = len(self.log.names) - len(names)
        return "\n".join(lines + [f"         and {more:,} more"] * bool(more))


def _down_columns(pick: np.ufunc, values: Values) -> np.ndarray:
    """NumPy is several times faster down a few long rows than down many short ones."""
    whole = len(values) - len(values) % _BLOCK_ROWS
    rest = values[whole:]
    if whole:
        blocks = pick.reduce(values[:whole].reshape(whole // _BLOCK_ROWS, -1))
        rest = np.concatenate([rest, blocks.reshape(_BLOCK_ROWS, -1)])
    return np.asarray(pick.reduce(rest), np.float64)
