"""The exported JavaScript drives the engine's cars, and sees only their rays and speeds."""

from contextlib import contextmanager
from functools import cache

import numpy as np
import pytest

import lapcraft as lc
from lapcraft.exports.source import source_of
from tests.exports.recordings import ENDLESS, arguments, path_call
from tests.exports.runners import live

CARS = 8


class Game:
    def __init__(self, driver, simulation, each):
        self.driver, self.simulation, self.each = driver, simulation, each

    def decide(self, velocities=None):
        simulation = self.simulation
        velocities = simulation.velocities if velocities is None else velocities
        rows = zip(simulation.readings, velocities, simulation.poses, strict=True)
        return self.each("decide", [arguments(self.driver, *row) for row in rows])

    def drive(self, seconds, controls=None):
        """The metres that each car gains. By default the export drives."""
        before = self.simulation.progress_m
        for _ in range(round(seconds / self.simulation.step_s)):
            self.simulation.step((controls or self.decide)())
        return self.simulation.progress_m - before


@cache
def source(name):
    return source_of(lc.load_driver(name), "js")


@contextmanager
def game(recovery=True, name="generalist", track="parkland"):
    driver, track = lc.load_driver(name), lc.load_track(track)
    cars = lc.Simulation(track, CARS, driver=driver, start="standing", settings=ENDLESS, threads=1)
    with live(source(name), CARS) as each:
        if not recovery:
            each("recovery", [[False]] * CARS)
        yield Game(driver, cars, each)


def test_it_drives_as_the_engine_does_and_slows_when_its_pace_is_changed():
    with game() as played:
        own = played.drive(10, lambda: None)
        played.simulation.reset(seed=1)
        assert played.drive(10) == pytest.approx(own, rel=0.01)
        flying = played.drive(10).mean()
        played.each("pace", [[0.5]] * CARS)
        played.drive(15)
        assert played.drive(20).mean() == pytest.approx(flying, rel=0.15)
        assert not played.simulation.contacts.any()


@pytest.mark.parametrize("recovery", [True, False])
def test_it_backs_away_from_a_wall(recovery):
    with game(recovery) as played:
        cars = played.simulation
        turns = np.linspace(0.6, 1.3, CARS) * np.resize([1, -1], CARS)
        cars.reset(poses=cars.poses + np.outer(turns, [0, 0, 1]))
        played.drive(3, lambda: np.outer(4 - cars.velocities[:, 0], [0, 1]))
        assert cars.contacts.all()
        away = played.drive(25) > 100
    assert away.all() if recovery else away.mean() < 0.7


@pytest.mark.parametrize("recovery", [True, False])
def test_it_turns_round_after_a_spin(recovery):
    with game(recovery) as played:
        cars = played.simulation
        poses = cars.poses
        for _ in range(20):
            played.decide(np.tile([20.0, 0.0, 0.0], (CARS, 1)))
        for turned in np.linspace(0, np.pi, 10):
            sliding = [10 * np.cos(turned), -10 * np.sin(turned), np.pi / (10 * cars.step_s)]
            played.decide(np.tile(sliding, (CARS, 1)))
        cars.reset(poses=poses + np.array([0, 0, np.pi]))
        onwards = played.drive(20) > 100
    assert onwards.all() if recovery else not onwards.any()


def test_a_waypoint_driver_waits_for_its_path_and_then_follows_it_round_boxes():
    with game(name="steady", track="boxes") as played:
        own = played.drive(15, lambda: None)
        played.simulation.reset(seed=1)
        assert not np.any(played.decide())
        assert all(
            played.each("setPath", [path_call(played.simulation.track.route.points)[1:]] * CARS)
        )
        assert own.min() > 50
        # Rounding can tip a near tie between two lines, after which a car goes its own way.
        apart = np.abs(played.drive(15) / own - 1)
        assert np.quantile(apart, 0.7) < 0.002
        assert apart.max() < 0.1
