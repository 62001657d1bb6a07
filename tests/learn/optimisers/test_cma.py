"""CMA-ES beside the `cmaes` library, on functions that each need a different part of it."""

import numpy as np
import pytest
from cmaes import CMA

from lapcraft.learn.optimisers.cma import Cma, CmaSettings

SIZE, POPULATION, SIGMA, TARGET = 10, 16, 0.5, 1e-8
SEEDS = range(3)
ROTATION = np.linalg.qr(np.random.default_rng(0).normal(size=(SIZE, SIZE)))[0]


def rotated_bowl(scales):
    return lambda x: ((x - 1) @ ROTATION) ** 2 @ np.array(scales)


COSTS = {
    "sphere": rotated_bowl([1] * SIZE),
    "far sphere": lambda x: ((x - 1e4) ** 2).sum(axis=1),
    "ellipsoid": rotated_bowl(np.geomspace(1, 1e6, SIZE)),
    "cigar": rotated_bowl([1] + [1e6] * (SIZE - 1)),
    "discus": rotated_bowl([1e6] + [1] * (SIZE - 1)),
    "rosenbrock": lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(1),
}


def make(size=SIZE, population=POPULATION):
    return Cma(CmaSettings(population=population, sigma=SIGMA), size)


def our_generations(cost, seed, optimiser, limit=800):
    random = np.random.default_rng(seed)
    for generation in range(limit):
        costs = cost(optimiser.ask(random))
        if costs.min() < TARGET:
            return generation
        optimiser.tell(-costs)
    return np.inf


def library_generations(cost, seed):
    optimiser = CMA(np.zeros(SIZE), SIGMA, population_size=POPULATION, seed=seed)
    for generation in range(800):
        genomes = np.array([optimiser.ask() for _ in range(POPULATION)])
        costs = cost(genomes)
        if costs.min() < TARGET:
            return generation
        optimiser.tell(list(zip(genomes, costs, strict=True)))
    return np.inf


@pytest.mark.parametrize("name", COSTS)
def test_it_needs_no_more_generations_than_the_library(name):
    ours = np.median([our_generations(COSTS[name], seed, make()) for seed in SEEDS])
    theirs = np.median([library_generations(COSTS[name], seed) for seed in SEEDS])
    assert ours < 1.15 * theirs < np.inf


def test_paired_genomes_lie_either_side_of_the_centre():
    optimiser = Cma(CmaSettings(population=9, paired=True), SIZE)
    optimiser.adopt(np.full((1, SIZE), 3.0))
    genomes = optimiser.ask(np.random.default_rng(0))
    assert len(genomes) == 9
    np.testing.assert_allclose(genomes[0:8:2] + genomes[1:8:2], 6)
    assert len(np.unique(genomes, axis=0)) == 9


def test_a_narrowing_spread_follows_its_formula_down_to_the_least():
    settings = CmaSettings(population=2000, sigma=1, narrowing=1, least_sigma=0.3)
    optimiser, random, spreads = Cma(settings, 200), np.random.default_rng(0), []
    for _ in range(5):
        spreads.append((optimiser.ask(random) - optimiser.centre).std())
        optimiser.tell(random.random(2000))
    np.testing.assert_allclose(spreads, [1, 1 / 2, 1 / 3, 0.3, 0.3], rtol=0.02)


def test_a_hurried_covariance_learns_a_long_valley_sooner():
    scales = np.geomspace(1, 1e4, 60)

    def generations(speed):
        optimiser = Cma(CmaSettings(population=32, covariance_speed=speed), len(scales))
        return our_generations(lambda x: (x - 1) ** 2 @ scales, 0, optimiser, limit=2000)

    assert generations(4) < 0.8 * generations(1)


@pytest.mark.parametrize("size", [1, 4, 40])
def test_the_greatest_hurry_stays_finite_on_noise(size):
    settings = CmaSettings(population=32, covariance_speed=100, paired=True, narrowing=0.1)
    optimiser, random = Cma(settings, size), np.random.default_rng(2)
    for _ in range(1000):
        optimiser.tell(optimiser.ask(random)[:, 0].clip(max=1) + random.random(32))
    assert all(np.isfinite(part).all() for part in optimiser.state.values())


@pytest.mark.parametrize("frozen", ["sigma", "factor", "covariance_path"])
def test_those_functions_show_a_missing_part(frozen):
    class Broken(Cma):
        def tell(self, scores):
            kept = self.state[frozen]
            super().tell(scores)
            self.state[frozen] = kept

    broken = Broken(CmaSettings(population=POPULATION, sigma=SIGMA), SIZE)
    sound = our_generations(COSTS["cigar"], 1, make())
    assert our_generations(COSTS["cigar"], 1, broken) > 1.15 * sound


@pytest.mark.parametrize(("size", "population"), [(1, 4), (2, 200), (3, 5), (60, 64)])
def test_any_size_converges_and_stays_there_long_after(size, population):
    optimiser, random = make(size, population), np.random.default_rng(1)
    for _ in range(800):
        optimiser.tell(-((optimiser.ask(random) - 1) ** 2).sum(axis=1))
    np.testing.assert_allclose(optimiser.centre, 1, atol=1e-6)


@pytest.mark.parametrize("scores", ["equal", "random", "up to a bound"])
@pytest.mark.parametrize(("size", "population"), [(1, 64), (4, 64)])
def test_scores_with_no_peak_leave_it_finite(scores, size, population):
    optimiser, random = make(size, population), np.random.default_rng(2)
    for _ in range(2000):
        genomes = optimiser.ask(random)
        choices = {"equal": 0 * genomes[:, 0], "random": random.random(population)}
        optimiser.tell(choices.get(scores, genomes[:, 0].clip(max=1e6)))
    assert all(np.isfinite(part).all() for part in optimiser.state.values())
