"""Trying a finished driver from starts that it was not bred on."""

from collections.abc import Sequence

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.learn.evolution.opponent import LoadedOpponent
from lapcraft.learn.evolution.prepared_track import PreparedTrack, StartSettings, drive
from lapcraft.learn.evolution.results import Results
from lapcraft.learn.evolution.traffic import Traffic, TrafficSettings
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.parameters import Parameters
from lapcraft.sim.engine.starts import scattered

_EVALUATION = 8
"""A stream of random numbers that no training uses."""


def fresh_runs(
    driver: Driver,
    track: Track,
    trials: int,
    starts: StartSettings,
    seed: int,
    rivals: Sequence[LoadedOpponent] = (),
) -> Results:
    """(1, trials) results under the driver's own rules, from starts that it was not bred on."""
    if not driver.rules.time_limit_s:
        raise InputError("A trial might never end. Set rules.time_limit_s above 0.")
    parameters, key = Parameters(driver), (seed, _EVALUATION)
    prepared = PreparedTrack(Group(track, parameters, driver.rules))
    random = np.random.default_rng(key)
    places = scattered(prepared.starts(starts, trials, random), starts.scatter_deg, random)
    values = parameters.defaults[None]
    if isinstance(starts, TrafficSettings) and (rivals or starts.obstacles):
        traffic = Traffic(prepared, rivals, parameters.defaults)
        line_up = traffic.line_up(places, trials * (starts.start == "line"), starts, (*key, 1))
        outcome, _ = traffic.drive(prepared.group, line_up, 1, values, threads=1)
    else:
        outcome = drive(prepared.group, places, 1, values, (*key, 1), threads=1)
    return Results.of([outcome], 1, driver.car.step_s)
