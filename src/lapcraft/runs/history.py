"""The record of a run, a row for each generation."""

import math

import numpy as np

from lapcraft.tracks.track import Floats

COLUMNS = {
    "generation": "{:.0f}",
    "car_steps": "{:.0f}",
    "seconds": "{:.3f}",
    "best_score": "{:.6g}",
    "median_score": "{:.6g}",
    "best_lap_s": "{:.4f}",
}
Row = dict[str, float | None]


class History:
    def __init__(self, stored: Floats | None = None) -> None:
        self.rows: list[Row] = []
        self._lines = [",".join(COLUMNS)]
        for values in [] if stored is None else stored.tolist():
            self.add(*(None if math.isnan(value) else value for value in values))

    def add(self, *values: float | None) -> None:
        """Add a row, in the order of `COLUMNS`."""
        row = dict(zip(COLUMNS, values, strict=True))
        self.rows.append(row)
        cells = ("" if value is None else COLUMNS[key].format(value) for key, value in row.items())
        self._lines.append(",".join(cells))

    @property
    def seconds(self) -> float:
        return (self.rows[-1]["seconds"] or 0.0) if self.rows else 0.0

    def as_array(self) -> Floats:
        return np.array([list(row.values()) for row in self.rows], float).reshape(-1, len(COLUMNS))

    def as_csv(self) -> str:
        return "\n".join(self._lines) + "\n"
