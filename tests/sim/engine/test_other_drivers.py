"""Each kind of driver against its description, and the sensors that those were made for."""

import numpy as np
import pytest

import lapcraft as lc
from tests.oracle import walls as oracle
from tests.sim.engine import rigs

CARS = 40
TRACK = rigs.load_track("parkland")
POSES = rigs.poses_on_road(TRACK, np.random.default_rng(1), CARS, 0.5)[0]
FAN = {"angles_deg": [-120, -45, 0, 30, 75, 180], "range_m": 25}


def first_decisions(driver, rays=(FAN,), gauges=(), **parameters):
    """The simulation at its start, and the controls that each car then chooses."""
    car = rigs.make_car(rays=list(rays), gauges=list(gauges))
    parameters = {name.replace("__", "."): value for name, value in parameters.items()}
    sim = lc.Simulation(
        TRACK, CARS, driver=lc.Driver(car=car, driver=driver), parameters=parameters, threads=1
    )
    sim.reset(poses=POSES, speed_mps=np.linspace(0, 30, CARS))
    readings, inputs = sim.readings.astype(float), sim.inputs.astype(float)
    sim.step()
    return readings, inputs, np.column_stack([sim._fleet.field(k) for k in ("steering", "pedal")])


@pytest.mark.parametrize("split", [False, True])
def test_linear(split):
    weights = np.random.default_rng(2).normal(0, 0.5, (CARS, 4 if split else 2, 7))
    driver = {"kind": "linear", "split": split}
    _, inputs, controls = first_decisions(driver, driver__weights=weights.reshape(CARS, -1))
    sums = weights[..., 0] + np.einsum("cwi,ci->cw", weights[..., 1:], inputs)
    if split:
        drive, brake, left, right = sums.clip(0, 1).T
        sums = np.column_stack([left - right, drive - brake])
    np.testing.assert_allclose(controls, sums.clip(-1, 1), atol=1e-6)


@pytest.mark.parametrize("split", [False, True])
def test_a_mirrored_linear_driver_steers_the_other_way_in_a_mirror(split):
    car = rigs.make_car(rays=[{"angles_deg": [-40, 0, 40], "range_m": 9}], gauges=rigs.GAUGES[::2])
    driver = lc.Driver(car=car, driver={"kind": "linear", "split": split}).driver
    partners, signs = driver.mirror(car)
    random = np.random.default_rng(3)
    weights, inputs = random.normal(size=len(partners)), np.append(1, random.normal(size=5))
    weights = (weights + signs * weights[partners]).reshape(-1, 6)
    seen, mirrored = weights @ inputs, weights @ (inputs[[0, 3, 2, 1, 4, 5]] * [1, 1, 1, 1, 1, -1])
    np.testing.assert_allclose(mirrored, seen[[0, 1, 3, 2]] if split else seen * [-1, 1])


ACTIVATIONS = {
    "tanh": np.tanh,
    "sigmoid": lambda x: 2 / (1 + np.exp(-x)) - 1,
    "relu": lambda x: x.clip(min=0),
    "linear": lambda x: x,
}


@pytest.mark.parametrize(
    ("activation", "output"), [("sigmoid", "sigmoid"), ("relu", "linear"), ("linear", "tanh")]
)
def test_a_deep_network_with_one_array_of_biases(activation, output):
    sizes = [6, 5, 7, 3, 2]
    weights = np.random.default_rng(4).normal(0, 0.5, (CARS, 30 + 35 + 21 + 6 + 7))
    driver = {"hidden": sizes[1:-1], "activation": activation, "output": output}
    _, signals, controls = first_decisions(
        driver | {"shared_biases": True}, driver__weights=weights
    )
    layers = np.split(weights, np.cumsum([30, 35, 21, 6]), axis=1)
    for layer, units, name in zip(layers, sizes[1:], [activation] * 3 + [output], strict=False):
        sums = np.einsum("cui,ci->cu", layer.reshape(CARS, units, -1), signals)
        signals = ACTIVATIONS[name](sums + layers[-1][:, :units])
    np.testing.assert_allclose(controls, signals.clip(-1, 1), atol=1e-5)


def test_the_braitenberg_reflex():
    driver = {"kind": "braitenberg", "weight_ahead": 3, "weight_abeam": 0.75}
    readings, _, controls = first_decisions(driver)
    nearness = np.where(readings < 25, 1 / readings, 0)
    right, left = nearness[:, :2] @ [0.75, 1.875], nearness[:, 3:5] @ [2.25, 1.125]
    np.testing.assert_array_equal(controls[:, 0], np.sign(right - left))
    np.testing.assert_array_equal(controls[:, 1], np.where(readings[:, 2] < readings[:, 5], -1, 1))
    crossed = first_decisions(driver | {"steering": [1, -1, 0, 0]})[2]
    np.testing.assert_array_equal(crossed, controls * [-1, 1])


def test_feelers_give_one_ratio_and_speed_can_be_centred():
    feelers = {"angles_deg": [45, -45], "range_m": 50, "x_m": 2, "response": "none"}
    gauges = [{"reads": "speed_mps", "full_scale": 30, "response": "centred"}]
    readings, inputs, _ = first_decisions({}, [feelers], [*gauges, {"reads": "feeler_ratio"}])
    left, right = readings[:, :2].T
    expected = np.column_stack([np.linspace(-1, 1, CARS), (right - left) / (right + left)])
    np.testing.assert_allclose(inputs, expected, atol=1e-6)


def test_cars_that_differ_in_their_number_of_rays():
    counts, fan = np.arange(CARS) % 21, {"angles_deg": list(range(-95, 100, 10)), "range_m": 900}
    readings, *_ = first_decisions({}, [fan], car__rays__0__count=counts)
    for pose, count, read in zip(POSES, counts, readings, strict=True):
        angles = [0] if count == 1 else np.linspace(-95, 95, count)
        rays = oracle.rays_of(pose[None], angles)
        expected = oracle.first_hit_m(oracle.segments(TRACK), *rays)[0]
        np.testing.assert_allclose(read, np.append(expected, [900] * (20 - count)), atol=0.02)


@pytest.mark.parametrize(
    ("key", "noise", "angle_deg", "spread_m"),
    [("position_noise_m", 0.2, 90, 0.2), ("heading_noise_deg", 1, 45, np.radians(1) * 5 * 2**0.5)],
)
def test_an_error_in_the_pose_reaches_the_rays_but_not_the_car(key, noise, angle_deg, spread_m):
    road = rigs.road([(0, 0), (400, 0), (800, 0)], 10, closed=False)
    car = rigs.make_car(rays=[{"angles_deg": [angle_deg], "range_m": 50}], **{key: noise})
    sim = rigs.simulate(road, car, [[100, 0, 0]] * 2000)
    assert sim.readings[:, 0].std() == pytest.approx(spread_m, rel=0.06)
    assert not sim.poses[:, 1:].any()
