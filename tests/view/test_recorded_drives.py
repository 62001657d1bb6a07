"""What a race records for its replay: contacts, slip, the rays in use, gates and waypoints."""

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.model.drivers.driver import with_settings
from lapcraft.studies.driving import driven
from tests.view.scripted import ring, straight


def generalist(**changes):
    settings = {key.replace("__", "."): value for key, value in changes.items()}
    return with_settings(lc.load_driver("generalist"), settings)


def test_a_race_counts_every_bounce_and_slip_is_seen_in_the_path():
    track = ring(30)
    driver = generalist(rules__walls="bounce", car__traction=0.25, car__hue_deg=200)
    drive = driven("ice", driver, track, laps=3)
    assert lc.race(driver, track=track)[0].contacts == drive.contacts[-1] > 1
    assert drive.hue_deg == 200

    going = np.arctan2(np.gradient(drive.y_m), np.gradient(drive.x_m))
    seen_deg = np.degrees(np.angle(np.exp(1j * (going - drive.heading_rad))))
    moving = drive.speed_mps > 5
    assert np.abs(drive.slip_deg[moving]).max() > 3
    assert np.median(np.abs(seen_deg - drive.slip_deg)[moving]) < 0.3


def test_the_rays_that_are_drawn_end_on_walls():
    fans = [
        {"angles_deg": [-80, -40, 0, 40, 80], "range_m": 500, "count": 4},
        {"angles_deg": [180], "range_m": 500, "x_m": -1},
    ]
    driver = generalist(car__rays=fans, driver__weights=[])
    track = ring()
    drive = driven("still", driver, track, time_limit_s=0.1)
    ahead_m, left_m, angles = drive.ray_mounts.T
    assert np.degrees(angles) == pytest.approx([-80, -80 / 3, 80 / 3, 80, 180])
    tips = ahead_m + 1j * left_m + drive.rays_m[0] * np.exp(1j * angles)
    tips = drive.x_m[0] + 1j * drive.y_m[0] + tips * np.exp(1j * drive.heading_rad[0])
    walls = shapely.MultiLineString([wall.points for wall in track.walls])
    assert shapely.distance(walls, shapely.points(tips.real, tips.imag)).max() < 0.01


def test_gates_and_waypoints_are_marked_where_the_rules_put_them():
    plain = driven("", generalist(), ring(), time_limit_s=0.1).marks
    assert (len(plain.gates), len(plain.waypoints)) == (0, 0)

    driver = generalist(rules__gates=4, rules__score__waypoints=1, rules__waypoint_radius_m=3)
    marks = driven("", driver, ring(), time_limit_s=0.1).marks
    quarters = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
    assert marks.gates == pytest.approx(np.stack([44 * quarters, 56 * quarters], axis=1), abs=0.1)
    assert np.hypot(*marks.waypoints[:, :2].T) == pytest.approx(50, abs=0.1)
    assert set(marks.waypoints[:, 2]) == {3}

    far = driven("", driver, straight((1e6, 0)), time_limit_s=0.1).marks
    assert far.gates[:, 0, 0] - 1e6 == pytest.approx([0, 50, 100, 150], abs=0.1)
    assert far.waypoints[-1, 0] - 1e6 == pytest.approx(200, abs=0.1)
