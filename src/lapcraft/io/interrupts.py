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
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)
            _interrupting.add(number)


def restore_default_interrupts() -> None:
    """From now on a signal ends the process at once. For when nothing is left to save or say."""
    for number in _handlers():
        signal.signal(number, signal.SIG_DFL)


def _handlers() -> dict[signal.Signals, Callable[..., Any]]:
    if threading.current_thread() is not threading.main_thread():
        return {}
    return {each: found for each in _interrupting if callable(found := signal.getsignal(each))}


@contextmanager
def diverted_interrupts(handler: Callable[[int, Any], object]) -> Iterator[None]:
    """Within this, the signals that would interrupt call `handler` instead."""
    usual = _handlers()
    for number in usual:
        signal.signal(number, handler)
    try:
        yield
    finally:
        for number, before in usual.items():
            signal.signal(number, before)


@contextmanager
def deferred_interrupt() -> Iterator[threading.Event]:
    """Within this, a first Ctrl-C only sets the event. A second interrupts as usual.

    A hang-up is never the second: closing a terminal sends two, and nobody is left waiting.
    """
    pressed, usual = threading.Event(), _handlers()

    def on_interrupt(number: int, frame: Any) -> None:
        if not pressed.is_set():
            pressed.set()
        elif (which := signal.Signals(number)).name != "SIGHUP":
            usual[which](number, frame)

    with diverted_interrupts(on_interrupt):
        yield pressed


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a moment's work that must not be left half done. Ctrl-C takes effect after it."""
    came = list[int]()
    try:
        with diverted_interrupts(lambda which, _: came.append(which)):
            yield
    finally:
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
