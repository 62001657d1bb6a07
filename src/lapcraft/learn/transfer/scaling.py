"""A driver in another car, to which its sensors and its timing are scaled."""

import math

from lapcraft.io.schema import parse
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.braitenberg import Braitenberg
from lapcraft.model.drivers.driver import MAX_DECISION_STEPS, Driver
from lapcraft.model.drivers.network import Network

_USUAL_SPEED = 0.4
"""Of its own car's top speed. Steering is matched here, and a slow car seems to reach it."""


def proportions(own: Body, car: Body, room: float = 1) -> tuple[float, float]:
    """Lengths and speeds as multiples of `own`'s, on tracks `room` times the car's proportion."""
    size = room * math.sqrt(car.length_m * car.width_m / (own.length_m * own.width_m))
    by_grip = math.sqrt(size * _grip_mps2(car) / _grip_mps2(own))
    return size, min(by_grip, car.top_speed_mps / (_USUAL_SPEED * own.top_speed_mps))


def scaled_to(driver: Driver, car: Body, room: float) -> Driver:
    """It senses much what it would in its own car."""
    own, kind = driver.car, driver.driver
    size, speed = proportions(own, car, room)
    document = driver.model_dump()
    sensors = {key: document["car"][key] for key in ("rays", "gauges")}
    for fan in sensors["rays"]:
        fan |= {key: size * fan[key] for key in ("range_m", "x_m", "y_m")}
    for gauge, table in zip(own.gauges, sensors["gauges"], strict=True):
        table |= gauge.in_proportion(size, speed)
    steps = round(driver.decision_steps * own.step_s * math.sqrt(size / room) / car.step_s)
    document["decision_steps"] = min(max(steps, 1), MAX_DECISION_STEPS)
    document["car"] = car.model_dump() | sensors
    if isinstance(kind, Network):
        usual_mps = _USUAL_SPEED * own.top_speed_mps
        keener = size * _bend_radpm(car, speed * usual_mps) / _bend_radpm(own, usual_mps)
        taper = (keener * (1 + kind.steering_taper * _USUAL_SPEED**2) - 1) / _USUAL_SPEED**2
        taper *= car.controls == "continuous"  # Keys that are tapered would never be pressed.
        document["driver"]["steering_taper"] = min(max(taper, 0.0), 1e4)
    if isinstance(kind, Braitenberg):  # It never lifts, and counts on its own car being slow.
        document["held_speed_mps"] = min(0.5 * speed * own.top_speed_mps, car.top_speed_mps)
    return parse(Driver, document, "--car")


def _grip_mps2(car: Body) -> float:
    return max(min(car.cornering_mps2, car.brake_mps2), 0.1 * car.cornering_mps2)


def _bend_radpm(car: Body, speed_mps: float) -> float:
    """At full steering."""
    return car.curvature_radpm(speed_mps) / (1 + car.handling.understeer_s2pm2 * speed_mps**2)
