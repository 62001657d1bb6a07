"""A room: the state behind one view of the page, and the one thread that changes it."""

import contextlib
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from lapcraft.apps.studio import limits
from lapcraft.apps.studio.commands import call, command
from lapcraft.apps.studio.context import RoomContext
from lapcraft.apps.studio.messages import Level
from lapcraft.io.errors import InputError
from lapcraft.io.files import confined_to

if TYPE_CHECKING:  # It imports Numba, which the first page does not wait for.
    from lapcraft.apps.studio.places import Place

__all__ = ["Room", "UnsavedWork", "command"]

THREAD_PREFIX = "studio-"
TICK_S = 1 / 60
_LONGEST_TICK_S = 0.25
"""A stall, such as a compile, is not caught up with."""

T = TypeVar("T")

_log = logging.getLogger("lapcraft")


class UnsavedWork(NamedTuple):
    """Something that the user has made, and that is in no file yet."""

    what: str
    """Such as "your recording"."""
    save: Callable[[], str]
    """Saves it, and returns its name in the library."""


class Room:
    """Commands, hooks and `then` all run on the room's thread, so its state needs no lock.

    `__init__` does not, and should only set attributes. A command's result is its reply; one that
    returns a Future, such as a job's, is answered when that is.
    """

    topics: ClassVar[Mapping[str, Any]] = {"busy": list[str]}
    """The type of each topic's value. A subclass lists only those that it adds."""

    def __init__(self, context: RoomContext, name: str) -> None:
        self.context, self.library, self.name = context, context.library, name
        self._work: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(
            target=self._run_thread, name=THREAD_PREFIX + name, daemon=True
        )
        self._job_labels: dict[Future[Any], str] = {}
        self._awaited_jobs: set[Future[Any]] = set()
        self._tick_failed = self._ending = False
        self._unrescued: list[UnsavedWork] = []

    def opened(self) -> None:
        """Hook: before the first look or command."""

    def tick(self, elapsed_s: float) -> None:
        """Hook: about every `tick_s` while a page looks. An error stops it until a command."""

    @property
    def tick_s(self) -> float:
        return TICK_S

    def left(self) -> None:
        """Hook: the last page has looked away, or gone."""

    def closed(self) -> None:
        """Hook: the server is stopping. Stop any threads, and save what would be lost."""

    def unsaved(self) -> Iterable[UnsavedWork]:
        """Hook: what is to be rescued when the server stops."""
        return ()

    def receive(self, driver: str, place: "Place | None") -> Future[None] | None:
        """Hook: take a driver from the library, at its place. With none, the room's own stays."""
        raise NotImplementedError

    def renamed(self, old: str, new: str | None) -> None:
        """Hook: something in the library has another name, or has been deleted."""

    def rescue_work(self, works: Iterable[UnsavedWork]) -> None:
        """The one way to let go of the user's work: save it, and say where.

        What cannot be saved now is reported, and tried again when the server stops.
        """
        for work in works:
            try:
                self.say_saved(work.what, work.save())
            except (InputError, OSError) as error:
                self._unrescued.append(work)
                self.notify(f"Could not save {work.what}. {self.context.explain(error)}", "error")

    def say_saved(self, what: str, name: str) -> None:
        """From any thread."""
        self.notify(f"Saved {what} as {name}.")

    @property
    def watched(self) -> bool:
        return self.context.broadcaster.is_watched(self.name)

    def publish(self, topic: str, value: Any) -> None:
        """From any thread. A value that has not changed is not sent again."""
        if topic not in topics_of(type(self)):
            raise KeyError(f"{type(self).__name__}.topics has no {topic!r}")
        self.context.broadcaster.publish(self.name, topic, value)

    def latest(self, topic: str) -> Any:
        return self.context.broadcaster.latest(self.name, topic)

    def show(self, frame: bytes) -> None:
        """From any thread. It never waits: a page that is not ready gets a later frame."""
        self.context.broadcaster.show(self.name, frame)

    def notify(self, text: str, level: Level = "info") -> None:
        """Tell the pages; or the terminal, while the server stops and has none."""
        if self._ending:
            _log.warning("%s", text)
        else:
            self.context.broadcaster.notify(self.name, text, level)

    def soon(self, work: Callable[[], object]) -> None:
        """From any thread: run `work` on the room's."""
        self._work.put(work)

    def job(
        self, label: str, work: Callable[[], T], then: Callable[[T], Any] | None = None
    ) -> Future[Any]:
        """Run `work` on a thread of its own, and `then` with its result back on the room's."""
        if len(self._job_labels) >= limits.JOBS:
            raise InputError("Too much is going on at once. Wait a moment, and try again.")
        outcome: Future[Any] = Future()
        self._job_labels[outcome] = label
        self.publish("busy", list(self._job_labels.values()))

        def finish(done: Future[T]) -> None:
            del self._job_labels[outcome]
            self._settle(outcome, lambda: then(done.result()) if then else done.result())
            self.publish("busy", list(self._job_labels.values()))
            if outcome not in self._awaited_jobs and outcome.done():
                outcome.result()  # Nobody waits for it, so its error becomes a notice.
            self._awaited_jobs.discard(outcome)

        def run() -> None:
            done: Future[T] = Future()
            with confined_to(self.library.folder):
                self._settle(done, work)
            self.soon(partial(finish, done))

        threading.Thread(target=run, name=f"{THREAD_PREFIX}job", daemon=True).start()
        return outcome

    def submit(self, name: str, arguments: Mapping[str, Any]) -> Future[Any]:
        """From any thread: queue a command."""
        return self.run(partial(call, self, name, arguments))

    def run(self, work: Callable[[], Any]) -> Future[Any]:
        """From any thread: queue work that is answered as a command is."""
        if self._work.qsize() >= limits.WAITING_COMMANDS:
            raise InputError("The studio is busy. Wait a moment, and try again.")
        if not self._thread.is_alive():
            raise InputError("The studio is stopping.")
        outcome: Future[Any] = Future()

        def run() -> None:
            self._tick_failed = False
            self._settle(outcome, work)

        self.soon(run)
        return outcome

    def ask(self, name: str, /, **arguments: Any) -> Any:
        """Run a command and wait for its result. A room that must not wait returns `submit`'s."""
        if threading.current_thread() is self._thread:
            return call(self, name, arguments)
        return self.submit(name, arguments).result()

    def begin(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Make the thread notice that a page has begun or ceased to look."""
        self.soon(lambda: None)

    def end(self) -> threading.Thread:
        """Close, after the work that is queued. Returns the thread to wait for."""
        self._ending = True
        self._work.put(None)
        return self._thread

    def _settle(self, outcome: Future[Any], work: Callable[[], Any]) -> None:
        try:
            result = work()
        except Exception as error:
            return outcome.set_exception(error)
        if not isinstance(result, Future):
            return outcome.set_result(result)
        if result in self._job_labels:
            self._awaited_jobs.add(result)
        return result.add_done_callback(lambda done: self._settle(outcome, done.result))

    def _attempt(self, work: Callable[[], object]) -> bool:
        try:
            work()
        except Exception as error:
            self.notify(self.context.explain(error), "error")
            return False
        return True

    def _run_thread(self) -> None:
        with confined_to(self.library.folder):
            self._attempt(self.opened)
            self._serve()
            self._attempt(partial(self.rescue_work, list(self._unrescued)))
            self._attempt(lambda: self.rescue_work(self.unsaved()))
            self._attempt(self.closed)

    def _serve(self) -> None:
        was_watched, ticked, due = False, 0.0, 0.0
        while True:
            watched, now = self.watched, time.monotonic()
            if watched and not was_watched:
                ticked = due = now
            elif was_watched and not watched:
                self._attempt(self.left)
            was_watched, ticking = watched, watched and not self._tick_failed
            if ticking and now >= due:
                elapsed_s, ticked = min(now - ticked, _LONGEST_TICK_S), now
                due = max(due + self.tick_s, now)
                self._tick_failed = not self._attempt(partial(self.tick, elapsed_s))
            # All that is queued goes before the next tick, so slow ticks build no backlog.
            with contextlib.suppress(queue.Empty):
                for _ in range(max(self._work.qsize(), 1)):
                    wait_s = max(due - time.monotonic(), 0) if ticking else None
                    if (work := self._work.get(timeout=wait_s)) is None:
                        return
                    self._attempt(work)


def topics_of(room: type[Room]) -> dict[str, Any]:
    tables = (vars(base).get("topics", {}) for base in reversed(room.__mro__))
    return {name: kind for table in tables for name, kind in table.items()}
