"""Reading users' files within limits, and writing ours atomically."""

import codecs
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from lapcraft.errors import InputError

MAX_FILE_BYTES = 64 * 2**20

Source: TypeAlias = str | os.PathLike[str]

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)

_PACKAGE = Path(__file__).resolve().parent
_fence: ContextVar[Path | None] = ContextVar("fence", default=None)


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
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.", code="not_found") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / 2**20:g} MB. Thin it out.")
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
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the name of a file to write.")
        folder = next(each for each in path.absolute().parents if os.path.lexists(each))
        probe = _partial_in(folder)
        probe.touch(exist_ok=False)
        probe.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from None


def check_new(path: Path, *, overwrite: bool) -> None:
    """As `check_writable`, for a file that must not replace another unasked."""
    check_writable(path)
    if os.path.lexists(path) and not overwrite:
        raise InputError(
            f"{path} already exists. Choose another name, or pass --overwrite.", code="exists"
        )


def sweep_partial_files(folder: Path) -> None:
    """Remove the half-written files that a kill leaves."""
    for path in folder.glob(f".{'[0-9a-f]' * 12}.partial"):
        path.unlink(missing_ok=True)


def _partial_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex[:12]}.partial"


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written ({error.strerror}). Choose another place.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is whole and on disk."""
    check_inside(path, writing=True)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    partial = _partial_in(path.parent)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = partial.open("xb")
    except OSError as error:
        raise _unwritable(path, error) from None
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
