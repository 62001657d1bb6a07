"""One Gymnasium environment beside its peers, and the vector form beside the standard job.

All rates are per second of CPU time, on one thread.
"""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

import lapcraft as lc
from benchmarks import random_actions
from benchmarks.speed import cpu_name, in_turn, ratio
from benchmarks.standard_job import Job

PEERS = {
    "highway_env:racetrack-v0": "an occupancy grid",
    "CarRacing-v3": "96 × 96 pixels",
}
PEERS_PYTHON = Path(os.environ.get("GYM_PEERS", ".peers/gym")) / "bin" / "python"
MAKE_PEERS = (
    "python -m venv .peers/gym && .peers/gym/bin/pip install highway-env 'gymnasium[box2d]'"
)
CARS, STEPS = 4096, 150


@contextmanager
def peer(name: str) -> Iterator[Callable[[], float]]:
    """It runs in a process of its own, which waits while the others take their turns."""
    quiet = {"SDL_VIDEODRIVER": "dummy", "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": ""}
    with subprocess.Popen(
        [PEERS_PYTHON, "-P", random_actions.__file__, name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | quiet,
    ) as process:

        def rate() -> float:
            print(file=process.stdin, flush=True)
            for line in process.stdout:
                if line.startswith("rate "):
                    return float(line.split()[1])
            raise SystemExit(f"{name} did not run. Make its environment with:\n{MAKE_PEERS}")

        yield rate


def one_environment() -> None:
    peers = PEERS if PEERS_PYTHON.exists() else {}
    with ExitStack() as stack:
        theirs = {name: stack.enter_context(peer(name)) for name in peers}
        rates = in_turn(ours=random_actions.stepper("Lapcraft/Race-v0"), **theirs)
    print(f"Lapcraft/Race-v0 (13 rays, 3 gauges): {statistics.median(rates['ours']):,.0f} steps/s")
    for name, observed in peers.items():
        print(
            f"{name} ({observed}): {statistics.median(rates[name]):,.1f} steps/s; "
            f"ours is {ratio(rates['ours'], rates[name])}"
        )
    if not peers:
        print(f"The peers were left out. Make their environment with:\n{MAKE_PEERS}")


class Replay:
    """The standard job's track and car as a vector environment, under actions chosen beforehand."""

    def __init__(self, job: Job, *, driven: bool) -> None:
        car = job.driver.car.model_dump()
        self._envs = lc.make_vec(CARS, track=job.track, car=car, start="moving", threads=1)
        self._actions = self._evolved(job) if driven else self._random()
        self.resets = 0.0

    def _random(self) -> np.ndarray:
        return np.random.default_rng(0).uniform(-1, 1, (2 * STEPS, CARS, 2)).astype(np.float32)

    def _evolved(self, job: Job) -> np.ndarray:
        """What the job's own network does from these starts."""
        _, info = self._envs.reset(seed=0)
        twin = lc.Simulation(job.track, CARS, driver=job.driver, threads=1)
        twin.reset(poses=info["pose"], speed_mps=info["velocity"][:, 0])
        actions = np.empty((2 * STEPS, CARS, 2), np.float32)
        for each in actions:
            twin.step()
            each[:] = twin.controls
        return actions

    def rate(self) -> float:
        """Steps of cars that are still driving, once the first have had time to crash."""
        self._envs.reset(seed=0)
        for actions in self._actions[:STEPS]:
            self._envs.step(actions)
        began, resets = time.process_time(), 0
        for actions in self._actions[STEPS:]:
            resets += np.count_nonzero(self._envs.step(actions)[2])
        self.resets = resets / STEPS
        return (CARS * STEPS - resets) / (time.process_time() - began)


def vector_environment() -> None:
    job = Job()
    problem, genomes = job.problem(), job.weights()
    problem.evaluate(genomes[:1])

    def standard() -> float:
        steps, began = problem.car_steps, time.process_time()
        problem.evaluate(genomes)
        return (problem.car_steps - steps) / (time.process_time() - began)

    replays = {"the job's actions": Replay(job, driven=True), "random": Replay(job, driven=False)}
    rates = in_turn(standard=standard, **{name: each.rate for name, each in replays.items()})
    print(f"The standard job: {statistics.median(rates['standard']) / 1e6:.2f} M car-steps/s")
    for name, replay in replays.items():
        print(
            f"{CARS:,} environments, {name} ({replay.resets:.1f} resets a step): "
            f"{statistics.median(rates[name]) / 1e6:.2f} M steps/s; "
            f"{ratio(rates[name], rates['standard'])} the standard job"
        )


def main() -> None:
    print(cpu_name())
    one_environment()
    vector_environment()
