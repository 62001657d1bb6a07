"""The latest of every topic and frame, and the pages that they go to. Any thread may use it."""

import threading
from typing import Any

from lapcraft.apps.studio.messages import Level, Notice, Topic, encode
from lapcraft.apps.studio.outbox import Outbox


class Broadcaster:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._topics: dict[tuple[str, str], tuple[Any, str]] = {}
        self._frames: dict[str, bytes] = {}
        self._unseen: str | None = None
        self.pages: tuple[Outbox, ...] = ()

    def publish(self, room: str, topic: str, value: Any) -> None:
        key, text = (room, topic), encode(Topic(room=room, topic=topic, value=value))
        with self._lock:
            if key in self._topics and self._topics[key][1] == text:
                return
            self._topics.pop(key, None)
            self._topics[key] = value, text
            for page in self.pages:
                page.put_topic(key, text)

    def latest(self, room: str, topic: str) -> Any:
        """None if it was never published."""
        with self._lock:
            return self._topics.get((room, topic), (None, ""))[0]

    def show(self, room: str, frame: bytes) -> None:
        with self._lock:
            self._frames[room] = frame
            for page in self.pages:
                page.put_frame(room, frame)

    def latest_frame(self, room: str) -> bytes | None:
        return self._frames.get(room)

    def notify(self, room: str, text: str, level: Level) -> None:
        """The last error that no page was there to see waits for the next one."""
        message = encode(Notice(room=room, level=level, text=text))
        with self._lock:
            if level == "error" and not self.pages:
                self._unseen = message
            for page in self.pages:
                page.put(message)

    def join(self, page: Outbox) -> None:
        with self._lock:
            self.pages += (page,)
            for key, (_, text) in self._topics.items():
                page.put_topic(key, text)
            if self._unseen:
                page.put(self._unseen)
                self._unseen = None

    def look(self, page: Outbox, room: str | None) -> None:
        with self._lock:
            page.look(room)
            if room in self._frames:
                page.put_frame(room, self._frames[room])

    def leave(self, page: Outbox) -> None:
        with self._lock:
            self.pages = tuple(each for each in self.pages if each is not page)

    def is_watched(self, room: str) -> bool:
        return any(page.room == room for page in self.pages)

    def wants_frame(self, room: str) -> bool:
        return any(page.room == room and page.is_ready for page in self.pages)
