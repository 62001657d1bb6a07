"""The constants that a group of cars shares: their sensors' wiring, driver's shape and rules."""

import math
from typing import NamedTuple, get_args

import numpy as np

from lapcraft.cars.sensors import Quantity, Response
from lapcraft.compiled.lanes import LANES, Array
from lapcraft.engine.parameters import Parameters, Values
from lapcraft.rules import Rules

NEVER = 2**31 - 1

FAN = np.dtype(
    [
        ("origin_row", "i8"),  # The parameter rows of x and, next, y.
        ("angle_row", "i8"),
        ("first", "i8"),  # Its sensors.
        ("count", "i8"),
    ]
)
"""Up to sixteen rays from one origin, which are cast together."""

SENSOR = np.dtype([("reads", "i8"), ("response", "i8"), ("scale_row", "i8"), ("noise_row", "i8")])

RAY = -1
SPEED, SIDEWAYS_SPEED, YAW_RATE = range(len(get_args(Quantity)))
LINEAR, SQRT, PROXIMITY = range(len(get_args(Response)))


class Limits(NamedTuple):
    """The rules, with time in whole steps."""

    laps: int
    steps: int
    stall_steps: int
    wrong_way_lengths: float


class Setup(NamedTuple):
    fans: Array
    """(fans,) FAN."""
    sensors: Array
    """(sensors,) SENSOR, in the order of the readings."""
    noisy: bool
    driver_shape: Array
    driver_row: int
    """The driver's first parameter."""
    decision_steps: int
    queue_steps: int
    """A power of two above the longest delay, or 0 if no car has any."""
    step_s: float
    limits: Limits


def make_setup(parameters: Parameters, rules: Rules, highest: Values) -> Setup:
    """`highest` holds the greatest value that each parameter has in any car."""
    driver, rows = parameters.driver, parameters.rows
    car = driver.car
    fans: list[tuple[int, ...]] = []
    sensors: list[tuple[int, ...]] = []
    for number, fan in enumerate(car.rays):
        x, angles, ranges, noise = (
            rows[f"car.rays.{number}.{key}"].start
            for key in ("x_m", "angles_deg", "range_m", "noise")
        )
        count, response = len(fan.angles_deg), get_args(Response).index(fan.response)
        for ray in range(count):
            if ray % LANES == 0:
                fans.append((x, angles + ray, len(sensors), min(LANES, count - ray)))
            sensors.append((RAY, response, ranges + ray * isinstance(fan.range_m, tuple), noise))
    for number, gauge in enumerate(car.gauges):
        scale, noise = (rows[f"car.gauges.{number}.{key}"].start for key in ("full_scale", "noise"))
        sensors.append((get_args(Quantity).index(gauge.reads), LINEAR, scale, noise))

    def steps(seconds: float) -> int:
        return min(max(1, math.ceil(seconds / car.step_s - 1e-6)), NEVER) if seconds else NEVER

    delay_steps = int(float(highest[rows["car.delay_s"]][0]) / car.step_s + 0.5)
    wiring = np.array(sensors, SENSOR)
    return Setup(
        fans=np.array(fans, FAN),
        sensors=wiring,
        noisy=bool(highest[wiring["noise_row"]].any()),
        driver_shape=driver.driver.shape(car),
        driver_row=rows[f"driver.{driver.driver.PARAMETERS[0]}"].start,
        decision_steps=driver.decision_steps,
        queue_steps=2 ** delay_steps.bit_length() if delay_steps else 0,
        step_s=float(car.step_s),
        limits=Limits(
            laps=rules.laps or NEVER,
            steps=steps(rules.time_limit_s),
            stall_steps=steps(rules.stall_s),
            wrong_way_lengths=float(rules.wrong_way_lengths or 1e30),
        ),
    )


def reach_of(parameters: Parameters, setup: Setup, highest: Values) -> tuple[float, float]:
    """The longest ray, and how far from a car's centre its collisions look."""
    length, width, speed = (
        float(highest[parameters.rows[f"car.{key}"]][0])
        for key in ("length_m", "width_m", "top_speed_mps")
    )
    ranges = highest[setup.sensors["scale_row"][setup.sensors["reads"] == RAY]]
    touch_m = 0.5 * math.hypot(length, width) + 2 * speed * setup.step_s + 0.5 * length
    return float(ranges.max(initial=0)), touch_m
