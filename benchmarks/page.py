"""The exported page: its size, the CPU time to export it, and that of one step in Node."""

import tempfile
import time
from pathlib import Path

import lapcraft as lc
from benchmarks.standard_job import DATA
from tests.exports.pages import run_on_page

REPEATS = 5
_STEP_US = """
    race.start(true);
    race.keys = { steering: 0, pedal: 1 };
    for (let box = 0; box < given; box++) race.dropBox(box - 50, 20);
    run(20);
    const [began, first] = [process.cpuUsage(), race.steps];
    run(20);
    return process.cpuUsage(began).user / (race.steps - first);"""


def main() -> None:
    spa = DATA / "tum/tracks/Spa.csv"
    lidar = lc.Simulation("hangar", car="f1tenth_lidar").car
    scanning = lc.Driver(car=lidar, driver={"kind": "linear"})  # type: ignore[arg-type]
    print("A step is of a race of two cars, or eight for ace, with no boxes and with a hundred.")
    for name, driver, source in (
        ("generalist", "generalist", "parkland"),
        ("generalist", "generalist", spa),
        ("ace", "ace", "parkland"),
        ("ace", "ace", spa),
        ("steady", "steady", spa),
        ("1,080 rays", scanning, "hangar"),
    ):
        with tempfile.TemporaryDirectory() as folder:
            page, times_s = Path(folder, "page.html"), []
            for _ in range(REPEATS):
                track, began_s = lc.load_track(source), time.process_time()
                lc.export(driver, "html", page, track=track, overwrite=True)
                times_s.append(time.process_time() - began_s)
            bare_us, boxed_us = (run_on_page(page, _STEP_US, boxes) for boxes in (0, 100))
            print(
                f"{name:11} {track.name:9} {page.stat().st_size / 1000:4.0f} kB, exported in "
                f"{min(times_s):.2f} s; a step takes {bare_us:.0f} and {boxed_us:.0f} µs",
                flush=True,
            )
