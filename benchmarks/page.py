"""The exported page: its size, and the CPU time of one step in Node."""

import tempfile
from pathlib import Path

import lapcraft as lc
from benchmarks.standard_job import DATA
from tests.exports.pages import run_on_page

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
            page, track = Path(folder, "page.html"), lc.load_track(source)
            lc.export(driver, "html", page, track=track)
            bare_us, boxed_us = (run_on_page(page, _STEP_US, boxes) for boxes in (0, 100))
            print(
                f"{name:11} {track.name:9} {page.stat().st_size / 1000:4.0f} kB; "
                f"a step takes {bare_us:.0f} and {boxed_us:.0f} µs",
                flush=True,
            )
