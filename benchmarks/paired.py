"""The standard job's rate here over its rate in another checkout, in CPU time and in turn.

git worktree add ../before COMMIT
python -m benchmarks.paired ../before
"""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.speed import ratio

ROUNDS = 101
_MEASURE = """
import sys, time
from benchmarks.standard_job import Job
job = Job()
problem, weights = job.problem(), job.weights()
for _ in sys.stdin:
    steps, began = problem.car_steps, time.process_time()
    problem.evaluate(weights)
    print((problem.car_steps - steps) / (time.process_time() - began), flush=True)
"""


def measurer(checkout: Path) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-c", _MEASURE],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout.resolve() / "src")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def rate_of(process: subprocess.Popen[str]) -> float:
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main(other: str) -> None:
    with measurer(Path(__file__).parents[1]) as here, measurer(Path(other)) as there:
        ours, theirs = zip(*[(rate_of(here), rate_of(there)) for _ in range(ROUNDS)], strict=True)
    print(f"Here over {other}:", ratio(ours[1:], theirs[1:]))


if __name__ == "__main__":
    main(*sys.argv[1:])
