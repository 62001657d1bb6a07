"""Gauges of the car's own motion, at the body's centre and in the car's frame."""

from typing import ClassVar, Literal

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, Record, load
from lapcraft.model.sensors.gauge import Gauge, Reading

MOTION_READINGS = {
    each.name: each
    for each in (
        Reading("speed_mps", "Forward speed", sideways=False),
        Reading("sideways_speed_mps", "Sideways speed", sideways=True),
        Reading("yaw_rate_radps", "Rate of turn", sideways=True),
    )
}
SPEED, SIDEWAYS_SPEED, YAW_RATE = range(len(MOTION_READINGS))


@inlined
def read_motion(cars: Record, which: int) -> Lanes:
    """Nearly every car has these gauges, so this is part of the loop, and costs no call."""
    if which == SPEED:
        return load(cars.speed_mps)
    return load(cars.sideways_mps) if which == SIDEWAYS_SPEED else load(cars.yaw_rate_radps)


class MotionGauge(Gauge):
    KERNEL: ClassVar[None] = None

    reads: Literal["speed_mps", "sideways_speed_mps", "yaw_rate_radps"]

    @property
    def readings(self) -> tuple[Reading, ...]:
        return (MOTION_READINGS[self.reads],)
