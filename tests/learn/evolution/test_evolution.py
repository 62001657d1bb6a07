"""Trials and evolution, on a ring that a small network learns in moments."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.learn.evolution.evolution import Evolution
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training.plan import RecipePlan
from tests.learn.evolution.recipes import genomes_for, make_problem, write_recipe
from tests.sim.engine import rigs

OVAL = rigs.road(rigs.circle(50) * [1.5, 1], 14)


def evolution(folder, settings=None, threads=1):
    job = load_job(write_recipe(folder), OVAL, settings=settings)
    return Evolution(RecipePlan(job, threads))


def evolved(search, generations):
    for _ in range(generations):
        search.step()
    return {key: value.tobytes() for key, value in search.state().items()}


@pytest.mark.parametrize("settings", [{}, {"trials.margin": 0.05}, {"car.rays.0.noise": 0.005}])
def test_it_learns_and_its_champion_races_as_it_was_checked(tmp_path, settings):
    search = evolution(tmp_path, settings)
    first = search.step()
    evolved(search, 60)
    assert np.median(search.step()) > max(2 * np.median(first), 15)
    search.trials.genes.driver(search.champion.genome).save(tmp_path / "driver.json")
    (result,) = lc.race(tmp_path / "driver.json", track=OVAL, laps=2)
    assert result.ended == "finished"
    assert result.laps_s[1] == search.best_lap_s < OVAL.length_m / 15


def test_five_generations_twice_are_ten(tmp_path):
    halfway, resumed = evolution(tmp_path), evolution(tmp_path, threads=2)
    evolved(halfway, 5)
    np.savez(tmp_path / "state.npz", **halfway.state())
    with np.load(tmp_path / "state.npz") as stored:
        resumed.restore(stored)
    whole = evolved(evolution(tmp_path), 10)
    assert evolved(resumed, 5) == whole
    assert evolved(evolution(tmp_path, {"seed": 2}), 10)["champion"] != whole["champion"]


def test_a_score_is_the_mean_over_the_tracks(tmp_path):
    tracks, settings = [OVAL, rigs.load_track("parkland")], {"trials.start": "line"}
    both = make_problem(tmp_path, settings, tracks)
    genomes = genomes_for(both, 20)
    each = [make_problem(tmp_path, settings, track).evaluate(genomes) for track in tracks]
    assert (each[0] != each[1]).any()
    np.testing.assert_allclose(both.evaluate(genomes), np.mean(each, axis=0))


@pytest.mark.parametrize(("margin", "crashes"), [(0, False), (0.09, False), (0.11, True)])
def test_a_margin_is_a_share_of_the_width_on_each_side(tmp_path, margin, crashes):
    route = [(0, 0), (50, 0), (100, 0)]
    track = rigs.hand_made([[(-9, 1.2), (99, 1.2)]], route, 5, closed=False)
    settings = {"trials.margin": margin, "trials.start": "line", "rules.score.crash": 1}
    problem = make_problem(tmp_path, settings, track)
    assert problem.evaluate(np.zeros((1, problem.size)))[0] == crashes
    assert problem.driver(np.zeros(problem.size)).car.width_m == 2
