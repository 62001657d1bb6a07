"""The braitenberg recipes, their track, the vehicle, and the study's measures and verdicts."""

import csv
from dataclasses import replace

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.tracks.builtin.boxes import BOXES
from lapcraft.studies.braitenberg import claims, experiments, extensions
from lapcraft.studies.braitenberg.experiments import BreedingResult, DistanceGained
from lapcraft.studies.catalogue import reproduce
from lapcraft.studies.driving import driven
from lapcraft.studies.lab import Lab
from lapcraft.studies.results import write_results

CROSSED = {"driver.steering": [1, -1, 0, 0]}


@pytest.fixture(scope="module")
def bred():
    return experiments.evolve(1001, "braitenberg", {}, 50)


@pytest.mark.parametrize("scale", [1, 0.5])
def test_the_boxes_are_squares_on_the_road_with_room_to_pass(scale):
    walls = lc.load_track("boxes", scale=scale).walls
    outer, inner, *boxes = sorted((shapely.Polygon(w.points) for w in walls), key=lambda p: -p.area)
    road = outer.difference(inner)
    sizes_m = sorted((scale * box.size_m for box in BOXES.boxes), reverse=True)
    assert [box.area**0.5 for box in boxes] == pytest.approx(sizes_m, abs=1e-3)
    assert [box.length / 4 for box in boxes] == pytest.approx(sizes_m, abs=1e-3)
    assert all(road.contains(box) for box in boxes)
    # Where a car half as wide again could be still goes all the way round the infield.
    room = road.difference(shapely.union_all(boxes)).buffer(-1.5 * scale)
    rings = [shapely.Polygon(part.exterior) for part in shapely.get_parts(room)]
    assert any(ring.contains(inner) for ring in rings)


def test_the_boxes_forbid_another_width():
    with pytest.raises(lc.InputError, match="own walls"):
        lc.load_track("boxes", width_m=6)


def test_the_vehicle_turns_from_the_nearer_hit_and_otherwise_goes_straight(tmp_path):
    lc.race("vehicle", track="parkland", laps=1, trace=tmp_path / "trace.csv")
    with (tmp_path / "trace.csv").open() as file:
        header, *rows = csv.reader(file)
    steering, left_m, right_m = np.array(
        [[row[header.index("steering")], *row[-2:]] for row in rows[:-1]], float
    ).T
    unseen = np.minimum(left_m, right_m) >= lc.load_driver("vehicle").car.rays[0].range_m
    clear = np.abs(left_m - right_m) > 0.01
    assert unseen.any()
    assert not steering[unseen].any()
    assert set(steering[clear]) == {-1, 1}
    assert (steering[clear] == np.sign(left_m - right_m)[clear]).all()


def test_crossing_its_wires_makes_the_wall_shy_vehicle_charge():
    (shy,) = lc.race("vehicle", track="boxes", laps=1)
    (crossed,) = lc.race("vehicle", track="boxes", laps=1, settings=CROSSED)
    assert (shy.ended, shy.contacts) == ("finished", 0)
    assert crossed.contacts >= 1
    assert crossed.distance_m < 100


def test_the_recipe_breeds_eight_genes_from_random_cars_to_cars_that_lap(bred):
    assert [values.shape for values in bred.genes.values()] == [(50, 100)] * 8
    assert bred.lapped[0] == 0
    assert bred.lapped[-1] > 0.5
    hues_deg = bred.genes["car.hue_deg"]
    assert np.ptp(hues_deg[0]) > 330 > 10 * hues_deg[-1].std()
    left, right = bred.best.car.rays[:2]
    assert left.angles_in_use_deg == tuple(-angle for angle in right.angles_in_use_deg)
    assert len({fan.range_m for fan in bred.best.car.rays}) == 1


def test_the_linear_recipe_has_four_coefficients_for_each_ray_and_learns():
    run = experiments.evolve(1001, "braitenberg-linear", {}, 15)
    assert len(set(run.best.driver.weights)) == 4 * (1 + run.best.car.ray_count)
    assert run.furthest_m[-1] > run.furthest_m[0] + 30


@pytest.mark.parametrize(
    ("turns", "expected"), [([0, 0.9, -0.05], 0), ([0, 3.2], 3), ([0, 2.1, -0.1], 4)]
)
def test_circles_are_whole_turns_besides_the_roads(turns, expected):
    track = lc.load_track("parkland")
    lap = driven("lap", lc.load_driver("generalist"), track)
    assert experiments.circles(lap, track) == 0
    extra = np.interp(np.linspace(0, 1, len(lap.time_s)), np.linspace(0, 1, len(turns)), turns)
    spun = replace(lap, heading_rad=lap.heading_rad + 2 * np.pi * extra)
    assert experiments.circles(spun, track) == expected


def test_lapping_consistently_takes_five_generations_running():
    assert claims.lapping_from(np.array([0, 0.9, 0.9, 0.5, 0.6, 0.6, 0.7, 0.9, 0.8, 0.1])) == 5
    assert claims.lapping_from(np.array([0, 1, 1, 1, 1])) is None


def test_no_claim_holds_where_the_conditions_make_no_difference(bred):
    genes = {name: values[[0, 0]] for name, values in bred.genes.items()}
    runs: dict[str, list[BreedingResult]] = {
        name: [bred._replace(genes=genes)] * 5 for name in experiments.conditions(Lab())
    }
    runs[experiments.UNBRED] = [bred._replace(lapped=bred.lapped[-1:])] * 5
    assert [(claim.holds, claim.verdict) for claim in claims.judge(runs)] == [(False, False)] * 6

    # What happens only at the start that was searched for does not count.
    runs[experiments.BLOCKED_COSTLY] = [bred._replace(furthest_m=0 * bred.furthest_m)] * 5
    staying_put = claims.judge(runs)[2]
    assert (staying_put.holds, staying_put.verdict) == (True, False)
    runs[experiments.COSTLY] = runs[experiments.BLOCKED_COSTLY]
    assert claims.judge(runs)[2].verdict


def test_the_natural_short_limit_is_just_too_short_for_the_quickest_car():
    recipe = load_job("braitenberg").recipe
    gate_m = lc.load_track("boxes").length_m / recipe.rules.gates
    drive_mps2 = next(gene.high for gene in recipe.genes if gene.key == "car.drive_mps2")
    quickest_s = (2 * gate_m / drive_mps2) ** 0.5
    limit_s = experiments.FIRST_LIMITS_S[experiments.JUST_TOO_SHORT]
    assert limit_s < quickest_s < limit_s + recipe.schedule.time_growth_s


def test_the_authors_questions_are_answered_from_the_trials():
    by_regime = {
        experiments.LINE: DistanceGained(150, np.array([40.0, 60.0]), 80),
        experiments.RANDOM_STARTS: DistanceGained(100, np.array([90.0, 110.0]), 80),
        experiments.GENERATED: DistanceGained(100, np.array([90.0, 110.0]), 30),
    }
    gained = {
        f"{kind}, {regime}": [trial] * 6
        for kind in experiments.RECIPES
        for regime, trial in by_regime.items()
    }
    answers = [row[1] for row in extensions.tables(gained)[1].rows]
    assert answers == ["yes", "yes", "no, the opposite"] * 2 + ["not shown"] * 2


def test_the_study_runs_and_writes_its_page(tmp_path):
    lab = Lab(seeds=2, tiny=True)
    findings = reproduce("braitenberg", lab)
    write_results(tmp_path, findings, lab.seeds)
    assert len(findings.claims) == 6
    assert not findings.claims[0].holds  # Three generations are too few.
    assert {"plots", "colours", "sensors", "lines"} == {f.data()["kind"] for f in findings.figures}
    assert "Colours converge" in (tmp_path / "study.html").read_text()
