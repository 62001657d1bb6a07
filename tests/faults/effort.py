"""How hard the fuzzers here try. `FUZZ_EFFORT=50 FUZZ_SEED=2 pytest tests/faults` looks further."""

import os

EFFORT = int(os.environ.get("FUZZ_EFFORT", "1"))
SEED = int(os.environ.get("FUZZ_SEED", "1"))
