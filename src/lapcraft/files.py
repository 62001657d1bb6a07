"""Reading users' files within limits, and writing ours atomically."""

import codecs
import errno
import json
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from lapcraft.errors import InputError
from lapcraft.interrupts import uninterrupted

MAX_FILE_BYTES = 64 * 2**20

Source: TypeAlias = str | os.PathLike[str]

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

_ABANDONED_S = 24 * 3600
"""A half-written file of this age has no writer any more."""
_REMEDIES = {
    errno.ENOSPC: "Free some space, or choose another disk",
    errno.EDQUOT: "Free some space, or choose another disk",
    errno.EFBIG: "Raise the limit on a file's size, or choose another disk",
    errno.EIO: "Check the disk, or choose another",
}
"""For the faults that are the disk's, and not those of the path that was given."""

_PACKAGE = Path(__file__).resolve().parent
_fence: ContextVar[Path | None] = ContextVar("fence", default=None)
_pending: ContextVar["_Changes | None"] = ContextVar("pending", default=None)


@contextmanager
def fenced(folder: Path) -> Iterator[None]:
    """Meanwhile, this thread's files must be in `folder`. Built-in ones can still be read."""
    token = _fence.set(folder.resolve())
    try:
        yield
    finally:
        _fence.reset(token)


def check_inside(path: Path, *, writing: bool = False) -> None:
    """Refuse a path that leads over the fence, if there is one, by `..` or by a link."""
    if (folder := _fence.get()) is None:
        return
    real = Path(os.path.realpath(path))
    if not (real.is_relative_to(folder) or (real.is_relative_to(_PACKAGE) and not writing)):
        raise InputError(
            f"{path} leads outside the working folder. Copy it into {folder}.", code="outside"
        )


def as_path(source: Source) -> Path:
    """A path that a user gave, with `~` as their home."""
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a path; got {type(source).__name__}.")
    if not os.fspath(source).strip():
        raise InputError("A path is empty. Name a file or a folder.")
    try:
        os.lstat(source)
    except (OSError, ValueError) as error:  # Path's own questions would raise these later.
        if getattr(error, "errno", errno.ENAMETOOLONG) == errno.ENAMETOOLONG:
            raise InputError(
                f"{os.fspath(source)!r:.80} cannot be a file's name. Check the path."
            ) from None
    return Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on an unknown user)


def same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """The whole of a file that is neither empty nor longer than `limit` bytes."""
    check_inside(path)
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limit  # A pipe does not say.
            data = b"" if too_large else file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.", code="not_found") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if too_large or len(data) > limit:
        size = f"{limit / 2**20:g} MB" if limit >= 2**20 else f"{limit / 2**10:g} kB"
        raise InputError(f"{path}: larger than the limit of {size}. Thin it out.")
    if not data:
        raise InputError(f"{path}: the file is empty. Save or download it again.")
    return data


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """A text file in any encoding that editors and spreadsheets save, with `\\n` line ends."""
    data = read_bytes(path, limit)
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS if data.startswith(mark)), None)
    try:
        text = data.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: not a text file. Save it as UTF-8 text.")
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty. Save or download it again.")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_json(path: Path) -> Any:
    """The value in a JSON file. A key given twice is refused, since either could be meant."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f'{path}: the key "{key}" is given twice. Remove one.')
            found[key] = value
        return found

    try:
        return json.loads(read_text(path), object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            "Fix it there, or save the file again."
        ) from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply. Check that it is the right file.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"{path}: holds a number with thousands of digits. Shorten it.") from None


def check_writable(path: Path) -> None:
    """Refuse now, before the work, a file that could not be written after it. Leaves nothing."""
    check_inside(path, writing=True)
    with _writing(path):
        _refuse_folder(path)
        folder = next(each for each in path.absolute().parents if os.path.lexists(each))
        probe = _partial_in(folder)
        try:
            with probe.open("xb") as file:
                file.write(b"\n")  # A full disk still takes an empty file.
        finally:
            _discard(probe)


def check_new(path: Path, *, overwrite: bool) -> None:
    """As `check_writable`, for a file that must not replace another unasked."""
    check_writable(path)
    if os.path.lexists(path) and not overwrite:
        raise InputError(
            f"{path} already exists. Choose another name, or pass --overwrite.", code="exists"
        )


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Words the system's errors meanwhile. That of a full or failing disk stays an OSError."""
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
    """It has been worded."""


def sweep_partial_files(folder: Path, older_than_s: float | None = None) -> None:
    """Remove the half-written files that a kill leaves."""
    for path in folder.glob(f".{'[0-9a-f]' * 12}.partial"):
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

    def commit(self) -> None:
        key = self.key
        steps = [(path, partial) for path, partial in self.ready.items() if path != key]
        if key:
            steps = [(key, None), *steps, (key, self.ready.get(key))]
        with uninterrupted():
            for path, partial in steps:
                with _writing(path):
                    if partial:
                        partial.replace(path)
                    else:
                        path.unlink(missing_ok=True)
            self._partials, self._folders = list({*self._partials} - {*self.ready.values()}), []

    def tidy(self) -> None:
        """Remove what was made for files that never took their places."""
        for partial in self._partials:
            _discard(partial)
        for folder in self._folders:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def together(key: Path | None = None) -> Iterator[_Changes]:
    """Nothing is replaced or removed until all that is written meanwhile is whole and on disk.

    So a full disk or Ctrl-C leaves every file as it was, or every file new. Only a kill among
    the final renames can mix them, and then there is no `key`: the file that vouches for the rest.
    Within another `together`, it is part of that one.
    """
    if changes := _pending.get():
        changes.key = changes.key or key
        yield changes
        return
    token = _pending.set(changes := _Changes(key))
    try:
        yield changes
        changes.commit()
    finally:
        _pending.reset(token)
        changes.tidy()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is whole and on disk."""
    check_inside(path, writing=True)
    with together() as changes, _writing(path), changes.stage(path) as file:
        yield file


def make_folder(path: Path) -> bool:
    """Whether it is new. Within `together`, a failure takes a new one away again."""
    with together() as changes, _writing(path):
        return changes.make_folder(path)


def remove(path: Path) -> None:
    """If it is there. Within `together`, it stays to the end, and can still be written anew."""
    with together() as changes:
        changes.ready[path] = None


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
