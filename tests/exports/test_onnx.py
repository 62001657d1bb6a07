"""ONNX models, run in onnxruntime against the engine, and held to what Sentis runs."""

import sys
from functools import cache

import numpy as np
import onnx
import pytest

import lapcraft as lc
from lapcraft.exports.onnx.graph import OPERATORS
from lapcraft.exports.onnx.model import onnx_model
from lapcraft.io.errors import InputError
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import Driver, with_settings
from tests.exports.drivers import built_in, of_kind
from tests.exports.models import SENTIS, Running, model_errors
from tests.exports.recordings import ENDLESS, record


@cache
def generalist():
    """It has no memory, so tests can share it."""
    return Running(built_in("generalist"))


DRIVERS = {
    "network": lambda: built_in("generalist"),
    "deep": lambda: of_kind(kind="network", hidden=[5, 3], activation="relu", shared_biases=True),
    "sigmoid": lambda: of_kind(kind="network", activation="sigmoid", output="linear"),
    "linear": lambda: of_kind(kind="linear", split=True),
    "trees": lambda: of_kind(kind="trees", biases=[0.05, 0.3]),
    "braitenberg": lambda: built_in("vehicle"),
    "follow-the-gap": lambda: built_in("follow-the-gap"),
    "paced": lambda: built_in("generalist", pace=0.6),
    "paced trees": lambda: with_settings(of_kind(kind="trees"), {"pace": 0.8}),
    "paced by keys": lambda: built_in("generalist", pace=0.7, **{"car.controls": "three_way"}),
    "held speed": lambda: built_in("generalist", held_speed_mps=9, decision_steps=1),
}


@pytest.mark.parametrize("name", DRIVERS)
def test_a_model_decides_as_the_engine_does(name):
    track = lc.load_track("boxes" if name == "braitenberg" else "parkland")
    recording = record(DRIVERS[name](), track, runs=16, decisions=100)
    assert recording.controls.std(axis=(0, 1)).max() > 0.01
    assert model_errors(recording).max() < 1e-4


def test_its_form_is_what_sentis_imports():
    model = generalist().model
    assert (model.ir_version, [(x.domain, x.version) for x in model.opset_import]) == (
        8,
        [("", 15)],
    )
    for (tensor,), name, width in (
        (model.graph.input, "readings", 16),
        (model.graph.output, "controls", 2),
    ):
        batch, columns = tensor.type.tensor_type.shape.dim
        assert (tensor.name, batch.dim_param, columns.dim_value) == (name, "batch", width)
        assert tensor.type.tensor_type.elem_type == onnx.TensorProto.FLOAT
    assert set(OPERATORS.values()) <= SENTIS


def test_a_wider_network_has_no_more_nodes():
    narrow, wide = (Running(of_kind(kind="network", hidden=[n, n])).model for n in (3, 40))
    assert len(narrow.graph.node) == len(wide.graph.node) < 80


@pytest.mark.parametrize(("axes", "sign"), [("x,y", 1), ("x,-y", -1), ("x,z", -1), ("x,-z", 1)])
def test_a_games_units_and_signs_are_built_in(axes, sign):
    driver, game = built_in("generalist"), Game(scale=0.05, axes=axes, steering="right")
    plain, theirs = generalist(), Running(driver, game)
    names = plain.wiring["readings"]
    factors = [{"sideways_speed": 20 * sign, "turn_rate": sign}.get(name, 20) for name in names]
    readings = np.random.default_rng(1).uniform(
        0, [1 if n in names[-2:] else 30 for n in names], (99, 16)
    )
    assert theirs(readings * factors) == pytest.approx(plain(readings) * [-1, 1], abs=1e-4)
    assert theirs.wiring["ray_ranges"][0] == pytest.approx(20 * plain.wiring["ray_ranges"][0])


def test_a_missed_ray_reads_its_range_and_a_lost_speed_reads_zero():
    model = generalist()
    rows = np.full((6, 16), 9.0)
    rows[:, 3] = [model.wiring["ray_ranges"][3], np.inf, np.nan, -1, 1e9, 9]
    rows[:, -1] = [0, np.inf, np.nan, -np.inf, 0, 0]
    first, *missed, hit = model(rows)
    assert np.array(missed) == pytest.approx(np.tile(first, (4, 1)), abs=1e-6)
    assert np.abs(hit - first).max() > 1e-3


def test_a_foreign_logs_driver_takes_its_columns_and_splits_where_its_trees_do():
    tree = {"sensors": [1], "thresholds": [-0.1], "left": [-1], "right": [-2]}
    columns = {
        "inputs": [{"name": f'"{n}" */', "means": f"ray_{n}_m"} for n in range(2)],
        "outputs": [
            {"name": "wheel", "means": "steering", "scale": 30, "offset": 1},
            {"name": "gas", "means": "throttle"},
            {"name": "stop", "means": "brake"},
        ],
    }
    trees = [tree | {"control": "pedal", "leaves": [-0.25, 0.5]}]
    kind = {"kind": "trees", "biases": [0.5, 0], "trees": trees}
    model = Running(Driver.model_validate({"car": None, "columns": columns, "driver": kind}))
    below = np.float32(-0.1)  # The nearest float32 is the lower one.
    controls = model([[0, below], [0, np.nextafter(below, 1)], [0, 500]])
    assert controls.tolist() == [[16, 0, 0.25], [16, 0.5, 0], [16, 0.5, 0]]
    assert model.wiring["readings"] == ['"0" */', '"1" */']


def test_a_threshold_is_rounded_down():
    tree = {"sensors": [0], "thresholds": [0.1], "left": [-1], "right": [-2], "leaves": [-1, 1]}
    document = lc.load_driver("vehicle").to_document()
    model = Running(
        Driver.from_document(document | {"driver": {"kind": "trees", "trees": [tree]}}, "")
    )
    above = np.float32(0.1)
    assert model([[above] * 5, [np.nextafter(above, 0)] * 5])[:, 0].tolist() == [1, -1]


def share_that_get_away(recovery):
    driver = built_in("generalist", recovery=recovery, **ENDLESS)
    model, bare = Running(driver), with_settings(driver, {"recovery": False})
    simulation = lc.Simulation(lc.load_track("oval"), 16, driver=bare, start="standing", threads=1)
    period_s = model.wiring["period_s"]
    for _ in range(round(12 / period_s)):
        simulation.step(np.tile([1.0, 0.15], (16, 1)))
    for _ in range(round(15 / period_s)):
        simulation.step(model(model.columns(simulation.readings, simulation.velocities)))
    assert ("does not recover" in model.model.doc_string) != recovery
    return (simulation.velocities[:, 0] > 5).mean()


def test_recovery_frees_cars_that_were_driven_into_a_wall():
    assert share_that_get_away(recovery=False) < share_that_get_away(recovery=True) == 1


def test_latency_is_said():
    assert "0.2 s late" in Running(built_in("generalist", latency_s=0.2)).model.doc_string


def test_a_waypoint_driver_is_told_which_targets_take_it():
    with pytest.raises(
        InputError, match=r"waypoint driver cannot.*gdscript, csharp, js, .* or html"
    ):
        onnx_model(lc.load_driver("steady"))


def test_without_onnx_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(InputError, match=r"\[onnx\] extra.*\n.*pip install"):
        onnx_model(lc.load_driver("vehicle"))
