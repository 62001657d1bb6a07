"""Compiling what later commands will need, on a spare core, once this one has had to compile."""

import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_LINGER_S = 120
"""How long that may go on after a command in a terminal. After any other, it ends at once."""


class _StartOnCompile(logging.Handler):
    def __init__(self, linger_s: int) -> None:
        super().__init__()
        self._linger_s = linger_s
        self.process: subprocess.Popen[bytes] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if self.process is None and str(record.msg).startswith("Compiling %s"):
            with suppress(OSError):  # Later commands then compile for themselves.
                self.process = _start(self._linger_s)


def _start(linger_s: int) -> subprocess.Popen[bytes] | None:
    from lapcraft.compiler.cache import cache_folder, can_keep
    from lapcraft.sim.engine.threads import thread_count

    if thread_count(None) < 2 or not can_keep():
        return None
    folder = cache_folder().absolute()
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "lapcraft.apps.compile_ahead", folder, str(linger_s)],
        env=os.environ | {"LAPCRAFT_CACHE_DIR": str(folder.parent)},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
    )


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """The process shares the command's group, so Ctrl-C ends it too."""
    linger_s = _LINGER_S if os.isatty(2) else 0
    log, starter = logging.getLogger("lapcraft"), _StartOnCompile(linger_s)
    if os.environ.get("LAPCRAFT_COMPILE_AHEAD") != "0":
        log.addHandler(starter)
    try:
        yield
    finally:
        log.removeHandler(starter)
        if starter.process and not linger_s:
            starter.process.kill()
