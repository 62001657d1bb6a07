"""The sizes of track that Lapcraft accepts."""

from collections.abc import Iterable

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.strays import find_stray, stray_error
from lapcraft.model.tracks.track import Floats, Track

MAX_ROUTE_POINTS = 200_000
MAX_KNOTS = 20_000
MAX_WALL_POINTS = 500_000
MAX_STARTS = 1000
MAX_WAYPOINTS = 1000
MAX_PATHS = 32
MAX_LEVELS = 8
MAX_CROSSINGS = 32
MIN_WIDTH_M = 0.05
MAX_WIDTH_M = 1000.0
MIN_EXTENT_M = 1.0
MAX_LENGTH_M = 1_000_000.0
MAX_WALLS_LENGTH_M = 4 * MAX_LENGTH_M
MAX_EXTENT_M = 50_000.0
"""The engine works in float32 about the track's middle, which resolves 2 mm this far out."""
MAX_COORDINATE_M = 1e8
"""Enough for UTM and web Mercator."""


def check_extent(points: Floats, source: object) -> None:
    """Refuse points that cannot be a track in metres."""
    farthest = float(np.abs(points).max())
    extent = float(np.ptp(points, axis=0).max())
    if MAX_EXTENT_M < extent <= MAX_COORDINATE_M and (stray := find_stray([points])) and stray.far:
        raise stray_error(stray.point, source)
    if not farthest <= MAX_COORDINATE_M:
        raise InputError(
            f"{source}: a coordinate is {farthest:g}; the limit is {MAX_COORDINATE_M:g} m. "
            "Check that x and y are in metres, or pass --scale."
        )
    if not MIN_EXTENT_M <= extent <= MAX_EXTENT_M:
        raise InputError(
            f"{source}: the track is {extent:.6g} m across; expected {MIN_EXTENT_M:g} m to "
            f"{MAX_EXTENT_M / 1000:g} km. Check that x and y are in metres, "
            "not degrees or millimetres, or pass another --scale or --length-m."
        )


def check_length(
    lines: Iterable[Floats], what: str, source: object, most_m: float = MAX_LENGTH_M
) -> None:
    """Lines that go to and fro can be far longer than a track is wide, and too long to index."""
    length_m = sum(float(np.hypot(*np.diff(line, axis=0).T).sum()) for line in lines)
    if not length_m <= most_m * (1 + 1e-9):
        raise InputError(
            f"{source}: {length_m / 1000:,.0f} km of {what}; the limit is {most_m / 1000:,.0f} km. "
            "Check that the points are in order, and in metres."
        )


def check_whole(track: Track, source: object) -> None:
    """Refuse a track, from any reader, that the engine could not hold or a run could not save."""
    walls = [wall.points for wall in track.walls]
    routes = [route.points for route in (track.route, *track.paths)]
    places = [start[:2] for start in track.starts] + [(o.x_m, o.y_m) for o in track.obstacles]
    check_extent(np.vstack([*walls, *routes, places]), source)
    check_length([track.route.path], "route", source)
    check_length(walls, "walls", source, MAX_WALLS_LENGTH_M)


def check_widths(widths_m: Floats, source: object) -> None:
    for width_m in (float(widths_m.min()), float(widths_m.max())):
        if not MIN_WIDTH_M <= width_m <= MAX_WIDTH_M:
            raise InputError(
                f"{source}: at this size the road is {width_m:.3g} m wide in places; expected "
                f"{MIN_WIDTH_M:g} to {MAX_WIDTH_M:g} m. Pass another --scale or --length-m."
            )


def check_point_count(count: int, source: object) -> None:
    if count > MAX_ROUTE_POINTS:
        raise InputError(
            f"{source}: {count:,} points; the limit is {MAX_ROUTE_POINTS:,}. Thin them out."
        )


def check_knot_count(count: int, source: object) -> None:
    if not 2 <= count <= MAX_KNOTS:
        raise InputError(
            f"{source}: the spline has {count:,} point{'' if count == 1 else 's'}; expected 2 to "
            f"{MAX_KNOTS:,}. Check that it is the road's."
        )
