"""The record of a run, a row for each generation. It is kept packed, since a run may last days."""

import math
from array import array

import numpy as np

from lapcraft.model.tracks.track import Floats

COLUMNS = {
    "generation": "{:.0f}",
    "car_steps": "{:.0f}",
    "seconds": "{:.3f}",
    "best_score": "{:.6g}",
    "median_score": "{:.6g}",
    "best_lap_s": "{:.4f}",
}
Row = dict[str, float | None]
_COUNTS = ("generation", "car_steps")


class History:
    def __init__(self, stored: Floats | None = None) -> None:
        self._numbers = array("d")
        self._text = bytearray(f"{','.join(COLUMNS)}\n".encode())
        for values in [] if stored is None else stored.tolist():
            self.add(*(None if math.isnan(value) else value for value in values))

    def __len__(self) -> int:
        return len(self._numbers) // len(COLUMNS)

    def add(self, *values: float | None) -> None:
        """Add a row, in the order of `COLUMNS`."""
        forms = zip(COLUMNS.values(), values, strict=True)
        line = ",".join("" if value is None else form.format(value) for form, value in forms)
        self._text += f"{line}\n".encode()
        self._numbers.extend([math.nan if value is None else value for value in values])

    def row(self, index: int) -> Row:
        first = range(len(self))[index] * len(COLUMNS)
        cells = zip(COLUMNS, self._numbers[first : first + len(COLUMNS)], strict=True)
        return {
            key: None if math.isnan(value) else int(value) if key in _COUNTS else value
            for key, value in cells
        }

    @property
    def rows(self) -> list[Row]:
        return [self.row(index) for index in range(len(self))]

    @property
    def seconds(self) -> float:
        return (self.row(-1)["seconds"] or 0.0) if self._numbers else 0.0

    def as_array(self) -> Floats:
        return np.array(self._numbers, float).reshape(-1, len(COLUMNS))

    def as_csv(self) -> str:
        return self._text.decode()
