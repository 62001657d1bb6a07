"""CPU time to a good lap on one thread, for `racer`, `ace` and Stable-Baselines3's PPO.

`ppo:racer:ace` runs only those learners. PPO's settings are those of `examples/ppo.py`.
"""

import json
import math
import os
import statistics
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import lapcraft as lc
from benchmarks.laps import reference_laps
from benchmarks.standard_job import circuit
from lapcraft.learn.training.history import Row
from lapcraft.model.cars.presets import PRESETS

PEER_PYTHON = Path(os.environ.get("PPO_PEER", ".peers/ppo")) / "bin" / "python"
MAKE_PEER = "python -m venv .peers/ppo && .peers/ppo/bin/pip install stable-baselines3 -e '.[gym]'"
TRACK, GOALS = "Spielberg", (1.10, 1.03)
_ROAD = {"reads": "road_geometry", "distances_m": [10, 20, 35, 55, 80, 110, 150, 200]}

CARS = {
    "rays": {"preset": "gt"},
    "road ahead": {"preset": "gt", "rays": [], "gauges": [_ROAD, *PRESETS["gt"]["gauges"]]},
    "its plan": "gt",
}
ENTRANTS = (
    ("ace", "its plan", 20, (1, 2, 3)),
    ("racer", "rays", 20, (1, 2, 3)),
    ("racer", "road ahead", 20, (1, 2, 3)),
    ("PPO", "rays", 200, (1,)),
    ("PPO", "road ahead", 200, (1,)),
)
"""Each learner, what it sees, the CPU seconds that it may use, and its seeds."""

Checks = list[tuple[float, float]]
"""The CPU seconds so far, and the flying lap of a clean race at that time, or infinity."""


class _StopError(Exception):
    pass


def evolved(recipe: str, car: Any, seconds: float, seed: int) -> Checks:
    """Planning and the recipe's own checks are charged. It stops at the last goal."""
    job = {"track": circuit(TRACK), "car": car, "threads": 1}
    lc.train(recipe, **job | {"track": "parkland"}, generations=1)  # Compiling is not charged.
    checks, began = [], time.process_time()

    def watch(row: Row, _share: float) -> None:
        spent_s, lap_s = time.process_time() - began, row["best_lap_s"] or math.inf
        checks.append((spent_s, lap_s))
        if spent_s >= seconds or lap_s <= min(GOALS) * reference_laps()[TRACK]:
            raise _StopError

    with suppress(_StopError):
        lc.train(recipe, **job, seconds=10**5, seed=seed, progress=watch)
    return checks


def reinforced(_name: str, car: Any, seconds: float, seed: int) -> Checks:
    job = json.dumps([str(circuit(TRACK)), car, seconds, seed])
    said = subprocess.check_output(
        [PEER_PYTHON, "-m", "benchmarks.ppo_peer", job],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
    )
    return [json.loads(line) for line in said.splitlines()]


def _spread(figures: list[float], form: str) -> str:
    each = " ".join(f"{figure:{form}}" for figure in figures)
    return f"{statistics.median(figures):{form}} ({each})".replace("inf", "never")


def main(*learners: str) -> None:
    reference_s = reference_laps()[TRACK]
    print(f"On {TRACK}, over the reference lap of {reference_s:.2f} s: the median, and each seed")
    for name, sees, seconds, seeds in ENTRANTS:
        if learners and name not in learners:
            continue
        if name == "PPO" and not PEER_PYTHON.exists():
            print(f"PPO needs an environment of its own. Make it with:\n{MAKE_PEER}")
            return
        learn = reinforced if name == "PPO" else evolved
        runs = [learn(name, CARS[sees], seconds, seed) for seed in seeds]
        print(f"{name} with {sees}, for at most {seconds} s")
        for goal in GOALS:
            reached = ([at for at, lap_s in run if lap_s <= goal * reference_s] for run in runs)
            times_s = [min(each, default=math.inf) for each in reached]
            print(f"  CPU seconds to {goal:.2f}: {_spread(times_s, '.1f')}")
        best = [min(lap_s for _, lap_s in run) / reference_s for run in runs]
        print(f"  Best lap: {_spread(best, '.3f')}", flush=True)
