"""Corrective rounds: the pupils drive, and the teacher says what it would have done.

This is DAgger (Ross, Gordon and Bagnell, 2011). A teacher's own log shows only the places that good
driving leads to. Each round adds those that the pupils' mistakes lead to.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.learn.logs.log import Log
from lapcraft.learn.logs.notes import SCRIPTED, Notes
from lapcraft.learn.recording import teacher as scripted
from lapcraft.learn.recording.record import driver_or_teacher, label_of, ready_to_drive
from lapcraft.learn.recording.recorder import Recorder
from lapcraft.learn.recording.stretches import drive, rows_in
from lapcraft.learn.runs.load import DriverSource
from lapcraft.model.drivers.builtin import builtin_name
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.drivers.linear import Linear
from lapcraft.model.tracks.generator import generate_track
from lapcraft.model.tracks.track import Track

ROUNDS, MAX_ROUNDS = 4, 50
ROUND_MINUTES = 1.0
_WIDTHS = (0.5, 1.0), (1.0, 4.0)
"""A round's generated roads, in multiples of the recorded one's least width."""
_ROADS_LONG = 100
_CHECK_MINUTES = 0.25
_FIRST_TRACK_SEED = 2**32
"""Far beyond those that people type, so that `random:7` stays unseen."""


@dataclass(frozen=True)
class CorrectiveRound:
    rows: int
    """That it added."""
    mishaps: int
    """How often a pupil touched a wall, stalled or turned back."""


class CorrectiveRounds:
    """Half of each round is on the recorded track, and half on new roads of other widths."""

    def __init__(
        self,
        teacher: DriverSource | None,
        settings: Mapping[str, Any],
        notes: Notes,
        track: Track,
        minutes: float,
        seed: int,
    ) -> None:
        """With no `teacher`, it is the one that drove the log."""
        self._game = Driver(
            car=notes.car,
            decision_steps=notes.decision_steps,
            rules=notes.rules,
            columns=notes.columns,
            driver=Linear(),
        )
        source = _teacher_of(notes) if teacher is None else teacher
        driver = driver_or_teacher(source)
        if settings and not driver:
            raise InputError("--set: the scripted teacher has no settings. Leave it out.")
        self._teacher = driver and with_settings(ready_to_drive(driver, notes.car), settings)
        self._rows = rows_in(minutes, self._game, "round_minutes")
        self._track, self._row_minutes = track, minutes / self._rows
        self._random = np.random.default_rng((seed, 1))
        self.done: list[CorrectiveRound] = []
        if not self._teacher_drives(track):
            raise InputError(
                f"--teacher: {label_of(source)} does not keep the log's car on {track.name}, so "
                "its corrections would mislead. Choose a driver that does."
            )

    def correct(self, log: Log, pupils: Sequence[Driver]) -> Log:
        """The log with one more round, in which the pupils take turns."""
        widths_m = (self._track.width_min_m * self._random.uniform(*each) for each in _WIDTHS)
        tracks = [self._track] * len(_WIDTHS) + [self._generated(each) for each in widths_m]
        minutes = max(1, self._rows // len(tracks)) * self._row_minutes
        rows, mishaps = len(log.values), 0
        for turn, track in enumerate(tracks, len(self.done)):
            pupil = pupils[turn % len(pupils)]
            driven = drive(
                self._teacher, self._game, track, minutes, pupil=pupil, seed=self._new_seed()
            )
            log, mishaps = _extended(log, driven.recorder), mishaps + driven.mishaps.total()
        self.done.append(CorrectiveRound(len(log.values) - rows, mishaps))
        return log

    def _generated(self, width_m: float) -> Track:
        """Or else the recorded track, for a teacher that knows only that."""
        seed = _FIRST_TRACK_SEED + self._new_seed()
        try:
            track = generate_track(seed, length_m=_ROADS_LONG * width_m, width_m=width_m)
            return track if self._teacher_drives(track) else self._track
        except InputError:  # The generator has limits of size, and an `ace` must find a plan.
            return self._track

    def _teacher_drives(self, track: Track) -> bool:
        """Whether it gets anywhere, and under its own rules without a mishap."""
        driven = drive(self._teacher, self._game, track, _CHECK_MINUTES, seed=self._new_seed())
        return not driven.mishaps and driven.progress_m > self._game.car.length_m

    def _new_seed(self) -> int:
        return int(self._random.integers(2**31))


def _teacher_of(notes: Notes) -> str:
    """A file's name is not followed, since it may be another driver's by now."""
    if notes.driven_by == SCRIPTED:
        return scripted.NAME
    if name := builtin_name(notes.driven_by):
        return name
    raise InputError(
        f"--rounds: this log was driven by {notes.driven_by}. Name the driver that is to correct "
        "the pupils with --teacher, and give its settings with --set."
    )


def _extended(log: Log, recorder: Recorder) -> Log:
    """Columns that were added to the log by hand are no inputs, and are filled with 0."""
    assert log.notes
    before, recorded = len(log.values), dict(zip(recorder.names, recorder.values.T, strict=True))
    blank = np.zeros(recorder.rows, np.float32)
    added = np.column_stack([recorded.get(name, blank) for name in log.names])
    stretches = (*log.stretches, *(before + row for row in recorder.stretches))
    notes = log.notes.model_copy(update={"rows": before + len(added), "stretches": stretches})
    return replace(log, values=np.vstack([log.values, added]), starts=(0,), notes=notes)
