"""Exported aces race each other in the engine's solid physics, and a game can turn their dials.

A race is run in Node. The other runtimes are then given the same calls, and must answer alike.
"""

import math
from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.dials import DIFFICULTIES
from lapcraft.model.drivers.driver import with_settings
from tests.exports.fields import cached_source, field, race_exports
from tests.exports.recordings import ENDLESS, SI, arguments, recorded
from tests.exports.runners import TARGETS, run
from tests.exports.test_ace import TRACK, ace

PIXELS = Game(scale=0.07, axes="x,-y", steering="right", origin_x_m=-1.3)
PACES = [0.5, 0.75, 1.0]


def source(target, game=SI):
    return cached_source(ace(), target, game)


@cache
def slowest_on_pole(game):
    """In the game that has pixels, places are rounded to them."""
    seen = np.round if game == PIXELS else None
    return race_exports(ace(), field(ace(), TRACK, 3), 45, {"pace": PACES}, game, seen=seen)


def decided(target, calls, game=SI):
    results = run(target, source(target, game), calls)
    return np.array([own for call, own in zip(calls, results, strict=True) if call[0] == "decide"])


def on_the_route(along_m, left_m=0.0):
    (x, y), (ahead_x, ahead_y) = TRACK.route.points_at(np.array([along_m, along_m + 1]))
    heading = math.atan2(ahead_y - y, ahead_x - x)
    return x - left_m * math.sin(heading), y + left_m * math.cos(heading), heading


@pytest.mark.parametrize("game", [SI, PIXELS])
def test_a_field_passes_cleanly_into_its_order_of_pace(game):
    cars = slowest_on_pole(game).cars
    assert (np.diff(cars.progress_m) > 20).all()
    assert not cars.contacts.any()


def test_the_same_field_collides_if_it_is_told_of_no_rivals():
    blind = race_exports(ace(), field(ace(), TRACK, 3), 20, {"pace": PACES}, seen=lambda _: [])
    assert blind.cars.contacts.any()


@pytest.mark.parametrize("target", [each for each in TARGETS if each != "js"])
def test_every_runtime_races_alike(target):
    raced = slowest_on_pole(PIXELS)
    off = np.abs(decided(target, raced.calls[1], PIXELS) - raced.controls[:, 1])
    assert np.quantile(off, 0.97) < 1e-3


def past_a_parked_car(**members):
    """The gap between their middles as it goes by one that stands on its line."""
    alone = race_exports(ace(), field(ace(), TRACK, 1), 8)
    cars = field(ace(), TRACK, 2)
    cars.reset(poses=[alone.poses[0, 0], alone.poses[-1, 0]])
    both = {name: [value] * 2 for name, value in members.items()}
    raced = race_exports(ace(), cars, 16, both, parked=[1])
    assert not cars.contacts.any()
    assert cars.progress_m[0] > alone.progress_m[-1, 0] + 50
    return np.hypot(*(raced.poses[:, 0, :2] - raced.poses[:, 1, :2]).T).min()


def test_it_goes_round_a_parked_car_and_gives_a_wider_one_more_room():
    assert past_a_parked_car(rival_width=4.0) > past_a_parked_car() + 0.3


def test_aggression_narrows_the_gap_to_a_car_that_is_too_wide_to_pass():
    def gap_m(aggression):
        members = {"pace": [0.6, 1], "aggression": [0.5, aggression], "rival_width": [2, 20]}
        poses = race_exports(ace(), field(ace(), TRACK, 2), 15, members).poses[-100:, :, :2]
        return np.hypot(*(poses[:, 0] - poses[:, 1]).T).mean()

    assert gap_m(1) < gap_m(0) - 0.5


def test_a_spun_car_waits_for_one_that_is_coming_before_it_turns_round():
    def waited_m(seen):
        cars, (x, y, heading) = field(ace(), TRACK, 2), on_the_route(100, 4)
        cars.reset(poses=[(x, y, heading + math.pi), on_the_route(40, -3)], speed_mps=[0, 20])
        poses = race_exports(ace(), cars, 25 if seen is None else 2, seen=seen).poses[:, 0, :2]
        assert seen or (cars.progress_m > 50).all()
        return math.dist(poses[0], poses[49])

    assert waited_m(None) < 0.25 * waited_m(lambda _: [])


def test_it_keeps_to_its_own_lane_even_when_alone():
    def y_m(lane):
        driver = with_settings(ace(), {"driver.lane": lane})
        return race_exports(driver, field(driver, TRACK, 1), 7).poses[-1, 0, 1]

    assert y_m(1) > y_m(0) + 3


def test_mistakes_cost_time_and_follow_their_seed():
    members = {"mistakes": [0, 0.6, 0.6, 0.6], "mistake_seed": [1, 1, 1, 2]}
    ghosts = lc.Simulation(TRACK, 4, driver=with_settings(ace(), ENDLESS), threads=1)
    race_exports(ace(), ghosts, 50, members, seen=lambda _: [])
    faultless, one, same, other = ghosts.progress_m
    assert one == same != other
    assert max(one, other) < faultless - 5


@pytest.mark.parametrize("target", TARGETS)
def test_its_mistakes_are_the_engines(target):
    driver = with_settings(ace(), {"mistakes": 0.8})
    cars = field(driver, TRACK, 1)
    seed = int(cars._fleet.field("noise_key")[0])
    poses = []
    made = recorded(driver, cars, 1000, lambda _: poses.append(cars.poses[0]))
    states = zip(made.readings[0], made.velocities[0], poses, strict=True)
    calls = [("decide", *arguments(driver, *state)) for state in states]

    def share_alike(*members):
        off = np.abs(decided(target, [*members, *calls]) - made.controls[0]).max(axis=1)
        return np.mean(off < 0.03)

    assert share_alike(("mistakes", 0.8), ("mistake_seed", seed)) > 0.95 > share_alike()


def test_it_eases_off_for_the_rival_that_it_is_to_catch_up_with():
    """Four ghosts are each given the places of a car that drives at half pace."""
    slow = race_exports(ace(), field(ace(), TRACK, 1), 30.1, {"pace": [0.5]}).poses[:, 0, :2]
    places = iter(np.repeat(slow, 4, axis=0))
    driver = with_settings(ace(), {"driver.sees_rivals": 0, "catch_up": 1, "catch_up_to": 2})
    members = {"catch_up": [1, 0, 1, 1], "catch_up_to": [2, 2, 1, 3]}
    ghosts = lc.Simulation(TRACK, 4, driver=driver, threads=1)
    race_exports(driver, ghosts, 30, members, seen=lambda _: [(math.nan, math.nan), next(places)])
    eased, off, absent, unlisted = ghosts.progress_m
    assert eased < 0.85 * off
    assert off == absent == unlisted


@pytest.mark.parametrize("target", TARGETS)
def test_dials_start_as_the_drivers_and_a_level_of_difficulty_turns_them(target):
    own = {"pace": 0.9, "aggression": 0.25, "mistakes": 0.75, "catch_up": 0.125, "catch_up_to": 3}
    text = source_of(with_settings(ace(), own), target)
    levels = run(target, text, [(name,) for name in DIFFICULTIES])
    calls, expected = [(key,) for key in own], list(own.values())
    for [level], settings in zip(levels, DIFFICULTIES.values(), strict=True):
        calls += [("set_difficulty", level), *((key,) for key in settings)]
        expected += settings.values()
    assert np.concatenate(run(target, text, calls)) == pytest.approx(expected)


@pytest.mark.parametrize("target", TARGETS)
def test_wild_values_count_as_the_nearest_that_make_sense(target):
    race = [call for call in slowest_on_pole(SI).calls[2][:400] if call[0] != "pace"]
    names = "aggression", "mistakes", "catch_up", "catch_up_to", "rival_length"
    pairs = [
        ((math.nan, math.nan, math.nan, -5, math.nan), (0.5, 0, 0, 1, ace().car.length_m)),
        ((math.inf, 7, 1e30, 1, -1), (1, 1, 1, 1, 0)),
        ((-1, -math.inf, 1, 999, 0), (0, 0, 0, 1, 0)),
    ]
    calls = [
        call
        for pair in pairs
        for values in pair
        for call in (*zip(names, values, strict=True), ("reset",), *race)
    ]
    controls = decided(target, calls).reshape(len(pairs), 2, -1)
    assert np.abs(controls).max() <= 1
    np.testing.assert_allclose(controls[:, 0], controls[:, 1], atol=1e-4)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (("set_rivals", [1.0, 2.0, 3.0]), "a flat list"),
        (("set_rivals", [0.0] * 512), "at most 255 rivals"),
        (("set_difficulty", 3), "EASY, MEDIUM or HARD"),
    ],
)
def test_a_mistaken_call_is_refused(call, said):
    with pytest.raises(AssertionError, match=f"RangeError: .*{said}"):
        run("js", source("js"), [call])
