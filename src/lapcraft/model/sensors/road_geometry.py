"""The `road_geometry` gauge: the car's place on the road, and the road's shape ahead of it.

It goes by the engine's progress along the route and never by the nearest point, so a stretch that
passes overhead or alongside cannot capture it. It knows nothing of obstacles or other cars.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Array, Lanes, Record, load, maximum, sqrt, store
from lapcraft.compiler.maths import angle_of
from lapcraft.compiler.stages import Stage
from lapcraft.model.sensors.gauge import Gauge, GaugeInputs, Reading
from lapcraft.model.sensors.rays import Rays
from lapcraft.model.sensors.road_table import (
    ALONG_X,
    ALONG_Y,
    CURVATURE,
    WIDTH,
    X,
    Y,
    between,
    road_table,
    span_at,
)
from lapcraft.model.tracks.track import Floats, Track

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
def _to_middle(table: Array, cars: Record, station: Lanes, share: Lanes) -> tuple[Lanes, Lanes]:
    x, y = between(table, station + X, share), between(table, station + Y, share)
    return x - load(cars.seen_x_m), y - load(cars.seen_y_m)


@Stage
def read_road_geometry(given: GaugeInputs) -> None:
    table, cars, readings, first = given.table, given.cars, given.readings, given.first
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    station, share = span_at(table, given.along_m)
    dx, dy = _to_middle(table, cars, station, share)
    x, y = between(table, station + ALONG_X, share), between(table, station + ALONG_Y, share)
    offset_m = (dx * y - dy * x) / sqrt(maximum(x * x + y * y, 1e-6))
    room_m = 0.5 * (between(table, station + WIDTH, share) - given.width_m)
    store(offset_m, readings, first)
    store(angle_of(x * cosine + y * sine, x * sine - y * cosine), readings, first + 1)
    store(room_m - offset_m, readings, first + 2)
    store(room_m + offset_m, readings, first + 3)
    for point in range((given.reading_count - _FIRST_POINT) // _POINT_SIZE):
        station, share = span_at(table, given.along_m + load(given.parameters, given.row + point))
        dx, dy = _to_middle(table, cars, station, share)
        row = first + _FIRST_POINT + point * _POINT_SIZE
        store(dx * cosine + dy * sine, readings, row)
        store(dy * cosine - dx * sine, readings, row + 1)
        store(between(table, station + CURVATURE, share), readings, row + 2)
        store(between(table, station + WIDTH, share), readings, row + 3)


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
        return road_table(track.route, origin)
