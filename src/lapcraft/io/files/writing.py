"""Writing files whole, several at once, and only where that loses nothing."""

import errno
import os
import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from lapcraft.io.errors import InputError
from lapcraft.io.files.inputs import note_output, unnoted
from lapcraft.io.files.paths import check_inside
from lapcraft.io.files.reading import read_text
from lapcraft.io.files.renaming import PATIENCE_S, Rename, rename_all
from lapcraft.io.interrupts import uninterrupted

_ABANDONED_S = 24 * 3600
"""A half-written file of this age has no writer any more."""
_REMEDIES = {
    errno.ENOSPC: "Free some space, or choose another disk",
    errno.EDQUOT: "Free some space, or choose another disk",
    errno.EFBIG: "Raise the limit on a file's size, or choose another disk",
    errno.EIO: "Check the disk, or choose another",
}
"""For the faults that are the disk's, and not those of the path that was given."""

_PARTIALS = f".{'[0-9a-f]' * 12}.partial"
_pending: ContextVar["_Changes | None"] = ContextVar("pending", default=None)


def check_writable(path: Path) -> None:
    """Refuse now, before the work, a file that could not be written after it. Leaves nothing."""
    check_inside(path, writing=True)
    note_output(path)
    with _writing(path):
        _refuse_folder(path)
        folder = next(each for each in path.absolute().parents if os.path.lexists(each))
        probe = _partial_in(folder)
        try:
            with probe.open("xb") as file:
                file.write(b"\n")  # A full disk still takes an empty file.
        finally:
            _discard(probe)


def check_new(path: Path, *, overwrite: bool, ours: bool = True) -> None:
    """As `check_writable`, for a file that must not replace another unasked.

    Where the user did not name the file, `ours` says whether the one there is an earlier result.
    No other is replaced, even with `overwrite`.
    """
    check_writable(path)
    if not os.path.lexists(path):
        return
    if not ours:
        raise InputError(
            f"{path} is in the way, and is not known to be an earlier result of this command. "
            "Move it, or choose another --out.",
            code="exists",
        )
    if not overwrite:
        raise InputError(
            f"{path} already exists. Choose another name, or pass --overwrite.", code="exists"
        )


def marked_texts(path: Path, mark: str) -> list[str]:
    """The file's text, if it has the pattern by which one of ours is known. It is not an input.

    A kill among the renames of `together` leaves its key under hidden names, as it was and as it
    was to be. So for a missing file, those are given.
    """
    texts = []
    for each in [path] if os.path.lexists(path) else path.parent.glob(_PARTIALS):
        with suppress(InputError), unnoted():
            texts += [read_text(each)] if each.is_file() else []
    return [text for text in texts if re.search(mark, text)]


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Turns an OSError into an InputError with a remedy, unless the disk is full or failing."""
    try:
        yield
    except _DiskFault:
        raise
    except OSError as error:
        problem = f"cannot be written ({error.strerror or error})."
        if remedy := _REMEDIES.get(error.errno or 0):
            raise _DiskFault(error.errno, f"{problem} {remedy}", str(path)) from None
        raise InputError(f"{path}: {problem} Choose another place.") from None


class _DiskFault(OSError):
    """An error of the disk's, whose message already has the path and the remedy."""


def sweep_partial_files(folder: Path, older_than_s: float | None = None) -> None:
    """Remove the half-written files that a kill leaves."""
    for path in folder.glob(_PARTIALS):
        with suppress(OSError):
            if older_than_s is None or time.time() - path.lstat().st_mtime > older_than_s:
                path.unlink()


@lru_cache(maxsize=16)
def _sweep_once(folder: Path) -> None:
    sweep_partial_files(folder, _ABANDONED_S)


def _partial_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex[:12]}.partial"


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _refuse_folder(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")


class _Changes:
    """Files that are written under hidden names, and wait to take their places."""

    def __init__(self, key: Path | None) -> None:
        self.key = key
        self.ready: dict[Path, Path | None] = {}
        """What is to be at each path; None for nothing."""
        self.afterwards: list[Callable[[], None]] = []
        """Done once the files are in place. What fails there does not undo them."""
        self._partials: list[Path] = []
        self._folders: list[Path] = []

    def make_folder(self, path: Path) -> bool:
        """Whether it is new. If so, it goes again unless the changes are made."""
        missing = [each for each in path.parents if not os.path.lexists(each)]
        self._folders[:0] = missing
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            return False
        self._folders.insert(0, path)
        return True

    @contextmanager
    def stage(self, path: Path) -> Iterator[BinaryIO]:
        _refuse_folder(path)
        self.make_folder(path.parent)
        _sweep_once(path.parent)
        self._partials.append(partial := _partial_in(path.parent))
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        self.ready[path] = partial

    def commit(self, patience_s: float) -> None:
        """One file is replaced atomically. Of several, all the old go before any new one comes."""
        order = sorted(self.ready, key=lambda path: path != self.key)
        coming = [Rename(new, path, path) for path in reversed(order) if (new := self.ready[path])]
        old = [] if len(order) == len(coming) == 1 else filter(os.path.lexists, order)
        going = [Rename(path, _partial_in(path.parent), path) for path in old]
        with uninterrupted():
            if order:
                with _writing(order[0]):
                    rename_all([*going, *coming], patience_s)
            self._partials += [move.target for move in going]
            self._folders = []

    def tidy(self) -> None:
        """Remove the files that were replaced, or what was made for those that never were."""
        for partial in self._partials:
            _discard(partial)
        for folder in self._folders:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def together(key: Path | None = None, patience_s: float = PATIENCE_S) -> Iterator[_Changes]:
    """Nothing is replaced or removed until all that is written meanwhile is whole and on disk.

    So a full disk or Ctrl-C leaves every file as it was, or every file new. Only a kill among
    the final renames can leave some missing, and then so is `key`: the file that vouches for the
    rest. A file that another program holds is waited for, up to `patience_s`. Within another
    `together`, it is part of that one.
    """
    if changes := _pending.get():
        changes.key = changes.key or key
        yield changes
        return
    token = _pending.set(changes := _Changes(key))
    try:
        yield changes
        changes.commit(patience_s)
    finally:
        _pending.reset(token)
        changes.tidy()
    for action in changes.afterwards:
        action()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is whole and on disk."""
    check_inside(path, writing=True)
    note_output(path)
    with together() as changes, _writing(path), changes.stage(path) as file:
        yield file


def make_folder(path: Path) -> bool:
    """Whether it is new. Within `together`, a failure takes a new one away again."""
    with together() as changes, _writing(path):
        return changes.make_folder(path)


def remove(path: Path) -> None:
    """If it is there. Within `together`, it stays to the end, and can still be written anew."""
    note_output(path)
    with together() as changes:
        changes.ready[path] = None


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
