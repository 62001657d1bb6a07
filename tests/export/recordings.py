"""A driver of each kind, and what the engine read and decided while it drove."""

from functools import cache
from typing import NamedTuple

import numpy as np

import lapcraft as lc
from lapcraft.learn.imitation.models import fit
from lapcraft.runs.load import with_settings
from lapcraft.studies.imitation.experiments import game, lesson_of, taught
from tests.export.bare import arguments, path_call, source_of
from tests.export.runners import run

BUILT_IN = {
    "network": ("generalist", "parkland"),
    "braitenberg": ("vehicle", "boxes"),
    "waypoint": ("steady", "parkland"),
    "pure-pursuit": ("pure-pursuit", "parkland"),
    "follow-the-gap": ("follow-the-gap", "parkland"),
}
FITTED = ("linear", "trees")
KINDS = (*BUILT_IN, *FITTED)
ENDLESS = {"rules.walls": "bounce", "rules.stall_s": 0, "rules.wrong_way_lengths": 0}


class Recording(NamedTuple):
    """Each array is (runs, decisions, columns) of float32s. Places are from the engine's origin."""

    driver: lc.Driver
    path: np.ndarray
    readings: np.ndarray
    velocities: np.ndarray
    poses: np.ndarray
    controls: np.ndarray


@cache
def example(kind):
    """A driver and its track. The fitted ones learn from three minutes of the scripted teacher."""
    if kind in BUILT_IN:
        driver, track = BUILT_IN[kind]
        return lc.load_driver(driver), lc.load_track(track)
    track = game()[1]
    return fit(kind, lesson_of(taught(track, 3, 1)[0], 1, pedals=True)).driver, track


def record(driver, track, runs, decisions, settings=None):
    """From standing starts spread round the track, with walls that bounce and no recovery."""
    settings = ENDLESS | {"recovery": False} | (settings or {})
    origin = np.array(lc.Simulation(track, threads=1)._fleet.group.course.origin)
    path = (track.route.points - origin).astype(np.float32)
    driver = with_settings(driver, settings)
    own_path = {"driver.path": (path + origin).tolist()} if driver.driver.FINDS_ITS_WAY else {}
    simulation = lc.Simulation(
        track, runs, driver=driver, start="standing", settings=own_path, threads=1
    )

    def fields(*names):
        return np.column_stack([simulation._fleet.field(name) for name in names])

    rows = []
    for _ in range(decisions):
        seen = simulation.readings, simulation.velocities, fields("x_m", "y_m", "heading_rad")
        simulation.step()
        rows.append((*seen, fields("steering", "pedal")))
    assert (simulation.ended == "driving").all()
    columns = (np.stack(each, axis=1).astype(np.float32) for each in zip(*rows, strict=True))
    return Recording(driver, path, *columns)


def errors(recording, track, target):
    """For each decision, how far the export's steering or pedal is from the engine's."""
    driver = recording.driver
    calls = [path_call(recording.path)] if driver.driver.FINDS_ITS_WAY else []
    for columns in zip(recording.readings, recording.velocities, recording.poses, strict=True):
        calls.append(("reset",))
        calls += [("decide", *arguments(driver, *row)) for row in zip(*columns, strict=True)]
    results = run(target, source_of(driver, track, target), calls)
    decided = [result for call, result in zip(calls, results, strict=True) if call[0] == "decide"]
    return np.abs(decided - recording.controls.reshape(-1, 2)).max(axis=1)
