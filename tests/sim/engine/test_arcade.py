"""The arcade model against closed forms, and the settings that both models share."""

import numpy as np
import pytest

from lapcraft.model.cars.arcade import Arcade
from lapcraft.model.cars.resize import resized
from tests.sim.engine import rigs

STILL = {"turning_degps2": 0, "linear_friction_per_s": 0, "sideways_friction_per_s": 0}
any_step = pytest.mark.parametrize("step_s", [0.005, 0.05])


def driven(held, seconds, speed_mps=0.0, preset="arcade", **figures):
    """(steps + 1, 6): x, y, heading, speed, sideways speed and yaw rate."""
    car = rigs.make_car(preset, **(STILL if preset == "arcade" else {}) | figures)
    sim = rigs.simulate(rigs.field(), car, [0, 0, 0], speed_mps)
    return rigs.hold(sim, held, seconds)[:, 0]


@any_step
def test_thrust_against_linear_friction(step_s):
    end = driven([0, 1], 4, drive_mps2=6, linear_friction_per_s=0.5, step_s=step_s)[-1]
    assert end[3] == pytest.approx(12 * (1 - np.exp(-2)), rel=1e-3)
    assert end[0] == pytest.approx(12 * (4 - 2 * (1 - np.exp(-2))), rel=1e-3)


@any_step
def test_torque_against_angular_friction(step_s):
    end = driven([0.5, 0], 1, turning_degps2=200, angular_friction_per_s=3, step_s=step_s)[-1]
    assert np.degrees(end[5]) == pytest.approx(100 / 3 * (1 - np.exp(-3)), rel=2e-3)
    assert end[0] == end[1] == 0


def test_brakes_stop_it_and_then_it_reverses_at_the_rate_of_its_drive():
    speeds = driven([0, -1], 3, 10, drive_mps2=4, brake_mps2=20, reverse_speed_mps=6)[:, 3]
    np.testing.assert_allclose(speeds[[10, 25, 75, 150]], [6, 0, -4, -6], atol=1e-3)


def test_fading_drive_follows_its_differential_equation():
    # dv/dt = a / (1 + v), so v + v² / 2 = a t.
    speed = driven([0, 1], 5, drive_mps2=8, drive_fade_per_mps=1, step_s=0.002)[-1, 3]
    assert speed + speed**2 / 2 == pytest.approx(40, rel=2e-3)


@pytest.mark.parametrize("speed_mps", [0, 10, -5])
def test_set_rates_of_turn(speed_mps):
    figures = {"turn_rate_degps": 7, "turn_degpm": 3, "turn_fade_per_mps": 0.1}
    rate = driven([-0.5, 0], 0.02, speed_mps, **figures)[-1, 5]
    assert np.degrees(rate) == pytest.approx(-0.5 * (7 + 3 * speed_mps) / (1 + abs(speed_mps) / 10))


@pytest.mark.parametrize(("speed_mps", "share"), [(0, 0), (2, 0.25), (20, 1), (-4, -0.5)])
def test_turning_that_grows_with_speed_swaps_sides_in_reverse(speed_mps, share):
    figures = {"turn_rate_degps": 40, "full_turn_speed_mps": 8}
    assert np.degrees(driven([1, 0], 0.02, speed_mps, **figures)[-1, 5]) == pytest.approx(
        40 * share
    )


def test_a_drift_factor_per_step_is_a_sideways_friction():
    friction = -np.log(0.931) / 0.02
    car = rigs.make_car(
        "arcade", **STILL | {"sideways_friction_per_s": friction, "turn_rate_degps": 900}
    )
    sim = rigs.simulate(rigs.field(), car, [0, 0, 0], 10)
    sideways = rigs.record(sim, [[1, 0]] * 3 + [[0, 0]] * 20)[5:, 0, 4]
    np.testing.assert_allclose(sideways[1:] / sideways[:-1], 0.931, rtol=1e-5)


@pytest.mark.parametrize("traction", [1, 0.25])
def test_it_skids_at_its_grip(traction):
    figures = {"turn_rate_degps": 60, "sideways_friction_per_s": 200, "grip_mps2": 4}
    states = driven([1, 0], 0.6, 30, traction=traction, **figures)
    velocity = (states[:, 3] + 1j * states[:, 4]) * np.exp(1j * states[:, 2])
    np.testing.assert_allclose(np.abs(np.diff(velocity))[3:] / 0.02, 4 * traction, rtol=2e-3)


def test_traction_multiplies_the_friction_of_tyres():
    np.testing.assert_array_equal(
        driven([0.4, 0.3], 2, 25, "gt", friction=1.25, traction=0.5),
        driven([0.4, 0.3], 2, 25, "gt", friction=0.625),
    )


@pytest.mark.parametrize(
    ("given", "taken"), [([0.31, -0.29], [1, 0]), ([-0.4, 0.5], [-1, 1]), ([0.1, -0.9], [0, -1])]
)
def test_three_way_controls_are_full_or_off(given, taken):
    np.testing.assert_array_equal(
        driven(given, 1, 10, "gt", controls="three_way"), driven(taken, 1, 10, "gt")
    )


@pytest.mark.parametrize("step_s", [0.001, 0.1])
def test_the_extremes_that_a_car_file_allows_stay_finite(step_s):
    random, cars = np.random.default_rng(1), 2048
    figures = {f"car.{k}": v for k, v in rigs.extreme_figures(Arcade, random, cars).items()}
    car = rigs.make_car("arcade", step_s=step_s)
    sim = rigs.simulate(rigs.field(), car, np.zeros((cars, 3)), parameters=figures)
    states = rigs.record(sim, random.uniform(-1, 1, (100, cars, 2)))
    assert np.isfinite(states).all()
    assert np.abs(states[..., 3:5]).max() < 400


def test_a_scale_model_drives_the_same_line():
    fades = {"turn_degpm": 2, "turn_fade_per_mps": 0.05, "drive_fade_per_mps": 0.1, "grip_mps2": 5}
    car = rigs.make_car("arcade", **fades)
    ends = [
        rigs.hold(rigs.simulate(rigs.field(), each, [0, 0, 0]), [0.3, 1], seconds)[-1, 0, :3]
        for each, seconds in ((car, 4), (resized(car, 0.25), 2))
    ]
    np.testing.assert_allclose(ends[1], ends[0] * [0.25, 0.25, 1], rtol=1e-3)
