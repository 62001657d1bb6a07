"""A race behind PettingZoo's parallel interface."""

import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test
from pettingzoo.test.state_test import test_parallel_env as check_state
from pettingzoo.utils import parallel_to_aec

import lapcraft as lc

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    path = tmp_path_factory.mktemp("tracks") / "straight.csv"
    rows = "".join(f"{x},0,8,8\n" for x in range(0, 151, 5))
    path.write_text("x_m,y_m,w_tr_right_m,w_tr_left_m\n" + rows)
    return lc.load_track(path)


def drive(env, pedals):
    """Each agent's return, and its last `info` and flags."""
    returns, last = dict.fromkeys(env.agents, 0.0), {}
    while env.agents:
        actions = {agent: [0, pedals[int(agent[4:])]] for agent in env.agents}
        _, rewards, terminated, truncated, infos = env.step(actions)
        assert rewards.keys() == actions.keys()
        for agent in actions:
            returns[agent] += rewards[agent]
            last[agent] = infos[agent] | {"flags": (terminated[agent], truncated[agent])}
    return returns, last


@pytest.mark.parametrize("actions", ["continuous", "discrete"])
def test_pettingzoos_checkers_pass_with_no_warnings(actions):
    def make():
        return lc.parallel_env(3, track="oval", actions=actions, start="moving", decision_steps=5)

    parallel_api_test(make(), num_cycles=200)
    parallel_seed_test(make, num_cycles=20)
    check_state(make())
    api_test(parallel_to_aec(make()), num_cycles=20)


def test_a_car_sees_the_one_ahead_and_pushes_it(straight):
    car = {"preset": "gt", "rays": [{"angles_deg": [0], "range_m": 50}]}
    env = lc.parallel_env(2, track=straight, car=car, observations="readings", decision_steps=5)
    seen, _ = env.reset(options={"pose": [[20, 0, 0], [35, 0, 0]]})
    assert seen["car_0"][0] == pytest.approx(15 - env.simulation.car.length_m / 2, abs=0.01)
    assert seen["car_1"][0] == 50
    for _ in range(30):
        *_, infos = env.step({"car_0": [0, 1], "car_1": [0, 0]})
    assert infos["car_0"]["contacts"] and infos["car_1"]["contacts"]
    assert infos["car_1"]["pose"][0] > max(36, infos["car_0"]["pose"][0])
    assert env.state().reshape(2, 8)[1, :3] == pytest.approx(infos["car_1"]["pose"], abs=1e-4)


def test_agents_leave_one_by_one_with_their_own_endings_and_rewards(straight):
    rules = {"time_limit_s": 12, "stall_s": 0}
    env = lc.parallel_env(3, track=straight, rules=rules, decision_steps=5)
    env.reset(options={"pose": [[10, -4, 0], [10, 0, 0], [10, 4, 0.5]]})
    returns, last = drive(env, [0.05, 1, 1])
    assert [each["ended"] for each in last.values()] == ["timeout", "finished", "crashed"]
    assert [each["flags"] for each in last.values()] == [(0, 1), (1, 0), (1, 0)]
    assert returns["car_0"] == pytest.approx(last["car_0"]["pose"][0] - 10, abs=0.05)
    assert env.step({}) == ({},) * 5
    assert list(env.reset()[0]) == env.agents == env.possible_agents


@pytest.mark.parametrize("pedals", [(0.5, 1, 0.7), (1, 0.7, 0.5), (0.7, 0.5, 1)])
def test_only_the_first_to_finish_wins(straight, pedals):
    env = lc.parallel_env(3, track=straight, reward={"win": 10, "passed": 1}, decision_steps=5)
    env.reset(options={"pose": [[10, -4, 0], [10, 0, 0], [10, 4, 0]]})
    returns, last = drive(env, pedals)
    assert [each["place"] for each in last.values()] == [{1: 1, 0.7: 2, 0.5: 3}[p] for p in pedals]
    assert list(returns.values()) == [{1: 12, 0.7: 1, 0.5: 0}[pedal] for pedal in pedals]


@pytest.mark.parametrize(
    ("actions", "said"),
    [
        ({"car_0": [0, 1]}, '"car_1" has none'),
        ({"car_0": [0, 1], "car_1": [0, 1], "car_2": [0, 1]}, 'no "car_2"'),
        ({"car_0": [0, 1], "car_1": 1}, "shape"),
        ({"car_0": [0, 1], "car_1": [0, np.nan]}, "NaN"),
        ({"car_0": [0, 1], "car_1": ["left", "go"]}, "numbers"),
        (np.zeros((2, 2)), "dict"),
    ],
)
def test_bad_actions_are_refused(straight, actions, said):
    env = lc.parallel_env(track=straight)
    env.reset()
    with pytest.raises(lc.InputError, match=said):
        env.step(actions)


def test_bad_options_are_refused(straight):
    env = lc.parallel_env(track=straight)
    with pytest.raises(lc.InputError, match="reset"):
        env.step({"car_0": [0, 1], "car_1": [0, 1]})
    for options, said in (({"pose": [10, 0, 0]}, "each car"), ({"poses": 1}, '"pose"')):
        with pytest.raises(lc.InputError, match=said):
            env.reset(options=options)
    with pytest.raises(lc.InputError, match="cars"):
        lc.parallel_env(10**6)
