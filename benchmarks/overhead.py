"""What default training spends outside driving its generations, and one car's laps among many."""

import time
import timeit
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np

import lapcraft as lc
from benchmarks.laps import THREADS
from benchmarks.standard_job import circuit
from lapcraft.learn.evolution.evolution import Evolution
from lapcraft.learn.training.run import Training
from lapcraft.sim.engine import group

MANY_CARS = 100_000
_ENGINE = {("Python",): "driving", ("Python", "checks"): "checks"}
"""What the engine's time counts as, by the calls that it is within."""


def _clocks() -> np.ndarray:
    return np.array([time.process_time(), time.perf_counter()])


class Stopwatch:
    """The CPU and wall time in some methods. That in one is not also counted in its caller."""

    def __init__(self) -> None:
        self.spent: dict[str, np.ndarray] = {}
        self._open: list[str] = []

    def timing(self, owner: Any, method: str, name: Callable[[list[str]], str]) -> Any:
        """`name` is given those of the calls that are under way."""
        original = getattr(owner, method)

        def timed(*arguments: Any) -> Any:
            self._open.append(name(self._open))
            began = _clocks()
            result = original(*arguments)
            spent, own = _clocks() - began, self._open.pop()
            self.spent[own] = self.spent.get(own, 0) + spent
            if self._open:
                self.spent[self._open[-1]] = self.spent.get(self._open[-1], 0) - spent
            return result

        return patch.object(owner, method, timed)


def training(generations: int | str = 1500) -> None:
    """That is about as many as the default recipe's 20 s gives."""
    track, watch = lc.load_track(circuit("Spielberg")), Stopwatch()
    lc.train(track=track, generations=20, threads=THREADS)
    with (
        watch.timing(Training, "learn", lambda _: "Python"),
        watch.timing(Evolution, "challenge", lambda _: "checks"),
        watch.timing(group, "on_threads", lambda within: _ENGINE.get((*within,), "not learning")),
    ):
        lc.train(track=track, generations=int(generations), threads=THREADS)
    parts = {name: watch.spent[name] for name in ("driving", "checks", "Python")}
    for clock, title in enumerate(("CPU time", f"Wall time on {THREADS} threads")):
        total = sum(spent[clock] for spent in parts.values())
        shares = ", ".join(f"{name} {spent[clock] / total:.1%}" for name, spent in parts.items())
        print(f"{title}, {total:.1f} s: {shares}")


def one_cars_laps() -> None:
    def seconds(cars: int) -> float:
        simulation = lc.Simulation("oval", cars)
        return min(timeit.repeat(lambda: simulation.laps_s(cars - 1), number=1000)) / 1000

    many, one = seconds(MANY_CARS), seconds(1)
    print(f"laps_s among {MANY_CARS:,} cars: {many * 1e6:.1f} µs, {many / one:.2f} times one car's")


def main(*generations: str) -> None:
    one_cars_laps()
    training(*generations)
