"""`python -m benchmarks [NAME[:ARGUMENT]...]...`. Run it on an idle machine."""

import sys
from importlib import import_module

from benchmarks.standard_job import DATA

BENCHMARKS = {
    "speed": "speed.main",
    "waits": "waits.main",
    "ace-built-in": "ace.built_in",
    "ace-prepare": "ace.preparing",
    "ace5": "ace.five_seconds",
    "ace-sturdy": "ace.starts_and_paces",
    "ace-untold": "ace.untold_changes",
    "ace-solver": "ace.beside_the_solver",
    "ace-samples": "ace.sample_tracks",
    "ace-generated": "ace.generated_tracks",
    "ace-cars": "ace.preset_cars",
    "ace-speed": "ace.speed",
    "field": "racecraft.field",
    "field-cars": "racecraft.other_cars",
    "field-twenty": "racecraft.twenty",
    "field-bad-drivers": "racecraft.bad_drivers",
    "field-catch-up": "racecraft.catching_up",
    "field-dials": "racecraft.dials",
    "field-speed": "racecraft.speed",
    "surfaces": "surfaces.main",
    "solid": "solid.main",
    "cluster": "cluster.main",
    "pace": "pace.main",
    "recovery": "pace.recovery",
    "startup": "startup.main",
    "compiling": "compiling.main",
    "overhead": "overhead.main",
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
    "track-readers": "track_readers.main",
    "ideal": "ideal.main",
    "generator": "generator.main",
    "generalist": "generalist.main",
    "overtaker": "overtaker.main",
    "imitate": "imitate.main",
    "baselines": "baselines.main",
    "characters": "characters.main",
    "traffic": "traffic.main",
    "evaluate": "evaluate.main",
    "serve": "serve.main",
    "teacher": "teacher.main",
    "fit": "fit.main",
    "games": "games.main",
    "games-baseline": "games.baselines",
    "studio": "studio.main",
    "exports": "exports.main",
    "exports-speed": "exports.speed",
    "exports-trees": "exports.trees",
    "page": "page.main",
    "environments": "environments.main",
    "gpu": "gpu.main",
    "lidar": "lidar.main",
    "ppo": "ppo.main",
}

if not DATA.is_dir():
    sys.exit(f"The benchmarks need the sample tracks in {DATA}.")
asked = [each.split(":") for each in sys.argv[1:] or BENCHMARKS]
if not {name for name, *_ in asked} <= set(BENCHMARKS):
    sys.exit(f"Choose from: {', '.join(BENCHMARKS)}.")
for name, *arguments in asked:
    print(f"\n== {name}", flush=True)
    module, function = BENCHMARKS[name].split(".")
    getattr(import_module(f"benchmarks.{module}"), function)(*arguments)
