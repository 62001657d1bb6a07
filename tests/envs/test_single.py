"""`Lapcraft/Race-v0`: Gymnasium's contract, the options, and the ways of getting at it."""

import copy
import os
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import lapcraft as lc
from lapcraft.envs.task import OPTIONS
from tests.envs.rigs import CAR, RACE, RING, circling, column, episode, make, make_vec, on_ring
from tests.learn.samples import DOCS

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "options",
    [
        {"track": "hangar", "car": None},
        {"actions": "discrete", "observations": "readings", "start": "moving"},
        {"track": "arena-1", "car": "rc", "start": "standing", "reward": lambda *_: 1},
    ],
)
def test_gymnasiums_checker_has_nothing_to_say(options):
    check_env(make(**options).unwrapped)


def test_of_ackermann_actions_it_says_only_that_they_are_not_scaled():
    with pytest.warns(UserWarning, match="symmetric and normalized space") as said:
        check_env(make(actions="ackermann").unwrapped)
    assert len(said) == 1


@pytest.mark.parametrize("rays", [5, 29, 45])
def test_observations_are_the_distances_to_the_walls_and_the_speed(rays):
    angles = np.linspace(-90, -10, rays)
    fan = {"angles_deg": angles.tolist(), "range_m": 50, "response": "proximity"}
    car = CAR | {"rays": [fan], "gauges": [{"reads": "speed_mps", "full_scale": 4}]}
    outwards_m = -30 * np.sin(np.radians(angles))
    expected_m = np.sqrt(outwards_m**2 + 36**2 - 30**2) - outwards_m
    start = {"pose": on_ring(1.0), "speed_mps": 10}
    for kind, expected in ("readings", [*expected_m, 10]), ("inputs", [*1 - expected_m / 50, 2.5]):
        env = make(car=car, observations=kind)
        observation, info = env.reset(options=start)
        np.testing.assert_allclose(observation, expected, rtol=0.01)
        assert observation in env.observation_space
        np.testing.assert_allclose(info["pose"], start["pose"], atol=1e-5)


def test_discrete_actions_are_the_nine_pairs_in_order():
    discrete, continuous = make(actions="discrete"), make()
    pairs = [(0, 0), (1, 0), (-1, 0), (0, 1), (1, 1), (-1, 1), (0, -1), (1, -1), (-1, -1)]
    for number, pair in enumerate(pairs):
        expected = episode(continuous, pair, 3, speed_mps=5)
        assert data_equivalence(episode(discrete, number, 3, speed_mps=5), expected, exact=True)


def test_a_step_lasts_for_its_decision_steps():
    (long,), short = episode(make(decision_steps=4), [0.1, 1], 1), episode(make(), [0.1, 1], 4)
    assert data_equivalence(long[4], short[-1][4], exact=True)
    assert long[1] == pytest.approx(sum(step[1] for step in short))


def test_the_reward_is_the_change_in_the_terms_that_are_named():
    steps = episode(make(), circling(10), 20, speed_mps=10)
    gained_m = np.diff(column(steps, "progress_m"), prepend=0)
    np.testing.assert_allclose([step[1] for step in steps], gained_m)
    weights = {"distance": 0.5, "crash": -20}
    for env in make(reward=weights), make(rules={"score": weights}):
        steps = episode(env, [0, 1])
        assert sum(step[1] for step in steps) == pytest.approx(steps[-1][4]["progress_m"] / 2 - 20)
        assert steps[-1][1] == pytest.approx(-20)
        assert env.step([0, 1])[1:3] == (0, True)


def test_one_reward_function_serves_one_car_and_a_batch():
    def reward(before, action, after):
        gain = after["velocity"][..., 0] - before["velocity"][..., 0]
        return gain + action[..., 1] + after["observation"][..., 0]

    env, envs = make(reward=reward), make_vec(3, reward=reward)
    env.reset()[1]["velocity"][:] = 99  # What the user does with `info` is no matter.
    envs.reset()
    observation, earned, _, _, info = env.step(np.array([0, 0.5]))
    assert earned == pytest.approx(info["velocity"][0] + 0.5 + observation[0])
    np.testing.assert_allclose(envs.step(np.tile([0, 0.5], (3, 1)))[1], earned)


def test_a_copy_drives_on_from_where_it_was_made_and_alone():
    env = make().unwrapped
    episode(env, [0.1, 1], 5)
    twin = copy.deepcopy(env)
    ahead = [twin.step([0.2, 1]) for _ in range(3)]
    assert data_equivalence([env.step([0.2, 1]) for _ in range(3)], ahead, exact=True)


def test_a_refused_action_changes_nothing():
    env, twin = make(), make()
    env.reset(seed=1), twin.reset(seed=1)
    for action in [1, np.nan], [1], 1, [1, 1, 1], "left", None:
        with pytest.raises(lc.InputError):
            env.unwrapped.step(action)
    assert data_equivalence(env.step([7, 7]), twin.step([1, 1]), exact=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: make(trak="oval"), '"track"'),
        (lambda: make(actions="discreet"), '"discrete"'),
        (lambda: make(observations="pixels"), "inputs, readings"),
        (lambda: make(rules={"lap": 3}), '"rules.laps"'),
        (lambda: make(rules=3), "expected a dict"),
        (lambda: make(reward={"distanse": 1}), "distance"),
        (lambda: make(reward="distance"), "a function, or weights"),
        (lambda: episode(make(reward=lambda *_: None), [0, 1]), "returned None"),
        (lambda: episode(make(actions="discrete"), -1), "0 to 8"),
        (lambda: episode(make(actions="discrete"), 1.5), "0 to 8"),
        (lambda: make().reset(options={"poses": [0, 0, 0]}), '"pose"'),
        (lambda: make().reset(options={"pose": [0, 0]}), "shape"),
        (lambda: make_vec(0), "num_envs: got 0"),
        (lambda: make_vec(2, autoreset_mode="same"), '"SameStep"'),
        (lambda: make_vec(2).step([0, 1]), r"expected \(2, 2\)"),
        (lambda: make_vec(2).reset(seed=[1, 2, 3]), "a list of 2"),
        (lambda: make_vec(2).reset(seed=[1, -2]), "seed: got"),
        (lambda: make(track=[]), "number of tracks"),
        (lambda: make(track_options={"revers": True}), '"reverse"'),
        (lambda: make(track_options="reverse"), "expected a dict"),
        (lambda: make().reset(options={"track": 1}), "track: got 1"),
        (lambda: make_vec(2).reset(options={"reset_mask": [0, 1]}), "2 booleans"),
    ],
)
def test_a_wrong_argument_is_named(call, message):
    with pytest.raises(lc.InputError, match=message):
        call()


@pytest.mark.parametrize(
    "imports",
    [
        "import sys, lapcraft; assert 'numpy' not in sys.modules; import gymnasium",
        "import gymnasium, lapcraft",
    ],
)
def test_importing_in_either_order_registers_it(imports, tmp_path):
    script = f"{imports}; assert gymnasium.spec('{RACE}').vector_entry_point"
    undisplayed = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    subprocess.run(
        [sys.executable, "-W", "error", "-c", script], cwd=tmp_path, env=undisplayed, check=True
    )


def test_an_old_gymnasium_is_imported_undisturbed(tmp_path):
    (tmp_path / "gymnasium.py").write_text("registry = {}\ndef register(id, entry_point): ...")
    script = "import lapcraft, gymnasium; assert gymnasium.registry == {}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_it_is_made_by_its_modules_name_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert gymnasium.make(f"lapcraft:{RACE}", track=RING).reset()[1]["ended"] == "driving"


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(lc.InputError, match=r"\[gym\] extra.*\n.*pip install"):
        lc.make_vec(2)


def test_the_manual_has_every_option_and_key():
    manual = (DOCS / "python.md").read_text()
    for name in (*OPTIONS, *make().reset()[1]):
        assert f"`{name}`" in manual
