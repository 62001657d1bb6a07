"""The NeuroCars system against its published description, and its study's verdicts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.studies.catalogue import reproduce
from lapcraft.studies.driving import driven
from lapcraft.studies.lab import Lab
from lapcraft.studies.neurocars.claims import calibrated_claims, judge, reaching, shortfalls
from lapcraft.studies.neurocars.experiments import (
    CHANGES,
    NATURAL,
    Breeding,
    CarPopulation,
    NeurocarsExperiments,
    run_experiments,
)
from lapcraft.studies.results import write_results

SEED = 1004


@pytest.fixture(scope="module")
def search() -> InMemoryTraining:
    search = InMemoryTraining("neurocars", seed=1002)
    search.run(6)
    return search


def test_no_lap_of_the_oval_turns_only_left() -> None:
    """Such a lap is convex, so it would go round the convex hull of the infield."""
    oval = lc.load_track("oval")
    infield, outer = sorted((shapely.Polygon(w.points) for w in oval.walls), key=shapely.area)
    beyond_the_wall = infield.convex_hull.difference(outer)
    assert beyond_the_wall.area > 10
    route = shapely.LineString(oval.route.path)
    assert 0.4 < route.project(beyond_the_wall.centroid, normalized=True) < 0.65
    assert oval.length_m == pytest.approx(850, rel=0.01)
    assert shapely.LinearRing(oval.route.path).is_ccw


def test_the_driver_is_the_published_network(search: InMemoryTraining) -> None:
    driver = search.driver()
    *layers, biases = np.split(np.array(driver.as_settings()["driver"]["weights"]), [20, 120, 140])
    assert len(biases) == 10
    drive = driven("champion", driver, lc.load_track("oval"))
    assert drive.ray_mounts == pytest.approx(
        np.array([[2.1, 0, -1], [2.1, 0, 1]]) * [1, 1, np.pi / 4]
    )

    decisions = slice(0, -1, driver.decision_steps)
    right, left = drive.rays_m[decisions].T
    speed = 2 * drive.speed_mps[decisions] / driver.car.top_speed_mps - 1
    signals = np.column_stack([speed, (right - left) / (right + left)])
    for layer in layers:
        weights = layer.reshape(-1, signals.shape[1])
        signals = 2 / (1 + np.exp(-2 * (signals @ weights.T + biases[: len(weights)]))) - 1
    controls = np.column_stack([drive.steering, drive.pedal])[decisions]
    assert controls == pytest.approx(signals, abs=2e-3)


def test_scores_follow_the_published_rules(search: InMemoryTraining) -> None:
    gate_m = lc.load_track("oval").length_m / 8
    seen = set()
    for generation in search.generations:
        results = generation.results
        for car, score in enumerate(generation.scores):
            lapped = bool(results.laps[car, 0])
            gates = 7 if lapped else int(results.furthest_m[car, 0] // gate_m)
            bonus = 1000 + 100 * (90 - results.best_lap_s[car, 0]) if lapped else 0
            assert score == pytest.approx(100 * sum(range(gates + 1)) + bonus, abs=0.5)
            seen.add("lap" if lapped else "gates" if gates else "nothing")
    assert seen == {"lap", "gates", "nothing"}


def test_weights_start_over_the_whole_range_and_stay_within_it(search: InMemoryTraining) -> None:
    weights = np.array([search.genes(each)["driver.weights"] for each in search.generations])
    assert np.abs(weights).max() <= 1
    assert weights[0].std() == pytest.approx(3**-0.5, rel=0.03)


def test_training_leaves_a_driver_that_laps_cleanly() -> None:
    run = lc.train("neurocars", seed=SEED, generations=8, threads=1)
    [result] = lc.race(run.driver, track="oval", laps=2)
    assert (result.ended, result.contacts) == ("finished", 0)
    assert result.laps_s[0] < 60


def test_each_condition_changes_what_it_should() -> None:
    afresh, adapted = run_experiments(SEED, CarPopulation(24), generations=4, after_change=1)
    high, low, unpaid = (afresh[n] for n in ("high traction", "low traction", "no time bonus"))
    assert unpaid.best[-1] == 2800 + 1000 < high.best[-1]
    assert low.slip_deg > 2 * high.slip_deg
    assert adapted["ice"].best[0] < adapted["low traction"].best[0] < high.best[-1] + 100
    assert adapted["low traction"].lapped[0] > 2 * low.lapped[0]


def test_generations_are_counted_from_one() -> None:
    best = np.array([300.0, 4000, 7500])
    assert [reaching(best, score) for score in (300, 4000, 7400, 8000)] == [1, 2, 3, None]


AS_PUBLISHED = (600, 4200, 5000, 6000, 6800, 7200, 7400, *range(7410, 7540, 10))


def bred(
    best: Sequence[float] = AS_PUBLISHED, lap_s: float | None = 54, slip_deg: float = 2
) -> Breeding:
    """Invented results. Verdicts do not look at the champion."""
    count = len(best)
    return Breeding(np.array(best, float), [0.5] * count, [lap_s] * count, None, slip_deg)  # type: ignore[arg-type]


def invented(
    afresh: dict[str, Breeding], adapted: dict[str, Breeding]
) -> list[NeurocarsExperiments]:
    """Ten seeds that bear the source out, but for what is given."""
    usual = {game.name: bred() for game in CHANGES} | {
        "high traction": bred(),
        "low traction": bred(slip_deg=15),
        "no time bonus": bred([3800] * 20, lap_s=80),
    }
    recovering = {game.name: bred([3000, 7400, 7500]) for game in CHANGES}
    return [NeurocarsExperiments(usual | afresh, recovering | adapted)] * 10


@pytest.mark.parametrize(
    ("afresh", "adapted", "missed"),
    [
        ({}, {}, []),
        ({"high traction": bred((0, 0, *AS_PUBLISHED))}, {}, ["first lap"]),
        ({"high traction": bred((*AS_PUBLISHED[:5], 6800, 6900, *[7400] * 20))}, {}, ["7,400"]),
        ({"high traction": bred((600, *range(7800, 7900, 10)))}, {}, ["7,400"]),
        ({"high traction": bred((*AS_PUBLISHED[:7], 7400))}, {}, ["slow gains"]),
        ({"high traction": bred((*AS_PUBLISHED[:7], 7700))}, {}, ["slow gains"]),
        ({"high traction": bred(slip_deg=10)}, {}, ["drifting"]),
        ({"low traction": bred(slip_deg=4)}, {}, ["drifting"]),
        ({"low traction": bred(AS_PUBLISHED[:5], slip_deg=15)}, {}, ["scores alike"]),
        ({"no time bonus": bred(lap_s=55)}, {}, ["time bonus"]),
        ({"no time bonus": bred(lap_s=None)}, {}, ["time bonus"]),
        ({}, {"ice": bred([1000] * 6 + [7500])}, ["adapting to ice"]),
        ({"ice": bred([0] * 20)}, {"ice": bred([1000] * 9 + [7500])}, ["adapting to ice"]),
        ({"ice": bred([600] * 20)}, {"ice": bred([1000] * 9)}, ["adapting to ice"]),
    ],
)
def test_each_verdict_fails_on_results_that_contradict_it(
    afresh: dict[str, Breeding], adapted: dict[str, Breeding], missed: list[str]
) -> None:
    assert shortfalls(judge(invented(afresh, adapted))) == missed


def test_scores_are_not_alike_just_because_no_car_moves() -> None:
    still = {name: bred([0] * 20) for name in ("high traction", "low traction")}
    assert "scores alike" in shortfalls(judge(invented(still, {})))


def test_the_smallest_population_is_the_first_to_meet_every_claim() -> None:
    good = judge(invented({}, {}))
    bad = judge(invented({"high traction": bred([0] * 20, lap_s=None)}, {}))
    verdicts = {
        CarPopulation(32): good,
        CarPopulation(24): good,
        CarPopulation(12): bad,
        NATURAL: bad,
    }
    found = calibrated_claims(verdicts, CarPopulation(24))[-1]
    assert (found.holds, found.verdict) == (True, False)
    assert "miss: first lap; 7,400" in found.measured[0]
    assert found.measured[1].endswith(": 24")
    assert not calibrated_claims(dict.fromkeys(verdicts, bad), CarPopulation(24))[-1].holds


def test_the_codes_own_population_gives_every_verdict() -> None:
    good, slow = judge(invented({}, {})), judge(invented({"no time bonus": bred(lap_s=55)}, {}))
    claims = calibrated_claims({CarPopulation(24): good, NATURAL: slow}, CarPopulation(24))
    assert all(claim.calibrated and claim.holds for claim in claims)
    assert [claim.claim for claim in claims if not claim.verdict] == [
        "Without the time bonus, cars drive slowly",
        "A small population is enough",
    ]


def test_the_natural_population_is_twelve_cars_with_the_default_engine_and_tyres() -> None:
    search = InMemoryTraining("neurocars", settings=NATURAL.settings)
    car, gt = search.recipe.car, lc.load_driver("generalist").car
    assert len(search.step().scores) == 12
    assert (car.top_speed_mps, car.friction) == (gt.top_speed_mps, gt.friction)
    assert car.gauges[0].full_scale == car.top_speed_mps
    assert (car.mass_kg, car.lock_deg) == (1000, 45)


def test_the_study_reports_what_training_does(tmp_path: Path) -> None:
    lab = Lab(1, first_seed=SEED, tiny=True)
    findings = reproduce("neurocars", lab)
    write_results(tmp_path, findings, lab.seeds)
    assert "The gripping line and the drifting one" in (tmp_path / "study.html").read_text("utf-8")

    [table] = findings.tables
    assert [row[0] for row in table.rows] == ["12 untuned cars", "12 tuned cars", "24 tuned cars"]
    for row, cars in zip(table.texts[1:], (12, 24), strict=True):
        settings = {"optimiser.population": cars}
        best = InMemoryTraining("neurocars", seed=SEED, settings=settings).run(3)[-1].scores.max()
        assert float(row[4].replace(",", "")) == pytest.approx(best, abs=0.5)
