"""Telling the page how a compile is going, as on the very first start."""

import logging
import sys
import threading
import time
from collections.abc import Callable

from pydantic import BaseModel

_POLL_S = 0.25
_QUIET_POLLS = 4
"""One part follows another, so a short gap is not the end."""


class Compiling(BaseModel):
    part: str
    """What is being compiled now."""
    done: list[str]
    seconds: int


class CompileWatch(logging.Handler):
    """A compile begins with its announcement in the log, and lasts while Numba holds its lock."""

    def __init__(self, publish: Callable[[Compiling | None], None]) -> None:
        super().__init__()
        self._publish = publish
        self._parts: list[str] = []
        self._guard = threading.Lock()
        publish(None)
        logging.getLogger("lapcraft").addHandler(self)

    def stop(self) -> None:
        logging.getLogger("lapcraft").removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith("Compiling %s") and isinstance(record.args, tuple):
            with self._guard:
                self._parts.append(str(record.args[0]))
                if len(self._parts) == 1:
                    threading.Thread(target=self._follow, name="compiling", daemon=True).start()

    def _follow(self) -> None:
        began, quiet = time.monotonic(), 0
        while True:
            with self._guard:
                quiet = 0 if _compiler_is_busy() else quiet + 1
                if quiet > _QUIET_POLLS:
                    self._parts.clear()
                    return self._publish(None)
                *done, part = self._parts
                seconds = int(time.monotonic() - began)
                self._publish(Compiling(part=part, done=done, seconds=seconds))
            time.sleep(_POLL_S)


def _compiler_is_busy() -> bool:
    lock = sys.modules["numba.core.compiler_lock"].global_compiler_lock._lock
    if free := lock.acquire(blocking=False):
        lock.release()
    return not free
