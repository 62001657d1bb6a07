"""Kinds of gene, starts and schedules, watched a generation at a time."""

import numpy as np
import pytest
from scipy import stats

import lapcraft as lc
from lapcraft.learn.evolution.lineage import LineageRecorder, Trait
from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.model.tracks.track import Pose
from tests.learn.evolution.recipes import RECIPE, WEIGHTS, make_problem, write_recipe
from tests.sim.engine import rigs

OVAL = rigs.road(rigs.circle(50) * [1.5, 1], 14)
RING = rigs.road(rigs.circle(30), 14)
KINDS = ["cma", "genetic", "plus"]
COLOUR = {"name": "car.hue_deg", "kind": "passenger", "low": 0, "high": 360}
COUNT = {"name": "car.rays.0.count", "kind": "integer", "low": 2, "high": 5}
DRIVE = {"name": "car.drive_mps2", "low": 1, "high": 9}
NETWORK = {**WEIGHTS, "spread": 1}


def search(folder, kind="plus", genes=(NETWORK,), tracks=OVAL, settings=None, **changes):
    optimiser = {"kind": kind, "population": 32}
    recipe = write_recipe(folder, optimiser=optimiser, genes=list(genes), **changes)
    return InMemoryTraining(recipe, tracks=tracks, settings=settings)


def test_first_values_are_spread_evenly_over_the_bounds(tmp_path):
    settings = {"optimiser.population": 2000, "rules.time_limit_s": 0.02}
    run = search(tmp_path, genes=[NETWORK, COLOUR, COUNT, DRIVE], settings=settings)
    genes = run.genes(run.step())
    for name, low, high in [
        (DRIVE["name"], 1, 9),
        (COLOUR["name"], 0, 360),
        (WEIGHTS["name"], -1, 1),
    ]:
        assert stats.kstest(genes[name][:, 0], stats.uniform(low, high - low).cdf).pvalue > 0.001
    counts, often = np.unique(genes[COUNT["name"]], return_counts=True)
    assert list(counts) == [2, 3, 4, 5]
    assert often / 2000 == pytest.approx(0.25, abs=0.04)


def test_one_gene_sets_several_parameters_outright_or_by_a_factor(tmp_path):
    genes = [
        {**DRIVE, "also": ["car.brake_mps2"]},
        {"name": "car.mass_kg", "low": 0.5, "high": 2, "relative": True, "unit": 1}
        | {"also": ["car.inertia_kgm2", "car.rays.0.angles_deg"]},
    ]
    problem = make_problem(tmp_path, genes=genes)

    def figures(genome):
        car = problem.driver(genome).car
        return car.drive_mps2, car.brake_mps2, car.mass_kg, car.inertia_kgm2, car.rays[0].angles_deg

    assert figures([0, 0]) == (5.3, 5.3, 1200, 2400, (-70, -25, 0, 25, 70))
    assert figures([9, 0.5]) == (9, 9, 1800, 3600, (-105, -37.5, 0, 37.5, 105))
    assert figures([-9, -9]) == (1, 1, 600, 1200, (-35, -12.5, 0, 12.5, 35))


def test_a_passenger_is_saved_and_changes_no_score(tmp_path):
    label = {"name": "stripes", "kind": "passenger", "low": 0, "high": 1}
    problem = make_problem(tmp_path, genes=[WEIGHTS, COLOUR, label])
    genomes = np.tile(np.random.default_rng(1).normal(size=problem.size), (2, 1))
    genomes[:, -2:] = [[-0.5, 1], [0.5, -1]]
    assert [problem.driver(genome).car.hue_deg for genome in genomes] == [90, 270]
    first, second = problem.evaluate(genomes)
    assert first == second != 0


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_gene_evolves_under_every_optimiser(tmp_path, kind):
    """In a short sprint from the line, power is all gain."""
    sprint = {"trials.start": "line", "trials.starts": 1, "rules.time_limit_s": 1.5}
    run = search(tmp_path, kind, [NETWORK, COLOUR, COUNT, DRIVE], settings=sprint)
    first, *_, last = run.run(40)
    assert np.median(last.scores) > max(2 * np.median(first.scores), 4)
    genes, car = run.genes(last), run.driver().car
    assert np.median(genes["car.drive_mps2"]) > 8
    assert set(genes["car.rays.0.count"].flat) <= {2, 3, 4, 5}
    assert 0 <= car.hue_deg <= 360


@pytest.mark.parametrize("kind", KINDS)
def test_a_search_breeds_what_training_does_and_carries_on_unbroken(tmp_path, kind):
    schedule = {"first_time_limit_s": 1, "time_growth_s": 1, "first_tracks": 1, "add_track_at": 0}
    run = search(tmp_path, kind, [{**NETWORK, "whitened": True}], [OVAL, RING], schedule=schedule)
    generations = [*run.run(4), *run.carry_on().run(4)]
    trained = lc.train(tmp_path / "small.toml", track=[OVAL, RING], generations=8, threads=1)
    assert [g.scores.max() for g in generations] == [row["best_score"] for row in trained.history]


def test_the_time_limit_grows_up_to_the_rules(tmp_path):
    schedule = {"first_time_limit_s": 1, "time_growth_s": 2}
    generations = search(tmp_path, schedule=schedule, settings={"trials.start": "line"}).run(5)
    assert [g.results.seconds.max() for g in generations] == pytest.approx([1, 3, 5, 6, 6])


@pytest.mark.parametrize("judged_by", ["best", "mean", "median"])
def test_a_track_joins_after_each_generation_that_reaches_the_threshold(tmp_path, judged_by):
    schedule = {"first_tracks": 1, "add_track_at": 9, "judged_by": judged_by}
    generations = search(tmp_path, tracks=[OVAL, RING, OVAL], schedule=schedule).run(30)
    measure, due = {"best": np.max, "mean": np.mean, "median": np.median}[judged_by], 1
    for generation in generations:
        assert generation.results.score.shape == (32, 2 * due)
        due = min(3, due + (measure(generation.scores) >= 9))
    assert due == 3


@pytest.mark.parametrize("kind", KINDS)
def test_a_held_gene_keeps_its_value_and_sets_out_from_it_when_freed(tmp_path, kind):
    schedule = {"stages": [{"generation": 15, "free": ["car.drive_mps2"]}]}
    run = search(tmp_path, kind, [NETWORK, {**DRIVE, "unit": 0.2}], schedule=schedule)
    *held, freed = (run.genes(generation)["car.drive_mps2"] for generation in run.run(15))
    assert set(np.ravel(held)) == {np.float32(5.3)}
    assert freed.std() > 0
    assert freed.mean() == pytest.approx(5.3, abs=0.06)


def test_a_stage_is_the_same_as_carrying_on_with_its_settings_and_track(tmp_path):
    stages = [{"generation": 4, "settings": {"car": {"traction": 0.3}}, "tracks": [2]}]
    staged = search(tmp_path, tracks=[OVAL, RING], schedule={"first_tracks": 1, "stages": stages})
    plain = search(tmp_path)
    by_hand = [*plain.run(3), *plain.carry_on({"car.traction": 0.3}, tracks=RING).run(2)]
    np.testing.assert_array_equal([g.scores for g in staged.run(5)], [g.scores for g in by_hand])
    assert (by_hand[3].scores != plain.carry_on(tracks=RING).step().scores).any()
    assert staged.driver().car.traction == 0.3


def test_stages_by_score_begin_one_at_a_time(tmp_path):
    run = search(tmp_path, schedule={"stages": [{"score": -99}, {"score": -99}, {"score": 1e9}]})
    assert [generation.position.stage for generation in run.run(5)] == [0, 1, 2, 2, 2]


def test_carrying_on_with_another_gene_keeps_the_population(tmp_path):
    run = search(tmp_path, genes=[{**NETWORK, "whitened": True, "mirrored": True}])
    last = run.run(3)[-1]
    onward = run.carry_on({"genes+": DRIVE, "optimiser.kind": "genetic"}, tracks=RING)
    genes = onward.genes(onward.step())
    best_first = run.genes(last)["driver.weights"][np.argsort(-last.scores, kind="stable")]
    np.testing.assert_allclose(genes["driver.weights"], best_first, atol=1e-3)
    assert set(genes["car.drive_mps2"].flat) == {np.float32(5.3)}


def test_listed_starts_take_turns_and_carry_their_noise(tmp_path):
    """A car that drives straight at a wall measures how far from it it started."""
    lane = rigs.hand_made([[(60, -9), (60, 9)]], [(0, 0), (50, 0), (100, 0)], 9, closed=False)
    track = type(lane)(**{**vars(lane), "starts": (Pose(10, 0, 0), Pose(40, 0, 0))})
    driver = {"kind": "linear", "weights": [0] * 9 + [0.2] + [0] * 8}
    trials = {"start": "listed", "start_noise_m": 2}
    rules = {"time_limit_s": 30, "stall_s": 0}
    run = search(tmp_path, tracks=track, driver=driver, trials=trials, rules=rules)
    driven_m = run.evaluate(run.recipe.first_driver(), track, 400).odometer_m[0]
    starts_m = np.sort(60 - 4.7 / 2 - driven_m).reshape(2, 200)
    for found, listed in zip(starts_m, (10, 40), strict=True):
        assert np.quantile(found, [0, 0.5, 1]) - listed == pytest.approx([-2, 0, 2], abs=0.35)


def test_results_hold_the_laps_that_a_race_drives(tmp_path):
    settings = {"rules.time_limit_s": 60, "trials.start": "line", "trials.starts": 1}
    run = search(tmp_path, tracks=RING, settings=settings)
    generations = run.run(60, until=lambda generation: generation.results.laps.max() > 2)
    assert [g.results.laps.max() > 2 for g in generations[-2:]] == [False, True]
    driver = run.driver()
    results = run.evaluate(driver, RING, 1, {"rules.laps": 2})
    (raced,) = lc.race(driver, track=RING, laps=2)
    assert (results.laps, results.best_lap_s) == (2, min(raced.laps_s))
    short = run.evaluate(driver, RING, 3, {"rules.time_limit_s": 1})
    assert (short.lapped, short.best_lap_s.min()) == (0, np.inf)


def test_the_lineage_is_thinned_evenly_and_keeps_the_last_generation():
    recorder = LineageRecorder([Trait("size", "real", 0, 9), Trait("hue", "passenger", 0, 9)])
    offsets = np.array([[4, 0], [0, 2], [2, 1], [1, 4], [3, 3]])
    for generation in range(1, 1001):
        recorder.add(generation, generation + offsets, np.array([0, 0, 1, 0, 0]))
    generations, (size, hue) = recorder.lineage()
    assert list(generations) == [*range(1, 1000, 8), 1000]
    np.testing.assert_array_equal(size.quantiles, generations[:, None] + np.arange(5))
    np.testing.assert_array_equal([size.best, hue.best], [generations + 2, generations + 1])
    assert size.population is None
    assert set(hue.population[-1]) == set(range(1000, 1005))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"genes": [{**DRIVE, "kind": "passenger"}]}, "no effect on driving"),
        ({"genes": [{**COUNT, "low": 1.5}]}, "whole bounds"),
        ({"genes": [{**COUNT, "high": 9}]}, "bounds"),
        ({"genes": [{**COLOUR, "high": 400}]}, "0 and 360"),
        ({"genes": [{**DRIVE, "name": "car.delay_s", "relative": True}]}, "multiple"),
        ({"genes": [{**WEIGHTS, "also": ["car.mass_kg"]}]}, "a gene of its own"),
        ({"genes": [DRIVE, {**COUNT, "also": ["car.drive_mps2"]}]}, "twice"),
        ({"optimiser": {"kind": "plus", "parents": 100}}, "no room"),
        ({"optimiser": {"kind": "genetic", "elites": 100}}, "no room"),
        ({"optimiser": {"kind": "genetik"}}, "genetic"),
        ({"optimiser": {**RECIPE["optimiser"], "elites": 1}}, "optimiser.elites"),
        ({"schedule": {"stages": [{"tracks": [1]}]}}, "never begins"),
        ({"schedule": {"stages": [{"generation": 9}, {"generation": 5}]}}, "in order"),
        ({"schedule": {"stages": [{"score": 1, "tracks": [2]}]}}, "only 1"),
        ({"schedule": {"stages": [{"score": 1, "free": ["driver.weight"]}]}}, "driver.weights"),
        ({"schedule": {"stages": [{"score": 1, "settings": {"seed": 2}}]}}, "cannot change"),
        ({"schedule": {"stages": [{"score": 1, "settings": {"car.mas": 2}}]}}, "car.mass_kg"),
        ({"schedule": {"stages": [{"score": 1, "settings": {"car.mass_kg": -2}}]}}, "stages.0"),
        ({"schedule": {"stages": [{"score": 1, "settings": {"driver.hidden": [9]}}]}}, "number"),
    ],
)
def test_a_mistake_is_explained_before_anything_is_bred(tmp_path, changes, message):
    with pytest.raises(lc.InputError, match=message):
        InMemoryTraining(write_recipe(tmp_path, **changes), tracks=OVAL)
