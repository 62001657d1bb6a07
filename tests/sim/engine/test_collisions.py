"""The whole body against the walls, beside a rectangle that moves in very small steps."""

import numpy as np
import pytest
import shapely

from lapcraft.model.tracks.track import Wall
from tests.oracle import walls as oracle
from tests.sim.engine import rigs

short_and_long_steps = pytest.mark.parametrize("step_s", [0.02, 0.1])
both_presets = pytest.mark.parametrize("preset", rigs.PRESETS)


def straight_with(*walls, half_width_m=10):
    return rigs.hand_made(walls, [(-300, 0), (0, 0), (300, 0)], half_width_m, closed=False)


def assert_crashes_as_the_oracle_does(track, car, poses, speeds, controls, sizes_m=None):
    """Cars that drive on the same track without its walls show where these would have gone."""
    sizes_m = np.broadcast_to(sizes_m or [[car.length_m], [car.width_m]], (2, len(poses)))
    parameters = {"car.length_m": sizes_m[0], "car.width_m": sizes_m[1]}
    sim = rigs.simulate(track, car, poses, speeds, parameters=parameters)
    driven = rigs.record(sim, controls)[..., :3]
    far_wall = track.route.points[:2] + 3 * track.length_m
    bare = rigs.hand_made([far_wall], track.route.points, track.width_min_m / 2)
    free = rigs.record(rigs.simulate(bare, car, poses, speeds), controls)[..., :3]
    crashed, last_steps = sim.ended == "crashed", np.round(sim.time_s / car.step_s)
    walls = oracle.solid(track)
    for step in range(1, len(free)):
        before, after = free[step - 1], free[step]
        turn = np.abs(oracle.turn_between(before, after))
        moved_m = np.linalg.norm(after[:, :2] - before[:, :2], axis=1)
        radius_m = np.hypot(*sizes_m) / 2
        # Two poses fix a point's path between them only to within the bulge of its arc.
        doubt_m = 1e-3 + turn * (moved_m / 4 + turn * (radius_m + moved_m) / 8)
        near = shapely.dwithin(walls, shapely.points(before[:, :2]), radius_m + moved_m + doubt_m)
        hits = crashed & (last_steps == step)
        for cars, sign in ((hits, 1), (near & ~hits & (last_steps >= step), -1)):
            sizes = np.maximum(sizes_m + 2 * sign * doubt_m, 1e-4)[:, cars]
            parts = 400 if sign > 0 else 24
            touches = oracle.sweep_touches(walls, before[cars], after[cars], *sizes, parts)
            assert (touches == (sign > 0)).all(), f"step {step}, cars {np.flatnonzero(cars)}"
    stops = free[(last_steps - crashed).astype(int), np.arange(len(poses))]
    np.testing.assert_allclose(driven[-1], stops, atol=1e-4)
    return crashed


@short_and_long_steps
@pytest.mark.parametrize(("name", "preset"), [("parkland", "gt"), ("hangar", "f1tenth")])
def test_wild_driving_on_a_circuit(name, preset, step_s):
    track, car = rigs.load_track(name), rigs.make_car(preset, step_s=step_s)
    random, cars = np.random.default_rng(1), 150
    poses, _ = rigs.poses_on_road(track, random, cars, reach=0.8, swing_rad=0.5)
    speeds = random.uniform(-0.1, 0.7, cars) * car.top_speed_mps
    controls = [random.uniform(-0.6, 0.6, (cars, 2))] * round(0.7 / step_s)
    assert 0.3 < assert_crashes_as_the_oracle_does(track, car, poses, speeds, controls).mean() < 0.9


@short_and_long_steps
def test_bodies_of_any_size_among_dividers_and_wall_ends(step_s):
    random, cars = np.random.default_rng(2), 300
    poses = random.uniform([-66, -34, -4], [66, 34, 4], (cars, 3))
    sizes_m = [random.uniform(0.3, 9, cars), random.uniform(0.3, 3, cars)]
    controls = [random.uniform(-1, 1, (cars, 2))] * round(0.5 / step_s)
    crashed = assert_crashes_as_the_oracle_does(
        rigs.arena(),
        rigs.make_car(step_s=step_s),
        poses,
        random.uniform(-10, 50, cars),
        controls,
        sizes_m,
    )
    assert 0.3 < crashed.mean() < 0.9


@both_presets
@short_and_long_steps
@pytest.mark.parametrize("wall", [[(0, 0), (40, 0)], [(0, 0), (0, 5)], [(0, 0), (0.01, 0.01)]])
def test_two_centimetres_decide_a_pass_at_top_speed(preset, step_s, wall):
    car = rigs.make_car(preset, step_s=step_s)
    gaps_m = np.tile([0.02, -0.02], 20)
    poses = np.column_stack([np.linspace(-20, -10, 40), -car.width_m / 2 - gaps_m, np.zeros(40)])
    sim = rigs.simulate(straight_with(wall), car, poses, car.top_speed_mps)
    rigs.hold(sim, [0, 1], 70 / car.top_speed_mps)
    np.testing.assert_array_equal(sim.ended, np.where(gaps_m > 0, "driving", "crashed"))


@both_presets
@pytest.mark.parametrize("angle_deg", [90, 5, -5])
@pytest.mark.parametrize("share_of_top_speed", [1, 4, -1])
def test_a_long_step_never_jumps_a_thin_wall(preset, angle_deg, share_of_top_speed):
    car, heading = rigs.make_car(preset, step_s=0.1), np.radians(angle_deg)
    speed = share_of_top_speed * car.top_speed_mps
    points = -np.linspace(0.5, 0.8, 64)[:, None] * speed * oracle.unit(heading)
    poses = np.column_stack([points, np.full(64, heading)])
    track = straight_with([(-300, 0), (300, 0)], half_width_m=60)
    sim = rigs.simulate(track, car, poses, speed)
    rigs.hold(sim, [0, 0], 1.2)
    assert (sim.ended == "crashed").all()
    assert (sim.poses[:, 1] * poses[:, 1] > 0).all()
    stopped = oracle.bodies(sim.poses, car.length_m - 1e-3, car.width_m - 1e-3)
    assert not shapely.intersects(oracle.solid(track), stopped).any()


def test_a_wall_that_lies_wholly_under_a_parked_car_is_a_crash():
    sim = rigs.simulate(
        straight_with([(0, 0), (0.2, 0.1)]), rigs.make_car(), [[0, 0, 0], [0, 2, 0]]
    )
    sim.step([0, 0])
    assert list(sim.ended) == ["crashed", "driving"]


@pytest.mark.parametrize(("level", "ending"), [(0, "driving"), (1, "crashed"), (None, "crashed")])
@pytest.mark.parametrize("step_s", [0.02, 0.1])
def test_a_wall_just_after_a_ramp_stops_only_the_cars_on_its_level(level, ending, step_s):
    wall = Wall(np.array([(5.0, -3), (5, 3)]), level)
    edge = [(-300, 30), (300, 30)]
    route = [(-300, 0), (0, 0), (300, 0)]
    track = rigs.hand_made([wall, edge], route, 1.5, closed=False, levels=[0, 1, 1])
    poses = np.outer(np.linspace(-30, -10, 64), [1, 0, 0])
    sim = rigs.simulate(track, rigs.make_car(step_s=step_s), poses, 10)
    rigs.hold(sim, [0, 0], 5)
    assert set(sim.ended) == {ending}
    assert ending == "driving" or sim.poses[:, 0].max() < 5 - 4.7 / 2
