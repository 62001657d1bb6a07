"""Fitting models to logs whose rule is known."""

import sys

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.io.errors import InputError
from lapcraft.learn.imitation import network
from lapcraft.learn.imitation.dataset import make_dataset
from lapcraft.learn.imitation.holdout import split
from lapcraft.learn.imitation.holdout_errors import baseline_rmse, holdout_errors, importances
from lapcraft.learn.imitation.models import MODELS, fit, model_names
from lapcraft.learn.logs.log import Log
from lapcraft.learn.logs.notes import Notes
from lapcraft.learn.logs.roles import choose
from lapcraft.model.cars.presets import PRESETS
from lapcraft.model.drivers.driver import Driver
from lapcraft.sim.engine.answers import Answerer

ROWS = 1000
CAR = PRESETS["arcade"] | {
    "rays": [
        {"angles_deg": [40, -40], "range_m": 2000, "response": "sqrt"},
        {"angles_deg": [0], "range_m": 50, "response": "none"},
        {"angles_deg": [90, -90], "range_m": 40, "response": "proximity"},
    ],
    "gauges": [
        {"reads": "speed_mps", "full_scale": 10, "response": "centred"},
        {"reads": "sideways_speed_mps", "full_scale": 3},
    ],
}
SENSORS = {
    "slip": ("sideways_speed_mps", -1),
    "kph": ("speed_mps", 3.6),
    **{name: (f"ray_{n}_m", 100) for n, name in enumerate(["l", "r", "ahead", "ll", "rr"])},
}


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    monkeypatch.setattr(network, "_MOST_ROUNDS", 6)


def log_of(columns, **keys):
    return Log(tuple(columns), np.column_stack(list(columns.values())).astype(np.float32), **keys)


def noted_log(left_bias=0.0):
    """In centimetres and km/h, with its columns in another order than the car's sensors."""
    random = np.random.default_rng(1)
    cells = {name: random.uniform(100, 3000, ROWS) for name in SENSORS}
    cells |= {"slip": random.uniform(-1, 1, ROWS), "kph": random.uniform(0, 36, ROWS)}
    cells["wheel"] = 3 * np.tanh((cells["ll"] - cells["rr"]) / 3000 + left_bias)
    pedal = (cells["ahead"] - 1500) / 1500
    cells |= {"gas": 100 * pedal.clip(min=0), "stop": 100 * (-pedal).clip(min=0)}
    controls = {"wheel": ("steering", 3), "gas": ("throttle", 100), "stop": ("brake", 100)}
    columns = {
        key: [{"name": name, "means": m, "scale": scale} for name, (m, scale) in table.items()]
        for key, table in {"inputs": SENSORS, "outputs": controls}.items()
    }
    notes = Notes(
        driven_by="a rule", car=CAR, columns=columns, held_speed_mps=4, rows=ROWS, track={}
    )
    return log_of(cells, notes=notes)


def foreign_log():
    random = np.random.default_rng(2)
    left, right, far, tiny = random.uniform(0, 1, (4, ROWS))
    steering = 10 * (left - right) + 2 * (far - 0.5) + 4 * (tiny - 0.5)
    sensors = {"left": 20 * left, "right": 20 * right, "far": 5000 + far, "tiny": 1e-7 * tiny}
    return log_of(sensors | {"hum": random.uniform(0, 1, ROWS), "steering": steering})


def served(driver, log):
    """Steering and pedal for each row, going only by what the driver's file says."""
    driver = Driver.from_document(driver.to_document(), "the file")
    readings = {
        c.means: (log.values[:, log.names.index(c.name)].astype(float) - c.offset) / c.scale
        for c in driver.columns.inputs
    }
    answerer = Answerer(driver)
    return answerer.answer(np.column_stack([readings[name] for name in answerer.names]))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("make", [noted_log, foreign_log])
def test_a_driver_answers_as_the_library_predicts_and_beats_a_constant(model, make):
    log = make()
    dataset = make_dataset(log, choose(log, pedals=True))
    fitted = fit(model, dataset)
    predicted = fitted.predict(dataset.readings).clip(-1, 1)
    answers = served(fitted.driver, log)
    assert np.abs(answers[:, : predicted.shape[1]] - predicted).max() < 1e-5
    usual = baseline_rmse(dataset)
    assert all(
        error < 0.3 * usual[n] for n, error in holdout_errors(fitted.driver, dataset).rmse.items()
    )


def test_trees_give_a_lone_car_the_same_bits_as_one_among_many():
    log = noted_log()
    dataset = make_dataset(log, choose(log, pedals=True))
    answerer, rows = Answerer(fit("trees", dataset).driver), dataset.readings[:64]
    alone = np.vstack([answerer.answer(row[None]) for row in rows])
    assert np.array_equal(alone, answerer.answer(rows))


def test_the_models_have_the_articles_sizes():
    log = foreign_log()
    dataset = make_dataset(log, choose(log))
    trees = fit("trees", dataset).driver.driver.trees
    assert len(trees) == 100
    assert max(len(tree.leaves) for tree in trees) == 20
    assert fit("network", dataset).driver.driver.hidden == (100,)


def test_errors_are_in_the_logs_units_on_rows_that_were_not_learnt():
    log = noted_log()
    spared = make_dataset(log, choose(log)).split
    log.values[spared.held_rows, log.names.index("wheel")] += 0.5
    dataset = make_dataset(log, choose(log))
    driver, wheel = fit("linear", dataset).driver, log.values[:, log.names.index("wheel")]
    misses = (3 * served(driver, log)[:, 0] - wheel)[spared.held_rows]
    assert misses.mean() == pytest.approx(-0.5, abs=0.02)
    assert holdout_errors(driver, dataset).rmse == {
        "wheel": pytest.approx(np.sqrt(np.mean(misses**2)))
    }
    misses = wheel[spared.learnt].mean() - wheel[spared.held_rows]
    assert baseline_rmse(dataset) == {"wheel": pytest.approx(np.sqrt(np.mean(misses**2)), 1e-5)}


def test_importance_follows_the_rule():
    log = foreign_log()
    dataset = make_dataset(log, choose(log))
    shares = importances(fit("linear", dataset).driver, dataset)
    squares = {"left": 100, "right": 100, "far": 4, "tiny": 16, "hum": 0}
    assert shares == pytest.approx({name: x / 220 for name, x in squares.items()}, abs=0.06)


@pytest.mark.parametrize("rows", [50, 73, 1000, 270_000])
def test_whole_stretches_are_held_out(rows):
    spared = split(rows, (0,), seed=3)
    assert not {*spared.learnt} & {*spared.held_rows}
    assert len(spared.held_rows) == pytest.approx(0.18 * rows, rel=0.35)
    assert (np.diff(spared.held_rows) > 1).sum() < 20
    assert 0 < spared.watched.sum() < 0.2 * rows
    if rows >= 1000:
        assert not {*spared.learnt} & {*(spared.held_rows + 5), *(spared.held_rows - 5)}


def test_whole_files_are_held_out_if_there_are_several():
    spared = split(6000, range(0, 6000, 1000), seed=1)
    assert [(part.start % 1000, len(part)) for part in spared.held_out] == [(0, 1000)]
    assert not split(6000, (0, 10, 20, 30, 40), seed=1).by_file


@pytest.mark.parametrize("model", MODELS)
def test_a_seed_gives_the_same_driver_on_any_threads(model, monkeypatch):
    monkeypatch.setattr("lapcraft.learn.imitation.trees.TREES", 2)  # Threads crawl on busy cores.
    log = foreign_log()
    first, again, other = (
        fit(model, make_dataset(log, choose(log), seed=seed), threads).driver
        for seed, threads in ((2**40, 1), (2**40, 2), (2, 1))
    )
    assert first == again != other


def test_a_mirror_cancels_a_lean_to_one_side():
    log = noted_log(left_bias=0.3)
    plain, mirrored = (
        served(fit("linear", make_dataset(log, choose(log), mirror=mirror)).driver, log)[:, 0]
        for mirror in (False, True)
    )
    assert plain.mean() > 0.2
    assert abs(mirrored.mean()) < 0.03
    assert np.corrcoef(plain, mirrored)[0, 1] > 0.99


@pytest.mark.parametrize("told", ["left=right,-hum", "1-2, -5"])
def test_a_foreign_log_is_mirrored_as_told(told):
    log = foreign_log()
    examples = make_dataset(log, choose(log), mirror=told).examples()
    (rows, images), (steering, opposite) = map(np.split, examples[1:3], (2, 2))
    assert np.array_equal(images, rows[:, [1, 0, 2, 3, 4]] * [1, 1, 1, 1, -1])
    assert np.array_equal(opposite, -steering)


def test_columns_that_swap_keep_the_same_units_however_far_from_0():
    left, right, slip = np.random.default_rng(3).uniform(0, 1, (3, ROWS))
    sensors = {"left": 900 + left, "right": 900 + 2 * right, "slip": 1e-6 * slip}
    log = log_of(sensors | {"steering": left - 2 * right + slip})
    dataset = make_dataset(log, choose(log), mirror="left=right,-slip")
    answers = served(fit("linear", dataset).driver, log)[:, 0] * dataset.columns.outputs[0].scale
    assert np.abs(answers - log.values[:, 3]).max() < 1e-3


def test_the_car_feeds_a_driver_only_what_it_learnt_from():
    log = noted_log()
    driver = fit("linear", make_dataset(log, choose(log, "kph,rr,ahead,ll"))).driver
    assert driver.car.input_names == ("ray_2_m", "ray_3_m", "ray_4_m", "speed_mps")
    assert driver.held_speed_mps == 4
    assert np.abs(3 * served(driver, log)[:, 0] - log.values[:, 7]).mean() < 0.1


def test_a_driver_steers_in_the_engine_as_it_was_fitted(tmp_path):
    log = noted_log()
    dataset = make_dataset(log, choose(log))
    for model in ("trees", "linear"):
        fitted = fit(model, dataset)
        lc.race(fitted.driver, track="oval", laps=1, trace=tmp_path / "trace.csv")
        trace = np.genfromtxt(tmp_path / "trace.csv", delimiter=",", names=True)[:-1]
        names = [n if "ray" in n else f"gauge_{n}" for n in fitted.driver.car.input_names]
        readings = np.column_stack([trace[name] for name in names])
        predicted = fitted.predict(readings.astype(np.float32))[:, 0].clip(-1, 1)
        assert np.percentile(np.abs(predicted - trace["steering"]), 95) < 1e-3


@pytest.mark.parametrize(
    ("make", "chosen", "asked", "words"),
    [
        (noted_log, {}, {"speed_mps": 0}, "above 0"),
        (noted_log, {}, {"speed_mps": float("nan")}, "above 0"),
        (noted_log, {"pedals": True}, {"speed_mps": 3}, "gas and stop"),
        (noted_log, {"inputs": "ll,ahead"}, {"mirror": True}, "no twin"),
        (foreign_log, {}, {"speed_mps": 3}, "what car"),
        (foreign_log, {}, {"mirror": True}, "--mirror-columns"),
        (foreign_log, {}, {"mirror": "left"}, "one column"),
        (foreign_log, {}, {"mirror": "left=left"}, "twice"),
        (foreign_log, {}, {"mirror": "left=steering"}, "no input"),
        (foreign_log, {}, {"mirror": "1=2-3"}, "1 columns with 2"),
    ],
)
def test_what_cannot_be_done_is_refused(make, chosen, asked, words):
    log = make()
    with pytest.raises(InputError, match=words):
        make_dataset(log, choose(log, **chosen), **asked)


def test_models_are_named_loosely():
    assert model_names(["Linear, trees", "linear"]) == ["linear", "trees"]
    with pytest.raises(InputError, match='Did you mean "trees"'):
        model_names("tree")


def test_a_missing_library_gives_the_line_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    monkeypatch.delitem(sys.modules, "lapcraft.learn.imitation.trees", raising=False)
    log = foreign_log()
    with pytest.raises(InputError, match=r"\[imitate\] extra.*\n.*pip install"):
        fit("trees", make_dataset(log, choose(log)))


def test_ctrl_c_is_not_swallowed_by_the_library(monkeypatch):
    def pressed(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(network.MLPRegressor, "_backprop", pressed)
    log = foreign_log()
    with pytest.raises(KeyboardInterrupt):
        fit("network", make_dataset(log, choose(log)))


def test_a_negative_ray_in_a_log_is_learnt_as_a_miss():
    def readings(miss_cm):
        log = noted_log()
        log.values[::3, log.names.index("ll")] = miss_cm
        return make_dataset(log, choose(log)).readings

    np.testing.assert_array_equal(readings(-1), readings(4000))
