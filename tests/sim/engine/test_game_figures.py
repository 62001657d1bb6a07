"""The figures that describe games' cars, against closed forms."""

import numpy as np
import pytest

from tests.sim.engine import rigs

NO_DRAG = {"gt": {"drag_kgpm": 0}, "arcade": {"linear_friction_per_s": 0}}
both_models = pytest.mark.parametrize("preset", NO_DRAG)


def driven(preset, held, seconds, speed_mps=0.0, **figures):
    """(steps + 1, 6): x, y, heading, speed, sideways speed and yaw rate."""
    car = rigs.make_car(preset, **NO_DRAG[preset] | figures)
    return rigs.hold(rigs.simulate(rigs.field(), car, [0, 0, 0], speed_mps), held, seconds)[:, 0]


@both_models
@pytest.mark.parametrize("speed_mps", [10, -4])
def test_rolling_friction_stops_a_car_and_never_turns_it_back(preset, speed_mps):
    end = driven(preset, [0, 0], 8, speed_mps, rolling_mps2=2)[-1]
    assert (end[0], end[3]) == pytest.approx((speed_mps * abs(speed_mps) / 4, 0), rel=0.02)


@both_models
def test_the_drive_must_overcome_rolling_friction(preset):
    figures = {"rolling_mps2": 2, "drive_mps2": 5, "top_speed_mps": 12}
    assert driven(preset, [0, 0.3], 1, **figures)[-1, 0] == 0
    speeds = driven(preset, [0, 1], 6, **figures)[:, 3]
    assert speeds[[100, -1]] == pytest.approx([6, 12], rel=1e-3)


@both_models
def test_below_its_least_speed_a_car_stops_only_with_the_pedal_up(preset):
    assert driven(preset, [0, 0], 0.02, 0.9, least_speed_mps=1)[-1, 3] == 0
    assert driven(preset, [0, 0], 0.02, 1.1, least_speed_mps=1)[-1, 3] == pytest.approx(1.1)
    assert driven(preset, [0, 0.1], 0.02, 0.9, least_speed_mps=1)[-1, 3] > 0.9


@pytest.mark.parametrize(
    ("figures", "wheel_deg"), [({"lock_fade_per_mps": 1}, 30 / 3), ({"wheel_stop_deg": 7}, 7)]
)
def test_a_slow_turn_follows_the_wheels(figures, wheel_deg):
    axles = {"front_axle_m": 1.5, "rear_axle_m": 1.5, "lock_deg": 30, "top_speed_mps": 2}
    end = driven("gt", [1, 1], 3, 2, **axles | figures)[-1]
    assert end[5] / end[3] == pytest.approx(np.tan(np.radians(wheel_deg)) / 3, rel=0.02)


def test_spinning_wheels_give_back_the_drive_that_the_tyres_could_not():
    figures = {"drive_mps2": 8, "friction": 1, "drive_grip": 0.5, "step_s": 0.005}
    controls = [[0, 1]] * 200 + [[0, 0]] * 400
    for wheelspin, end_mps in ((0, 0.5 * 9.81), (2, 8)):
        car = rigs.make_car("gt", drag_kgpm=0, wheelspin=wheelspin, **figures)
        speeds = rigs.record(rigs.simulate(rigs.field(), car, [0, 0, 0]), controls)[:, 0, 3]
        assert speeds[[200, -1]] == pytest.approx([0.5 * 9.81, end_mps], rel=0.01)
