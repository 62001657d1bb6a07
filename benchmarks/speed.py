"""The standard job beside its baselines, and how it scales. Each ratio is from runs in turn."""

import platform
import statistics
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

import lapcraft as lc
from benchmarks import pymunk_loop, scalar_loop, stages
from benchmarks.standard_job import GENOMES, Job, rate
from lapcraft.model.tracks.centre_line import track_from_line
from lapcraft.model.tracks.options import TrackOptions

ROUNDS = 7
ANGLE_SPREAD_DEG = 0.1


def in_turn(**measures: Callable[[], float]) -> dict[str, list[float]]:
    """Take each measurement once a round, so that a busy spell slows them all alike."""
    rounds = [{name: measure() for name, measure in measures.items()} for _ in range(ROUNDS)]
    return {name: [each[name] for each in rounds] for name in measures}


def ratio(above: list[float], below: list[float]) -> str:
    ratios = sorted(a / b for a, b in zip(above, below, strict=True))
    return f"{statistics.median(ratios):.3g}× ({ratios[0]:.3g} to {ratios[-1]:.3g})"


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((x.split(": ")[1] for x in lines if "model name" in x), platform.processor())


def ten_times_as_long(track: lc.Track) -> lc.Track:
    """The same straights and corners ten times over, bent so that each copy turns a tenth round."""
    route = track.route
    steps = np.diff(route.path, axis=0)
    headings = np.arctan2(steps[:, 1], steps[:, 0])
    turns = (np.diff(headings, append=headings[0]) + np.pi) % (2 * np.pi) - np.pi
    turns -= 0.9 * turns.sum() * np.abs(turns) / np.abs(turns).sum()
    moves = np.tile(np.hypot(*steps.T), 10) * np.exp(1j * np.cumsum(np.tile(turns, 10)))
    points = np.column_stack([moves.cumsum().real, moves.cumsum().imag])
    sides = np.tile(np.column_stack([route.left_m, route.right_m]), (10, 1))
    return track_from_line("long", points, sides, TrackOptions(closed=True), "long")


def peak_mb(job: Job, genomes: int) -> float:
    """The most memory held at once while preparing the track and evaluating."""
    tracemalloc.start()
    Job(replace(job.track)).problem(settings={"rules.time_limit_s": 1}).evaluate(
        job.weights(genomes)
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main() -> None:
    job = Job()
    long_job = Job(ten_times_as_long(job.track))
    weights, many = job.weights(), job.weights(10 * GENOMES)
    one, two, long = job.problem(), job.problem(threads=2), long_job.problem()
    genes = [{"name": "driver.weights", "low": -100, "high": 100, "unit": 1}]
    genes.append({"name": "car.rays.0.angles_deg", "low": -180, "high": 180, "unit": 1})
    own_angles = job.problem(settings={"genes": genes})
    angles = np.random.default_rng(1).normal(0, ANGLE_SPREAD_DEG, (GENOMES, 12))
    rates = in_turn(
        engine=lambda: rate(one, weights),
        pymunk=lambda: pymunk_loop.car_steps_per_second(job),
        scalar=lambda: scalar_loop.car_steps_per_second(job),
        own_angles=lambda: rate(own_angles, np.hstack([weights, angles])),
        two_threads=lambda: rate(two, weights),
        ten_times_cars=lambda: rate(one, many),
        ten_times_track=lambda: rate(long, weights),
    )
    print(f"CPU: {cpu_name()}")
    for name, values in rates.items():
        print(f"{name:16}{statistics.median(values) / 1e6:8.4f} M car-steps/s")
    engine = rates["engine"]
    print("Over pymunk:", ratio(engine, rates["pymunk"]))
    print("Over a scalar Numba loop:", ratio(engine, rates["scalar"]))
    print("Two threads over one:", ratio(rates["two_threads"], engine))
    print("Time per car-step, ten times the cars:", ratio(engine, rates["ten_times_cars"]))
    print("Time per car-step, ten times the track:", ratio(engine, rates["ten_times_track"]))
    usual = peak_mb(job, GENOMES)
    print(
        f"Memory: {usual:.1f} MB; ten times the cars {peak_mb(job, 10 * GENOMES) / usual:.1f}×; "
        f"ten times the track {peak_mb(long_job, GENOMES) / usual:.1f}×"
    )
    if platform.machine().lower() in ("x86_64", "amd64"):
        print("Stages:", ", ".join(f"{k} {share:.0%}" for k, share in stages.shares(job).items()))
