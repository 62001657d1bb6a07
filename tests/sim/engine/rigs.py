"""Cars, tracks and scripted driving for the engine's tests. Sensors are always given in full."""

from functools import cache

import numpy as np

import lapcraft as lc
from lapcraft.model.cars.load import build_car
from lapcraft.model.tracks.centre_line import track_from_line
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Pose, Route, Wall
from tests.oracle.walls import unit

PRESETS = ("gt", "f1tenth")
SPEED = {"reads": "speed_mps", "full_scale": 50}
GAUGES = [
    SPEED,
    {"reads": "sideways_speed_mps", "full_scale": 5},
    {"reads": "yaw_rate_radps", "full_scale": 2},
]
ENDLESS = {"rules.stall_s": 0, "rules.wrong_way_lengths": 0}
"""Only a wall or the finish ends a run."""

load_track = cache(lc.load_track)


def car_table(preset="gt", **changes):
    return {"preset": preset, "rays": [], "gauges": GAUGES, "step_s": 0.02, **changes}


def make_car(preset="gt", **changes):
    return build_car(car_table(preset, **changes), None, "test")


def figure_names(model):
    """The numbers that decide how a car moves."""
    shared = "mass_kg inertia_kgm2 drive_mps2 brake_mps2 top_speed_mps reverse_speed_mps traction"
    return (*shared.split(), "rolling_mps2", *model.PARAMETERS)


def extreme_figures(model, random, cars):
    """For each car, each figure at its least, at its greatest, or anywhere between."""
    schema, figures = model.model_json_schema()["properties"], {}
    for name in figure_names(model):
        low, high = schema[name]["minimum"], schema[name]["maximum"]
        between = np.exp(random.uniform(np.log(max(low, 1e-3)), np.log(high), cars))
        figures[name] = np.choose(random.integers(3, size=cars), [low, high, between])
    return figures


def simulate(track, car, poses, speed_mps=0.0, settings=ENDLESS, **options):
    """A simulation with a car at each pose."""
    poses = np.atleast_2d(poses)
    sim = lc.Simulation(
        track, len(poses), car=car.model_dump(), settings=settings, threads=1, **options
    )
    sim.reset(poses=poses, speed_mps=speed_mps)
    return sim


def hold(sim, controls, seconds):
    """(steps + 1, cars, 6): the poses and velocities while the controls are held."""
    return record(sim, [controls] * round(seconds / sim.step_s))


def record(sim, controls_by_step):
    states = [np.hstack([sim.poses, sim.velocities])]
    for controls in controls_by_step:
        sim.step(controls)
        states.append(np.hstack([sim.poses, sim.velocities]))
    return np.array(states)


def hand_made(walls, points, half_width_m, closed=True, levels=None):
    """A track exactly as given. A wall is a Wall or a list of points."""
    points = np.array(points, float)
    sides = np.full(len(points), float(half_width_m))
    levels = np.zeros(len(points), np.int64) if levels is None else np.array(levels, np.int64)
    ahead = points[1] - points[0]
    return lc.Track(
        "hand-made",
        tuple(wall if isinstance(wall, Wall) else Wall(np.array(wall, float)) for wall in walls),
        Route(points, closed, sides, sides, levels),
        (Pose(*points[0], np.arctan2(ahead[1], ahead[0])),),
    )


def road(points, width_m, **options):
    options = TrackOptions(**{"width_m": width_m, "closed": True, **options})
    return track_from_line("road", np.array(points, float), None, options, "road")


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]


def circle(radius_m, count=360):
    return radius_m * unit(np.linspace(0, 2 * np.pi, count, endpoint=False))


def eight(size_m=100.0):
    t = np.linspace(0, 2 * np.pi, 300, endpoint=False) + 1
    return size_m * np.column_stack([np.sin(t), 0.45 * np.sin(2 * t)])


@cache
def field():
    """Room to drive anywhere, round (0, 0)."""
    return hand_made([[(-2e4, 2e4), (-2e4, 2.1e4)]], circle(1000, 16), 500)


@cache
def arena():
    """Walls along the axes: a room with a block, thin dividers, a junction and a cross."""
    walls = [
        box(-64, -32, 64, 32),
        box(-24, -8, 24, 8),
        [(0, 8), (0, 16)],
        [(-16, 20), (16, 20)],
        [(-16, 20.01), (16, 20.01)],
        [(40, 0), (56, 0)],
        [(48, -4), (48, 4)],
        [(-64, 0), (-48, 0)],
        [(-8, -24), (0, -16), (8, -24)],
    ]
    return hand_made(walls, [(-44, -20), (44, -20), (44, 20), (-44, 20)], 12)


def poses_on_road(track, random, count, reach=1.0, swing_rad=np.pi, at_m=None):
    """Random poses, up to `reach` times as far out as the edge; and their levels."""
    route = track.route
    at_m = random.uniform(0, route.length_m, count) if at_m is None else at_m
    ahead = route.points_at(at_m + 0.01) - route.points_at(at_m - 0.01)
    headings = np.arctan2(ahead[:, 1], ahead[:, 0])
    aside_m = reach * random.uniform(
        -route.sample(route.right_m, at_m), route.sample(route.left_m, at_m)
    )
    points = route.points_at(at_m) + aside_m[:, None] * unit(headings + np.pi / 2)
    headings += random.uniform(-swing_rad, swing_rad, count)
    return np.column_stack([points, headings]), route.levels_at(at_m)


def follow(sim, car, path, speed_mps, seconds, look_m=4.0, closed=True):
    """Scripted driving by pure pursuit, from each car's nearest point of a path.

    Returns the poses, (steps + 1, cars, 3), and the progress, (steps + 1, cars).
    """
    line = hand_made([], path, 1, closed).route
    samples_m = np.arange(0, line.length_m, look_m / 8)
    gaps = np.linalg.norm(line.points_at(samples_m) - sim.poses[:, None, :2], axis=2)
    target_m = samples_m[gaps.argmin(axis=1)] + look_m
    wheelbase_m = car.front_axle_m + car.rear_axle_m
    poses, progress = [sim.poses], [sim.progress_m]
    for _ in range(round(seconds / sim.step_s)):
        dx, dy = (line.points_at(target_m) - poses[-1][:, :2]).T
        gap_m = np.hypot(dx, dy)
        bend = 2 * np.sin(np.arctan2(dy, dx) - poses[-1][:, 2]) / np.maximum(gap_m, 1e-6)
        steering = np.arctan(bend * wheelbase_m) / np.radians(car.lock_deg)
        sim.step(np.column_stack([steering, 0.4 * (speed_mps - sim.velocities[:, 0])]))
        target_m += np.maximum(look_m - gap_m, 0) + speed_mps * sim.step_s * (gap_m < 1.2 * look_m)
        poses.append(sim.poses)
        progress.append(sim.progress_m)
        if (sim.ended != "driving").all():
            break
    return np.array(poses), np.array(progress)
