"""Boxes that a track holds as walls, freed so that they can be dragged."""

import math
from dataclasses import replace

import numpy as np

from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Track, Wall

_SQUARENESS = 1e-3


def with_movable_boxes(track: Track) -> Track:
    """Each wall that is a rectangle shorter than the road is wide becomes an obstacle."""
    boxes = [_as_box(wall, track.width_min_m) for wall in track.walls]
    if all(boxes) or not any(boxes):
        return track
    walls = tuple(wall for wall, box in zip(track.walls, boxes, strict=True) if box is None)
    return replace(track, walls=walls, obstacles=(*track.obstacles, *filter(None, boxes)))


def _as_box(wall: Wall, longest_m: float) -> Obstacle | None:
    if len(wall.points) != 5 or not np.array_equal(wall.points[0], wall.points[-1]):
        return None
    corners, centre = wall.points[:4], wall.points[:4].mean(axis=0)
    sides, radii_m = np.diff(wall.points[:3], axis=0), norm(corners - centre)
    length_m, width_m = norm(sides).tolist()
    fits = 0.01 <= min(length_m, width_m) <= max(length_m, width_m) < min(longest_m, 1e4)
    if not fits or np.ptp(radii_m) > _SQUARENESS * radii_m[0]:
        return None
    return Obstacle(
        x_m=centre[0],
        y_m=centre[1],
        length_m=length_m,
        width_m=width_m,
        heading_deg=math.degrees(math.atan2(sides[0, 1], sides[0, 0])),
        level=wall.level,
    )
