"""The `rivals` gauge, and through it the engine's list, against a slow oracle and in use."""

from dataclasses import replace

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.model.cars.game import Game
from lapcraft.model.cars.resize import resized
from lapcraft.model.rules import Rules
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.sim.engine.answers import Answerer
from lapcraft.view.web.scene import origin_of
from tests.exports.runners import run
from tests.exports.test_page_race import in_node  # noqa: F401 (a fixture)
from tests.learn.backends.gpu.conftest import simulated  # noqa: F401 (a fixture)
from tests.learn.backends.gpu.test_kernel import batch_of, driven_alike
from tests.model.tracks import shapes
from tests.oracle import rivals as oracle
from tests.sim.engine import rigs

COUNT, RANGE_M, HALF_M = 3, 60.0, 6.0
GAUGE = {"reads": "rivals", "count": COUNT, "range_m": RANGE_M}
CAR = rigs.make_car(gauges=[GAUGE])
SCALES = np.tile([1, 50, 10, 20, 20], COUNT)
STRAIGHT = rigs.road(np.linspace((0, 0), (400, 0), 81), 12, closed=False)
RULES = rigs.ENDLESS | {"rules.walls": "bounce"}


def bridge():
    t = np.linspace(1, 1 + 2 * np.pi, 20_001)
    return 3000 - 900j + 150 * np.sin(t) + 70j * np.sin(2 * t), True


def hairpins():
    """Its two long legs are 4 m apart, and a lap begins just before a bend."""
    leg_m, radius_m = 250, HALF_M + 2
    half_lap_m = leg_m + np.pi * radius_m
    halves, along_m = np.divmod(np.linspace(0, 2 * half_lap_m, 20_001) + leg_m - 20, half_lap_m)
    turned = np.maximum(along_m - leg_m, 0) / radius_m
    half = np.minimum(along_m, leg_m) - leg_m / 2 - 1j * radius_m * np.exp(1j * turned)
    return half * (-1) ** halves, True


def open_loop():
    """It ends near its start, where nothing is just ahead."""
    return 90 * np.exp(1j * np.linspace(0, 6.0, 20_001)), False


class Scene:
    """Races of cars that are scattered along a curve, with obstacles that cross it."""

    def __init__(self, shape, races, size, obstacles):
        self.curve, self.closed = shape()
        self.size, random = size, np.random.default_rng(size)
        points = np.column_stack([self.curve.real, self.curve.imag])
        points = points[: -1 if self.closed else None : 20]
        track = shapes.build(points, np.full((len(points), 2), HALF_M), closed=self.closed)
        self.along_m = np.r_[0, np.abs(np.diff(self.curve)).cumsum()]
        slots_m = np.arange(10, self.along_m[-1] - 15, 9)
        slots_m = random.permutation(slots_m[[self.is_alone(each) for each in slots_m]])
        self.obstacles_m, free_m = slots_m[:obstacles], slots_m[obstacles:]
        self.obstacles = [self.crossing(each, random) for each in self.obstacles_m]
        self.cars_m = np.ravel([random.choice(free_m, size, False) for _ in range(races)])
        middles, ahead = self.at(self.cars_m)
        places = middles + 1j * ahead * random.uniform(-3, 3, races * size)
        spun = random.random(races * size) < 0.2
        askew = random.uniform(-0.4, 0.4, races * size) + np.pi * spun
        poses = np.column_stack([places.real, places.imag, np.angle(ahead) + askew])
        speeds_mps = random.uniform(2, 15, races * size)
        track = replace(track, obstacles=tuple(self.obstacles))
        self.sim = rigs.simulate(track, CAR, poses, speeds_mps, RULES, race_size=size)

    def at(self, along_m):
        rows = np.searchsorted(self.along_m, along_m)
        return self.curve[rows], np.exp(1j * np.angle(np.gradient(self.curve)[rows]))

    def is_alone(self, along_m):
        """A pose does not say which level a car starts on, so none starts on a bridge or under."""
        over = np.abs(self.curve - self.at(along_m)[0]) < 2 * HALF_M
        return np.ptp(self.along_m[over]) < 50 or over[0]

    def crossing(self, along_m, random):
        middle, ahead = self.at(along_m)
        start, way = middle + ahead * (-1 - 4j), ahead * (2 + 8j)
        return Obstacle(
            x_m=start.real,
            y_m=start.imag,
            length_m=1,
            travel_m=(way.real, way.imag),
            speed_mps=random.uniform(2, 9),
            phase=random.random(),
        )

    def expected(self):
        """For each car, all its rivals."""
        sim, lap_m = self.sim, self.along_m[-1] if self.closed else None
        velocities = sim.velocities[:, :2] @ [1, 1j] * np.exp(1j * sim.poses[:, 2])
        bodies = [*zip(sim.poses[:, :2] @ [1, 1j], velocities, self.cars_m, strict=True)]
        for obstacle, near_m in zip(self.obstacles, self.obstacles_m, strict=True):
            bodies.append((*oracle.obstacle_at(obstacle, sim.clock_s), near_m))
        framed = np.array([oracle.in_the_roads_frame(self.curve, self.closed, *b) for b in bodies])
        race = np.r_[np.arange(sim.cars) // self.size, [-1] * len(self.obstacles)]
        for car in range(sim.cars):
            others = np.isin(race, (race[car], -1)) & (np.arange(len(race)) != car)
            yield oracle.nearest_first(framed[car], framed[others], lap_m)


@pytest.mark.parametrize("shape", [bridge, hairpins, open_loop])
@pytest.mark.parametrize(("races", "size", "obstacles"), [(13, 5, 0), (3, 21, 3), (40, 1, 18)])
def test_it_reads_what_the_oracle_does(shape, races, size, obstacles):
    """Small races share a block, large ones span two, and ghosts see only the obstacles."""
    scene = Scene(shape, races, size, obstacles)
    rigs.hold(scene.sim, [0.3, 0], 0.1)
    # The road's direction is smoothed where a straight meets a tight bend.
    allowed = [0, 0.7, 0.1, 2.5, 2.5] if shape is hairpins else [0, 0.1, 0.05, 0.1, 0.1]
    compared = []
    for readings, rivals in zip(scene.sim.readings, scene.expected(), strict=True):
        away_m = np.abs(rivals[: COUNT + 1, 0])
        if np.diff(np.sort([*away_m, RANGE_M])).min() < 0.4:
            continue  # Either order would be right.
        seen = rivals[:COUNT][away_m[:COUNT] < RANGE_M]
        expected = np.zeros((COUNT, 5))
        expected[: len(seen)] = np.column_stack([np.ones(len(seen)), seen])
        errors = np.abs(readings.reshape(COUNT, 5) - expected)
        assert (errors <= allowed).all(), (readings.reshape(COUNT, 5), expected)
        compared.append(len(seen))
    assert len(compared) > races * size / 3
    assert len(set(compared)) > 1


def three_on_the_straight(car=CAR, size=1.0, speed=1.0, **options):
    poses = np.array([[100, 1, 0], [130, -2, np.arctan2(3, 4)], [90, 3, 0]]) * [size, size, 1]
    track = rigs.road(STRAIGHT.route.points * size, 12 * size, closed=False)
    return rigs.simulate(track, car, poses, np.array([10, 5, 12]) * speed, race_size=3, **options)


FIRST_CARS = [1, -10, 2, 2, 0, 1, 30, -3, -6, 3, 0, 0, 0, 0, 0]


def test_the_nearest_comes_first_all_is_relative_and_an_empty_place_is_zeros():
    sim = three_on_the_straight()
    np.testing.assert_allclose(sim.readings[0], FIRST_CARS, atol=1e-3)
    np.testing.assert_allclose(sim.inputs, sim.readings / SCALES, rtol=1e-5)
    assert CAR.sensor_names[5:7] == ("rival_1_present_ratio", "rival_1_ahead_m")


def test_a_scale_model_is_fed_the_same_inputs():
    small = resized(CAR, 0.25)
    assert small.gauges[0].range_m == RANGE_M / 4
    sim = three_on_the_straight(small, 0.25, small.top_speed_mps / CAR.top_speed_mps)
    np.testing.assert_allclose(sim.inputs[0] * SCALES, FIRST_CARS, atol=1e-2)


def test_fixed_obstacles_ended_cars_and_what_is_off_the_road_are_left_out():
    moving = {"length_m": 2, "travel_m": (10, 0), "speed_mps": 2}
    obstacles = (
        Obstacle(x_m=110, y_m=-4, length_m=2),
        Obstacle(x_m=112, y_m=7.1, **moving),
        Obstacle(x_m=140, y_m=6.9, **moving),
    )
    poses = [[100, 0, 0], [80, 3, np.pi / 2]]
    sim = rigs.simulate(replace(STRAIGHT, obstacles=obstacles), CAR, poses, [0, 9], race_size=2)
    assert sim.readings[0, 1::5] == pytest.approx([-20, 40, 0], abs=1e-3)
    rigs.hold(sim, [0, 0], 1)
    assert sim.ended.tolist() == ["driving", "crashed"]
    assert sim.readings[0, 1::5] == pytest.approx([42, 0, 0], abs=1e-3)


def test_a_crowd_across_a_hairpin_does_not_hide_the_car_ahead():
    curve, _ = hairpins()
    points = np.column_stack([curve.real, curve.imag])[:-1:20]
    track = shapes.build(points, np.full((len(points), 2), HALF_M), closed=True)
    crowd = [[x, y, np.pi] for x in range(-15, 16, 6) for y in (4, 7)]
    poses = [[0, -4, 0], [55, -4, 0], *crowd]
    sim = rigs.simulate(track, CAR, poses, race_size=len(poses))
    np.testing.assert_allclose(sim.readings[0], [1, 55, *[0] * 13], atol=0.05)


def linear(weights, **keys):
    kind = {"kind": "linear", "weights": np.ravel(weights).tolist()}
    return lc.Driver.model_validate({"car": CAR, "driver": kind, **keys})


def test_a_driver_at_half_pace_takes_the_speeds_for_twice_what_they_are():
    """It steers straight when the car behind is 10 m away and gains 2 m/s at full pace."""
    weights = np.zeros((2, 1 + len(SCALES)))
    weights[0, [2, 4]] = 1, 2
    sim = lc.Simulation(STRAIGHT, 3, driver=linear(weights, pace=0.5), race_size=3, threads=1)
    steering = []
    for share in (0.5, 1):
        sim.reset(poses=three_on_the_straight().poses, speed_mps=np.array([10, 5, 12]) * share)
        sim.step()
        steering.append(sim.controls[0, 0])
    assert abs(steering[0]) < 1e-4 < 0.01 < steering[1]


def test_an_export_is_passed_the_readings_in_the_games_units():
    driver = linear(np.random.default_rng(0).normal(0, 0.2, (2, 1 + len(SCALES))))
    source = source_of(driver, "js", Game(scale=0.1, axes="x,-y"), recovery=False)
    in_the_game = np.multiply(FIRST_CARS, np.tile([1, 10, -10, 10, -10], COUNT))
    [controls] = run("js", source, [("decide", [], 0.0, 0.0, 0.0, *in_the_game.tolist())])
    expected = Answerer(driver).answer(np.float32([FIRST_CARS]))[0]
    np.testing.assert_allclose(controls, expected, atol=1e-5)


def test_the_exported_page_reads_it(in_node):  # noqa: F811
    script = """
        race.start(true);
        race.step();
        const { car } = race.driver;
        car.observe();
        return [car.xM, car.yM, ...car.readings];"""
    obstacle = Obstacle(x_m=50, y_m=-3, length_m=1, travel_m=(0, 6), speed_mps=2)
    track, driver = replace(STRAIGHT, obstacles=(obstacle,)), linear(np.zeros(2 + 2 * len(SCALES)))
    x_m, y_m, *readings = in_node(driver, track, script)
    player, crossing, empty = np.reshape(readings, (COUNT, 5))
    to_obstacle_m = np.subtract([50, -3 + 2 * CAR.step_s], np.add([x_m, y_m], origin_of(track)))
    np.testing.assert_allclose(crossing, [1, *to_obstacle_m, 0, 2], atol=1e-3)
    assert (player[0], empty.any()) == (1, False)


@pytest.mark.usefixtures("simulated")
def test_the_gpu_whose_cars_are_alone_reads_empty_places():
    driver = linear([[0, *[1] * len(SCALES)], [0.5, *[0] * len(SCALES)]])
    (outcome,) = driven_alike(batch_of(driver, STRAIGHT, Rules(time_limit_s=0.2), 2))
    assert (outcome.steered == 0).all()


def test_the_agents_of_a_race_observe_each_other():
    race = lc.parallel_env(2, track=STRAIGHT, car=CAR.model_dump(), observations="readings")
    race.reset(seed=1)
    for _ in range(30):
        seen, *_, infos = race.step({"car_0": np.float32([0, 1]), "car_1": np.float32([0, 0])})
    lead = np.r_[
        infos["car_0"]["pose"][:2] - infos["car_1"]["pose"][:2], infos["car_0"]["velocity"][:2]
    ]
    assert lead[2] > 1
    np.testing.assert_allclose(seen["car_1"][:5], [1, *lead], atol=1e-2)
    np.testing.assert_allclose(seen["car_0"][:5], [1, *-lead], atol=1e-2)
    assert race.observation_space("car_0").contains(seen["car_0"])


def test_a_recipe_with_opponents_trains_on_it():
    """Its weights change the score only if the gauge reads something there."""
    scores = []
    for range_m in (RANGE_M, 0.001):
        settings = {"car.gauges+": GAUGE | {"range_m": range_m}, "opponents.0.count": 2}
        trained = lc.train("overtaker", track="oval", settings=settings, generations=1, threads=1)
        scores.append(trained.history[0]["median_score"])
    assert scores[0] != scores[1]


@pytest.mark.parametrize("keys", [{"count": 0}, {"count": 17}, {"range_m": 0}])
def test_what_it_cannot_read_is_refused(keys):
    with pytest.raises(lc.InputError, match=rf"gauges\.0\.{next(iter(keys))}"):
        rigs.make_car(gauges=[GAUGE | keys])
