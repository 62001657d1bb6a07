"""Standard output and error that do not stop a command when they are closed or full."""

import io
import os
import sys
from contextlib import suppress
from typing import Any, TextIO


class GuardedStream:
    """What cannot be written is dropped, and the first `fault` is kept for the end."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115
        self.fault: OSError | None = None
        if isinstance(self._stream, io.TextIOWrapper):
            self._stream.reconfigure(errors="replace")

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            self.fault = self.fault or error
            with suppress(OSError):  # Or Python would try what is left in the buffer as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def guard_streams() -> GuardedStream:
    """Guard standard output and error, and return the first."""
    sys.stdout, sys.stderr = output, _ = GuardedStream(sys.stdout), GuardedStream(sys.stderr)
    return output
