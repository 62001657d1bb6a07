"""The `road_geometry` gauge, against closed forms and a slow oracle, and in use."""

import gymnasium
import numpy as np
import pytest

import lapcraft as lc
from lapcraft.model.cars.resize import resized
from lapcraft.model.rules import Rules
from tests.exports.test_page_race import in_node  # noqa: F401 (a fixture)
from tests.learn.backends.gpu.conftest import simulated  # noqa: F401 (a fixture)
from tests.learn.backends.gpu.test_kernel import batch_of, driven_alike
from tests.model.tracks import shapes
from tests.oracle import road_geometry as oracle
from tests.sim.engine import rigs

RADIUS_M, WIDTH_M, CENTRE = 60.0, 12.0, np.array([500.0, -200.0])
RING = rigs.road(CENTRE + rigs.circle(RADIUS_M, 720), WIDTH_M)
DISTANCES_M = [0.0, 20.0, 75.0]
GAUGE = {"reads": "road_geometry", "distances_m": DISTANCES_M}
CAR = {"preset": "gt", "width_m": 2, "rays": [], "gauges": [GAUGE]}
SCALES = np.array([10, 1, 10, 10, *[100, 100, 0.02, 10] * 3])


def assert_close(readings, expected, metres=0.03, radians=0.001, curvature=2e-4):
    allowed = [metres, radians, metres, metres, *[metres, metres, curvature, metres] * 3]
    errors = np.abs(readings - expected).reshape(-1, len(allowed))
    np.testing.assert_array_less(errors.max(axis=0), allowed)


def ring_poses(count=40):
    """They face every way, and the first three are on or just beside the line."""
    angle, out_m, askew = np.random.default_rng(0).uniform([0, -3, -3], [6.3, 3, 3], (count, 3)).T
    angle[:3] = 0, -0.01, 0.01
    place = complex(*CENTRE) + (RADIUS_M + out_m) * np.exp(1j * angle)
    return np.column_stack([place.real, place.imag, angle + np.pi / 2 + askew])


def on_the_ring(poses, distances_m=DISTANCES_M):
    place, nose = (poses[:, :2] - CENTRE) @ [1, 1j], np.exp(1j * poses[:, 2])
    offset_m, room_m = RADIUS_M - abs(place), WIDTH_M / 2 - 1
    columns = [offset_m, np.angle(nose / (1j * place)), room_m - offset_m, room_m + offset_m]
    for distance_m in distances_m:
        point = (RADIUS_M * np.exp(1j * (np.angle(place) + distance_m / RADIUS_M)) - place) / nose
        columns += [point.real, point.imag, 1 / RADIUS_M, WIDTH_M]
    return np.column_stack(np.broadcast_arrays(*columns))


def test_a_ring_is_read_at_each_cars_own_distances_even_laps_ahead():
    poses, distances_m = ring_poses(), np.random.default_rng(1).uniform(0, [30, 300, 900], (40, 3))
    own = {"car.gauges.0.distances_m": distances_m}
    sim = rigs.simulate(RING, rigs.make_car(**CAR), poses, parameters=own)
    assert_close(sim.readings, on_the_ring(poses, distances_m.T))
    np.testing.assert_allclose(sim.inputs, sim.readings / SCALES, rtol=1e-5)


def test_a_straight_whose_route_is_off_centre_goes_on_past_its_end():
    """The road's edges are at y = 8 and y = −4."""
    points = np.column_stack([np.linspace(0, 100, 21), np.zeros(21)])
    track = shapes.build(points, np.tile([8.0, 4.0], (21, 1)), closed=False)
    x, y, heading = np.random.default_rng(0).uniform([5, -1, -3], [95, 5, 3], (40, 3)).T
    sim = rigs.simulate(track, rigs.make_car(**CAR), np.column_stack([x, y, heading]))
    columns = [y - 2, heading, 7 - y, y + 3]
    for distance_m in DISTANCES_M:
        point = (distance_m + 1j * (2 - y)) * np.exp(-1j * heading)
        columns += [point.real, point.imag, 0, 12]
    assert_close(sim.readings, np.column_stack(np.broadcast_arrays(*columns)), metres=0.002)


def bridge():
    t = np.linspace(1, 1 + 2 * np.pi, 20_001)
    return 200 * np.sin(t) + 90j * np.sin(2 * t), 6 + np.sin(3 * t), True


def winding():
    x = np.linspace(0, 500, 20_001)
    return x + 25j * np.sin(x / 40), 6 + np.sin(x / 30), False


def spiral():
    """Its wide first turn lies half a metre from its narrow second."""
    angle = np.linspace(-1, 13, 20_001)
    radius_m = 70 - 11.5 * angle / (2 * np.pi)
    return radius_m * np.exp(1j * angle), 5.5 + 2.5 * np.cos(angle / 2), False


@pytest.mark.parametrize("shape", [bridge, winding, spiral])
def test_a_car_that_keeps_to_one_side_reads_only_its_own_stretch(shape):
    curve, half_m, closed = shape()
    given = slice(None, -1 if closed else None, 25)
    points = np.column_stack([curve.real, curve.imag])
    track = shapes.build(points[given], np.tile(half_m[given, None], 2), closed=closed)
    side = curve + 1j * np.exp(1j * np.angle(np.gradient(curve))) * (half_m - 1.5)
    path = np.column_stack([side.real, side.imag])[given]
    car = rigs.make_car(**CAR | {"width_m": 1, "length_m": 3, "step_s": 0.1})
    start = [*path[20], np.angle(complex(*(path[21] - path[20])))]
    sim, poses, readings, target = rigs.simulate(track, car, start, 10), [], [], 20
    end_m = track.length_m * 1.05 if closed else track.length_m - 120
    while sim.progress_m[0] < end_m:
        assert sim.ended[0] == "driving"
        place = complex(*sim.poses[0, :2])
        while abs(complex(*path[target % len(path)]) - place) < 6:
            target += 1
        aim = (complex(*path[target % len(path)]) - place) * np.exp(-1j * sim.poses[0, 2])
        wheel_rad = 2 * aim.imag / abs(aim) ** 2 * (car.front_axle_m + car.rear_axle_m)
        poses.append(sim.poses[0])
        readings.append(sim.readings[0])
        sim.step([wheel_rad / np.radians(car.lock_deg), 0.4 * (10 - sim.velocities[0, 0])])

    start_m = track.route.distances_m[20]
    expected = oracle.readings(curve, half_m, closed, poses, start_m, DISTANCES_M, car.width_m)
    assert_close(np.array(readings), expected, metres=0.2, radians=0.01, curvature=0.001)
    if shape is not winding:
        nearest_m = [np.abs(curve - complex(x, y)).min() for x, y, _ in poses]
        assert (np.abs(expected[:, 0]) - nearest_m).max() > 1, "No other stretch came nearer."


def test_noise_in_the_pose_moves_all_the_readings_together():
    poses = np.tile(ring_poses(4)[3], (1000, 1))
    sim = rigs.simulate(RING, rigs.make_car(**CAR, position_noise_m=0.1), poses)
    errors = sim.readings - on_the_ring(poses)
    np.testing.assert_allclose(errors[:, [0, 2, 3, 4, 5]].std(axis=0), 0.1, rtol=0.1)
    np.testing.assert_allclose(errors[:, 4:6], errors[:, 8:10], atol=0.03)


def test_a_scale_model_is_fed_the_same_inputs():
    poses, small = ring_poses(), resized(rigs.make_car(**CAR), 0.25)
    track = rigs.road(rigs.circle(RADIUS_M / 4, 720), WIDTH_M / 4)
    sim = rigs.simulate(track, small, (poses - [*CENTRE, 0]) / [4, 4, 1])
    assert_close(sim.inputs * SCALES, on_the_ring(poses))


@pytest.mark.parametrize("distances_m", [[], [-1], [1e5], [float("nan")], [1] * 65])
def test_distances_that_it_cannot_read_are_refused(distances_m):
    with pytest.raises(lc.InputError, match=r"gauges\.0\.distances_m"):
        rigs.make_car(gauges=[GAUGE | {"distances_m": distances_m}])


def test_one_environment_and_a_batch_observe_it_as_they_step():
    poses = ring_poses(4)
    one = gymnasium.make("Lapcraft/Race-v0", track=RING, car=CAR)
    batch = gymnasium.make_vec("Lapcraft/Race-v0", 4, track=RING, car=CAR, observations="readings")
    one.reset(options={"pose": poses[3], "speed_mps": 3.0})
    batch.reset(options={"pose": poses, "speed_mps": 3.0})
    for _ in range(10):
        inputs, *_, info = one.step(np.float32([0.5, 1]))
        readings, *_, infos = batch.step(np.float32([[0.5, 1]] * 4))
        assert one.observation_space.contains(inputs)
        assert batch.observation_space.contains(readings)
        assert_close(inputs * SCALES, on_the_ring(info["pose"][None]))
        assert_close(readings, on_the_ring(infos["pose"]))


def test_a_mirrored_network_with_no_rays_learns_to_lap_over_a_bridge():
    settings = {"car.rays": [], "car.gauges": [GAUGE, rigs.SPEED], "trials.probes.rounds": []}
    run = lc.train(track="flyover", car="gt", settings=settings, generations=60, threads=1)
    (result,) = lc.race(run.driver, track="flyover", laps=2)
    assert (result.ended, result.contacts) == ("finished", 0)
    assert result.laps_s[-1] < 1.4 * result.ideal_lap_s


def steering_for_the_middle():
    weights = np.zeros((2, 1 + len(SCALES)))
    weights[0, 10], weights[1, 0] = 3, 0.3
    kind = {"kind": "linear", "weights": weights.ravel().tolist()}
    return lc.Driver.model_validate({"car": rigs.make_car(**CAR), "driver": kind})


@pytest.mark.usefixtures("simulated")
def test_the_gpu_reads_it_on_a_circuit_and_an_open_road():
    tracks = RING, rigs.road(rigs.circle(90)[:200], WIDTH_M, closed=False)
    rules = Rules(time_limit_s=1.0)
    batches = [batch_of(steering_for_the_middle(), track, rules, 2) for track in tracks]
    assert all((driven_alike(batch)[0].progress_m > 0.5).all() for batch in batches)


def test_the_exported_page_reads_it(in_node):  # noqa: F811
    script = """
        race.start(true);
        while (race.driver.progressM < 30) race.step();
        const { car } = race.driver;
        car.observe();
        return [[car.xM, car.yM, car.headingRad], [...car.readings]];"""
    pose, readings = in_node(steering_for_the_middle(), RING, script)
    assert_close(readings, on_the_ring(np.add([pose], [*CENTRE, 0])))
