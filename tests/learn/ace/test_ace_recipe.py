"""The `ace` recipe is an ordinary run, and the built-in `ace` needs none."""

from dataclasses import replace

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.model.cars.presets import PRESETS
from tests.model.ideal.courses import AWKWARD
from tests.model.tracks.shapes import bean
from tests.sim.engine import rigs

QUICK = {"trials.probes.rounds": [{"count": 16, "seconds": 15, "always": True}]}
WEIGHTS = {"name": "driver.weights", "low": -100, "high": 100, "unit": 0.01}
WIDE = {"driver.margin": 1}
"""A plan that keeps far from the walls leaves much for its notes to gain."""
BEAN = rigs.road(bean(), 12)
BOTH = [BEAN, "hillclimb"]


def train(settings=None, recipe="ace", **how):
    how = {"track": BEAN, "generations": 30, "threads": 1} | how
    return lc.train(recipe, settings=QUICK | (settings or {}), **how)


def over_ideal(run):
    assert [each.ended for each in run.results] == ["finished"] * len(run.results)
    return np.array([each.best_lap_s / each.ideal_lap_s for each in run.results])


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return train(WIDE, track=BOTH, out=tmp_path_factory.mktemp("ace") / "run")


def test_it_rehearses_several_tracks_and_its_notes_make_each_quicker(both):
    ace = lc.load_driver(both.folder).driver
    assert [plan.closed for plan in ace.plans] == [True, False]
    assert (over_ideal(both) < 1.1).all()
    blank = dict.fromkeys(("driver.offsets", "driver.speeds"), [0] * len(ace.offsets))
    for track, result in zip(BOTH, both.results, strict=True):
        (plain,) = lc.race(both.folder, track=track, laps=2, settings=blank)
        assert result.best_lap_s < min(plain.laps_s)
    assert (both.folder / "report.html").exists()


def test_a_resumed_run_on_other_threads_gives_the_same_bytes(both, tmp_path):
    train(WIDE, track=BOTH, generations=11, threads=2, out=tmp_path)
    resumed = lc.train(out=tmp_path, resume=True, generations=both.generations, threads=3)
    assert resumed.car_steps == both.car_steps
    assert (tmp_path / "driver.json").read_bytes() == (both.folder / "driver.json").read_bytes()


def test_a_run_from_another_keeps_its_notes_and_adds_a_plan_for_a_new_track(both):
    known, run = both.driver.driver, train(track="oval", start_from=both.folder, generations=4)
    ace = run.driver.driver
    assert ace.plans[:2] == known.plans and ace.plans[2].track == "oval"
    for own, kept in ((ace.offsets, known.offsets), (ace.speeds, known.speeds)):
        np.testing.assert_allclose(own[: len(kept)], kept, atol=1e-3)
    again = train(track=BOTH, start_from=both.folder, generations=2)
    assert again.driver.driver.plans == known.plans
    assert (over_ideal(again) < 1.005 * over_ideal(both)).all()


def test_the_reflexes_are_refined_only_if_they_are_a_gene(both):
    built_in, run = lc.load_driver("ace").driver.weights, train(WIDE | {"genes+": [WEIGHTS]})
    assert both.driver.driver.weights == built_in
    assert np.abs(np.subtract(run.driver.driver.weights, built_in)).max() > 0.001
    assert over_ideal(run) < 1.1


@pytest.mark.parametrize(
    ("car", "track"),
    [
        ("arcade", BEAN),
        ({"preset": "arcade", "controls": "three_way"}, BEAN),
        ("rc", "arena-1"),
        ("mini", "hangar"),
    ],
    ids=["arcade", "on and off", "rc", "mini"],
)
def test_it_learns_in_other_cars(car, track):
    assert over_ideal(train(car=car, track=track, generations=40)) < 1.2


def test_another_optimiser_can_use_a_rehearsals_whole_scores():
    history = train({"optimiser.kind": "genetic"}, generations=12).history
    assert history[-1]["median_score"] > history[0]["median_score"]


def test_the_rehearsal_optimiser_can_train_a_network():
    history = train({"optimiser.kind": "rehearsal"}, "racer").history
    early, late = ([row["median_score"] for row in rows] for rows in (history[:5], history[-5:]))
    assert np.mean(late) > 1.5 * abs(np.mean(early))


@pytest.mark.parametrize(
    ("recipe", "settings", "named"),
    [
        ("racer", {"trials.wall_cost": 5}, "network"),
        ("ace", {"driver.kind": "waypoint", "trials.wall_cost": 5}, "waypoint"),
        ("ace", {"opponents": [{"source": "steady"}]}, "opponents"),
        ("ace", {"trials.obstacles": 2}, "obstacles"),
        (
            "racer",
            {"schedule.stages": [{"generation": 9, "settings": {"trials.wall_cost": 5}}]},
            "network",
        ),
    ],
)
def test_only_an_ace_that_is_alone_can_drive_without_walls(recipe, settings, named):
    with pytest.raises(lc.InputError, match=rf"{named}.*Set trials\.wall_cost to 0"):
        train(settings, recipe)


CRATE = lc.Obstacle(x_m=100, y_m=12, length_m=6, width_m=20)
ROADS = {
    "a bridge": lambda: "flyover",
    "an open road": lambda: "hillclimb",
    "a thin divider": AWKWARD["a thin divider"],
    "a fixed obstacle": lambda: replace(AWKWARD["arena"](), obstacles=(CRATE,)),
}


@pytest.mark.parametrize("name", ROADS)
def test_the_built_in_is_clean_and_quick_on_a_road_that_it_has_never_seen(name):
    (result,) = lc.race("ace", track=ROADS[name](), laps=2)
    assert (result.ended, result.contacts) == ("finished", 0)
    assert min(result.laps_s) < 1.15 * result.ideal_lap_s


@pytest.mark.parametrize("car", sorted(PRESETS.keys() - {"f1tenth_lidar"}))
def test_the_built_in_drives_every_preset(car):
    scale = PRESETS[car]["width_m"] / 2
    (result,) = lc.race("ace", track=rigs.road(scale * bean(), scale * 12), car=car, laps=2)
    assert (result.ended, result.contacts) == ("finished", 0)
    assert result.laps_s[1] < 1.15 * result.ideal_lap_s


@pytest.mark.parametrize("more", [{"variety.mirrored": True}, {"variety.generated": 2}])
def test_notes_are_not_rehearsed_on_tracks_that_have_no_plan(more):
    with pytest.raises(lc.InputError, match="would teach nothing"):
        lc.train("ace", generations=1, settings=more)


@pytest.mark.parametrize("bend_deg", [40, 70, 90])
def test_an_open_road_that_ends_just_after_a_bend_is_finished_cleanly(tmp_path, bend_deg):
    headings = np.radians(np.r_[np.zeros(50), np.linspace(0, bend_deg, 15), np.full(4, bend_deg)])
    points = np.cumsum(2 * np.column_stack([np.cos(headings), np.sin(headings)]), axis=0)
    np.savetxt(tmp_path / "road.csv", points, delimiter=",", header="x_m,y_m", comments="")
    (result,) = lc.race("ace", track=lc.load_track(tmp_path / "road.csv", width_m=12))
    assert (result.ended, result.contacts) == ("finished", 0)
