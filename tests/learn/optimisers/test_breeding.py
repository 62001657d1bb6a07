"""The optimisers that keep a population, against the distributions that their settings name."""

import numpy as np
import pytest
from scipy import stats

from lapcraft.learn.optimisers.genetic import GeneticSettings
from lapcraft.learn.optimisers.mutation import Mutation
from lapcraft.learn.optimisers.optimiser import Space
from lapcraft.learn.optimisers.plus import PlusSettings

MANY = 20_000
NONE = {"rate": 0}


def bred(settings, members, scores, space=None):
    """The generation after one of these members with these scores."""
    members = np.array(members, float).reshape(len(scores), -1)
    space = space or Space.unbounded(members.shape[1])
    parents = settings.model_copy(update={"population": len(members)}).build(space)
    parents.adopt(members)
    parents.ask(np.random.default_rng(0))
    parents.tell(np.array(scores, float))
    optimiser = settings.build(space)
    optimiser.state = parents.state
    return optimiser.ask(np.random.default_rng(1))


def shares_of_parents(scores, **keys):
    settings = GeneticSettings(population=MANY, crossover="none", mutation=NONE, **keys)
    children = bred(settings, range(len(scores)), scores)
    return np.bincount(children[:, 0].astype(int), minlength=len(scores)) / MANY


@pytest.mark.parametrize(
    ("scores", "keys", "shares"),
    [
        ([1, 0, 6, 3], {"selection": "proportional"}, [0.1, 0, 0.6, 0.3]),
        ([-4, -5, 1, -2], {"selection": "proportional"}, [0.1, 0, 0.6, 0.3]),
        ([0, 0, 0, 0], {"selection": "proportional"}, [0.25] * 4),
        ([-3, -3, -3, -3], {"selection": "proportional"}, [0.25] * 4),
        ([1, 0, 6, 3], {"selection": "truncation", "truncation": 0.75}, [1 / 3, 0, 1 / 3, 1 / 3]),
        ([1, 0, 6, 3], {"selection": "truncation", "truncation": 0.01}, [0, 0, 0.5, 0.5]),
        ([1, 0, 6, 3], {"tournament_size": 2}, [3 / 16, 1 / 16, 7 / 16, 5 / 16]),
    ],
)
def test_parents_are_drawn_as_the_selection_says(scores, keys, shares):
    drawn = shares_of_parents(scores, **keys)
    assert drawn == pytest.approx(shares, abs=0.012)
    assert list(drawn == 0) == [share == 0 for share in shares]


def child_of_0_and_1(crossover):
    settings = GeneticSettings(population=2, best_pair=True, crossover=crossover, mutation=NONE)
    return bred(settings, [[0] * MANY, [1] * MANY], [2, 1])[0]


@pytest.mark.parametrize(
    ("crossover", "values"),
    [("pick_or_mean", [0, 0.5, 1]), ("pick", [0, 1]), ("mean", [0.5]), ("none", [0])],
)
def test_each_gene_is_crossed_for_itself(crossover, values):
    found, counts = np.unique(child_of_0_and_1(crossover), return_counts=True)
    assert list(found) == values
    assert counts / MANY == pytest.approx(1 / len(values), abs=0.012)


def test_a_blend_lies_anywhere_between_the_parents():
    assert stats.kstest(child_of_0_and_1("blend"), "uniform").pvalue > 0.01


def test_the_best_pair_has_its_children_and_elites_go_on_unchanged():
    keys = {"best_pair": True, "children": 3, "crossover": "mean", "elites": 2}
    settings = GeneticSettings(population=9, mutation={"step": 1e-6}, tournament_size=1, **keys)
    members = 2.0 ** np.arange(40)
    children = bred(settings, members, -np.abs(np.arange(40) - 3.2))[:, 0]
    assert children[:3] == pytest.approx([12] * 3)
    assert children[3] != pytest.approx(12)
    assert list(children[7:]) == [8, 16]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("gaussian", stats.norm(3, 0.2)),
        ("uniform", stats.uniform(2.8, 0.4)),
        ("scale", stats.uniform(2, 2)),  # 3 stands for a value 5 from nought.
    ],
)
def test_mutation_changes_its_share_of_genes_by_its_steps(kind, expected):
    space = Space.unbounded(100)._replace(nought=np.full(100, -2.0))
    mutation = Mutation(kind=kind, rate=0.07, step=0.2)
    genes = mutation.applied_to(np.full((500, 100), 3.0), space, np.random.default_rng(1))
    assert (genes != 3).mean() == pytest.approx(0.07, abs=0.005)
    assert stats.kstest(genes[genes != 3], expected.cdf).pvalue > 0.01


def test_plus_keeps_the_best_half_and_mutates_a_copy_of_each():
    children = bred(
        PlusSettings(population=6, mutation={"step": 0.01}), range(6), [0, 5, 1, 4, 3, 2]
    )
    assert list(children[3:, 0]) == [1, 3, 4]
    assert children[:3] == pytest.approx(children[3:], abs=0.05)
    assert (children[:3] != children[3:]).all()


def test_a_lucky_score_does_not_keep_its_place():
    optimiser, random = (
        PlusSettings(population=2).build(Space.unbounded(1)),
        np.random.default_rng(1),
    )
    lucky = optimiser.ask(random)[0]
    optimiser.tell(np.array([100.0, 0.0]))
    again = optimiser.ask(random)
    optimiser.tell(np.where(again[:, 0] == lucky, 0.0, 1.0))
    assert lucky in again
    assert lucky not in optimiser.ask(random)


@pytest.mark.parametrize(
    "settings",
    [
        PlusSettings(),
        PlusSettings(parents=10),
        GeneticSettings(elites=1),
        GeneticSettings(selection="truncation", crossover="pick_or_mean"),
        GeneticSettings(selection="proportional", mutation={"kind": "uniform", "rate": 0.3}),
    ],
)
def test_it_finds_the_best_point_within_the_bounds(settings):
    space = Space.unbounded(4)._replace(low=np.full(4, -1.0), high=np.full(4, 1.0))
    optimiser, random = settings.build(space), np.random.default_rng(1)
    for _ in range(80):
        genomes = optimiser.ask(random)
        assert np.abs(genomes).max() <= 1
        optimiser.tell(-np.abs(genomes - [0.9, -0.8, 0.3, 1.5]).sum(axis=1))
    assert optimiser.members[0] == pytest.approx([0.9, -0.8, 0.3, 1], abs=0.1)
