"""Races, their traces, and driver files."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import pytest

import lapcraft as lc
from tests.learn.samples import contents, lapper, train


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def race(drivers=None, **changes):
    return lc.race(drivers or lapper().driver, **{"track": lapper().track, **changes})


def test_the_trace_has_every_step_of_the_race_in_the_tracks_frame():
    (result,) = race(laps=2, trace="out/trace.csv")
    assert result == race(laps=2)[0]
    trace = np.genfromtxt("out/trace.csv", delimiter=",", names=True)
    assert ",".join(trace.dtype.names).startswith(
        "time_s,car,x_m,y_m,heading_rad,speed_mps,steering,pedal,ray_0_m,"
    )
    step_s = lapper().driver.car.step_s
    assert np.diff(trace["time_s"]) == pytest.approx(step_s)
    assert 0 <= trace["time_s"][-1] - sum(result.laps_s) <= step_s
    start = [trace[name][0] for name in ("x_m", "y_m", "heading_rad")]
    assert start == pytest.approx(lapper().track.starts[0], abs=1e-4)
    moved_m = np.hypot(np.diff(trace["x_m"]), np.diff(trace["y_m"]))
    assert moved_m.sum() == pytest.approx(trace["speed_mps"].sum() * step_s, rel=0.03)
    assert trace["gauge_speed_mps"] == pytest.approx(trace["speed_mps"])


def test_ghosts_drive_as_they_do_alone_and_share_one_trace():
    other = train(generations=1, settings={"car.rays.0.angles_deg": [-30, 30], "car.step_s": 0.05})
    drivers = [lapper().driver, other.driver]
    results = race(drivers, ghosts=True, laps=1, trace="t.csv", replay="r.html")
    for driver, result in zip(drivers, results, strict=True):
        (alone,) = race(driver, laps=1)
        assert (result.laps_s, result.distance_m) == (alone.laps_s, alone.distance_m)
        assert result.driver in Path("r.html").read_text()
    with Path("t.csv").open() as file:
        rows = list(csv.DictReader(file))
    times = [float(row["time_s"]) for row in rows]
    assert times == sorted(times)
    assert {(row["car"], row["ray_6_m"] == "") for row in rows} == {("0", False), ("1", True)}


def test_the_seed_chooses_the_noise():
    noisy = {"car.rays.0.noise": 0.002}
    one, again, other = (race(seed=seed, settings=noisy) for seed in (1, 1, 2))
    assert one == again != other


def test_settings_change_the_race():
    assert race(settings={"rules.time_limit_s": 1})[0].ended == "timeout"
    assert race(settings={"car.drive_mps2": 0})[0].ended == "stalled"
    assert race(laps=1, settings={"rules.laps": 2}) == race(laps=2)


def test_a_car_that_is_wider_than_the_road_crashes_and_says_why(caplog):
    (result,) = race(settings={"car.width_m": 3})
    assert (result.ended, result.contacts, result.laps_s) == ("crashed", 1, ())
    assert "too wide" in caplog.text


def test_a_run_folder_remembers_its_track_wherever_it_is_moved():
    run = train(track=lc.load_track("hangar", reverse=True), out="run")
    Path("run").rename("moved")
    expected = race(run.driver, track=run.track)[0].distance_m
    assert lc.race("moved")[0].distance_m == lc.race("moved/driver.json")[0].distance_m == expected
    with pytest.raises(lc.InputError, match="--track"):
        lc.race(run.driver)


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"trace": "run/driver.json"}, r"ends in \.csv"),
        ({"trace": "a.csv", "replay": "a.csv"}, r"ends in \.html"),
        ({"trace": "run/history.csv"}, "part of that run"),
        ({"trace": "a.csv", "replay": "run/report.html"}, "part of that run"),
        ({"trace": "./line.csv", "track": "line.csv"}, "is being read"),
        ({"trace": "a.csv", "replay": "line.csv/a.html"}, "cannot be written"),
        ({"trace": "folder.csv"}, "is a folder"),
        ({"trace": "x" * 300 + ".csv"}, "cannot be a file.s name"),
    ],
)
def test_a_bad_output_is_refused_before_the_race(outputs, message, monkeypatch):
    train(generations=1, out="run")
    Path("line.csv").write_text("0,0\n50,0\n100,0\n")
    Path("folder.csv").mkdir()
    before = contents(".")
    monkeypatch.setattr("lapcraft.learn.racing.race.Race", None)
    with pytest.raises(lc.InputError, match=message):
        lc.race("run", **outputs)
    assert contents(".") == before


def test_a_recording_that_is_too_large_is_refused_and_never_cut_short(monkeypatch):
    whole = race(laps=1, trace="whole.csv")
    rows = len(Path("whole.csv").read_text().splitlines()) - 1
    monkeypatch.setattr("lapcraft.learn.racing.race.trace_width", lambda _: 1)
    monkeypatch.setattr("lapcraft.learn.racing.race.MAX_TRACE_NUMBERS", rows)
    assert race(laps=1, trace="fits.csv") == whole
    monkeypatch.setattr("lapcraft.learn.racing.race.MAX_TRACE_NUMBERS", rows - 1)
    for laps in (1, 1000):
        with pytest.raises(lc.InputError, match="fewer laps"):
            race(laps=laps, replay="over.html")


@pytest.mark.parametrize("change", [{"laps": 0}, {"laps": 2.5}, {"seed": -1}, {"seed": "1"}])
def test_a_count_must_be_a_whole_number_in_range(change):
    with pytest.raises(lc.InputError, match=f"{next(iter(change))}: got"):
        race(**change)


def test_a_driver_file_survives_other_tools():
    """Godot writes every number with a point, and PowerShell writes UTF-16."""
    document = json.loads(json.dumps(lapper().driver.to_document()), parse_int=float)
    text = json.dumps(document, indent=2, sort_keys=True)
    Path("d.json").write_text(text, encoding="utf-16", newline="\r\n")
    assert lc.load_driver("d.json") == lapper().driver


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda text: "", "empty"),
        (lambda text: text[:200], r"line \d+, column \d+"),
        (lambda text: "[]", 'not a "lapcraft-driver"'),
        (lambda text: text.replace("lapcraft-driver", "lapcraft-track"), "its format is"),
        (lambda text: text.replace('"version": 1', '"version": 9'), "Upgrade"),
        (lambda text: text.replace('"version": 1', '"version": NaN'), "whole number"),
        (lambda text: text.replace('"weights": [', '"weights": [1,'), "layers need"),
        (lambda text: text.replace('"weights": [', '"weights": [NaN,'), r"weights\.0: got nan"),
        (lambda text: text.replace('"weights": [', '"weights": [true,'), "true or false"),
        (lambda text: re.sub('"mass_kg": [^,]+,', "", text), r"car\.mass_kg: missing"),
    ],
)
def test_a_damaged_driver_file_is_named_with_its_fault(harm, message):
    lapper().driver.save("d.json")
    Path("d.json").write_text(harm(Path("d.json").read_text()))
    with pytest.raises(lc.InputError, match=rf"^d\.json.*{message}"):
        lc.load_driver("d.json")
