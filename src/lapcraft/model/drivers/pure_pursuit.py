"""The `pure-pursuit` driver: steer along the arc to a point on the ideal line, a little way ahead.

Coulter, "Implementation of the Pure Pursuit Path Tracking Algorithm", 1992. That is geometry, for
wheels that do not slide. Near the limit of grip they do, so here the arc sets off the way that the
car is moving, and steering is added for the yaw rate that the car lacks. It reads no rays.
"""

import contextlib
import logging
from collections.abc import Mapping
from functools import lru_cache
from typing import ClassVar, Literal

from pydantic import Field

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import Lanes, clamp, every, load, maximum, minimum, sqrt
from lapcraft.compiler.stages import Stage
from lapcraft.io.errors import InputError
from lapcraft.model.cars.bicycle import Bicycle
from lapcraft.model.cars.body import LENGTH, TOP_SPEED, TRACTION, Body
from lapcraft.model.drivers.car_table import beat
from lapcraft.model.drivers.following import Follower, move_along, pursue
from lapcraft.model.drivers.handling import PEDAL_BEATS, full_lock, grip_of, own_value, press
from lapcraft.model.drivers.kind import DecisionInputs
from lapcraft.model.drivers.tunables import SPEED_GENES, SPEED_KNOBS, Knob, UsualGene
from lapcraft.model.drivers.waypoint_path import bend_speed_squared
from lapcraft.model.tracks.track import Floats, Track

SPEED, CORNERING, LOOK_AHEAD, DAMPING, SLIP = range(5)
"""Its rows of parameters."""
JOINED, ALONG = range(2)
"""Its rows of memory."""
NEAREST_LENGTHS = 0.85
"""How far ahead it aims when at rest."""

_log = logging.getLogger("lapcraft")


@inlined
def _planned_speed(given: DecisionInputs, along_m: Lanes) -> Lanes:
    share = own_value(given, CORNERING) * load(given.parameters, TRACTION)
    cruise = own_value(given, SPEED) * load(given.parameters, TOP_SPEED)
    return minimum(sqrt(share * bend_speed_squared(given.table, along_m)), cruise)


@Stage
def decide_pure_pursuit(given: DecisionInputs) -> tuple[Lanes, Lanes]:
    cars, length, grip = given.cars, load(given.parameters, LENGTH), grip_of(given)
    speed, yaw_rate = load(cars.speed_mps), load(cars.yaw_rate_radps)
    rolling, beat_m = maximum(speed, length / beat(given)), maximum(speed, 0.0) * beat(given)
    along_m = move_along(given, JOINED, ALONG).along_m

    aim_m = along_m + NEAREST_LENGTHS * length + own_value(given, LOOK_AHEAD) * beat_m
    slip = own_value(given, SLIP) * load(cars.sideways_mps) / rolling
    needed, _ = pursue(given, aim_m, every(0.0), slip)
    lock = full_lock(given, speed)
    tightest = minimum(lock, grip / (rolling * rolling))
    curvature = clamp(needed, -tightest, tightest)
    lacking = (curvature * speed - yaw_rate) / rolling
    steering = (curvature + own_value(given, DAMPING) * lacking) / lock

    # Off the line, as on the grid, the arc back to it may be tighter than the line is.
    wanted = _planned_speed(given, along_m + PEDAL_BEATS * beat_m)
    wanted = minimum(wanted, sqrt(grip / clamp(abs(needed), 1e-9, lock)))
    return steering, press(given, wanted, speed, maximum(abs(yaw_rate), abs(curvature * speed)))


class PurePursuit(Follower):
    PARAMETERS: ClassVar[tuple[str, ...]] = ("speed", "cornering", "look_ahead", "damping", "slip")
    DECIDE: ClassVar[Stage] = decide_pure_pursuit
    GENES: ClassVar[tuple[UsualGene, ...]] = (
        *SPEED_GENES,
        UsualGene("look_ahead", 0, 1),
        UsualGene("damping", 0, 6),
        UsualGene("slip", 0, 1),
    )
    KNOBS: ClassVar[tuple[Knob, ...]] = (
        *SPEED_KNOBS,
        Knob("driver.look_ahead", "Look-ahead", 0, 1.5, 0.01, "How far along its line it aims"),
        Knob("driver.damping", "Damping", 0, 6, 0.1, "How hard it corrects the car's turning"),
        Knob("driver.slip", "Slip", 0, 1, 0.05, "How much it allows for sliding"),
    )
    MEMORY: ClassVar[int] = ALONG + 1
    LINE: ClassVar[str] = "the racing line, kept well clear of the walls"

    kind: Literal["pure-pursuit"] = "pure-pursuit"
    speed: float = Field(0.6, ge=0.01, le=1)
    """The share of the car's top speed that it never exceeds."""
    cornering: float = Field(0.5, ge=0.05, le=1)
    """The share of the car's grip that it uses in bends, and in braking for them."""
    look_ahead: float = Field(0.3, ge=0, le=3)
    """It aims this many seconds ahead in a full-size car, and less in a small one."""
    damping: float = Field(1.5, ge=0, le=10)
    """Steering is added for this many times the yaw rate that the car lacks."""
    slip: float = Field(0.5, ge=0, le=1)
    """The arc sets off along the car's nose at 0, and along its motion at 1."""
    margin: float = Field(0.4, ge=0, le=2)
    """The gap between the car and the walls, in car widths. It cannot be a gene."""

    def shape(self, car: Body, rows: Mapping[str, slice]) -> list[int]:
        return []

    def line_on(self, track: Track, car: Body) -> Floats:
        return _ideal_line(track, car, self.margin)


@lru_cache(maxsize=4)
def _ideal_line(track: Track, car: Body, margin: float) -> Floats:
    """That of a car wider by the margin; or by less if there is no room; or else the route."""
    from lapcraft.model.ideal.line import racing_line

    if isinstance(car, Bicycle):
        for share in (1.0, 0.5, 0.0):
            wider = car.model_copy(update={"width_m": car.width_m * (1 + 2 * share * margin)})
            with contextlib.suppress(InputError):
                return racing_line(track, wider).points
    _log.info('The car "%s" has no ideal line here, so pure pursuit follows the route.', car.name)
    return track.route.points
