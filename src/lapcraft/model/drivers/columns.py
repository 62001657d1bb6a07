"""The names and units by which a log, or the game that wrote it, knows a driver."""

from typing import Any, Self

from pydantic import Field, model_validator

from lapcraft.io.schema import Schema
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.presets import PRESETS
from lapcraft.model.sensors.rays import MAX_RAYS

CONTROLS = ("steering", "pedal", "throttle", "brake")
"""Throttle and brake are the pedal's two halves, each 0..1."""
NO_CAR = "(unknown)"


class Column(Schema):
    name: str = Field(min_length=1, max_length=200)
    """The column's heading in the log."""
    means: str = Field(max_length=200)
    """A sensor's name, or else `steering`, `pedal`, `throttle` or `brake`."""
    scale: float = Field(1.0, ge=-1e30, le=1e30)
    """The column holds what it means × `scale` + `offset`."""
    offset: float = Field(0.0, ge=-1e30, le=1e30)
    """The column's value when what it means is 0."""

    @model_validator(mode="after")
    def _can_be_undone(self) -> Self:
        if abs(self.scale) < 1e-30:
            raise ValueError("a scale of 0 loses the value. Give it another.")
        return self


class Columns(Schema):
    inputs: tuple[Column, ...] = Field(min_length=1, max_length=MAX_RAYS)
    """The sensors that the driver uses. It ignores any others."""
    outputs: tuple[Column, ...] = Field(min_length=1, max_length=len(CONTROLS))
    """The controls that it gives."""

    @model_validator(mode="after")
    def _each_is_its_own(self) -> Self:
        for key in ("name", "means"):
            words = [getattr(column, key) for column in (*self.inputs, *self.outputs)]
            if len(set(words)) < len(words):
                twice = next(word for word in words if words.count(word) > 1)
                raise ValueError(f'two columns have the {key} "{twice}". Change one.')
        for column in self.outputs:
            if column.means not in CONTROLS:
                raise ValueError(f'"{column.means}" is no control. Use {", ".join(CONTROLS)}.')
        return self

    def check_against(self, car: Body) -> None:
        sensors = set(car.sensor_names)
        for column in self.inputs:
            if column.means not in sensors:
                raise ValueError(
                    f'"{column.name}" means "{column.means}", which is no sensor of the car. '
                    "Restore the sensors that the driver was fitted to."
                )


def placeholder_car(inputs: int) -> dict[str, Any]:
    """The car of a driver from a foreign log. It is never driven, and only hands on its readings.

    They are `ray_0_m`, `ray_1_m`…, whatever they measure, and each input equals its reading.
    """
    rays = [{"angles_deg": [0] * inputs, "range_m": 1}]
    return PRESETS["arcade"] | {"name": NO_CAR, "rays": rays, "gauges": []}
