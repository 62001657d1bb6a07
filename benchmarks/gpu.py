"""On an NVIDIA GPU: car-steps a second, and the time to a good lap, beside the CPU."""

import statistics
import time

import numpy as np

import lapcraft as lc
from benchmarks.laps import reference_laps
from benchmarks.standard_job import Job, circuit
from lapcraft.learn.backends.gpu import device
from lapcraft.learn.backends.gpu.backend import CudaBackend
from lapcraft.learn.backends.gpu.self_check import check_against_cpu
from lapcraft.learn.evolution.backend import HERE, Backend
from lapcraft.learn.evolution.prepared_track import RunQueue, make_batch
from lapcraft.learn.training.history import Row
from lapcraft.learn.training.train import Destination, Request, finish, prepare
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.threads import thread_count

STARTS = 4
RUNS = (1_024, 16_384, 131_072, 524_288)
BLOCKS = (32, 64, 128, 256)
POPULATIONS = (32, 256, 2_048)
SEEDS = range(1, 4)
GOOD_LAP, PATIENCE_S = 1.10, 15


class _Reached(Exception):
    pass


def _batch(job: Job, runs: int) -> RunQueue:
    """The standard job, with more genomes."""
    parameters = Parameters(job.driver)
    values = np.tile(parameters.defaults, (runs // STARTS, 1))
    values[:, parameters.find("driver.weights")] = job.weights(len(values))
    group = Group(job.track, parameters, job.driver.rules)
    return make_batch(group, job.starts(STARTS), len(values), values, (0,))


def _millions(gpu: device.Device | None, batch: RunQueue, repeats: int) -> float:
    """Of car-steps a second, at best. Copying to and from the GPU is included."""
    rates, (group, entries, values) = [], batch
    for _ in range(repeats):
        began = time.perf_counter()
        outcome = (
            gpu.roll_out([batch])[0] if gpu else group.roll_out(entries, values, thread_count(None))
        )
        rates.append(outcome.steps.sum() / (time.perf_counter() - began) / 1e6)
    return max(rates)


def rates(gpu: device.Device) -> None:
    job, began = Job(), time.perf_counter()
    check_against_cpu(gpu, _batch(job, RUNS[0]))
    print(f"Compiled and checked in {time.perf_counter() - began:.0f} s")
    print(f"CPU, {thread_count(None)} threads: {_millions(None, _batch(job, RUNS[1]), 1):,.0f} M/s")
    print("M car-steps/s by threads a block", *(f"{size:>7}" for size in BLOCKS))
    usual = device.THREADS_PER_BLOCK
    for runs in RUNS:
        batch, row = _batch(job, runs), []
        for device.THREADS_PER_BLOCK in BLOCKS:
            row.append(f"{_millions(gpu, batch, 3):7,.0f}")
        print(f"{runs:27,} runs", *row, flush=True)
    device.THREADS_PER_BLOCK = usual


def seconds_to_good_lap(backend: Backend, population: int, seed: int) -> float:
    goal_s, reached = GOOD_LAP * reference_laps()["Spielberg"], []

    def watch(row: Row, _: float) -> None:
        if (row["best_lap_s"] or np.inf) <= goal_s:
            reached.append(row["seconds"])
            raise _Reached

    settings = {"seed": seed, "seconds": PATIENCE_S, "optimiser.population": population}
    request = Request(None, circuit("Spielberg"), None, settings)
    try:
        finish(prepare(request, Destination(), None, backend), watch)
    except _Reached:
        return reached[0]
    return np.inf


def main() -> None:
    try:
        gpu, backends = device.Device(device.find_cuda()), {"cpu": HERE, "cuda": CudaBackend()}
    except lc.InputError as error:
        print(f"Skipped. {error}")
        return
    rates(gpu)
    print(f"Median seconds to a lap of {GOOD_LAP:.2f} of the reference on Spielberg")
    for population in POPULATIONS:
        for name, backend in backends.items():
            each = [seconds_to_good_lap(backend, population, seed) for seed in SEEDS]
            print(f"{name:5} population {population:5,}: {statistics.median(each):.1f}", flush=True)
