"""Packs a track's shapes for `js/track.js`, which draws them."""

import math

import numpy as np

from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.view.track_shapes import SURFACE_COLOURS, TrackShapes
from lapcraft.view.web.packing import PackedSeries, pack


def origin_of(track: Track) -> Floats:
    """The point that pages draw as (0, 0): canvases work in float32, and map grids are far out."""
    points = track.route.points
    centre: Floats = (points.min(axis=0) + points.max(axis=0)) / 2
    return centre


def scene_data(track: Track) -> dict[str, object]:
    """The `SceneData` of `js/track.js`, with coordinates measured from `origin_of(track)`."""
    shapes, origin = TrackShapes(track), origin_of(track)

    def lines(polylines: list[Floats]) -> dict[str, PackedSeries]:
        return pack_lines(polylines, origin, shapes.width_m / 2000)

    return {
        "name": track.name,
        "closed": track.closed,
        "centreLine": track.waypoints is None,
        "lengthM": track.length_m,
        "widthM": shapes.width_m,
        "route": lines([track.route.path]),
        "surface": lines(shapes.surface),
        "gates": lines(shapes.gates),
        "walls": [{"level": level, "lines": lines(walls)} for level, walls in shapes.walls.items()],
        "openEdges": bool(track.off_road),
        "patches": [
            {"level": level, "colour": SURFACE_COLOURS[kind], "lines": lines([outline])}
            for level, kind, outline in shapes.patches
        ],
        "bridges": [
            {"level": level, "sides": lines([deck.left, deck.right])}
            for level, deck in shapes.bridges
        ],
        "obstacles": [obstacle_data(obstacle, origin) for obstacle in track.obstacles],
    }


def pack_lines(polylines: list[Floats], origin: Floats, fine_m: float) -> dict[str, PackedSeries]:
    """The `Lines` of `js/track.js`."""
    x, y = (np.vstack([np.empty((0, 2)), *polylines]) - origin).T
    sizes = [len(points) for points in polylines]
    return {"x": pack(x, fine_m), "y": pack(y, fine_m), "sizes": pack(sizes, 1)}


def obstacle_data(obstacle: Obstacle, origin: Floats) -> dict[str, object]:
    """The `Obstacle` of `js/obstacles.js`."""
    return {
        "round": obstacle.shape == "circle",
        "at": (np.array([obstacle.x_m, obstacle.y_m]) - origin).round(4).tolist(),
        "sizeM": obstacle.size_m,
        "heading": math.radians(obstacle.heading_deg),
        "travelM": obstacle.travel_m,
        "tripsPerS": obstacle.trips_per_s,
        "phase": obstacle.phase,
        "level": obstacle.level,
    }
