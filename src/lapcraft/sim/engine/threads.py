"""Running compiled work on several cores. The kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

from lapcraft.io.errors import whole_number

MAX_THREADS = 256


def thread_count(wanted: int | None) -> int:
    """The number asked for, or else the cores that this process may use."""
    if wanted is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MAX_THREADS)
    return whole_number("threads", wanted, 1, MAX_THREADS)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="lapcraft")


def on_threads(
    work: Callable[[int], object], count: int, abandon: Callable[[], object] = lambda: None
) -> None:
    """Call `work(0)` here and `work(1)`, `work(2)`… on other threads, and wait for them all.

    If this thread is interrupted, `abandon` must make the others return soon.
    """
    others = [_pool(os.getpid()).submit(work, number) for number in range(1, count)]
    try:
        work(0)
        for other in others:
            other.result()
    except BaseException:
        abandon()
        wait(others)
        raise
