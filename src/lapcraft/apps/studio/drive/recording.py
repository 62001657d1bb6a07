"""A recording of the player, which may be made in several parts, and is saved as an ordinary log.

Every kart is the same one at another scale, so a part from any track can be added. Its readings are
kept in the kart's own unit of length, and written in the metres of the latest kart.
"""

import numpy as np
from numpy.typing import NDArray

from lapcraft.apps.studio.drive.kart import STEP_S, scale_of
from lapcraft.apps.studio.library import Library
from lapcraft.apps.studio.places import Place
from lapcraft.io.errors import InputError
from lapcraft.learn.recording.recorder import Recorder
from lapcraft.model.drivers.driver import Driver

LEAST_S, MOST_S = 15, 1800
_MOVING = 0.15
"""Below this share of the top speed the car is waiting, stuck or backing out: nothing to copy."""
_LEAST_STEERING_S = 0.5


class PlayerRecording:
    place: Place
    kart: Driver
    """Those of its latest row."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.log: str | None = None
        """Its name in the library, once it has been saved."""
        self._stretches: list[list[NDArray[np.float64]]] = [[]]
        """Each row has the readings and the speed, over the kart's scale, and then the controls."""
        self._rows = self._saved_rows = self._steered_rows = self._own_speed_rows = 0
        self._sum_of_speeds = 0.0

    @property
    def seconds(self) -> float:
        return self._rows * STEP_S

    @property
    def full(self) -> bool:
        return self.seconds >= MOST_S

    @property
    def unsaved(self) -> bool:
        return self._rows != self._saved_rows

    @property
    def mean_speed_mps(self) -> float:
        """No more than the latest kart can do."""
        mean_mps = scale_of(self.kart) * self._sum_of_speeds / self._own_speed_rows
        return min(mean_mps, self.kart.car.top_speed_mps)

    def add(
        self,
        place: Place,
        kart: Driver,
        readings: NDArray[np.float32],
        controls: tuple[float, float],
        speed_mps: float,
        *,
        own_speed: bool,
    ) -> None:
        """Only a speed that is the player's own counts in the mean, or each lesson would slow."""
        if self.full or speed_mps < _MOVING * kart.car.top_speed_mps:
            return self.cut()
        measured = np.append(readings, speed_mps).astype(float) / scale_of(kart)
        self.place, self.kart, self._rows = place, kart, self._rows + 1
        self._steered_rows += controls[0] != 0
        if own_speed:
            self._sum_of_speeds += measured[-1]
            self._own_speed_rows += 1
        return self._stretches[-1].append(np.append(measured, controls))

    def cut(self) -> None:
        if self._stretches[-1]:
            self._stretches.append([])

    def save(self) -> str:
        """It has one file, which it replaces as it grows. Returns its name."""
        library, track = self._library, self.place.with_boxes()
        recorder = Recorder(self.kart, track, "the player, in the studio")
        for rows in map(np.array, filter(None, self._stretches)):
            measured = scale_of(self.kart) * rows[:, :-2]
            recorder.cut()
            recorder.add(measured[:, :-1], rows[:, -2:], measured[:, -1])
        if self.log is None:
            path = library.new_path("logs", f"drive-{track.name}", ".csv")
        else:
            path = library.folder / self.log
        recorder.save(path, overwrite=self.log is not None)
        self.log, self._saved_rows = library.name_of(path), self._rows
        library.refresh()
        return self.log

    def check_teachable(self) -> None:
        if self.seconds < LEAST_S:
            raise InputError(
                f"That is only {int(self.seconds)} s of driving, too little to learn from. "
                f"Record at least {LEAST_S} s; a lap or two is better.",
                code="too_short",
            )
        if self._steered_rows * STEP_S < _LEAST_STEERING_S:
            raise InputError("The recording has no steering to learn from. Record some bends.")
