"""An `ace` recovers by its plan, and keeps its place on it meanwhile."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.model.drivers.plan_table import ALONG, JOINED

TRACK = lc.load_track("parkland")
CARS = 48


def drive(cars, seconds, controls=lambda: None):
    """The metres that each car gains."""
    before = cars.progress_m
    for _ in range(round(seconds / cars.step_s)):
        cars.step(controls())
    return cars.progress_m - before


def stranded(car, recovery):
    """Each is pointed its own way, from backwards to sideways, and driven on into any wall."""
    keys = {"driver": "ace", "car": car, "start": "standing", "threads": 1}
    cars = lc.Simulation(TRACK, CARS, settings={"recovery": recovery}, **keys)
    cars.reset(poses=cars.poses + np.outer(np.linspace(1, 2 * np.pi - 1, CARS), [0, 0, 1]))
    drive(cars, 4, lambda: np.outer(4 - cars.velocities[:, 0], [0, 1]))
    assert np.mean(cars.contacts > 0) > 0.5
    return cars


@pytest.mark.parametrize("car", [None, "arcade"])
def test_it_gets_away_from_every_pose(car):
    assert drive(stranded(car, True), 25).min() > 100


def test_without_it_some_do_not():
    assert drive(stranded(None, False), 25).min() < 100


@pytest.mark.parametrize("car", [None, "arcade"])
def test_it_gets_past_boxes_on_its_line_that_its_plan_lacks(car):
    cars = lc.Simulation(TRACK, CARS, driver="ace", car=car, start="standing", threads=1)
    places = cars._driver.driver.plans[0].points[50::200]
    cars.obstacles = [{"x_m": x, "y_m": y, "length_m": 2.4} for x, y in places.tolist()]
    gained_m = drive(cars, 120)
    assert cars.contacts.all()
    assert np.mean(gained_m > 2 * TRACK.length_m / len(places)) > 0.9


def test_it_changes_nothing_for_a_car_that_needs_none():
    on, off = (
        lc.race("ace", track=TRACK, laps=2, settings={"recovery": each})[0]
        for each in (True, False)
    )
    assert len(on.laps_s) == 2
    assert on.laps_s == off.laps_s


def test_a_car_never_has_to_search_for_its_place_again():
    """A search could take another stretch, where the road crosses itself."""
    cars = lc.Simulation(TRACK, CARS, driver="ace", start="standing", threads=1)
    cars.reset(poses=cars.poses + np.array([0, 0, np.pi]))
    rows, legs = [], []
    for _ in range(round(20 / cars.step_s)):
        cars.step()
        rows.append(cars._fleet.blocks.memory[:, [JOINED, ALONG]].transpose(1, 0, 2).reshape(2, -1))
        legs.append(cars._fleet.field("leg").copy())
    joined, along_m = np.stack(rows, axis=1)
    assert np.any(legs, axis=0).all()
    assert not legs[-1].any()
    assert joined.all()
    steps_m = np.abs(np.diff(along_m, axis=0))
    assert ((steps_m < 5) | (steps_m > 0.9 * TRACK.length_m)).all()
