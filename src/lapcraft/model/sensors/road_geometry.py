"""The `road_geometry` gauge: the car's place on the road, and the road's shape ahead of it.

It goes by the engine's progress along the route and never by the nearest point, so a stretch that
passes overhead or alongside cannot capture it. It knows nothing of obstacles or other cars.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    Record,
    clamp,
    gather,
    load,
    maximum,
    rounded,
    sqrt,
    store,
    to_int,
)
from lapcraft.compiler.maths import angle_of
from lapcraft.compiler.stages import Stage
from lapcraft.model.sensors.gauge import Gauge, GaugeInputs, Reading
from lapcraft.model.sensors.rays import Rays
from lapcraft.model.tracks.geometry import cross_sections, wrap
from lapcraft.model.tracks.track import Floats, Track

LAP, CLOSED, STATIONS_PER_M, LAST_SPAN, STATIONS = range(5)
"""The head of the table. A *span* leads from one station to the next."""
X, Y, ALONG_X, ALONG_Y, CURVATURE, WIDTH, STATION_SIZE = range(7)
"""The numbers of a station. Stations are evenly spaced along the route."""
_RUN_OFF = 2
"""The stations beyond each end. A span of straight road there can be extended to any distance."""
_STATIONS_TO_A_WIDTH = 8
_FEWEST_SPANS, _MOST_SPANS = 64, 200_000

_WIDE, _FAR, _BENT = "full_width_m", "full_distance_m", "full_curvature_radpm"
_OF_THE_CAR = (
    Reading("road_offset_m", "The car's offset from the road's middle", True, scale_key=_WIDE),
    Reading("road_heading_rad", "The angle from the road to the car's nose", True, wraps=True),
    Reading("road_left_m", "The room to the road's left edge", False, "road_right_m", _WIDE),
    Reading("road_right_m", "The room to the road's right edge", False, "road_left_m", _WIDE),
)
_OF_A_POINT = (
    Reading("ahead_m", "how far it is ahead of the car", sideways=False, scale_key=_FAR),
    Reading("aside_m", "how far it is to the car's side", sideways=True, scale_key=_FAR),
    Reading("curvature_radpm", "the road's curvature there", sideways=True, scale_key=_BENT),
    Reading("width_m", "the road's width there", sideways=False, scale_key=_WIDE),
)
_FIRST_POINT, _POINT_SIZE = len(_OF_THE_CAR), len(_OF_A_POINT)


@inlined
def _span_at(table: Array, along_m: Lanes) -> tuple[Lanes, Lanes]:
    """Where the station before a place is in the table, and the share of the way to the next."""
    along_m -= rounded(along_m / table[LAP] - 0.5) * table[LAP] * table[CLOSED]
    at = along_m * table[STATIONS_PER_M] + _RUN_OFF
    before = clamp(rounded(at - 0.5), 0.0, table[LAST_SPAN])
    return to_int(before) * STATION_SIZE + STATIONS, at - before


@inlined
def _between(table: Array, place: Lanes, share: Lanes) -> Lanes:
    first = gather(table, place)
    return first + share * (gather(table, place + STATION_SIZE) - first)


@inlined
def _to_middle(table: Array, cars: Record, station: Lanes, share: Lanes) -> tuple[Lanes, Lanes]:
    x, y = _between(table, station + X, share), _between(table, station + Y, share)
    return x - load(cars.seen_x_m), y - load(cars.seen_y_m)


@Stage
def read_road_geometry(given: GaugeInputs) -> None:
    table, cars, readings, first = given.table, given.cars, given.readings, given.first
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    station, share = _span_at(table, given.along_m)
    dx, dy = _to_middle(table, cars, station, share)
    x, y = _between(table, station + ALONG_X, share), _between(table, station + ALONG_Y, share)
    offset_m = (dx * y - dy * x) / sqrt(maximum(x * x + y * y, 1e-6))
    room_m = 0.5 * (_between(table, station + WIDTH, share) - given.width_m)
    store(offset_m, readings, first)
    store(angle_of(x * cosine + y * sine, x * sine - y * cosine), readings, first + 1)
    store(room_m - offset_m, readings, first + 2)
    store(room_m + offset_m, readings, first + 3)
    for point in range((given.reading_count - _FIRST_POINT) // _POINT_SIZE):
        station, share = _span_at(table, given.along_m + load(given.parameters, given.row + point))
        dx, dy = _to_middle(table, cars, station, share)
        row = first + _FIRST_POINT + point * _POINT_SIZE
        store(dx * cosine + dy * sine, readings, row)
        store(dy * cosine - dx * sine, readings, row + 1)
        store(_between(table, station + CURVATURE, share), readings, row + 2)
        store(_between(table, station + WIDTH, share), readings, row + 3)


class RoadGeometry(Gauge):
    KERNEL: ClassVar[Stage] = read_road_geometry
    PARAMETERS: ClassVar[tuple[str, ...]] = ("distances_m",)

    reads: Literal["road_geometry"]
    distances_m: tuple[Annotated[float, Field(ge=0, le=10_000)], ...] = Field(
        (10.0, 25.0, 50.0, 90.0, 150.0), min_length=1, max_length=64
    )
    """How far along the route each point is from the car."""
    full_distance_m: float = Field(100.0, ge=1e-6, le=1e6)
    """The full scale of the points' places."""
    full_width_m: float = Field(10.0, ge=1e-6, le=1e6)
    """The full scale of the offset, the room and the widths."""
    full_curvature_radpm: float = Field(0.02, ge=1e-6, le=1e6)
    """The full scale of the curvatures. `full_scale` is the heading's."""

    @property
    def readings(self) -> tuple[Reading, ...]:
        points = (
            each._replace(name=f"road_{at}_{each.name}", about=f"Road point {at}: {each.about}")
            for at in range(len(self.distances_m))
            for each in _OF_A_POINT
        )
        return (*_OF_THE_CAR, *points)

    def table(
        self, fans: Sequence[Rays], track: Track | None, origin: tuple[float, float]
    ) -> Floats:
        assert track is not None
        route = track.route
        wanted = route.length_m / route.median_width_m * _STATIONS_TO_A_WIDTH
        spans = int(np.clip(wanted, _FEWEST_SPANS, _MOST_SPANS))
        spacing_m = route.length_m / spans
        at_m = np.arange(-_RUN_OFF, spans + _RUN_OFF + 1, dtype=float) * spacing_m
        middles, ahead, half_m = cross_sections(route, at_m)
        before, after = (cross_sections(route, at_m + by * spacing_m)[1] for by in (-1, 1))
        turns = wrap(np.arctan2(*after.T[::-1]) - np.arctan2(*before.T[::-1]))
        stations = np.column_stack([middles - origin, ahead, turns / (2 * spacing_m), 2 * half_m])
        head = route.length_m, route.closed, 1 / spacing_m, len(at_m) - 2
        return np.concatenate([head, stations.ravel()])
