"""The `bicycle` model: a dynamic single track with saturating tyres.

Each axle is one wheel. While the tyres are far from their grip this is the single-track model of
CommonRoad (Althoff and Würsching), whose parameters it shares: an axle's sideways force is
friction × cornering stiffness × load × slip angle.
"""

import math
from typing import ClassVar, Literal

from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Array,
    Lanes,
    bits,
    clamp,
    every,
    load,
    maximum,
    minimum,
    sqrt,
    where,
)
from lapcraft.compiler.maths import sin_cos
from lapcraft.compiler.stages import Stage
from lapcraft.model.cars.body import (
    CREEP_MPS,
    FIRST_DYNAMICS_ROW,
    INERTIA,
    MASS,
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

GRAVITY = 9.81
MOST_AGILITY = 1000.0
"""The limit of mass × wheelbase² / inertia, which is about 4 to 10 for real cars. Far beyond it,
float32 cannot tell the two axles' forces apart."""

_SPIN_SETTLES_S = 0.06
"""How soon wheels that have grip to spare lose their spin."""
_STEADY_SLIP_RAD = 0.17
_TRANSFER_SPARE = 1.2
"""About how much 1 / (1 − k p) exceeds 1 + k p by, in its rise above 1."""

_PARAMETERS = (
    "front_axle_m",
    "rear_axle_m",
    "mass_height_m",
    "friction",
    "front_stiffness_per_rad",
    "rear_stiffness_per_rad",
    "lock_deg",
    "steering_rate_degps",
    "front_drive",
    "rear_drive",
    "drag_kgpm",
    "drive_fade_per_mps",
    "lock_fade_per_mps",
    "wheel_stop_deg",
    "slip_speed_mps",
    "drive_grip",
    "wheelspin",
)
(
    FRONT_AXLE,
    REAR_AXLE,
    MASS_HEIGHT,
    FRICTION,
    FRONT_STIFFNESS,
    REAR_STIFFNESS,
    LOCK,
    STEERING_RATE,
    FRONT_DRIVE,
    REAR_DRIVE,
    DRAG,
    DRIVE_FADE,
    LOCK_FADE,
    WHEEL_STOP,
    SLIP_SPEED,
    DRIVE_GRIP,
    WHEELSPIN,
) = range(FIRST_DYNAMICS_ROW, FIRST_DYNAMICS_ROW + len(_PARAMETERS))


@inlined
def tyre_damping(rolling_mps: Lanes, sliding_mps: Lanes, stiffness: Lanes, grip: Lanes) -> Lanes:
    """Sideways force per unit of sliding speed.

    With demand d = stiffness × sliding / rolling, the force is grip × d / (1 + d⁴)^¼: linear at
    first, then levelling off at the grip. `rolling_mps` must be above 0.
    """
    rolling2 = rolling_mps * rolling_mps
    demand2 = stiffness * sliding_mps * stiffness * sliding_mps
    return grip * stiffness / sqrt(sqrt(rolling2 * rolling2 + demand2 * demand2))


@inlined
def within_grip(along: Lanes, across: Lanes, grip: Lanes) -> tuple[Lanes, Lanes]:
    """The friction circle: a force beyond the grip keeps its direction and loses the excess."""
    share = grip / maximum(sqrt(along * along + across * across), grip)
    return along * share, across * share


@Stage
def step_bicycle(
    parameters: Array, motion: Motion, steering: Lanes, pedal: Lanes, step_s: float
) -> Motion:
    """The motion after one step, still in the frame that the car had before it.

    Forces are per unit of mass throughout.
    """
    speed, sideways, yaw_rate, old_wheel, set_yaw, acceleration, spin = motion
    front, rear = load(parameters, FRONT_AXLE), load(parameters, REAR_AXLE)
    mass = load(parameters, MASS)
    least_inertia = mass * (front + rear) * (front + rear) * (1 / MOST_AGILITY)
    agility = mass / maximum(load(parameters, INERTIA), least_inertia)

    most_turn = load(parameters, STEERING_RATE) * (RADIANS * step_s)
    lock = load(parameters, LOCK) / (1.0 + load(parameters, LOCK_FADE) * abs(speed))
    stop = load(parameters, WHEEL_STOP)
    wanted_wheel = clamp(steering * lock, -stop, stop) * RADIANS
    wheel = old_wheel + clamp(wanted_wheel - old_wheel, -most_turn, most_turn)
    sine, cosine = sin_cos(0.5 * (old_wheel + wheel))

    transfer = acceleration * load(parameters, MASS_HEIGHT) * (1 / GRAVITY)
    front_load = clamp((rear - transfer) / (front + rear), 0.02, 0.98)
    grip = load(parameters, FRICTION) * load(parameters, TRACTION) * GRAVITY
    front_grip, rear_grip = grip * front_load, grip * (1.0 - front_load)

    ground_speed = sqrt(speed * speed + sideways * sideways)
    drag = load(parameters, DRAG) / mass * ground_speed
    fade = where(pedal * speed < 0.0, 0.0, load(parameters, DRIVE_FADE)) * (abs(speed) + spin)
    push, braking = pedal_push(parameters, pedal / (1.0 + fade), speed, ground_speed, drag, step_s)
    # Pushes are from here on in terms of the grip that they use. Spinning wheels ask for more.
    asked, useful = push, where(braking, 1.0, load(parameters, DRIVE_GRIP))
    spin_up, most_asked = load(parameters, WHEELSPIN), every(1.0)
    can_spin = bits(spin_up > 0.0)
    if can_spin:
        push += where(braking, 0.0, spin / maximum(spin_up * (step_s + _SPIN_SETTLES_S), 1e-9))
        most_asked = where(spin_up > 0.0, where(braking, 1.0, 1e3), 1.0)
    front_part = front_load * where(braking, 1.0, load(parameters, FRONT_DRIVE))
    rear_part = (1.0 - front_load) * where(braking, 1.0, load(parameters, REAR_DRIVE))
    push = push / maximum((front_part + rear_part) * useful, 1e-9)
    front_push = clamp(push * front_part, -front_grip * most_asked, front_grip * most_asked)
    rear_push = clamp(push * rear_part, -rear_grip * most_asked, rear_grip * most_asked)

    front_sideways = sideways + front * yaw_rate
    front_sliding = front_sideways * cosine - speed * sine
    rear_sliding = sideways - rear * yaw_rate
    least = maximum(load(parameters, SLIP_SPEED), CREEP_MPS)
    front_damping = tyre_damping(
        maximum(abs(speed * cosine + front_sideways * sine), least),
        front_sliding,
        load(parameters, FRONT_STIFFNESS),
        front_grip,
    )
    rear_damping = tyre_damping(
        maximum(abs(speed), least), rear_sliding, load(parameters, REAR_STIFFNESS), rear_grip
    )

    # Sliding changes at the rate (mobility × forces + drift). Each force is −damping × the
    # sliding part-way through the step, which is a 2 × 2 linear system. Half-way is second-order
    # accurate; stiff tyres at low speed need nearly the whole way, or they ring.
    front_arm = front * cosine
    front_mobility = 1.0 + agility * front_arm * front_arm
    rear_mobility = 1.0 + agility * rear * rear
    coupling = cosine - agility * front_arm * rear
    decay = front_damping * front_mobility + rear_damping * rear_mobility
    ahead_s = maximum(step_s - 1.0 / decay, 0.5 * step_s)
    front_pull = clamp(front_push, -front_grip, front_grip) * useful
    rear_pull = clamp(rear_push, -rear_grip, rear_grip) * useful
    push_turn = agility * front * sine * front_pull
    front_drift = front_arm * push_turn - sine * rear_pull - speed * yaw_rate * cosine
    rear_drift = sine * front_pull - rear * push_turn - speed * yaw_rate
    front_free = front_sliding + ahead_s * (front_drift - sine * sideways * yaw_rate)
    rear_free = rear_sliding + ahead_s * rear_drift
    front_give = 1.0 / front_damping + ahead_s * front_mobility
    rear_give = 1.0 / rear_damping + ahead_s * rear_mobility
    shared = ahead_s * coupling
    inverse = 1.0 / maximum(front_give * rear_give - shared * shared, 1e-20)
    front_push, front_force = within_grip(
        front_push, (shared * rear_free - rear_give * front_free) * inverse, front_grip
    )
    rear_push, rear_force = within_grip(
        rear_push, (shared * front_free - front_give * rear_free) * inverse, rear_grip
    )
    front_push, rear_push = front_push * useful, rear_push * useful
    if can_spin:
        given = where(braking, 0.0, front_push + rear_push)
        spin = maximum(spin + (asked - given) * spin_up * step_s, 0.0)
        spin = where(speed < -CREEP_MPS, 0.0, spin)

    forwards = front_push * cosine - front_force * sine + rear_push
    front_left = front_push * sine + front_force * cosine
    turning = agility * (front * front_left - rear * rear_force)
    # The forces turn with the car, so on average they point half a step's turn further round.
    half_sine, half_cosine = sin_cos((0.5 * step_s) * yaw_rate)
    left = front_left + rear_force
    slowing = minimum(drag, 1 / step_s)
    gain = step_s * (forwards * half_cosine - left * half_sine - slowing * speed)
    return Motion(
        rolled(parameters, pedal, speed + gain, step_s),
        sideways + step_s * (forwards * half_sine + left * half_cosine - slowing * sideways),
        clamp(yaw_rate + step_s * turning, -MOST_TURN_RAD / step_s, MOST_TURN_RAD / step_s),
        wheel,
        set_yaw,
        forwards,
        spin,
    )


class Bicycle(Body):
    PARAMETERS: ClassVar[tuple[str, ...]] = _PARAMETERS
    STEP: ClassVar[Stage] = step_bicycle

    model: Literal["bicycle"] = "bicycle"
    front_axle_m: float = Field(ge=0.001, le=25)
    """The front axle's distance ahead of the centre of mass."""
    rear_axle_m: float = Field(ge=0.001, le=25)
    """The rear axle's distance behind it."""
    mass_height_m: float = Field(ge=0, le=5)
    """The height of the centre of mass."""
    friction: float = Field(ge=0.01, le=100)
    """The tyres give at most this × 9.81 m/s² in any direction."""
    front_stiffness_per_rad: float = Field(ge=0.1, le=200)
    """The front tyres' sideways force per radian of slip, as a share of their grip."""
    rear_stiffness_per_rad: float = Field(ge=0.1, le=200)
    """The same for the rear tyres."""
    lock_deg: float = Field(ge=0.1, le=80)
    """The wheels' angle at full steering."""
    steering_rate_degps: float = Field(ge=0.1, le=1e5)
    """How fast the wheels turn."""
    front_drive: float = Field(1.0, ge=0, le=1)
    """The front axle's share of the drive is proportional to this × its load."""
    rear_drive: float = Field(1.0, ge=0, le=1)
    """The same for the rear axle."""
    drag_kgpm: float = Field(0.0, ge=0, le=1e4)
    """Drag in newtons is this × speed squared."""
    drive_fade_per_mps: float = Field(0.0, ge=0, le=1e4)
    """The drive is divided by 1 + this × speed, as for an engine of limited power."""
    lock_fade_per_mps: float = Field(0.0, ge=0, le=1e4)
    """`lock_deg` is divided by 1 + this × speed."""
    wheel_stop_deg: float = Field(80.0, ge=0.1, le=80)
    """The wheels turn no further than this, whatever the steering asks."""
    slip_speed_mps: float = Field(0.0, ge=0, le=200)
    """Below this speed, tyres resist the speed of a slide and not its angle, as in many games."""
    drive_grip: float = Field(1.0, ge=0.01, le=1)
    """The share of their grip with which the driven tyres can push."""
    wheelspin: float = Field(0.0, ge=0, le=100)
    """Drive that the tyres cannot give spins the wheels up, this many times as fast as it would
    have the car. Spinning wheels hardly grip sideways."""

    @property
    def cornering_mps2(self) -> float:
        return self.friction * self.traction * GRAVITY

    def _lock_deg_at(self, speed_mps: float) -> float:
        return self.lock_deg / (1 + self.lock_fade_per_mps * speed_mps)

    @property
    def _stiffnesses(self) -> tuple[float, float]:
        """For each radian of slip at half the top speed."""
        share = 1 / max(2 * self.slip_speed_mps / self.top_speed_mps, 1)
        return share * self.front_stiffness_per_rad, share * self.rear_stiffness_per_rad

    @property
    def handling(self) -> Handling:
        wheelbase_m, grip = self.front_axle_m + self.rear_axle_m, self.cornering_mps2
        extra_slip = max(1 / self._stiffnesses[0] - 1 / self._stiffnesses[1], 0)
        return Handling(
            spin_radps=0.0,
            turn_radpm=RADIANS * self._lock_deg_at(self.top_speed_mps / 2) / wheelbase_m,
            understeer_s2pm2=extra_slip / (grip * wheelbase_m),
            grip_mps2=grip,
            steering_per_s=self.steering_rate_degps / self._lock_deg_at(self.top_speed_mps / 2),
            drag_per_s=0.0,
        )

    @property
    def response(self) -> Response:
        grip, handling = self.cornering_mps2, self.handling
        (front, rear), lock_deg = self._stiffnesses, self._lock_deg_at(self.top_speed_mps / 2)
        return Response(
            grip_mps2=grip,
            beat_s=self._beat_s(grip),
            slip_rad=1 / rear,
            slip_steering=1 / (front * RADIANS * lock_deg),
            spin_radps=0.0,
            turn_radpm=RADIANS * self.lock_deg / (self.front_axle_m + self.rear_axle_m),
            turn_fade_per_mps=self.lock_fade_per_mps,
            understeer_s2pm2=handling.understeer_s2pm2,
            drive_fade_per_mps=self.drive_fade_per_mps,
            drag_per_s=0.0,
            drag_per_m=self.drag_kgpm / self.mass_kg,
            brake_fade_per_mps=0.0,
            spinning_mps2=self._traction_mps2(grip) if self.wheelspin else 1e6,
        )

    def tightest_radpm(self, speed_mps: float) -> float:
        return min(self.cornering_mps2 / speed_mps**2, self.curvature_radpm(speed_mps))

    def push_mps2(self, speed_mps: float, sideways_mps2: float, *, braking: bool) -> float:
        spare = math.sqrt(max(self.cornering_mps2**2 - sideways_mps2**2, 0.0))
        if braking:
            return min(self.brake_mps2, spare) + self.rolling_mps2
        return min(self.thrust_mps2(speed_mps), self._traction_mps2(spare)) - self.rolling_mps2

    def thrust_mps2(self, speed_mps: float) -> float:
        return self.drive_mps2 / (1 + self.drive_fade_per_mps * speed_mps)

    def _traction_mps2(self, spare_mps2: float) -> float:
        """The driven axles bear a share of the weight, from which a push p takes shift × p.

        So p ≤ spare × (driven − shift × p), which is p ≤ spare × driven / (1 + spare × shift).
        """
        spare = spare_mps2 * self.drive_grip
        most, wheelbase_m = (
            max(self.front_drive, self.rear_drive),
            self.front_axle_m + self.rear_axle_m,
        )
        front, rear = self.front_drive / (most or 1), self.rear_drive / (most or 1)
        driven = (front * self.rear_axle_m + rear * self.front_axle_m) / wheelbase_m
        shift = (front - rear) * self.mass_height_m / (GRAVITY * wheelbase_m)
        return min(spare, spare * driven / max(1 + spare * shift, 1e-9))

    @property
    def steady_grip_share(self) -> float:
        demand = _STEADY_SLIP_RAD * self._stiffnesses[1]
        return float(demand / (1 + demand**4) ** 0.25)

    def steady_push_mps2(self, speed_mps: float, sideways_mps2: float, *, braking: bool) -> float:
        """A push p takes the share k p of its load from one axle, which must still hold the bend.

        So p² + (sideways / (1 − k p))² ≤ grip², which is nearly a quadratic in p.
        """
        lever_m = self.front_axle_m if braking else self.rear_axle_m
        extra = _TRANSFER_SPARE * sideways_mps2 * self.mass_height_m / (GRAVITY * lever_m)
        left = max(self.cornering_mps2**2 * (1 + extra * extra) - sideways_mps2**2, 0.0)
        most = max(math.sqrt(left) - extra * sideways_mps2, 0.0) / (1 + extra * extra)
        most += self.rolling_mps2 if braking else -self.rolling_mps2
        return min(most, self.push_mps2(speed_mps, sideways_mps2, braking=braking))

    def curvature_radpm(self, speed_mps: float) -> float:
        wheel_deg = min(self._lock_deg_at(speed_mps), self.wheel_stop_deg)
        return math.tan(RADIANS * wheel_deg) / (self.front_axle_m + self.rear_axle_m)
