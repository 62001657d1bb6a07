"""The names, meanings and units of what a served driver takes and gives."""

from collections.abc import Sequence
from typing import NamedTuple

from lapcraft.model.drivers.columns import Column
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.sensors.gauge import Reading
from lapcraft.model.sensors.motion import MOTION_READINGS
from lapcraft.model.units import unit_of

_ABOUT = {
    "x_m": "The body's centre along x, in the track's frame",
    "y_m": "The body's centre along y, in the track's frame",
    "heading_rad": "Heading, anticlockwise from x",
    "steering": "Steering in −1..1, where positive is left",
    "pedal": "Pedal in −1..1, where negative brakes",
    "throttle": "Throttle in 0..1",
    "brake": "Brake in 0..1",
}


class ServedField(NamedTuple):
    """It holds what it `means`, in `unit`, times `scale`, plus `offset`."""

    name: str
    means: str | None
    """None for an input of a foreign log."""
    unit: str | None
    scale: float
    offset: float
    about: str
    range_m: float | None = None
    """Of a ray."""
    wraps: bool = False
    """It is an angle within ±π."""

    def holding(self, meant: float) -> float:
        return meant * self.scale + self.offset


def input_fields(driver: Driver, readings: Sequence[str]) -> tuple[ServedField, ...]:
    """For each reading, the log's column if it has one, and otherwise the reading's own name."""
    columns = {each.means: each for each in driver.columns.inputs} if driver.columns else {}
    taken, rays, fields = {each.name for each in columns.values()}, _rays(driver), []
    gauges = MOTION_READINGS | {each.name: each for each in driver.car.gauge_readings}
    for reading in readings:
        own_name = reading
        while own_name in taken:
            own_name += "_"
        column = columns.get(reading) or Column(name=own_name, means=reading)
        if reading in columns and not driver.has_car:
            about = "As in the log."
            fields.append(ServedField(column.name, None, None, column.scale, column.offset, about))
        elif reading in rays:
            about, range_m = rays[reading]
            fields.append(_field(column, about)._replace(range_m=range_m))
        elif reading in gauges:
            fields.append(_gauge_field(column, gauges[reading]))
        else:
            fields.append(_field(column, _ABOUT[reading]))
    return tuple(fields)


def output_fields(driver: Driver) -> tuple[ServedField, ...]:
    """The log's columns, if the driver was fitted to one."""
    columns = driver.columns.outputs if driver.columns else ()
    return tuple(_field(column, _ABOUT[column.means]) for column in columns)


def _field(column: Column, about: str) -> ServedField:
    unit = unit_of(column.means).symbol or None
    about += f", in {unit}" * bool(unit) + f", times {column.scale:g}" * (column.scale != 1)
    about += f", plus {column.offset:g}" * bool(column.offset)
    return ServedField(column.name, column.means, unit, column.scale, column.offset, f"{about}.")


def _gauge_field(column: Column, reading: Reading) -> ServedField:
    about = reading.about + " (left is positive)" * reading.sideways
    return _field(column, about)._replace(wraps=reading.wraps)


def _rays(driver: Driver) -> dict[str, tuple[str, float]]:
    """Each ray in words, and its range."""
    rays = []
    for fan in driver.car.rays:
        angles = fan.angles_in_use_deg
        for number, range_m in enumerate(fan.full_scales):
            if number < len(angles):
                angle = angles[number]
                way = f"{abs(angle):.4g}° {'left' if angle > 0 else 'right'}" if angle else "ahead"
                way = "behind" if abs(angle) == 180 else way
                rays.append((f"The ray {way} (range {range_m:g} m)", range_m))
            else:
                rays.append(("A ray that is not in use, so send its range", range_m))
    return dict(zip(driver.car.sensor_names, rays, strict=False))


CONTROL_FIELDS = tuple(
    _field(Column(name=name, means=name), _ABOUT[name]) for name in ("steering", "pedal")
)
