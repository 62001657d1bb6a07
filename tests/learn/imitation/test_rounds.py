"""Corrective rounds, and the faults of a plain copy: stalling at the start, and copying itself."""

import json
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.learn.imitation.dataset import make_dataset
from lapcraft.learn.imitation.models import fit
from lapcraft.learn.logs.read import read_log
from lapcraft.learn.logs.roles import choose
from lapcraft.model.drivers.driver import with_settings
from tests.learn.recording.test_record import GAME, TRACK, table, wall_follower


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def long_log(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "long.csv"
    return read_log(lc.record("teacher", path, minutes=10, seed=1002).log_path)


def test_the_pupil_drives_and_the_log_has_what_the_teacher_would_have_done():
    veering = with_settings(wall_follower(), {"driver.weights": [0.25] + [0] * 29})
    made = lc.record(wall_follower(), "log.csv", minutes=0.5, track=TRACK, pupil=veering)
    log = table()
    own = 3 * np.clip((log["distfl1"] - log["distfr1"]) * 150 / 2000, -1, 1)
    np.testing.assert_allclose(log["stering"], own, atol=1e-4)
    assert made.mishaps["crashed"] > 3
    assert log["stering"].mean() < 0 < log["righVel"].mean()  # It went left, and was told right.


def test_a_pupil_and_a_teacher_each_read_their_own_sensors():
    lc.record("steady", "alone.csv", minutes=0.1, recipe="imitation")
    lc.record("generalist", "log.csv", minutes=0.1, recipe="imitation", pupil="steady")
    for name in ("distfwrd", "distLeft", "FrwdVel"):
        np.testing.assert_allclose(table()[name], table("alone.csv")[name], rtol=1e-5)
    assert np.abs(table()["stering"] - table("alone.csv")["stering"]).max() > 0.1


def test_rounds_turn_a_pupil_that_crashes_into_one_that_laps(capsys):
    lc.record("teacher", "log.csv", minutes=0.1, seed=1001)
    line = "imitate log.csv --model trees --pedals --laps 1"

    def imitated(more):
        assert run([*line.split(), *more.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    plain, corrected = imitated("--out plain"), imitated("--rounds 3 --out corrected")
    assert (plain["rounds"], plain["models"][0]["race"]["laps_s"]) == ([], [])
    assert corrected["models"][0]["race"]["ended"] == "finished"
    assert [each["rows"] for each in corrected["rounds"]] == [3000] * 3
    assert corrected["rows"] == plain["rows"] + 9000
    assert corrected["rounds"][0]["mishaps"] > 0


def test_a_pupil_with_pedals_pulls_away_from_every_start(long_log):
    driver = fit("trees", make_dataset(long_log, choose(long_log, pedals=True))).driver
    cars = lc.Simulation(TRACK, driver=driver, cars=64, start="standing")
    for _ in range(100):
        cars.step()
    assert cars.velocities[:, 0].min() > 1


def test_a_pupil_that_was_never_nudged_drives_a_wider_road(long_log):
    roles = choose(long_log)
    assert "effect of steering" in roles.left_out["righVel"]
    driver = fit("trees", make_dataset(long_log, roles)).driver
    assert lc.race(driver, track="parkland", laps=1)[0].ended == "finished"


def test_a_gauge_of_turning_is_kept_if_the_driver_decided_by_it():
    log = read_log(lc.record("generalist", "log.csv", minutes=0.2).log_path)
    assert not {"yaw_rate_radps", "sideways_speed_mps"} & {*choose(log).left_out}


def test_the_stretches_of_several_logs_are_joined():
    lc.record("teacher", "one.csv", minutes=0.1)
    lc.record("teacher", "two.csv", minutes=0.5, pupil=wall_follower())
    assert read_log(["one.csv", "two.csv"]).stretches == (0, 300, 1050)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rounds": 1}, "driven by a driver. Name"),
        ({"teacher": "teacher", "rounds": 51}, "rounds"),
        ({"teacher": "teacher", "round_minutes": 0}, "round_minutes"),
        ({"teacher": "taecher"}, "teacher"),
        ({"teacher": GAME}, "does not keep the log's car"),
        ({"settings": {"pace": 0.5}}, "--teacher"),
    ],
)
def test_rounds_that_cannot_be_run_are_refused(options, words):
    lc.record(wall_follower(), "log.csv", minutes=0.1, track=TRACK)
    with pytest.raises(lc.InputError, match=words):
        lc.imitate("log.csv", model="linear", out="pupil", **options)
    assert not Path("pupil").exists()


def test_a_log_with_no_notes_cannot_be_corrected():
    lc.record("teacher", "log.csv", minutes=0.1).notes_path.unlink()
    with pytest.raises(lc.InputError, match="no notes"):
        lc.imitate("log.csv", model="linear", teacher="teacher")
