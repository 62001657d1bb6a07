"""What a car observes: its sensors, as a driver is fed them or in SI units."""

import numpy as np
from gymnasium import spaces

from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import Body
from lapcraft.model.sensors.rays import UNLIMITED_M

OBSERVATIONS = ("inputs", "readings")
_UNBOUNDED = float(np.finfo(np.float32).max)
"""A gauge may pass its full scale, and is not clipped. Gymnasium asks for finite bounds."""


def observation_space(car: Body, kind: str, *, ranges_vary: bool = False) -> spaces.Box:
    gauges = len(car.gauge_readings)
    if kind == "inputs":
        rays = [1.0] * (len(car.input_names) - gauges)
    else:
        ranges = (each for fan in car.rays for each in fan.full_scales)
        rays = [UNLIMITED_M if ranges_vary else each for each in ranges]
    if not rays and not gauges:
        raise InputError('This car feeds no sensor to a driver. Pass observations="readings".')
    low = np.array([0.0] * len(rays) + [-_UNBOUNDED] * gauges, np.float32)
    high = np.array(rays + [_UNBOUNDED] * gauges, np.float32)
    return spaces.Box(low, high, dtype=np.float32)
