"""A made-up gauge that looks at the other cars of its race."""

from typing import ClassVar, Literal

from lapcraft.compiler.lanes import LANES, least, load, sqrt, where
from lapcraft.compiler.stages import Stage
from lapcraft.model.sensors.gauge import Gauge, Reading

RANGE_M = 100.0


@Stage
def read_nearest_car(given):
    cars, around = given.cars, given.around
    for lane in range(LANES):
        chunks, nearest_m = around.traffic[cars.race[lane]], RANGE_M
        for chunk in range(len(chunks)):
            dx = load(chunks[chunk].x_m) - (cars.x_m[lane] + around.shift_m[0])
            dy = load(chunks[chunk].y_m) - (cars.y_m[lane] + around.shift_m[1])
            distance_m = sqrt(dx * dx + dy * dy)
            nearest_m = min(nearest_m, least(where(distance_m > 0.001, distance_m, RANGE_M)))
        given.readings[given.first, lane] = nearest_m


class NearestCar(Gauge):
    KERNEL: ClassVar[Stage] = read_nearest_car

    reads: Literal["nearest_car_m"]

    @property
    def readings(self):
        return (Reading(self.reads, "To the nearest other car", sideways=False),)
