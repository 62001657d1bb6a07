"""What a car observes: its sensors, as a driver is fed them or in SI units."""

import numpy as np
from gymnasium import spaces

from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import Body
from lapcraft.model.cars.sensors import UNLIMITED_M

OBSERVATIONS = ("inputs", "readings")
_UNBOUNDED = float(np.finfo(np.float32).max)
"""A gauge may pass its full scale, and is not clipped. Gymnasium asks for finite bounds."""


def observation_space(car: Body, kind: str, *, ranges_vary: bool = False) -> spaces.Box:
    if kind == "inputs":
        rays = [1.0] * (len(car.input_names) - len(car.gauges))
    else:
        ranges = (np.broadcast_to(fan.range_m, len(fan.angles_deg)) for fan in car.rays)
        rays = [UNLIMITED_M if ranges_vary else each for fan in ranges for each in fan]
    if not rays and not car.gauges:
        raise InputError('This car feeds no sensor to a driver. Pass observations="readings".')
    low = np.array([0.0] * len(rays) + [-_UNBOUNDED] * len(car.gauges), np.float32)
    high = np.array(rays + [_UNBOUNDED] * len(car.gauges), np.float32)
    return spaces.Box(low, high, dtype=np.float32)
