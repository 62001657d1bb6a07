"""What an exported `ace` makes of places that follow a script, beside what the script knows."""

import math
from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.learn.runs.load import with_car
from lapcraft.model.sensors import nearby
from tests.exports.runners import live, run

TRACK = lc.load_track("flyover")
DRIVER = with_car(lc.load_driver("ace"), "ace", None, TRACK, {})
PERIOD_S = DRIVER.decision_steps * DRIVER.car.step_s
ABSENT = complex(math.nan, math.nan)


@cache
def source():
    """With its list of rivals made public."""
    return source_of(DRIVER, "js", recovery=False).replace("#rivals", "rivals")


def at(along_m):
    """A place on the road's middle, and the direction there."""
    before, after = TRACK.route.points_at((along_m + np.array([-2, 2])) % TRACK.length_m) @ (1, 1j)
    return (before + after) / 2, (after - before) / abs(after - before)


def calls_for(own_m, speed, rivals):
    place, way = at(own_m)
    points = [part for rival in rivals for part in (rival.real, rival.imag)]
    return ("set_rivals", points), (
        "decide",
        speed,
        0,
        0,
        place.real,
        place.imag,
        way.real,
        way.imag,
    )


def nearest(moments):
    """At each of (own_m, speed, rivals): the distance ahead, velocity and heading, or NaN."""
    calls = [call for moment in moments for call in (*calls_for(*moment), ("rivals",))]
    rows = np.array(run("js", source(), calls)[2::3])[:, nearby.FIRST_RIVAL :].T
    rows = np.where(rows[nearby.NEARNESS] > 0, rows, math.nan)
    velocity = rows[nearby.VELOCITY_X] + 1j * rows[nearby.VELOCITY_Y]
    return rows[nearby.AHEAD_M], velocity, rows[nearby.COSINE] + 1j * rows[nearby.SINE]


@pytest.mark.parametrize(("noise_m", "frames_s"), [(0, [PERIOD_S]), (0.03, [2 / 60, 3 / 60])])
def test_it_follows_a_rival_over_a_bridge_through_noise_and_uneven_frames(noise_m, frames_s):
    own_m = 15 * np.cumsum(np.resize(frames_s, int(TRACK.length_m / 15 / np.mean(frames_s))))
    places, ways = np.transpose([at(each + 20) for each in own_m])
    places += np.random.default_rng(1).normal(0, noise_m, (len(places), 2)) @ (1, 1j)
    found = nearest((own, 15, [place]) for own, place in zip(own_m, places, strict=True))
    ahead_m, velocity, heading = (each[5:] for each in found)
    assert np.abs(ahead_m - 20).max() < 6
    assert np.abs(velocity - 15 * ways[5:]).mean() < 0.6
    assert np.abs(np.angle(heading / ways[5:])).max() < 0.2


def test_a_car_on_the_other_level_is_no_rival():
    along_m = np.arange(0, TRACK.length_m, 2.0)
    places = np.array([at(each)[0] for each in along_m])
    apart = np.abs((along_m[:, None] - along_m + 100) % TRACK.length_m - 100) > 100 - 1e-9
    gaps_m = np.where(apart & apart.T, np.abs(places[:, None] - places), math.inf)
    one_m, other_m = along_m[list(np.unravel_index(gaps_m.argmin(), gaps_m.shape))]
    assert gaps_m.min() < 2
    to_go_m = np.arange(-40, 20, 10 * PERIOD_S)
    ahead_m, _, _ = nearest((one_m + each, 10, [at(other_m + each)[0]]) for each in to_go_m)
    assert np.isnan(ahead_m[2:]).all()


def test_a_parked_car_lies_along_the_road_and_one_that_stops_keeps_its_heading():
    place, way = at(30)
    noise = np.random.default_rng(2).normal(0, 0.02, (600, 2)) @ (1, 1j)
    across = way * np.exp(1j)
    moved_m = np.clip(3 * PERIOD_S * (np.arange(600) - 300), 0, 4)
    _, velocity, heading = nearest((10, 0, [each]) for each in place + moved_m * across + noise)
    assert abs(np.angle(heading[299] / way)) < 0.15
    assert abs(np.angle(heading[-1] / across)) < 0.15
    assert np.abs(velocity[-100:]).mean() < 0.4


def test_rivals_may_come_go_and_be_put_elsewhere():
    near, further, far = (at(each)[0] for each in (20, 35, TRACK.length_m / 3))
    lists = [[near, further], [further], [], [ABSENT, far], [ABSENT, near], [1e9 + 0j], [near]]
    ahead_m, velocity, _ = nearest((10, 0, each) for each in lists for _ in range(10))
    expected_m = [10, 25, math.nan, math.nan, 10, math.nan, 10]
    np.testing.assert_allclose(ahead_m[::10], expected_m, atol=2)
    assert np.nanmax(np.abs(velocity)) < 0.1


def test_null_is_an_absent_car_and_a_dial_that_is_not_set():
    (_, points), (_, *own) = calls_for(10, 20, [at(25)[0]])
    with live(source(), 3) as each:
        for name in ("aggression", "mistakes", "catch_up", "catch_up_to", "mistake_seed"):
            each(name, [[0], [0], [None]] if name != "aggression" else [[0.5], [0.5], [None]])
        for _ in range(3):
            each("set_rivals", [[[None, None]], [points], [[None, None, *points]]])
            clear, blocked, with_nulls = each("decide", [own] * 3)
    assert clear != blocked == with_nulls
