"""The imitation recipe's game, and its study's measures and verdicts."""

import math

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.learn.imitation import network
from lapcraft.learn.recipes.load import load_job
from lapcraft.studies.catalogue import reproduce
from lapcraft.studies.imitation.claims import judge
from lapcraft.studies.imitation.experiments import LATENCIES_S, ImitationExperiments, Pupil, game
from lapcraft.studies.imitation.laps import LapMeasures, drive_laps
from lapcraft.studies.lab import Lab
from lapcraft.studies.results import write_results

WIDE = lc.load_track("oval")


def one_step(recipe, speed_mps, controls):
    """The turn in degrees a step, and the change in forward speed, with no drag."""
    driver = load_job(recipe, settings={"car.linear_friction_per_s": 0}).recipe.first_driver()
    world = lc.Simulation(WIDE, driver=driver)
    world.reset(speed_mps=speed_mps)
    world.step(controls)
    return math.degrees(world.velocities[0, 2] * 0.02), world.velocities[0, 0] - speed_mps


@pytest.mark.parametrize(("speed", "throttle", "brake"), [(2, 40, 0), (6, 100, 0), (5, 0, 30)])
def test_the_car_can_follow_the_articles_formulas(speed, throttle, brake):
    drive = (throttle - 10 * brake) / 100 / (speed + 1)
    gain = 80.8 * drive / 5 * 0.02
    turned, gained = one_step("imitation-formulas", speed, [1 / 3, (throttle - brake) / 100])
    assert gained == pytest.approx(gain, rel=0.03)
    assert turned == pytest.approx(4 * 1 * (speed + gain) / (drive + 16.1), rel=0.005)


def test_by_default_it_follows_the_prose():
    assert one_step("imitation", 4, [0, -0.5])[1] == pytest.approx(
        -2 * one_step("imitation", 4, [0, 0.5])[1], rel=1e-3
    )
    assert one_step("imitation", 0, [1, 0])[0] == 0
    slow, fast = (one_step("imitation", speed, [1, 0])[0] / speed for speed in (2, 8))
    assert fast < 0.7 * slow
    assert -one_step("imitation", -1, [0, -1])[1] <= one_step("imitation", 1, [0, 1])[1] + 1e-6


def test_a_slide_fades_as_in_the_article():
    world = lc.Simulation(WIDE, driver=game()[0], settings={"car.linear_friction_per_s": 0})
    world.reset(speed_mps=5)
    world.step([1, 0])
    slides = [world.step([0, 0])[0, -1] for _ in range(3)]
    assert slides[2] / slides[1] == pytest.approx(0.931, rel=1e-4)


def test_the_painted_map_is_a_circuit_without_doubts():
    track = game()[1]
    assert (track.closed, track.guesses, track.warnings) == (True, (), ())
    assert 6.3 < track.width_min_m < track.width_max_m < 8.2
    assert shapely.LinearRing(track.route.points).is_ccw


def test_laps_of_a_ring_are_measured_as_geometry_says(tmp_path):
    angles = np.linspace(0, math.tau, 200, endpoint=False)
    rows = (f"{20 * math.cos(a)},{20 * math.sin(a)},4,4" for a in angles)
    (tmp_path / "ring.csv").write_text("\n".join(["x_m,y_m,w_tr_right_m,w_tr_left_m", *rows]))
    ring, car = lc.load_track(tmp_path / "ring.csv"), game()[0].car
    follower = lc.Driver(car=car, held_speed_mps=4, driver={"kind": "waypoint", "avoidance": 0})
    laps = drive_laps(follower, ring, 1)
    assert laps.clean == 100
    assert laps.lap_s == pytest.approx(math.tau * 20 / 4, rel=0.05)
    assert math.degrees(1 / 20) < laps.turning_degpm < 1.3 * math.degrees(1 / 20)
    assert 0 < laps.off_line_m < 0.5
    straight = lc.Driver(car=car, held_speed_mps=4, driver={"kind": "linear"})
    assert drive_laps(straight, ring, 1)[:2] == (0, None)


def test_every_verdict_can_go_either_way():
    good, fair, bad = (
        LapMeasures(100, 80, 0.3, 3, 1),
        LapMeasures(100, 80, 0.6, 4, 1),
        LapMeasures(0, None, 2, 9, 1),
    )
    best, poor, lost = Pupil(0.2, good), Pupil(0.3, fair), Pupil(0.3, bad)
    delayed = dict.fromkeys(LATENCIES_S, fair) | {0: good, LATENCIES_S[-1]: bad}
    published = ImitationExperiments(
        80, 1, {}, {"trees": best, "network": Pupil(0.1, fair), "linear": poor},
        dict.fromkeys((4, 8), lost),
        {1: poor, 60: best},
        delayed, best, {"trees": good}, good, good,
    )  # fmt: skip
    contrary = ImitationExperiments(
        60, 1, {}, {"trees": poor, "network": Pupil(0.4, good), "linear": lost},
        dict.fromkeys((4, 8), best),
        {1: best, 60: poor},
        dict.fromkeys(LATENCIES_S, good), best, {"trees": bad}, good, bad,
    )  # fmt: skip
    assert all(claim.holds and claim.verdict for claim in judge([published] * 10))
    assert not any(claim.holds or claim.verdict for claim in judge([contrary] * 10))


def test_the_study_judges_what_was_driven(tmp_path, monkeypatch):
    monkeypatch.setattr("lapcraft.learn.recording.stretches.STRETCH_S", 8.0)
    monkeypatch.setattr(network, "_MOST_ROUNDS", 2)
    lab = Lab(seeds=1, first_seed=1001, tiny=True)
    findings = reproduce("imitation", lab)
    verdicts = {claim.claim: claim.holds for claim in findings.claims}
    assert verdicts["Driving worsens with latency until it fails"]
    assert verdicts["More data helps"]
    write_results(tmp_path, findings, lab.seeds)
    assert "scripted teacher" in (tmp_path / "study.html").read_text(encoding="utf-8")
