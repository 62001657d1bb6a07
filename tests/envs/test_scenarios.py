"""Faults that users of other simulators have reported, tried through the environment."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import lapcraft as lc
from tests.envs.rigs import CAR, ENDLESS, RING, circling, column, episode, make, make_vec, on_ring
from tests.sim.engine import rigs

pytestmark = pytest.mark.filterwarnings("error")
WALLED = rigs.hand_made([[(0, 0), (300, 0)]], [(-400, 0), (0, 0), (400, 0)], 80, closed=False)


def ending(steps):
    return steps[-1][4]["ended"], *steps[-1][2:4]


@pytest.mark.parametrize(("gap_m", "contacts"), [(0.02, 0), (-0.02, 1)])
def test_two_centimetres_decide_a_pass_at_top_speed(gap_m, contacts):
    steps = episode(make(track=WALLED), [0, 1], 20, pose=[-20, -1 - gap_m, 0], speed_mps=70)
    assert (steps[-1][4]["contacts"], steps[-1][2]) == (contacts, bool(contacts))


@pytest.mark.parametrize("angle", np.radians([90, 5]))
def test_a_long_step_never_jumps_a_thin_wall(angle):
    pose = [100 - 45 * np.cos(angle), -45 * np.sin(angle), angle]
    steps = episode(make(track=WALLED), [0, 1], pose=pose, speed_mps=70)
    assert ending(steps) == ("crashed", True, False)
    assert column(steps, "pose")[:, 1].max() < 0


def test_reversing_flat_out_and_then_full_lock_stays_physical():
    env = make(track=rigs.field(), rules=ENDLESS)
    steps = episode(env, lambda info: [info["time_s"] > 4, -1], 150, pose=[0, 0, 0])
    assert len(steps) == 150
    assert all(step[0] in env.observation_space for step in steps)
    speeds = np.hypot(*column(steps, "velocity")[:, :2].T)
    assert speeds.max() == pytest.approx(10, abs=0.3)


def test_a_seed_repeats_a_noisy_run_whatever_else_is_going_on():
    env, other = (make(track="arena-1", car="rc", start="standing") for _ in range(2))
    other.reset()

    def act(info):
        other.step(np.random.uniform(-1, 1, 2))  # noqa: NPY002
        return [0, 1]

    first = episode(env, act, 20, seed=5)
    assert not data_equivalence(first[0], episode(env, act, 20, seed=6)[0])
    assert data_equivalence(first, episode(env, act, 20, seed=5), exact=True)
    noisy = [env.reset(options={"pose": first[0][4]["pose"]})[0] for _ in range(2)]
    assert not np.array_equal(*noisy)


def test_three_laps_from_a_random_start_are_three_times():
    steps = episode(make(rules={"laps": 3}, start="moving"), circling(12), seed=3, speed_mps=12)
    assert ending(steps) == ("finished", True, False)
    laps_s = column(steps, "last_lap_s")[np.diff(column(steps, "laps"), prepend=0) > 0]
    np.testing.assert_allclose(laps_s, [RING.length_m / 12] * 3, rtol=0.03)
    assert sum(step[1] for step in steps) == pytest.approx(3 * RING.length_m)


def test_a_lap_along_the_inner_wall_counts_once():
    steps = episode(make(rules={"laps": 0}), circling(8, 25.5), 290, pose=on_ring(0, 25.5))
    poses = column(steps, "pose")
    turns = np.unwrap(np.arctan2(poses[:, 1], poses[:, 0])) / (2 * np.pi)
    assert turns[-1] > 1.2
    np.testing.assert_array_equal(column(steps, "laps"), np.floor(turns.clip(0)))


def test_rocking_over_the_line_or_a_lap_backwards_is_no_lap():
    def rock(info):
        return [0, 2 * np.sin(2 * info["time_s"]) - info["progress_m"] - info["velocity"][0]]

    env = make(rules=ENDLESS)
    rocked = episode(env, rock, 340)
    assert np.count_nonzero(np.diff(np.sign(column(rocked, "progress_m")))) >= 20
    backwards = episode(env, circling(12, way=-1), 220, pose=on_ring(0, turned=np.pi))
    assert sum(step[1] for step in backwards) < -RING.length_m
    assert not column(rocked + backwards, "laps").any()


@pytest.mark.parametrize("name", ["Suzuka", "hairpins"])
def test_progress_has_no_jump_at_a_bridge_or_beside_another_straight(name, request):
    if name == "Suzuka":
        track = lc.load_track(request.getfixturevalue("data") / "tum/tracks/Suzuka.csv")
    else:
        end = np.add(rigs.circle(15, 40)[np.r_[30:40, 0:11]], [100, 0])
        track = rigs.road(np.concatenate([end, -end]), 29)
    at_m = np.arange(0, track.length_m, 40.0)
    envs = make_vec(len(at_m), track=track)
    starts, _ = rigs.poses_on_road(track, np.random.default_rng(1), len(at_m), 0, 0, at_m)
    _, info = envs.reset(options={"pose": starts, "speed_mps": 8})
    for _ in range(80):
        dx, dy = (track.route.points_at(at_m + info["progress_m"] + 6) - info["pose"][:, :2]).T
        steering = 2 * np.sin(np.arctan2(dy, dx) - info["pose"][:, 2])
        actions = np.column_stack([steering, 8 - info["velocity"][:, 0]])
        _, gained_m, terminated, _, info = envs.step(actions)
        np.testing.assert_allclose(gained_m, 0.8, atol=0.2)
        assert not terminated.any()


def test_idling_circling_and_reversing_off_an_open_road_end_soon_and_say_why():
    assert ending(episode(make(), [0, 0], 50)) == ("stalled", True, False)
    circles = episode(make(car=CAR | {"preset": "f1tenth"}), [1, 0.01], 80, speed_mps=1)
    assert ending(circles) in [(why, True, False) for why in ("stalled", "wrong_way")]
    reversed_off = episode(make(track=WALLED), [0, -1], 50)
    assert ending(reversed_off) == ("wrong_way", True, False)


def test_finishing_and_crashing_terminate_and_the_clock_truncates():
    env = make(rules={"time_limit_s": 20})
    assert ending(episode(env, circling(12))) == ("finished", True, False)
    assert ending(episode(env, [0, 1])) == ("crashed", True, False)
    slow = episode(env, circling(5))
    assert (*ending(slow), len(slow)) == ("timeout", False, True, 200)
