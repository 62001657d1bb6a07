"""A pupil's car, which feeds it exactly the sensors that it learns from."""

from collections.abc import Collection
from itertools import groupby
from typing import Any

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.learn.logs.log import Values
from lapcraft.model.cars.body import Body
from lapcraft.model.sensors.gauge import Gauge
from lapcraft.model.sensors.rays import Rays


def feeding_only(car: Body, sensors: Collection[str]) -> dict[str, Any]:
    """The car's table, with every ray under its old name.

    Weights of 0 on the other sensors would do until the driver was evolved, and began to use them.
    """
    table = car.model_dump(mode="json")
    gauges = [gauge.model_dump(mode="json") for gauge in car.gauges if _is_fed(gauge, car, sensors)]
    if {*sensors} == {*car.input_names}:
        return table
    fans, used = [], iter([name in sensors for name in car.sensor_names])
    for fan in car.rays:
        angles = (*fan.angles_in_use_deg, *fan.angles_deg[len(fan.angles_in_use_deg) :])
        rays = [(next(used), *ray) for ray in zip(angles, fan.full_scales, strict=True)]
        response = "linear" if fan.response == "none" else fan.response
        for fed, run in groupby(rays, key=lambda ray: ray[0]):
            _, angles_deg, range_m = zip(*run, strict=True)
            own = {"angles_deg": angles_deg, "range_m": range_m, "count": None}
            fans.append(fan.model_dump() | own | {"response": response if fed else "none"})
    return table | {"rays": fans, "gauges": gauges}


def _is_fed(gauge: Gauge, car: Body, sensors: Collection[str]) -> bool:
    """Raises InputError if `sensors` has only a part of what the gauge gives or needs."""
    names = [each.name for each in gauge.readings]
    if not any(name in sensors for name in names):
        return False
    if lacking := [name for name in names if name not in sensors]:
        raise InputError(
            f"The {gauge.reads} gauge feeds a driver all its readings. Add {lacking[0]} and any "
            "others to --inputs, or leave them all out."
        )
    if gauge.FROM_RAYS and not {*car.sensor_names[: car.ray_count]} <= {*sensors}:
        raise InputError(
            f"The {gauge.reads} gauge is worked out from every ray. Name them all in --inputs, or "
            "leave it out."
        )
    return True


def _fed(car: Body) -> list[Rays | Gauge]:
    return [*(fan for fan in car.rays if fan.response != "none"), *car.gauges]


def full_scales(car: Body) -> Values:
    """For each input, its ray's range or its gauge's full scale."""
    return np.array([scale for sensor in _fed(car) for scale in sensor.full_scales], np.float32)


def inputs_from(car: Body, readings: Values) -> Values:
    """What a network is fed, given (rows, inputs) readings. `engine/sense.py` does the same."""
    responses = (sensor.response for sensor in _fed(car) for _ in sensor.full_scales)
    inputs = readings / full_scales(car)
    for column, response in zip(inputs.T, responses, strict=True):
        if response == "sqrt":
            np.sqrt(column, out=column)
        elif response == "proximity":
            column[:] = 1 - column
        elif response == "centred":
            column[:] = 2 * column - 1
    return inputs
