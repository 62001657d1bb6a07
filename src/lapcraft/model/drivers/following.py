"""What the drivers that follow a path share: its keys, their place on it, and the arc to it."""

from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, bits, load, maximum, rounded, sqrt, update, where
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.car_table import CLOSED, COUNT, SPACING
from lapcraft.model.drivers.kind import DecisionInputs, DriverKind
from lapcraft.model.drivers.path_planning import path_table
from lapcraft.model.drivers.waypoint_path import PathPosition, join, locate, point_at
from lapcraft.model.tracks.track import Floats, Track

MAX_PATH_NODES = 100_000

_Metres = Annotated[float, Field(ge=-1e8, le=1e8)]


@inlined
def move_along(given: DecisionInputs, joined_row: int, along_row: int) -> PathPosition:
    """The car's place on the path, which it keeps in these two rows of memory."""
    cars, table, memory = given.cars, given.table, given.memory
    x, y, before_m = load(cars.seen_x_m), load(cars.seen_y_m), load(memory, along_row)
    new = given.due & (load(memory, joined_row) == 0.0)
    if bits(new):
        nearest_m = join(table, x, y, load(cars.seen_cosine), load(cars.seen_sine))
        before_m = where(new, nearest_m, before_m)
        update(new, 1.0, memory, joined_row)
    place = locate(table, x, y, before_m)
    lap_m = table[COUNT] * table[SPACING]
    laps = rounded(place.along_m / lap_m) * table[CLOSED]
    update(given.due, place.along_m - laps * lap_m, memory, along_row)
    return place


@inlined
def pursue(
    given: DecisionInputs, along_m: Lanes, left_m: Lanes, slip: Lanes
) -> tuple[Lanes, Lanes]:
    """The curvature of the arc to a place on the path, and the cosine of its bearing.

    The arc sets off `slip` radians to the left of the car's nose.
    """
    cars = given.cars
    x, y = point_at(given.table, along_m, left_m)
    x, y = x - load(cars.seen_x_m), y - load(cars.seen_y_m)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    ahead, left = x * cosine + y * sine, y * cosine - x * sine
    distance = maximum(sqrt(x * x + y * y), 1e-6)
    # A place behind the car calls for full lock.
    aside = where(ahead > 0.0, (left - ahead * slip) / distance, where(left < 0.0, -9.0, 9.0))
    return 2.0 * aside / distance, ahead / distance


class Follower(DriverKind):
    FINDS_ITS_WAY: ClassVar[bool] = True
    LINE: ClassVar[str] = "the middle of the road"
    """Where a game should lay its path."""

    kind: str
    path: tuple[tuple[_Metres, _Metres], ...] = Field((), max_length=MAX_PATH_NODES)
    """A line to follow, as `[[x, y], ...]` in metres. With none, it takes one from the track."""
    loop: bool = True
    """Whether `path` leads back to its first point. If not, the car stops at the last."""

    @model_validator(mode="after")
    def _leads_somewhere(self) -> Self:
        if self.path and len(set(self.path)) < 2 + self.loop:
            raise ValueError(
                "a path needs three different nodes, or two with loop = false. "
                "Add some, or leave it empty to follow the track's route."
            )
        return self

    @property
    def follows_route(self) -> bool:
        return not self.path

    def line_on(self, track: Track, car: Body) -> Floats:
        """What it follows if it has no `path`. A circuit's first point is not repeated."""
        return track.route.points

    def table(self, car: Body, track: Track | None, origin: tuple[float, float]) -> Floats:
        if self.path:
            return path_table(np.array(self.path) - origin, self.loop, True, car)
        if track is None:
            raise ValueError("This driver follows a route. Name a --track, or set driver.path.")
        return path_table(self.line_on(track, car) - origin, track.closed, False, car)
