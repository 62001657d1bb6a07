"""Gauges, responses and noise."""

import numpy as np

import lapcraft as lc
from tests.sim.engine import rigs

POSE = [-40, -20, 0.2]
NOISY = rigs.make_car(
    rays=[{"angles_deg": list(range(-100, -80)), "range_m": 50, "noise": 0.01}],
    gauges=[{**gauge, "noise": 0.1} for gauge in rigs.GAUGES],
)


def test_inputs_are_the_readings_through_each_response():
    fans = [
        {"angles_deg": [0, 90], "range_m": [500, 10], "response": response}
        for response in ("linear", "sqrt", "proximity")
    ]
    sim = rigs.simulate(rigs.arena(), rigs.make_car(rays=fans, gauges=rigs.GAUGES[::-1]), POSE, 9)
    rigs.hold(sim, [-0.3, 0.5], 0.3)
    readings, shares = sim.readings[0], sim.readings[0, :2] / [500, 10]
    assert 0 < shares[0] < shares[1] == 1
    assert sim.velocities.all()
    np.testing.assert_array_equal(readings[6:], sim.velocities[0, ::-1])
    expected = [*shares, *np.sqrt(shares), *(1 - shares), *(readings[6:] / [2, 5, 50])]
    np.testing.assert_allclose(sim.inputs[0], expected, atol=1e-6)


def test_noise_has_its_stated_size_and_no_pattern():
    poses = np.tile(POSE, (300, 1))
    sim = rigs.simulate(rigs.arena(), NOISY, poses)
    silent = {f"car.{name}.noise": 0 for name in ("rays.0", "gauges.0", "gauges.1", "gauges.2")}
    true = rigs.simulate(rigs.arena(), NOISY, POSE, parameters=silent).readings
    readings = np.array([sim.step([0, 0]) for _ in range(200)])
    noise = (readings - true) / np.r_[[0.5] * 20, 5, 0.5, 0.2]
    assert np.abs(noise.mean(axis=(0, 1))).max() < 0.02
    np.testing.assert_allclose(noise.std(axis=(0, 1)), 1, atol=0.015)
    assert abs(np.mean(np.abs(noise) < 1) - 0.683) < 0.02
    for axis, count in enumerate(noise.shape):  # Between steps, cars and sensors.
        series = np.moveaxis(noise, axis, 0).reshape(count, -1)
        assert np.abs(np.corrcoef(series) - np.eye(count)).max() < 5.5 / np.sqrt(series.shape[1])
    assert not sim.velocities.any()


def test_a_noisy_ray_stays_within_its_range():
    car = rigs.make_car(rays=[{"angles_deg": [0], "range_m": 9, "noise": 1, "response": "sqrt"}])
    sim = rigs.simulate(rigs.arena(), car, np.tile(POSE, (200, 1)))
    assert (sim.readings[:, 0].min(), sim.readings[:, 0].max()) == (0, 9)
    assert (sim.inputs[:, 0].min(), sim.inputs[:, 0].max()) == (0, 1)


def test_noise_can_be_given_to_some_cars_only():
    parameters = {"car.gauges.0.noise": [0, 0.1, 0]}
    sim = rigs.simulate(rigs.arena(), rigs.make_car(), [POSE] * 3, parameters=parameters)
    assert np.flatnonzero(np.abs([sim.step([0, 0]) for _ in range(3)]).sum(axis=0)) == [3]


def test_a_seed_repeats_a_run_whatever_else_draws_random_numbers():
    sim, other = (
        lc.Simulation(rigs.load_track("parkland"), 20, car=NOISY.model_dump(), start="moving")
        for _ in range(2)
    )

    def run(seed, disturb=lambda: None):
        readings = [sim.reset(seed=seed)]
        for step in range(20):
            disturb()
            readings.append(sim.reset([3, 17]) if step == 9 else sim.step([0.1, 0.5]))
        return np.array(readings)

    first = run(5)
    assert (run(6) != first).mean() > 0.9
    again = run(5, lambda: (other.step([0, 1]), other.reset(), np.random.random()))  # noqa: NPY002
    assert again.tobytes() == first.tobytes()
    assert (sim.reset() != first[0]).mean() > 0.9
