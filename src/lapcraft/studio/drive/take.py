"""A recording of the player, which grows over several spells and is saved as an ordinary log."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lapcraft.errors import InputError
from lapcraft.runs.recording.recorder import Recorder
from lapcraft.studio.drive.kart import STEP_S
from lapcraft.studio.drive.lineup import Lineup
from lapcraft.studio.library import Library

LEAST_S, MOST_S = 15, 1800
_MOVING = 0.15
"""Below this share of the top speed the car is waiting, stuck or backing out: nothing to copy."""
_LEAST_STEERING_S = 0.5


class Take:
    def __init__(self, lineup: Lineup, library: Library) -> None:
        self.lineup, self._library = replace(lineup, rivals=()), library
        self._recorder = Recorder(lineup.kart, lineup.track, "the player, in the studio")
        self.log: str | None = None
        """Its name in the library, once it has been saved."""
        self._saved_rows = self._steered_rows = 0

    @property
    def seconds(self) -> float:
        return self._recorder.rows * STEP_S

    @property
    def full(self) -> bool:
        return self.seconds >= MOST_S

    @property
    def mean_speed_mps(self) -> float:
        return self._recorder.mean_speed_mps

    def is_of(self, lineup: Lineup) -> bool:
        return lineup.track is self.lineup.track and lineup.kart == self.lineup.kart

    def add(
        self, readings: NDArray[np.float32], controls: tuple[float, float], speed_mps: float
    ) -> None:
        if self.full or speed_mps < _MOVING * self.lineup.kart.car.top_speed_mps:
            return self.cut()
        self._steered_rows += controls[0] != 0
        return self._recorder.add(readings, controls, speed_mps)

    def cut(self) -> None:
        self._recorder.cut()

    def save(self) -> None:
        """A take has one file, which it replaces as it grows."""
        library = self._library
        if self._recorder.rows == self._saved_rows:
            return
        if self.log is None:
            path = library.new_path("logs", f"drive-{self.lineup.track.name}", ".csv")
        else:
            path = library.folder / self.log
        self._recorder.save(path, overwrite=self.log is not None)
        self.log, self._saved_rows = library.name_of(path), self._recorder.rows
        library.refresh()

    def check_teachable(self) -> None:
        if self.seconds < LEAST_S:
            raise InputError(
                f"That is only {int(self.seconds)} s of driving, too little to learn from. "
                f"Record at least {LEAST_S} s; a lap or two is better.",
                code="too_short",
            )
        if self._steered_rows * STEP_S < _LEAST_STEERING_S:
            raise InputError("The recording has no steering to learn from. Record some bends.")
