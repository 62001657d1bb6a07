"""Keeping a run's folder to one training at a time."""

import os
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from lapcraft.io.errors import InputError


class FolderLock:
    """The operating system holds it, so even a kill frees it and leaves no file behind."""

    def __init__(self, folder: Path) -> None:
        from filelock import lock_descriptor

        try:
            if sys.platform == "win32":  # It opens no folder, but deletes this file on closing it.
                handle = os.open(folder / ".lock", os.O_RDWR | os.O_CREAT | os.O_TEMPORARY)
            else:
                handle = os.open(folder, os.O_RDONLY)
        except OSError as error:
            raise InputError(f"{folder}: cannot be opened ({error.strerror}).") from None
        self.release = weakref.finalize(self, os.close, handle)
        # Some network file systems have no locks, which is no reason not to train.
        with suppress(OSError):
            if not lock_descriptor(handle, blocking=False):
                self.release()
                raise InputError(
                    f"{folder} is in use by another training or a studio. Stop that one first, or "
                    "choose another folder.",
                    code="in_use",
                )
