"""Keeping a run's folder to one training at a time."""

import os
import sys
import weakref
from pathlib import Path

from lapcraft.io.errors import InputError


class FolderLock:
    """The operating system holds it, so even a kill frees it and leaves no file behind."""

    def __init__(self, folder: Path) -> None:
        try:
            handle = _take(folder)
        except (BlockingIOError, FileExistsError):
            raise InputError(
                f"{folder} is in use by another training or a studio. Stop that one first, or "
                "choose another folder.",
                code="in_use",
            ) from None
        except OSError as error:
            raise InputError(f"{folder}: cannot be opened ({error.strerror}).") from None
        self.release = weakref.finalize(self, os.close, handle)


if sys.platform == "win32":

    def _take(folder: Path) -> int:
        return os.open(folder / ".lock", os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)

else:
    import fcntl

    def _take(folder: Path) -> int:
        handle = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(handle)
            raise
        except OSError:
            pass  # Some network file systems have no locks, which is no reason not to train.
        return handle
