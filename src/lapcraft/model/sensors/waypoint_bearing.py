"""The `waypoint_bearing_rad` gauge: which way the car's next waypoint lies."""

from typing import ClassVar, Literal

from lapcraft.compiler.lanes import load, store
from lapcraft.compiler.maths import angle_of
from lapcraft.compiler.stages import Stage
from lapcraft.model.sensors.gauge import Gauge, GaugeInputs, Reading


@Stage
def read_waypoint_bearing(given: GaugeInputs) -> None:
    """From the pose that the car believes it has; left is positive."""
    cars = given.cars
    dx = load(cars.waypoint_x_m) - load(cars.seen_x_m)
    dy = load(cars.waypoint_y_m) - load(cars.seen_y_m)
    cosine, sine = load(cars.seen_cosine), load(cars.seen_sine)
    store(angle_of(dx * cosine + dy * sine, dy * cosine - dx * sine), given.readings, given.first)


class WaypointBearing(Gauge):
    KERNEL: ClassVar[Stage] = read_waypoint_bearing
    USES_WAYPOINTS: ClassVar[bool] = True

    reads: Literal["waypoint_bearing_rad"]

    @property
    def readings(self) -> tuple[Reading, ...]:
        about = "The angle from the car's nose to its next waypoint"
        return (Reading(self.reads, about, sideways=True, wraps=True, argument="bearing"),)
