"""A ray ends within a millimetre of a wall, and skips no nearer one."""

import dataclasses

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.model.tracks.builtin import NAMES
from lapcraft.model.tracks.track import Wall
from tests.oracle import walls as oracle
from tests.sim.engine import rigs

CIRCUITS = (
    *("Austin", "Budapest", "Catalunya", "IMS", "Melbourne", "Montreal", "Monza", "Norisring"),
    *("Oschersleben", "Sepang", "Shanghai", "Silverstone", "Spa", "Spielberg", "Suzuka"),
)
SAMPLES = [f"tum/tracks/{name}.csv" for name in CIRCUITS] + [
    f"f1tenth/{name}/{name}_centerline.csv"
    for name in ("Montreal", "Monza", "Spielberg", "YasMarina")
]
ALL_ROUND = list(range(-180, 180, 10))
UNLIMITED_M = 1e6


def assert_exact(track, poses, fans, levels=0, per_car=None):
    """Check every ray of every fan, and return the readings."""
    per_car = per_car or {}
    sim = rigs.simulate(track, rigs.make_car(rays=fans, gauges=[]), poses, parameters=per_car)
    readings, first = sim.readings, 0
    levels = np.broadcast_to(levels, len(poses))
    for number, fan in enumerate(fans):
        angles, range_m, x_m, y_m = (
            per_car.get(f"car.rays.{number}.{key}", fan.get(key, 0.0))
            for key in ("angles_deg", "range_m", "x_m", "y_m")
        )
        origins, directions = oracle.rays_of(poses, angles, x_m, y_m)
        read = readings[:, first : first + len(fan["angles_deg"])]
        first += len(fan["angles_deg"])
        range_m = np.broadcast_to(range_m, read.shape)
        for level in np.unique(levels):
            here = levels == level
            in_air, through = oracle.ray_faults(
                oracle.solid(track, level),
                origins[here],
                directions[here],
                read[here],
                range_m[here],
            )
            assert not in_air.any(), f"rays stop short from {poses[here][in_air.any(axis=1)]}"
            assert not through.any(), f"rays pass walls from {poses[here][through.any(axis=1)]}"
    return readings


def assert_exact_all_over(track):
    random = np.random.default_rng(1)
    # Where roads cross, only its heading says which one a car was put on.
    bridged = len(np.unique(track.route.levels)) > 1
    poses, levels = rigs.poses_on_road(track, random, 64, swing_rad=0.3 if bridged else np.pi)
    width_m = track.width_min_m
    fans = [
        {"angles_deg": ALL_ROUND, "range_m": UNLIMITED_M},
        {"angles_deg": [0] * 12, "range_m": 15 * width_m, "x_m": 0.2 * width_m},
    ]
    angles = {"car.rays.1.angles_deg": random.uniform(-100, 100, (len(poses), 12))}
    readings = assert_exact(track, poses, fans, levels, angles)
    assert np.mean(readings[:, :36] < UNLIMITED_M) > 0.95


@pytest.mark.parametrize("name", SAMPLES)
def test_on_sample_tracks(data, name):
    assert_exact_all_over(lc.load_track(data / name))


@pytest.mark.parametrize("name", NAMES)
def test_on_built_in_tracks(name):
    assert_exact_all_over(dataclasses.replace(rigs.load_track(name), obstacles=()))


def test_the_oracle_tells_wrong_readings():
    poses = np.array([[-40.0, -20.0, 0.3]])
    rays = oracle.rays_of(poses, ALL_ROUND)
    true_m = oracle.first_hit_m(oracle.segments(rigs.arena()), *rays)

    def faults(readings_m):
        return oracle.ray_faults(oracle.solid(rigs.arena()), *rays, readings_m, 500)

    assert not np.any(faults(true_m))
    assert faults(true_m - 0.02)[0].all()
    assert faults(true_m + 0.02)[1].all()
    assert faults(np.full_like(true_m, 500))[1].all()


@pytest.mark.parametrize("range_m", [3, 40, 150])
def test_a_range_cuts_rays_short_and_hides_nothing_within_it(range_m):
    track = lc.load_track("parkland")
    poses, _ = rigs.poses_on_road(track, np.random.default_rng(2), 400)
    readings = assert_exact(track, poses, [{"angles_deg": ALL_ROUND, "range_m": range_m}])
    assert 0 < np.mean(readings == range_m) < 0.9


def test_a_longer_ray_on_a_track_that_has_served_a_shorter():
    track = lc.load_track("parkland")
    poses, _ = rigs.poses_on_road(track, np.random.default_rng(3), 200, swing_rad=0.05)
    assert_exact(track, poses, [{"angles_deg": [0], "range_m": 5}])
    assert assert_exact(track, poses, [{"angles_deg": [0], "range_m": 400}]).max() > 150


def test_several_fans_whose_every_number_differs_by_car():
    track, random, count = rigs.load_track("parkland"), np.random.default_rng(4), 150
    poses, _ = rigs.poses_on_road(track, random, count)
    fans = [
        {"angles_deg": [0] * 17, "range_m": [50] * 17},
        {"angles_deg": [180], "range_m": 80, "x_m": -2.35},
        {"angles_deg": [170, 190, -175], "range_m": [10, 300, 40], "y_m": 1},
        {"angles_deg": [-360, -179.9, 0, 0, 179.9, 360], "range_m": 90, "x_m": 2, "y_m": -1},
        {"angles_deg": list(np.linspace(-135, 135, 49)), "range_m": 30},
    ]
    per_car = {
        "car.rays.0.angles_deg": random.uniform(-360, 360, (count, 17)),
        "car.rays.0.range_m": random.uniform(1, 250, (count, 17)),
        "car.rays.0.x_m": random.uniform(-3, 3, count),
        "car.rays.0.y_m": random.uniform(-3, 3, count),
    }
    assert_exact(track, poses, fans, per_car=per_car)


@pytest.mark.parametrize("name", ["parkland", "hangar", "hillclimb"])
def test_walls_are_seen_from_off_the_road(name):
    track, random = rigs.load_track(name), np.random.default_rng(5)
    poses = np.vstack([rigs.poses_on_road(track, random, 100, reach)[0] for reach in (2, 6, 150)])
    readings = assert_exact(track, poses, [{"angles_deg": ALL_ROUND, "range_m": UNLIMITED_M}])
    assert 0.1 < np.mean(readings == UNLIMITED_M) < 0.7


@pytest.mark.parametrize("name", ["parkland", "hangar"])
def test_right_beside_walls_and_their_joints(name):
    track, random, count = rigs.load_track(name), np.random.default_rng(6), 500
    walls = random.choice(oracle.segments(track), count)
    shares = random.uniform(-0.5, 1, (count, 1)).clip(0)
    gaps = 10 ** random.uniform(-5, -0.5, (count, 1)) * oracle.unit(random.uniform(0, 7, count))
    points = walls[:, 0] + shares * (walls[:, 1] - walls[:, 0]) + gaps
    poses = np.column_stack([points, random.uniform(-4, 4, count)])
    assert_exact(track, poses, [{"angles_deg": ALL_ROUND, "range_m": 200}])


def test_no_ray_slips_between_two_walls_that_meet():
    track, random = rigs.load_track("parkland"), np.random.default_rng(7)
    poses, _ = rigs.poses_on_road(track, random, 400, reach=0.95)
    joints = oracle.segments(track)[:, 0] - poses[:, None, :2]
    nearest = np.linalg.norm(joints, axis=2).argsort(axis=1)[:, :32, None]
    dx, dy = np.moveaxis(np.take_along_axis(joints, nearest, axis=1), 2, 0)
    angles = (np.degrees(np.arctan2(dy, dx) - poses[:, 2:]) + 180) % 360 - 180
    fans = [{"angles_deg": [0] * 32, "range_m": 1000}]
    assert assert_exact(track, poses, fans, per_car={"car.rays.0.angles_deg": angles}).max() < 1000


def test_anywhere_in_an_arena():
    poses = np.random.default_rng(8).uniform([-70, -36, -4], [70, 36, 4], (800, 3))
    assert_exact(rigs.arena(), poses, [{"angles_deg": ALL_ROUND, "range_m": 200}])


@pytest.mark.parametrize("nudge_m", [0, 4e-6, -3e-5])
def test_exactly_along_walls_and_through_corners(nudge_m):
    grid = np.meshgrid(np.arange(-64, 65, 4.0), np.arange(-32, 33, 4.0), [0, np.pi / 2, -np.pi / 4])
    poses = np.reshape(grid, (3, -1)).T[::4] + np.array([nudge_m, nudge_m, 0])
    assert_exact(rigs.arena(), poses, [{"angles_deg": list(range(0, 360, 45)), "range_m": 200}])


def test_readings_known_in_advance():
    fans = [{"angles_deg": [0, 90, 180, -90, -135], "range_m": 100, "x_m": 2, "y_m": 1}]
    sim = rigs.simulate(rigs.arena(), rigs.make_car(rays=fans, gauges=[]), [-39, -6, np.pi / 2])
    np.testing.assert_allclose(sim.readings[0], [36, 24, 28, 16, 28 * np.sqrt(2)], atol=1e-4)


def test_each_level_of_a_bridge_sees_only_its_own_walls(data):
    track, random = lc.load_track(data / "tum/tracks/Suzuka.csv"), np.random.default_rng(9)
    route = track.route
    at_m = np.arange(0, route.length_m, 0.5)
    points, levels = route.points_at(at_m), route.levels_at(at_m)
    upper = levels == levels.max()
    gaps = np.linalg.norm(points[upper][::4, None] - points[~upper][::4], axis=2)
    crossing = points[upper][::4][gaps.min(axis=1).argmin()]
    at_m = at_m[np.linalg.norm(points - crossing, axis=1) < 40]
    on_both = np.linalg.norm(route.points_at(at_m) - crossing, axis=1) < 7
    at_m = np.r_[at_m[::4], at_m[on_both].repeat(12)]
    poses, levels = rigs.poses_on_road(track, random, len(at_m), 0.98, 0.3, at_m)
    fans = [{"angles_deg": ALL_ROUND[::4], "range_m": 150}]
    assert len(np.unique(levels)) == 2
    assert_exact(track, poses, fans, levels)
    with pytest.raises(AssertionError):
        assert_exact(track, poses[::20], fans, (levels.max() + levels.min() - levels)[::20])


def test_map_coordinates_lose_no_precision():
    home, shift = rigs.load_track("parkland"), np.array([683_000.123, 9_248_000.456])
    track = dataclasses.replace(
        home,
        walls=tuple(Wall(wall.points + shift, wall.level) for wall in home.walls),
        route=dataclasses.replace(home.route, points=home.route.points + shift),
    )
    assert_exact_all_over(track)


def test_readings_follow_a_moving_car():
    track, random = rigs.load_track("parkland"), np.random.default_rng(10)
    car = rigs.make_car(rays=[{"angles_deg": ALL_ROUND, "range_m": 150, "x_m": 2}], gauges=[])
    sim = rigs.simulate(track, car, rigs.poses_on_road(track, random, 40, 0.5, 0.1)[0], 20)
    controls = random.uniform(-0.2, 0.2, (40, 2))
    for _ in range(6):
        rigs.hold(sim, controls, 0.3)
        rays = oracle.rays_of(sim.poses, ALL_ROUND, 2)
        assert not np.any(oracle.ray_faults(oracle.solid(track), *rays, sim.readings, 150))
    assert {"crashed", "driving"} == set(sim.ended)


@pytest.mark.parametrize("name", ["arena-1", "arena-5", "arena-8"])
def test_a_few_rays_among_a_few_walls_aimed_at_corners_and_anywhere(name):
    track, random = rigs.load_track(name), np.random.default_rng(10)
    poses, _ = rigs.poses_on_road(track, random, 500, reach=0.95)
    corners = random.choice(oracle.segments(track)[:, 0], (len(poses), 4)) - poses[:, None, :2]
    aimed = np.degrees(np.arctan2(corners[..., 1], corners[..., 0]) - poses[:, 2:])
    angles = np.hstack([(aimed + 180) % 360 - 180, random.uniform(-180, 180, (len(poses), 4))])
    fans = [{"angles_deg": [0] * 8, "range_m": 100}]
    assert assert_exact(track, poses, fans, per_car={"car.rays.0.angles_deg": angles}).max() < 4
