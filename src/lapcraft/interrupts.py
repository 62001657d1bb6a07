"""When Ctrl-C takes effect, and on whom."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_interrupting = {signal.SIGINT}
"""The signals that mean "save and stop". A program that imports Lapcraft keeps the others."""


def handle_interrupts(handler: Callable[..., Any]) -> None:
    """For Ctrl-C, `kill` and the loss of the terminal alike. One that is ignored stays so."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)
            _interrupting.add(number)


def die_of_interrupts() -> None:
    """Once nothing is left to save or to say, the system's way is the quietest."""
    for number in _handlers():
        signal.signal(number, signal.SIG_DFL)


def _handlers() -> dict[signal.Signals, Callable[..., Any]]:
    if threading.current_thread() is not threading.main_thread():
        return {}
    return {each: found for each in _interrupting if callable(found := signal.getsignal(each))}


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Within this, a first Ctrl-C only sets the event. A second interrupts as usual."""
    pressed, usual = threading.Event(), _handlers()

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def on_interrupt(*_: object) -> None:
        pressed.set()
        restore()

    for number in usual:
        signal.signal(number, on_interrupt)
    try:
        yield pressed
    finally:
        restore()


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a moment's work that must not be left half done. Ctrl-C takes effect after it."""
    usual, came = _handlers(), list[int]()
    for number in usual:
        signal.signal(number, lambda which, _: came.append(which))
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        for which in came:
            signal.raise_signal(which)


@contextmanager
def children_ignore_ctrl_c() -> Iterator[None]:
    """A terminal sends Ctrl-C to every process, and one still starting would print a traceback.

    Children inherit the block. Here the signal is only put off.
    """
    from multiprocessing import resource_tracker

    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # If it started later, it would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
