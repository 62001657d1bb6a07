"""Collecting readings and controls as the rows of a log, and saving it with its notes."""

import csv
import io
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source, as_path, check_new, replacing, together
from lapcraft.learn.logs.driver_columns import columns_of, in_log_order
from lapcraft.learn.logs.notes import Notes, notes_path, write_notes
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.columns import CONTROLS
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks import native
from lapcraft.model.tracks.track import Track

_ROWS_AT_ONCE = 4096


def log_path(out: Source, *, overwrite: bool) -> Path:
    """Where to save a log, if that can be done and would destroy nothing unasked."""
    path = as_path(out)
    if path.suffix.lower() != ".csv":
        raise InputError(f'--out: got "{path}"; expected a name that ends in .csv.')
    for each in (path, notes_path(path)):
        check_new(each, overwrite=overwrite)
    return path


class Recorder:
    """The log of one car after another. `game` gives the car, its rules and the columns."""

    def __init__(
        self, game: Driver, track: Track, driven_by: str, driver: Driver | None = None
    ) -> None:
        """`driver` is None for a player or a script."""
        self._driver = driver
        self.game, self.track, self._driven_by = game, track, driven_by
        self._columns = columns = columns_of(game)
        order = in_log_order(columns)
        self.names = tuple(column.name for column in order)
        for name in self.names:
            if name != name.strip() or name[0] in "=+-@#" or not name.isprintable():
                raise InputError(
                    f"columns: the name {name!r} would be misread in a CSV file. Start it with a "
                    "letter, and keep it on one line."
                )
        known = (*game.car.sensor_names, *CONTROLS)
        self._sources = [known.index(column.means) for column in order]
        self._scales, self._offsets = np.array([(c.scale, c.offset) for c in order]).T
        self._parts: list[NDArray[np.float32]] = []
        self._stretches, self._sum_of_speeds = [0], 0.0
        self.rows, self._lifted = 0, False

    def add(self, readings: ArrayLike, controls: ArrayLike, speed_mps: ArrayLike) -> None:
        """One moment, or a row for each of several that follow one another.

        That is what the car's sensors read, the steering and pedal that were chosen on seeing it,
        and the car's forward speed.
        """
        sensed, chosen = np.atleast_2d(readings), np.atleast_2d(controls)
        if sensed.shape[1:] != (len(self.game.car.sensor_names),) or chosen.shape[1:] != (2,):
            raise ValueError("expected a reading for each of the car's sensors, and two controls")
        known = np.hstack([sensed, chosen, np.maximum(chosen[:, 1:] * [1, -1], 0)])
        self._parts.append((known[:, self._sources] * self._scales + self._offsets).astype("f4"))
        self._sum_of_speeds += float(np.sum(speed_mps, dtype=float))
        self._lifted |= bool((chosen[:, 1] < 1).any())
        self.rows += len(known)

    def cut(self) -> None:
        """The next row does not follow on from the last."""
        if self.rows > self._stretches[-1]:
            self._stretches.append(self.rows)

    @property
    def values(self) -> NDArray[np.float32]:
        """(rows, names), in the log's units."""
        return np.concatenate([np.empty((0, len(self.names)), np.float32), *self._parts])

    @property
    def stretches(self) -> tuple[int, ...]:
        """The row at which each begins."""
        return tuple(row for row in self._stretches if row < max(self.rows, 1))

    @property
    def mean_speed_mps(self) -> float:
        return self._sum_of_speeds / max(self.rows, 1)

    def notes(self) -> Notes:
        driver = self._driver
        reactive = driver and not driver.driver.FINDS_ITS_WAY
        speed_mps = min(max(round(self.mean_speed_mps, 3), 0), self.game.car.top_speed_mps)
        if driver and isinstance(driver.driver, Ace) and self._lifted:
            speed_mps = 0  # It takes bends at the limit, so no one speed would do.
        return Notes(
            driven_by=self._driven_by[:2000],
            driver_inputs=driver.car.input_names if driver and reactive else (),
            recovery=bool(driver and driver.recovery),
            car=self.game.car,
            decision_steps=self.game.decision_steps,
            rules=self.game.rules,
            columns=self._columns,
            held_speed_mps=speed_mps,
            rows=self.rows,
            stretches=self.stretches,
            track=native.to_document(self.track),
        )

    def save(self, out: Source, *, overwrite: bool = False) -> Path:
        """Write the log, to seven digits, and its notes beside it."""
        path, values, header = log_path(out, overwrite=overwrite), self.values, io.StringIO()
        csv.writer(header, lineterminator="\n").writerow(self.names)
        line = ",".join(["%.7g"] * len(self.names)) + "\n"
        with together(notes_path(path)), replacing(path) as file:
            file.write(header.getvalue().encode())
            for first in range(0, len(values), _ROWS_AT_ONCE):
                part = values[first : first + _ROWS_AT_ONCE]
                file.write((line * len(part) % tuple(part.ravel().tolist())).encode())
            write_notes(path, self.notes())
        return path
