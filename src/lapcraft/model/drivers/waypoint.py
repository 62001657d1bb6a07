"""The `waypoint` driver: follow a path, avoid what is in the way, and back out when stuck.

After Cudney, "Autonomous AI vehicles in Unity 3D". Its values are shares and multiples of what the
car can do, and its times are in beats (`car_table`), so the same values drive any car.
"""

from collections.abc import Mapping
from typing import ClassVar, Literal

from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    clamp,
    every,
    load,
    maximum,
    minimum,
    sqrt,
    to_float,
    update,
    where,
)
from lapcraft.compiler.maths import scramble
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import BRAKE, LENGTH, TOP_SPEED, TRACTION, Body
from lapcraft.model.drivers.car_table import ASTERN, beat
from lapcraft.model.drivers.following import Follower, move_along, pursue
from lapcraft.model.drivers.handling import full_lock, grip_of, own_value, press
from lapcraft.model.drivers.kind import ACCELERATING, BRAKING, IDLE, REVERSING, DecisionInputs
from lapcraft.model.drivers.tunables import (
    BRAKING_KNOB,
    SMOOTHING_KNOB,
    SPEED_GENES,
    SPEED_KNOBS,
    Knob,
    UsualGene,
)
from lapcraft.model.drivers.waypoint_path import PathPosition, bend_speed_squared
from lapcraft.model.drivers.waypoint_sight import (
    SIGHT_MEMORY,
    STRIPS,
    best_line,
    look,
    remember,
    room_along_path,
    room_on_arc,
)

SPEED, CORNERING, BRAKING_DISTANCE, AVOIDANCE, SMOOTHING = range(5)
"""Its rows of parameters."""
JOINED, ALONG, LINE, STEERING, STUCK, BACKING, INCHING = range(SIGHT_MEMORY, SIGHT_MEMORY + 7)
"""Its rows of memory. `STUCK` counts beats up, and the last two count them down."""

MOST_GRIP = 0.85
"""It never steers for more than this share of its grip, so it neither spins nor ploughs on."""
SWERVE_GRIP = 0.65
"""The share that it plans to use in changing line."""
SLIP_GAIN, YAW_GAIN = 0.25, 1.5
PATIENCE_BEATS = 1.2
GRACE_BEATS = 1.0
"""After backing out, it has this long to get going before its patience runs."""
ASTRAY = 0.5
"""With a lesser cosine of the bearing to its aim, it is turning round."""


@inlined
def _braking(given: DecisionInputs) -> Lanes:
    """The deceleration that it counts on, for things in its way."""
    most = minimum(load(given.parameters, BRAKE), grip_of(given))
    return maximum(most, 1e-3) / own_value(given, BRAKING_DISTANCE)


@inlined
def _creep(given: DecisionInputs) -> Lanes:
    """The speed for manoeuvres."""
    cruise = own_value(given, SPEED) * load(given.parameters, TOP_SPEED)
    return minimum(load(given.parameters, LENGTH) * (0.8 / beat(given)), cruise)


@inlined
def _find_self(given: DecisionInputs) -> PathPosition:
    """Move on along the path, and look round from there."""
    before_m = load(given.memory, ALONG)
    place = move_along(given, JOINED, ALONG)
    look(given, place.along_m, own_value(given, AVOIDANCE) > 0.0)
    remember(given, place.along_m - before_m)
    return place


@inlined
def _steer(given: DecisionInputs, curvature: Lanes, wanted_mps: Lanes) -> Lanes:
    """Ease towards the steering for an arc, with more if the car is turning less than that.

    In reverse, and just before, it steers so that the nose still swings towards the arc.
    """
    speed, creep = load(given.cars.speed_mps), _creep(given)
    lacking = (curvature * speed - load(given.cars.yaw_rate_radps)) / maximum(speed, creep)
    ahead, astern = curvature + YAW_GAIN * lacking, 2.0 * given.table[ASTERN] * curvature
    reversing = speed + 0.3 * clamp(wanted_mps, -creep, creep) < -0.02 * creep
    wanted = clamp(where(reversing, astern, ahead) / full_lock(given, speed), -1.0, 1.0)
    ease = given.period_s / (given.period_s + own_value(given, SMOOTHING) * (0.2 * beat(given)))
    steering = load(given.memory, STEERING)
    steering += ease * (wanted - steering)
    update(given.due, where(abs(steering) < 1e-9, 0.0, steering), given.memory, STEERING)
    return steering


@inlined
def _stopping_in(given: DecisionInputs, room_m: Lanes, spare_lengths: float) -> Lanes:
    """The speed from which it stops this far short of something."""
    room_m = maximum(room_m - spare_lengths * load(given.parameters, LENGTH), 0.0)
    return sqrt(2.0 * _braking(given) * room_m)


@inlined
def _get_unstuck(
    given: DecisionInputs, wanted_mps: Lanes, allowed_mps: Lanes, astray: Lanes
) -> Lanes:
    """The speed that it wants; or one to back out with, or to inch on with if it is hemmed in.

    How long it backs for is random, so two cars that block each other do not move as one.
    """
    memory, cars, beats = given.memory, given.cars, given.period_s / beat(given)
    length, creep = load(given.parameters, LENGTH), _creep(given)
    behind_m = room_on_arc(given, every(0.0), -1.0, 2.0 * length)
    hemmed_in = behind_m < 0.12 * length
    backing = maximum(load(memory, BACKING) - beats, -GRACE_BEATS)
    backing = where(hemmed_in, minimum(backing, 0.0), backing)
    inching = maximum(load(memory, INCHING) - beats, 0.0)
    # A car that is being pushed backwards or sideways is as stuck as one that stands.
    slow = load(cars.speed_mps) < 0.5 * minimum(creep, allowed_mps)
    still = slow & (allowed_mps > 0.3 * creep) & (backing <= -GRACE_BEATS) & (inching == 0.0)
    stuck = load(memory, STUCK) + where(still, where(astray, 3 * beats, beats), -2 * beats)
    given_up = stuck > PATIENCE_BEATS
    lot = to_float(scramble(load(cars.noise_key) + load(cars.steps)) >> 8) * 2.0**-24
    update(given.due, where(given_up, 0.0, maximum(stuck, 0.0)), memory, STUCK)
    update(given.due, where(given_up, 0.8 + 1.2 * lot, backing), memory, BACKING)
    update(given.due, where(given_up & hemmed_in, 1.0 + lot, inching), memory, INCHING)
    astern = -minimum(creep, _stopping_in(given, behind_m, 0.08))
    onwards = where(inching > 0.0, maximum(wanted_mps, 0.3 * creep), wanted_mps)
    return where(backing > 0.0, astern, onwards)


@inlined
def _choose_line(given: DecisionInputs, place: PathPosition, speed: Lanes, near_m: Lanes) -> Lanes:
    """How far left of the path to drive."""
    heed_m = 6.0 * load(given.parameters, LENGTH) + speed * (1.2 * beat(given))
    heed_m += speed * speed / (2.0 * _braking(given))
    chosen_m, avoidance = load(given.memory, LINE), own_value(given, AVOIDANCE)
    line_m = best_line(given, place.left_m, chosen_m, heed_m, 3.0 * near_m, avoidance)
    update(given.due, line_m, given.memory, LINE)
    return line_m


@inlined
def _open_road_speed(given: DecisionInputs, along_m: Lanes) -> Lanes:
    """Its cruising speed, or what the bends ahead allow."""
    share = own_value(given, CORNERING) * load(given.parameters, TRACTION)
    cruise = own_value(given, SPEED) * load(given.parameters, TOP_SPEED)
    return minimum(sqrt(share * bend_speed_squared(given.table, along_m)), cruise)


@inlined
def _speed_for_line(
    given: DecisionInputs, place: PathPosition, line_m: Lanes, curvature: Lanes
) -> Lanes:
    """It stops for what is on its line, but creeps on past what it is only steering away from."""
    crossing = _stopping_in(given, room_along_path(given, place.left_m, line_m), 1.3)
    turning = sqrt(grip_of(given) / maximum(abs(curvature), 1e-9))
    on_line = _stopping_in(given, room_along_path(given, line_m, line_m), 1.1)
    return minimum(maximum(minimum(crossing, turning), _creep(given)), on_line)


@inlined
def _say_state(given: DecisionInputs, wanted_mps: Lanes) -> None:
    gap = (wanted_mps - load(given.cars.speed_mps)) / _creep(given)
    state = where(gap > 0.1, every(ACCELERATING), where(gap < -0.05, every(BRAKING), every(IDLE)))
    update(given.due, where(wanted_mps < 0.0, every(REVERSING), state), given.cars.state)


@Stage
def decide_waypoint(given: DecisionInputs) -> tuple[Lanes, Lanes]:
    length, creep = load(given.parameters, LENGTH), _creep(given)
    speed = maximum(load(given.cars.speed_mps), 0.0)
    place = _find_self(given)

    # Steer for the first place on the path that is not yet near, moved aside to a clear line.
    near_m = 0.85 * length + speed * beat(given) * (0.22 + 0.3 * own_value(given, SMOOTHING))
    line_m = _choose_line(given, place, speed, near_m)
    swerve_m = speed * sqrt(2.0 * abs(line_m - place.left_m) / (SWERVE_GRIP * grip_of(given)))
    slip = SLIP_GAIN * load(given.cars.sideways_mps) / maximum(speed, 2.0 * creep)
    needed, facing = pursue(given, place.along_m + maximum(near_m, swerve_m), line_m, slip)
    tightest = minimum(
        full_lock(given, speed), MOST_GRIP * grip_of(given) / maximum(speed * speed, 1e-6)
    )
    curvature, astray = clamp(needed, -tightest, tightest), facing < ASTRAY

    # Go as fast as the road, that line and the arc to it all allow; or else back out.
    allowed = _open_road_speed(given, place.along_m + speed * (0.2 * beat(given)))
    wanted = minimum(allowed, where(astray, creep, _speed_for_line(given, place, line_m, needed)))
    ahead_m = room_on_arc(given, curvature, 1.0, near_m + 0.3 * length)
    wanted = minimum(wanted, _stopping_in(given, ahead_m, 0.15))
    wanted = _get_unstuck(given, wanted, allowed, astray)
    _say_state(given, wanted)
    rolling = load(given.cars.speed_mps)
    turning = maximum(abs(load(given.cars.yaw_rate_radps)), abs(curvature * rolling))
    return _steer(given, curvature, wanted), press(given, wanted, rolling, turning)


class Waypoint(Follower):
    PARAMETERS: ClassVar[tuple[str, ...]] = (
        "speed",
        "cornering",
        "braking_distance",
        "avoidance",
        "smoothing",
    )
    DECIDE: ClassVar[Stage] = decide_waypoint
    GENES: ClassVar[tuple[UsualGene, ...]] = (
        *SPEED_GENES,
        UsualGene("braking_distance", 0.5, 4),
        UsualGene("avoidance", 0, 4),
        UsualGene("smoothing", 0, 1.5),
    )
    KNOBS: ClassVar[tuple[Knob, ...]] = (
        *SPEED_KNOBS,
        BRAKING_KNOB,
        Knob("driver.avoidance", "Avoidance", 0, 4, 0.1, "How wide it passes; at 0 it is blind"),
        SMOOTHING_KNOB,
    )
    MEMORY: ClassVar[int] = INCHING + 1

    kind: Literal["waypoint"] = "waypoint"
    speed: float = Field(0.7, ge=0.01, le=1)
    """The share of the car's top speed at which it cruises."""
    cornering: float = Field(0.7, ge=0.05, le=1)
    """The share of the car's grip that it uses in bends, and in braking for them."""
    braking_distance: float = Field(1.5, ge=0.2, le=10)
    """It brakes for an obstacle at this many times the shortest stopping distance."""
    avoidance: float = Field(1.0, ge=0, le=10)
    """The higher, the sooner it leaves the path and the wider it passes. At 0 it ignores its
    rays."""
    smoothing: float = Field(0.4, ge=0, le=2)
    """The higher, the further ahead it aims and the more gently it turns the wheel."""

    def shape(self, car: Body, rows: Mapping[str, slice]) -> list[int]:
        origins = [
            rows[f"car.rays.{number}.x_m"].start
            for number, fan in enumerate(car.rays)
            for _ in fan.angles_deg
        ]
        rays = zip(car.ray_rows(rows), origins, strict=True)
        return [len(car.input_names), *(row for pair, origin in rays for row in (*pair, origin))]

    def signal_count(self, car: Body) -> int:
        return len(car.input_names) + STRIPS + 2 * car.ray_count
