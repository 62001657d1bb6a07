"""The built-in generalist on the TUM circuits, on which it was chosen, and on unseen ones."""

import statistics
from collections import Counter

import lapcraft as lc
from benchmarks.laps import reference_laps
from benchmarks.standard_job import circuit
from lapcraft.sim.results import CarRun
from lapcraft.sim.time_trial import time_trial

UNSEEN_SEEDS = range(1000)
NOT_BLIND = "The built-in generalist was chosen on the TUM circuits, so they are no blind test."


def laps(driver: lc.Driver, track: lc.Track) -> CarRun:
    """Three laps as `race` drives them, without working out the ideal."""
    return time_trial(driver, track, 3)


def main(source: str = "generalist", seeds: range = UNSEEN_SEEDS) -> None:
    driver, ratios = lc.load_driver(source), []
    for name, reference_s in reference_laps().items():
        run = laps(driver, lc.load_track(circuit(name)))
        clean = run.ended == "finished"
        ratios.append(min(run.laps_s[1:]) / reference_s if clean else float("inf"))
        print(f"{name:14}{run.ended:10}{ratios[-1]:.3f}", flush=True)
    print(f"Median {statistics.median(ratios):.3f}, worst {max(ratios):.3f}")
    print(NOT_BLIND)
    endings = Counter(laps(driver, lc.load_track(f"random:{seed}")).ended for seed in seeds)
    print(f"Three laps of {len(seeds)} generated circuits: {dict(endings)}")
