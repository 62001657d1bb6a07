"""Renaming files into place, all or none, while other programs may have them open.

Windows refuses to rename, replace or remove a file that is open, with a PermissionError. A virus
scanner or an indexer lets go in a moment; a spreadsheet does so when its user closes it.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lapcraft.io.errors import InputError

PATIENCE_S = 5.0
_PAUSE_S = 0.05


class Rename(NamedTuple):
    source: Path
    target: Path
    shown: Path
    """The one of the two that a user knows."""


class FileHeldError(InputError):
    def __init__(self, message: str) -> None:
        super().__init__(message, code="in_use")


def rename_all(moves: Sequence[Rename], patience_s: float = PATIENCE_S) -> None:
    """In order. Between tries, and after a failure, every file is back where it was."""
    for tries_left in range(round(patience_s / _PAUSE_S), -1, -1):
        done: list[Rename] = []
        try:
            for move in moves:
                move.source.replace(move.target)
                done.append(move)
            return
        except OSError as error:
            for source, target, shown in reversed(done):
                with suppress(OSError):
                    rename_all([Rename(target, source, shown)])
            if not isinstance(error, PermissionError):
                raise
            if not tries_left:
                raise FileHeldError(
                    f"{move.shown} cannot be replaced ({error.strerror}). Close any program that "
                    "has it open, and check that it is not read-only."
                ) from None
        time.sleep(_PAUSE_S)
