"""What every car has, whatever its dynamics model."""

import math
from collections.abc import Mapping
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Array, Lanes, clamp, load, maximum, rounded, update, where
from lapcraft.compiler.stages import Stage
from lapcraft.io.errors import suggest
from lapcraft.io.schema import Schema
from lapcraft.model.cars.game import Game
from lapcraft.model.sensors.gauge import Reading
from lapcraft.model.sensors.kinds import OneGauge
from lapcraft.model.sensors.rays import MAX_RAYS, Rays, ray_name
from lapcraft.model.sensors.sensor import Mirror, mirror_of

BODY_PARAMETERS = (
    "length_m",
    "width_m",
    "mass_kg",
    "inertia_kgm2",
    "drive_mps2",
    "brake_mps2",
    "top_speed_mps",
    "reverse_speed_mps",
    "rolling_mps2",
    "least_speed_mps",
    "traction",
    "delay_s",
    "control_threshold",
    "position_noise_m",
    "heading_noise_deg",
    "hue_deg",
)
"""The first rows of a car's parameters. Its model's `PARAMETERS` follow."""
(
    LENGTH,
    WIDTH,
    MASS,
    INERTIA,
    DRIVE,
    BRAKE,
    TOP_SPEED,
    REVERSE_SPEED,
    ROLLING,
    LEAST_SPEED,
    TRACTION,
    DELAY,
    CONTROL_THRESHOLD,
    POSITION_NOISE,
    HEADING_NOISE,
    HUE,
    FIRST_DYNAMICS_ROW,
) = range(len(BODY_PARAMETERS) + 1)

RADIANS = 0.017453292519943295
CREEP_MPS = 0.01
"""Below this speed a car is at rest, as far as its pedal and tyres can tell."""
MOST_TURN_RAD = 1.5
"""In one step. Two poses say nothing of the way between them once it nears half a turn."""


class Motion(NamedTuple):
    """The state that a dynamics model changes, at the body's centre and in the car's frame."""

    speed_mps: Lanes
    sideways_mps: Lanes
    yaw_rate_radps: Lanes
    wheel_angle_rad: Lanes
    set_yaw_radps: Lanes
    """The part of the yaw rate that steering sets directly. The rest is spin."""
    acceleration_mps2: Lanes
    """Forwards, from the tyres, over the last step."""
    wheelspin_mps: Lanes
    """How much faster than the car its driven wheels roll."""


class Handling(NamedTuple):
    """A car in a few figures, which is all that pace and recovery know of its model.

    Full steering gives a yaw rate of (spin + turn × speed) / (1 + understeer × speed²).
    """

    spin_radps: float
    turn_radpm: float
    understeer_s2pm2: float
    grip_mps2: float
    """Speed × yaw rate levels off at this."""
    steering_per_s: float
    """How fast the steering can change."""
    drag_per_s: float
    """The drag that is in proportion to speed."""


class Response(NamedTuple):
    """How a car answers its controls near its limit, which is all that `ace` knows of its model.

    Full steering gives a yaw rate of (spin + turn × speed) / (1 + fade × speed + understeer ×
    speed²).
    """

    grip_mps2: float
    """The sideways acceleration that a plan counts on."""
    beat_s: float
    """About how long it takes to mend an error at a low speed."""
    slip_rad: float
    """About the angle between its nose and its motion when it uses that grip."""
    slip_steering: float
    """The steering that gives such an angle."""
    spin_radps: float
    turn_radpm: float
    turn_fade_per_mps: float
    understeer_s2pm2: float
    drive_fade_per_mps: float
    drag_per_s: float
    drag_per_m: float
    brake_fade_per_mps: float
    spinning_mps2: float
    """The push on a straight beyond which its wheels would spin up."""


@inlined
def pedal_push(
    parameters: Array, pedal: Lanes, speed: Lanes, ground_speed: Lanes, drag: Lanes, step_s: float
) -> tuple[Lanes, Lanes]:
    """The acceleration that the pedal asks for, and whether it is braking. `drag` is per second.

    A pedal against the motion brakes, and never by more than stops the car. Otherwise it drives,
    and never by more than reaches the top speed.
    """
    braking = pedal * speed < -CREEP_MPS * abs(pedal)
    to_stop = abs(speed) * (1 / step_s)
    limit = where(pedal > 0.0, load(parameters, TOP_SPEED), load(parameters, REVERSE_SPEED))
    losses = drag * ground_speed + load(parameters, ROLLING)
    to_limit = maximum((limit - ground_speed) * (1 / step_s) + losses, 0.0)
    most = where(braking, to_stop, to_limit)
    push = pedal * where(braking, load(parameters, BRAKE), load(parameters, DRIVE))
    return clamp(push, -most, most), braking


@inlined
def rolled(parameters: Array, pedal: Lanes, speed: Lanes, step_s: float) -> Lanes:
    """The speed after a step of rolling friction, which can stop the car but never turn it back."""
    most = load(parameters, ROLLING) * step_s
    most = where(
        abs(pedal) > 0.0, most, where(abs(speed) < load(parameters, LEAST_SPEED), 1e9, most)
    )
    return speed - clamp(speed, -most, most)


@inlined
def pulsed(control: Lanes, owed: Array, due: Lanes) -> Lanes:
    """Full or off, so that over a few decisions the mean is `control`."""
    wanted = clamp(control, -1.0, 1.0) + load(owed)
    given = clamp(rounded(wanted), -1.0, 1.0)
    update(due, wanted - given, owed)
    return given


class Spread(Schema):
    """How unsure one of a car's figures is."""

    name: str
    """A figure of the car that is uncertain."""
    share: float = Field(ge=0, le=0.9)
    """Each training run multiplies the figure by a draw from 1 − `share` to 1 + `share`."""


class Body(Schema):
    """A car's size, power and sensors. Each dynamics model is a subclass, listed in `models.py`."""

    PARAMETERS: ClassVar[tuple[str, ...]]
    """The model's numbers, in the order in which its compiled step reads them."""
    STEP: ClassVar[Stage]
    """From parameters, motion, steering, pedal and the step's length to the motion after it."""

    name: str = Field("custom", max_length=200)
    """The name shown in reports. A car file's default is its own name."""
    length_m: float = Field(ge=0.01, le=50)
    """The length of the body, which is a rectangle round the centre of mass."""
    width_m: float = Field(ge=0.01, le=10)
    """The body's width."""
    mass_kg: float = Field(ge=0.001, le=1e6)
    """The mass."""
    inertia_kgm2: float = Field(ge=1e-7, le=1e8)
    """The moment of inertia in yaw."""
    drive_mps2: float = Field(ge=0, le=1000)
    """The acceleration at full pedal, if grip allows."""
    brake_mps2: float = Field(ge=0, le=1000)
    """The deceleration when the pedal opposes the motion."""
    top_speed_mps: float = Field(ge=0.01, le=200)
    """The top speed forwards."""
    reverse_speed_mps: float = Field(ge=0, le=200)
    """The top speed backwards."""
    rolling_mps2: float = Field(0.0, ge=0, le=1000)
    """Rolling friction: it slows the car by this at any speed."""
    least_speed_mps: float = Field(0.0, ge=0, le=200)
    """Below this speed, the car stops at once if the pedal is 0."""
    traction: float = Field(1.0, ge=0.01, le=10)
    """The surface, as a multiple of the car's grip."""
    step_s: float = Field(0.02, ge=0.001, le=0.1)
    """The physics step."""
    delay_s: float = Field(0.0, ge=0, le=1)
    """The time from a decision to its effect."""
    controls: Literal["continuous", "three_way"] = "continuous"
    """With `"three_way"`, each control is −1, 0 or 1, as on a keyboard."""
    control_threshold: float = Field(0.3, ge=0, le=1)
    """A three-way control is full beyond this, and otherwise off."""
    position_noise_m: float = Field(0.0, ge=0, le=100)
    """The standard deviation of the position from which sensors read."""
    heading_noise_deg: float = Field(0.0, ge=0, le=90)
    """The standard deviation of the heading from which sensors read."""
    hue_deg: float | None = Field(None, ge=0, le=360)
    """The car's colour in pictures."""
    rays: tuple[Rays, ...] = Field((), max_length=64)
    gauges: tuple[OneGauge, ...] = Field((), max_length=16)
    spread: tuple[Spread, ...] = Field((), max_length=64)
    game: Game | None = None

    @model_validator(mode="after")
    def _spreads_its_own_figures(self) -> Self:
        figures = [name for name in (*BODY_PARAMETERS, *self.PARAMETERS) if name != "hue_deg"]
        for name in sorted({each.name for each in self.spread}.difference(figures)):
            raise ValueError(f'spread: this car has no figure "{name}". {suggest(name, figures)}')
        return self

    @model_validator(mode="after")
    def _sensors_are_sound(self) -> Self:
        if self.ray_count > MAX_RAYS:
            raise ValueError(f"{self.ray_count} rays; the limit is {MAX_RAYS}. Remove some.")
        if not self.sensor_names:
            raise ValueError("the car has no sensors. Give it rays or gauges.")
        for gauge in self.gauges:
            gauge.check_rays(self.rays)
        if len(set(self.sensor_names)) < len(self.sensor_names):
            raise ValueError("two gauges read the same thing. Remove one.")
        return self

    @property
    def cornering_mps2(self) -> float:
        """About the most sideways acceleration that it can hold."""
        raise NotImplementedError

    @property
    def handling(self) -> Handling:
        raise NotImplementedError

    @property
    def response(self) -> Response:
        raise NotImplementedError

    def _beat_s(self, grip_mps2: float) -> float:
        return 0.8 * math.sqrt(self.length_m / grip_mps2) + 3 * self.delay_s

    def tightest_radpm(self, speed_mps: float) -> float:
        """The tightest bend that it can hold at a speed above 0, by its grip and its steering."""
        raise NotImplementedError

    def push_mps2(self, speed_mps: float, sideways_mps2: float, *, braking: bool) -> float:
        """The most that it can gain or shed in a bend. Drag that grows as speed² is left out."""
        raise NotImplementedError

    @property
    def steady_grip_share(self) -> float:
        """How much of its sideways grip it can use without sliding so far that it spins."""
        return 1.0

    def steady_push_mps2(self, speed_mps: float, sideways_mps2: float, *, braking: bool) -> float:
        """The same for the whole body, which must not spin or run wide, and not a point mass."""
        return self.push_mps2(speed_mps, sideways_mps2, braking=braking)

    def thrust_mps2(self, speed_mps: float) -> float:
        """At full pedal."""
        return self.drive_mps2

    def curvature_radpm(self, speed_mps: float) -> float:
        """About how tightly full steering turns it at a speed above 0, if it does not slide."""
        raise NotImplementedError

    def ray_rows(self, rows: Mapping[str, slice]) -> list[tuple[int, int]]:
        """For each ray, the parameters that are its angle and its range."""
        return [
            (
                rows[f"car.rays.{number}.angles_deg"].start + ray,
                rows[f"car.rays.{number}.range_m"].start + ray * isinstance(fan.range_m, tuple),
            )
            for number, fan in enumerate(self.rays)
            for ray in range(len(fan.angles_deg))
        ]

    @property
    def ray_count(self) -> int:
        return sum(len(fan.angles_deg) for fan in self.rays)

    @property
    def gauge_readings(self) -> tuple[Reading, ...]:
        return tuple(reading for gauge in self.gauges for reading in gauge.readings)

    @property
    def measured_readings(self) -> dict[int, Reading]:
        """Those that a game must pass on besides rays and speeds, by their places among all."""
        measured = [gauge.is_measured for gauge in self.gauges for _ in gauge.readings]
        pairs = zip(self.gauge_readings, measured, strict=True)
        return {at: each for at, (each, kept) in enumerate(pairs, self.ray_count) if kept}

    @property
    def sensor_names(self) -> tuple[str, ...]:
        """A name for each reading, in order: the rays, fan by fan, then the gauges."""
        return (*map(ray_name, range(self.ray_count)), *(each.name for each in self.gauge_readings))

    @property
    def input_names(self) -> tuple[str, ...]:
        """Those of the readings that a driver is fed."""
        fed = [fan.response != "none" for fan in self.rays for _ in fan.angles_deg]
        fed += [True] * len(self.gauge_readings)
        return tuple(name for name, used in zip(self.sensor_names, fed, strict=True) if used)

    def mirrored_sensors(self) -> Mirror | None:
        """For each input, which one it becomes in a mirror and its sign; None if one has none."""
        return mirror_of((*self.rays, *self.gauges))


def rays_in_use(car: Body) -> tuple[list[int], NDArray[np.float64]]:
    """Which readings they give, and (rays, 4) metres ahead and to the left, angle and range."""
    readings: list[int] = []
    rays, first = [], 0
    for fan in car.rays:
        ranges_m = fan.full_scales
        for index, angle_deg in enumerate(fan.angles_in_use_deg):
            readings.append(first + index)
            rays.append((fan.x_m, fan.y_m, math.radians(angle_deg), ranges_m[index]))
        first += len(fan.angles_deg)
    return readings, np.reshape(rays, (-1, 4))
