"""The small pictures on cards."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike

from lapcraft.apps.studio.keep.card import Point, Thumbnail
from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.track import Floats, Track

_SIZE = np.array([160.0, 100.0])
_MARGIN = 9.0
_BAND = 0.28
_FINEST = 0.15
_MOST_WALLS = 400
_CURVE_POINTS = 120
_LONGEST_RAY_IN_CARS = 2.2


def walls_of(track: Track) -> list[list[Point]]:
    walls = sorted((wall.points for wall in track.walls), key=len, reverse=True)[:_MOST_WALLS]
    lines = (shapely.simplify(shapely.LineString(each), _FINEST) for each in _fitted(walls))
    return [_points(shapely.get_coordinates(line)) for line in lines]


def curve_of(values: ArrayLike) -> list[Point]:
    """From the left edge to the right, and from the least value to the greatest."""
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    if len(finite) < 2:
        return []
    kept = finite[np.linspace(0, len(finite) - 1, min(len(finite), _CURVE_POINTS)).astype(int)]
    shares = (kept - kept.min()) / np.ptp(kept) if np.ptp(kept) else np.full(len(kept), 0.5)
    heights = _SIZE[1] - _MARGIN - shares * (_SIZE[1] - 2 * _MARGIN)
    return _points(np.column_stack([np.linspace(0, _SIZE[0], len(kept)), heights]))


def run_picture(track: Track, scores: ArrayLike) -> Thumbnail:
    """The track, over a band that holds the learning curve."""
    width, height = _SIZE.tolist()
    kept, shift = 1 - _BAND, _BAND * width / 2
    return Thumbnail(
        walls=[_points(np.array(line) * kept + [shift, 0]) for line in walls_of(track)],
        curve=[(x, round(kept * height + _BAND * y, 1)) for x, y in curve_of(scores)],
    )


def line_picture(path: Floats) -> Thumbnail:
    """The line that a driver has planned, in the colour of rays."""
    line = shapely.simplify(shapely.LineString(_fitted([path])[0]), _FINEST)
    return Thumbnail(rays=[_points(shapely.get_coordinates(line))])


def car_picture(car: Body) -> Thumbnail:
    """Its rays keep their proportions to each other, but are shortened to fit."""
    rays = [
        (fan.x_m, fan.y_m, math.radians(angle), float(reach))
        for fan in car.rays
        for angle, reach in zip(
            fan.angles_in_use_deg, np.broadcast_to(fan.range_m, len(fan.angles_deg)), strict=False
        )
    ]
    scale = _LONGEST_RAY_IN_CARS * car.length_m / max((ray[3] for ray in rays), default=1.0)
    lines = [
        np.array([x, y]) + np.outer([0, scale * reach], [math.cos(angle), math.sin(angle)])
        for x, y, angle, reach in rays
    ]
    corners = np.array([[-1, -1], [0.7, -1], [1, -0.55], [1, 0.55], [0.7, 1], [-1, 1]])
    body, *fitted = _fitted([corners * [car.length_m / 2, car.width_m / 2], *lines])
    return Thumbnail(body=_points(body), rays=[_points(line) for line in fitted])


def _fitted(lines: Sequence[Floats]) -> list[Floats]:
    if not lines:
        return []
    low, high = np.vstack(lines).min(axis=0), np.vstack(lines).max(axis=0)
    scale = np.min((_SIZE - 2 * _MARGIN) / np.maximum(high - low, 1e-9))
    return [(line - (low + high) / 2) * [scale, -scale] + _SIZE / 2 for line in lines]


def _points(line: Floats) -> list[Point]:
    return [(x, y) for x, y in line.round(1).tolist()]
