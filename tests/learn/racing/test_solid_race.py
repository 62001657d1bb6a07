"""Races of solid cars. Results are checked against the poses in their traces."""

import csv
import logging
from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import shapely

import lapcraft as lc
from lapcraft.learn.racing.entrants import solid_entrant
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Pose
from lapcraft.sim.race import Race
from lapcraft.sim.results import finishing_places
from tests.oracle import walls as oracle
from tests.view.scripted import ring, straight

RING = ring(60, width_m=16)
"""Anticlockwise about the origin from the x axis, so a car's laps are the turns of its bearing."""
DEAD = {"car.drive_mps2": 0}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def traced(drivers, track=RING, **options):
    """The results, and each car's columns."""
    results = lc.race(drivers, track=track, trace="trace.csv", **options)
    cars = defaultdict(lambda: defaultdict(list))
    with Path("trace.csv").open() as file:
        for row in csv.DictReader(file):
            for name, cell in row.items():
                cars[int(row["car"])][name].append(
                    cell if name == "state" else float(cell or "nan")
                )
    return results, [{k: np.array(v) for k, v in cars[car].items()} for car in sorted(cars)]


def turns(car):
    return np.unwrap(np.arctan2(car["y_m"], car["x_m"])) / (2 * np.pi)


def entrants(*settings, name="steady", track=RING, laps=1):
    return [solid_entrant(lc.load_driver(name), track, laps, each) for each in settings]


def solid_race(drivers, track=RING, **options):
    return Race.of_drivers(drivers, track, solid=True, **options)


def test_places_gaps_and_laps_are_those_of_the_trace():
    drivers = ["cautious", "generalist", "aggressive", "steady"]
    results, cars = traced(drivers, laps=2, settings={"1.pace": 0.6})
    assert [result.driver for result in results] == drivers
    assert (np.diff([0, *(turns(car)[0] for car in cars)]) < 0).all()
    home_s = []
    for result, car in zip(results, cars, strict=True):
        crossings_s = np.interp([1, 2], np.maximum.accumulate(turns(car)), car["time_s"])
        assert np.cumsum(result.laps_s) == pytest.approx(crossings_s, abs=0.02)
        assert np.diff(car["time_s"]) == pytest.approx(0.02)
        assert 0 <= car["time_s"][-1] - result.time_s <= 0.02
        home_s.append(crossings_s[-1])
    assert [result.place for result in results] == list(np.argsort(np.argsort(home_s)) + 1)
    assert results[0].place > 1
    gaps_s = np.array(home_s) - min(home_s)
    assert [result.gap_s for result in results] == pytest.approx(gaps_s, abs=0.02)
    for one, other in combinations(cars, 2):
        rows = min(len(one["x_m"]), len(other["x_m"]))
        poses = [np.c_[c["x_m"], c["y_m"], c["heading_rad"]][:rows] for c in (one, other)]
        assert not shapely.intersects(*(oracle.bodies(each, 4.66, 1.96) for each in poses)).any()


def test_the_trace_has_states_only_where_a_driver_has_them():
    settings = {"recovery": False}
    _, (steady, network) = traced(["steady", "generalist"], laps=1, settings=settings)
    assert set(network["state"]) == {""}
    assert "accelerating" in set(steady["state"]) <= {"accelerating", "braking", "idle"}
    assert (steady["pedal"][steady["state"] == "accelerating"] > 0).all()
    assert (steady["pedal"][steady["state"] == "braking"] < 0).all()
    assert "state" not in traced(["generalist"], laps=1)[1][0]


@pytest.mark.parametrize(("other_step_s", "shared_s"), [(0.04, 0.02), (0.05, 0.01)])
def test_cars_share_one_step_and_keep_their_decision_periods(other_step_s, shared_s):
    settings = {"1.decision_steps": 3, "2.car.step_s": other_step_s, "2.decision_steps": 1}
    results, cars = traced(["steady", "generalist"], laps=1, settings=settings)
    assert {result.ended for result in results} == {"finished"}
    for car, period_s in zip(cars, (0.06, other_step_s), strict=True):
        assert np.diff(car["time_s"]) == pytest.approx(shared_s)
        changes = np.flatnonzero(np.diff(car["steering"])) + 1
        assert np.gcd.reduce(changes) * shared_s == pytest.approx(period_s)


def test_a_race_repeats_whatever_is_recorded_and_the_seed_chooses_its_noise():
    drivers = ["steady", "generalist", "generalist"]
    options = {"track": RING, "laps": 1, "settings": {"car.rays.0.noise": 0.01}}
    first = lc.race(drivers, **options)
    assert first == lc.race(drivers, **options, trace="t.csv", replay="r.html")
    assert first != lc.race(drivers, **options, seed=2)


def test_a_race_is_the_same_alone_as_in_a_batch():
    noisy = {"car.rays.0.noise": 0.02}
    drivers = entrants(noisy, noisy | {"pace": 0.7}) + entrants(noisy, name="generalist")
    batch = solid_race(drivers, seeds=range(20), threads=2).run(record=True)
    before, same = batch[3 * 16 : 3 * 17], batch[3 * 17 : 3 * 18]
    alone = solid_race(drivers, seeds=[17]).run(record=True)
    assert [run.laps_s for run in same] == [run.laps_s for run in alone]
    assert [run.laps_s for run in before] != [run.laps_s for run in alone]
    np.testing.assert_array_equal(same[2].columns()["x_m"], alone[2].columns()["x_m"])


def test_like_drivers_share_a_group_and_drive_as_they_would_in_their_own():
    changes = [{}, {"driver.cornering": 0.4, "car.mass_kg": 900}, {"pace": 0.8}]
    shared = solid_race(entrants(*changes), RING)
    apart = solid_race(entrants(*changes), RING, tracks=[RING, replace(RING), replace(RING)])
    assert (len(shared.batches), len(apart.batches)) == (1, 3)
    poses = [[0, 60, np.pi], [-60, 0, -np.pi / 2], [0, -60, 0]]
    times_s = [
        [run.time_s for run in solid_race(entrants(*changes), starts=poses, **options).run()]
        for options in ({}, {"tracks": [RING, replace(RING), replace(RING)]})
    ]
    assert times_s[0] == times_s[1]
    assert times_s[0][1] > 1.1 * times_s[0][0]


def test_a_driver_may_have_a_route_of_its_own():
    backwards = replace(
        RING,
        route=replace(RING.route, points=RING.route.points * [1, -1]),
        starts=(Pose(60, 0, -np.pi / 2),),
    )
    poses = [[0, 64, np.pi], [0, -56, np.pi]]
    race = solid_race(entrants({}, {}), RING, starts=poses, tracks=[RING, backwards])
    for run, way in zip(race.run(record=True), (1, -1), strict=True):
        assert np.ptp(turns(run.columns())[[0, -1]]) == pytest.approx(1, abs=0.01)
        assert np.sign(np.diff(turns(run.columns())[[0, -1]])) == way


def test_each_entrant_may_have_its_own_pace_and_has_its_own_label():
    settings = {"2.pace": 0.8, "3.pace": 1, "pace": 0.6}
    results = lc.race(["steady"] * 3, track=RING, laps=2, ghosts=True, settings=settings)
    assert [result.driver for result in results] == ["steady #1", "steady #2", "steady #3"]
    assert [result.place for result in results] == [3, 2, 1]
    for result, pace in zip(results, (0.6, 0.8, 1), strict=True):
        (alone,) = lc.race("steady", track=RING, laps=2, settings={"pace": pace})
        assert result.laps_s == alone.laps_s


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("0.pace", "no driver 0"),
        ("3.pace", "from 1 to 2"),
        ("2.rules.laps", "same distance"),
        ("2.pase", r'steady #2: There is no setting "pase"'),
    ],
)
def test_a_setting_for_one_entrant_is_checked(key, message):
    with pytest.raises(lc.InputError, match=message):
        lc.race(["steady"] * 2, track=RING, settings={key: 1})


def test_cars_that_do_not_finish_are_placed_by_distance():
    settings = {"1.rules.time_limit_s": 3, "2.car.drive_mps2": 0, "3.rules.time_limit_s": 9}
    results, cars = traced(["steady"] * 4, laps=1, settings=settings)
    assert [result.ended for result in results] == ["timeout", "stalled", "timeout", "finished"]
    assert [result.place for result in results] == [3, 4, 2, 1]
    for result, car in zip(results[:3], cars, strict=False):
        assert (result.time_s, result.gap_s, result.laps_s) == (None, None, ())
        assert result.distance_m == pytest.approx(turns(car)[-1] * RING.length_m, abs=0.5)


@pytest.mark.parametrize(("recovery", "cleared_s"), [(True, 60), (False, 30)])
def test_a_car_that_waits_behind_a_dead_one_is_not_retired_with_it(recovery, cleared_s):
    lane = ring(60, width_m=3.8)
    heavy, both = {"car.mass_kg": 1e6, "car.inertia_kgm2": 1e8}, {"recovery": recovery}
    drivers = entrants(DEAD | heavy | both, both, both, track=lane)
    dead, *held = solid_race(drivers, lane).run(record=True)
    assert (dead.ended, (dead.rows - 1) * 0.02) == ("stalled", pytest.approx(cleared_s))
    assert [run.ended for run in held] == ["finished", "finished"]
    assert min(run.time_s for run in held) > cleared_s
    assert len(dead.columns()["x_m"]) == dead.rows


def test_a_race_ends_even_if_no_car_can_move_or_the_road_is_shut():
    results = lc.race(
        ["steady"] * 5, track=RING, settings=DEAD | {"rules.stall_s": 4, "recovery": False}
    )
    assert [(result.ended, result.place) for result in results] == [
        ("stalled", place) for place in range(1, 6)
    ]
    shut = replace(RING, obstacles=(Obstacle(x_m=0, y_m=60, length_m=2, width_m=30),))
    results = lc.race(["steady", "generalist"], track=shut, laps=1)
    assert {result.ended for result in results} == {"stalled"}
    assert all(each.laps_s == () and each.distance_m < RING.length_m / 4 for each in results)


def test_a_car_that_was_spun_round_turns_and_drives_every_metre_of_its_lap():
    strict = {"rules.gates": 50, "rules.lower_gate_ends": True, "rules.one_way_line": True}
    driver = with_settings(lc.load_driver("generalist"), strict | {"rules.stall_s": 1})
    poses = [[60, 0, -np.pi / 2], [-60, 0, -np.pi / 2]]
    runs = solid_race([solid_entrant(driver, RING, 1)] * 2, RING, starts=poses).run(record=True)
    assert finishing_places(runs) == [2, 1]
    for run in runs:
        assert np.diff(turns(run.columns())[[0, -1]]) == pytest.approx(1, abs=0.005)


def test_walls_bounce_unless_a_setting_says_otherwise():
    ice = {"car.traction": 0.15, "rules.time_limit_s": 20}
    bounced = lc.race(["generalist"] * 2, track=RING, settings=ice)
    assert all(result.contacts and result.ended == "timeout" for result in bounced)
    ended = lc.race(["generalist"] * 2, track=RING, settings=ice | {"rules.walls": "end"})
    assert {result.ended for result in ended} == {"crashed"}


def test_on_an_open_road_all_finish_at_its_end():
    results, cars = traced(["steady", "generalist"], straight())
    assert cars[0]["x_m"][0] > cars[1]["x_m"][0]
    assert [len(result.laps_s) for result in results] == [1, 1]
    assert [car["x_m"][-1] for car in cars] == pytest.approx([200, 200], abs=1)


def test_the_back_of_a_long_grid_drives_to_the_line_and_then_a_whole_lap():
    runs = solid_race(entrants(*[{}] * 40), RING).run(record=True)
    assert {run.ended for run in runs} == {"finished"}
    driven = [np.diff(turns(run.columns())[[0, -1]])[0] for run in runs]
    assert (np.diff([1, *driven]) > 0).all()
    assert driven[-1] > 1.7


def test_a_solid_recording_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr("lapcraft.learn.racing.race.MAX_TRACE_NUMBERS", 100_000)
    with pytest.raises(lc.InputError, match="fewer laps"):
        lc.race(["steady"] * 2, track=RING, laps=1000, replay="r.html")


def test_built_in_drivers_need_no_track(caplog):
    with caplog.at_level(logging.INFO, "lapcraft"):
        results = lc.race(["steady", "cautious"], settings={"rules.time_limit_s": 5})
    assert "the built-in parkland" in caplog.text
    assert results == lc.race(
        ["steady", "cautious"], track="parkland", settings={"rules.time_limit_s": 5}
    )
