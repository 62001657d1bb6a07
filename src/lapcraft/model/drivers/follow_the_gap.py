"""The `follow-the-gap` driver: head for the middle of the widest gap, from rays and speed alone.

After Sezer and Gokasan, "A novel obstacle avoidance algorithm: Follow the Gap Method", 2012.
Obstacles are enlarged by the car's size, the widest gap between them is chosen, and the heading is
to the midpoint of its two borders. A race has no goal to blend that heading with. Which rays count
as obstacles, the arc to the midpoint, and the speed are our own.
"""

from collections.abc import Mapping
from typing import ClassVar, Literal, Self

from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    clamp,
    every,
    load,
    maximum,
    minimum,
    rounded,
    sqrt,
    where,
)
from lapcraft.compiler.maths import angle_of, sin_cos
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import BRAKE, LENGTH, RADIANS, TOP_SPEED, WIDTH, Body
from lapcraft.model.drivers.car_table import beat, table_head
from lapcraft.model.drivers.handling import PEDAL_BEATS, full_lock, grip_of, own_value, press
from lapcraft.model.drivers.kind import DecisionInputs, DriverKind
from lapcraft.model.drivers.tunables import (
    BRAKING_KNOB,
    SMOOTHING_KNOB,
    SPEED_GENES,
    SPEED_KNOBS,
    Knob,
    UsualGene,
)
from lapcraft.model.tracks.track import Floats, Track

SPEED, CORNERING, BRAKING_DISTANCE, LOOK_AHEAD, MARGIN, SMOOTHING = range(6)
"""Its rows of parameters."""
VIEW_DEG = 90.0
"""It heeds the rays this far to either side. Any further, and the way it came is a gap."""
FEWEST_RAYS = 5
NEAREST_LENGTHS = 3.0
"""Its horizon when at rest."""
MOST_OF_LONGEST = 0.8
"""The horizon is within this share of the longest reading, so that there is always a gap."""
HARDEST_BRAKING = 1.25
"""Of what it plans on. It cannot feel a spin, so it must not lift the weight off its rear tyres."""
CREEP_LENGTHS = 0.8
"""It never plans to go less far than this in a beat."""


@inlined
def _ray_count(given: DecisionInputs) -> int:
    """The shape holds the speed's reading; then each ray's, and its angle's row, right to left."""
    return len(given.shape) >> 1


@inlined
def _ray(given: DecisionInputs, number: int) -> tuple[Lanes, Lanes]:
    """Its angle in radians, and its reading."""
    degrees = load(given.parameters, given.shape[2 * number + 2])
    distance = maximum(load(given.readings, given.shape[2 * number + 1]), 1e-6)
    return (degrees - rounded(degrees * (1 / 360)) * 360.0) * RADIANS, distance


@inlined
def _longest(given: DecisionInputs) -> Lanes:
    longest = every(0.0)
    for number in range(_ray_count(given)):
        longest = maximum(longest, _ray(given, number)[1])
    return longest


@inlined
def _shadow(radius_m: Lanes, distance: Lanes) -> Lanes:
    """About the angle by which a point is enlarged to each side."""
    return minimum(radius_m / distance, 1.5)


@inlined
def _widest_gap(
    given: DecisionInputs, horizon_m: Lanes, radius_m: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The angle and distance of its right border, and of its left.

    A gap is a run of rays that pass the horizon. The first ray and the last are always borders.
    """
    last = _ray_count(given) - 1
    border, border_m = _ray(given, 0)
    is_open, border_m = border_m > horizon_m, minimum(border_m, horizon_m)
    right, right_m, left, left_m, widest = border, border_m, border, border_m, every(-9.0)
    for number in range(1, last + 1):
        angle, distance = _ray(given, number)
        clear, distance = distance > horizon_m, minimum(distance, horizon_m)
        if number == last:
            is_open, clear = is_open | clear, distance > horizon_m
        width = angle - _shadow(radius_m, distance) - border - _shadow(radius_m, border_m)
        wider = where(clear, -9.0, where(is_open, width, -9.0)) > widest
        right, right_m = where(wider, border, right), where(wider, border_m, right_m)
        left, left_m = where(wider, angle, left), where(wider, distance, left_m)
        widest, is_open = where(wider, width, widest), clear
        border, border_m = where(clear, border, angle), where(clear, border_m, distance)
    return right, right_m, left, left_m


@inlined
def _midpoint(right: Lanes, right_m: Lanes, left: Lanes, left_m: Lanes) -> tuple[Lanes, Lanes]:
    """Its bearing, which is the paper's gap centre angle, and its distance."""
    right_y, right_x = sin_cos(right)
    left_y, left_x = sin_cos(left)
    x, y = right_m * right_x + left_m * left_x, right_m * right_y + left_m * left_y
    return angle_of(maximum(x, 1e-6), y), 0.5 * sqrt(x * x + y * y)


@inlined
def _kept_clear(given: DecisionInputs, heading: Lanes, horizon_m: Lanes, radius_m: Lanes) -> Lanes:
    """The nearest heading that misses every enlarged obstacle; or that misses both sides alike."""
    low, high = every(-9.0), every(9.0)
    for number in range(_ray_count(given)):
        angle, distance = _ray(given, number)
        met, shadow = distance <= horizon_m, _shadow(radius_m, distance)
        low = where(met & (angle < heading), maximum(low, angle + shadow), low)
        high = where(met & (angle >= heading), minimum(high, angle - shadow), high)
    return where(low < high, minimum(maximum(heading, low), high), 0.5 * (low + high))


@inlined
def _room_ahead(given: DecisionInputs, longest_m: Lanes) -> Lanes:
    """To the nearest thing that the body would meet if it went straight on."""
    room_m, half_m = longest_m, 0.5 * load(given.parameters, WIDTH)
    for number in range(_ray_count(given)):
        angle, distance = _ray(given, number)
        room_m = where(abs(angle) * distance < half_m, minimum(room_m, distance), room_m)
    return maximum(room_m - 0.5 * load(given.parameters, LENGTH), 0.0)


@Stage
def decide_follow_the_gap(given: DecisionInputs) -> tuple[Lanes, Lanes]:
    parameters, grip, longest_m = given.parameters, grip_of(given), _longest(given)
    length, speed = load(parameters, LENGTH), load(given.readings, given.shape[0])
    radius_m = (0.5 + own_value(given, MARGIN)) * load(parameters, WIDTH)
    beat_m = beat(given) * abs(speed)
    horizon_m = NEAREST_LENGTHS * length + own_value(given, LOOK_AHEAD) * beat_m
    horizon_m = minimum(horizon_m, MOST_OF_LONGEST * longest_m)

    right, right_m, left, left_m = _widest_gap(given, horizon_m, radius_m)
    heading, distance = _midpoint(right, right_m, left, left_m)
    heading = _kept_clear(given, heading, horizon_m, radius_m)
    # The arc to a far midpoint would swing into the outer wall of a hairpin, so it aims short.
    aim_m = minimum(distance, length + own_value(given, SMOOTHING) * beat_m)
    needed, lock = 2.0 * sin_cos(heading)[0] / maximum(aim_m, length), full_lock(given, speed)
    tightest = minimum(lock, grip / maximum(speed * speed, 1e-6))
    curvature = clamp(needed, -tightest, tightest)

    braking = minimum(load(parameters, BRAKE), grip) / own_value(given, BRAKING_DISTANCE)
    in_bend = own_value(given, CORNERING) * grip / maximum(abs(needed), 1e-9)
    wanted = sqrt(minimum(2.0 * braking * _room_ahead(given, longest_m), in_bend))
    wanted = maximum(wanted, CREEP_LENGTHS * length / beat(given))
    wanted = maximum(wanted, speed - HARDEST_BRAKING * braking * (PEDAL_BEATS * beat(given)))
    wanted = minimum(wanted, own_value(given, SPEED) * load(parameters, TOP_SPEED))
    return curvature / lock, press(given, wanted, speed, curvature * speed)


class FollowTheGap(DriverKind):
    PARAMETERS: ClassVar[tuple[str, ...]] = (
        "speed",
        "cornering",
        "braking_distance",
        "look_ahead",
        "margin",
        "smoothing",
    )
    DECIDE: ClassVar[Stage] = decide_follow_the_gap
    GENES: ClassVar[tuple[UsualGene, ...]] = (
        *SPEED_GENES,
        UsualGene("braking_distance", 0.5, 6),
        UsualGene("look_ahead", 0, 3),
        UsualGene("margin", 0, 1.5),
        UsualGene("smoothing", 0, 1.5),
    )
    KNOBS: ClassVar[tuple[Knob, ...]] = (
        *SPEED_KNOBS,
        BRAKING_KNOB,
        Knob("driver.look_ahead", "Look-ahead", 0, 3, 0.05, "How deep a gap must be at speed"),
        Knob("driver.margin", "Margin", 0, 2, 0.05, "The room that it leaves, in car widths"),
        SMOOTHING_KNOB,
    )

    kind: Literal["follow-the-gap"] = "follow-the-gap"
    speed: float = Field(0.6, ge=0.01, le=1)
    """The share of the car's top speed that it never exceeds."""
    cornering: float = Field(0.7, ge=0.05, le=1)
    """The share of the car's grip that it uses on the arc to the gap."""
    braking_distance: float = Field(2.2, ge=0.2, le=10)
    """It keeps this many times the shortest stopping distance clear ahead."""
    look_ahead: float = Field(1.8, ge=0, le=5)
    """Whatever is within this many seconds, plus three car lengths, is an obstacle."""
    margin: float = Field(0.5, ge=0, le=2)
    """The gap that it leaves beside obstacles, in car widths."""
    smoothing: float = Field(0.2, ge=0, le=5)
    """It turns to the gap within this many seconds, plus a car length."""

    def fitted_to(self, car: Body) -> Self:
        angles = [angle for angle, _ in _in_view(car)]
        if len(angles) < FEWEST_RAYS or not angles[0] < 0 < angles[-1]:
            raise ValueError(
                f"follow-the-gap needs {FEWEST_RAYS} or more rays within {VIEW_DEG:g}° of straight "
                f"ahead, some to each side, and this car has {len(angles)}. Add some to car.rays."
            )
        if "speed_mps" not in car.sensor_names:
            raise ValueError("follow-the-gap reads its speed. Give the car a speed_mps gauge.")
        return self

    def shape(self, car: Body, rows: Mapping[str, slice]) -> list[int]:
        ray_rows = car.ray_rows(rows)
        rays = (row for _, ray in _in_view(car) for row in (ray, ray_rows[ray][0]))
        return [car.sensor_names.index("speed_mps"), *rays]

    def table(self, car: Body, track: Track | None, origin: tuple[float, float]) -> Floats:
        return table_head(car)


def _in_view(car: Body) -> list[tuple[float, int]]:
    """The angle and number of each ray that it heeds, from right to left."""
    rays: list[tuple[float, int]] = []
    first = 0
    for fan in car.rays:
        if fan.sees != "bodies":  # Such a ray would take a wall for a gap.
            angles = ((angle + 180) % 360 - 180 for angle in fan.angles_in_use_deg)
            rays += [(angle, first + ray) for ray, angle in enumerate(angles)]
        first += len(fan.angles_deg)
    return sorted(ray for ray in rays if abs(ray[0]) <= VIEW_DEG)
