"""What `imitate` adds to its libraries' fitting, how it scales, and the cost of a decision."""

import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np

from lapcraft.learn.imitation.dataset import make_dataset
from lapcraft.learn.imitation.models import fit
from lapcraft.learn.imitation.trees import boost
from lapcraft.learn.logs.notes import read_notes, write_notes
from lapcraft.learn.logs.read import read_log
from lapcraft.learn.logs.roles import choose
from lapcraft.learn.recording.record import record
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.answers import Answerer
from lapcraft.sim.time_trial import time_trial

MINUTES = 90
"""Of the scripted teacher, at 50 rows a second."""


def whole_command(log: Path, *flags: str) -> tuple[float, float]:
    """Seconds and peak megabytes of a new process, from its start to its report."""
    command = [sys.executable, "-m", "lapcraft", "imitate", str(log), "--threads", "1", "--json"]
    began = time.perf_counter()
    with subprocess.Popen(
        [*command, "--out", str(log.with_suffix("")), *flags],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        result = json.load(process.stdout)
        megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
    seconds = time.perf_counter() - began
    fits = {model["model"]: model["fit_s"] for model in result["models"]}
    laps = {model["model"]: len(model["race"]["laps_s"]) for model in result["models"]}
    each = ", ".join(f"{name} {fits[name]:.2f} s and {laps[name]} laps" for name in fits)
    ratio = seconds / sum(fits.values())
    print(f"{result['rows']:>9,} rows: {seconds:.1f} s and {megabytes:,.0f} MB; {each}")
    print(f"{'':16}{ratio:.2f} times the libraries' own fitting", flush=True)
    return seconds, megabytes


def repeated(log: Path, times: int) -> Path:
    header, rows = log.read_bytes().split(b"\n", 1)
    longer, notes = log.with_name("longer.csv"), read_notes(log)
    with longer.open("wb") as file:
        file.writelines([header, b"\n", *[rows] * times])
    write_notes(longer, notes.model_copy(update={"rows": notes.rows * times}))
    return longer


def microseconds(call, number: int) -> float:
    return 1e6 * min(timeit.repeat(call, number=number, repeat=7)) / number


def step_microseconds(driver: Driver, track: Track) -> float:
    """A whole step of one car alone: sensing, deciding, moving, colliding and scoring."""
    steps = time_trial(driver, track, 10).rows
    return microseconds(lambda: time_trial(driver, track, 10), 1) / steps


def one_decision(path: Path) -> None:
    log = read_log(path)
    dataset = make_dataset(log, choose(log))
    examples, driver = dataset.examples(), fit("trees", dataset).driver
    booster = boost(examples.readings, examples.controls[:, 0], 1, 1)
    answerer, row, rows = Answerer(driver), dataset.readings[:1], dataset.readings[:4096]
    library = microseconds(lambda: booster.predict(row, num_threads=1), 500)
    print(f"{'LightGBM predict, one row':50}{library:7.2f} µs")
    for name, cost in {
        "Compiled, one row, called from Python": microseconds(lambda: answerer.answer(row), 500),
        "In the engine, a whole step of a lone car": step_microseconds(
            driver, log.notes.load_track()
        ),
        "In the engine, a decision among sixteen cars": (
            microseconds(lambda: answerer.answer(rows), 5) / len(rows)
        ),
    }.items():
        print(f"{name:50}{cost:7.2f} µs, {library / cost:.1f} times as fast")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.csv"
        record("teacher", log, minutes=MINUTES, recipe="imitation", nudges=4)
        one_decision(log)  # This also compiles all that the command needs.
        short, long = whole_command(log), whole_command(repeated(log, 10))
    time_ratio, memory_ratio = np.divide(long, short)
    print(f"Ten times the rows: {time_ratio:.1f} times the time, {memory_ratio:.1f} the memory")
