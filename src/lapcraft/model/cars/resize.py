"""A car at another size that drives in just the same way."""

import math

from lapcraft.model.cars.models import AnyModel

_POWERS = {
    "m": 1.0,
    "s": 0.5,
    "mps": 0.5,
    "radps": -0.5,
    "degps": -0.5,
    "degps2": -1.0,
    "degpm": -1.0,
    "kg": 3.0,
    "kgm2": 5.0,
    "kgpm": 2.0,
}
"""By unit. Gravity stays as it is, so times and speeds go with the square root of size."""


def resized(car: AnyModel, factor: float) -> AnyModel:
    """The car, sensors included. Its driver steers it round a track of the same scale unchanged."""

    def scale(key: str, value: object) -> object:
        if isinstance(value, tuple):
            return tuple(scale(key, each) for each in value)
        if isinstance(value, dict):
            # A gauge's full scale is in the unit of what it reads.
            return {
                name: scale(value["reads"] if name == "full_scale" else name, each)
                for name, each in value.items()
            }
        quantity, _, unit = key.rpartition("_")
        power = _POWERS.get(unit, 0.0) * (-1 if quantity.endswith("_per") else 1)
        return value * math.pow(factor, power) if power and isinstance(value, float) else value

    figures = {key: scale(key, value) for key, value in car.model_dump().items()}
    name = f"{car.name} at 1:{1 / factor:.3g}"
    return car.model_validate(figures | {"name": name, "game": None})
