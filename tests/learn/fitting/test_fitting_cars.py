"""Fits find hidden figures, and their files train, race and export."""

import json
import shlex
import tomllib

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.cli.main import run
from lapcraft.io.errors import InputError
from lapcraft.learn.fitting.fit import fit_car
from lapcraft.learn.fitting.options import FitOptions
from lapcraft.learn.fitting.performance import performance_of
from lapcraft.learn.fitting.standstill import standstill_figures
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.cars.load import build_car, car_table
from tests.learn.fitting.games import keys_drive, our_drive, tutorial_drive, written
from tests.model.tracks.pictures.painting import BLACK, CIRCUIT, paint
from tests.sim.engine import rigs


def fitted(tmp_path, rows, **options):
    return fit_car(written(tmp_path / "log.csv", rows), FitOptions(scale=1, axes="x,y", **options))


def figures(car, names):
    return {name: getattr(car, name) for name in names}


def test_a_bicycle_with_hidden_figures(tmp_path):
    hidden = {"friction": 0.95, "drive_mps2": 6.5, "brake_mps2": 8, "delay_s": 0.06}
    hidden |= {"lock_deg": 24, "front_axle_m": 1.2, "rear_axle_m": 1.6, "top_speed_mps": 25}
    fit = fitted(tmp_path, our_drive(rigs.make_car("gt", **hidden)))
    assert [each.car.model for each in fit.candidates] == ["bicycle", "arcade"]
    assert figures(fit.best.car, hidden) == pytest.approx(hidden, rel=0.03)
    assert fit.best.drift.ninth_decile_m < 0.05 < fit.candidates[1].drift.median_m
    assert "top speed" not in fit.never_exercised


def test_uneven_rows_late_controls_and_a_pose_at_the_tail(tmp_path):
    hidden = {"drive_mps2": 15, "sideways_friction_per_s": 5, "drag_per_m": 0.01}
    rows = our_drive(rigs.make_car("arcade", **hidden))
    rows[:, 1:3] -= 1.5 * np.column_stack([np.cos(rows[:, 3]), np.sin(rows[:, 3])])
    rows[1:, 4:] = rows[:-1, 4:].copy()
    fit = fitted(tmp_path, rows[np.random.default_rng(1).random(len(rows)) < 0.7], model="arcade")
    car = fit.best.car
    assert figures(car, hidden) == pytest.approx(hidden, rel=0.06)
    assert (car.game.origin_x_m, car.game.origin_y_m) == pytest.approx((-1.5, 0), abs=0.08)
    assert car.delay_s == 0


@pytest.mark.parametrize("logged_as_keys", [True, False])
def test_keys_rolling_friction_and_a_least_speed(tmp_path, logged_as_keys):
    rows = keys_drive()
    if logged_as_keys:
        rows[:, 4:] = np.sign(rows[:, 4:]) * (np.abs(rows[:, 4:]) > 0.45)
    car = fitted(tmp_path, rows, model="arcade").best.car
    hidden = {"rolling_mps2": 6, "drive_mps2": 15, "least_speed_mps": 1.5, "top_speed_mps": 20}
    assert figures(car, hidden) == pytest.approx(hidden, rel=0.08)
    assert car.controls == "three_way"


def test_a_games_bicycle_gets_the_further_figures(tmp_path):
    hidden = {"lock_fade_per_mps": 0.08, "drive_fade_per_mps": 0.05, "drive_mps2": 9}
    car = fitted(tmp_path, our_drive(rigs.make_car("gt", **hidden)), model="bicycle").best.car
    assert figures(car, hidden) == pytest.approx(hidden, rel=0.1)
    assert (car.controls, car.wheelspin) == ("continuous", 0)


def test_turning_that_grows_with_speed(tmp_path):
    hidden = {"turning_degps2": 600, "full_turn_speed_mps": 12}
    fit = fitted(tmp_path, our_drive(rigs.make_car("arcade", **hidden)), model="arcade")
    assert figures(fit.best.car, hidden) == pytest.approx(hidden, rel=0.06)


def test_hard_braking_is_not_taken_for_grip(tmp_path):
    hidden = {"brake_mps2": 30, "grip_mps2": 12, "sideways_friction_per_s": 5}
    fit = fitted(tmp_path, our_drive(rigs.make_car("arcade", **hidden)), model="arcade")
    assert figures(fit.best.car, hidden) == pytest.approx(hidden, rel=0.06)


def test_a_tutorials_car_in_whole_pixels(tmp_path):
    rows = tutorial_drive()
    rows[:, 1:3] = (rows[:, 1:3] * 20).round() / 20
    fit = fitted(tmp_path, rows)
    car = fit.best.car
    assert (car.model, car.step_s) == ("arcade", pytest.approx(1 / 60))
    assert (car.game.origin_x_m, car.delay_s) == (0, 0)
    assert fit.best.drift.share < 0.015
    assert performance_of(car).top_speed_mps == pytest.approx(25, rel=0.04)  # 20 = .5v + .012v²
    assert car.curvature_radpm(15) == pytest.approx(np.sin(0.26) / 3, rel=0.03)


def test_held_out_stretches_have_no_say_but_are_reported(tmp_path):
    rows = our_drive(rigs.make_car("arcade"), 40)
    honest = fitted(tmp_path, rows, model="arcade").best
    into = rows[:, 0] % 16
    rows[(into > 8.5) & (into < 11.5), 5] = 0
    misled = fitted(tmp_path, rows, model="arcade").best
    assert misled.car.drive_mps2 == pytest.approx(honest.car.drive_mps2, rel=1e-3)
    assert misled.drift.median_m > 1 > 20 * honest.drift.median_m


def test_it_says_what_was_never_exercised(tmp_path):
    times = np.arange(0, 40, 0.02)
    gently = np.column_stack([0.3 * np.sin(times) ** 2, 0.4 + 0.3 * np.sin(0.7 * times) ** 2])
    rows = our_drive(rigs.make_car("arcade"), controls=gently)
    lacking = fitted(tmp_path, rows, model="arcade").never_exercised
    expected = {"top speed", "full throttle", "braking", "coasting", "reversing", "right turns"}
    assert lacking.keys() == expected | {"full steering", "the limit of grip"}


@pytest.mark.parametrize("kind", ["trace", "record"])
def test_our_own_logs(tmp_path, kind):
    log, true = tmp_path / "log.csv", lc.load_driver("generalist").car
    if kind == "trace":
        lc.race("generalist", track="parkland", laps=1, trace=log)
    else:
        assert run(["record", "generalist", "--minutes", "1", "--out", str(log)]) == 0
    car = fit_car(log, FitOptions(model="bicycle")).best.car
    names = "friction", "drive_mps2"
    assert figures(car, names) == pytest.approx(figures(true, names), rel=0.05)


def test_the_command_writes_a_car_to_train(tmp_path, capsys):
    rows = tutorial_drive(30) * [1, 20, -20, -1, -1, 1]
    log, out = written(tmp_path / "log.csv", rows), tmp_path / 'a "car" $x$.toml'
    command = ["car", "fit", str(log), "--out", str(out), "--scale", "0.05", "--model", "arcade"]
    assert run([*command, "--length-m", "3.5", "--width-m", "1.8", "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert out.with_suffix(".fit.png").read_bytes().startswith(b"\x89PNG")
    recipe = load_job(car=out).recipe
    car = recipe.car
    assert (car.length_m, car.width_m, car.drive_mps2) == (3.5, 1.8, said["car"]["drive_mps2"])
    assert (car.game.scale, car.game.axes, car.game.steering) == (0.05, "x,-y", "right")
    assert {"car.drive_mps2", "car.turn_degpm"} <= {r.name for r in recipe.randomised_figures()}
    assert lc.train(car=out, generations=1, threads=1).driver.car == car
    assert run(command) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert run([*command, "--overwrite"]) == 0
    advice = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert advice[3:] == [
        "--car",
        str(out),
        "--track",
        "TRACK",
        "--scale",
        "0.05",
        "--axes",
        "x,-y",
    ]
    assert load_job(advice[2], car=out).recipe.trials.margin == 0.2 > recipe.trials.margin


def test_a_spread_is_a_randomised_range():
    def scores(car, **settings):
        problem = lc.Problem(car={"preset": "gt", **car}, threads=1, settings=settings)
        return problem.evaluate(np.random.default_rng(1).normal(size=(4, problem.size))).tolist()

    spread = {"spread": [{"name": "drive_mps2", "share": 0.5}]}
    ranges = [{"name": "car.drive_mps2", "low": 0.5, "high": 1.5, "relative": True}]
    assert scores(spread) == scores({}, randomised=ranges) != scores({})
    assert scores(spread, **{"car.spread": []}) == scores({})
    with pytest.raises(InputError, match='no figure "frction"'):
        scores({"spread": [{"name": "frction", "share": 0.1}]})


def test_show_measures_a_car_and_prints_a_file_of_it(tmp_path, capsys):
    path = tmp_path / "kart.toml"
    path.write_text('preset = "arcade"\nlinear_friction_per_s = 0\ndrag_per_m = 0.03\n')
    assert run(["car", "show", str(path), "--json"]) == 0
    can = json.loads(capsys.readouterr().out)["performance"]
    assert can["top_speed_mps"] == pytest.approx((12 / 0.03) ** 0.5, rel=1e-3)
    assert can["to_half_speed_s"] == pytest.approx(20 / 12 * np.arctanh(0.5), abs=0.03)
    assert can["stopping_m"] == pytest.approx(np.log(1 + 12 / 20) / 0.06, rel=0.02)
    assert run(["car", "show", str(path)]) == 0
    text = capsys.readouterr().out
    assert tomllib.loads(text)["drive_mps2"] == 12
    (copy := tmp_path / "copy.toml").write_text(text)
    assert build_car(car_table(copy), None, copy) == build_car(car_table(path), None, path)


def test_a_track_at_another_scale_than_its_car_is_pointed_out(tmp_path, caplog):
    ring = np.exp(1j * np.linspace(0, 2 * np.pi, 60))
    walls = {"inner": 800 * ring, "outer": 1000 * ring, "route": 900 * ring}
    points = {
        name: np.column_stack([each.real, each.imag]).tolist() for name, each in walls.items()
    }
    (track := tmp_path / "walls.json").write_text(json.dumps(points))
    car = {"preset": "arcade", "game": {"scale": 0.05, "axes": "x,-y"}}
    load_job(tracks=track, car=car, track_options={"scale": 0.05})
    assert "was fitted at" not in caplog.text
    load_job(tracks=track, car=car, track_options={"scale": 0.08})
    assert "pass --scale 0.05 --axes x,-y" in caplog.text
    paint([(CIRCUIT.buffer(30), BLACK)]).save(tmp_path / "painted.png")
    for options, warned in (({}, True), ({"scale": 0.2}, True), ({"scale": 0.05}, False)):
        caplog.clear()
        load_job(tracks=tmp_path / "painted.png", car=car, track_options=options)
        assert ("painted was read at" in caplog.text) == warned
    # Pixels are not the units of a game in metres, and read as metres they would dwarf the car.
    caplog.clear()
    car = {"preset": "arcade", "game": {"scale": 1.0}}
    load_job(tracks=tmp_path / "painted.png", car=car, track_options={"scale": 0.1})
    assert "was fitted at" not in caplog.text
    load_job(tracks=track, car=car, track_options={"scale": 0.1})
    assert "fit the car again with --scale 0.1" in caplog.text


@pytest.mark.parametrize(("reverse_mps", "figures"), [(0, {"reverse_speed_mps": 0}), (0.3, {})])
def test_slow_reversing_in_whole_pixels_is_not_taken_for_no_reverse(reverse_mps, figures):
    times = np.arange(1200) / 60
    pedal = np.where(times < 10, 1.0, -1.0)
    places = np.round(np.cumsum(np.where(pedal > 0, 30, -reverse_mps)) / 60, 1) + 0j
    assert standstill_figures(times, places, 0 * times, pedal, times < 0) == figures
