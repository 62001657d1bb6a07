"""Probes and drills: what `racer` trains for and checks, against `evaluate` and `race`."""

import json

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.learn.evolution.champion import Champion
from lapcraft.learn.evolution.drills import Drill, Drilling
from lapcraft.learn.evolution.evolution import Evolution
from lapcraft.learn.optimisers.cma import CmaSettings
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training.plan import RecipePlan
from tests.sim.engine import rigs

FEW = {"trials.probes.rounds": [{"count": 64, "seconds": 6, "always": True}]}


def evolution(settings=None, threads=1):
    return Evolution(RecipePlan(load_job("racer", "sketch", None, settings), threads))


def stepped(search, generations):
    for _ in range(generations):
        search.step()
    return search


@pytest.mark.parametrize(("recipe", "car"), [("racer", None), ("game", "arcade")])
def test_a_default_driver_is_clean_from_anywhere_and_at_any_pace(recipe, car):
    made = lc.train(recipe, car=car, generations=300, threads=1)
    for noise_m in (0, 0.01):
        settings = {"car.position_noise_m": noise_m}
        (row,) = lc.evaluate(made.driver, track=made.track, seeds=100, settings=settings)
        assert row.clean >= 0.97
    for pace in (0.5, 0.6, 0.7, 0.8, 0.9, 0.95):
        (result,) = lc.race(made.driver, track=made.track, settings={"pace": pace})
        assert (result.ended, result.contacts) == ("finished", 0)
    assert made.audit.clean >= 0.99 * made.audit.runs


def test_the_audit_counts_the_crashes_that_evaluate_finds():
    """From the line alone, a driver learns nothing of other starts."""
    settings = {"trials.start": "line", "trials.probes.rounds": []}
    narrow = lc.train(track="sketch", generations=200, threads=1, settings=settings).driver
    probes = {"rounds": [{"count": 600, "seconds": 40}], "least_pace": 1, "noise_m": 0}
    job = load_job("racer", "sketch", None, {"trials.probes": probes}, start_from=narrow)
    search = Evolution(RecipePlan(job, 1))
    (outcome,) = search.trials.audit(search.members[0], 0)
    (row,) = lc.evaluate(narrow, track="sketch", seeds=600, laps=1)
    assert row.clean < 0.95
    assert np.mean(outcome.ended == 5) == pytest.approx(row.clean, abs=0.07)


def test_a_cleaner_driver_is_kept_over_a_faster_one():
    settings = {"trials.start": "line", "trials.probes.rounds": []}
    daring = stepped(evolution(settings), 200).champion
    search = stepped(evolution(), 60)
    assert daring.lap_s < search.champion.lap_s
    kept, drills = Champion(search.champion.genome).challenged(
        search.trials, daring.genome[None], 61, 0
    )
    assert np.array_equal(kept.genome, search.champion.genome)
    assert drills


def test_a_drill_repeats_the_probe_that_failed():
    trials = evolution(FEW | {"trials.probes.noise_m": 0, "trials.probes.drills": 1}).trials
    genome = np.random.default_rng(1).normal(0, 0.3, (1, trials.genes.size))
    (probed,), drills = trials.probe(genome[0], 0, 1)
    assert {drill.pace < 1 for drill in drills} == {True, False}
    endings = set(zip(probed.steps.tolist(), probed.progress_m.tolist(), strict=True))
    for drill in drills:
        (again,) = trials.score(genome, 2, drills=[drill]).outcomes
        assert (again.steps[0], again.progress_m[0]) in endings


def test_a_run_with_drills_resumes_to_the_byte_on_other_threads():
    halfway, resumed = stepped(evolution(FEW), 60), evolution(FEW, threads=2)
    assert halfway.drilling.drills
    resumed.restore(halfway.state())
    ours, theirs = (stepped(each, 20).state() for each in (halfway, resumed))
    assert all(np.array_equal(ours[key], theirs[key], equal_nan=True) for key in ours)


@pytest.mark.parametrize("fault", [{"pace": 0.0}, {"seconds": 1e8}, {"x_m": 1e30}])
def test_a_damaged_drill_is_refused(fault):
    drill = Drill(0, 1.0, 2.0, 0.0, 3.0, 1.0, 0.0, 5.0)
    assert Drilling.restored(Drilling((drill,), 0.5).state()) == ((drill,), 0.5)
    with pytest.raises(ValueError, match="out of range"):
        Drilling.restored(Drilling((drill._replace(**fault),), 0.5).state())


def test_a_problem_is_scored_at_full_pace_with_no_noise():
    ours, plain = (
        lc.Problem(track=rigs.load_track("parkland"), threads=1, settings=settings)
        for settings in ({}, {"trials.probes.rounds": []})
    )
    genomes = np.random.default_rng(0).normal(0, 0.3, (16, ours.size))
    for generation in range(6):
        assert np.array_equal(
            ours.evaluate(genomes, generation), plain.evaluate(genomes, generation)
        )


def test_caution_settles_for_less_where_more_is_risky():
    def share_that_crash(caution):
        cma = CmaSettings(population=64, sigma=0.1, least_sigma=0.1, narrowing=1, paired=True)
        search, random, crashed = cma.build(np.zeros(200)), np.random.default_rng(0), []
        for _ in range(100):
            daring = search.ask(random)[:, 0]
            crashed.append(daring > random.logistic(1, 0.05, len(daring)))
            search.tell(daring - 100 * crashed[-1], caution)
        return np.mean(crashed[50:])

    assert share_that_crash(1.0) < 0.6 * share_that_crash(0.0)


def test_averaging_gives_a_steadier_guess_on_a_noisy_hill():
    def miss(averaging):
        cma = CmaSettings(population=8, least_sigma=0.5, narrowing=1, averaging=averaging)
        search, random = cma.build(np.zeros(30)), np.random.default_rng(0)
        for _ in range(300):
            genomes = search.ask(random)
            search.tell(-((genomes - 3 - random.normal(size=30)) ** 2).sum(axis=1))
        return np.linalg.norm(search.members[0] - 3)

    assert miss(0.15) < 0.75 * miss(0)


def test_train_says_what_it_checked(tmp_path, capsys):
    def printed(*more):
        line = ["train", "--track", "hangar", "--generations", "40", "--threads", "1", *more]
        assert run([*line, "--out", str(tmp_path / "run"), "--overwrite"]) == 0
        return capsys.readouterr().out

    audit = json.loads(printed("--json"))["audit"]
    assert (audit["runs"], audit["least_pace"]) == (1024, 0.5)
    text = " ".join(printed().split())
    assert "3 laps from the line" in text
    assert "at paces from 0.5 to 1, most with 3 cm of noise" in text
    assert f"{audit['clean']:,} of 1,024 were clean" in text
    assert "Checked: only 3 laps" in printed("--set", "trials.probes.rounds=[]")


def test_a_wide_margin_does_not_change_how_slow_probes_are_driven():
    narrow, wide = (evolution(FEW | {"trials.margin": each}).trials for each in (0.03, 0.3))
    genome = np.random.default_rng(1).normal(0, 0.3, narrow.genes.size)
    ((ours,), drills), ((theirs,), _) = (each.probe(genome, 0, 1) for each in (narrow, wide))
    assert any(drill.pace < 1 for drill in drills)
    same = ours.progress_m == theirs.progress_m
    assert 64 / 3 - 1 < same.sum() < 64
