"""An exported `ace` drives from nothing but a game's clock and poses."""

import math
from functools import cache

import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.learn.runs.load import with_car
from lapcraft.model.cars.game import Game

TRACK = lc.load_track("parkland")
PIXELS = Game(scale=0.1, axes="x,-y", steering="right", heading_turn=-360, heading_zero_deg=90)
"""Its headings are a compass's."""


@cache
def ace(car=None, controls="continuous"):
    settings = {"car.controls": controls, "decision_steps": 1, "driver.margin": 0.4}
    return with_car(lc.load_driver("ace"), "ace", car, TRACK, settings)


@cache
def source(target="python", *keys):
    return source_of(ace(*keys), target, PIXELS)


@cache
def loaded(text):
    scope = {}
    exec(text, scope)
    return scope["Driver"]


def in_pixels(pose):
    x_m, y_m, heading = pose.tolist()
    return 10 * x_m, -10 * y_m, (90 - math.degrees(heading)) % 360


def lap(*keys, seen=lambda step, given: [given]):
    """Its time and contacts. `seen` gives the calls that are made at a step."""
    cars, driver = (
        lc.Simulation(TRACK, driver=ace(*keys), threads=1),
        loaded(source("python", *keys))(),
    )
    controls, step = (0, 0), 0
    while cars.laps[0] < 1 and cars.clock_s < 150 and cars.ended[0] == "driving":
        for given in seen(step, (cars.clock_s, *in_pixels(cars.poses[0]))):
            controls = driver.drive(*given)
        cars.step([(-controls[0], controls[1])])
        step += 1
    return cars.clock_s, cars.contacts[0]


@pytest.mark.parametrize("keys", [(), ("arcade", "three_way")])
def test_it_laps_as_the_engine_does_even_from_whole_pixels(keys):
    [own] = lc.race(ace(*keys), track=TRACK, laps=1)
    exact = lap(*keys)
    rounded = lap(*keys, seen=lambda _, given: [(given[0], *map(round, given[1:3]), given[3])])
    assert exact == (pytest.approx(own.laps_s[0], rel=0.003), 0)
    assert rounded == (pytest.approx(own.laps_s[0], rel=0.015), 0)
