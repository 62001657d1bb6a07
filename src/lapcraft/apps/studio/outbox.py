"""What waits to go to one page. It stays small however slow the page is, and nobody waits on it."""

import threading
from collections import deque
from collections.abc import Callable

from lapcraft.apps.studio import limits
from lapcraft.apps.studio.messages import Looking, encode


class Outbox:
    def __init__(self, wake: Callable[[], object]) -> None:
        """`wake` is called, from any thread, when there is something to `take`."""
        self._wake, self._woken = wake, False
        self._lock = threading.Lock()
        self._topics: dict[tuple[str, str], str] = {}
        self._texts: deque[str] = deque(maxlen=limits.WAITING_REPLIES)
        self._frame: bytes | None = None
        self._in_flight = False
        self.room: str | None = None

    def put_topic(self, key: tuple[str, str], text: str) -> None:
        with self._lock:
            self._topics.pop(key, None)
            self._topics[key] = text
            self._wake_if_due()

    def put(self, text: str) -> None:
        with self._lock:
            self._texts.append(text)
            self._wake_if_due()

    def put_frame(self, room: str, frame: bytes) -> None:
        with self._lock:
            if room == self.room:
                self._frame = frame
                self._wake_if_due()

    def look(self, room: str | None) -> None:
        with self._lock:
            self.room, self._frame, self._in_flight = room, None, False
            self._texts.append(encode(Looking(room=room)))
            self._wake_if_due()

    def acknowledge(self) -> None:
        with self._lock:
            self._in_flight = False
            self._wake_if_due()

    @property
    def is_ready(self) -> bool:
        """Whether a frame would be sent at once."""
        return not self._in_flight

    def take(self) -> list[str | bytes]:
        """Topics first, since a reply or a frame may rest on them."""
        with self._lock:
            taken: list[str | bytes] = [*self._topics.values(), *self._texts]
            if self._frame is not None and not self._in_flight:
                taken.append(self._frame)
                self._frame, self._in_flight = None, True
            self._topics.clear()
            self._texts.clear()
            self._woken = False
            return taken

    def _wake_if_due(self) -> None:
        due = self._topics or self._texts or (self._frame is not None and not self._in_flight)
        if due and not self._woken:
            self._woken = True
            self._wake()
