"""The path planner, against shapes whose speeds can be worked out by hand."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.model.drivers.car_table import COUNT, SPACING, planned_grip_mps2
from lapcraft.model.drivers.path_planning import MOST_NODES, MOST_OF_LOCK, path_table
from lapcraft.model.drivers.waypoint_path import NODE_SIZE, NODES


def planned(points, closed, car, stops=True):
    """Each node's place, direction and squared speed; and the distance between nodes."""
    table = path_table(np.array(points, float), closed, stops, car)
    x, y, along_x, along_y, squared = table[NODES:].reshape(int(table[COUNT]), NODE_SIZE).T
    return x + 1j * y, along_x + 1j * along_y, squared * car.traction, table[SPACING]


def circle(radius_m):
    angles = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    return radius_m * np.column_stack([np.cos(angles), np.sin(angles)])


@pytest.mark.parametrize("way", [1, -1])
def test_a_circle_is_taken_at_the_speed_that_uses_all_the_grip(way):
    car = lc.load_driver("steady").car
    places, along, squared, spacing_m = planned(circle(80)[::way], True, car)
    assert abs(places) == pytest.approx(80, rel=2e-3)
    assert along == pytest.approx(way * 1j * places / abs(places), abs=1e-3)
    assert abs(places - np.roll(places, 1)) == pytest.approx(spacing_m, rel=1e-3)
    assert squared == pytest.approx(80 * planned_grip_mps2(car), rel=0.01)


def test_a_car_that_turns_at_a_set_rate_slows_until_it_can_steer_round():
    car = lc.load_driver("vehicle").car
    radius_m = 1 / (MOST_OF_LOCK * car.curvature_radpm(0.5 * car.top_speed_mps))
    car = car.model_copy(update={"length_m": radius_m / 10})
    squared = planned(circle(radius_m), True, car)[2]
    assert np.sqrt(squared) == pytest.approx(0.5 * car.top_speed_mps, rel=0.02)


def test_an_open_path_keeps_its_ends_and_brakes_to_a_stop_only_if_asked():
    car, points = lc.load_driver("steady").car, [(0, 0), (0, 0), (120, 160), (300, 400), (300, 400)]
    places, _, squared, _ = planned(points, False, car)
    assert places[[0, -1]].tolist() == [0, 300 + 400j]
    braking = min(car.brake_mps2, planned_grip_mps2(car))
    assert squared == pytest.approx(2 * braking * abs(places[-1] - places))
    assert planned(points, False, car, stops=False)[2].min() > car.top_speed_mps**2


def test_a_very_long_path_has_its_nodes_further_apart():
    places, _, _, spacing_m = planned([(0, 0), (1e8, 0)], False, lc.load_driver("steady").car)
    assert len(places) == MOST_NODES
    assert spacing_m == pytest.approx(500, rel=1e-3)
