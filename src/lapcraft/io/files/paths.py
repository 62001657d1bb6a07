"""Paths that users give, and confining the studio to its folder."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TypeAlias

from lapcraft.io.errors import InputError

Source: TypeAlias = str | os.PathLike[str]

_PACKAGE = Path(__file__).resolve().parents[2]
_confinement: ContextVar[Path | None] = ContextVar("confinement", default=None)


@contextmanager
def confined_to(folder: Path) -> Iterator[None]:
    """Meanwhile, this thread's files must be in `folder`. Built-in ones can still be read."""
    token = _confinement.set(folder.resolve())
    try:
        yield
    finally:
        _confinement.reset(token)


def check_inside(path: Path, *, writing: bool = False) -> None:
    """Refuse a path that leads out of the folder of `confined_to`, by `..` or by a link."""
    if (folder := _confinement.get()) is None:
        return
    real = Path(os.path.realpath(path))
    if not (real.is_relative_to(folder) or (real.is_relative_to(_PACKAGE) and not writing)):
        raise InputError(
            f"{path} leads outside the working folder. Copy it into {folder}.", code="outside"
        )


def file_beside(path: Path, name: str) -> Path | None:
    """The file that `path` refers to as `name`, if it is in that folder or one below."""
    if re.match(r"[/\\]|\w+:", name) or "\0" in name:  # Not even a look at another machine.
        return None
    file = path.parent / name
    inside = Path(os.path.realpath(file)).is_relative_to(os.path.realpath(path.parent))
    return file if inside and os.path.isfile(file) else None  # noqa: PTH113 (Path's raises on a long name)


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
