"""Training on several tracks and cars, holding tracks out, and the built-in driver."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.apps.cli.main import run as command
from lapcraft.learn.evolution.randomised import Randomised, Randomiser
from lapcraft.learn.evolution.variety import TrackPool, Variety
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.cars.resize import resized
from lapcraft.model.tracks.native import save_track
from lapcraft.model.tracks.transform import mirrored, rescale
from lapcraft.sim.engine.course import prepare_course
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import StartingPlaces
from tests.learn.samples import SMALL, lapper, train

VARIED = {
    "variety": {"mirrored": True, "generated": 2, "fresh_every": 3, "per_generation": 2},
    "randomised": [
        {"name": "car.friction", "low": 0.8, "high": 1.1, "relative": True},
        {"name": "car.delay_s", "low": 0, "high": 0.1},
        {"name": "car.rays.0.noise", "low": 0, "high": 0.01},
    ],
}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scaled(track, factor):
    return rescale(track, factor, track.name)


def clockwise(track):
    return not shapely.LinearRing(track.route.points).is_ccw


def test_fresh_tracks_and_random_cars_resume_to_the_byte():
    train(generations=8, settings=VARIED, out="whole", threads=2)
    train(generations=4, settings=VARIED, out="halves")
    lc.train(out="halves", resume=True, generations=8, threads=1)
    with np.load("whole/checkpoint.npz") as whole, np.load("halves/checkpoint.npz") as halves:
        assert np.array_equal(whole["optimiser.mean"], halves["optimiser.mean"])
    assert Path("whole/driver.json").read_bytes() == Path("halves/driver.json").read_bytes()


def test_the_pool_holds_each_variant_and_replaces_its_oldest_generated_track():
    hangar = lc.load_track("hangar")
    variety = Variety(mirrored=True, reversed=True, generated=3, fresh_every=5)
    pool = TrackPool([hangar], variety, seed=1, car_width_m=0.31)
    first, later = pool.keys(4), pool.keys(5)
    assert len(first) == len(later) == 7
    assert len(set(later) - set(first)) == 1
    turned = [clockwise(pool.track(key)) != clockwise(hangar) for key in first[:4]]
    assert turned == [False, True, True, False]
    assert 1 < pool.track(later[-1]).width_min_m < 3.5


def test_a_symmetric_driver_laps_a_mirrored_track_in_the_same_time():
    run = lapper()
    (result,) = lc.race(run.driver, track=mirrored(run.track))
    assert min(result.laps_s) == pytest.approx(run.best_lap_s, rel=0.01)


def test_draws_fill_their_range_and_are_the_same_for_every_genome():
    layout = Parameters(lapper().driver)
    ranges = [Randomised(name="car.mass_kg", low=0.5, high=2, relative=True)]
    two = np.stack([layout.defaults] * 2)
    varied = Randomiser(layout, ranges).vary(two, 500, np.random.default_rng(0))
    masses = varied[:, layout.find("car.mass_kg")].reshape(2, 500) / 3.74
    assert np.array_equal(*masses)
    assert 0.5 <= masses.min() < 0.52
    assert 1.98 < masses.max() <= 2


def test_a_randomised_car_is_the_one_that_is_scored():
    fixed = [{"name": "car.drive_mps2", "low": 1, "high": 1}]
    genomes = np.random.default_rng(0).normal(size=(8, lc.Problem(SMALL).size))
    usual, drawn, weak = (
        lc.Problem(SMALL, settings=settings).evaluate(genomes)
        for settings in ({}, {"randomised": fixed}, {"car.drive_mps2": 1})
    )
    assert np.array_equal(drawn, weak)
    assert not np.array_equal(drawn, usual)


def test_a_range_that_no_car_can_have_is_refused():
    with pytest.raises(lc.InputError, match=r"randomised range.*friction"):
        lc.Problem(SMALL, settings={"randomised": [{"name": "car.friction", "low": 0, "high": 1}]})


def test_each_car_gets_its_controls_after_its_own_delay():
    delays = [0, 1, 3, 8, 50]
    sim = lc.Simulation("airfield", 5, parameters={"car.delay_s": np.array(delays) * 0.02})
    controls = np.random.default_rng(0).uniform([-0.1, 0.3], [0.1, 1], (80, 2))
    for _ in range(2):  # The second time, nothing is left over from the first.
        sim.reset()
        speeds = np.array([(sim.step(each), sim.velocities)[1] for each in controls])
        for car, delay in enumerate(delays):
            assert not speeds[:delay, car].any()
            assert np.array_equal(speeds[delay:, car], speeds[: 80 - delay, 0])


def test_a_folder_is_trained_on_but_for_the_track_that_is_held_out(capsys):
    hangar = lc.load_track("hangar")
    for name, factor in (("a", 1.0), ("b", 1.1), ("c", 1.2)):
        save_track(scaled(hangar, factor), f"set/{name}.json")
    Path("set/README.txt").write_text("Three sizes.")
    common = ["train", str(SMALL), "--generations", "3", "--threads", "1", "--json", "--out"]
    assert command([*common, "all", "--track", "set", "--held-out", "set/b.json"]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert [each["held_out"] for each in results] == [False, False, True]
    assert results[0]["ideal_lap_s"] < results[2]["ideal_lap_s"] < results[1]["ideal_lap_s"]
    assert command([*common, "two", "--track", "set/a.json", "--track", "set/c.json"]) == 0
    assert Path("all/driver.json").read_bytes() == Path("two/driver.json").read_bytes()
    resumed = lc.train(out="all", resume=True, generations=4)
    assert [result.held_out for result in resumed.results] == [False, False, True]


def test_a_folder_with_no_tracks_and_holding_out_every_track_are_refused():
    Path("empty").mkdir()
    with pytest.raises(lc.InputError, match="holds no track files"):
        train(track="empty")
    Path("empty/Monza").mkdir()
    with pytest.raises(lc.InputError, match="Folders inside it are not searched"):
        train(track="empty")
    with pytest.raises(lc.InputError, match="Every track is held out"):
        train(held_out="hangar")


def test_training_from_a_driver_keeps_its_car_and_is_no_worse():
    before = lapper()
    after = train(start_from=before.driver, generations=2, seed=5)
    assert after.driver.car == before.driver.car
    # Drivers are kept by the mean of their flying laps, so the best lap alone may be slower.
    old, new = (lc.race(run.driver, track=run.track, laps=3)[0].laps_s for run in (before, after))
    assert sum(new[1:]) <= sum(old[1:]) * 1.002


def test_a_scale_model_laps_a_scaled_track_as_the_real_car_does():
    run = lapper()
    model = run.driver.model_copy(update={"car": resized(run.driver.car, 0.25)})
    (result,) = lc.race(model, track=scaled(run.track, 0.25))
    assert min(result.laps_s) == pytest.approx(run.best_lap_s / 2, rel=0.01)


def test_a_road_of_sixty_centimetres_gets_a_car_that_laps_it():
    run = lc.train(track=scaled(lc.load_track("hangar"), 0.6 / 2.2), generations=200)
    assert run.driver.car.name == "mini"
    assert run.best_lap_s < 1.5 * run.results[0].ideal_lap_s


@pytest.mark.parametrize("track", ["parkland", "flyover", "hangar", "random:7"])
def test_the_generalist_laps_tracks_that_it_never_saw(track):
    (result,) = lc.race("generalist", track=track)
    assert result.ended == "finished"
    assert min(result.laps_s) < 1.4 * result.ideal_lap_s


def test_the_generalist_is_what_its_recipe_describes():
    recipe, driver = load_job("generalist").recipe, lc.load_driver("generalist")
    assert all(entry.source.startswith("random:") for entry in recipe.tracks)
    assert (driver.car, driver.rules) == (recipe.car, recipe.rules)
    assert driver.driver.hidden == recipe.driver.hidden


def test_focused_starts_crowd_before_the_sharp_bends():
    track, car = lc.load_track("parkland"), lc.load_driver("generalist").car
    places = StartingPlaces(track, prepare_course(track, 0, 0), car)

    def turn_ahead(focus):
        at_m = places.spread(200, np.random.default_rng(0), moving=True, focus=focus).along_m
        points = [track.route.points_at(at_m + ahead) @ [1, 1j] for ahead in range(0, 200, 10)]
        steps = np.diff(points, axis=0)
        return np.abs(np.angle(steps[1:] / steps[:-1])).sum(axis=0).mean()

    assert turn_ahead(4) > 1.5 * turn_ahead(0)
