"""Tracks that are awkward for a racing line, and an independent measure of a line's clearance."""

import numpy as np
import shapely

from lapcraft.model.cars.load import build_car
from lapcraft.model.tracks.centre_line import track_from_line
from lapcraft.model.tracks.geometry import first_pose
from lapcraft.model.tracks.measure import measured_route
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track, Wall


def car(preset="gt", **figures):
    return build_car({"preset": preset, **figures}, None, "car")


def road(points, width_m, closed=True):
    options = TrackOptions(width_m=width_m, closed=closed)
    return track_from_line("road", np.array(points, float), None, options, "road")


def circle(radius_m, x_m=0.0, y_m=0.0, count=720):
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([x_m + radius_m * np.cos(angles), y_m + radius_m * np.sin(angles)])


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]


def walled(route, walls, closed=True):
    walls = tuple(Wall(np.array(points, float)) for points in walls)
    measured = measured_route(np.array(route, float), closed, walls)
    return Track("walled", walls, measured, (first_pose(measured),))


def arena(*obstacles):
    """A road 30 m wide round a block, whose bottom straight runs along y = 15."""
    route = [(60, 15), (185, 15), (185, 105), (15, 105), (15, 15)]
    return walled(route, [box(0, 0, 200, 120), box(30, 30, 170, 90), *obstacles])


AWKWARD = {
    "arena": lambda: arena(),
    "a crate on the route": lambda: arena(box(100, 12, 106, 19)),
    "a post on the route": lambda: arena(box(100, 14.9, 100.2, 15.1)),
    "a crate on the start": lambda: arena(box(58, 12, 62, 19)),
    "a slalom of thin barriers": lambda: arena([(90, 0), (90, 20)], [(120, 30), (120, 10)]),
    "a narrow gate off the route": lambda: arena([(100, 0), (100, 22)], [(100, 24.6), (100, 30)]),
    "no inner wall": lambda: walled(circle(40, 60, 60, 12), [box(0, 0, 120, 120)]),
    "a thin divider": lambda: walled(
        [(50, 5), (95, 5), (95, 15), (5, 15), (5, 5)], [box(0, 0, 100, 20), [(10, 10), (90, 10)]]
    ),
    "folded inner walls": lambda: road([(0, 0), (300, 0), (40, 60), (250, 200), (-50, 150)], 14),
    "right angles": lambda: road([(50, 0), (100, 0), (100, 100), (0, 100), (0, 0)], 4),
    "far from the origin": lambda: road(circle(80, 5e5, 6e6, 24), 10),
    "a corridor with closed ends": lambda: walled(
        [(0, 5), (95, 5), (95, 100)],
        [[(0, 0), (100, 0), (100, 100), (90, 100), (90, 10), (0, 10), (0, 0)]],
        closed=False,
    ),
}


def clearance_m(lap, track):
    """From the line to the nearest wall that exists on every level."""
    walls = shapely.MultiLineString([w.points for w in track.walls if w.level is None])
    return shapely.LineString(lap.points).distance(walls)
