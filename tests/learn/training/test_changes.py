"""Changes to a running training, as a recipe logs them, and the lock on its folder."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.io.errors import InputError
from lapcraft.learn.evolution.schedule import Change
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training.run import Training
from lapcraft.learn.training.search import InMemoryTraining
from tests.learn.samples import SMALL, launch, train, wait_for_line

ICE = {"generation": 4, "settings": {"car.traction": 0.5}}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def best_scores(run):
    return [row["best_score"] for row in run.history]


def test_a_change_affects_its_generation_and_none_before():
    plain = train(generations=4)
    icy = train(generations=4, settings={"schedule.changes": [ICE]})
    assert best_scores(icy)[:3] == best_scores(plain)[:3]
    assert best_scores(icy)[3] != best_scores(plain)[3]
    assert icy.driver.car.traction == 0.5


def test_a_change_waits_for_no_stage_and_outlasts_them():
    stages = [
        {"generation": 3, "settings": {"rules.time_limit_s": 5, "optimiser.population": 6}},
        {"score": 1e9, "settings": {"optimiser.population": 7}},
    ]
    changes = [{"generation": 2, "settings": {"rules.time_limit_s": 3}}]
    schedule = {"stages": stages, "changes": changes, "first_time_limit_s": 1}
    bred = InMemoryTraining(SMALL, settings={"schedule": schedule}).run(3)
    assert [(each.time_limit_s, len(each.scores)) for each in bred] == [(1, 32), (3, 32), (3, 6)]


def test_a_change_still_to_come_can_be_added_to_a_run_but_not_one_that_is_past():
    train(generations=3, out="run")
    shutil.copytree("run", "late")
    for folder, generation in (("run", 4), ("late", 3)):
        change = f"changes = [{{ generation = {generation}, settings = {{ car.traction = 0.5 }} }}]"
        recipe = Path(folder, "recipe.toml")
        recipe.write_text(recipe.read_text().replace("changes = []", change))
    resumed = lc.train(out="run", resume=True, generations=6, threads=1)
    assert resumed.driver == train(generations=6, settings={"schedule.changes": [ICE]}).driver
    with pytest.raises(InputError, match="before its recipe or tracks were changed"):
        lc.train(out="late", resume=True, generations=6, threads=1)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([ICE, {"generation": 2}], "List them by generation"),
        ([{"generation": 2, "settings": {"seed": 2}}], 'cannot change "seed"'),
        ([ICE, ICE | {"settings": {"car.tractoin": 2}}], "changes.1: There is no setting"),
        ([ICE | {"settings": {"driver.hidden": [5]}}], "change the number of genes"),
        ([ICE | {"on_track": 2, "obstacles": []}], "track 2, but there are only 1"),
    ],
)
def test_a_wrong_change_is_refused_before_training(changes, words):
    with pytest.raises(InputError, match=words):
        train(generations=1, settings={"schedule.changes": changes})


def test_a_refused_change_leaves_the_training_as_it_was():
    training = Training(load_job(SMALL, settings={"generations": 2}), 1)
    with pytest.raises(InputError, match="traction"):
        training.amend(Change(generation=1, settings={"car.traction": -1}))
    training.learn(lambda: False, lambda *_: None)
    assert training.driver() == train(generations=2).driver


def test_cma_spreads_no_less_than_it_is_told_to():
    changes = [{"generation": 3, "settings": {"optimiser.least_sigma": 3}}]
    bred = InMemoryTraining(SMALL, settings={"schedule.changes": changes}).run(3)
    spreads = [np.std(each.genomes, axis=0).mean() for each in bred]
    assert spreads == pytest.approx([0.5, 0.5, 3], rel=0.25)


def test_a_folder_has_one_training_at_a_time_and_a_kill_frees_it():
    with launch("train", SMALL, "--seconds", 300, "--threads", 1, "--out", "run", cwd=".") as other:
        try:
            wait_for_line(other, "generation")
            with pytest.raises(InputError, match="run is in use"):
                lc.train(out="run", resume=True)
        finally:
            other.kill()
    assert lc.train(out="run", resume=True, seconds=0.01, threads=1).generations > 1
