"""An exported `ace` drives from nothing but a game's clock and poses."""

import math
from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.ace_class import ace_class
from lapcraft.exports.source import source_of
from lapcraft.learn.runs.load import with_car
from lapcraft.model.cars.game import Game
from tests.exports.runners import TARGETS, run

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


@pytest.mark.parametrize("target", TARGETS)
def test_wild_numbers_do_no_lasting_harm(target):
    random, wild = np.random.default_rng(1), [math.nan, math.inf, -math.inf, 1e30, -1e11, 1e5, 0]
    rivals = np.array([[300.0, 40], [-90, 10], [50, 0]])
    calm = np.array([[0.02 * step, 4 * step, 38, 0, *rivals.ravel()] for step in range(200)])
    damaged = np.where(random.random(calm.shape) < 0.04, random.choice(wild, calm.shape), calm)
    calls = [("drive", *row[:4], row[4:].reshape(-1, 2)) for row in (*damaged, *calm)]
    controls = np.array(run(target, source(target), calls))
    assert np.abs(controls).max() <= 1
    fresh = run("js", source("js"), calls[len(calm) :])
    assert np.abs(controls[-100:] - fresh[-100:]).mean() < 0.05


def test_a_class_that_shares_its_code_has_its_own_notes():
    kind = ace().driver
    slower = kind.model_copy(update={"speeds": (-0.8,) * len(kind.speeds)})
    drivers = ace(), ace().model_copy(update={"driver": slower})
    poses = [(0.02 * step, 0.5 * step, -3.8, 0.0) for step in range(50)]

    def controls(made):
        return [made.drive(*pose) for pose in poses]

    shared = [ace_class(each) for each in drivers]
    own = [controls(loaded(source_of(each, "python"))()) for each in drivers]
    assert [controls(each()) for each in shared] == own
    assert own[0] != own[1]


@pytest.mark.parametrize("keys", [(), ("arcade", "three_way")])
def test_it_laps_as_the_engine_does_even_from_whole_pixels(keys):
    [own] = lc.race(ace(*keys), track=TRACK, laps=1)
    exact = lap(*keys)
    rounded = lap(*keys, seen=lambda _, given: [(given[0], *map(round, given[1:3]), given[3])])
    assert exact == (pytest.approx(own.laps_s[0], rel=0.003), 0)
    assert rounded == (pytest.approx(own.laps_s[0], rel=0.015), 0)
