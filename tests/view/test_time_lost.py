"""Time lost to an `ace`'s plan, against lap times and a known slowing, and in a run's report."""

import re

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.learn.ace.rehearsed import rehearsed
from lapcraft.learn.training.plan_figures import time_lost
from lapcraft.model.drivers.builtin import sized_for
from lapcraft.model.drivers.driver import with_settings
from lapcraft.sim.time_trial import time_trial
from lapcraft.view.reports.replay import ReplayedDrive
from lapcraft.view.reports.time_lost import TimeLost


def ace_on(name):
    track = lc.load_track(name)
    return rehearsed(sized_for(lc.load_driver("ace"), track), track), track


@pytest.fixture(scope="module")
def sketch():
    return ace_on("sketch")


@pytest.mark.parametrize("name", ["flyover", "hillclimb"])
def test_the_corners_add_up_to_the_lap_that_the_engine_timed(name):
    driver, track = ace_on(name)
    run = time_trial(driver, track, 1 + track.closed, record=True)
    lap = TimeLost.of(run)
    total_s = sum(corner.planned_s + corner.lost_s for corner in lap.corners())
    assert total_s == pytest.approx(run.laps_s[-1], abs=0.1)
    assert (lap.flying, lap.touched) == (track.closed, False)
    assert abs(lap.lost_s[-1]) < 0.1 * total_s
    assert len(lap.corners()) > 3
    drive = ReplayedDrive.of(run, "ace")
    off_m = shapely.distance(shapely.LineString(drive.path), shapely.points(drive.x_m, drive.y_m))
    assert np.median(off_m) < driver.car.width_m / 4


def test_slow_notes_lose_time_where_they_are(sketch):
    driver, track = sketch
    plan, speeds = driver.driver.plans[0], np.array(driver.driver.speeds)
    speeds[len(speeds) // 2 :][:2] = -0.5
    slowed = time_lost(with_settings(driver, {"driver.speeds": speeds.tolist()}), track)
    more_s = slowed.lost_s - time_lost(driver, track).lost_s
    at = np.hypot(*(slowed.points - plan.points[len(plan.points) // 2]).T).argmin()
    assert more_s[-1] > 0.3
    assert abs(more_s[at - 20]) < 0.1 * more_s[-1]
    assert more_s[at + 40] > 0.8 * more_s[-1]


def test_corners_that_were_not_reached_have_no_time(sketch):
    driver, track = sketch
    half_s = time_trial(driver, track, 1).laps_s[0] / 2
    lap = TimeLost.of(time_trial(driver, track, 2, half_s, record=True))
    reached = [corner.lost_s is not None for corner in lap.corners()]
    assert reached == sorted(reached, reverse=True)
    assert reached[0]
    assert not (reached[-1] or lap.flying)


def test_the_report_of_a_rehearsal_sets_the_saved_driver_beside_the_first(visit, tmp_path):
    run = lc.train("ace", track="sketch", generations=20, out=tmp_path / "run")
    page = visit(tmp_path / "run" / "report.html")
    first, saved = page.locator(".losses h3").all_inner_texts()
    assert first.startswith("generation 1")
    lost_s = float(re.search(r"([+−]?[\d.]+) s against", saved)[1].replace("−", "-"))
    plan_s = float(re.search(r"The plan takes ([\d.]+) s", page.inner_text("body"))[1])
    assert plan_s + lost_s == pytest.approx(run.best_lap_s, abs=0.05)
    assert page.locator(".losses canvas[width]").count() == 2
