"""Everything that a user waits for, on a small and a large input, beside a peer or a floor.

    waits[:PART,PART...[:SEED]]

The parts are commands, calls, readers, exports, environments, routes and studio. Each runs once
unmeasured, on other inputs, so that it has compiled; `compiling` times that.
Each wait is then timed once, in CPU time on one thread. The table is that of docs/performance.md.
"""

import logging
import os
import sys
import tempfile
from contextlib import chdir
from unittest.mock import patch

from threadpoolctl import threadpool_limits

from benchmarks.waits import calls, commands, servers
from benchmarks.waits.inputs import LARGE, SMALL, Inputs
from benchmarks.waits.timing import Timer, table

PARTS = {
    "commands": commands.commands,
    "calls": calls.calls,
    "readers": calls.readers,
    "exports": calls.exports,
    "environments": calls.environments,
    "routes": servers.routes,
    "studio": servers.studio,
}


def main(parts: str = "", seed: str = "1") -> None:
    chosen = parts.split(",") if parts else list(PARTS)
    if not set(chosen) <= set(PARTS):
        sys.exit(f"Choose from: {', '.join(PARTS)}.")
    logging.disable(logging.WARNING)
    timers = []
    for turn, size in enumerate((SMALL, SMALL, LARGE)):
        alone = patch.dict(os.environ, LAPCRAFT_COMPILE_AHEAD="0")
        with tempfile.TemporaryDirectory() as folder, chdir(folder), threadpool_limits(1), alone:
            timers.append(Timer(warming=not turn))
            inputs = Inputs(size, 3 * int(seed) + turn + 500_000)
            for part in chosen:
                PARTS[part](timers[-1], inputs)
    print(table(*timers[1:]))
