"""A new user's first three commands, on an empty cache, with and without compiling ahead."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress

from benchmarks.startup import COMMAND, seconds_of

TRAINING_S, TYPING_S = 5, 10
FIRST_COMMANDS = {
    "train": f"train --seconds {TRAINING_S} --out run",
    "solid race": "race ace ace ace ace",
    "record": "record teacher --minutes 0.1 --out log.csv",
}


def _terminal() -> int:
    """One that nobody reads."""
    screen, terminal = os.openpty()

    def drain() -> None:
        with suppress(OSError):
            while os.read(screen, 4096):
                pass

    threading.Thread(target=drain, daemon=True).start()
    return terminal


def waits(*, ahead: bool, typed: bool) -> dict[str, float]:
    """Each command's seconds, less those of training. A script has no pauses between them."""
    seconds, shown = {}, _terminal() if typed else subprocess.DEVNULL
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        settings = {"LAPCRAFT_CACHE_DIR": folder, "LAPCRAFT_COMPILE_AHEAD": str(int(ahead))}
        how = {"cwd": folder, "env": os.environ | settings, "stdout": shown, "stderr": shown}
        for name, line in FIRST_COMMANDS.items():
            began = time.perf_counter()
            subprocess.run([*COMMAND, *line.split()], check=True, **how)
            seconds[name] = time.perf_counter() - began - TRAINING_S * (name == "train")
            time.sleep(TYPING_S * typed)
    return seconds


def main() -> None:
    floor = seconds_of(sys.executable, "-c", "import numba")
    print(f"Importing Numba alone: {floor:.2f} s")
    for title, ahead, typed in (
        ("Each compiling for itself", False, False),
        ("Compiling ahead, in a script", True, False),
        (f"Compiling ahead, typed {TYPING_S} s apart", True, True),
    ):
        print(f"{title}:")
        for name, seconds in waits(ahead=ahead, typed=typed).items():
            print(f"  {name:12}{seconds:5.1f} s, or {seconds / floor:.0f} times that")
