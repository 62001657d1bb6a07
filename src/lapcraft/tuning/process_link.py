"""A link to a game that is started as a program, on its standard input and output."""

import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from lapcraft.io.errors import InputError
from lapcraft.tuning.link import MAX_MESSAGE_BYTES, GameError, GameLink

_QUITTING_S, _WATCH_S = 3.0, 0.25


class ProcessLink(GameLink):
    """The game keeps our standard error, so its own messages show."""

    def __init__(self, command: str | Sequence[str | os.PathLike[str]]) -> None:
        """No shell runs the command."""
        super().__init__()
        try:
            whole = isinstance(command, str) and sys.platform == "win32"
            words = (
                shlex.split(command)
                if isinstance(command, str)
                else [str(each) for each in command]
            )
            self._process = subprocess.Popen(
                str(command) if whole else words or [""],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONUNBUFFERED": "1"},
                start_new_session=True,  # So that Ctrl-C is ours, and its children end with it.
            )
        except (OSError, ValueError) as error:
            why = getattr(error, "strerror", None) or error
            raise InputError(
                f'--game "{command}" cannot be started ({why}). Give a program and its arguments, '
                'such as "python game.py".'
            ) from None
        self._deadline, self._hung, self._closed = float("inf"), False, threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        """A read blocks, which is quickest. So a game that hangs is ended from here."""
        while not self._closed.wait(_WATCH_S):
            if time.monotonic() > self._deadline:
                self._hung = True
                self._kill()

    def _kill(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    def _send(self, text: str) -> None:
        assert self._process.stdin
        with suppress(OSError):  # The read that follows says what became of it.
            self._process.stdin.write(text.encode() + b"\n")
            self._process.stdin.flush()

    def _read(self, patience_s: float) -> dict[str, object]:
        self._deadline = time.monotonic() + patience_s
        try:
            return super()._read(patience_s)
        finally:
            self._deadline = float("inf")

    def _receive(self, patience_s: float) -> bytes:
        assert self._process.stdout
        line: bytes = self._process.stdout.readline(MAX_MESSAGE_BYTES)
        if line and not self._hung:
            return line
        if self._hung:
            raise GameError(
                f"The game sent no state for {patience_s:g} s, so it was stopped. It must print "
                "one at its start and after each line that it reads, and flush its output."
            )
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_QUITTING_S)
        status = self._process.returncode
        how = "closed its output" if status is None else f"ended with status {status}"
        raise GameError(f"The game {how}. It must run until its input ends; see what it printed.")

    def close(self) -> None:
        self._closed.set()
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, subprocess.TimeoutExpired):
            self._process.stdin.close()
            self._process.wait(_QUITTING_S)
        self._kill()
        self._process.wait()
        self._process.stdout.close()
