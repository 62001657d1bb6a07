"""`ace` plans for patches, and comes back from beyond open edges."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

import lapcraft as lc
from benchmarks.surfaces import patch, race_unwarned, rejoining_s
from lapcraft.model.cars.load import build_car, car_table
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.drivers.plan import plan_for
from lapcraft.model.ideal.speed import Ground, speed_profile

GT = build_car(car_table("gt"), None, "test")
OVAL = lc.load_track("oval", edges="open")


def line_of(track):
    return shapely.LinearRing(plan_for(track, GT, 0.15).points)


def test_speeds_follow_the_closed_forms():
    steps_m, car = np.ones(400), GT.model_copy(update={"drag_kgpm": 0.0})

    def speeds(curvature, *figures):
        ground = Ground(*np.outer(figures, steps_m))
        return speed_profile(steps_m, curvature * steps_m, car, closed=True, ground=ground)

    assert speeds(0.02, 0.3, 0, 0) == pytest.approx(np.sqrt(0.3 * car.cornering_mps2 / 0.02), 1e-2)
    assert speeds(0, 1, 0.5, 0) == pytest.approx(car.push_mps2(0, 0, braking=False) / 0.5, 1e-2)
    assert speeds(0, 1, 0, 10) == pytest.approx(1.5 * car.top_speed_mps, 1e-2)


def test_open_edges_change_no_clean_lap():
    (grassy,), (walled,) = (lc.race("ace", track=each, laps=2) for each in (OVAL, "oval"))
    assert (grassy.laps_s, grassy.excursions, grassy.off_road_s) == (walled.laps_s, 0, 0)


def test_it_slows_for_ice_across_a_bend_where_an_unwarned_car_slides_off():
    plain = plan_for(OVAL, GT, 0.15)
    bend_m = plain.route_m[int(np.argmax(plain.points[:, 0]))]
    icy = replace(OVAL, patches=(patch(OVAL, "ice", (bend_m - 50, bend_m + 50), -1.1, 1.1),))
    (result,) = lc.race("ace", track=icy, laps=3)
    assert (result.ended, result.excursions) == ("finished", 0)
    assert min(result.laps_s) < 1.15 * result.ideal_lap_s
    unwarned = race_unwarned(icy, "gt", laps=3)
    assert unwarned.excursions >= 3


@pytest.mark.parametrize(
    ("kind", "span_m", "shares", "wanted"),
    [
        ("mud", (20, 45), (-1.1, -0.1), False),
        ("boost", (100, 125), (0.1, 1.1), False),  # It is where the car has to brake.
        ("boost", (-50, -25), (0.1, 0.6), True),
    ],
)
def test_its_line_goes_round_a_patch_or_over_it_as_is_quicker(kind, span_m, shares, wanted):
    awkward = patch(OVAL, kind, span_m, *shares)
    assert line_of(OVAL).intersects(awkward.polygon) != wanted
    assert line_of(replace(OVAL, patches=(awkward,))).intersects(awkward.polygon) == wanted


def test_a_stored_plan_keeps_its_surfaces_and_suits_no_others():
    track = replace(OVAL, patches=(patch(OVAL, "ice", (20, 45), -1.1, 1.1),))
    driver = lc.load_driver("ace")
    ace = driver.driver.prepared_for([track], driver.car)
    stored = Driver.from_document(driver.model_copy(update={"driver": ace}).to_document(), "file")
    alone, there = (stored.driver.table(driver.car, each, (0, 0)) for each in (None, track))
    assert alone.tolist() == there.tolist()
    assert stored.driver.plan_number(OVAL, driver.car) is None


@pytest.mark.parametrize("car", ["gt", "arcade"])
def test_from_anywhere_off_the_road_it_races_again_within_ten_seconds(car):
    assert np.mean(rejoining_s(lc.load_track("parkland", edges="open"), car, 128) <= 10) >= 0.95
