"""What the engine read and decided while a driver drove, and how near an export comes."""

import math
from typing import NamedTuple

import numpy as np

import lapcraft as lc
from lapcraft.exports.source import source_of
from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import with_settings
from tests.exports.runners import run

ENDLESS = {"rules.walls": "bounce", "rules.stall_s": 0, "rules.wrong_way_lengths": 0}
SI = Game()
SIGNS = {"x,y": (1, 1), "x,-y": (-1, -1), "x,z": (1, -1), "x,-z": (-1, 1)}
"""Of a game's second coordinate, and of its angles. After ours: Godot 2D, Unity, Godot 3D."""


class Recording(NamedTuple):
    """Each array is (runs, decisions, columns) of float32s. Places are from the engine's origin."""

    driver: lc.Driver
    path: np.ndarray
    readings: np.ndarray
    velocities: np.ndarray
    poses: np.ndarray
    controls: np.ndarray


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
    return recorded(driver, simulation, decisions)._replace(path=path)


def recorded(driver, simulation, decisions, before_each=lambda decision: None):
    """From a simulation as it stands. The recording has no path."""

    def fields(*names):
        return np.column_stack([simulation._fleet.field(name) for name in names])

    rows = []
    for decision in range(decisions):
        before_each(decision)
        seen = simulation.readings, simulation.velocities, fields("x_m", "y_m", "heading_rad")
        simulation.step()
        rows.append((*seen, fields("steering", "pedal")))
    assert (simulation.ended == "driving").all()
    columns = (np.stack(each, axis=1).astype(np.float32) for each in zip(*rows, strict=True))
    return Recording(driver, None, *columns)


def path_call(points, game=SI):
    return "set_path", (points * [1, SIGNS[game.axes][0]] / game.scale).ravel().tolist(), True


def arguments(driver, readings, velocities, pose, game=SI):
    """Of `decide`, as a game would measure them at the point that it calls the car's position."""
    (up, side), unit, ahead, left = SIGNS[game.axes], game.scale, game.origin_x_m, game.origin_y_m
    (speed, sideways, yaw), (x, y, heading) = velocities.tolist(), pose.tolist()
    given = [[metres / unit for metres in readings[: driver.car.ray_count].tolist()]]
    given += [(speed - yaw * left) / unit, side * (sideways + yaw * ahead) / unit, side * yaw]
    if any(gauge.reads == "waypoint_bearing_rad" for gauge in driver.car.gauges):
        given.append(side * float(readings[driver.car.sensor_names.index("waypoint_bearing_rad")]))
    if driver.driver.FINDS_ITS_WAY:
        cosine, sine = math.cos(heading), math.sin(heading)
        x, y = x + ahead * cosine - left * sine, y + ahead * sine + left * cosine
        given += [x / unit, up * y / unit, cosine, up * sine]
    return given[driver.driver.kind == "ace" :]


def errors(recording, target, game=SI, source=None, timeout_s=120):
    """For each decision, how far the export's steering or pedal is from the engine's."""
    driver = recording.driver
    calls = (
        [path_call(recording.path, game)]
        if recording.path is not None and driver.driver.FINDS_ITS_WAY
        else []
    )
    for columns in zip(recording.readings, recording.velocities, recording.poses, strict=True):
        calls.append(("reset",))
        calls += [("decide", *arguments(driver, *row, game)) for row in zip(*columns, strict=True)]
    source = source or source_of(driver, target, game, recovery=driver.recovery)
    results = run(target, source, calls, timeout_s)
    decided = [result for call, result in zip(calls, results, strict=True) if call[0] == "decide"]
    signs = [1 if game.steering == "left" else -1, 1 if game.pedal == "forward" else -1]
    return np.abs(decided - recording.controls.reshape(-1, 2) * signs).max(axis=1)
