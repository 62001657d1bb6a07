"""A training on a thread of its own, which goes a generation at a time or flat out."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from lapcraft.errors import InputError
from lapcraft.files import fenced
from lapcraft.learn.evolution import Brood
from lapcraft.learn.schedule import Change, Position, Schedule
from lapcraft.learn.trials import Trials
from lapcraft.recipes.recipe import Recipe
from lapcraft.runs.folder import RunFolder
from lapcraft.runs.training.run import Training
from lapcraft.settings import Document
from lapcraft.studio.library import Library
from lapcraft.tracks.obstacles import Obstacle
from lapcraft.tracks.track import Floats

_NEWS_EVERY_S = 0.4
_SETTLE_S = 0.3
"""Flat out, training waits while something is dragged, so that a drag is logged as one change."""


class OpenEnded(Training):
    """It has no goal, so its recipe always says how far it has got, and repeats it to there."""

    def save(self) -> None:
        if self.folder:
            self.aim_for(self.evolution.generation, 0.0)
            # First, since a checkpoint is of no use without the changes that led to it.
            self.folder.write_recipe(self.job.recipe)
        super().save()


class Snapshot(NamedTuple):
    """A training after one of its generations. Another thread can read it at leisure."""

    generation: int
    brood: Brood
    trials: Trials
    position: Position
    recipe: Recipe
    """As its stages and changes have left it."""
    schedule: Schedule
    champion: Floats
    best_lap_s: float | None


class Wishes(NamedTuple):
    """What is to change at the next generation."""

    settings: Document
    obstacles: dict[int, tuple[Obstacle, ...]]
    """By the index of their track."""

    def then(self, later: "Wishes") -> "Wishes":
        return Wishes(self.settings | later.settings, self.obstacles | later.obstacles)

    def as_changes(self, generation: int) -> list[Change]:
        changes = [Change(generation=generation, settings=self.settings)] * bool(self.settings)
        return changes + [
            Change(generation=generation, obstacles=boxes, on_track=at + 1)
            for at, boxes in self.obstacles.items()
        ]


class Trainer:
    """Its methods are for the room's thread. `news` and `trouble` are called on its own."""

    def __init__(
        self,
        training: OpenEnded,
        library: Library,
        news: Callable[[], object],
        trouble: Callable[[Exception], object],
    ) -> None:
        """Trains a first generation here and now."""
        self.training, self._library, self._news, self._trouble = training, library, news, trouble
        self._turn = threading.Condition()
        self._wishes = self._granting = Wishes({}, {})
        self._tasks: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._flat_out = self._keeping = self._closing = False
        self._until, self._wished_at = 0, 0.0
        self.failed = False
        """A generation went wrong half way, so nothing more is trained or saved."""
        with training.learning():
            self._advance()
        self._thread = threading.Thread(target=self._live, name="training", daemon=True)

    def begin(self) -> None:
        self._thread.start()

    @property
    def run_name(self) -> str | None:
        folder = self.training.folder
        return self._library.name_of(folder.path) if folder else None

    def state(self) -> tuple[Snapshot, Wishes]:
        """The latest generation, and all that has been wished and has not affected it."""
        with self._turn:
            return self.latest, self._granting.then(self._wishes)

    def wish(self, wishes: Wishes) -> None:
        with self._turn:
            self._wishes = self._wishes.then(wishes)
            self._wished_at = time.monotonic()

    def go_on(self, *, until: int = 0, flat_out: bool = False) -> None:
        """Train up to a generation, or without end; with neither, stop after the one under way."""
        with self._turn:
            self._until, self._flat_out = until, flat_out
            self._turn.notify()

    def keep_soon(self) -> None:
        """Give the run a folder after its next generation, if it has none."""
        self._keeping = True

    def keep(self) -> Future[str | None]:
        """Give it one now, complete and up to date. The result is the run's name."""
        outcome: Future[str | None] = Future()
        with self._turn:
            self._tasks.append((self._complete, outcome))
            self._turn.notify()
        return outcome

    def close(self) -> threading.Thread:
        """Complete the run's folder, if it has one, and free it. Returns the thread to wait for."""
        with self._turn:
            self._closing = True
            self._turn.notify()
        return self._thread

    def _has_work(self) -> bool:
        wanted = self._flat_out or self.latest.generation < self._until
        return wanted and not (self.failed or self._closing or self._tasks)

    def _live(self) -> None:
        with fenced(self._library.folder):
            while True:
                with self._turn:
                    self._turn.wait_for(lambda: self._tasks or self._closing or self._has_work())
                if self._tasks:
                    self._do(*self._tasks.popleft())
                elif self._closing:
                    return self._finish()
                else:
                    self._learn()
                self._news()

    def _do(self, task: Callable[[], Any], outcome: Future[Any]) -> None:
        try:
            outcome.set_result(task())
        except Exception as error:
            outcome.set_exception(error)

    def _learn(self) -> None:
        try:
            with self.training.learning():
                told_at = time.monotonic()
                while self._has_work():
                    now = time.monotonic()
                    if self._flat_out and now - self._wished_at < _SETTLE_S:
                        break
                    self._advance()
                    if now - told_at > _NEWS_EVERY_S:
                        told_at = now
                        self._news()
            if self._has_work():
                time.sleep(_SETTLE_S / 2)
            elif self.training.folder:
                self.training.save()
        except Exception as error:
            self.failed = True
            self._trouble(error)

    def _advance(self) -> None:
        training, evolution = self.training, self.training.evolution
        with self._turn:
            self._granting, self._wishes = self._wishes, Wishes({}, {})
        for change in self._granting.as_changes(evolution.generation + 1):
            try:
                training.amend(change)
                self._keeping = True
            except InputError as error:
                self._trouble(error)
        training.advance()
        assert evolution.latest
        snapshot = Snapshot(
            evolution.generation,
            evolution.latest,
            evolution.trials,
            evolution.position,
            training.plan.setting(evolution.position).recipe,
            training.plan.schedule,
            evolution.champion.genome,
            evolution.best_lap_s,
        )
        if self._keeping and not training.folder:
            self._keeping = False
            try:
                self._move_in()
            except (InputError, OSError) as error:  # It can still be watched.
                self._trouble(error)
        with self._turn:
            self.latest, self._granting = snapshot, Wishes({}, {})

    def _move_in(self) -> None:
        training = self.training
        folder = RunFolder.claim(self._library.folder / "runs", training.job.tracks[0].name)
        folder.begin(training.job, training.opponents, overwrite=False)
        training.folder = folder
        training.save()
        self._library.refresh()

    def _complete(self) -> str | None:
        if self.failed:
            raise InputError("This run has stopped, and cannot be saved again. Start another.")
        if not self.training.folder:
            self._move_in()
        self.training.save()
        self.training.report()
        return self.run_name

    def _finish(self) -> None:
        try:
            if (self.training.folder or self._keeping) and not self.failed:
                self._complete()
        except Exception as error:
            self._trouble(error)
        finally:
            if self.training.folder:
                self.training.folder.unlock()
