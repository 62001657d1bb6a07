"""The rehearsal optimiser on functions whose best is known."""

import numpy as np
import pytest

from lapcraft.learn.optimisers.optimiser import Space
from lapcraft.learn.optimisers.rehearsal import RehearsalSettings


def searched(score, space, generations, **settings):
    optimiser, random = RehearsalSettings(**settings).build(space), np.random.default_rng(0)
    for _ in range(generations):
        optimiser.tell(score(optimiser.ask(random)))
    return optimiser


def best_of(size):
    return 3 * np.sin(np.arange(size))


def by_gene(genomes):
    return -((genomes - best_of(genomes.shape[1])) ** 2)


def error(optimiser):
    return np.sqrt(-by_gene(optimiser.members).mean())


def test_one_score_for_each_genome_finds_the_top_of_a_small_bowl():
    assert error(searched(lambda x: by_gene(x).sum(axis=1), Space.unbounded(6), 200)) < 0.1


def test_a_score_for_each_gene_finds_a_thousand_in_a_few_generations():
    space = Space.unbounded(1000)
    assert error(searched(by_gene, space, 60)) < 0.1
    assert error(searched(lambda x: by_gene(x).sum(axis=1), space, 60)) > 1


def test_the_size_of_each_genes_scores_does_not_matter():
    space, sizes = Space.unbounded(20), np.geomspace(1e-6, 1e6, 20)
    plain, scaled = (searched(f, space, 5) for f in (by_gene, lambda x: sizes * by_gene(x) + 7))
    np.testing.assert_allclose(scaled.members, plain.members, atol=1e-5)


def test_it_stays_within_bounds_and_leaves_alone_a_gene_that_has_no_effect():
    space, matters = Space.unbounded(20), np.arange(20) % 5 > 0
    space = space._replace(low=np.full(20, -1.0), high=np.full(20, 2.0))
    (found,) = searched(lambda x: matters * by_gene(x), space, 100, smoothing=0).members
    np.testing.assert_allclose(found, matters * best_of(20).clip(-1, 2), atol=0.1)
    assert not found[~matters].any()


def test_smoothing_draws_a_gene_that_has_no_effect_to_its_neighbours():
    matters, ramp = np.arange(9) != 4, np.linspace(1, 3, 9)
    found = searched(lambda x: matters * -((x - ramp) ** 2), Space.unbounded(9), 150, smoothing=0.2)
    np.testing.assert_allclose(found.members[0], ramp, atol=0.1)


def test_genomes_come_in_opposite_pairs_with_the_spread_that_was_asked_for():
    optimiser = RehearsalSettings(population=6000, sigma=0.5).build(Space.unbounded(9))
    optimiser.adopt(best_of(9)[None])
    changes = optimiser.ask(np.random.default_rng(0)) - best_of(9)
    np.testing.assert_allclose(changes[::2], -changes[1::2], atol=1e-12)
    assert changes.std(axis=0) == pytest.approx(0.5, rel=0.05)


def test_a_reset_forgets_only_those_genes():
    optimiser, genes = searched(by_gene, Space.unbounded(8), 10), np.arange(8) < 3
    before = optimiser.members
    optimiser.reset(genes)
    np.testing.assert_array_equal(optimiser.members, before * ~genes)
