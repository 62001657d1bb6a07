"""The `arcade` model: a rigid body pushed by thrust, as top-down games make their cars.

Steering turns it in three ways, which add up: by torque, at a set rate, and at a set rate per
metre driven. Each friction is a rate, so the car behaves alike at any physics step: a game that
multiplies by a factor f every t seconds has a friction of −ln(f) / t.
"""

import math
from typing import ClassVar, Literal

from pydantic import Field

from lapcraft.compiler.lanes import Array, Lanes, clamp, load, maximum, sqrt, where
from lapcraft.compiler.maths import decay
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import (
    FIRST_DYNAMICS_ROW,
    MOST_TURN_RAD,
    RADIANS,
    TRACTION,
    Body,
    Handling,
    Motion,
    Response,
    pedal_push,
    rolled,
)

_PLANNED_SLIDE_RAD, _PLANNED_STEERING = 0.35, 0.85
"""A plan slides it by no more than this angle, and leaves some steering for corrections."""

_PARAMETERS = (
    "drive_fade_per_mps",
    "turning_degps2",
    "turn_rate_degps",
    "turn_degpm",
    "turn_fade_per_mps",
    "turn_fade_per_mps2",
    "linear_friction_per_s",
    "angular_friction_per_s",
    "sideways_friction_per_s",
    "grip_mps2",
    "drag_per_m",
    "full_turn_speed_mps",
)
(
    DRIVE_FADE,
    TURNING,
    TURN_RATE,
    TURN_PER_M,
    TURN_FADE,
    TURN_FADE_BY_THRUST,
    LINEAR_FRICTION,
    ANGULAR_FRICTION,
    SIDEWAYS_FRICTION,
    GRIP,
    DRAG_PER_M,
    FULL_TURN_SPEED,
) = range(FIRST_DYNAMICS_ROW, FIRST_DYNAMICS_ROW + len(_PARAMETERS))


@Stage
def step_arcade(
    parameters: Array, motion: Motion, steering: Lanes, pedal: Lanes, step_s: float
) -> Motion:
    """The motion after one step, still in the frame that the car had before it."""
    speed, sideways = motion.speed_mps, motion.sideways_mps
    ground_speed = sqrt(speed * speed + sideways * sideways)
    friction = load(parameters, LINEAR_FRICTION) + load(parameters, DRAG_PER_M) * ground_speed
    pedal = pedal / (1.0 + load(parameters, DRIVE_FADE) * abs(speed))
    push = pedal_push(parameters, pedal, speed, ground_speed, friction, step_s)[0]
    # Half of the friction acts before the push and half after, which is second-order accurate.
    kept = decay(friction * (0.5 * step_s))
    speed = rolled(parameters, pedal, speed * kept + push * step_s, step_s) * kept

    traction = load(parameters, TRACTION)
    shed = sideways * (1.0 - decay(load(parameters, SIDEWAYS_FRICTION) * traction * step_s))
    most_shed = load(parameters, GRIP) * traction * step_s
    sideways = (sideways - clamp(shed, -most_shed, most_shed)) * kept * kept

    spin_kept = decay(load(parameters, ANGULAR_FRICTION) * (0.5 * step_s))
    full_mps = load(parameters, FULL_TURN_SPEED)
    under_way = where(full_mps > 0.0, clamp(speed / maximum(full_mps, 1e-6), -1.0, 1.0), 1.0)
    torque = steering * under_way * load(parameters, TURNING) * (RADIANS * step_s)
    spin = ((motion.yaw_rate_radps - motion.set_yaw_radps) * spin_kept + torque) * spin_kept
    fade = load(parameters, TURN_FADE) * abs(speed) + load(parameters, TURN_FADE_BY_THRUST) * push
    rate = load(parameters, TURN_RATE) * under_way + load(parameters, TURN_PER_M) * speed
    most = MOST_TURN_RAD / step_s
    set_yaw = clamp(steering * rate * RADIANS / maximum(1.0 + fade, 0.1), -most, most)
    yaw_rate = clamp(spin + set_yaw, -most, most)
    return Motion(
        speed, sideways, yaw_rate, motion.wheel_angle_rad, set_yaw, push, motion.wheelspin_mps
    )


class Arcade(Body):
    PARAMETERS: ClassVar[tuple[str, ...]] = _PARAMETERS
    STEP: ClassVar[Stage] = step_arcade

    model: Literal["arcade"] = "arcade"
    drive_fade_per_mps: float = Field(0.0, ge=0, le=1e4)
    """Drive and brakes are divided by 1 + this × speed."""
    turning_degps2: float = Field(0.0, ge=0, le=1e6)
    """Steering by torque: the angular acceleration at full steering."""
    turn_rate_degps: float = Field(0.0, ge=0, le=1e5)
    """Steering at a set rate, even at rest."""
    turn_degpm: float = Field(0.0, ge=0, le=1e5)
    """Steering at a set rate for each metre driven."""
    full_turn_speed_mps: float = Field(0.0, ge=0, le=1e3)
    """Unless 0, the torque and `turn_rate_degps` grow from none at rest to full at this speed, and
    swap sides in reverse."""
    turn_fade_per_mps: float = Field(0.0, ge=0, le=1e4)
    """The set rates are divided by 1 + this × speed + `turn_fade_per_mps2` × thrust."""
    turn_fade_per_mps2: float = Field(0.0, ge=0, le=1e4)
    """How much thrust slows the set rates."""
    linear_friction_per_s: float = Field(0.0, ge=0, le=1e3)
    """Friction in every direction."""
    angular_friction_per_s: float = Field(5.0, ge=0, le=1e3)
    """Friction against spin."""
    sideways_friction_per_s: float = Field(0.0, ge=0, le=1e3)
    """Further friction against sliding sideways."""
    grip_mps2: float = Field(1000.0, ge=0, le=1e4)
    """The most that sideways friction can give. Beyond it the car skids."""
    drag_per_m: float = Field(0.0, ge=0, le=5)
    """The car slows by this × speed squared."""

    @property
    def cornering_mps2(self) -> float:
        sliding = 0.5 * self.top_speed_mps * self.sideways_friction_per_s
        return max(self.traction * min(self.grip_mps2, sliding), self.drive_mps2 / 2, 1e-3)

    @property
    def handling(self) -> Handling:
        """Its steering is instant, and turns it as fast whether or not it slides."""
        by_torque = self.turning_degps2 / max(self.angular_friction_per_s, 1.0)
        per_degree = RADIANS / (1 + self.turn_fade_per_mps * self.top_speed_mps / 2)
        spin_radps = RADIANS * by_torque + per_degree * self.turn_rate_degps
        turn_radpm, understeer = per_degree * self.turn_degpm, 0.0
        if self.full_turn_speed_mps:  # A curve that rises from rest and then stays about level.
            full_mps = max(self.full_turn_speed_mps, self.top_speed_mps / 5)
            spin_radps, turn_radpm = 0.0, turn_radpm + spin_radps / full_mps
            understeer = 1 / (full_mps * self.top_speed_mps)
        return Handling(
            spin_radps=spin_radps,
            turn_radpm=turn_radpm,
            understeer_s2pm2=understeer,
            grip_mps2=1e6,
            steering_per_s=1e6,
            drag_per_s=self.linear_friction_per_s,
        )

    @property
    def response(self) -> Response:
        speeds = [self.top_speed_mps * share for share in (0.25, 0.5, 0.75)]
        grip = max(1e-6, *(self.tightest_radpm(speed) * speed**2 for speed in speeds))
        friction_per_s = max(self.angular_friction_per_s, 1.0)
        spin_radps = RADIANS * (self.turning_degps2 / friction_per_s + self.turn_rate_degps)
        return Response(
            grip_mps2=grip,
            beat_s=self._beat_s(grip) + bool(self.turning_degps2) / friction_per_s,
            slip_rad=_PLANNED_SLIDE_RAD,
            slip_steering=0.5,
            spin_radps=spin_radps,
            turn_radpm=RADIANS * self.turn_degpm,
            turn_fade_per_mps=self.turn_fade_per_mps,
            understeer_s2pm2=0.0,
            drive_fade_per_mps=self.drive_fade_per_mps,
            drag_per_s=self.linear_friction_per_s,
            drag_per_m=self.drag_per_m,
            brake_fade_per_mps=self.drive_fade_per_mps,
            spinning_mps2=1e6,
        )

    def _sideways_mps2(self, speed_mps: float) -> float:
        """At the planned slide, from its sideways friction and from thrust against the drag."""
        sliding_mps = speed_mps * math.sin(_PLANNED_SLIDE_RAD)
        friction = self.traction * min(self.sideways_friction_per_s * sliding_mps, self.grip_mps2)
        return max(friction + self.linear_friction_per_s * sliding_mps, 0.1 * self.drive_mps2, 1e-9)

    def tightest_radpm(self, speed_mps: float) -> float:
        by_steering = _PLANNED_STEERING * self.curvature_radpm(speed_mps)
        return min(self._sideways_mps2(speed_mps) / speed_mps**2, by_steering)

    def push_mps2(self, speed_mps: float, sideways_mps2: float, *, braking: bool) -> float:
        """Sliding costs speed, since the sideways friction then points partly backwards."""
        slide_rad = _PLANNED_SLIDE_RAD * min(sideways_mps2 / self._sideways_mps2(speed_mps), 1.0)
        loss = self.linear_friction_per_s * speed_mps + sideways_mps2 * math.tan(slide_rad)
        loss += self.rolling_mps2
        power = self.brake_mps2 if braking else self.drive_mps2
        power *= math.cos(slide_rad) / (1 + self.drive_fade_per_mps * speed_mps)
        return power + loss if braking else power - loss

    def thrust_mps2(self, speed_mps: float) -> float:
        return self.drive_mps2 / (1 + self.drive_fade_per_mps * speed_mps)

    def curvature_radpm(self, speed_mps: float) -> float:
        under_way = speed_mps / max(speed_mps, self.full_turn_speed_mps)
        by_torque = under_way * self.turning_degps2 / max(self.angular_friction_per_s, 1.0)
        set_rate = under_way * self.turn_rate_degps + self.turn_degpm * speed_mps
        rate = by_torque + set_rate / (1 + self.turn_fade_per_mps * speed_mps)
        return RADIANS * rate / speed_mps
