"""All the state of one server, so that a page holds none that a reload could lose."""

import logging
import threading
import time
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from lapcraft.apps.studio.broadcaster import Broadcaster
from lapcraft.apps.studio.catalogue import Catalogue
from lapcraft.apps.studio.compiling import CompileWatch, Compiling
from lapcraft.apps.studio.context import Destination, RoomContext
from lapcraft.apps.studio.library import Library
from lapcraft.apps.studio.messages import STUDIO
from lapcraft.apps.studio.opening import Opening
from lapcraft.apps.studio.room import THREAD_PREFIX
from lapcraft.apps.studio.rooms import ROOMS, Rooms
from lapcraft.apps.studio.wording import in_page_words

if TYPE_CHECKING:
    from lapcraft.apps.studio.places import Place

TOPICS: dict[str, Any] = {"library": Catalogue, "compiling": Compiling | None}

_SAVING_S = 60.0

_log = logging.getLogger("lapcraft")


class Studio:
    def __init__(self, folder: Path, opening: Opening | None = None) -> None:
        self.folder, self.broadcaster = folder.resolve(), Broadcaster()
        publish = partial(self.broadcaster.publish, STUDIO)
        self.library = Library(self.folder, partial(publish, "library"), self._renamed)
        self.context = RoomContext(
            self.library, self.broadcaster, opening or Opening(), self._hand_over
        )
        self.rooms = Rooms(self.context)
        self._compiles = CompileWatch(partial(publish, "compiling"))
        _log.addFilter(_reword_warning)

    def _hand_over(self, to: Destination, driver: str, place: "Place | None") -> Future[None]:
        room = self.rooms[to]
        return room.run(partial(room.receive, driver, place))

    def _renamed(self, old: str, new: str | None) -> None:
        for room in self.rooms.open.values():
            room.soon(partial(room.renamed, old, new))

    def warm_up(self) -> None:
        """Open the first room now, so that its cars are ready by the time that the browser is."""
        first = next(iter(ROOMS))
        name = f"{THREAD_PREFIX}warm-up"
        threading.Thread(target=lambda: self.rooms[first], name=name, daemon=True).start()

    @property
    def is_busy(self) -> bool:
        """After `close`: whether work that nobody waits for is still going on."""
        return any(thread.name.startswith(THREAD_PREFIX) for thread in threading.enumerate())

    def close(self) -> None:
        """Let every room save its work."""
        deadline = time.monotonic() + _SAVING_S
        for thread in [room.end() for room in self.rooms.open.values()]:
            thread.join(max(deadline - time.monotonic(), 0))
        self.library.unread.remove_all()
        self._compiles.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _reword_warning(record: logging.LogRecord) -> bool:
    """A log's filter, for what the studio's own threads print in the terminal."""
    if record.levelno == logging.WARNING and str(record.threadName).startswith(THREAD_PREFIX):
        record.msg, record.args = in_page_words(record.getMessage()), ()
    return True
