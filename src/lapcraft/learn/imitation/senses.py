"""A pupil's car, which feeds it exactly the sensors that it learns from."""

from collections.abc import Collection
from itertools import groupby
from typing import Any

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.learn.logs.log import Values
from lapcraft.model.cars.body import Body


def feeding_only(car: Body, sensors: Collection[str]) -> dict[str, Any]:
    """The car's table, with every ray under its old name.

    Weights of 0 on the other sensors would do until the driver was evolved, and began to use them.
    """
    table = car.model_dump(mode="json")
    if "feeler_ratio" in sensors and not {*car.sensor_names[: car.ray_count]} <= {*sensors}:
        raise InputError(
            "The feeler ratio is worked out from every ray. Name them all in --inputs, or leave "
            "the ratio out."
        )
    if {*sensors} == {*car.input_names}:
        return table
    fans, used = [], iter([name in sensors for name in car.sensor_names])
    for fan in car.rays:
        angles = (*fan.angles_in_use_deg, *fan.angles_deg[len(fan.angles_in_use_deg) :])
        ranges = np.broadcast_to(fan.range_m, len(angles)).tolist()
        rays = [(next(used), *ray) for ray in zip(angles, ranges, strict=True)]
        response = "linear" if fan.response == "none" else fan.response
        for fed, run in groupby(rays, key=lambda ray: ray[0]):
            _, angles_deg, range_m = zip(*run, strict=True)
            own = {"angles_deg": angles_deg, "range_m": range_m, "count": None}
            fans.append(fan.model_dump() | own | {"response": response if fed else "none"})
    return table | {"rays": fans, "gauges": [g for g in table["gauges"] if g["reads"] in sensors]}


def full_scales(car: Body) -> Values:
    """For each input, its ray's range or its gauge's full scale."""
    fed = (fan for fan in car.rays if fan.response != "none")
    ranges = [each for fan in fed for each in np.broadcast_to(fan.range_m, len(fan.angles_deg))]
    return np.array([*ranges, *(gauge.full_scale for gauge in car.gauges)], np.float32)


def inputs_from(car: Body, readings: Values) -> Values:
    """What a network is fed, given (rows, inputs) readings. `sim/engine/sense.py` does the same."""
    rays = (fan.response for fan in car.rays if fan.response != "none" for _ in fan.angles_deg)
    inputs = readings / full_scales(car)
    for column, response in zip(inputs.T, (*rays, *(g.response for g in car.gauges)), strict=True):
        if response == "sqrt":
            np.sqrt(column, out=column)
        elif response == "proximity":
            column[:] = 1 - column
        elif response == "centred":
            column[:] = 2 * column - 1
    return inputs
