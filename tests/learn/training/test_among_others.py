"""Training among opponents and obstacles."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.io.errors import InputError
from lapcraft.learn.evolution.schedule import Position
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.training.plan import RecipePlan
from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.obstacles import Obstacle
from tests.learn.training.test_train import outcome, resume

RECIPE = """
extends = ""
tracks = ["parkland"]
generations = 4
decision_steps = 2
genes = [{ name = "driver.speed", low = 0.05, high = 0.95 }]
driver = { kind = "waypoint", speed = 0.5 }
rules = { time_limit_s = 12, walls = "bounce", stall_s = 0, wrong_way_lengths = 0 }
trials = { starts = 3, start = "standing", check_laps = 1, check_starts = 2 }
optimiser.population = 4

[car]
preset = "gt"
rays = [{ angles_deg = [-90, -40, -15, -8, -4, -1.5, 0, 1.5, 4, 8, 15, 40, 90], range_m = 100 }]
"""
PARKED = {"source": "cautious", "settings": {"car.drive_mps2": 1e-3}}
VARIED = {
    "source": "cautious",
    "count": 2,
    "randomised": [{"name": "driver.speed", "low": 0.1, "high": 0.3}],
}


@pytest.fixture(autouse=True)
def recipe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my.toml").write_text(RECIPE)


def train(settings, **changes):
    return lc.train("my.toml", settings=settings, **{"threads": 1, **changes})


def trials_of(settings, track=None):
    return RecipePlan(load_job("my.toml", track, settings=settings), 1).trials(Position(0, (0,)))


def scored(settings, genomes=((0.0,),), track=None):
    return trials_of(settings, track).score(np.array(genomes), 1).outcomes[0]


def poses(entries):
    return np.column_stack([entries["x_m"], entries["y_m"], entries["heading_rad"]])


def test_a_blind_driver_runs_into_what_a_seeing_one_goes_round():
    among = {"opponents": [PARKED | {"count": 5}], "trials.starts": 8, "rules.time_limit_s": 20}
    blind = {"driver.avoidance": 0}
    assert scored(blind).contacts.sum() == 0
    assert scored(among | blind).contacts.sum() > 3 * scored(among).contacts.sum() + 3
    assert scored(blind | {"trials.obstacles": 40, "trials.starts": 8}).contacts.sum() > 3


@pytest.mark.parametrize("start", ["line", "standing"])
def test_places_and_their_score_follow_from_who_is_ahead(start):
    terms = {"rules.score": {"pace": 0, "passed": 1, "win": 10}, "trials.start": start}
    terms |= {"rules.time_limit_s": 30, "trials.gap_lengths": 10}
    won = scored(terms | {"opponents": [PARKED | {"count": 2}]})
    assert (won.place.tolist(), won.score.tolist()) == ([1] * 3, [12] * 3)
    between = scored(terms | {"opponents": ["aggressive", PARKED], "driver.speed": 0.2})
    assert (between.place.tolist(), between.score.tolist()) == ([2] * 3, [1] * 3)
    assert scored(terms).score.tolist() == [0] * 3


def test_a_genome_scores_the_same_alone_and_in_any_batch():
    settings = {"opponents": [VARIED, "steady"], "trials.obstacles": 8, "trials.start": "moving"}
    genomes = np.linspace(-1, 1, 7)[:, None]
    problem = lc.Problem("my.toml", settings=settings, threads=2)
    scores = problem.evaluate(genomes, 3)
    assert scores[4] == problem.evaluate(genomes[4:5], 3)[0]
    assert (scores != problem.evaluate(genomes, 4)).all()
    first = InMemoryTraining("my.toml", settings=settings).step()
    assert problem.evaluate(first.genomes, 1).tolist() == first.scores.tolist()
    assert problem.evaluate(np.zeros((0, 1))).shape == (0,)


def test_a_race_stops_with_the_genomes_own_run():
    trials = trials_of({"opponents": [VARIED], "rules.stall_s": 1, "car.drive_mps2": 1e-3})
    (outcome,) = trials.score(np.zeros((1, 1)), 1).outcomes
    assert (outcome.ended == Ending.STALLED).all()
    assert trials.car_steps == 3 * outcome.steps.sum()


@pytest.mark.parametrize("track", ["parkland", "town"])
def test_no_car_starts_on_another_or_on_an_obstacle(track):
    crossing = [{"source": "steady", "count": 3, "path": 1}] * (track == "town")
    settings = {"opponents": [VARIED | {"count": 6}, *crossing], "trials.gap_lengths": 0}
    settings |= {"trials.obstacles": 20 * (track == "parkland"), "trials.check_starts": 6}
    trials = trials_of(settings, track)
    (line_up,) = trials.line_ups
    points = trials.tracks[0].route.points, *(path.points for path in trials.tracks[0].paths)
    middles = [(each.min(axis=0) + each.max(axis=0)) / 2 for each in points]
    origins = [np.append(middles[path], 0) for path in (0, 0, 1)[: len(line_up.entries)]]
    cars = [
        poses(own).reshape(6, -1, 3) + at for own, at in zip(line_up.entries, origins, strict=True)
    ]
    assert line_up.obstacles
    for race in np.concatenate(cars, axis=1):
        boxes = [
            Obstacle(x_m=x, y_m=y, heading_deg=np.degrees(turn), length_m=4.7, width_m=2)
            for x, y, turn in race
        ]
        bodies = [box.ground() for box in boxes]
        assert shapely.union_all(bodies).area == pytest.approx(len(race) * 4.7 * 2)
        assert not any(shapely.intersects(bodies, o.ground()).any() for o in line_up.obstacles)


def test_the_check_prefers_the_driver_that_does_well_in_traffic():
    """Alone, blindness costs nothing, and it is the faster of the two."""
    genes = [
        {"name": "driver.avoidance", "low": 0, "high": 1},
        {"name": "driver.speed", "low": 0.1, "high": 1},
    ]
    settings, genomes = {"genes": genes}, np.array([[-9, 0.5], [9, 0.0]])
    assert trials_of(settings).check(genomes).merit.argmax() == 0
    among = settings | {"opponents": [PARKED | {"count": 3}], "trials.check_starts": 4}
    assert trials_of(among).check(genomes).merit.argmax() == 1


def test_the_weights_of_a_fan_wait_for_the_stage_that_frees_it():
    search = InMemoryTraining("overtaker", settings={"schedule.stages.0.generation": 3})
    driver = search.recipe.first_driver()
    first, count = (len(fan.angles_deg) for fan in driver.car.rays)
    places = driver.driver.input_weights(driver.car)[:, 1:]
    waiting = np.isin(np.arange(places.shape[1]) - first, range(count))
    before, after = (search.genes(each)["driver.weights"][:, places] for each in search.run(3)[1:])
    assert np.abs(before[..., waiting]).max() < 1e-6
    assert np.abs(before[..., ~waiting]).mean() > 0.1 < np.abs(after[..., waiting]).mean()
    with pytest.raises(InputError, match="which is no gene"):
        train({"schedule.stages": [{"generation": 2, "free": ["car.rays.1"]}]})


def test_a_run_resumes_and_repeats_from_its_folder_when_its_opponent_is_gone():
    Path("my.toml").write_text(RECIPE.replace("parkland", "oval").replace("0.05", "0.4"))
    Path("cars").mkdir()
    lc.load_driver("steady").save("cars/rival.json")
    stages = [{"generation": 2, "settings": {"opponents.0.count": 2, "trials.obstacles": 5}}]
    opponents = [
        VARIED | {"count": 0},
        {"source": "cars/rival.json", "settings": {"car.step_s": 0.01}},
    ]
    settings = {"opponents": opponents, "schedule.stages": stages}
    train(settings, out="whole", threads=2)
    train(settings, out="half", generations=2)
    lc.load_driver("aggressive").save("cars/rival.json")
    with pytest.raises(InputError, match='"opponents" differs'):
        train(settings, out="half", resume=True)
    shutil.rmtree("cars")
    Path("half").rename("moved")
    resume("moved", generations=4)
    lc.train("whole", out="again", threads=1)
    assert outcome("moved") == outcome("whole") == outcome("again")
    report = Path("whole/report.html").read_text()
    assert ("opponent 3" in report, "opponent 4" in report) == (True, False)
    train({}, out="whole", overwrite=True, generations=1)
    assert not list(Path("whole").glob("opponents/*"))


def test_an_opponents_file_is_found_beside_its_recipe():
    Path("set").mkdir()
    lc.load_driver("aggressive").save("set/rival.json")
    Path("set/my.toml").write_text('opponents = ["rival.json"]' + RECIPE)
    assert RecipePlan(load_job("set/my.toml"), 1).opponents == (lc.load_driver("aggressive"),)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"opponents": "cautoius"}, r'opponents\.0: .*Did you mean "cautious"'),
        ({"opponents": [{"source": "steady", "settings": {"sped": 1}}]}, r"opponents\.0: .*speed"),
        ({"opponents": [VARIED | {"count": 200}] * 2}, "400 opponents; the limit is 255"),
        ({"opponents": [VARIED | {"path": 2}]}, "follows path 2, but parkland has 0"),
        ({"opponents": [VARIED | {"count": 255, "settings": {"car.length_m": 20}}]}, "no room"),
        ({"trials.obstacles": 1000}, "no room for 1000 obstacles"),
        ({"opponents": [VARIED | {"count": 99}], "optimiser.population": 9000}, "among 99 opp"),
        (
            {"schedule.stages": [{"generation": 9, "settings": {"opponents": ["steady"]}}]},
            "cannot name other opponents",
        ),
        (
            {"schedule.stages": [{"generation": 9, "settings": {"trials.obstacles": 1000}}]},
            "no room for 1000 obstacles",
        ),
    ],
)
def test_what_cannot_be_raced_is_refused_before_anything_is_written(settings, message):
    with pytest.raises(InputError, match=message):
        train(settings, out="run")
    assert not Path("run").exists()


@pytest.mark.parametrize(("car", "track"), [("arcade", "parkland"), ("f1tenth", "hangar")])
def test_the_overtaker_and_its_opponents_take_another_car(car, track, tmp_path):
    early = {f"schedule.stages.{at}.generation": at + 2 for at in (0, 1)}
    early |= {"schedule.stages.1.settings": {"opponents.0.count": 3}, "trials.check_starts": 1}
    job = {"car": car, "track": track, "settings": early, "out": tmp_path / "run", "threads": 1}
    made = lc.train("overtaker", generations=3, **job).driver.car
    own, (walls, bodies) = load_job("racer", track, car).recipe.car, made.rays
    assert (made.name, walls.sees, bodies.sees) == (car, "walls", "bodies")
    assert walls.angles_deg == own.rays[0].angles_deg
    assert max(bodies.range_m) == pytest.approx(45 * own.length_m / 4.7)
    assert lc.load_driver(tmp_path / "run/opponents/1.json").car.name == car
    assert lc.train("overtaker", generations=4, resume=True, **job).generations == 4
