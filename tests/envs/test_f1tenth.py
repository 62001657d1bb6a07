"""F1TENTH's habits: a wheel angle and a speed as actions, and poses in the map's own frame."""

import gymnasium
import numpy as np
import pytest
from PIL import Image

import lapcraft as lc
from lapcraft.envs.make import make_vec
from tests.sim.engine import rigs

ENDLESS = {"laps": 0, "stall_s": 0, "wrong_way_lengths": 0}


def on_a_field(cars, **options):
    env = make_vec(cars, track=rigs.field(), rules=ENDLESS, actions="ackermann", **options)
    env.reset(seed=1, options={"pose": [0, 0, 0]})
    return env


def hold(env, actions, seconds):
    """(steps, cars, 3) velocities."""
    steps = round(seconds / env.simulation.step_s)
    return np.array([env.step(np.array(actions))[4]["velocity"] for _ in range(steps)])


@pytest.mark.parametrize(
    "options", [{}, {"decision_steps": 10}, {"settings": {"car.delay_s": 0.1}}]
)
def test_a_target_speed_is_reached_against_drag_and_not_passed(options):
    env = on_a_field(3, car={"preset": "f1tenth", "drag_kgpm": 0.1}, **options)
    targets = np.array([2, 8, -3])
    speeds = hold(env, [[0, each] for each in targets], 4)[..., 0]
    np.testing.assert_allclose(speeds[-1], targets, rtol=0.01)
    assert (speeds / targets).max() < 1.02
    np.testing.assert_allclose(hold(env, np.zeros((3, 2)), 4)[-1, :, 0], 0, atol=0.01)


def test_an_angle_gives_its_turning_circle_whatever_the_cars_lock():
    env = on_a_field(3, car="f1tenth", parameters={"car.lock_deg": [20, 30, 10]})
    speed, _, yaw_rate = hold(env, [[0.3, 0.5], [-0.3, 0.5], [0.3, 0.5]], 2)[-1].T
    wheelbase_m = 0.15875 + 0.17145
    expected = np.tan([0.3, -0.3, np.radians(10)]) / wheelbase_m
    np.testing.assert_allclose(yaw_rate / speed, expected, rtol=0.02)
    np.testing.assert_allclose(env.single_action_space.high, [np.radians(30), 20], rtol=1e-6)


def test_what_cannot_be_steered_by_an_angle_is_refused():
    with pytest.raises(lc.InputError, match="needs a bicycle"):
        gymnasium.make("Lapcraft/Race-v0", car="arcade", actions="ackermann")
    env = gymnasium.make("Lapcraft/Race-v0", actions="ackermann").unwrapped
    env.reset()
    for action in (1.0, [1.0], [0, 1, 2], "left", [0, np.nan], [0, np.inf]):
        with pytest.raises(lc.InputError):
            env.step(action)


def test_poses_and_beams_are_in_a_maps_own_frame(tmp_path):
    """A square ring of road, whose outer edge is 1 m inside a picture 12 m across."""
    picture = np.zeros((240, 240), np.uint8)
    picture[20:220, 20:220], picture[60:180, 60:180] = 255, 0
    Image.fromarray(picture).save(tmp_path / "ring.png")
    origin, yaw = np.array([-30.0, 70.0]), 0.6
    (tmp_path / "ring.yaml").write_text(
        f"image: ring.png\nresolution: 0.05\norigin: [{origin[0]}, {origin[1]}, {yaw}]\n"
    )
    turn = np.array([[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]])
    env = gymnasium.make(
        "Lapcraft/Race-v0",
        track=tmp_path / "ring.yaml",
        car="f1tenth_lidar",
        rules=ENDLESS,
        actions="ackermann",
        observations="readings",
    ).unwrapped
    pose = [*(origin + turn @ [4, 1.5]), yaw]
    scan, info = env.reset(options={"pose": pose})
    np.testing.assert_allclose(info["pose"], pose, atol=1e-5)
    np.testing.assert_allclose(scan[[180, 540, 899]], [0.5, 7, 1.5], atol=0.03)
    for _ in range(50):
        info = env.step([0, 2])[4]
    along_m, aside_m = (info["pose"][:2] - origin) @ turn
    assert 5.5 < along_m < 6
    assert aside_m == pytest.approx(1.5, abs=1e-3)
