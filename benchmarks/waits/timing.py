"""Timing a wait beside its floor, and the table of all waits."""

import gc
import resource
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from benchmarks.standard_job import Job

FRAME_S = 1 / 60
"""Nobody sees a result sooner than the next frame, so no floor counts as less."""
INSTANT_S = 0.1


class Floor(NamedTuple):
    name: str
    seconds: float


class Wait(NamedTuple):
    seconds: float
    floor: Floor

    @property
    def gap(self) -> float:
        return self.seconds / max(self.floor.seconds, FRAME_S)


A_FRAME = Floor("a frame", FRAME_S)


def children_s() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    """The CPU time of this process and of those that the job ran, and the job's result."""
    began = time.process_time() + children_s()
    result = job()
    return time.process_time() + children_s() - began, result


def peer(name: str, job: Callable[[], Any]) -> Floor:
    return Floor(name, timed(job)[0])


def python(*arguments: str) -> str:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"python {' '.join(arguments)} failed:\n{done.stderr}")
    return done.stdout


@cache
def starting(name: str, *arguments: str) -> Floor:
    """A new Python process, at the best of three."""
    return min(peer(name, lambda: python(*arguments)) for _ in range(3))


def driving(car_steps: float) -> Floor:
    return Floor("driving", car_steps * _standard_step_s())


@cache
def _standard_step_s() -> float:
    job = Job()
    problem, genomes = job.problem(), job.weights()
    problem.evaluate(genomes[:1])
    before = problem.car_steps
    return timed(lambda: problem.evaluate(genomes))[0] / (problem.car_steps - before)


class Timer:
    """The waits of one size."""

    def __init__(self, *, warming: bool) -> None:
        self.warming = warming
        self.waits: dict[str, Wait] = {}

    def __call__(
        self, name: str, job: Callable[[], Any], floor: Floor | Callable[[Any], Floor] = A_FRAME
    ) -> Any:
        """Gives the job's result, from which its floor may be worked out."""
        gc.freeze()  # A full collection takes 0.3 s, and would fall on one wait by chance.
        seconds, result = timed(job)
        self.add(name, Wait(seconds, floor(result) if callable(floor) else floor))
        return result

    def add(self, name: str, wait: Wait) -> None:
        self.waits[name] = wait
        print(f"{name}: {_short(wait.seconds)}", file=sys.stderr, flush=True)


def table(small: Timer, large: Timer) -> str:
    """In Markdown, by the worse of each wait's two gaps. Short waits are only named."""
    sizes = {name: [wait] for name, wait in small.waits.items()}
    for name, wait in large.waits.items():
        sizes[name].append(wait)
    gaps = {name: max(each.gap for each in waits) for name, waits in sizes.items()}
    instant = [name for name in sizes if max(each.seconds for each in sizes[name]) < INSTANT_S]
    lines = ["| Wait | Small, large | Beside | Gap |", "|---|---|---|---|"]
    for name in sorted((name for name in gaps if name not in instant), key=gaps.get, reverse=True):
        ours = ", ".join(_short(each.seconds) for each in sizes[name])
        floors = [each.floor for each in sizes[name]]
        theirs = ", ".join(dict.fromkeys(_short(each.seconds) for each in floors))
        beside = A_FRAME.name if floors[0] == A_FRAME else f"{floors[0].name}: {theirs}"
        lines.append(f"| {name} | {ours} | {beside} | {gaps[name]:.{int(gaps[name] < 10)}f} |")
    rest = f"These take under {INSTANT_S} s on both inputs: {', '.join(instant)}."
    return "\n".join([*lines, "", textwrap.fill(rest, 120)])


def _short(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 0.95 else f"{float(f'{1000 * seconds:.2g}'):g} ms"
