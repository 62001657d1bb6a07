"""Environments on several tracks, and with the track options."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import lapcraft as lc
from tests.envs.rigs import CAR, make, make_vec
from tests.sim.engine import rigs

RADII_M = np.array([30, 50, 70])
RINGS = [rigs.road(rigs.circle(radius_m), 12) for radius_m in RADII_M]


def assert_on_its_track(info):
    radii_m = np.hypot(*np.transpose(info["pose"])[:2])
    assert radii_m == pytest.approx(RADII_M[info["track"]], abs=6)


def test_each_episode_draws_a_track_unless_one_is_named():
    env = make(track=RINGS, start="standing")
    infos = [env.reset(seed=seed)[1] for seed in range(12)]
    assert {info["track"] for info in infos} == {0, 1, 2}
    for info in infos:
        assert_on_its_track(info)
    assert env.reset(options={"track": 2})[1]["track"] == 2
    assert env.unwrapped.simulation.track.length_m == RINGS[2].length_m
    assert {env.reset(options={"pose": [70, 0, 1.6]})[1]["track"] for _ in range(9)} == {2}
    check_env(env.unwrapped, skip_render_check=True)


def test_a_races_cars_share_the_track_that_is_drawn():
    env, seen = lc.parallel_env(2, track=RINGS, car=CAR), set()
    for seed in range(12):
        first, second = env.reset(seed=seed)[1].values()
        assert_on_its_track(second)
        seen.add((first["track"], second["track"]))
    assert seen == {(0, 0), (1, 1), (2, 2)}


def test_a_batch_is_divided_among_its_tracks_and_each_car_drives_as_it_would_alone():
    drives = np.arange(1.0, 6)
    options = {"actions": "ackermann", "render_mode": "rgb_array", "render_size": 32}
    envs = make_vec(5, track=RINGS, parameters={"car.drive_mps2": drives}, **options)
    tracks = envs.reset(seed=1)[1]["track"]
    assert tracks.tolist() == [0, 1, 1, 2, 2]
    actions = np.column_stack([drives / 100, 10 + drives]).astype(np.float32)
    steps = [envs.step(actions) for _ in range(20)]
    for car, frame in enumerate(envs.render()):
        alone = make(track=RINGS[tracks[car]], settings={"car.drive_mps2": drives[car]}, **options)
        alone.reset()
        for observations, rewards, *_ in steps:
            observation, reward, *_ = alone.step(actions[car])
            assert (*observations[car], rewards[car]) == pytest.approx((*observation, reward))
        assert (alone.render() == frame).all()


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_small_batch_still_visits_every_track(mode):
    envs, seen = make_vec(2, track=RINGS, decision_steps=10, autoreset_mode=mode), set()
    envs.reset(seed=1)
    for _ in range(40):
        _, rewards, _, _, info = envs.step(np.ones((2, 2)))
        assert_on_its_track(info)
        assert np.abs(rewards).max() < 15
        seen |= {*info["track"]}
    assert seen == {0, 1, 2}


def test_a_folder_takes_the_options_and_its_narrowest_track_chooses_the_car(tmp_path):
    for name, half_width in (("a", 60), ("b", 10)):
        rows = "".join(f"{x},{y},{half_width},{half_width}\n" for x, y in rigs.circle(300))
        (tmp_path / f"{name}.csv").write_text("x_m,y_m,w_tr_right_m,w_tr_left_m\n" + rows)
    env = make(track=tmp_path, car=None, track_options={"scale": 0.1, "reverse": True})
    x, y, heading = env.reset(options={"track": 0})[1]["pose"]
    assert np.hypot(x, y) == pytest.approx(30, abs=0.1)
    assert x * np.sin(heading) - y * np.cos(heading) < 0
    assert env.unwrapped.simulation.car.name == "f1tenth"
