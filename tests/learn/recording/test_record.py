"""Keys, the recorder, and logging a driver."""

import json
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.learn.logs.notes import read_notes
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recording.keys import KeySmoother
from lapcraft.learn.recording.recorder import Recorder
from lapcraft.learn.recording.stretches import drive
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.drivers.linear import Linear

JOB = load_job("imitation")
GAME, TRACK = JOB.recipe.first_driver(), JOB.tracks[0]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("lapcraft.learn.recording.stretches.STRETCH_S", 10.0)


def table(path="log.csv"):
    return np.genfromtxt(path, delimiter=",", names=True)


def wall_follower():
    """It steers by the difference between its two 35° rays, and holds 4 m/s."""
    weights = np.zeros((2, 15))
    weights[0, [1 + 5, 1 + 2]] = 150, -150
    return GAME.model_copy(update={"driver": Linear(weights=weights.ravel()), "held_speed_mps": 4})


def test_a_held_key_builds_up_and_its_control_centres_itself():
    keys = KeySmoother(2, 0.02)
    held = np.array([keys.press([[1, 1], [-1, 0]]) for _ in range(110)])
    np.testing.assert_allclose(held[14], [[0.4, 0.15], [-0.4, 0]])
    np.testing.assert_array_equal(held[-1], [[1, 1], [-1, 0]])
    free = np.array([keys.press([0, 0]) for _ in range(60)])
    np.testing.assert_allclose(free[14], [[0.6, 0.7], [-0.6, 0]])
    assert (free[:, 0] >= 0).all()
    assert not free[-1].any()


def test_the_brake_lets_go_of_the_throttle_and_a_reset_is_for_some_cars():
    keys = KeySmoother(2, 0.5)
    keys.press([1, 1])
    np.testing.assert_allclose(keys.press([0, -1])[:, 1], -0.25)
    keys.reset([1])
    np.testing.assert_allclose(keys.controls[:, 1], [-0.25, 0])


def test_rows_fed_one_at_a_time_are_saved_in_the_logs_units():
    recorder = Recorder(GAME, TRACK, "a test")
    recorder.cut()
    recorder.add([*range(12), 2.5, 0.25], [-0.5, 0.75], 2.5)
    recorder.cut()
    recorder.add([*range(12), 1.5, 0], [1, -0.5], 1.5)
    recorder.cut()
    rows = recorder.save("log.csv").read_text().splitlines()
    assert rows[1] == "0,1,2,3,4,5,6,7,8,9,10,11,75,0,2.5,-0.25,-1.5"
    assert rows[2].endswith(",11,0,50,1.5,0,3")
    notes = read_notes(Path("log.csv"))
    assert (notes.rows, notes.stretches, notes.held_speed_mps) == (2, (0, 1), 2)
    assert notes.car == GAME.car
    np.testing.assert_allclose(notes.load_track().route.points, TRACK.route.points, atol=1e-3)


def test_the_teachers_log_is_like_the_articles(data, capsys):
    arguments = "record teacher --minutes 2.001 --nudges 6 --out log.csv --json"
    assert run(arguments.split()) == 0
    made, log, sample = json.loads(capsys.readouterr().out), table(), data / "azure_sample.csv"
    assert (made["rows"], len(log), made["mishaps"]) == (6003, 6003, {})
    assert log.dtype.names == table(sample).dtype.names
    assert -3 <= log["stering"].min() < -1.5 < 1.5 < log["stering"].max() <= 3
    assert 0 == log["AccLvl"].min() < 50 < log["AccLvl"].max() <= 100
    assert not (log["AccLvl"] * log["BreakLvl"]).any()
    assert all(0.5 < log[name].min() < log[name].max() < 150 for name in log.dtype.names[:12])
    # As in the article's rows, a car that is steered left slides right.
    assert np.corrcoef(log["stering"], log["righVel"])[0, 1] > 0.7
    stretches = np.split(log, read_notes(Path("log.csv")).stretches[1:])
    assert np.ptp([stretch["FrwdVel"][-1] for stretch in stretches]) > 1.5
    for stretch in stretches:
        assert not stretch["AccLvl"][:8].any()  # It has yet to react.
        assert np.abs(np.diff(stretch["stering"])).max() < 4 * 0.02 + 1e-6
        assert np.abs(np.diff(stretch["FrwdVel"])).max() < 0.3


def test_the_label_is_the_drivers_own_control_however_it_is_nudged():
    calm, nudged = (drive(wall_follower(), GAME, TRACK, 1, nudges=n).recorder for n in (0, 30))
    for values in (calm.values, nudged.values):
        own = 3 * np.clip((values[:, 5] - values[:, 2]) * 150 / 2000, -1, 1)
        np.testing.assert_allclose(values[:, -1], own, atol=1e-4)
    assert np.abs(calm.values[:, 10] - nudged.values[:, 10]).mean() > 0.05


def test_a_driver_is_logged_as_it_drives_in_the_engine():
    lc.record("generalist", "log.csv", minutes=0.1, seed=3)
    log, world = table(), lc.Simulation("parkland", driver="generalist", start="standing", seed=3)
    assert log.dtype.names == (*world.sensor_names, "steering", "pedal")
    expected = [world.readings[0], *(world.step()[0] for _ in log[1:])]
    np.testing.assert_allclose(np.array(log.tolist())[:, :-2], expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("driver", ["steady", "generalist"])
def test_a_driver_with_other_sensors_drives_a_recipes_car_on_a_generated_map(driver):
    made = lc.record(driver, "log.csv", minutes=1, recipe="imitation", track="random:3")
    assert (made.rows, made.mishaps, len(table().dtype.names)) == (3000, {}, 17)
    assert made.mean_speed_mps > 2
    assert read_notes(Path("log.csv")).car == GAME.car


def test_a_crash_begins_another_stretch_and_a_hopeless_guest_is_refused(caplog):
    blind = with_settings(wall_follower(), {"driver.weights": [0.25] + [0] * 29})
    made = lc.record(blind, "log.csv", minutes=0.5, track=TRACK)
    assert made.stretches == 3 + made.mishaps["crashed"] > 4
    assert "cut short" in caplog.text
    assert not table()["FrwdVel"][list(read_notes(Path("log.csv")).stretches)].any()
    with pytest.raises(lc.InputError, match="cannot drive the recipe's car"):
        lc.record(blind, "other.csv", minutes=0.5, recipe="imitation-formulas")
    assert not Path("other.csv").exists()


def test_a_seed_gives_the_same_log_and_nothing_is_replaced_unasked():
    def log(**options):
        lc.record("teacher", "log.csv", minutes=0.02, nudges=30, **options)
        return Path("log.csv").read_bytes()

    first = log()
    with pytest.raises(lc.InputError, match="--overwrite"):
        log(seed=2)
    assert Path("log.csv").read_bytes() == first == log(overwrite=True)
    assert log(seed=2, overwrite=True) != first
    Path("log.csv").unlink()
    with pytest.raises(lc.InputError, match=r"log\.lapcraft\.json already exists"):
        log()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"minutes": 0}, "minutes"),
        ({"minutes": float("nan")}, "minutes"),
        ({"minutes": 1e9}, "several logs"),
        ({"nudges": -1}, "nudges"),
        ({"seed": -1}, "seed"),
        ({"out": "log.json"}, "ends in .csv"),
        ({"driver": "taecher"}, "teacher"),
        ({"settings": {"columns.outputs.0.name": "=1+1"}}, "misread"),
    ],
)
def test_what_cannot_be_recorded_is_refused(changes, words):
    with pytest.raises(lc.InputError, match=words):
        lc.record(**{"driver": "teacher", "out": "log.csv", "minutes": 0.01} | changes)
    assert not list(Path().iterdir())


def test_a_driver_from_a_foreign_log_is_refused():
    columns = {
        "inputs": [{"name": "a", "means": "ray_0_m"}],
        "outputs": [{"name": "b", "means": "steering"}],
    }
    foreign = lc.Driver(car=None, columns=columns, driver={"kind": "linear"})
    with pytest.raises(lc.InputError, match="sensors are unknown"):
        lc.record(foreign, "log.csv", minutes=1, recipe="imitation")
