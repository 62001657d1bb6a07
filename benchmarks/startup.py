"""Start-up times and peak memory of the command, each in a new process (Linux and macOS)."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from benchmarks.standard_job import circuit

COMMAND = (sys.executable, "-m", "lapcraft")


def until_first_generation(cache: str, *flags: str) -> tuple[float, float]:
    """Seconds until `train` reports its first generation, and the whole run's peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        process = subprocess.Popen(
            [*COMMAND, "train", "--track", circuit("Spielberg"), "--out", folder, *flags],
            env={**os.environ, "LAPCRAFT_CACHE_DIR": cache, "LAPCRAFT_COMPILE_AHEAD": "0"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        times = [time.perf_counter() - began for line in process.stderr if "generation 1," in line]
        usage = os.wait4(process.pid, 0)[2]
    return times[0], usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def seconds_of(*command: str) -> float:
    times = []
    for _ in range(5):
        began = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        seconds, megabytes = until_first_generation(cache, "--generations", "1")
        print(f"First generation, compiling: {seconds:.1f} s, {megabytes:.0f} MB")
        warm = [until_first_generation(cache, "--generations", "1")[0] for _ in range(5)]
        print(f"First generation, warm: {statistics.median(warm):.2f} s")
        print(f"Peak memory of the default run: {until_first_generation(cache)[1]:.0f} MB")
    print(f"Importing Numba alone: {seconds_of(sys.executable, '-c', 'import numba'):.2f} s")
    print(f"--help: {seconds_of(*COMMAND, '--help'):.2f} s")
