"""Functions and ONNX models in races."""

import sys

import gymnasium
import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper

import lapcraft as lc
from lapcraft.exports.onnx.model import onnx_model
from lapcraft.model.cars.game import Game
from tests.sim.controllers.policies import (
    BIAS,
    CAR,
    GEMM,
    QUICK,
    TRACK,
    WEIGHTS,
    centre,
    linear,
    model,
    saved,
)

NOISY = CAR | {"rays": [CAR["rays"][0] | {"noise": 0.01}], "delay_s": 0.04}


def race(drivers, settings=QUICK, **more):
    return lc.race(drivers, **{"track": TRACK, "laps": 1, "settings": settings} | more)


@pytest.mark.parametrize("more", [{}, {"held_speed_mps": 12, "recovery": True}])
def test_a_function_races_as_the_same_sums_do_in_the_engine(more, tmp_path):
    paths = tmp_path / "ours.csv", tmp_path / "theirs.csv"
    (ours,) = race(linear(NOISY), QUICK | more, trace=paths[0])
    (theirs,) = race(centre, QUICK | more, car=NOISY, trace=paths[1])
    assert (theirs.driver, theirs.ended) == ("centre", "finished")
    assert theirs.laps_s == pytest.approx(ours.laps_s, abs=1e-3)
    assert race(centre, QUICK | more, car=NOISY) == [theirs]
    one, other = (np.loadtxt(path, delimiter=",", skiprows=1) for path in paths)
    np.testing.assert_allclose(other, one, atol=0.01)


def test_solid_cars_are_one_batch_and_meet_as_ours_do(tmp_path):
    shapes = []

    def counted(inputs):
        shapes.append(inputs.shape)
        return centre(inputs)

    settings, paths = QUICK | {"2.decision_steps": 3}, (tmp_path / "a.csv", tmp_path / "b.csv")
    ours = race([linear()] * 3, settings, trace=paths[0])
    theirs = race([counted, linear(), counted], settings, car=CAR, trace=paths[1])
    assert set(shapes) == {(2, 3)}
    assert [each.driver for each in theirs] == ["counted #1", "driver 2", "counted #3"]
    assert [each.time_s for each in theirs] == pytest.approx([r.time_s for r in ours], abs=0.02)
    assert len({path.read_text().partition("\n")[0] for path in paths}) == 1


def test_recovery_backs_a_function_off_a_wall():
    settings = QUICK | {"rules.walls": "bounce", "rules.bounce.friction": 10, "car.lock_deg": 30}
    settings |= {"rules.time_limit_s": 30}
    blind = lc.Policy(lambda inputs: np.tile([0.3, 0.3], (len(inputs), 1)), car=CAR)
    stuck, helped = (race(blind, settings | {"recovery": on})[0] for on in (False, True))
    assert stuck.ended in ("stalled", "wrong_way")
    assert helped.distance_m > stuck.distance_m + 5


def bang_bang(inputs):
    turn = inputs[:, 1] - inputs[:, 0]
    return 3 * (inputs[:, 2] < 0.6) + (turn > 0.05) + 2 * (turn < -0.05)


def in_metres(readings):
    return centre(readings / np.float32([50, 50, 16]))


@pytest.mark.parametrize(
    ("function", "actions", "observations"),
    [(bang_bang, "discrete", "inputs"), (in_metres, "continuous", "readings")],
)
def test_a_policy_laps_as_it_did_in_the_environment(function, actions, observations):
    options = {"car": CAR, "observations": observations, "decision_steps": 5}
    env = gymnasium.make("Lapcraft/Race-v0", track=TRACK, actions=actions, **options)
    seen, info = env.reset(seed=1)
    while info["ended"] == "driving":
        seen, *_, info = env.step(function(seen[None])[0])
    (result,) = race(lc.Policy(function, **options), {})
    assert result.ended == info["ended"] == "finished"
    assert result.distance_m == info["progress_m"]
    assert result.time_s == pytest.approx(info["time_s"], abs=0.02)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x: x, r"at 0.00 s: gave float32 of shape \(1, 3\). Expected .* \(1, 2\) steering"),
        (lambda x: None, "gave None"),
        (lambda x: (x[:, 0], x[:, 1]), r"gave \(array"),
        (lambda x: [[0, 1], [2]], "Expected an array"),
        (lambda x: [["left", "go"]], "Expected an array"),
        (lambda x: np.array([9]), "the action 9. Expected 0 to 8"),
        (lambda x: np.where(x[:, 2:] > 0.1, np.nan, [[0, 1]]), r"at 0.[1-9]0 s: gave NaN"),
        (lambda x: x[5], r"raised IndexError in test_policies.py, line \d+: .* given \(1, 3\)"),
    ],
)
def test_a_faulty_function_gets_a_plain_message(function, words):
    with pytest.raises(lc.InputError, match=f"^function.*{words}"):
        race(function, car=CAR)


def test_a_wheel_angle_and_a_speed_are_held(tmp_path):
    policy = lc.Policy(lambda x: np.array([[0.002, 6.0]]), car=CAR, actions="ackermann")
    race(policy, QUICK | {"rules.time_limit_s": 3}, trace=tmp_path / "trace.csv")
    last = np.genfromtxt(tmp_path / "trace.csv", delimiter=",", names=True)[-1]
    assert (last["speed_mps"], last["steering"]) == pytest.approx((6, 0.002 / 0.5), rel=0.01)
    with pytest.raises(lc.InputError, match="wheel angles and speeds"):
        race(lc.Policy(bang_bang, car=CAR, actions="ackermann"))


def test_settings_that_would_do_nothing_are_refused():
    with pytest.raises(lc.InputError, match='"pace" is up to the policy'):
        race(centre, {"pace": 0.5}, car=CAR)
    with pytest.raises(lc.InputError, match="--car is for a function"):
        race(lc.load_driver("steady"), car="gt")
    with pytest.raises(lc.InputError, match="Only race and evaluate"):
        lc.Simulation(TRACK, driver="policy.onnx")


def test_a_model_races_in_any_usual_shape(tmp_path):
    wanted = race(centre, car=CAR)[0].time_s
    flat = [helper.make_node("MatMul", ["obs", "w"], ["x"]), helper.make_node("Add", "xb", ["out"])]
    for proto in (model(), model(shape=(1, 3)), model(flat, shape=(3,))):
        path = saved(proto, tmp_path / "policy.onnx")
        assert race(path, car=CAR)[0].time_s == pytest.approx(wanted, abs=1e-3)
    with pytest.raises(
        lc.InputError, match="takes 3 numbers for each car, but the gt car gives 16"
    ):
        race(path)


def test_scores_choose_a_discrete_action(tmp_path):
    steer, push = np.tile([0, 1, -1], 3), np.repeat([0, 1, -1], 3)
    scores = {
        "w": np.float32([-steer, steer, -push]),
        "b": np.float32(0.6 * push - 0.05 * abs(steer) - 9 * (push < 0)),
    }
    path = saved(model(**scores), tmp_path / "q.onnx")
    assert race(path, car=CAR)[0].time_s == pytest.approx(race(bang_bang, car=CAR)[0].time_s, 0.01)


def test_our_own_export_needs_nothing_said_whatever_its_game(tmp_path):
    gauges = [*CAR["gauges"], {"reads": "waypoint_bearing_rad"}]
    driver = linear(pace=0.8, **QUICK).to_document()
    driver["car"]["gauges"], driver["driver"]["weights"] = (
        gauges,
        [0, -1, 1, 0, 0.1, 1, 0, 0, -1, 0],
    )
    driver = lc.Driver.from_document(driver, "driver")
    game = Game(
        scale=0.05, axes="x,-y", steering="right", pedal="back", origin_x_m=-1, origin_y_m=0.5
    )
    path = tmp_path / "driver.onnx"
    path.write_bytes(onnx_model(driver, game).data)
    (ours,), (theirs,) = (
        race(each, {}, trace=tmp_path / f"{n}.csv") for n, each in enumerate((driver, path))
    )
    assert theirs.ended == ours.ended == "finished"
    one, other = (np.loadtxt(tmp_path / f"{n}.csv", delimiter=",", skiprows=1) for n in (0, 1))
    np.testing.assert_allclose(other[:-1], one[:-1], atol=0.01)
    with pytest.raises(lc.InputError, match="sensors are not those"):
        race(path, {"car.rays.0.angles_deg": [0], "driver.weights": []})


def elsewhere(name):
    tensor = numpy_helper.from_array(WEIGHTS, name)
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="weights.bin")
    return tensor


def test_a_model_may_not_use_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights.bin").write_bytes(WEIGHTS.tobytes())
    at_the_top = model()
    at_the_top.graph.initializer[0].CopyFrom(elsewhere("w"))
    constant = helper.make_node("Constant", [], ["v"], value=elsewhere("v"))
    branch = helper.make_graph([constant], "branch", [], [helper.make_empty_tensor_value_info("v")])
    choice = helper.make_node("If", ["yes"], ["u"], then_branch=branch, else_branch=branch)
    in_a_branch = model(
        [choice, helper.make_node("Gemm", ["obs", "u", "b"], ["out"])], yes=np.array(True)
    )
    for proto in (at_the_top, in_a_branch):
        with pytest.raises(lc.InputError, match="keeps weights in another file"):
            lc.Policy(saved(proto, tmp_path / "policy.onnx"))


@pytest.mark.parametrize(
    ("proto", "words"),
    [
        (model([helper.make_node("Gelu", ["obs"], ["out"], domain="com.microsoft")]), "standard"),
        (model([helper.make_node("Loop", ["obs"], ["out"])]), "might never end"),
        (model([helper.make_node("Nothing", ["obs"], ["out"])]), "cannot load it"),
        (
            model([helper.make_node("Relu", ["obs"], ["out"])], shape=(1, 3, 9, 9)),
            "expected floats",
        ),
        (model([GEMM], shape=(64, 3)), "for one car or any number"),
        (model(b=BIAS * np.nan), "gave NaN"),
        (TensorProto(name="no model"), "not an ONNX model"),
    ],
)
def test_an_unusable_model_gets_a_plain_message(proto, words, tmp_path, capfd):
    with pytest.raises(lc.InputError, match=f"policy.onnx.*{words}"):
        race(saved(proto, tmp_path / "policy.onnx"), car=CAR)
    assert "onnxruntime" not in capfd.readouterr().err


def test_a_damaged_name_is_refused(tmp_path):
    path = tmp_path / "policy.onnx"
    path.write_bytes(model().SerializeToString().replace(b"cars", b"car\xfd"))
    with pytest.raises(lc.InputError, match="not an ONNX model"):
        lc.Policy(path)


def test_a_missing_runtime_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(lc.InputError, match=r"\[onnx\] extra.*\n.*pip install"):
        lc.Policy(saved(model(), tmp_path / "policy.onnx"))
