"""What a generation costs in our CMA-ES and in the `cmaes` library, beside the engine's time."""

import time

import cmaes
import numpy as np
from threadpoolctl import threadpool_limits

import lapcraft as lc
from benchmarks.standard_job import circuit
from lapcraft.learn.optimisers.cma import Cma, CmaSettings

POPULATION, GENERATIONS = 32, 200


def main() -> None:
    problem = lc.Problem(track=circuit("Spielberg"), threads=2)
    ours, random = Cma(CmaSettings(population=POPULATION), problem.size), np.random.default_rng(0)
    theirs = cmaes.CMA(np.zeros(problem.size), 0.5, population_size=POPULATION, seed=0)
    spent = dict.fromkeys(("engine", "ours", "cmaes"), 0.0)
    with threadpool_limits(1, "blas"):
        for generation in range(GENERATIONS):
            began = time.perf_counter()
            genomes = ours.ask(random)
            asked = time.perf_counter()
            scores = problem.evaluate(genomes, generation)
            scored = time.perf_counter()
            ours.tell(scores)
            told = time.perf_counter()
            theirs.tell([(theirs.ask(), score) for score in scores])
            spent["cmaes"] += time.perf_counter() - told
            spent["ours"] += asked - began + told - scored
            spent["engine"] += scored - asked
    for name, seconds in spent.items():
        print(
            f"{name:8}{1000 * seconds / GENERATIONS:6.2f} ms a generation of {problem.size} genes"
        )
