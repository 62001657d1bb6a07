"""A car at another size that drives in just the same way."""

import math
from typing import Any

from lapcraft.model.cars.models import AnyModel
from lapcraft.model.units import Unit, unit_of


def resized(car: AnyModel, factor: float) -> AnyModel:
    """The car, sensors included. Its driver steers it round a track of the same scale unchanged."""

    def scale(value: Any, unit: Unit) -> Any:
        if isinstance(value, tuple):
            return tuple(scale(each, unit) for each in value)
        if isinstance(value, dict):
            return scale_all(value, {})
        # Gravity and density stay as they are, so times go with the square root of size.
        power = unit.metres + unit.seconds / 2 + 3 * unit.kilograms
        return value * math.pow(factor, power) if power and isinstance(value, float) else value

    def scale_all(table: dict[str, Any], units: dict[str, Unit]) -> dict[str, Any]:
        return {key: scale(value, units.get(key, unit_of(key))) for key, value in table.items()}

    figures = scale_all(car.model_dump(exclude={"gauges"}), {})
    figures["gauges"] = [scale_all(gauge.model_dump(), gauge.scale_units) for gauge in car.gauges]
    name = f"{car.name} at 1:{1 / factor:.3g}"
    return car.model_validate(figures | {"name": name, "game": None})
