"""The exported class as a game meets it, and the command that writes it."""

import json

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run as command
from lapcraft.exports.source import source_of
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import with_settings
from lapcraft.sim.engine.answers import MOTION, Answerer
from tests.exports.runners import TARGETS, run

GODOT = Game(scale=0.0625, axes="x,-y", steering="right", pedal="back", origin_x_m=-1.0)


def linear(**car):
    """Every reading matters to it."""
    base = lc.load_driver("generalist").to_document()
    base |= {"car": base["car"] | car, "driver": {"kind": "linear"}, "pace": 1}
    driver = lc.Driver.from_document(base, "test")
    weights = np.random.default_rng(1).normal(0, 0.2, len(driver.driver.weights))
    return with_settings(driver, {"driver.weights": weights.tolist()})


@pytest.mark.parametrize("target", TARGETS)
def test_it_takes_the_games_units_and_a_miss_is_the_range(target):
    rays = [{"angles_deg": [-60, -30, 0, 30, 60], "range_m": 40, "count": 4, "x_m": 1}]
    reads = "speed_mps", "sideways_speed_mps", "yaw_rate_radps", "waypoint_bearing_rad"
    driver = linear(rays=rays, gauges=[{"reads": each, "full_scale": 9} for each in reads])
    misses = 640.0, 1e9, -1.0, np.inf, np.nan
    calls = [("decide", [160.0, miss, 80.0, 320.0], 64.0, 16.0, 0.5, 0.25) for miss in misses]
    calls += [("decide", [160.0, 640.0, 80.0, 320.0], np.nan, np.inf, np.nan, np.nan)]
    tables = [("RAY_ANGLES",), ("RAY_RANGES",), ("RAY_AHEAD",)] * (target == "gdscript")
    results = run(target, source_of(driver, target, GODOT, recovery=False), calls + tables)
    # It turns right about a point 1 m behind its middle, which so moves right faster.
    meant = [[10, 40, 5, 20, 40, 4, -1.5, -0.5, -0.25], [10, 40, 5, 20, 40, 0, 0, 0, 0]]
    expected = -Answerer(driver).answer(np.array(meant, np.float32))[[0] * 5 + [1]]
    assert np.abs(expected).max() < 1
    np.testing.assert_allclose(results[:6], expected, atol=1e-5)
    if tables:
        wanted = np.radians([60, 20, -20, -60]), [640] * 4, [32] * 4
        np.testing.assert_allclose(results[6:], wanted, atol=1e-6)


@pytest.mark.parametrize("target", TARGETS)
def test_the_wrong_number_of_distances_is_reported(target):
    source, calls = source_of(linear(), target), [("decide", [1.0], 0.0, 0.0, 0.0)]
    if target == "gdscript":
        assert run(target, source, calls)[0].tolist() == [0, 0]
        return
    with pytest.raises(AssertionError, match="one distance for each"):
        run(target, source, calls)


@pytest.mark.parametrize("target", TARGETS)
def test_a_foreign_logs_driver_keeps_its_columns(target):
    inputs = [
        {"name": 'b"\n*/', "means": "ray_1_m", "scale": 2, "offset": 1},
        {"name": "a", "means": "ray_0_m"},
    ]
    outputs = [
        {"name": "stop", "means": "brake"},
        {"name": "wheel", "means": "steering", "scale": -25, "offset": 5},
    ]
    kind = {"kind": "linear", "weights": [-0.1, 0.2, -0.3, -0.15, -0.25, -0.05]}
    columns = {"inputs": inputs, "outputs": outputs}
    driver = lc.Driver.model_validate({"car": None, "columns": columns, "driver": kind})
    steering, pedal = Answerer(driver).answer(np.array([[1.5, 0.5]], np.float32))[0]
    results = run(target, source_of(driver, target), [("reset",), ("decide", [4.0, 0.5])])
    assert results[1] == pytest.approx([-pedal, 5 - 25 * steering], abs=1e-5)


def test_a_fitted_car_gives_the_units_and_a_flag_changes_them(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    linear(game=GODOT.model_dump()).save("fitted.json")
    assert command(["export", "fitted.json", "--to", "js", "--steering", "left", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"to": "js", "files": ["driver.mjs"]}
    text = (tmp_path / "driver.mjs").read_text(encoding="utf-8")
    assert "METRES_PER_UNIT = 0.0625" in text
    assert "positive turns left" in text
    with pytest.raises(lc.InputError, match="--overwrite"):
        lc.export("fitted.json", "js")
    assert lc.export("fitted.json", "csharp", name="Rival")[0].name == "Rival.cs"
    assert "class Easy " in lc.export("fitted.json", "csharp", "Easy.cs")[0].read_text("utf-8")


def test_a_decision_that_is_too_wide_for_lua_is_refused():
    driver = linear(gauges=[{"reads": "road_geometry", "distances_m": list(range(1, 46))}])
    with pytest.raises(lc.InputError, match="needs 188 arguments, and Lua has room for 150"):
        source_of(driver, "lua")


def test_a_page_races_on_the_runs_own_track(tmp_path):
    lc.train(track="oval", generations=1, threads=1, out=tmp_path / "run")
    [page] = lc.export(tmp_path / "run", "html", tmp_path / "own.html")
    [named] = lc.export(tmp_path / "run", "html", tmp_path / "named.html", track="oval")
    assert page.read_bytes() == named.read_bytes()


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--to cobol", "gdscript"),
        ("--to gdscript --out rival.cs", ".gd"),
        ("--to js --scale 0", "scale"),
        ("--to js --axes y,x", "x,-y"),
        ("--to js --track oval", "--track"),
        ("--to js --reverse", "--track"),
        ("--to csharp --name a;b", "--name"),
        ("--to csharp --name Decide", "--name"),
        ("--to html --steering right", "--steering"),
    ],
)
def test_bad_flags_are_refused(flags, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert command(["export", "generalist", *flags.split()]) == 2
    assert said in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("car", "settings"),
    [
        ({"controls": "three_way"}, {"pace": 0.6}),
        ({"gauges": [{"reads": "feeler_ratio"}]}, {"held_speed_mps": 12}),
        ({"rays": []}, {}),
    ],
)
def test_unusual_cars_decide_as_in_the_engine(car, settings):
    driver = with_settings(linear(**car), settings)
    answerer, calls, expected = Answerer(driver), [], []
    memory, rays = answerer.new_memory(), driver.car.sensor_names[: driver.car.ray_count]
    for row in np.random.default_rng(1).uniform(2, 20, (30, len(rays) + 1)).astype(np.float32):
        speeds = row[-1], 0.25, 0.125
        given = dict(zip((*rays, *MOTION), (*row[:-1], *speeds), strict=True))
        calls.append(("decide", row[:-1], *speeds))
        expected.append(answerer.answer(np.array([[given[n] for n in answerer.names]]), memory)[0])
    results = run("js", source_of(driver, "js", recovery=False), calls)
    np.testing.assert_allclose(results, expected, atol=1e-5)
