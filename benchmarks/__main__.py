"""`python -m benchmarks [NAME...]`. Run it on an idle machine."""

import sys

from benchmarks import laps, optimisers, speed, startup
from benchmarks.standard_job import DATA

BENCHMARKS = {
    "speed": speed.main,
    "startup": startup.main,
    "optimisers": optimisers.main,
    "laps5": laps.five_seconds,
    "laps60": laps.sixty_seconds,
}

if not DATA.is_dir():
    sys.exit(f"The benchmarks need the sample tracks in {DATA}.")
if not set(sys.argv[1:]) <= set(BENCHMARKS):
    sys.exit(f"Choose from: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n== {name}", flush=True)
    BENCHMARKS[name]()
