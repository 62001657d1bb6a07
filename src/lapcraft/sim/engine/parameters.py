"""A driver's numbers as one flat vector, of which every car in a batch has its own copy.

A parameter is named by its path in the driver's file, such as `car.mass_kg`,
`car.rays.0.angles_deg` or `driver.weights`. Genes and per-car values are both set by that name.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lapcraft.io.errors import InputError, suggest
from lapcraft.io.schema import parse, plain_key
from lapcraft.model.cars.body import BODY_PARAMETERS
from lapcraft.model.drivers.dials import DIALS
from lapcraft.model.drivers.driver import Driver

Values = NDArray[np.float32]

_UNSET = -1.0


def _named_numbers(driver: Driver) -> Iterator[tuple[str, Any]]:
    car = driver.car
    for key in (*BODY_PARAMETERS, *car.PARAMETERS):
        yield f"car.{key}", _UNSET if getattr(car, key) is None else getattr(car, key)
    for table, sensors in (("rays", car.rays), ("gauges", car.gauges)):
        for number, sensor in enumerate(sensors):
            for key, value in sensor.parameters.items():
                yield f"car.{table}.{number}.{key}", value
    for key in driver.driver.PARAMETERS:
        yield f"driver.{key}", getattr(driver.driver, key)
    for key in (*(DIALS if driver.driver.TACTICS else ("pace",)), "latency_s", "jitter_s"):
        yield key, getattr(driver, key)


class Parameters:
    """`rows` says where each named parameter lies in the vector."""

    def __init__(self, driver: Driver) -> None:
        self.driver = driver
        self.rows: dict[str, slice] = {}
        numbers: list[float] = []
        for name, value in _named_numbers(driver):
            start = len(numbers)
            numbers.extend(value if isinstance(value, tuple) else [value])
            self.rows[name] = slice(start, len(numbers))
        self.defaults: Values = np.array(numbers, np.float32)
        """The driver's own values."""

    def with_rays_spread(self) -> Values:
        """The defaults, with the angles that a fan's `count` gives its rays when a run starts."""
        values = self.defaults.copy()
        for number, fan in enumerate(self.driver.car.rays):
            first = self.rows[f"car.rays.{number}.angles_deg"].start
            values[first : first + len(fan.angles_in_use_deg)] = fan.angles_in_use_deg
        return values

    def find(self, name: str) -> slice:
        """The rows of a parameter that a user named."""
        if plain_key(name) not in self.rows:
            raise InputError(f'"{name}" is not a number of a car. {suggest(name, self.rows)}')
        return self.rows[plain_key(name)]

    def driver_with(self, values: Values, source: str = "a car's parameters") -> Driver:
        """The driver that has these values. Raises InputError if any is out of its range."""
        document = self.driver.model_dump(mode="json")
        for name, rows in self.rows.items():
            if np.array_equal(values[rows], self.defaults[rows]):
                continue
            *path, key = name.split(".")
            table: Any = document
            for part in path:
                table = table[int(part) if part.isdigit() else part]
            # The shortest decimal that reads back as the same float32.
            numbers = [float(str(value)) for value in values[rows]]
            if key in ("count", "catch_up_to"):
                numbers = [int(numbers[0] + 0.5)]
            table[key] = numbers if isinstance(table[key], list) else numbers[0]
        return parse(Driver, document, source)
