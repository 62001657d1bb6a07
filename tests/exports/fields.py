"""A field of exported aces in the engine's solid physics. Each knows only the others' places."""

from functools import cache
from typing import NamedTuple

import numpy as np

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.model.drivers.driver import with_settings
from tests.exports.recordings import ENDLESS, SI, arguments
from tests.exports.runners import live

cached_source = cache(source_of)


class Raced(NamedTuple):
    cars: lc.Simulation
    poses: np.ndarray
    """(decisions, cars, 3)."""
    progress_m: np.ndarray
    """(decisions, cars)."""
    calls: list
    """For each car, what was asked of its driver, as `runners.run` takes it."""
    controls: np.ndarray
    """(decisions, cars, 2), with the game's signs."""


def field(driver, track, size, **keys):
    """On a grid, with no rule that ends a run."""
    driver = with_settings(driver, ENDLESS)
    return lc.Simulation(track, size, driver=driver, race_size=size, threads=1, **keys)


def race_exports(driver, cars, seconds, members=None, game=SI, *, parked=(), seen=None):
    """`members` has a value of each for every car, and the `parked` cars are left to coast.

    `seen` changes the rivals' places that a car is given, which are (rivals, 2).
    """
    calls, rows = [[] for _ in range(cars.cars)], []
    signs = [1 if game.steering == "left" else -1, 1 if game.pedal == "forward" else -1]
    with live(cached_source(driver, "js", game), cars.cars) as each:

        def ask(name, given):
            for own, values in zip(calls, given, strict=True):
                own.append((name, *values))
            return each(name, given)

        for name, values in (members or {}).items():
            ask(name, [[value] for value in values])
        while cars.clock_s < seconds:
            poses = cars.poses
            states = zip(cars.readings, cars.velocities, poses, strict=True)
            given = np.array([arguments(driver, *state, game) for state in states])
            others = [np.delete(given[:, 3:5], car, axis=0) for car in range(cars.cars)]
            others = map(seen, others) if seen else others
            ask("set_rivals", [[np.float32(places).ravel().tolist()] for places in others])
            controls = np.array(ask("decide", given.tolist()))
            rows.append((poses, cars.progress_m, controls))
            held = controls * signs
            held[list(parked)] = 0
            cars.step(held)
    poses, progress_m, controls = map(np.array, zip(*rows, strict=True))
    return Raced(cars, poses, progress_m, calls, controls)
