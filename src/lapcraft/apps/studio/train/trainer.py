"""A training on a thread of its own, which goes a generation at a time or flat out."""

import contextvars
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from lapcraft.apps.studio.room import THREAD_PREFIX
from lapcraft.apps.studio.train.open_ended import OpenEndedTraining
from lapcraft.io.errors import InputError
from lapcraft.io.files import confined_to
from lapcraft.io.settings import Document
from lapcraft.learn.evolution.evolution import ScoredGeneration
from lapcraft.learn.evolution.schedule import Change, Position, Schedule
from lapcraft.learn.evolution.trials import Trials
from lapcraft.learn.recipes.recipe import Recipe
from lapcraft.learn.runs.folder import REPORT_FILE
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Floats

_NEWS_EVERY_S = 1.0
"""Flat out. Each piece of news has the page draw its charts again."""
_SETTLE_S = 0.3
"""Flat out, training waits while something is dragged, so that a drag is logged as one change."""

T = TypeVar("T")


class Snapshot(NamedTuple):
    """A training after one of its generations. Another thread can read it at leisure."""

    generation: int
    scored: ScoredGeneration
    trials: Trials
    position: Position
    recipe: Recipe
    """As its stages and changes have left it."""
    schedule: Schedule
    champion: Floats
    best_lap_s: float | None


class PendingChanges(NamedTuple):
    """What is to change at the next generation."""

    settings: Document
    obstacles: dict[int, tuple[Obstacle, ...]]
    """By the index of their track."""

    def then(self, later: "PendingChanges") -> "PendingChanges":
        return PendingChanges(self.settings | later.settings, self.obstacles | later.obstacles)

    def as_changes(self, generation: int) -> list[Change]:
        changes = [Change(generation=generation, settings=self.settings)] * bool(self.settings)
        return changes + [
            Change(generation=generation, obstacles=boxes, on_track=at + 1)
            for at, boxes in self.obstacles.items()
        ]


class Trainer:
    """Its methods are for other threads. `news`, `trouble` and `saved` are called on its own."""

    def __init__(
        self,
        training: OpenEndedTraining,
        news: Callable[[], object],
        trouble: Callable[[Exception], object],
        saved: Callable[[str], object],
    ) -> None:
        """Trains a first generation here and now."""
        self.training, self._news, self._trouble, self._saved = training, news, trouble, saved
        self._turn = threading.Condition()
        self._pending = self._applying = PendingChanges({}, {})
        self._tasks: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._flat_out = self._keeping = self._closing = self._ended = False
        self._until: float = 0
        self._requested_at = 0.0
        self._reported: object = None
        self.failed = False
        """A generation went wrong half way, so nothing more is trained or saved."""
        with training.learning():
            self._advance()
        self._thread = threading.Thread(
            target=self._live, name=f"{THREAD_PREFIX}training", daemon=True
        )

    def begin(self) -> None:
        self.training.library.live_runs.add(self)
        self._thread.start()

    def state(self) -> tuple[Snapshot, PendingChanges]:
        """The latest generation, and the changes that have yet to affect it."""
        with self._turn:
            return self.latest, self._applying.then(self._pending)

    def request(self, pending: PendingChanges) -> None:
        with self._turn:
            self._pending = self._pending.then(pending)
            self._requested_at = time.monotonic()

    def go_on(self, until: float, *, flat_out: bool = False) -> None:
        """Train up to a generation. If it has got there, it stops after the one under way."""
        with self._turn:
            self._until, self._flat_out = until, flat_out
            self._turn.notify()

    def keep_soon(self) -> None:
        """Give the run a folder after its next generation, if it has none."""
        self._keeping = True

    def keep(self) -> Future[str]:
        """Give it one now, complete and up to date. The result is the run's name."""
        return self._perform(self._complete)

    def holds(self, path: Path) -> bool:
        return self.training.is_in(path) or (path.is_file() and self.training.is_in(path.parent))

    def reading(self, work: Callable[[], T]) -> Future[T]:
        """Bring the folder up to date, and leave it so until `work` is done."""
        context = contextvars.copy_context()  # Confined as the caller is, not as this thread.

        def task() -> T:
            if not (self.failed or self._ended):
                self._complete()
            return context.run(work)

        return self._perform(task)

    def moving(self, work: Callable[[], None]) -> Future[None]:
        """If `work` takes the folder out of the library, the run goes on without one."""

        def task() -> None:
            folder = self.training.folder
            if folder:
                folder.unlock()
            try:
                work()
            finally:
                if folder and self.training.find_folder():
                    folder.lock()
                else:
                    self.training.release_folder()
                    self._keeping = False

        return self._perform(task)

    def close(self, *, pending: bool = True) -> threading.Thread:
        """Complete the run's folder, and free it. Returns the thread to wait for.

        It gets one if it has `pending` changes, unless they are no longer wanted.
        """
        with self._turn:
            self._closing, self._pending = (
                True,
                self._pending if pending else PendingChanges({}, {}),
            )
            self._turn.notify()
        return self._thread

    def _perform(self, task: Callable[[], T]) -> Future[T]:
        """Between two generations; or here and now, if it has ended."""
        outcome: Future[T] = Future()
        with self._turn:
            if not self._ended:
                self._tasks.append((task, outcome))
                self._turn.notify()
                return outcome
        self._do(task, outcome)
        return outcome

    def _has_work(self) -> bool:
        wanted = self.latest.generation < self._until
        return wanted and not (self.failed or self._closing or self._tasks)

    def _live(self) -> None:
        with confined_to(self.training.library.folder):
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
                    if self._flat_out and now - self._requested_at < _SETTLE_S:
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
            self._applying, self._pending = self._pending, PendingChanges({}, {})
        for change in self._applying.as_changes(evolution.generation + 1):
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
                training.take_folder()
            except (InputError, OSError) as error:  # It can still be watched.
                self._trouble(error)
        with self._turn:
            self.latest, self._applying = snapshot, PendingChanges({}, {})

    def _complete(self) -> str:
        """Pending changes take effect in the next generation, so that one is trained first."""
        if self.failed:
            raise InputError("This run has stopped, and cannot be saved again. Start another.")
        training = self.training
        if any(self._pending):
            try:
                with training.learning():
                    self._advance()
            except Exception:
                self.failed = True
                raise
        if not training.folder:
            training.take_folder()
        training.save()
        assert training.folder
        now = self.latest.generation, training.folder
        if now != self._reported or not (training.folder.path / REPORT_FILE).exists():
            training.report()
            self._reported = now
        return training.library.name_of(training.folder.path)

    def _finish(self) -> None:
        try:
            if (self.training.folder or self._keeping or any(self._pending)) and not self.failed:
                self._saved(self._complete())
        except Exception as error:
            self._trouble(error)
        finally:
            self.training.release_folder()
            self.training.library.live_runs.discard(self)
            with self._turn:
                self._ended = True
            while self._tasks:
                self._do(*self._tasks.popleft())
