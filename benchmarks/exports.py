"""Each kind of driver in each target against the engine, and how long an exported `ace` takes."""

import numpy as np

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.learn.imitation.models import fit
from lapcraft.learn.runs.load import with_car
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.studies.imitation.experiments import dataset_of, game, taught
from tests.exports.drivers import BUILT_IN
from tests.exports.fields import field, race_exports
from tests.exports.models import model_errors
from tests.exports.recordings import errors, record
from tests.exports.runners import TARGETS, timed

RUNS, DECISIONS = 10, 1000
TOLERANCE = 1e-4
TIMEOUT_S = 1800
"""Godot takes half a minute of CPU to walk 200 trees this often."""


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


def calls_in_traffic(driver: Driver, track: Track) -> dict[str, list]:
    """What a game asks of one car in a minute: alone, and as the fourth of eight."""
    fields = {
        "alone": field(driver, track, 1),
        "seven rivals, spread out": field(driver, track, 8, start="standing"),
        "seven rivals, in a pack": field(driver, track, 8),
    }
    return {
        name: race_exports(driver, cars, 60).calls[min(3, cars.cars - 1)]
        for name, cars in fields.items()
    }


def speed() -> None:
    """A decision with its `set_rivals`, in the quickest of five passes over the same calls."""
    track = lc.load_track("parkland")
    driver = with_car(lc.load_driver("ace"), "ace", None, track, {})
    sources = {target: source_of(driver, target) for target in TARGETS}
    print(", ".join(f"{target} {len(text) / 1000:.0f} kB" for target, text in sources.items()))
    for name, calls in calls_in_traffic(driver, track).items():
        for target in ("gdscript", "js"):
            times_s = timed(target, sources[target], [("reset",), *calls] * 5).reshape(5, -1)
            each_us = 1e6 * times_s.min(axis=0)[1:].reshape(-1, 2).sum(axis=1)
            print(
                f"{name:26}{target:10}mean {each_us[1:].mean():6.1f} µs, 99% within "
                f"{np.quantile(each_us, 0.99):6.1f} µs, the first {each_us[0]:.0f} µs",
                flush=True,
            )
