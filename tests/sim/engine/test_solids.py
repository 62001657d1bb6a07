"""Obstacles and solid cars: rays against shapely's shapes, and blows against the laws of motion."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.sim.batches import CarBatch
from lapcraft.sim.engine.grid import starting_grid
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import make_entries
from lapcraft.sim.race import Race
from tests.oracle import walls as oracle
from tests.sim.engine import rigs
from tests.sim.engine.test_bounce import PUCK, bouncing

ANGLES_DEG = np.arange(-180, 180, 18).tolist()
SEEING = rigs.make_car(rays=[{"angles_deg": ANGLES_DEG, "range_m": 60, "x_m": 1}], gauges=[])


def outline(obstacle, time_s=0.0):
    way_m = np.hypot(*obstacle.travel_m)
    gone_m = (obstacle.speed_mps * time_s + 2 * way_m * obstacle.phase) % (2 * way_m or 1)
    share = min(gone_m, 2 * way_m - gone_m) / (way_m or 1)
    centre = np.array([obstacle.x_m, obstacle.y_m]) + share * np.array(obstacle.travel_m)
    if obstacle.shape == "circle":
        return shapely.Point(centre).buffer(obstacle.length_m / 2, quad_segs=256)
    return oracle.bodies(np.append(centre, np.radians(obstacle.heading_deg)), *obstacle.size_m)


def some_obstacles(random, count, moving=False):
    return [
        Obstacle(
            x_m=random.uniform(-60, 60),
            y_m=random.uniform(-30, 30),
            length_m=random.uniform(0.2, 5),
            **{"shape": "circle"} if number % 3 == 0 else {"width_m": random.uniform(0.05, 3)},
            heading_deg=random.choice([0, 90, random.uniform(0, 360)]),
            travel_m=tuple(random.uniform(-6, 6, 2) * moving),
            speed_mps=5 * moving,
            phase=random.random(),
        )
        for number in range(count)
    ]


def assert_reads(readings, pose, shapes, track):
    origins, directions = oracle.rays_of(pose[None], ANGLES_DEG, x_m=1)
    if shapely.intersects(shapes, shapely.Point(origins[0, 0])).any():
        np.testing.assert_allclose(readings, 0, atol=1e-6)
        return
    things = shapely.union_all([oracle.solid(track), *shapely.boundary(shapes)])
    assert not np.any(oracle.ray_faults(things, origins, directions, readings[None], 60, 2e-3))


def apart(random, count):
    """Poses in the arena at which cars touch neither its walls nor each other."""
    poses = np.zeros((0, 3))
    while len(poses) < count:
        pose = random.uniform([-62, -30, -4], [62, 30, 4])
        taken = [oracle.solid(rigs.arena()), *oracle.bodies(poses, 4.7, 2)]
        if not shapely.intersects(taken, oracle.bodies(pose, 4.8, 2.1)).any():
            poses = np.vstack([poses, pose])
    return poses


def test_rays_see_obstacles_where_they_are_at_the_time():
    random = np.random.default_rng(1)
    obstacles, poses = some_obstacles(random, 37, moving=True), apart(random, 30)
    sim = rigs.simulate(rigs.arena(), SEEING, poses, settings=bouncing())
    sim.obstacles = obstacles
    rigs.hold(sim, [0, 0], 1.3)
    sim.reset([0, 1], poses=poses[:2])
    shapes = [outline(obstacle, 1.3) for obstacle in obstacles]
    for readings, pose in zip(sim.readings, sim.poses, strict=True):
        assert_reads(readings, pose, shapes, rigs.arena())


@pytest.mark.parametrize("race_size", [5, 40])
def test_rays_see_the_other_cars_of_their_own_race(race_size):
    poses = apart(np.random.default_rng(2), 40)
    sim = rigs.simulate(rigs.arena(), SEEING, poses, race_size=race_size, start="standing")
    for car, readings in enumerate(sim.readings):
        others = [n for n in range(40) if n != car and n // race_size == car // race_size]
        assert_reads(readings, poses[car], oracle.bodies(poses[others], 4.7, 2), rigs.arena())


def test_a_fan_may_see_only_walls_or_only_the_bodies_that_no_wall_hides():
    random = np.random.default_rng(3)
    beyond = Obstacle(
        x_m=0, y_m=rigs.arena().walls[0].points[:, 1].max() + 5, length_m=200, width_m=2
    )
    obstacles, poses = [*some_obstacles(random, 20), beyond], apart(random, 20)
    fans = [
        {"angles_deg": ANGLES_DEG, "range_m": 60, "x_m": 1, "sees": sees}
        for sees in ("all", "walls", "bodies")
    ]
    sim = rigs.simulate(rigs.arena(), rigs.make_car(rays=fans, gauges=[]), poses)
    bare = sim.readings[:, : len(ANGLES_DEG)].copy()
    sim.obstacles = obstacles
    sim.reset(poses=poses)
    everything, walls, bodies = np.split(sim.readings, 3, axis=1)
    np.testing.assert_array_equal(walls, bare)
    np.testing.assert_array_equal(bodies, np.where(everything < bare, everything, 60))
    assert 0.05 < (bodies < 60).mean() < (everything < 60).mean()


def test_an_obstacle_can_be_added_moved_and_removed_while_cars_drive():
    car = rigs.make_car(rays=[{"angles_deg": [0], "range_m": 90}])
    sim = rigs.simulate(rigs.field(), car, [0, 0, 0])
    for obstacles, expected_m in [([{"x_m": 30}], 29), ([{"x_m": 50}, {"x_m": 70}], 49), ([], 90)]:
        sim.obstacles = [{"y_m": 0, "length_m": 2, **each} for each in obstacles]
        assert sim.readings[0, 0] == pytest.approx(expected_m)
        assert sim.step([0, 0])[0, 0] == pytest.approx(expected_m)
    with pytest.raises(lc.InputError, match=r"obstacles\[0\], length_m"):
        sim.obstacles = [{"x_m": 0, "y_m": 0, "length_m": -1}]


@pytest.mark.parametrize("shape", ["box", "circle"])
@pytest.mark.parametrize("step_s", [0.02, 0.1])
def test_two_centimetres_decide_a_pass_and_no_step_jumps_a_small_obstacle(shape, step_s):
    gaps_m = np.tile([0.02, -0.02, -1], 12)
    poses = np.column_stack([np.linspace(-30, -20, 36), -1.1 - gaps_m, np.zeros(36)])
    track = replace(rigs.field(), obstacles=(Obstacle(shape=shape, x_m=0, y_m=0, length_m=0.2),))
    sim = rigs.simulate(track, rigs.make_car(step_s=step_s), poses, 70)
    rigs.hold(sim, [0, 1], 1)
    np.testing.assert_array_equal(sim.ended, np.where(gaps_m > 0, "driving", "crashed"))
    assert (sim.poses[gaps_m < 0, 0] < 0).all()


def test_a_moving_obstacle_knocks_a_car_on_as_a_bat_would():
    bat = Obstacle(x_m=-6, y_m=0, length_m=1, width_m=4, travel_m=(40, 0), speed_mps=4)
    track, car = replace(rigs.field(), obstacles=(bat,)), rigs.make_car("arcade", **PUCK)
    sim = rigs.simulate(track, car, [0, 0, 0], 0, bouncing(restitution=0.5))
    np.testing.assert_allclose(rigs.hold(sim, [0, 0], 2)[-1, 0, 3:], [6, 0, 0], atol=1e-2)
    assert list(sim.contacts) == [1]


def test_obstacles_and_cars_on_another_level_are_not_there():
    route, edge = [(-300, 0), (0, 0), (300, 0)], [(-300, 30), (300, 30)]
    road = rigs.hand_made([edge], route, 5, closed=False, levels=[2, 5, 5])
    boxes = [Obstacle(x_m=x, y_m=0, length_m=1, level=5) for x in (-20, 20)]
    sim = rigs.simulate(replace(road, obstacles=tuple(boxes)), rigs.make_car(), [-40, 0, 0], 20)
    rigs.hold(sim, [0, 0], 5)
    assert (sim.ended[0], round(sim.poses[0, 0])) == ("crashed", 17)
    sim = rigs.simulate(road, rigs.make_car(), [[-1, 0, 0], [1, 0, 0]], race_size=2)
    sim.step([0, 0])
    assert not sim.contacts.any()


@pytest.mark.parametrize("step_s", [0.02, 0.1])
def test_head_on_at_top_speed_two_cars_rebound_by_their_masses(step_s):
    car, masses = rigs.make_car("arcade", step_s=step_s, **PUCK), np.array([1000, 3000] * 8)
    poses = [pose for x in np.linspace(20, 28, 8) for pose in ([-x, 0, 0], [x, 0, np.pi])]
    options = {"race_size": 2, "parameters": {"car.mass_kg": masses}}
    sim = rigs.simulate(rigs.field(), car, poses, 70, bouncing(restitution=0.5), **options)
    speeds = rigs.hold(sim, [0, 0], 1)[-1, :, 3]
    np.testing.assert_allclose(
        speeds, [70 - 1.5 * 140 * 0.75, 70 - 1.5 * 140 * 0.25] * 8, atol=0.02
    )
    assert (sim.contacts == 1).all()


@pytest.mark.parametrize("restitution", [0, 0.4, 1])
def test_a_pile_up_conserves_momentum_and_never_adds_energy(restitution):
    car, random = rigs.make_car("arcade", **PUCK), np.random.default_rng(3)
    turns = np.tile(np.linspace(0, 2 * np.pi, 20, endpoint=False), 3)
    poses = np.column_stack([-25 * oracle.unit(turns), turns + random.normal(0, 0.1, 60)])
    masses = random.uniform(500, 3000, 60)
    options = {"race_size": 20, "parameters": {"car.mass_kg": masses}}
    how = bouncing(restitution=restitution, friction=0.5)
    sim = rigs.simulate(rigs.field(), car, poses, random.uniform(15, 25, 60), how, **options)
    states = rigs.hold(sim, [0, 0], 4)
    velocity = (states[..., 3] + 1j * states[..., 4]) * np.exp(1j * states[..., 2])
    momentum = (masses * velocity).reshape(-1, 3, 20).sum(axis=2)
    energy = masses * np.abs(velocity) ** 2 + car.inertia_kgm2 * states[..., 5] ** 2
    energy = energy.reshape(-1, 3, 20).sum(axis=2)
    assert (sim.contacts > 0).mean() > 0.9
    assert np.abs(momentum - momentum[0]).max() < 1e-5 * (masses[:20] * 20).sum()
    assert (np.diff(energy, axis=0) < 1e-6 * energy[0]).all()


def worst_overlap(states, length_m, width_m):
    """The most of a body that another covers, at any step."""
    worst = 0.0
    for shapes in oracle.bodies(states[..., :3], length_m, width_m):
        pairs = shapely.STRtree(shapes).query(shapes, "intersects")
        ones, others = shapes[pairs[:, pairs[0] != pairs[1]]]
        shares = shapely.area(shapely.intersection(ones, others)) / shapely.area(ones)
        worst = shares.max(initial=worst)
    return worst


@pytest.mark.parametrize(
    ("preset", "step_s"),
    [("gt", 0.02), ("f1tenth", 0.02), ("f1tenth", 0.1), ("mini", 0.02), ("rc", 0.05)],
)
def test_a_crowd_pushes_no_car_into_another_or_through_a_wall(preset, step_s):
    random, car = np.random.default_rng(4), rigs.make_car(preset, step_s=step_s)
    track = rigs.road(rigs.circle(12 * car.length_m), 4 * car.width_m)
    sizes = np.array([[car.length_m], [car.width_m]]) * random.uniform(0.5, 1, (2, 30))
    own = {"car.length_m": sizes[0], "car.width_m": sizes[1]}
    own["car.mass_kg"] = car.mass_kg * random.uniform(0.5, 5, 30)
    turns = np.linspace(0, 2 * np.pi, 30, endpoint=False)
    ways = random.choice([-np.pi / 2, np.pi / 2], 30, p=[0.2, 0.8])
    poses = np.column_stack([12 * car.length_m * oracle.unit(turns), turns + ways])
    speeds, how = random.uniform(0, car.top_speed_mps, 30), bouncing() | {"decision_steps": 1}
    sim = rigs.simulate(track, car, poses, speeds, how, race_size=30, parameters=own)
    states = rigs.record(sim, np.repeat(random.uniform([-1, 0], 1, (5, 30, 2)), 40, axis=0))
    assert sim.contacts.mean() > 1
    assert worst_overlap(states, *sizes) < 0.011
    inner = oracle.bodies(states[..., :3], *sizes * 0.999)
    assert not shapely.intersects(oracle.solid(track), inner).any()


def test_cars_that_jam_in_a_funnel_stop_and_can_back_out():
    walls = [[(-5, 1), (0, 1), (8, 0.2), (20, 0.2)], [(-5, -1), (0, -1), (8, -0.2), (20, -0.2)]]
    funnel = rigs.hand_made(walls, [(-5, 0), (20, 0)], 1, closed=False)
    poses, car = [[x, y, 0] for x in (0, -1, -2) for y in (0.2, -0.2)], rigs.make_car("f1tenth")
    sim = rigs.simulate(funnel, car, poses, 12, bouncing() | {"decision_steps": 1}, race_size=6)
    states = rigs.hold(sim, [0, 1], 3)
    assert worst_overlap(states, car.length_m, car.width_m) < 0.011
    jammed = np.abs(states[-1, :, 0] - states[-10, :, 0]) < 0.01
    assert jammed.sum() > 1
    assert np.abs(states[-1, jammed, 3]).max() < 1
    assert (rigs.hold(sim, [0, -1], 2)[-1, jammed, 0] < states[-1, jammed, 0] - 1).all()


def test_cars_meet_where_the_road_passes_from_one_level_to_the_next():
    route, edge = [(-300, 0), (0, 0), (300, 0)], [(-300, 30), (300, 30)]
    road, car = rigs.hand_made([edge], route, 5, closed=False, levels=[2, 5, 5]), rigs.make_car()
    how = bouncing() | {"decision_steps": 1}
    for x_m in (1, 2.5, 4):
        sim = rigs.simulate(road, car, [[-12, 0, 0], [x_m, 0, 0]], [15, 0], how, race_size=2)
        assert worst_overlap(rigs.hold(sim, [0, 0], 1.5), 4.7, 2) == 0
        assert list(sim.contacts) == [1, 1]


def test_cars_pass_over_one_another_on_a_bridge():
    track, car = rigs.road(rigs.eight(), 10, crossing="bridge"), rigs.make_car()
    headings = np.arctan2(0.9, [1, -1])
    poses = np.column_stack([-10 * oracle.unit(headings), headings])
    sim = rigs.simulate(track, car, poses, 10, bouncing(), race_size=2)
    assert worst_overlap(rigs.hold(sim, [0, 0], 2), 4.7, 2) > 0.3
    assert not sim.contacts.any()


def test_cars_that_are_put_down_on_each_other_come_apart():
    sim = rigs.simulate(rigs.field(), rigs.make_car(), [[0, 0, 0]] * 12, race_size=12)
    assert worst_overlap(rigs.hold(sim, [0, 0], 0.5)[-1:], 4.7, 2) < 0.011


def mixed_races(count, threads):
    """Two of the generalist behind three slower ones that decide less often."""
    track, fast = rigs.load_track("parkland"), lc.load_driver("generalist")
    rules = fast.race_rules(track, 1).model_copy(update={"walls": "bounce", "time_limit_s": 30})
    slow_car = fast.car.model_copy(update={"top_speed_mps": 15.0})
    slow = fast.model_copy(update={"car": slow_car, "decision_steps": 4})
    batches = []
    for driver, places in ((slow, [0, 1, 2]), (fast, [3, 4])):
        group = Group(track, Parameters(driver), rules)
        starts, line = starting_grid(track, group.course, 5, 4.7, 2)
        entries = np.tile(make_entries(group.course, starts, (1,), line)[places], count)
        batches.append(CarBatch(group, places, group.parameters.defaults[None], entries))
    return Race(batches, solid=True, clear_queues=False, threads=threads)


def test_a_race_is_the_same_alone_in_a_batch_on_threads_and_step_by_step():
    alone, stepped = mixed_races(1, 1).finish(), mixed_races(1, 1).start()
    traces = [stepped.trace(500) for _ in range(4)]
    for number, many in enumerate(mixed_races(35, 2).finish()):
        expected = alone[number].progress_m
        assert expected.min() > 100
        np.testing.assert_array_equal(many.progress_m, np.tile(expected, 35))
        np.testing.assert_allclose(traces[-1][number][:, 0, 6], expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["parkland", "hillclimb"])
def test_every_car_on_a_grid_finishes_at_the_same_line(name):
    track = rigs.load_track(name)
    sim = lc.Simulation(track, 4, car="gt", race_size=4, settings={"rules.laps": 1})
    assert (np.diff(sim.progress_m) < -4.7).all()
    assert (sim.progress_m < 0).all() == track.closed
    bodies = oracle.bodies(sim.poses, 4.7, 2)
    assert shapely.intersects(bodies[:, None], bodies).sum() == 4
    rigs.follow(sim, rigs.make_car(), track.route.points, 13, 300, 7, track.closed)
    assert set(sim.ended) == {"finished"}
    line, ahead = track.route.path[-1], np.diff(track.route.path[-2:], axis=0)[0]
    assert np.abs((sim.poses[:, :2] - line) @ ahead / np.hypot(*ahead)).max() < 0.5


def test_a_grid_that_does_not_fit_is_refused():
    with pytest.raises(lc.InputError, match=r"has room for \d+ cars"):
        lc.Simulation("parkland", 1000, race_size=1000)
