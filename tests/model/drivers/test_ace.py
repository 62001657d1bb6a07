"""What `ace` does with its plan, its notes and its pace, and what its file may hold."""

import json
from functools import cache

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.drivers.driver import with_settings
from tests.model.tracks.shapes import bean
from tests.sim.engine import rigs

STRAIGHT = rigs.road([(0, 0), (400, 0), (800, 0)], 20, closed=False)
BEAN = rigs.road(bean(), 14)


@cache
def planned(*tracks, **figures):
    """With blank notes, and with room enough to need none."""
    car = rigs.make_car(**figures)
    return lc.Driver(car=car, driver=Ace(margin=1).prepared_for(tracks, car), decision_steps=2)


def driven(driver, track, seconds, **notes):
    """(steps, cars, 6) poses and velocities from the start. Each note has a row for each car."""
    parameters = {f"driver.{key}": rows for key, rows in notes.items()}
    cars = max(map(len, notes.values()), default=1)
    sim = lc.Simulation(track, cars, driver=driver, parameters=parameters, threads=1)
    sim.reset(poses=np.tile(track.starts[0], (cars, 1)))
    return rigs.record(sim, [None] * round(seconds / sim.step_s))


def test_it_keeps_to_its_line():
    driver = planned(BEAN)
    places = shapely.points(driven(driver, BEAN, 40)[200:, 0, :2])
    gaps_m = shapely.distance(places, shapely.LinearRing(driver.driver.plans[0].points))
    assert np.median(gaps_m) < 0.5 and gaps_m.max() < 2


def test_each_car_obeys_its_own_notes_for_the_track_that_it_is_on():
    driver = planned(BEAN, STRAIGHT, top_speed_mps=30)
    ace, offsets, speeds = driver.driver, np.array([0, 1, -0.5, 0]), np.array([0, 0, 0, -0.4])
    others = np.arange(len(ace.offsets)) < ace.first_note(1)
    notes = {"offsets": offsets, "speeds": speeds}
    notes = {key: np.where(others, -0.8, own[:, None]) for key, own in notes.items()}
    _, y_m, _, speed_mps, *_ = driven(driver, STRAIGHT, 20, **notes)[-1].T
    assert y_m - y_m[0] == pytest.approx(offsets * driver.car.width_m, abs=0.1)
    assert speed_mps == pytest.approx(30 * (1 + speeds), rel=0.05)


def test_a_note_acts_at_its_own_place():
    driver = planned(STRAIGHT, top_speed_mps=20)
    places_m = np.linspace(0, 800, len(driver.driver.offsets))
    offsets = np.array([[0], [1]]) * (np.abs(places_m - 400) < 100)
    plain, noted = driven(driver, STRAIGHT, 40, offsets=offsets).transpose(1, 2, 0)
    moved_m = np.interp([270, 380, 470, 600], noted[0], noted[1] - plain[1])
    assert moved_m == pytest.approx([0, 2, 2, 0], abs=0.2)


@pytest.mark.parametrize("preset", ["gt", "arcade"])
def test_it_drives_a_tracks_mirror_image_as_the_mirror_image_of_its_drive(preset):
    drives = []
    for way, track in ((1, BEAN), (-1, rigs.road(bean() * [1, -1], 14))):
        driver = planned(track, preset=preset)
        offsets = 0.3 * way * np.sin(np.arange(len(driver.driver.offsets)))
        drives.append(driven(driver, track, 20, offsets=offsets[None])[:, 0, :2] * [1, way])
    assert np.ptp(drives[0][:, 0]) > 150
    np.testing.assert_allclose(*drives, atol=0.5)


@pytest.mark.parametrize("preset", ["gt", "arcade"])
def test_a_lap_takes_about_its_own_time_divided_by_the_pace(preset):
    paces, driver = np.array([1, 0.9, 0.7, 0.5, 0.25]), planned(BEAN, preset=preset)
    drivers = [with_settings(driver, {"pace": pace}) for pace in paces]
    results = lc.race(drivers, track=BEAN, laps=2, ghosts=True)
    assert {(each.ended, each.contacts) for each in results} == {("finished", 0)}
    laps_s = np.array([each.laps_s[1] for each in results])
    assert (np.diff(laps_s) > 0).all()
    assert laps_s * paces == pytest.approx(laps_s[0], rel=0.12)


def test_its_file_holds_its_plans_and_notes_exactly(tmp_path):
    driver = planned(BEAN, STRAIGHT)
    notes = np.random.default_rng(0).uniform(-0.05, 0.05, (2, len(driver.driver.offsets))).tolist()
    driver = with_settings(driver, {"driver.offsets": notes[0], "driver.speeds": notes[1]})
    driver.save(path := tmp_path / "driver.json")
    loaded = lc.load_driver(path)
    assert loaded == driver
    assert [loaded.driver.plan_number(each, loaded.car) for each in (BEAN, STRAIGHT)] == [0, 1]
    np.testing.assert_array_equal(driven(loaded, BEAN, 2), driven(driver, BEAN, 2))


LISTS = ("x_m", "y_m", "route_m", "left_m", "right_m")
DAMAGE = {
    "a note too few": ({"offsets": lambda notes: notes[1:]}, "offsets and speeds"),
    "a note too many": ({"speeds": lambda notes: [*notes, 0]}, "offsets and speeds"),
    "no notes": (dict.fromkeys(("offsets", "speeds"), lambda _: []), "offsets and speeds"),
    "notes with no plan": ({"plans": lambda _: []}, "offsets and speeds"),
    "a plan with no notes": ({"plans": lambda plans: plans * 2}, "offsets and speeds"),
    "a speed of nothing": ({"speeds": lambda notes: [-1, *notes[1:]]}, "speeds.0"),
    "an offset that is no number": ({"offsets": lambda notes: [np.nan, *notes[1:]]}, "offsets.0"),
    "a weight too few": ({"weights": lambda weights: weights[1:]}, "weights"),
    **{f"a short {key}": ({key: lambda own: own[:-1]}, "differ in length") for key in LISTS},
    "three stations": (dict.fromkeys(LISTS, lambda own: own[:3]), "x_m"),
    "a station astray": ({"x_m": lambda own: [*own[:9], 1e6, *own[10:]]}, "evenly"),
    "a station twice": (dict.fromkeys(LISTS, lambda own: [own[1], *own[1:]]), "evenly"),
    "every station in one place": (dict.fromkeys(LISTS, lambda own: [0] * len(own)), "evenly"),
    "an infinite room": ({"left_m": lambda own: [np.inf, *own[1:]]}, "left_m.0"),
    "two landmarks": ({"landmarks": lambda own: own[:2]}, "landmarks"),
    "ends that do not meet": ({"closed": lambda _: True}, "evenly"),
    "stations too close to tell apart": (
        dict.fromkeys(("x_m", "y_m"), lambda own: [1e-60 * each for each in own]),
        "evenly",
    ),
}


@pytest.mark.parametrize(("changes", "named"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_plan_or_list_of_notes_is_refused(tmp_path, changes, named):
    """Compiled code checks no index."""
    document = planned(STRAIGHT).to_document()
    for key, change in changes.items():
        table = document["driver"] if key in document["driver"] else document["driver"]["plans"][0]
        table[key] = change(table[key])
    (path := tmp_path / "damaged.json").write_text(json.dumps(document))
    with pytest.raises(lc.InputError, match=rf"damaged\.json, driver.*{named}"):
        lc.load_driver(path)
