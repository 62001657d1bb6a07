"""The constants that a group of cars shares: their sensors' wiring, driver's shape and rules."""

import math
from typing import NamedTuple, get_args

import numpy as np

from lapcraft.compiler.lanes import LANES, Array
from lapcraft.compiler.stages import NO_STAGE, slots
from lapcraft.model.cars.body import DELAY, HEADING_NOISE, POSITION_NOISE, Body, Handling
from lapcraft.model.cars.sensors import Quantity, Response, Sees
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import CONTACT_GAP_S, Rules
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.beams import is_even, make_beams
from lapcraft.sim.engine.bodies import Surroundings, make_surroundings
from lapcraft.sim.engine.parameters import Parameters, Values

NEVER = 2**31 - 1
_HOLD_PER_S = 5.0

FAN = np.dtype(
    [
        ("origin_row", "i8"),  # The parameter rows of x and, next, y.
        ("angle_row", "i8"),
        ("first", "i8"),  # Its sensors.
        ("count", "i8"),
        ("in_use_row", "i8"),  # Of the user's fan, which may be several of these.
        ("skipped", "i8"),  # The rays of that which come before,
        ("total", "i8"),  # and all of its rays.
        ("sees", "i8"),
        ("even", "i8"),  # Whether the user's fan can be swept.
    ]
)
"""Up to sixteen rays from one origin, which are cast together."""
SEES_ALL, SEES_WALLS, SEES_BODIES = range(len(get_args(Sees)))

SENSOR = np.dtype(
    [
        ("reads", "i8"),
        ("response", "i8"),
        ("scale_row", "i8"),
        ("noise_row", "i8"),
        ("side", "i8"),  # Of a ray: 1 is left and −1 right.
    ]
)

RAY = -1
SPEED, SIDEWAYS_SPEED, YAW_RATE, FEELER_RATIO, WAYPOINT_BEARING = range(len(get_args(Quantity)))
_RESPONSES = (*get_args(Response), "centred")
LINEAR, SQRT, PROXIMITY, NOT_FED, CENTRED = range(len(_RESPONSES))


@slots
class Stages(NamedTuple):
    """The address of each part that is compiled on its own."""

    decide: int
    move: int
    bounce: int
    see: int
    sweep: int
    collide_bodies: int
    pace: int
    recover: int


class Rebound(NamedTuple):
    restitution: float
    friction: float
    spin: float


class Hold(NamedTuple):
    """The pedal for a held speed is `per_mps` × what is lacking + `for_drag` × the speed."""

    speed_mps: float
    per_mps: float
    for_drag: float


class Limits(NamedTuple):
    """The rules, with time in whole steps."""

    laps: int
    steps: int
    stall_steps: int
    wrong_way_lengths: float
    contact_gap_steps: int
    ending_gates: int
    """The gates in a lap, if going back through a lower one ends a run; otherwise 0."""
    one_way_line: bool
    waypoints: bool
    """Whether anything depends on them."""
    waypoint_radius_m: float
    rebound: Rebound


class Setup(NamedTuple):
    fans: Array
    """(fans,) FAN."""
    beams: Array
    """(fans,) BEAMS."""
    sensors: Array
    """(sensors,) SENSOR, in the order of the readings."""
    noisy: bool
    noisy_pose: bool
    three_way: bool
    driver_shape: Array
    driver_table: Array
    driver_row: int
    """The driver's first parameter."""
    pace_row: int
    latency_row: int
    """Then the jitter's; 0 if no car has either."""
    hold: Hold
    handling: Handling
    decision_steps: int
    queue_steps: int
    """A power of two above the longest delay, or 0 if no car has any."""
    step_s: float
    limits: Limits
    around: Surroundings
    stages: Stages


def make_setup(
    parameters: Parameters,
    rules: Rules,
    highest: Values,
    track: Track | None,
    origin: tuple[float, float],
) -> Setup:
    """With no stages linked. `highest` is the greatest value of each parameter in any car."""
    driver, rows = parameters.driver, parameters.rows
    car = driver.car
    fans, sensors = _wire_sensors(parameters)
    delay_steps = int(float(highest[DELAY]) / car.step_s + 0.5)
    return Setup(
        fans=fans,
        beams=make_beams(car.rays),
        sensors=sensors,
        noisy=bool(highest[sensors["noise_row"]].any()),
        noisy_pose=bool(highest[POSITION_NOISE] or highest[HEADING_NOISE]),
        three_way=car.controls == "three_way",
        driver_shape=np.array(driver.driver.shape(car, rows), np.int64),
        driver_table=np.array(driver.driver.table(car, track, origin), np.float32),
        driver_row=rows[f"driver.{driver.driver.PARAMETERS[0]}"].start,
        pace_row=rows["pace"].start,
        latency_row=rows["latency_s"].start * bool(highest[rows["latency_s"].start :][:2].any()),
        hold=_holding(driver),
        handling=Handling(*map(float, car.handling)),
        decision_steps=driver.decision_steps,
        queue_steps=2 ** delay_steps.bit_length() if delay_steps else 0,
        step_s=float(car.step_s),
        limits=make_limits(rules, car),
        around=make_surroundings(track, origin, track.obstacles if track else ()),
        stages=Stages(*[NO_STAGE] * len(Stages._fields)),
    )


def _holding(driver: Driver) -> Hold:
    car, speed_mps = driver.car, float(driver.held_speed_mps)
    if not speed_mps:
        return Hold(0.0, 0.0, 0.0)
    thrust = max(car.thrust_mps2(speed_mps), 1e-6)
    # A service is asked once a decision, so this must be steady at that rate too.
    per_s = min(_HOLD_PER_S, 0.4 / (driver.decision_steps * car.step_s + car.delay_s))
    return Hold(speed_mps, per_s / thrust, car.handling.drag_per_s / thrust)


def _wire_sensors(parameters: Parameters) -> tuple[Array, Array]:
    car, rows = parameters.driver.car, parameters.rows
    ray_rows, sides = car.ray_rows(rows), car.ray_sides
    fans: list[tuple[int, ...]] = []
    sensors: list[tuple[int, ...]] = []
    for number, fan in enumerate(car.rays):
        x, noise, used = (rows[f"car.rays.{number}.{k}"].start for k in ("x_m", "noise", "count"))
        total, response = len(fan.angles_deg), _RESPONSES.index(fan.response)
        kind = get_args(Sees).index(fan.sees), is_even(fan)
        for ray in range(total):
            at = len(sensors)
            angle_row, range_row = ray_rows[at]
            if ray % LANES == 0:
                fans.append((x, angle_row, at, min(LANES, total - ray), used, ray, total, *kind))
            sensors.append((RAY, response, range_row, noise, sides[at]))
    for number, gauge in enumerate(car.gauges):
        scale, noise = (rows[f"car.gauges.{number}.{key}"].start for key in ("full_scale", "noise"))
        reads = get_args(Quantity).index(gauge.reads)
        sensors.append((reads, _RESPONSES.index(gauge.response), scale, noise, 0))
    return np.array(fans, FAN), np.array(sensors, SENSOR)


def make_limits(rules: Rules, car: Body) -> Limits:
    def steps(seconds: float) -> int:
        return min(max(1, math.ceil(seconds / car.step_s - 1e-6)), NEVER) if seconds else NEVER

    return Limits(
        laps=rules.laps or NEVER,
        steps=steps(rules.time_limit_s),
        stall_steps=steps(rules.stall_s),
        wrong_way_lengths=float(rules.wrong_way_lengths or 1e30),
        contact_gap_steps=steps(CONTACT_GAP_S),
        ending_gates=rules.gates * rules.lower_gate_ends,
        one_way_line=rules.one_way_line,
        waypoints=bool(rules.score.waypoints) or "waypoint_bearing_rad" in car.sensor_names,
        waypoint_radius_m=float(rules.waypoint_radius_m),
        rebound=Rebound(*(float(getattr(rules.bounce, key)) for key in Rebound._fields)),
    )


def reach_of(parameters: Parameters, highest: Values) -> tuple[float, float]:
    """The longest ray, and how far from a car's centre its collisions look."""
    length, width, speed = (
        float(highest[parameters.rows[f"car.{key}"]][0])
        for key in ("length_m", "width_m", "top_speed_mps")
    )
    car = parameters.driver.car
    ranges = highest[[range_row for _, range_row in car.ray_rows(parameters.rows)]]
    touch_m = 0.5 * math.hypot(length, width) + 2 * speed * car.step_s + 0.5 * length
    return float(ranges.max(initial=0)), touch_m
