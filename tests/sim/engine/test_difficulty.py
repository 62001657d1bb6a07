"""Pace and recovery, judged by where cars go."""

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.rules import Ending
from lapcraft.sim.engine.fleet import Fleet
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import make_entries, starts_at
from lapcraft.sim.engine.state import TRACE_COLUMNS
from tests.sim.engine import rigs

RECOVERING = {"recovery": True, "rules.walls": "bounce"}
SPEED, PROGRESS, STATE = map(TRACE_COLUMNS.index, ("speed_mps", "progress_m", "state"))
REVERSING = 3


def straight(width_m, *more_walls):
    """An open road along x, from 0 to 200."""
    sides = [[(-100, y), (300, y)] for y in (-width_m / 2, width_m / 2)]
    return rigs.hand_made([*sides, *more_walls], [(0, 0), (100, 0), (200, 0)], width_m / 2, False)


def flat_out(preset="gt", pedal=1.0, **car):
    """A driver that never steers."""
    rays = [{"angles_deg": [-90, -45, -20, 20, 45, 90], "range_m": 50}]
    weights = [0.0] * 10 + [pedal] + [0.0] * 9
    return lc.Driver(
        car=rigs.make_car(preset, rays=rays, **car), driver={"kind": "linear", "weights": weights}
    )


def driven(driver, track, poses, settings, seconds, paces=None):
    """The trace and outcome of a car at each pose."""
    driver, poses = with_settings(lc.load_driver(driver), settings), np.array(poses, float)
    group = Group(track, Parameters(driver), driver.rules)
    values = np.tile(group.parameters.defaults, (len(poses), 1))
    if paces is not None:
        values[:, group.parameters.find("pace").start] = paces
    fleet = Fleet(group, values, len(poses))
    entries = make_entries(group.course, starts_at(group.course, poses), (1,))
    fleet.start(np.arange(len(poses)), entries)
    return fleet.trace(round(seconds / driver.car.step_s)), fleet.outcome()


def lap(driver, **settings):
    (result,) = lc.race(driver, track=rigs.load_track("parkland"), laps=1, settings=settings)
    return result


@pytest.mark.parametrize("driver", ["generalist", "steady"])
def test_a_lap_takes_its_time_over_the_pace_and_touches_nothing(driver):
    full = lap(driver)
    for pace in (0.25, 0.5, 0.8, 0.95):
        slow = lap(driver, pace=pace)
        assert (slow.ended, slow.contacts) == ("finished", 0)
        assert slow.laps_s[0] == pytest.approx(full.laps_s[0] / pace, rel=0.05)


def test_cars_at_full_pace_are_the_same_to_the_bit_among_slower_ones():
    track = rigs.load_track("parkland")
    poses = [track.starts[0]] * 2
    alone = driven("generalist", track, poses, {}, 20)[0]
    mixed = driven("generalist", track, poses, {}, 20, paces=[1, 0.6])[0]
    assert np.array_equal(mixed[0], alone[0])
    assert mixed[1, -1, PROGRESS] < 0.6 * alone[1, -1, PROGRESS]


def test_the_trace_of_a_slow_car_has_its_true_readings():
    trace = driven(flat_out(), straight(12), [(0, 2, 0)], {"pace": 0.5}, 5)[0][0]
    readings = trace[:, len(TRACE_COLUMNS) :]
    assert np.array_equal(readings[:, 6], trace[:, SPEED])
    assert readings[:, [0, 5]] == pytest.approx(np.tile([8, 4], (len(trace), 1)), abs=1e-3)


@pytest.mark.parametrize(
    ("preset", "car"),
    [("gt", {"top_speed_mps": 20}), ("arcade", {}), ("arcade", {"controls": "three_way"})],
)
def test_a_slow_car_is_where_a_fast_one_was_in_slowed_time(preset, car):
    driver, poses = flat_out(preset, **car), [(0, 0, 0)] * 2
    trace = driven(driver, rigs.field(), poses, rigs.ENDLESS, 20, paces=[1, 0.5])[0]
    gone_m = trace[:, :, 0] - trace[:, :1, 0]
    assert gone_m[1, 200::2] == pytest.approx(gone_m[0, 100:500], rel=0.04)


def test_a_slow_car_is_kept_off_a_wall_that_it_drifts_towards():
    poses = [(0, 0, 0.05)] * 2
    outcome = driven(flat_out(), straight(12), poses, {}, 20, paces=[1, 0.7])[1]
    assert outcome.ended.tolist() == [Ending.CRASHED, Ending.FINISHED]


def test_the_stall_rule_waits_longer_for_a_slow_car():
    outcome = driven(flat_out(pedal=0), straight(12), [(0, 0, 0)] * 2, {}, 20, paces=[1, 0.25])[1]
    assert outcome.ended.tolist() == [Ending.STALLED] * 2
    assert outcome.steps * 0.02 == pytest.approx([4, 16])


@pytest.mark.parametrize("pace", [0, 1.1, "slow"])
def test_a_pace_out_of_range_is_refused(pace):
    with pytest.raises(lc.InputError, match="pace"):
        lap("generalist", pace=pace)


@pytest.mark.parametrize(("width_m", "pace"), [(12, 1), (7, 1), (12, 0.5)])
def test_recovery_rescues_cars_that_the_rules_would_stop(width_m, pace):
    nose_m = width_m / 2 - 2.4
    poses = [(20, nose_m, np.pi / 2), (20, -nose_m, -np.pi / 2), (20, 0, np.pi), (20, 1, -2.8)]
    job = "generalist", straight(width_m), poses
    alone = driven(*job, {"rules.walls": "bounce", "pace": pace}, 80)[1]
    trace, helped = driven(*job, {**RECOVERING, "pace": pace}, 80)
    assert set(alone.ended) <= {Ending.STALLED, Ending.WRONG_WAY}
    assert set(helped.ended) == {Ending.FINISHED}
    for rows, steps in zip(trace, helped.steps, strict=True):
        assert rows[rows[:, STATE] == REVERSING, SPEED].min() < -1
        assert rows[steps - 1, STATE] == 0


def test_recovery_turns_round_without_touching_where_walls_end_a_run():
    poses = [(20, y, np.pi) for y in (-2, 0, 2)]
    outcome = driven("generalist", straight(10), poses, {"recovery": True}, 60)[1]
    assert set(outcome.ended) == {Ending.FINISHED}


def test_recovery_finds_a_way_round_a_barrier():
    track = straight(14, [(40, -2), (40, 2)])
    driver, poses = flat_out(top_speed_mps=10), [(30, 0, 0)]
    assert driven(driver, track, poses, RECOVERING, 200)[1].furthest_m[0] > 50
    assert driven(driver, track, poses, {"rules.walls": "bounce"}, 200)[1].furthest_m[0] < 10


@pytest.mark.parametrize("car", [{}, {"reverse_speed_mps": 0}, {"drive_mps2": 0}])
def test_a_hopeless_run_still_ends(car):
    track = straight(12, [(40, -6), (40, 6)])
    outcome = driven(flat_out(**car), track, [(30, 0, 0)], RECOVERING, 1200)[1]
    assert outcome.ended[0] in (Ending.STALLED, Ending.WRONG_WAY)


@pytest.mark.parametrize("driver", ["generalist", "steady"])
def test_recovery_changes_nothing_for_a_driver_that_needs_none(driver):
    assert lap(driver, recovery=True) == lap(driver)


def test_recovery_lets_a_waypoint_driver_back_out_by_itself():
    job = "steady", straight(12), [(20, 3.6, 1.45)]
    own, both = (driven(*job, {"recovery": on}, 15)[0] for on in (False, True))
    assert (own[0, :, STATE] == REVERSING).any()
    assert np.array_equal(own, both)


def test_recovery_leaves_alone_a_driver_whose_path_is_not_the_route():
    path = {"driver.path": [[150, 0], [50, 0]], "driver.loop": False, **rigs.ENDLESS}
    trace = driven("steady", straight(12), [(150, 0, np.pi)], {**path, "recovery": True}, 40)[0]
    assert trace[0, -1, 0] - trace[0, 0, 0] == pytest.approx(-100, abs=5)


def test_the_rules_wait_for_recovery_between_the_decisions_of_a_late_driver():
    settings = {**RECOVERING, "latency_s": 0.1}
    outcome = driven("generalist", straight(12), [(20, 0, np.pi)], settings, 60)[1]
    assert outcome.ended[0] == Ending.FINISHED
