"""Pure pursuit and follow-the-gap, judged by where their cars go."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.model.cars.load import build_car
from lapcraft.model.drivers.builtin import sized_for
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.drivers.follow_the_gap import FollowTheGap
from lapcraft.model.drivers.pure_pursuit import PurePursuit
from lapcraft.model.ideal import ideal_lap
from lapcraft.model.rules import Ending
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.sim.engine.answers import Answerer
from tests.sim.engine import rigs
from tests.sim.engine.test_waypoint import drive, one_lap, street

PARKLAND = lc.load_track("parkland")
KINDS = {"pure-pursuit": PurePursuit, "follow-the-gap": FollowTheGap}


@pytest.mark.parametrize("scale", [1, 0.15])
@pytest.mark.parametrize(("name", "over_ideal"), [("pure-pursuit", 1.2), ("follow-the-gap", 1.9)])
def test_the_built_in_driver_laps_cleanly_at_any_size(name, over_ideal, scale):
    track = lc.load_track("parkland", scale=scale)
    (result,) = lc.race(name, track=track, laps=2)
    ideal_s = ideal_lap(track, sized_for(lc.load_driver(name), track).car).time_s
    assert (result.ended, result.contacts) == ("finished", 0)
    assert 1 < result.laps_s[1] / ideal_s < over_ideal


@pytest.mark.parametrize("preset", ["gt", "f1tenth", "mini", "arcade"])
@pytest.mark.parametrize("name", KINDS)
def test_the_default_values_suit_other_cars(name, preset):
    car = build_car({"preset": preset}, None, "test")
    track = lc.load_track("parkland", scale=car.width_m / 2)
    run = one_lap(track, lc.Driver(car=car, driver=KINDS[name]()))
    assert (run.ended[0], run.contacts[0]) == (Ending.FINISHED, 0)


def test_pure_pursuit_keeps_to_the_ideal_line_of_a_wider_car():
    driver = lc.load_driver("pure-pursuit")
    wider = driver.car.model_copy(update={"width_m": 2.0 * (1 + 2 * driver.driver.margin)})
    ideal = ideal_lap(PARKLAND, wider)
    (trace,) = drive(PARKLAND, ideal.time_s + 10, (driver, PARKLAND.starts[0]))
    places = shapely.points(trace["x_m"][500:], trace["y_m"][500:])
    assert shapely.distance(places, shapely.LineString(ideal.points)).max() < 0.8
    assert shapely.distance(places, shapely.LineString(PARKLAND.route.path)).max() > 3


def test_pure_pursuit_holds_a_circle_at_its_share_of_the_grip():
    settings = {"driver.path": rigs.circle(50).tolist(), "driver.cornering": 0.6}
    driver = with_settings(lc.load_driver("pure-pursuit"), settings)
    (trace,) = drive(rigs.field(), 20, (driver, (50, 0, np.pi / 2)))
    assert np.hypot(trace["x_m"], trace["y_m"])[-200:] == pytest.approx(50, abs=0.4)
    assert trace["speed_mps"][-200:] == pytest.approx(np.sqrt(0.6 * 12 * 50), rel=0.03)


def test_pure_pursuit_gives_up_its_margin_before_its_line():
    """The route runs through the box, and the way round is too tight for this margin."""
    track = street(12, Obstacle(x_m=200, y_m=2, length_m=4, width_m=8))
    driver = with_settings(lc.load_driver("pure-pursuit"), {"driver.margin": 0.9})
    run = one_lap(track, driver)
    assert (run.ended[0], run.contacts[0]) == (Ending.FINISHED, 0)


def steering_for(*gaps, driver=None):
    """At rest in a round room of 10 m, with openings between these pairs of angles."""
    driver = driver or lc.load_driver("follow-the-gap")
    angles = np.concatenate([fan.angles_deg for fan in driver.car.rays])
    clear = np.any([((angles - low) % 360 <= high - low) for low, high in gaps], axis=0)
    return Answerer(driver).answer(np.array([[*np.where(clear, 100.0, 10.0), 0.0]]))[0, 0]


def test_follow_the_gap_takes_the_wider_gap():
    assert steering_for((-50, -30), (5, 55)) > 0.3
    assert steering_for((-55, -5), (30, 50)) < -0.3
    assert steering_for((-20, 20), (60, 70)) == pytest.approx(0, abs=1e-4)


def test_follow_the_gap_takes_rays_in_any_order_and_ignores_those_behind():
    usual = lc.load_driver("follow-the-gap")
    angles = np.random.default_rng(0).permutation(usual.car.rays[0].angles_deg) % 360
    fans = [angles[:9].tolist(), [120, 150, 180, 210, 240], angles[9:].tolist()]
    mixed = with_settings(usual, {"car.rays": [{"angles_deg": a, "range_m": 300} for a in fans]})
    expected = steering_for((-22, 31))
    assert 0 < expected < 1
    assert steering_for((-22, 31), (110, 250), driver=mixed) == pytest.approx(expected, abs=1e-5)


def test_follow_the_gap_needs_only_rays_and_speed():
    answerer = Answerer(lc.load_driver("follow-the-gap"))
    assert [name for name in answerer.names if not name.startswith("ray_")] == ["speed_mps"]
    assert answerer.memory_size == 0


def test_follow_the_gap_passes_boxes_on_either_side():
    boxes = (Obstacle(x_m=150 * n, y_m=2 * (-1) ** n, length_m=4, width_m=5) for n in (1, 2, 3))
    run = one_lap(replace(street(14), obstacles=tuple(boxes)), "follow-the-gap")
    assert (run.ended[0], run.contacts[0]) == (Ending.FINISHED, 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"car.gauges": []}, "speed_mps gauge"),
        ({"car.rays.0.angles_deg": [-45, 0, 45, 120, 180]}, "this car has 3"),
        ({"car.rays.0.angles_deg": [5, 10, 20, 30, 40]}, "some to each side"),
        ({"car.rays.0.sees": "bodies"}, "this car has 0"),
    ],
)
def test_follow_the_gap_says_what_its_car_lacks(settings, message):
    with pytest.raises(lc.InputError, match=message):
        with_settings(lc.load_driver("follow-the-gap"), settings)
