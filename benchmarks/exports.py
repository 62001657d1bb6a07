"""Each kind of driver in each target against the engine, and how long an exported `ace` takes."""

from unittest.mock import patch

import numpy as np

import lapcraft as lc
from lapcraft.exports import tree_branches
from lapcraft.exports.source import source_of
from lapcraft.learn.imitation.models import fit
from lapcraft.learn.runs.load import with_car
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.studies.imitation.experiments import dataset_of, game, taught
from tests.exports.drivers import BUILT_IN
from tests.exports.fields import field
from tests.exports.models import model_errors
from tests.exports.recordings import arguments, errors, record
from tests.exports.runners import RUNTIMES, TARGETS, run, target_of, timed

RUNS, DECISIONS = 10, 1000
TOLERANCE = 1e-4
TIMEOUT_S = 1800
FRAME_S = 1 / 60


def example(kind: str) -> tuple[Driver, Track]:
    """Kinds with no built-in driver learn from three minutes of the scripted teacher."""
    if kind in BUILT_IN:
        driver, track = BUILT_IN[kind]
        return lc.load_driver(driver), lc.load_track(track)
    taught_on = game()[1]
    return fit(kind, dataset_of(taught(taught_on, 3, 1)[0], 1, pedals=True)).driver, taught_on


def main() -> None:
    """On 10,000 recorded float32 readings."""
    for kind in (*BUILT_IN, "linear", "trees"):
        driver, track = example(kind)
        recording = record(driver, track, RUNS, DECISIONS)
        found = {target: errors(recording, target, timeout_s=TIMEOUT_S) for target in TARGETS}
        if not driver.driver.FINDS_ITS_WAY:
            found["onnx"] = model_errors(recording)
        for target, off in found.items():
            print(
                f"{kind:12} {target:9} worst {off.max():.1e}, "
                f"{(off <= TOLERANCE).mean():.2%} of {len(off):,} within {TOLERANCE:g}",
                flush=True,
            )


def trees() -> None:
    """200 fitted trees as branches, beside the walk through tables that larger forests keep."""
    driver, track = example("trees")
    recording = record(driver, track, 1, 100)
    rows = zip(recording.readings[0], recording.velocities[0], recording.poses[0], strict=True)
    calls = [("decide", *arguments(driver, *row)) for row in rows]
    for runtime in ("gdscript in Godot 4", "gdscript", "python"):
        sources = [source_of(driver, target_of(runtime), recovery=False)]
        with patch.object(tree_branches, "MOST_LEAVES", 0):
            sources.append(source_of(driver, target_of(runtime), recovery=False))
        ours_us, walked_us = (
            1e6 * timed(runtime, source, calls * 5).reshape(5, -1).min(axis=0).mean()
            for source in sources
        )
        gap = np.abs(np.subtract(*(run(runtime, source, calls) for source in sources))).max()
        print(
            f"{runtime:21}{len(driver.driver.trees)} trees in {ours_us:.0f} µs a decision, or "
            f"{ours_us / walked_us:.2f} of the walk's {walked_us:.0f} µs. Target: 0.33. "
            f"The answers differ by {gap:.0e}. {len(sources[0]) / 1000:.0f} kB",
            flush=True,
        )


def calls_in_traffic(driver: Driver, track: Track) -> dict[str, list]:
    """What a game asks of one car in 40 s: alone, and as the fourth of eight on a grid."""
    calls: dict[str, list] = {"alone": [], "among seven": []}
    for own, size in zip(calls.values(), (1, 8), strict=True):
        cars, car = field(driver, track, size), min(3, size - 1)
        while cars.clock_s < 40:
            rivals = np.delete(cars.poses[:, :2], car, axis=0)
            own.append(("drive", cars.clock_s, *cars.poses[car], rivals))
            cars.step()
    return calls


def speed() -> None:
    """Each `drive` is a period after the last, and so decides. Of three passes, the quickest."""
    track = lc.load_track("parkland")
    driver = with_car(lc.load_driver("ace"), "ace", None, track, {})
    sources = {target: source_of(driver, target) for target in TARGETS}
    print(", ".join(f"{target} {len(text) / 1000:.0f} kB" for target, text in sources.items()))
    for name, calls in calls_in_traffic(driver, track).items():
        for runtime in (each for each in RUNTIMES if each != "csharp"):
            times_s = timed(runtime, sources[target_of(runtime)], [("reset",), *calls] * 3)
            first_us, *each_us = 1e6 * times_s.reshape(3, -1).min(axis=0)[1:]
            mean_us = np.mean(each_us)
            print(
                f"{name:13}{runtime:21}mean {mean_us:5.1f} µs, {mean_us / 1e6 / FRAME_S:.2%} of a "
                f"frame; 99% within {np.quantile(each_us, 0.99):.0f} µs; first {first_us:.0f} µs",
                flush=True,
            )
