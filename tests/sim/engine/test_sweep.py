"""A lidar's beams are as exact as other rays, though they are found in another way."""

import dataclasses

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.model.cars.load import build_car
from lapcraft.model.sensors.rays import Rays
from lapcraft.sim.engine.beams import is_even
from tests.oracle import walls as oracle
from tests.sim.engine import rigs
from tests.sim.engine.test_rays import UNLIMITED_M, assert_exact
from tests.sim.engine.test_solids import apart, some_obstacles


def fan(first, last, count, range_m=200, **more):
    table = {"angles_deg": np.linspace(first, last, count).tolist(), "range_m": range_m, **more}
    assert is_even(Rays(**table))
    return table


def test_the_preset_on_a_map(data):
    track = lc.load_track(data / "f1tenth/Spielberg/Spielberg_map.yaml")
    poses, _ = rigs.poses_on_road(track, np.random.default_rng(1), 6)
    readings = assert_exact(track, poses, [fan(-135, 135, 1080, 30)])
    sim = lc.Simulation(track, len(poses), car="f1tenth_lidar", threads=1)
    np.testing.assert_allclose(sim.reset(poses=poses)[:, :1080], readings, atol=1e-4)
    np.testing.assert_allclose(sim.inputs[:, :1080], readings / 30, atol=1e-5)
    assert sim.car.mirrored_sensors() is not None


@pytest.mark.parametrize("reach", [1, 6])
def test_fans_of_every_kind_on_and_off_the_road(reach):
    track, random = rigs.load_track("parkland"), np.random.default_rng(2)
    poses, _ = rigs.poses_on_road(track, random, 20, reach)
    fans = [
        fan(-180, 180, 97, UNLIMITED_M),
        {"angles_deg": [0, 30], "range_m": 50},
        fan(135, -135, 64, x_m=2, y_m=-1),
        fan(100, 350, 81, random.uniform(5, 90, 81).tolist()),
        fan(-3, -2, 65),
    ]
    assert_exact(track, poses, fans, per_car={"car.rays.0.x_m": random.uniform(-3, 3, 20)})


def test_right_beside_walls_and_their_joints():
    track, random, count = rigs.load_track("parkland"), np.random.default_rng(3), 80
    walls = random.choice(oracle.segments(track), count)
    shares = random.uniform(-0.5, 1, (count, 1)).clip(0)
    gaps = 10 ** random.uniform(-5, -0.5, (count, 1)) * oracle.unit(random.uniform(0, 7, count))
    points = walls[:, 0] + shares * (walls[:, 1] - walls[:, 0]) + gaps
    assert_exact(track, np.column_stack([points, random.uniform(-4, 4, count)]), [fan(0, 355, 72)])


@pytest.mark.parametrize("nudge_m", [0, -3e-5])
def test_exactly_along_walls_and_through_corners(nudge_m):
    grid = np.meshgrid(np.arange(-64, 65, 8.0), np.arange(-32, 33, 8.0), [0, np.pi / 2, -np.pi / 4])
    poses = np.reshape(grid, (3, -1)).T[::7] + np.array([nudge_m, nudge_m, 0])
    assert_exact(rigs.arena(), poses, [fan(-180, 180, 65)])


def test_no_beam_slips_between_two_walls_that_meet():
    track, random, count = rigs.load_track("parkland"), np.random.default_rng(4), 500
    poses, _ = rigs.poses_on_road(track, random, count, reach=0.95)
    joints = oracle.segments(track)[:, 0] - poses[:, None, :2]
    dx, dy = joints[np.arange(count), np.linalg.norm(joints, axis=2).argmin(axis=1)].T
    lidar, aimed = fan(-180, 180, 65, 1000), random.choice([0, 7, 32, 48, 64], count)
    poses[:, 2] = np.arctan2(dy, dx) - np.radians(lidar["angles_deg"])[aimed]
    readings = rigs.simulate(track, rigs.make_car(rays=[lidar], gauges=[]), poses).readings
    read = readings[np.arange(count), aimed][:, None]
    rays = oracle.rays_of(poses, np.take(lidar["angles_deg"], aimed)[:, None])
    assert not np.any(oracle.ray_faults(oracle.solid(track), *rays, read, 1000))
    assert np.mean(abs(read[:, 0] - np.hypot(dx, dy)) < 1e-3) > 0.9


def test_each_level_of_a_bridge_sees_only_its_own_walls():
    track = rigs.road(rigs.eight(), 10)
    poses, levels = rigs.poses_on_road(track, np.random.default_rng(5), 60, 0.9, 0.3)
    assert len(np.unique(levels)) == 2
    assert_exact(track, poses, [fan(-135, 135, 64)], levels)


def test_a_car_with_angles_of_its_own_is_cast_and_changes_no_other():
    track, random, lidar = rigs.arena(), np.random.default_rng(6), fan(-135, 135, 70)
    poses, angles = apart(random, 20), np.tile(lidar["angles_deg"], (20, 1))
    angles[::3, 69] += 20
    mixed = assert_exact(track, poses, [lidar], per_car={"car.rays.0.angles_deg": angles})
    plain = rigs.simulate(track, rigs.make_car(rays=[lidar], gauges=[]), poses).readings
    np.testing.assert_array_equal(mixed[1::3], plain[1::3])
    assert np.all(mixed[::3, 69] != plain[::3, 69])


@pytest.mark.parametrize("sees", ["all", "walls", "bodies"])
@pytest.mark.parametrize("span", [(-135, 135), (350, -10)])
def test_beams_see_obstacles_and_cars_as_other_rays_do(sees, span):
    random, lidar = np.random.default_rng(7), fan(*span, 500, 40, x_m=1, sees=sees)
    track = dataclasses.replace(rigs.arena(), obstacles=tuple(some_obstacles(random, 37, True)))
    order = random.permutation(500)
    shuffled = lidar | {"angles_deg": np.take(lidar["angles_deg"], order).tolist()}
    car = rigs.make_car(rays=[lidar, shuffled], gauges=[])
    sim = rigs.simulate(track, car, apart(random, 40), race_size=20, start="standing")
    rigs.hold(sim, [0, 0], 0.3)
    swept, cast = np.split(sim.readings, 2, axis=1)
    assert np.mean(cast < 40) > 0.1
    np.testing.assert_allclose(swept[:, order], cast, atol=2e-3)


def test_even_angles_may_be_written_in_short():
    short = {"first": 90, "last": -30, "count": 5}
    assert Rays(angles_deg=short, range_m=1).angles_deg == (90, 60, 30, 0, -30)
    sim = lc.Simulation(rigs.arena(), settings={"car.rays.0.angles_deg": short}, car="gt")
    assert sim.car.rays[0].angles_deg == (90, 60, 30, 0, -30)
    rays = [{"angles_deg": short | {"count": 1}, "range_m": 1}]
    with pytest.raises(lc.InputError, match=r"angles_deg\.count.*2 or more"):
        build_car({"preset": "gt", "rays": rays}, None, "test")
