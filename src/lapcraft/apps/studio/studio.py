"""All the state of one server, so that a page holds none that a reload could lose."""

import logging
import os
import threading
import time
import traceback
from functools import partial
from pathlib import Path
from typing import Any, Self

from lapcraft.apps.studio.board import Board
from lapcraft.apps.studio.catalogue import Catalogue
from lapcraft.apps.studio.compiling import CompileWatch, Compiling
from lapcraft.apps.studio.library import Library
from lapcraft.apps.studio.messages import STUDIO
from lapcraft.apps.studio.opening import Opening
from lapcraft.apps.studio.room import THREAD_PREFIX
from lapcraft.apps.studio.rooms import ROOMS, Rooms
from lapcraft.apps.studio.wording import in_page_words, reword_warning
from lapcraft.io.errors import InputError

TOPICS: dict[str, Any] = {"library": Catalogue, "compiling": Compiling | None}

_SAVING_S = 60.0

_log = logging.getLogger("lapcraft")


class Studio:
    def __init__(self, folder: Path, opening: Opening | None = None) -> None:
        self.folder, self.opening = folder.resolve(), opening or Opening()
        self.board = Board()
        publish = partial(self.board.publish, STUDIO)
        self.library = Library(self.folder, partial(publish, "library"), self._renamed)
        self.rooms = Rooms(self)
        self._compiles = CompileWatch(partial(publish, "compiling"))
        _log.addFilter(reword_warning)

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

    def explain(self, error: BaseException) -> str:
        """An error in plain words, with no flags, and with paths as the library names them."""
        if isinstance(error, InputError):
            text = in_page_words(str(error))
        elif isinstance(error, OSError):
            text = f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}."
        else:
            text = f"The studio hit a fault ({type(error).__name__}: {error})."
            if os.environ.get("LAPCRAFT_DEBUG"):
                _log.error("%s", "".join(traceback.format_exception(error)))
            else:
                _log.error("%s Set LAPCRAFT_DEBUG=1 to see where.", text)
        return text.replace(f"{self.folder}{os.sep}", "")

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
