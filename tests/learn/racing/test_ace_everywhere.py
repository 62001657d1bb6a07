"""Whatever takes a driver takes an `ace`, and has it rehearse in the car that it will drive."""

from dataclasses import replace

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.apps.serve.load import load_service
from lapcraft.apps.serve.service import Service
from lapcraft.learn.evaluation.jobs import DriveJob
from lapcraft.learn.evaluation.plan import EvaluationPlan
from lapcraft.learn.racing.entrants import Entrants
from lapcraft.learn.runs.load import ready_for, with_car
from lapcraft.model.drivers.driver import with_settings

OVAL = lc.load_track("oval")


def rehearsed(track=OVAL):
    return with_car(lc.load_driver("ace"), "ace", None, track)


def test_a_simulation_rehearses():
    cars = lc.Simulation(OVAL, driver="ace", threads=1)
    while not cars.laps[0] and cars.clock_s < 100:
        cars.step()
    assert cars.laps_s() == pytest.approx(lc.race("ace", track=OVAL, laps=1)[0].laps_s)


def test_settings_come_before_the_rehearsal():
    settings = {"car.friction": 0.7}
    expected = ready_for(with_settings(lc.load_driver("ace"), settings), OVAL).driver
    assert expected != rehearsed().driver
    assert Entrants(["ace"], None, settings).on(OVAL, 1)[0].driver == expected
    assert lc.Simulation(OVAL, driver="ace", settings=settings)._driver.driver == expected
    assert load_service("ace", "oval", {}, settings).driver.driver == expected


def test_an_evaluation_rehearses_inside_its_jobs():
    plan = EvaluationPlan(Entrants(["ace"], None, None), [OVAL], range(1, 3), 2)
    [job] = [each for each in plan.jobs if isinstance(each, DriveJob)]
    assert not job.driver.driver.plans
    ready = replace(job, driver=job.driver.model_copy(update={"driver": rehearsed().driver}))
    assert job() == ready()
    assert [(each.ended, each.contacts) for each in job()] == [("finished", 0)] * 2


def test_a_service_needs_a_plan_or_a_track():
    with pytest.raises(lc.InputError, match="Name a --track"):
        load_service("ace", None, {}, {})


def test_a_service_with_only_a_plan_answers_as_the_engine_far_from_the_origin(tmp_path):
    rows = "".join(f"{x + 3e6},{y - 5e6}\n" for x, y in OVAL.route.points)
    (tmp_path / "far.csv").write_text("x_m,y_m\n" + rows)
    track = lc.load_track(tmp_path / "far.csv", width_m=14)
    driver = rehearsed(track)
    service, off = Service(driver), []
    cars = lc.Simulation(track, driver=driver, threads=1)
    names = "x_m", "y_m", "heading_rad", "speed_mps", "sideways_speed_mps", "yaw_rate_radps"
    for _ in range(300):
        state = dict(zip(names, np.hstack([cars.poses, cars.velocities])[0].tolist(), strict=True))
        answer = service.answer([service.row(state, "")], [("car", False)])
        cars.step()
        off.append(np.abs(answer - cars.controls).max())
    assert np.quantile(off, 0.97) < 2e-3


@pytest.mark.parametrize("keys", [{"track": OVAL}, {"recipe": "imitation"}])
def test_its_log_has_rays_and_teaches_a_driver_that_reads_them(keys, tmp_path):
    made = lc.record("ace", tmp_path / "log.csv", minutes=2, **keys)
    assert sum(made.mishaps.values()) <= 1
    assert made.mean_speed_mps > 3
    rounds = {"rounds": 1, "round_minutes": 0.2}
    pupil = lc.imitate(made.log_path, model="linear", laps=1, **rounds).driver
    assert pupil.recovery
    assert bool(pupil.held_speed_mps) == ("recipe" in keys)  # In that car it never lifts.
    assert pupil.car.ray_count >= 8
