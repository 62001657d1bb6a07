"""Trees fitted to an hour of the scripted teacher: ten laps of that track, and of unseen ones."""

import time

import lapcraft as lc
from lapcraft.learn.imitation.models import fit
from lapcraft.sim.results import CarRun
from lapcraft.sim.time_trial import time_trial
from lapcraft.studies.imitation.experiments import NUDGES, dataset_of, game, taught

LAPS = 10
UNSEEN = {
    "sketch, reversed": ("sketch", {"reverse": True}),
    "hangar × 3": ("hangar", {"scale": 3}),
    "parkland": ("parkland", {}),
    "flyover": ("flyover", {}),
    "oval": ("oval", {}),
    "boxes": ("boxes", {}),
}
GENERATED = range(1, 11)


def laps(driver: lc.Driver, track: lc.Track) -> CarRun:
    return time_trial(driver, track, LAPS)


def main() -> None:
    track = game()[1]
    unseen = {name: lc.load_track(source, **options) for name, (source, options) in UNSEEN.items()}
    generated = [lc.load_track(f"random:{n}", length_m=600, width_m=7) for n in GENERATED]
    taught(track, 0.01, 1)  # So that loading the simulator is not timed.
    for nudges in (0, NUDGES):
        began = time.perf_counter()
        log, teacher_s = taught(track, 60, 1, nudges)
        seconds = time.perf_counter() - began
        print(f"{nudges} nudges a minute: {len(log.values):,} rows driven in {seconds:.1f} s")
        driver = fit("trees", dataset_of(log, 1)).driver
        run = laps(driver, track)
        mean_s = sum(run.laps_s) / len(run.laps_s) if run.laps_s else float("inf")
        print(
            f"  recorded track: {run.ended}, {len(run.laps_s)} laps, {run.contacts} contacts, "
            f"{mean_s:.1f} s a lap; teacher {teacher_s:.1f} s ({mean_s / teacher_s - 1:+.1%})"
        )
        for name, other in unseen.items():
            run = laps(driver, other)
            print(f"  {name}: {run.ended}, {len(run.laps_s)} laps, {run.distance_m:,.0f} m")
        clean = sum(laps(driver, other).ended == "finished" for other in generated)
        print(
            f"  generated, 7 m wide: {LAPS} clean laps of {clean} of {len(generated)}", flush=True
        )
