"""What every car has, whatever its dynamics model."""

from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from lapcraft.cars.sensors import MAX_RAYS, Gauge, Rays
from lapcraft.compiled.lanes import Lanes
from lapcraft.schema import Schema

LENGTH, WIDTH, DELAY, FIRST_DYNAMICS_ROW = range(4)
"""The first rows of a car's parameters. Its model's `PARAMETERS` follow."""


class Motion(NamedTuple):
    """The state that a dynamics model changes, at the body's centre and in the car's frame."""

    speed_mps: Lanes
    sideways_mps: Lanes
    yaw_rate_radps: Lanes
    wheel_angle_rad: Lanes
    acceleration_mps2: Lanes
    """Forwards, from the tyres, over the last step."""


class Body(Schema):
    PARAMETERS: ClassVar[tuple[str, ...]]
    """The model's numbers, in the order in which its compiled step reads them."""

    name: str = Field("custom", max_length=200)
    length_m: float = Field(ge=0.01, le=50)
    width_m: float = Field(ge=0.01, le=10)
    top_speed_mps: float = Field(ge=0.01, le=200)
    step_s: float = Field(0.02, ge=0.001, le=0.1)
    """The physics step."""
    delay_s: float = Field(0.0, ge=0, le=1)
    """From a decision to its effect, to the nearest step."""
    rays: tuple[Rays, ...] = Field((), max_length=64)
    gauges: tuple[Gauge, ...] = Field((), max_length=16)

    @model_validator(mode="after")
    def _sensors_are_sound(self) -> Self:
        if self.ray_count > MAX_RAYS:
            raise ValueError(f"{self.ray_count} rays; the limit is {MAX_RAYS}. Remove some.")
        if not self.sensor_names:
            raise ValueError("the car has no sensors. Give it rays or gauges.")
        if len(set(self.sensor_names)) < len(self.sensor_names):
            raise ValueError("two gauges read the same thing. Remove one.")
        return self

    @property
    def ray_count(self) -> int:
        return sum(len(fan.angles_deg) for fan in self.rays)

    @property
    def sensor_names(self) -> tuple[str, ...]:
        """A name for each reading, in order: the rays, fan by fan, then the gauges."""
        rays = (f"ray_{index}_m" for index in range(self.ray_count))
        return (*rays, *(gauge.reads for gauge in self.gauges))

    def mirrored_sensors(self) -> tuple[NDArray[np.int64], NDArray[np.float64]] | None:
        """For each input, which one it becomes in a mirror and its sign; None if one has none."""
        rays = [
            (fan.y_m, angle, fan.x_m, fan.response, float(range_m))
            for fan in self.rays
            for angle, range_m in zip(
                fan.angles_deg, np.broadcast_to(fan.range_m, len(fan.angles_deg)), strict=True
            )
        ]
        places = {(y, angle % 360, *rest): at for at, (y, angle, *rest) in enumerate(rays)}
        partners = [places.get((-y, -angle % 360, *rest), -1) for y, angle, *rest in rays]
        if -1 in partners or len(places) < len(rays):
            return None
        signs = [1.0 if gauge.reads == "speed_mps" else -1.0 for gauge in self.gauges]
        return (
            np.array([*partners, *range(len(rays), len(self.sensor_names))]),
            np.array([1.0] * len(rays) + signs),
        )
