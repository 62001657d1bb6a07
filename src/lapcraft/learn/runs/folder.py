"""The run folder. Every file is replaced whole, so a kill leaves each as it was or as it is now."""

import itertools
import logging
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.files import (
    allow_rewriting,
    check_inside,
    check_new,
    check_writable,
    make_folder,
    note_input,
    read_bytes,
    remove,
    replacing,
    sweep_partial_files,
    together,
    write_text,
)
from lapcraft.io.schema import parse
from lapcraft.io.shell import command_line
from lapcraft.learn.evolution.schedule import Schedule
from lapcraft.learn.recipes.load import Job
from lapcraft.learn.recipes.read import RECIPE_FILE, read_recipe
from lapcraft.learn.recipes.recipe import TRACK_LISTS, Recipe, TrackEntry
from lapcraft.learn.runs.lock import FolderLock
from lapcraft.learn.runs.stamp import stamp, stamp_in, stamped_files
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.native import save_track, to_document
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Floats, Track

DRIVER_FILE = "driver.json"
HISTORY_FILE = "history.csv"
REPORT_FILE = "report.html"
CHECKPOINT_FILE = "checkpoint.npz"
IMITATION_FILE = "imitation.json"
TUNING_FILE = "tuning.json"
TRACK_FILE = "tracks/1.json"
RUN_FILES = (DRIVER_FILE, CHECKPOINT_FILE, HISTORY_FILE, REPORT_FILE, RECIPE_FILE)
CHECKPOINT_VERSION = 1
MAX_CHECKPOINT_BYTES = 2**31
_HISTORY_PATIENCE_S = 1.0

T = TypeVar("T")

_log = logging.getLogger("lapcraft")


def track_file(number: int) -> str:
    return f"tracks/{number}.json"


def _opponent_file(number: int) -> str:
    return f"opponents/{number}.json"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock: FolderLock | None = None
        self._successor: Callable[[], None] | None = None
        """Lays out the run that is to replace the one here, when that has a driver of its own."""
        self._history_is_behind = False

    def lock(self) -> None:
        """Keep other trainings out until `unlock`. Raises InputError if one is here already.

        The holder may read the run's own files and write them again, as a resumed run does.
        """
        self._lock = self._lock or FolderLock(self.path)
        allow_rewriting(self.path / name for name in RUN_FILES)

    def unlock(self) -> None:
        if self._lock:
            self._lock.release()
        self._lock = None

    @classmethod
    def claim(cls, parent: Path, name: str) -> "RunFolder":
        """Make NAME, or NAME-2… if that is taken. Runs that start together get one each."""
        stem = re.sub(r"[^\w-]+", "-", name.lower()).strip("-")[:60] or "run"
        check_writable(parent / f"{stem}.json")
        path, number = parent / stem, 1
        while not make_folder(path):
            number += 1
            path = parent / f"{stem}-{number}"
        return cls(path)

    def holds_run(self) -> bool:
        return all((self.path / name).is_file() for name in (RECIPE_FILE, track_file(1)))

    def holds_imitation(self) -> bool:
        return (self.path / IMITATION_FILE).is_file()

    def remembers_track_of(self, driver: Path) -> bool:
        """`driver` is this folder, or a file in it."""
        if self.holds_run():
            return driver == self.path or driver.name == DRIVER_FILE
        one_level = (self.path / TUNING_FILE).is_file() and not (self.path / track_file(2)).exists()
        return (self.holds_imitation() or one_level) and (self.path / TRACK_FILE).is_file()

    def note_as_input(self) -> None:
        """A run or an imitation that is read is an input with all its files, opened or not."""
        if self.holds_run() or self.holds_imitation() or (self.path / TUNING_FILE).is_file():
            records = IMITATION_FILE, TUNING_FILE
            for pattern in (*RUN_FILES, *records, "tracks/[0-9]*", "opponents/[0-9]*"):
                note_input(*self.path.glob(pattern))

    def _own_files(self) -> set[Path]:
        """Those that a run wrote here, or may have."""
        stamped = stamped_files(self.path / RECIPE_FILE, (self.path / CHECKPOINT_FILE).exists())
        return set() if stamped is None else {*stamped, *(self.path / name for name in RUN_FILES)}

    def check_free(self, *, overwrite: bool) -> None:
        """Refuse to start a run where that would fail, or replace anything unasked.

        With `overwrite`, an earlier run's files may go, and no others.
        """
        if self.path.is_file():
            raise InputError(f"{self.path} is a file. Give --out a folder.")
        if self.holds_run() and not overwrite:
            raise InputError(
                f"{self.path} already holds a run. Pass --resume to continue it, --overwrite to "
                "replace it, or choose another --out.",
                code="exists",
            )
        own = self._own_files()
        for path in (self.path / name for name in RUN_FILES):
            check_new(path, overwrite=overwrite, ours=path in own)
        for path in sorted({self.path / TRACK_FILE, *own}):
            check_new(path, overwrite=True, ours=path in own)

    def begin(self, job: Job, opponents: Sequence[Driver], *, overwrite: bool) -> None:
        """Lock the folder, and write all that is needed to repeat this run.

        If an earlier run's driver is here, that run stays whole until this one is first saved.
        """
        self.check_free(overwrite=overwrite)
        try:
            with together():
                make_folder(self.path)
                self.lock()
                self.check_free(overwrite=overwrite)  # Another may have got here before the lock.
                earlier = self._own_files()
                tracks = self._places(track_file, (*job.tracks, *job.held_out))
                drivers = self._places(_opponent_file, opponents)
                for path in (*tracks, *drivers):
                    check_new(path, overwrite=True, ours=path in earlier)
                lay_out = partial(self._lay_out, job.recipe, tracks, drivers, earlier)
                self.sweep()
                if (self.path / DRIVER_FILE).exists():
                    self._successor = lay_out
                else:
                    lay_out()
        except BaseException:
            self.unlock()
            raise

    @property
    def keeps_earlier_run(self) -> bool:
        return self._successor is not None

    @contextmanager
    def saving(self) -> Iterator[None]:
        """What is first saved takes the place of an earlier run, all at once or not at all."""
        if (successor := self._successor) is None:
            yield
            return
        with together():
            successor()
            yield
        self._successor = None

    def _lay_out(
        self,
        recipe: Recipe,
        tracks: Mapping[Path, Track],
        opponents: Mapping[Path, Driver],
        earlier: set[Path],
    ) -> None:
        documents = {path: to_document(track) for path, track in tracks.items()}
        documents |= {path: driver.to_document() for path, driver in opponents.items()}
        with together(self.path / RECIPE_FILE):
            for path in sorted(earlier - {self.path / HISTORY_FILE}):  # See `write_history`.
                remove(path)
            for path, track in tracks.items():
                save_track(track, path)
            for path, driver in opponents.items():
                driver.save(path)
            self._write_recipe(recipe, stamp(documents))

    def _places(self, name: Callable[[int], str], things: Sequence[T]) -> dict[Path, T]:
        return {self.path / name(number): each for number, each in enumerate(things, 1)}

    def sweep(self) -> None:
        for name in (RECIPE_FILE, track_file(1), _opponent_file(1)):
            sweep_partial_files((self.path / name).parent)

    def write_recipe(self, recipe: Recipe) -> None:
        """Bring the recipe of the run that is here up to date."""
        self._write_recipe(recipe, stamp_in(self.path / RECIPE_FILE))

    def _write_recipe(self, recipe: Recipe, comments: str) -> None:
        entries = (TrackEntry(source=track_file(number)) for number in itertools.count(1))
        lists = {key: tuple(next(entries) for _ in getattr(recipe, key)) for key in TRACK_LISTS}
        opponents = tuple(
            opponent.model_copy(update={"source": _opponent_file(number)})
            for number, opponent in enumerate(recipe.opponents, 1)
        )
        stored = recipe.model_copy(update={**lists, "opponents": opponents})
        write_text(self.path / RECIPE_FILE, comments + stored.as_toml())

    def write_history(self, text: str) -> None:
        """People watch this file in spreadsheets, which hold it, so it never stops a run.

        It is written after the rest of a save, and the checkpoint has all its rows.
        """

        def write() -> None:
            try:
                with together(patience_s=0 if self._history_is_behind else _HISTORY_PATIENCE_S):
                    write_text(self.path / HISTORY_FILE, text)
            except (InputError, OSError) as error:
                if not self._history_is_behind:
                    _log.warning("%s\nThe run goes on. A later save or --resume updates it.", error)
                self._history_is_behind = True
            else:
                self._history_is_behind = False

        with together() as changes:
            changes.afterwards.append(write)

    def first_track(self, **options: Any) -> Track:
        """With the obstacles that the saved driver last trained among."""
        self.note_as_input()
        path, obstacles = self.path / track_file(1), self._latest_obstacles()
        if obstacles is None:
            return load_track(path, **options)
        return load_track(replace(load_track(path), obstacles=obstacles), **options)

    def _latest_obstacles(self) -> tuple[Obstacle, ...] | None:
        """None if no change to the run has touched those of its first track."""
        if not self.holds_run():
            return None
        document, source, _ = read_recipe(self.path)
        schedule = parse(Schedule, document.get("schedule", {}), f"{source}, schedule")
        if schedule.changes and (generation := self._generations_saved()) is not None:
            schedule = schedule.until(generation)
        return schedule.obstacles(len(schedule.changes)).get(0)

    def _generations_saved(self) -> int | None:
        """By the checkpoint, since the history may be behind it."""
        with suppress(InputError, KeyError, TypeError):
            return len((self.read_checkpoint() or {})["history"])
        path = self.path / HISTORY_FILE
        return read_bytes(path, MAX_CHECKPOINT_BYTES).count(b"\n") - 1 if path.is_file() else None

    def write_checkpoint(self, state: Mapping[str, Floats]) -> None:
        arrays: dict[str, Any] = {"version": np.array(CHECKPOINT_VERSION), **state}
        with replacing(self.path / CHECKPOINT_FILE) as file:
            np.savez(file, **arrays)

    def read_checkpoint(self) -> dict[str, Floats] | None:
        """None if the run was stopped before its first generation."""
        path = self.path / CHECKPOINT_FILE
        check_inside(path)
        note_input(path)
        if not path.exists():
            if (self.path / DRIVER_FILE).exists():  # Starting again would replace it.
                raise self.unusable_checkpoint("is missing")
            return None
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_CHECKPOINT_BYTES:
                    raise ValueError("too large")
            with np.load(path, allow_pickle=False) as stored:
                if int(stored["version"]) <= CHECKPOINT_VERSION:
                    keys = (key for key in stored.files if key != "version")
                    return {key: stored[key].astype(float) for key in keys}
        except Exception as error:  # A damaged archive can raise anything as it is read.
            raise self.unusable_checkpoint(f"is damaged ({error})") from None
        raise InputError(f"{path}: written by a newer Lapcraft. Upgrade Lapcraft.")

    def unusable_checkpoint(self, why: str) -> InputError:
        return InputError(
            f"{self.path / CHECKPOINT_FILE} {why}, so the run cannot resume. Its driver is "
            "unharmed. To repeat the run in a new folder: "
            + command_line("lapcraft", "train", self.path)
        )
