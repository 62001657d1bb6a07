"""Each kind of driver in each target, against the engine on 10,000 recorded float32 readings."""

import lapcraft as lc
from lapcraft.learn.imitation.models import fit
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.studies.imitation.experiments import dataset_of, game, taught
from tests.exports.drivers import BUILT_IN
from tests.exports.models import model_errors
from tests.exports.recordings import errors, record
from tests.exports.runners import TARGETS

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
