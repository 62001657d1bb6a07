"""Two one-thread Dask workers against two local threads, and where more workers would not help."""

import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.standard_job import RECIPE, Job
from lapcraft.learn.backends.cluster.backend import ClusterBackend
from lapcraft.learn.backends.cluster.cluster import Cluster, RemoteCall
from lapcraft.learn.backends.cluster.connect import connect
from lapcraft.learn.backends.cluster.shares import LEAST_RUNS
from lapcraft.learn.evolution.schedule import Position
from lapcraft.learn.evolution.trials import Trials
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training.plan import RecipePlan
from lapcraft.model.tracks.track import Floats
from tests.learn.backends.cluster.machines import Machines

SMALL, LARGE = 64, 2048
"""Genomes, each driven from the standard job's four starts."""
ROUNDS, ROUNDS_S = 7, 15.0
"""After three, rounds stop early if they have taken this long."""
MANY_TRACKS, THEIR_GENOMES = 256, 128
LINK_BYTES_PER_S = 125e6
"""Assumed: a gigabit."""
FIRST = Position(0, (0,))


class Costs(NamedTuple):
    trip_s: float
    call_s: float
    """Added by each further call that is sent at once."""
    run_s: float
    genome_bytes: float
    run_bytes: float


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(here: Trials, far: Trials, genomes: Floats) -> int:
    """Prints the median of rounds in which both are timed in turn, and gives their number."""
    rounds: list[list[float]] = []
    while len(rounds) < 3 or (len(rounds) < ROUNDS and np.sum(rounds) < ROUNDS_S):
        steps, times, scores = here.car_steps, [], set()
        for trials in (here, far):
            began = time.perf_counter()
            scores.add(trials.score(genomes, len(rounds)).scores.tobytes())
            times.append(time.perf_counter() - began)
        assert len(scores) == 1, "the cluster's scores differ"
        rounds.append(times)
    (local_s, far_s), shares = np.median(rounds, axis=0), np.divide(*np.transpose(rounds))
    print(
        f"{len(genomes):5,} genomes, {(here.car_steps - steps) / 1e6:.1f} M car-steps: two threads "
        f"{local_s * 1e3:,.0f} ms, two workers {far_s * 1e3:,.0f} ms; {np.median(shares):.0%} of "
        f"the rate ({shares.min():.0%} to {shares.max():.0%} in {len(rounds)} rounds)",
        flush=True,
    )
    return len(rounds)


def empty_calls_s(cluster: Cluster, count: int, repeats: int) -> float:
    workers = cluster.threads()
    calls = [RemoteCall(int, workers[at % len(workers)]) for at in range(count)]
    return statistics.median(timed(lambda: list(cluster.answers(calls))) for _ in range(repeats))


def optimiser_s(job: Job, population: int) -> float:
    settings = {"optimiser.population": population}
    plan = RecipePlan(load_job(RECIPE, job.track, settings=settings), 1)
    optimiser = plan.optimiser(FIRST).build(plan.setting(FIRST).genes.space)
    random = np.random.default_rng(0)
    return statistics.median(
        timed(lambda: optimiser.tell(optimiser.ask(random)[:, 0])) for _ in range(3)
    )


def predict(costs: Costs, job: Job, genomes: int, tracks: int, starts: int) -> None:
    """A generation takes work / n + optimiser + trip + n × call + bytes / link."""
    runs, serial_s = genomes * tracks * starts, optimiser_s(job, genomes)
    workers = np.arange(1, runs // LEAST_RUNS + 1)
    sent = np.minimum(workers, tracks) * genomes * costs.genome_bytes
    generation_s = runs * costs.run_s / workers + serial_s + costs.trip_s + workers * costs.call_s
    generation_s += (sent + runs * costs.run_bytes) / LINK_BYTES_PER_S
    gain = (runs * costs.run_s + serial_s) / generation_s
    print(
        f"{genomes:5,} genomes on {tracks} track{'s' * (tracks > 1)} ({runs * costs.run_s:.1f} s "
        f"of driving, {serial_s * 1e3:.0f} ms of optimiser): 80% efficient up to "
        f"{workers[gain >= 0.8 * workers].max(initial=0)} workers; fastest with "
        f"{workers[gain.argmax()]}, at {gain.max():.1f} times one core"
    )


def measure(job: Job, cluster: Cluster) -> None:
    loaded, meter = load_job(RECIPE, job.track), cluster.meter
    here = RecipePlan(loaded, 2).trials(FIRST)
    far = RecipePlan(loaded, 1, ClusterBackend(cluster)).trials(FIRST)
    starts, small = here.settings.starts, job.weights(SMALL)
    first_s = timed(partial(far.score, small, 0))
    once = (meter.sent_bytes - small.nbytes) / 2
    print(f"First generation: {first_s:.1f} s, and {once / 1e3:.0f} kB once to each worker")
    here.score(small, 0)
    compare(here, far, small)

    meter.sent_bytes = meter.received_bytes = meter.worker_s = 0
    genomes = LARGE * compare(here, far, job.weights(LARGE))
    runs = genomes * starts
    each = meter.worker_s / runs, meter.sent_bytes / genomes, meter.received_bytes / runs
    trip_s = empty_calls_s(cluster, 2, 21)
    costs = Costs(trip_s, (empty_calls_s(cluster, 102, 3) - trip_s) / 100, *each)
    print(
        f"Out: {costs.genome_bytes:,.0f} bytes a genome of {small.shape[1]} genes. "
        f"Back: {costs.run_bytes:.0f} bytes a run, which takes {costs.run_s * 1e6:.0f} µs.\n"
        f"A round trip: {trip_s * 1e3:.0f} ms, and {costs.call_s * 1e3:.1f} ms for each more call."
        "\nWorked out from those, for a gigabit link:"
    )
    for size in ((SMALL, 1), (LARGE, 1), (THEIR_GENOMES, MANY_TRACKS)):
        predict(costs, job, *size, starts)


def main() -> None:
    with ExitStack() as stack:
        machines = Machines(stack.enter_context(tempfile.TemporaryDirectory()))
        stack.callback(machines.kill)
        cluster = stack.enter_context(connect(machines.ready(first=1, second=1).address))
        stack.enter_context(threadpool_limits(1, "blas"))
        measure(Job(), cluster)
