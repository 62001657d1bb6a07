"""What `tune` keeps: the driver, the levels that it drives, and what it did there."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from lapcraft.exports.plan import with_one_plan
from lapcraft.io.errors import InputError
from lapcraft.io.files import (
    allow_rewriting,
    check_new,
    check_writable,
    make_folder,
    read_json,
    remove,
    together,
    write_text,
)
from lapcraft.io.schema import Schema, check_format, parse, without_format
from lapcraft.learn.runs.folder import DRIVER_FILE, TUNING_FILE, track_file
from lapcraft.learn.runs.lock import FolderLock
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import Driver, read_driver
from lapcraft.model.tracks.native import save_track
from lapcraft.model.tracks.track import Track
from lapcraft.tuning.finishing import CheckedDriver

FORMAT, VERSION = "lapcraft-tuning", 1
MAX_LEVELS = 100


class TuningRecord(Schema):
    laps_s: tuple[float, ...] = Field(min_length=1, max_length=MAX_LEVELS)
    """The best lap in the game for each of the driver's plans."""
    game_s: float = Field(ge=0)
    """The game's time that was used, over every resumption."""


class TuningFolder:
    """It is held against other tunings and trainings until `release`."""

    def __init__(self, path: Path, levels: int, *, resume: bool, overwrite: bool) -> None:
        self.path, self.driver_path, self._record_path = (
            path,
            path / DRIVER_FILE,
            path / TUNING_FILE,
        )
        self._track_paths = [path / track_file(number + 1) for number in range(levels)]
        files, ours = (
            [self._record_path, self.driver_path, *self._track_paths],
            self._record_path.exists(),
        )
        if resume and overwrite:
            raise InputError("--resume goes on, and --overwrite begins again. Pass only one.")
        if resume and not ours:
            raise InputError(
                f"{path}: has no {TUNING_FILE} to resume. Leave out --resume.", code="not_found"
            )
        if ours and not (resume or overwrite):
            raise InputError(
                f"{path} holds a tuned driver. Pass --resume to go on with it, --overwrite to "
                "begin again, or another --out.",
                code="exists",
            )
        for file in files:
            check_writable(file)
            check_new(file, overwrite=resume or overwrite, ours=ours)
        self._had = 0
        """The levels of the driver that is to be replaced."""
        with suppress(InputError):
            self._had = len(self.read()[1].laps_s) if ours else 0
        self._is_new = make_folder(path)
        self._lock = FolderLock(path)
        allow_rewriting([*files, *(path / track_file(n + 1) for n in range(self._had))])

    def release(self) -> None:
        self._lock.release()
        if self._is_new and not any(self.path.iterdir()):
            self.path.rmdir()

    def read(self) -> tuple[Driver, TuningRecord]:
        path, document = self._record_path, read_json(self._record_path)
        check_format(document, FORMAT, VERSION, path)
        record = parse(TuningRecord, without_format(document, FORMAT, VERSION, path), path)
        driver = read_driver(self.driver_path)
        ace = driver.driver
        if not (isinstance(ace, Ace) and driver.car.game and len(ace.plans) == len(record.laps_s)):
            raise InputError(
                f"{self.driver_path}: is not the driver that was tuned. Pass --overwrite."
            )
        return driver, record

    def checked_on(self, tracks: Sequence[Track]) -> dict[int, CheckedDriver]:
        """What the folder holds, by level. Every level that it has must be among these."""
        driver, record = self.read()
        assert isinstance(driver.driver, Ace)
        plans = [driver.driver.plan_number(track, driver.car) for track in tracks]
        for number, plan in enumerate(driver.driver.plans):
            if number not in plans:
                raise InputError(
                    f'{self.path} also drives "{plan.track}", as that was then. Name every level '
                    "that it was tuned on, or pass --overwrite."
                )
        return {
            level: CheckedDriver(with_one_plan(driver, tracks[level]), record.laps_s[number])
            for level, number in enumerate(plans)
            if number is not None
        }

    def save(self, levels: Sequence[tuple[Track, CheckedDriver]], game_s: float) -> Driver:
        """As one driver, with a plan for each level in turn."""
        aces = [checked.driver.driver for _, checked in levels]
        joined = {
            key: sum((getattr(ace, key) for ace in aces), ())
            for key in ("plans", "offsets", "speeds")
        }
        driver = levels[0][1].driver.model_copy(
            update={"driver": aces[0].model_copy(update=joined)}
        )
        record = TuningRecord(
            laps_s=tuple(round(each.lap_s, 3) for _, each in levels), game_s=round(game_s, 3)
        )
        document = {"format": FORMAT, "version": VERSION, **record.model_dump(mode="json")}
        with together(self._record_path):
            for path, (track, _) in zip(self._track_paths, levels, strict=False):
                save_track(track, path)
            stale = (self.path / track_file(n) for n in range(len(levels) + 1, self._had + 1))
            for path in stale:
                remove(path)
            driver.save(self.driver_path)
            write_text(self._record_path, json.dumps(document, indent=1) + "\n")
        return driver
