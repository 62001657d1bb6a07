"""The constants that a group of cars shares: their sensors' wiring, driver's shape and rules."""

import math
from typing import NamedTuple, get_args

import numpy as np

from lapcraft.compiler.lanes import LANES, Array
from lapcraft.compiler.stages import NO_STAGE, Stage, slots
from lapcraft.model.cars.body import DELAY, HEADING_NOISE, POSITION_NOISE, Body, Handling
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import CONTACT_GAP_S, Rules
from lapcraft.model.sensors.motion import MOTION_READINGS
from lapcraft.model.sensors.nearby import Lookout
from lapcraft.model.sensors.rays import Response, Sees
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.beams import is_even, make_beams
from lapcraft.sim.engine.bodies import Surroundings, make_surroundings
from lapcraft.sim.engine.parameters import Parameters, Values
from lapcraft.sim.engine.surface_table import surface_table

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
        ("motion", "i8"),  # Which of `MOTION_READINGS` it is, or NOT_MOTION.
        ("response", "i8"),
        ("scale_row", "i8"),
        ("noise_row", "i8"),
        ("seconds", "i8"),  # The power of time in its unit: −1 for a speed.
    ]
)
"""One reading of a ray or a gauge."""
NOT_MOTION = -1

GAUGE = np.dtype(
    [
        ("first", "i8"),  # Its readings.
        ("count", "i8"),
        ("row", "i8"),  # The first of its kernel's own parameters.
        ("from_rays", "i8"),
    ]
)
"""A gauge that has a kernel."""

_RESPONSES = (*get_args(Response), "centred")
LINEAR, SQRT, PROXIMITY, NOT_FED, CENTRED = range(len(_RESPONSES))


@slots
class Stages(NamedTuple):
    """The address of each part that is compiled on its own."""

    decide: int
    move: int
    surfaces: int
    bounce: int
    see: int
    sweep: int
    collide_bodies: int
    pace: int
    recover: int
    spot: int
    tactics: int
    gauges: Array
    """(gauges,) int64: the kernel of each of `Setup.gauges`."""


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
    """(readings,) SENSOR."""
    gauges: Array
    """(gauges,) GAUGE."""
    gauge_tables: Array
    """(gauges, any) float32."""
    noisy: bool
    """Whether any car's readings have noise."""
    noisy_pose: bool
    three_way: bool
    """Each control is full one way, full the other, or off."""
    driver_shape: Array
    driver_table: Array
    driver_row: int
    """The driver's first parameter."""
    pace_row: int
    paces_itself: bool
    named_row: int
    """That of `catch_up_to`; 0 if the driver has no dials."""
    lookout: Lookout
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
    surface_table: Array
    open_edges: bool
    """Whether cars pass through the walls."""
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
    fans, rays = _wire_rays(parameters)
    gauges, readings = _wire_gauges(parameters)
    sensors = np.concatenate([rays, readings])
    delay_steps = int(float(highest[DELAY]) / car.step_s + 0.5)
    return Setup(
        fans=fans,
        beams=make_beams(car.rays),
        sensors=sensors,
        gauges=gauges,
        gauge_tables=_gauge_tables(car, track, origin),
        noisy=bool(highest[sensors["noise_row"]].any()),
        noisy_pose=bool(highest[POSITION_NOISE] or highest[HEADING_NOISE]),
        three_way=car.controls == "three_way",
        driver_shape=np.array(driver.driver.shape(car, rows), np.int64),
        driver_table=np.array(driver.driver.table(car, track, origin), np.float32),
        driver_row=rows[f"driver.{driver.driver.PARAMETERS[0]}"].start,
        pace_row=rows["pace"].start,
        paces_itself=driver.driver.PACES_ITSELF,
        named_row=rows["catch_up_to"].start if driver.driver.TACTICS else 0,
        lookout=_lookout(driver),
        latency_row=rows["latency_s"].start * bool(highest[rows["latency_s"].start :][:2].any()),
        hold=_speed_hold(driver),
        handling=Handling(*map(float, car.handling)),
        decision_steps=driver.decision_steps,
        queue_steps=2 ** delay_steps.bit_length() if delay_steps else 0,
        step_s=float(car.step_s),
        limits=make_limits(rules, car),
        around=make_surroundings(track, origin, track.obstacles if track else ()),
        surface_table=surface_table(track, origin),
        open_edges=bool(track and track.off_road),
        stages=Stages._make([NO_STAGE] * len(Stages._fields))._replace(
            gauges=np.full(len(gauges), NO_STAGE, np.int64)
        ),
    )


def _lookout(driver: Driver) -> Lookout:
    """The one that serves the driver and every gauge."""
    asked = driver.driver.lookout(driver.car), *(gauge.lookout for gauge in driver.car.gauges)
    most, range_m, closing_s = map(max, zip(*asked, strict=True))
    return Lookout(int(most), float(range_m), float(closing_s))


def _speed_hold(driver: Driver) -> Hold:
    car, speed_mps = driver.car, float(driver.held_speed_mps)
    if not speed_mps:
        return Hold(0.0, 0.0, 0.0)
    thrust = max(car.thrust_mps2(speed_mps), 1e-6)
    # A service is asked once a decision, so this must be steady at that rate too.
    per_s = min(_HOLD_PER_S, 0.4 / (driver.decision_steps * car.step_s + car.delay_s))
    return Hold(speed_mps, per_s / thrust, car.handling.drag_per_s / thrust)


def _wire_rays(parameters: Parameters) -> tuple[Array, Array]:
    """(fans,) FAN and (rays,) SENSOR."""
    car, rows = parameters.driver.car, parameters.rows
    ray_rows = car.ray_rows(rows)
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
            sensors.append((NOT_MOTION, response, range_row, noise, 0))
    return np.array(fans, FAN), np.array(sensors, SENSOR)


def _wire_gauges(parameters: Parameters) -> tuple[Array, Array]:
    """(gauges with kernels,) GAUGE and (readings of all gauges,) SENSOR."""
    car = parameters.driver.car
    gauges: list[tuple[int, ...]] = []
    sensors: list[tuple[int, ...]] = []
    for number, gauge in enumerate(car.gauges):
        row = {key: parameters.rows[f"car.gauges.{number}.{key}"].start for key in gauge.parameters}
        if gauge.KERNEL:
            own_row = row[gauge.PARAMETERS[0]] if gauge.PARAMETERS else 0
            first = car.ray_count + len(sensors)
            gauges.append((first, len(gauge.readings), own_row, gauge.FROM_RAYS))
        response = _RESPONSES.index(gauge.response)
        for each in gauge.readings:
            motion = NOT_MOTION if gauge.KERNEL else list(MOTION_READINGS).index(each.name)
            sensors.append((motion, response, row[each.scale_key], row["noise"], each.unit.seconds))
    return np.array(gauges, GAUGE), np.array(sensors, SENSOR)


def gauge_kernels(car: Body) -> tuple[Stage, ...]:
    """In the order of `Setup.gauges`."""
    return tuple(gauge.KERNEL for gauge in car.gauges if gauge.KERNEL)


def _gauge_tables(car: Body, track: Track | None, origin: tuple[float, float]) -> Array:
    """With no track nothing is driven, and only the gauges that work from the rays are read."""
    own = [
        np.ravel(gauge.table(car.rays, track, origin) if track or gauge.FROM_RAYS else ())
        for gauge in car.gauges
        if gauge.KERNEL
    ]
    tables = np.zeros((len(own), max(map(len, own), default=0)), np.float32)
    for row, table in zip(tables, own, strict=True):
        row[: len(table)] = table
    return tables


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
        waypoints=bool(rules.score.waypoints) or any(each.USES_WAYPOINTS for each in car.gauges),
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
