"""The rows of one or more driving logs, as one table of numbers."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lapcraft.learn.logs.notes import Notes

Values = NDArray[np.float32]


def unnamed(column: int) -> str:
    """What we call a column that its file does not name. Users count from 1."""
    return f"column_{column + 1}"


@dataclass(frozen=True)
class Log:
    names: tuple[str, ...]
    """No two are the same."""
    values: Values
    """(rows, columns), in the precision that drivers read. Only `gaps` hold any NaN."""
    starts: tuple[int, ...] = (0,)
    """The row at which each file begins."""
    paths: tuple[Path, ...] = ()
    notes: Notes | None = None
    """What `record` kept beside the files."""
    warnings: tuple[str, ...] = ()
    """What reading assumed or skipped."""
    gaps: dict[int, str] = field(default_factory=dict)
    """The columns that lack too many numbers to be used, each with the place of the first gap."""

    @property
    def has_header(self) -> bool:
        return any(name != unnamed(column) for column, name in enumerate(self.names))

    @property
    def stretches(self) -> tuple[int, ...]:
        """The row at which each run of consecutive moments begins, as far as is known."""
        notes = self.notes
        return notes.stretches if notes and notes.rows == len(self.values) else self.starts

    @property
    def title(self) -> str:
        """What a message calls the log."""
        if len(self.paths) > 1:
            return f"{self.paths[0]} and {len(self.paths) - 1} more"
        return str(self.paths[0]) if self.paths else "The log"
