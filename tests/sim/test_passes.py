"""Finding passes, in progress that is made up and in real races."""

from itertools import combinations

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.learn.racing.entrants import solid_entrant
from lapcraft.sim.passes import CarProgress, find_passes
from lapcraft.sim.race import Race
from tests.view.scripted import ring

RING = ring(60, width_m=16)


def duel(leads_m, finishes_s=(None, None), samples=(None, None)):
    """The passes of two 4 m cars, given the first's lead at each second."""
    second_m = 50.0 * np.arange(len(leads_m))
    cars = zip((second_m + leads_m, second_m), samples, finishes_s, strict=True)
    return find_passes([CarProgress(np.float32(m[:n]), home_s, 4.0) for m, n, home_s in cars], 1.0)


def test_a_pass_is_timed_from_when_the_cars_were_last_level():
    assert duel([8, 1, -1, 1, -3, -5, -9, -1, 3, 6]) == [((7.25, 1),), ((3.25, 0),)]


def test_cars_side_by_side_do_not_pass_even_from_a_level_grid():
    assert duel([-0.01, -3.9, 3.9, -3.9, 3.9, 20]) == [(), ()]
    assert duel([-0.01, -1, -5]) == [(), ((pytest.approx(0, abs=0.1), 0),)]


def test_winning_by_a_nose_is_a_pass_but_going_by_a_car_that_has_ended_is_not():
    assert duel([8, 1, -1], (2.6, 2.5)) == [(), ((1.5, 0),)]
    assert duel([8, 1, -1], (2.5, 2.6)) == [(), ()]
    assert duel([8, 8, -40, -90], (None, 3.5), samples=(2, None)) == [(), ()]
    assert duel([8, 8, -40, -90], (1.5, 3.5), samples=(2, None)) == [(), ()]


def one_pair_at_a_time(progress_m, clear_m):
    """Each pass as (passing, passed, the row at which it had drawn clear)."""
    for pair in combinations(range(len(progress_m)), 2):
        ahead, behind = pair
        for row in range(1, min(len(progress_m[car]) for car in pair)):
            if progress_m[behind][row] - progress_m[ahead][row] > clear_m:
                yield behind, ahead, row
                ahead, behind = behind, ahead


def test_a_field_that_mills_about_has_the_passes_that_a_slow_count_finds():
    random = np.random.default_rng(0)
    progress_m = [
        np.float32(random.normal(20, 3, random.integers(1, 90)).cumsum() - car) for car in range(30)
    ]
    found = find_passes([CarProgress(each, None, 4.0) for each in progress_m], 1.0)
    passes = sorted((car, other, at) for car, own in enumerate(found) for at, other in own)
    expected = sorted(one_pair_at_a_time(progress_m, 4.0))
    assert len(expected) > 300
    assert [each[:2] for each in passes] == [each[:2] for each in expected]
    for (car, other, at), (*_, row) in zip(passes, expected, strict=True):
        lead_m = progress_m[car][: row + 1] - progress_m[other][: row + 1]
        assert (lead_m[int(at) + 1 :] >= 0).all()
        assert at < 1 or np.interp(at, range(row + 1), lead_m) == pytest.approx(0, abs=1e-3)


def field(*paces):
    """They do not wait for each other."""
    blind = {"car.position_noise_m": 0.3, "driver.avoidance": 0}
    return [solid_entrant(lc.load_driver("steady"), RING, 2, blind | {"pace": p}) for p in paces]


def test_a_races_passes_account_for_its_order_in_each_copy_recorded_or_not():
    race = Race.of_drivers(field(0.4, 0.6, 1, 0.8), RING, solid=True, seeds=[1, 2])
    plain, recorded = race.run(), race.run(record=True)
    assert [run.passes for run in plain] == [run.passes for run in recorded]
    assert [run.laps_s for run in plain] == [
        tuple(outcome.lap_times(at)) for outcome in race.finish() for at in range(8)
    ]
    for runs in (recorded[:4], recorded[4:]):
        made = np.zeros((4, 4), int)
        for car, run in enumerate(runs):
            for time_s, other in run.passes:
                made[car, other] += 1
                row = round(time_s / race.step_s)
                own_m, others_m = (each.columns()["progress_m"][row] for each in (run, runs[other]))
                assert own_m == pytest.approx(others_m, abs=1)
        assert made.sum() >= 3
        for first, later in combinations(range(4), 2):
            swapped = runs[later].time_s < runs[first].time_s
            assert made[later, first] - made[first, later] == swapped


def test_ghosts_and_cars_with_lines_of_their_own_make_none():
    poses = [[60, 0, np.pi / 2], [-60, 0, -np.pi / 2]]
    for options in ({}, {"solid": True, "starts": poses}):
        runs = Race.of_drivers(field(0.5, 1), RING, **options).run()
        assert [run.passes for run in runs] == [(), ()]
