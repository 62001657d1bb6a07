"""Gates, waypoints and the score's terms, on roads where each can be worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

import lapcraft as lc
from tests.sim.engine import rigs

CAR = rigs.make_car("arcade", linear_friction_per_s=0, turning_degps2=0)
ROAD = rigs.road([(0, 0), (400, 0), (800, 0)], 10, closed=False)
RING = rigs.road(rigs.circle(50), 12)


def scored_by(term, **rules):
    rules = {f"rules.{key}": value for key, value in rules.items()}
    return rigs.ENDLESS | rules | {"rules.score": {"pace": 0, term: 1}}


def on_the_road(settings, speed_mps=10.0, track=ROAD, x_m=100):
    return rigs.simulate(track, CAR, [x_m, 0, 0], speed_mps, settings)


@pytest.mark.parametrize(("term", "score"), [("gates", 3), ("gate_numbers", 1 + 2 + 3)])
def test_a_gate_pays_once_however_often_it_is_crossed(term, score):
    sim = on_the_road(scored_by(term, gates=7))
    rigs.hold(sim, [0, 0], 31)
    path = rigs.record(sim, [[0, -1]] * 150 + [[0, 1]] * 130 + [[0, -1]] * 300)[:, 0, 0]
    assert np.count_nonzero(np.diff(path > 400)) == 3
    assert sim.scores[0] == score


@pytest.mark.parametrize(
    ("term", "expected"),
    [("gates", 14), ("gate_numbers", 56), ("finish", 1), ("waypoints", 2), ("contacts", 0)],
)
def test_two_laps(term, expected):
    car = rigs.make_car()
    sim = rigs.simulate(RING, car, [50, 0, np.pi / 2], 15, scored_by(term, gates=8, laps=2))
    rigs.follow(sim, car, rigs.circle(50), 15, 60, look_m=8)
    assert sim.ended[0] == "finished"
    assert sim.scores[0] == pytest.approx(expected, abs=0.01)


def test_only_a_finish_earns_the_time_that_is_left():
    sim = rigs.simulate(
        ROAD, CAR, [[100, 0, 0]] * 2, [20, 5], scored_by("time_left", time_limit_s=90)
    )
    rigs.hold(sim, [0, 0], 40)
    np.testing.assert_allclose(sim.scores, [90 - 700 / 20, 0], atol=0.01)


def test_the_odometer_counts_both_ways():
    sim = on_the_road(scored_by("odometer"))
    path = rigs.hold(sim, [0, -1], 4)[:, 0, 0]
    assert sim.scores[0] == pytest.approx(np.abs(np.diff(path)).sum(), rel=1e-4)


def test_going_back_through_a_lower_gate_ends_the_run_and_keeps_the_score():
    sim = on_the_road(scored_by("gate_numbers", gates=7, lower_gate_ends=True))
    rigs.hold(sim, [0, 0], 25)
    rigs.hold(sim, [0, -1], 30)
    assert (sim.ended[0], sim.scores[0]) == ("wrong_way", 3)
    assert sim.poses[0, 0] == pytest.approx(200, abs=0.3)


def test_a_one_way_line_stops_a_car_going_back_but_not_going_on():
    sim = on_the_road(scored_by("distance", one_way_line=True), 0)
    assert rigs.hold(sim, [0, -1], 5)[:, 0, 0].min() == pytest.approx(96, abs=0.25)
    rigs.hold(sim, [0, 1], 2)
    assert sim.progress_m[0] > 15


@pytest.mark.parametrize(("radius_m", "passed"), [(5, 2.5), (3, 0.5)])
def test_waypoints_count_only_in_order_and_within_reach(radius_m, passed):
    points = np.array([(50, 0), (200, 0), (300, 4), (400, 0), (500, 0)], float)
    settings = scored_by("waypoints", waypoint_radius_m=radius_m)
    sim = on_the_road(settings, 25, replace(ROAD, waypoints=points), x_m=125)
    rigs.hold(sim, [0, 0], 11)
    # It began half-way along a leg. One that misses the third is 100 m past it, a whole leg.
    assert sim.scores[0] * len(points) == pytest.approx(passed, abs=0.01)


def test_the_bearing_of_the_next_waypoint_is_positive_to_the_left():
    car = rigs.make_car(gauges=[{"reads": "waypoint_bearing_rad"}])
    poses = np.random.default_rng(1).uniform([10, -3, -np.pi], [250, 3, np.pi], (200, 3))
    sim = rigs.simulate(replace(ROAD, waypoints=np.array([[300.0, 4]])), car, poses)
    expected = np.angle((300 + 4j - poses[:, 0] - 1j * poses[:, 1]) / np.exp(1j * poses[:, 2]))
    np.testing.assert_allclose(sim.readings[:, 0], expected, atol=1e-5)


def test_scoring_gates_without_any_is_refused():
    with pytest.raises(lc.InputError, match="Set gates to 2 or more"):
        on_the_road(scored_by("gates"))
