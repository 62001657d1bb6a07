"""The columns in which a driver's readings and controls are logged, or sent to a service."""

from lapcraft.model.drivers.columns import Column, Columns
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.sensors.rays import is_ray

_PEDALS = ("throttle", "brake")


def columns_of(game: Driver) -> Columns:
    """Its own columns, or else each sensor and control under its usual name."""
    return game.columns or Columns(
        inputs=tuple(Column(name=name, means=name) for name in game.car.sensor_names),
        outputs=tuple(Column(name=name, means=name) for name in ("steering", "pedal")),
    )


def in_log_order(columns: Columns) -> list[Column]:
    rays = [column for column in columns.inputs if is_ray(column.means)]
    pedals = [column for column in columns.outputs if column.means in _PEDALS]
    return list(dict.fromkeys([*rays, *pedals, *columns.inputs, *columns.outputs]))
