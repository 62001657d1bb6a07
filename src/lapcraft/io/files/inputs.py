"""No output of a command replaces one of its inputs.

Every read and every write is noted here, and so is every output that is checked before the work.
Whichever of the two comes second is refused, so a command fails as soon as it has met both.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from lapcraft.io.errors import InputError


@dataclass
class _UsedPaths:
    """Paths, by each of their `_identities`."""

    inputs: dict[object, Path] = field(default_factory=dict)
    outputs: dict[object, Path] = field(default_factory=dict)
    rewritable: set[Path] = field(default_factory=set)

    def check(self, identities: Iterable[object]) -> None:
        for each in identities:
            read, written = self.inputs.get(each), self.outputs.get(each)
            if read and written and written not in self.rewritable:
                what = "is" if read == written else f"is {read}, which is"
                raise InputError(
                    f"{written} {what} being read, so it must not be replaced. Choose another "
                    "name for the output."
                )


_used: ContextVar[_UsedPaths | None] = ContextVar("used", default=None)


@contextmanager
def _noting_in(used: _UsedPaths | None) -> Iterator[None]:
    token = _used.set(used)
    try:
        yield
    finally:
        _used.reset(token)


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """The span of one command or call. A later one may replace what this one read.

    Within another, it is part of that one.
    """
    with _noting_in(_used.get() or _UsedPaths()):
        yield


def unnoted() -> AbstractContextManager[None]:
    """For looking at a file only to learn whether it may be replaced."""
    return _noting_in(None)


def note_input(*paths: Path) -> None:
    """Reading notes a file by itself. This is for one that is part of an input, and not opened."""
    if used := _used.get():
        for path in paths:
            used.inputs |= (known := dict.fromkeys(_identities(path), path))
            used.check(known)


def note_output(path: Path) -> None:
    if used := _used.get():
        used.outputs |= (known := dict.fromkeys(_identities(path), path))
        used.check(known)


def allow_rewriting(paths: Iterable[Path]) -> None:
    """From now on, this command reads these files in order to bring them up to date."""
    if used := _used.get():
        used.rewritable.update(paths)


def _identities(path: Path) -> list[object]:
    """Its place, past any links; and the file itself, which a name in another case also finds."""
    found: list[object] = []
    with suppress(OSError, ValueError):
        found.append(place := os.path.normcase(os.path.realpath(path)))
        status = Path(place).stat()
        if status.st_ino:  # Some file systems do not number their files.
            found.append((status.st_dev, status.st_ino))
    return found
