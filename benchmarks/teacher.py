"""Pupils of the scripted teacher: with pedals, on unseen roads, and with corrective rounds."""

import tempfile
from pathlib import Path

import lapcraft as lc
from lapcraft.learn.imitation.dataset import make_dataset
from lapcraft.learn.imitation.models import fit
from lapcraft.learn.logs.roles import choose
from lapcraft.sim.time_trial import time_trial
from lapcraft.studies.imitation.experiments import game, taught
from lapcraft.studies.imitation.laps import drive_laps

LAPS = 10
SEEDS, CORRECTED_SEEDS = range(1, 6), range(1, 4)
LONG_MINUTES = 25
UNSEEN = {
    "sketch, reversed": ("sketch", {"reverse": True}),
    "hangar × 3": ("hangar", {"scale": 3}),
    "parkland": ("parkland", {}),
    "flyover": ("flyover", {}),
    "oval": ("oval", {}),
    **{f"random:{n}": (f"random:{n}", {"length_m": 600}) for n in range(1, 6)},
}


def on_unseen(driver: lc.Driver, tracks: dict[str, lc.Track], laps: int) -> str:
    runs = {name: time_trial(driver, track, laps) for name, track in tracks.items()}
    failed = [
        f"{name} at {run.distance_m:,.0f} m"
        for name, run in runs.items()
        if run.ended != "finished" or run.contacts
    ]
    clean = f"{laps} clean laps of {len(runs) - len(failed)} of {len(runs)} unseen tracks"
    return "; ".join([clean, *failed])


def unseen_tracks() -> dict[str, lc.Track]:
    return {name: lc.load_track(source, **options) for name, (source, options) in UNSEEN.items()}


def never_nudged() -> None:
    track, unseen = game()[1], unseen_tracks()
    print(f"Trees, from {LONG_MINUTES} minutes with no nudges")
    for seed in SEEDS:
        log, teacher_s = taught(track, LONG_MINUTES, seed, nudges=0)
        pedals, steering = (
            fit("trees", make_dataset(log, choose(log, pedals=both), seed=seed)).driver
            for both in (True, False)
        )
        laps = drive_laps(pedals, track, seed)
        gap = (laps.lap_s or float("inf")) / teacher_s - 1
        print(f"  seed {seed}, pedals: {laps.clean:.0f}% clean, {gap:+.1%} on {teacher_s:.1f} s")
        print(f"  seed {seed}, steering: {on_unseen(steering, unseen, 2)}", flush=True)


def corrected() -> None:
    unseen = unseen_tracks()
    print("The best model, with pedals, from a minute of log and four corrective rounds")
    for seed in CORRECTED_SEEDS:
        with tempfile.TemporaryDirectory() as folder:
            path = lc.record("teacher", Path(folder, "log.csv"), minutes=1, seed=seed).log_path
            best = lc.imitate(path, pedals=True, rounds=4, seed=seed).models[0]
        print(f"  seed {seed}, {best.model}: {on_unseen(best.driver, unseen, LAPS)}", flush=True)


def main() -> None:
    never_nudged()
    corrected()
