"""A new user's first three commands, on an empty cache, with and without compiling ahead."""

import os
import subprocess
import sys
import tempfile
import time

from benchmarks.startup import COMMAND, seconds_of

TRAINING_S = 5
FIRST_COMMANDS = {
    "train": f"train --seconds {TRAINING_S} --out run",
    "solid race": "race ace ace ace ace",
    "record": "record teacher --minutes 0.1 --out log.csv",
}


def waits(*, ahead: bool) -> dict[str, float]:
    """Each command's seconds, less those of training, when it follows the last with no pause."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        settings = {"LAPCRAFT_CACHE_DIR": folder, "LAPCRAFT_COMPILE_AHEAD": str(int(ahead))}
        for name, line in FIRST_COMMANDS.items():
            began = time.perf_counter()
            command, environment = [*COMMAND, *line.split()], os.environ | settings
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
            seconds[name] = time.perf_counter() - began - TRAINING_S * (name == "train")
    return seconds


def main() -> None:
    floor = seconds_of(sys.executable, "-c", "import numba")
    print(f"Importing Numba alone: {floor:.2f} s")
    for title, ahead in ("Each compiling for itself", False), ("Compiling ahead", True):
        print(f"{title}:")
        for name, seconds in waits(ahead=ahead).items():
            print(f"  {name:12}{seconds:5.1f} s, or {seconds / floor:.0f} times that")
