"""`python -m benchmarks [NAME...]`. Run it on an idle machine."""

import sys
from importlib import import_module

from benchmarks.standard_job import DATA

BENCHMARKS = {
    "speed": "speed.main",
    "solid": "solid.main",
    "cluster": "cluster.main",
    "pace": "pace.main",
    "recovery": "pace.recovery",
    "startup": "startup.main",
    "optimisers": "optimisers.main",
    "sturdy": "sturdy.circuits",
    "sturdy-built-in": "sturdy.built_in",
    "sturdy-game": "sturdy.game",
    "laps5": "laps.five_seconds",
    "laps10": "laps.ten_seconds",
    "learning": "laps.time_to_a_fast_lap",
    "laps60": "laps.sixty_seconds",
    "samples": "samples.main",
    "geojson": "geojson.main",
    "maps": "maps.main",
    "ideal": "ideal.main",
    "generator": "generator.main",
    "generalist": "generalist.main",
    "overtaker": "overtaker.main",
    "imitate": "imitate.main",
    "baselines": "baselines.main",
    "characters": "characters.main",
    "evaluate": "evaluate.main",
    "serve": "serve.main",
    "teacher": "teacher.main",
    "fit": "fit.main",
    "studio": "studio.main",
    "exports": "exports.main",
    "page": "page.main",
    "environments": "environments.main",
    "gpu": "gpu.main",
    "lidar": "lidar.main",
}

if not DATA.is_dir():
    sys.exit(f"The benchmarks need the sample tracks in {DATA}.")
if not set(sys.argv[1:]) <= set(BENCHMARKS):
    sys.exit(f"Choose from: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n== {name}", flush=True)
    module, function = BENCHMARKS[name].split(".")
    getattr(import_module(f"benchmarks.{module}"), function)()
