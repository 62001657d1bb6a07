"""A first line that a car fits along: the route, led round whatever it passes too close to."""

import numpy as np
import shapely
from shapely.ops import substring

from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import Body
from lapcraft.model.ideal.barriers import Barriers
from lapcraft.model.ideal.stations import Stations
from lapcraft.model.tracks.geometry import distances_along, lines, place, runs, segments
from lapcraft.model.tracks.track import Floats, Route

_TOLERANCE = 0.98
"""A detour may pass this share of half a car from a wall, since a buffer's arcs are chords."""
_MOST_REJOINS = 4
_LOOK_WIDTHS = (1, 4)
"""How far from the route to seek a way round, in widths of the road."""


def cleared(line: Stations, barriers: Barriers, car: Body, road_m: float) -> Stations:
    """The line, with each stretch that is too near a wall replaced by a way round that wall."""
    touched = barriers.touched(line, car.width_m / 2)
    if touched.all():
        raise _no_room(car, line.points[0])
    if line.closed:  # Begin amid the longest clear stretch, so that no detour runs over the end.
        first = sum(max(runs(~touched), key=lambda run: run[1] - run[0])) // 2
        line, touched = line.beginning_at(first), np.roll(touched, -first)
    end_m = line.route_m[0] + line.route.length_m
    rows = np.column_stack([line.path, np.r_[line.route_m, end_m][: len(line.path)]])
    stretches = runs(touched)
    pieces, done = [], 0
    for index, (start, stop) in enumerate(stretches):
        if start < done:
            continue
        way, blocked = None, rows[(start + stop) // 2]
        if not line.closed and (start == 0 or stop == len(touched)):
            # An open road may end against a wall, but a long way without room is no end.
            if rows[stop, 2] - rows[start, 2] < 2 * (road_m + car.length_m):
                way = rows[[stop if start == 0 else start]]
        else:
            # The route may come clear inside an obstacle, and then has to be rejoined beyond it.
            for _, rejoin in stretches[index : index + _MOST_REJOINS]:
                stop = rejoin
                way = _way_round(rows[start : stop + 1], barriers, car, road_m)
                if way is not None:
                    way = None if _goes_back_round(way, line.route) else way
                    break
        if way is None:
            raise _no_room(car, blocked)
        pieces += [rows[done:start], way]
        done = stop + 1
    rows = np.vstack([*pieces, rows[done:]])[: -1 if line.closed else None]
    line = Stations(rows[:, :2], rows[:, 2], line.route)
    return (
        line.beginning_at(int(np.argmin(line.route_m % line.route.length_m)))
        if line.closed
        else line
    )


def _way_round(stretch: Floats, barriers: Barriers, car: Body, road_m: float) -> Floats | None:
    """Rows of x, y and route distance that join a stretch's ends, along the edge of free ground."""
    half_m = car.width_m / 2
    steps = lines(segments(stretch[:, :2]))
    ends = np.asarray(shapely.points(stretch[[0, -1], :2]))
    for look_m in road_m * np.array(_LOOK_WIDTHS):
        _, nearby = barriers.near(steps, stretch[:-1, 2], look_m + 2 * half_m)
        walls = shapely.line_merge(
            shapely.multilinestrings(lines(barriers.ends[np.unique(nearby)]))
        )
        around = shapely.LineString(stretch[:, :2]).simplify(half_m / 10).buffer(look_m + half_m)
        free = shapely.get_parts(around - shapely.buffer(walls, half_m))
        for ground in free[shapely.dwithin(free, ends[0], half_m / 50)]:
            if shapely.dwithin(ground, ends[1], half_m / 50):
                way = _skirting(stretch[:, :2], ground)
                if shapely.LineString(way).distance(walls) > _TOLERANCE * half_m:
                    along_m = distances_along(way)
                    route_m = np.interp(along_m, along_m[[0, -1]], stretch[[0, -1], 2])
                    return np.column_stack([way, route_m])
    return None


def _goes_back_round(way: Floats, route: Route) -> bool:
    """Whether a way reaches the far side of a blockage by driving the circuit backwards."""
    line = shapely.LineString(way[:, :2])
    if not route.closed or line.length < route.length_m / 8:
        return False
    probes = shapely.line_interpolate_point(line, np.linspace(0, 1, 64), normalized=True)
    at_m = shapely.line_locate_point(shapely.LineString(route.path), probes)
    unwrapped_m = np.unwrap(at_m, period=route.length_m)
    return bool(unwrapped_m[-1] - unwrapped_m[0] < way[-1, 2] - way[0, 2] - route.length_m / 2)


def _skirting(points: Floats, ground: shapely.Polygon) -> Floats:
    """A line that starts and ends on the ground, kept to its edge wherever it would leave it."""
    line = shapely.LineString(points)
    spans = []
    for ring in shapely.get_rings(ground):
        meetings = shapely.points(shapely.get_coordinates(ring & line))
        at_m = np.atleast_1d(shapely.line_locate_point(line, meetings))
        if len(at_m) > 1:
            spans.append((float(at_m.min()), float(at_m.max()), shapely.LineString(ring)))
    pieces, done_m = [], 0.0
    for leaves_m, returns_m, edge in sorted(spans, key=lambda span: span[0]):
        if leaves_m >= done_m:
            here, there = (edge.project(line.interpolate(at)) for at in (leaves_m, returns_m))
            pieces.append(substring(line, done_m, leaves_m))
            if abs(there - here) <= edge.length / 2:
                pieces.append(substring(edge, here, there))
            else:
                out, back = (0.0, edge.length) if here < there else (edge.length, 0.0)
                pieces += [substring(edge, here, out), substring(edge, back, there)]
            done_m = returns_m
    return shapely.get_coordinates([*pieces, substring(line, done_m, line.length)])


def _no_room(car: Body, where: Floats) -> InputError:
    return InputError(
        f'The car "{car.name}" is {car.width_m:g} m wide and does not fit between the walls near '
        f"{place(where)}. Choose a smaller --car, or check the track's scale.",
        code="no_room",
    )
