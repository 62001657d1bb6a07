"""Tracks and drives whose every value is known, for testing the pages without the engine."""

import numpy as np

from lapcraft.model.tracks.track import Pose, Route, Track, Wall
from lapcraft.view.reports.replay import ReplayedDrive

STEP_S = 0.02


def road(points, *, closed, width_m=12.0, levels=None, name="Test road"):
    """A road of even width along `points`. An open one has no walls across its ends."""
    count = len(points)
    half = np.full(count, width_m / 2)
    route = Route(points, closed, half, half, np.zeros(count, int) if levels is None else levels)
    ahead = (
        np.roll(points, -1, 0) - np.roll(points, 1, 0) if closed else np.gradient(points, axis=0)
    )
    left = ahead[:, ::-1] * (-1, 1) / np.hypot(*ahead.T)[:, None] * width_m / 2
    sides = [points + left, points - left]
    walls = tuple(Wall(np.vstack([side, side[:1]]) if closed else side) for side in sides)
    return Track(name, walls, route, (Pose(*points[0], np.arctan2(ahead[0, 1], ahead[0, 0])),))


def straight(origin=(0.0, 0.0), **options):
    """200 m from west to east."""
    return road(np.linspace((0, 0), (200, 0), 41) + origin, closed=False, **options)


def ring(radius_m=50.0, **options):
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    points = radius_m * np.column_stack([np.cos(angles), np.sin(angles)])
    return road(points, closed=True, **options)


def figure_of_eight():
    """Crosses itself in the middle: after a quarter of a lap below, after three quarters above."""
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    points = np.column_stack([100 * np.cos(angles), 50 * np.sin(2 * angles)])
    return road(points, closed=True, levels=(abs(angles - 1.5 * np.pi) < 0.6).astype(int))


def drive(track, laps_s=(10.0,), *, label="scripted", crash_s=None, rays=12):
    """Follows the route, each lap at an even speed. Every ray reads half the road's width."""
    lap_starts_s = np.cumsum([0, *laps_s])
    end_s = lap_starts_s[-1] if crash_s is None else crash_s
    time_s = np.arange(round(end_s / STEP_S) + 1) * STEP_S
    progress_m = np.interp(time_s, lap_starts_s, track.length_m * np.arange(len(lap_starts_s)))
    lap = np.minimum(np.searchsorted(lap_starts_s, time_s, side="right"), len(laps_s)) - 1
    x_m, y_m = track.route.points_at(progress_m).T
    dx, dy = (track.route.points_at(progress_m + 0.1) - track.route.points_at(progress_m - 0.1)).T
    width_m = track.width_min_m
    return ReplayedDrive(
        label=label,
        length_m=0.4 * width_m,
        width_m=width_m / 6,
        time_s=time_s,
        x_m=x_m,
        y_m=y_m,
        heading_rad=np.arctan2(dy, dx),
        speed_mps=track.length_m / np.array(laps_s)[lap],
        steering=0.5 * np.sin(time_s),
        pedal=np.cos(time_s),
        progress_m=progress_m,
        level=track.route.levels_at(progress_m),
        rays_m=np.full((len(time_s), rays), width_m / 2),
        ray_mounts=np.column_stack([np.zeros((rays, 2)), np.linspace(-np.pi / 2, np.pi / 2, rays)]),
        laps_s=tuple(laps_s[: np.count_nonzero(lap_starts_s[1:] <= end_s)]),
        ended="finished" if crash_s is None else "crashed",
        contacts=(time_s == time_s[-1]) * float(crash_s is not None),
    )


def history(generations, first_lap=3):
    """Scores that rise by one a generation, and a lap that falls from 100 s."""
    return [
        {
            "generation": generation,
            "car_steps": 1000 * generation,
            "seconds": 0.1 * generation,
            "best_score": float(generation),
            "median_score": generation / 2,
            "best_lap_s": 50 + 50 * first_lap / generation if generation >= first_lap else None,
        }
        for generation in range(1, generations + 1)
    ]
