"""The Togelius system against its published description, and its study's verdicts."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.learn.evolution.champion import Champion
from lapcraft.learn.evolution.evolution import Evolution
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training.plan import RecipePlan
from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.studies.catalogue import reproduce
from lapcraft.studies.driving import driven
from lapcraft.studies.lab import Lab
from lapcraft.studies.results import write_results
from lapcraft.studies.togelius import published
from lapcraft.studies.togelius.claims import judge
from lapcraft.studies.togelius.measures import Fitness

SEED = 1001
PIXEL_M = 0.0075
ANGLES, RANGES = "car.rays.0.angles_deg", "car.rays.0.range_m"


@pytest.fixture(scope="module")
def search():
    search = InMemoryTraining("togelius", seed=SEED)
    search.run(25)
    return search


def test_the_car_and_its_sensors_are_the_published_ones(search):
    car = search.driver().car
    assert (car.length_m, car.width_m) == pytest.approx((20 * PIXEL_M, 10 * PIXEL_M))
    (fan,) = car.rays
    reach_px = dict(zip(fan.angles_deg, np.round(np.divide(fan.range_m, PIXEL_M)), strict=True))
    assert reach_px == {0: 200, 45: 200, -45: 200, 180: 200, 90: 100, -90: 100}
    assert (fan.x_m, fan.y_m, fan.response) == (0, 0, "proximity")
    assert [gauge.reads for gauge in car.gauges] == ["speed_mps", "waypoint_bearing_rad"]


def test_the_best_fifty_stay_and_each_has_a_mutated_copy(search):
    before, after = search.generations[-2:]
    elite = before.genomes[np.argsort(-before.scores, kind="stable")[:50]]
    children, stayed = np.split(after.genomes, 2)
    np.testing.assert_array_equal(stayed, elite)
    assert np.std(children - elite) == pytest.approx(0.2, rel=0.05)


def test_it_learns_to_lap_and_fitness_counts_the_laps(search):
    results = search.evaluate(search.driver(), "arena-1", 20)
    laps_by_route = results.progress_m / lc.load_track("arena-1").length_m
    assert search.generations[0].scores.max() < 1 < results.score.mean()
    assert np.median(np.abs(results.score - laps_by_route)) < 0.1


def test_the_controls_have_three_positions_and_the_car_skids(search):
    drive = driven("champion", search.driver(), lc.load_track("arena-1"))
    cut = np.sign(drive.steering[:-1]) * (np.abs(drive.steering[:-1]) > 0.3)
    assert set(cut) == {-1, 0, 1}
    rates = cut * np.radians(search.recipe.car.turn_degpm) * drive.speed_mps[:-1]
    turned = np.diff(np.unwrap(drive.heading_rad))[1:] / 0.05
    misses = np.abs(turned - (rates[1:] + rates[:-1]) / 2)
    untouched = drive.contacts[2:] == 0  # Walls spin it too.
    assert np.abs(rates[1:][untouched]).max() > 0.5
    assert misses[untouched].max() < 0.1
    assert np.abs(drive.sideways_mps).max() > 0.25 * drive.speed_mps.max()


def test_free_sensors_start_from_the_published_layout(search):
    free = InMemoryTraining("togelius-sensors", seed=SEED)
    first, second = map(free.genes, free.run(2))
    (fan,) = search.recipe.car.rays
    assert free.recipe.car == search.recipe.car
    assert (first[ANGLES] == fan.angles_deg).all()
    assert (first[RANGES] == fan.range_m).all()
    assert np.std(second[ANGLES][:50] - fan.angles_deg) == pytest.approx(36, rel=0.15)
    assert 0 < second[RANGES].min() < 100 * PIXEL_M < second[RANGES].max() <= 200 * PIXEL_M


def test_a_general_driver_s_sensors_are_freed_from_the_fixed_ones(search):
    general = InMemoryTraining("togelius-general", seed=SEED)
    general.run(2)
    free = general.carry_on(recipe="togelius-sensors")
    parents, children = map(free.genes, free.run(2))
    (fan,) = search.recipe.car.rays
    assert np.abs(parents[ANGLES] - fan.angles_deg).max() < 1e-3
    assert np.abs(parents[RANGES] - fan.range_m).max() < 1e-3
    assert np.std(children[ANGLES][:50] - fan.angles_deg) == pytest.approx(36, rel=0.15)


def test_the_general_driver_gets_an_arena_each_time_it_reaches_the_threshold():
    search = InMemoryTraining("togelius-general", seed=SEED)
    bred = search.run(40, until=lambda generation: len(generation.position.tracks) == 3)
    counts = [len(generation.position.tracks) for generation in bred]
    assert (counts[0], counts[-1]) == (1, 3)
    assert np.diff(counts).tolist() == [each.scores.max() >= 1.5 for each in bred[:-1]]
    assert np.ptp(search.genes(bred[-1])[ANGLES], axis=0).max() == 0


def test_a_driver_that_must_finish_is_kept_before_one_that_scores_more(search):
    """A score that is all penalty is best for a car that stays where it is."""
    for must_finish in (False, True):
        settings = {"rules.score.waypoints": 0, "rules.score.odometer": -1}
        job = load_job("togelius", None, None, settings | {"trials.must_finish": must_finish})
        trials = Evolution(RecipePlan(job, threads=1)).trials
        bred = search.generations[-1].genomes
        finisher = bred[trials.check(bred).merit.argmax()]
        kept, _ = Champion(np.zeros_like(finisher)).challenged(trials, finisher[None], 1, 0.0)
        assert kept.genome.any() == must_finish == np.isfinite(kept.lap_s)


def as_published():
    """The paper's figures in ten seeds, and made-up ones that agree where it gives only words."""
    seeds = np.linspace(0, 0.05, 10)[:, None]
    general = seeds + published.GENERAL
    return Fitness(
        champions=seeds[:, None] + published.CHAMPIONS,
        scratch_free=seeds + published.FROM_SCRATCH_FREE,
        incremental=general,
        at_once=general / 2,
        further_free=general + 0.2,
        further_fixed=general + 0.1,
        specialised=general + 0.4,
        natural_further=general + 0.2,
        natural_specialised=general + 0.4,
    )


def test_the_published_figures_bear_out_every_claim():
    assert [claim.holds for claim in judge(as_published())] == [True] * 5


@pytest.mark.parametrize(
    ("field", "change", "failing"),
    [
        ("champions", lambda table: np.maximum(table, 1.4), "Champions"),
        ("incremental", lambda rows: rows * [1, 1, 1, 1, 0.5, 1, 1, 1], "Incremental"),
        ("scratch_free", lambda rows: rows + 0.5, "hinder"),
        ("further_fixed", lambda rows: rows + 0.15, "help a general"),
        ("specialised", lambda rows: rows - [0, 0, 0.3, 0, 0, 0, 0, 0], "Specialising"),
    ],
)
def test_each_verdict_can_fail(field, change, failing):
    fitness = as_published()
    fitness = fitness._replace(**{field: change(getattr(fitness, field))})
    (failed,) = [claim for claim in judge(fitness) if not claim.holds]
    assert failing in failed.claim


def test_a_claim_that_needs_the_fine_steps_fails():
    fitness = as_published()
    claims = judge(fitness._replace(natural_further=fitness.incremental))
    assert [bool(claim.calibrated) for claim in claims] == [False, False, False, True, True]
    assert all(claim.holds for claim in claims)
    assert [claim.verdict for claim in claims] == [True, True, True, False, True]


def test_a_tiny_study_fills_its_tables_and_page(tmp_path):
    lab = Lab(1, first_seed=SEED, tiny=True)
    findings = reproduce("togelius", lab)
    summary, champions, *_ = findings.tables
    diagonal = [row[1 + at] for at, row in enumerate(champions.texts)]
    assert summary.texts[0][1:] == diagonal
    assert not findings.claims[1].holds  # Two generations make no general driver.
    write_results(tmp_path, findings, lab.seeds)
    (page,) = tmp_path.glob("*.html")
    assert "The sensors that evolved" in page.read_text(encoding="utf-8")
