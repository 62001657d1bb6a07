"""Worker processes that end with their parent's work, however that ends.

A generation takes milliseconds, much of it in Python, so threads would queue for the GIL.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from lapcraft.io.interrupts import children_ignore_ctrl_c

T = TypeVar("T")

_MOST_ON_WINDOWS = 61
"""`ProcessPoolExecutor` refuses more there."""


class Workers:
    def __init__(self, count: int) -> None:
        count = min(count, _MOST_ON_WINDOWS) if sys.platform == "win32" else count
        # A fork would copy locks that the progress bar's thread may hold.
        context = multiprocessing.get_context("spawn")
        self._their_end, self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(count, context, _follow_parent, (self._their_end,))

    def each(self, jobs: Sequence[Callable[[], T]]) -> Iterator[tuple[int, T]]:
        """Each job's index and result, as they finish. They start in order."""
        try:
            with children_ignore_ctrl_c():
                indices = {self._pool.submit(job): index for index, job in enumerate(jobs)}
            for future in as_completed(indices):
                yield indices[future], future.result()
        except BrokenProcessPool:
            message = "A worker was killed, perhaps for want of memory. Try fewer --threads"
            raise OSError(message) from None

    def close(self) -> None:
        """Stop the workers at once, even in mid-job."""
        self._lifeline.close()
        self._pool.shutdown()
        self._their_end.close()


def _follow_parent(lifeline: Connection) -> None:
    def exit_when_cut() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_when_cut, daemon=True).start()
