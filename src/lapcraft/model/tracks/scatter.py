"""Obstacles strewn along a road, so that there is always a way past."""

import math

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import along_route_m
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Track

_CLEAR_LENGTHS = 8
"""This many car lengths of road stay clear either side of the start, where the grid is."""
_APART_LENGTHS = 6
_GAP_WIDTHS = 2.0


def scatter(
    track: Track, count: int, seed: int, length_m: float = 4.7, width_m: float = 2.0
) -> tuple[Obstacle, ...]:
    """Fixed boxes and circles, for cars of this size, anywhere across the road.

    Each is from half a car's width to one and a half across, and leaves a gap of two widths on at
    least one side. They are six lengths apart or more, and the road near the start stays clear.
    """
    random, route = np.random.default_rng(seed), track.route
    clear_m, apart_m = _CLEAR_LENGTHS * length_m, _APART_LENGTHS * length_m
    slack_m = route.length_m - 2 * clear_m - (count - 1) * apart_m
    if count and (slack_m < 0 or track.width_min_m < (_GAP_WIDTHS + 0.5) * width_m):
        raise InputError(
            f"{track.name} has no room for {count} obstacles with a way past for a car of "
            f"{length_m:g} × {width_m:g} m. Use fewer, a smaller car or a larger track."
        )
    start_m = along_route_m(route, np.array([track.starts[0][:2]]))[0] * track.closed
    at_m = start_m + clear_m + np.sort(random.random(count)) * slack_m + np.arange(count) * apart_m
    ahead = route.points_at(at_m + length_m / 2) - route.points_at(at_m - length_m / 2)
    places = zip(
        route.points_at(at_m),
        np.arctan2(ahead[:, 1], ahead[:, 0]),
        route.sample(route.left_m, at_m),
        route.sample(route.right_m, at_m),
        route.levels_at(at_m),
        strict=True,
    )
    obstacles = []
    for (x, y), heading, left_m, right_m, level in places:
        spare_m = left_m + right_m - _GAP_WIDTHS * width_m
        across_m = min(random.uniform(0.5, 1.5) * width_m, spare_m)
        from_edge_m = across_m / 2 + random.uniform(0, spare_m - across_m)
        aside_m = left_m - from_edge_m if random.random() < 0.5 else from_edge_m - right_m
        is_box = random.random() < 0.5
        obstacles.append(
            Obstacle(
                shape="box" if is_box else "circle",
                x_m=x - aside_m * math.sin(heading),
                y_m=y + aside_m * math.cos(heading),
                length_m=random.uniform(0.3, 1) * length_m if is_box else across_m,
                width_m=across_m,
                heading_deg=math.degrees(heading),
                level=int(level) if route.levels.any() else None,
            )
        )
    return tuple(obstacles)
