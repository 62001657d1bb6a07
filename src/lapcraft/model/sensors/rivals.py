"""The `rivals` gauge: the nearest solid cars and moving obstacles, in the road's frame.

It takes them from the engine's list, which says roughly where along the road each is, and finds
each one's exact place. One that is only near in a straight line, as across a hairpin, is left out.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple

from pydantic import Field

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    bits,
    every,
    load,
    maximum,
    rounded,
    sqrt,
    store,
    where,
)
from lapcraft.compiler.stages import Stage
from lapcraft.model.sensors import nearby
from lapcraft.model.sensors import road_table as road
from lapcraft.model.sensors.gauge import Gauge, GaugeInputs, Reading
from lapcraft.model.sensors.nearby import Lookout
from lapcraft.model.sensors.rays import Rays
from lapcraft.model.sensors.road_table import between, road_table, span_at
from lapcraft.model.tracks.track import Floats, Track

_FAR, _WIDE, _FAST = "full_distance_m", "full_width_m", "full_speed_mps"
_OF_A_RIVAL = (
    Reading("present_ratio", "1 if there is one, and 0 if not", sideways=False),
    Reading("ahead_m", "how far it is ahead of the car along the road", False, scale_key=_FAR),
    Reading("aside_m", "its offset across the road, less the car's", True, scale_key=_WIDE),
    Reading("along_mps", "its speed along the road, less the car's", False, scale_key=_FAST),
    Reading("across_mps", "its speed across the road, less the car's", True, scale_key=_FAST),
)
_PRESENT, _AHEAD, _RIVAL_SIZE = 0, 1, len(_OF_A_RIVAL)

_SPARE_PLACES, _SPARE_RANGE = 6, 1.5
"""The engine is asked for more than is needed, since its order and its distances are rough."""
_NEWTON_STEPS = 3
_LEAST_STRETCH = 0.25
"""At the centre of a bend every place along the road is as near, and a step would be endless."""
_STATIONS_TO_A_STRIDE = 4.0


class RoadPlace(NamedTuple):
    """A point, as it is seen from a place on the road's middle."""

    along_m: Lanes
    """That place, from the route's first point."""
    beyond_m: Lanes
    """0 if the point is abreast of it."""
    left_m: Lanes
    along_x: Lanes
    """The road's direction there."""
    along_y: Lanes


@routine
def _seen_from(table: Array, along_m: Lanes, x_m: Lanes, y_m: Lanes) -> RoadPlace:
    station, share = span_at(table, along_m)
    dx = x_m - between(table, station + road.X, share)
    dy = y_m - between(table, station + road.Y, share)
    x = between(table, station + road.ALONG_X, share)
    y = between(table, station + road.ALONG_Y, share)
    size = sqrt(maximum(x * x + y * y, 1e-6))
    x, y = x / size, y / size
    return RoadPlace(along_m, dx * x + dy * y, dy * x - dx * y, x, y)


@inlined
def _number_at(table: Array, along_m: Lanes, number: int) -> Lanes:
    station, share = span_at(table, along_m)
    return between(table, station + number, share)


@routine
def _abreast_of(table: Array, guess_m: Lanes, x_m: Lanes, y_m: Lanes) -> RoadPlace:
    """By Newton's method. A metre of the middle is 1 − offset × curvature metres at an offset."""
    along_m = guess_m
    for _ in range(_NEWTON_STEPS):
        place = _seen_from(table, along_m, x_m, y_m)
        stretch = 1.0 - place.left_m * _number_at(table, along_m, road.CURVATURE)
        along_m = along_m + place.beyond_m / maximum(stretch, _LEAST_STRETCH)
    return _seen_from(table, along_m, x_m, y_m)


@inlined
def _search(table: Array, from_m: Lanes, x_m: Lanes, y_m: Lanes) -> Lanes:
    """Roughly the place within range whose middle is nearest to a point."""
    stride_m = _STATIONS_TO_A_STRIDE / table[road.STATIONS_PER_M]
    strides = int(min(table[road.RANGE], table[road.LAP]) / stride_m) + 1
    best_m, least_m2 = from_m, every(1e30)
    for stride in range(2 * strides + 1):
        place = _seen_from(table, from_m + (stride - strides) * stride_m, x_m, y_m)
        outside_m = maximum(abs(place.beyond_m) - 0.5 * stride_m, 0.0)
        away_m2 = place.left_m * place.left_m + outside_m * outside_m
        best_m = where(away_m2 < least_m2, place.along_m, best_m)
        least_m2 = where(away_m2 < least_m2, away_m2, least_m2)
    return best_m


@inlined
def _resolved(place: RoadPlace, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """A vector's parts along the road and to its left."""
    return x * place.along_x + y * place.along_y, y * place.along_x - x * place.along_y


@inlined
def _on_the_road(table: Array, place: RoadPlace, rivals: Array, row: int) -> Lanes:
    """Whether any of a rival's body is over the road at a place."""
    heading = load(rivals, row + nearby.COSINE), load(rivals, row + nearby.SINE)
    along, across = _resolved(place, heading[0], heading[1])
    reach_m = abs(along) * load(rivals, row + nearby.HALF_WIDTH)
    reach_m += abs(across) * load(rivals, row + nearby.HALF_LENGTH)
    half_m = 0.5 * _number_at(table, place.along_m, road.WIDTH)
    return (abs(place.left_m) < half_m + reach_m) & (abs(place.beyond_m) < 0.5 * half_m)


@inlined
def _place_of(table: Array, from_m: Lanes, rivals: Array, row: int) -> RoadPlace:
    """An obstacle, or a car on another route, is listed by a straight line, so may be lost."""
    x_m, y_m = load(rivals, row + nearby.X), load(rivals, row + nearby.Y)
    guess_m = from_m + load(rivals, row + nearby.AHEAD_M)
    place = _abreast_of(table, guess_m, x_m, y_m)
    lost = (load(rivals, row + nearby.NEARNESS) > 0.0) & ~_on_the_road(table, place, rivals, row)
    if bits(lost):
        guess_m = where(lost, _search(table, from_m, x_m, y_m), guess_m)
        place = _abreast_of(table, guess_m, x_m, y_m)
    return place


@inlined
def _insert(given: GaugeInputs, wanted: Lanes, new: tuple[Lanes, ...]) -> None:
    """Put a rival's readings in their place, and move those of the further rivals down."""
    readings, last = given.readings, given.reading_count // _RIVAL_SIZE - 1
    for from_last in range(last + 1):
        first = given.first + (last - from_last) * _RIVAL_SIZE
        nearer = abs(new[_AHEAD]) < abs(load(readings, first + _AHEAD))
        displaced = wanted & (nearer | (load(readings, first + _PRESENT) == 0.0))
        for number in range(_RIVAL_SIZE):
            old = load(readings, first + number)
            if from_last > 0:
                below = first + _RIVAL_SIZE + number
                store(where(displaced, old, load(readings, below)), readings, below)
            store(where(displaced, new[number], old), readings, first + number)


@Stage
def read_rivals(given: GaugeInputs) -> None:
    table, cars, rivals = given.table, given.cars, given.rivals
    for number in range(given.reading_count):
        store(0.0, given.readings, given.first + number)
    own = _abreast_of(table, given.along_m, load(cars.seen_x_m), load(cars.seen_y_m))
    nose = _resolved(own, load(cars.seen_cosine), load(cars.seen_sine))
    own_along_mps = load(cars.speed_mps) * nose[0] - load(cars.sideways_mps) * nose[1]
    own_across_mps = load(cars.speed_mps) * nose[1] + load(cars.sideways_mps) * nose[0]
    for row in range(nearby.FIRST_RIVAL, len(rivals), nearby.RIVAL_SIZE):
        listed = load(rivals, row + nearby.NEARNESS) > 0.0
        if not bits(listed):
            break
        place = _place_of(table, own.along_m, rivals, row)
        ahead_m = place.along_m - own.along_m
        ahead_m -= rounded(ahead_m / table[road.LAP]) * table[road.LAP] * table[road.CLOSED]
        velocity = load(rivals, row + nearby.VELOCITY_X), load(rivals, row + nearby.VELOCITY_Y)
        along_mps, across_mps = _resolved(place, velocity[0], velocity[1])
        new = (
            every(1.0),
            ahead_m,
            place.left_m - own.left_m,
            along_mps - own_along_mps,
            across_mps - own_across_mps,
        )
        in_range = abs(ahead_m) < table[road.RANGE]
        _insert(given, listed & in_range & _on_the_road(table, place, rivals, row), new)


class NearestRivals(Gauge):
    KERNEL: ClassVar[Stage] = read_rivals

    reads: Literal["rivals"]
    count: int = Field(3, ge=1, le=16)
    """How many rivals it reports."""
    range_m: float = Field(100.0, ge=1e-3, le=10_000)
    """How far it looks along the road, both ahead and behind."""
    full_distance_m: float = Field(50.0, ge=1e-6, le=1e6)
    """The full scale of the distances along the road."""
    full_width_m: float = Field(10.0, ge=1e-6, le=1e6)
    """The full scale of the distances across it."""
    full_speed_mps: float = Field(20.0, ge=1e-6, le=1e6)
    """The full scale of the speeds. `full_scale` is that of `present`."""

    @property
    def readings(self) -> tuple[Reading, ...]:
        return tuple(
            each._replace(name=f"rival_{at}_{each.name}", about=f"Rival {at}: {each.about}")
            for at in range(self.count)
            for each in _OF_A_RIVAL
        )

    @property
    def lookout(self) -> Lookout:
        return Lookout(self.count + _SPARE_PLACES, _SPARE_RANGE * self.range_m, 0.0)

    def table(
        self, fans: Sequence[Rays], track: Track | None, origin: tuple[float, float]
    ) -> Floats:
        assert track is not None
        return road_table(track.route, origin, self.range_m)
