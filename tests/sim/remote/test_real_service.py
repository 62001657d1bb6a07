"""The remote driver against the real server."""

import json
import re

import httpx
import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.drivers.waypoint import Waypoint
from lapcraft.model.tracks import native
from tests.sim.remote.rink import AZURE, CAR, COLUMNS, PATIENT, RINK, circler, traced

KEY = "sesame-7f3a"
STATE = ("x_m", "y_m", "heading_rad", "speed_mps", "steering", "pedal", "answers")


def assert_same_drive(one, other, names=STATE):
    assert len(one) == len(other) > 50
    for name in names:
        np.testing.assert_allclose(one[name][:-1], other[name][:-1], atol=2e-3, err_msg=name)


def test_a_lap_is_driven_in_real_time_and_the_articles_pattern_leaves_a_number(
    serve, monkeypatch, tmp_path, capsys
):
    url = serve(circler(columns=COLUMNS), KEY)
    monkeypatch.setenv("LAPCRAFT_API_KEY", KEY)
    track, replay, trace = tmp_path / "rink.json", tmp_path / "race.html", tmp_path / "race.csv"
    track.write_text(json.dumps(native.to_document(RINK)))
    flags = [
        "--track",
        track,
        "--laps",
        1,
        "--patience-s",
        20,
        "--replay",
        replay,
        "--trace",
        trace,
    ]
    assert run(["race", f"{url}{AZURE}&code=hush", *map(str, flags), "--json"]) == 0
    out, err = capsys.readouterr()

    (result,) = json.loads(out)["results"]
    latency = result["latency"]
    assert (result["ended"], len(result["laps_s"])) == ("finished", 1)
    assert 0 < latency["p50_s"] <= latency["p99_s"]
    assert np.genfromtxt(trace, delimiter=",", names=True)["answers"][-1] == latency["answers"] > 0
    assert "the car that it describes" in err
    assert not re.search(f"{KEY}|hush", out + err + replay.read_text() + trace.read_text())

    table = {"ColumnNames": ["left cm", "right cm"], "Values": [["150", "55"]]}
    asked = {"Inputs": {"input1": table}, "GlobalParameters": {}}
    reply = httpx.post(url + AZURE, json=asked, headers={"authorization": f"Bearer {KEY}"}).text
    number = re.sub(r'"\].*', "", re.sub(r'.*Values.*\["', "", reply))
    assert float(number) == pytest.approx(-3 * (0.45 + 0.2 * 1.5 / 2 - 0.2 * 0.5 / 2), abs=1e-5)


@pytest.mark.parametrize(
    ("route", "changes", "steps"),
    [
        ("", {}, 1),
        ("/predict", {"held_speed_mps": 0, "columns": COLUMNS}, 4),
        (AZURE, {"columns": COLUMNS, "decision_steps": 5}, 3),
        (AZURE, {"held_speed_mps": 0, "car": CAR | {"delay_s": 0.04}}, 2),
        (AZURE + "&format=swagger", {"held_speed_mps": 0, "columns": COLUMNS}, 7),
    ],
)
def test_simulated_latency_is_the_same_experiment(serve, lockstep, tmp_path, route, changes, steps):
    driver, lockstep.steps = circler(**changes), steps
    (real,), driven = traced(serve(driver) + route, tmp_path, **PATIENT)
    (model,), simulated = traced(driver, tmp_path, settings={"latency_s": 0.02 * steps - 0.01})
    assert real.ended == model.ended == "finished"
    assert real.laps_s == pytest.approx(model.laps_s, abs=1e-3)
    assert_same_drive(driven, simulated)
    assert (real.latency.answers, model.latency) == ((len(driven) - 2) // steps, None)


@pytest.mark.parametrize("route", ["", AZURE])
def test_a_driver_that_remembers_gets_its_pose_and_its_own_memory(serve, lockstep, tmp_path, route):
    driver = circler(driver=Waypoint(), held_speed_mps=0, pace=0.9)
    url = serve(driver, track=RINK) + route
    simulated = traced(driver, tmp_path, settings={"latency_s": 0.01})[1]
    assert_same_drive(traced(url, tmp_path, **PATIENT)[1], simulated)


@pytest.mark.parametrize("ghosts", [False, True])
def test_it_shares_a_race_with_ordinary_drivers(serve, lockstep, tmp_path, ghosts):
    slow, quick, lockstep.steps = circler(held_speed_mps=1), circler(), 3
    real, driven = traced([slow, serve(quick)], tmp_path, ghosts=ghosts, **PATIENT)
    model, simulated = traced(
        [slow, quick], tmp_path, ghosts=ghosts, settings={"2.latency_s": 0.05}
    )
    assert [(r.ended, r.place, r.contacts) for r in real] == [
        (r.ended, r.place, r.contacts) for r in model
    ]
    assert (driven["x_m"][0] == driven["x_m"][1]) == ghosts, "solid cars start from a grid"
    for car in (0, 1):
        assert_same_drive(driven[driven["car"] == car], simulated[simulated["car"] == car])
    unrecorded = lc.race([slow, serve(quick)], track=RINK, laps=1, ghosts=ghosts, **PATIENT)
    assert [r.laps_s for r in unrecorded] == [r.laps_s for r in real]


def foreign(name):
    columns = {
        "inputs": [{"name": name, "means": "ray_0_m"}],
        "outputs": [{"name": "stering", "means": "steering", "scale": 1.5}],
    }
    weights = [0.0, 0.01, 0, 0]
    return lc.Driver(car=None, columns=columns, driver={"kind": "linear", "weights": weights})


def test_a_foreign_logs_model_gets_the_articles_car_track_and_units(
    serve, lockstep, tmp_path, caplog
):
    caplog.set_level("INFO", "lapcraft")
    settings = {"rules.time_limit_s": 0.5}
    _, trace = traced(
        serve(foreign("distLeft")), tmp_path, track=None, settings=settings, **PATIENT
    )
    assert "Track: sketch" in caplog.text
    assert "the imitation recipe's, held at 5 m/s" in caplog.text
    assert load_job("imitation").recipe.columns.inputs[11].name == "distLeft"
    wanted = 0.01 * trace["ray_11_m"][:-2] * 1.5 / 3
    np.testing.assert_allclose(trace["steering"][1:-1], wanted, rtol=1e-4)

    with pytest.raises(lc.InputError, match=r'takes "lidar", which is no column.*--recipe'):
        lc.race(serve(foreign("lidar")), track=RINK)


@pytest.mark.parametrize("route", ["", AZURE])
def test_a_missing_or_wrong_key_is_named_and_not_quoted(serve, monkeypatch, route):
    url = serve(circler(), KEY) + route
    with pytest.raises(lc.InputError, match=r"needs a key \(401\). Set LAPCRAFT_API_KEY"):
        lc.race(url, track=RINK)
    monkeypatch.setenv("LAPCRAFT_API_KEY", "guess")
    with pytest.raises(lc.InputError, match=r"refused the key \(401\). Check LAPCRAFT_API_KEY.$"):
        lc.race(url, track=RINK)


def test_settings_may_change_the_car_but_not_the_service(serve, lockstep):
    url = serve(circler())
    for key, value in (("pace", 0.5), ("latency_s", 0.1), ("driver.weights", [1] * 6)):
        with pytest.raises(lc.InputError, match="is up to the service"):
            lc.race(url, track=RINK, settings={key: value})
    (usual,), (quicker,) = (
        lc.race(url, track=RINK, laps=1, settings={"held_speed_mps": mps}, **PATIENT)
        for mps in (3, 3.8)
    )
    assert quicker.time_s < 0.9 * usual.time_s


def test_a_function_is_asked_at_each_of_its_decisions_beside_a_service(serve):
    asked = []

    def parked(inputs):
        asked.append(inputs.shape)
        return np.zeros((1, 2))

    drivers = [serve(circler()), lc.Policy(parked, car="gt", decision_steps=5)]
    settings = {"rules.time_limit_s": 0.4}
    served, ours = lc.race(drivers, track="oval", settings=settings, patience_s=20)
    assert (served.ended, ours.ended, ours.latency) == ("timeout", "timeout", None)
    assert asked == [(1, 16)] * 4
