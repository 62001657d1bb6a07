"""Standard output and error that may be closed or full, and still cost no work."""

import io
import os
import sys
from contextlib import suppress
from typing import Any, TextIO


class Stream:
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


def guard_streams() -> Stream:
    """Returns standard output."""
    sys.stdout, sys.stderr = output, _ = Stream(sys.stdout), Stream(sys.stderr)
    return output
