"""The page's car: the engine's own motion, rebounds, gates and waypoints, as a JavaScript class.

`view/web/js/racer.js` describes the class, and calls its methods in the order of the engine's step.
"""

from typing import Any, NamedTuple

import numpy as np

from lapcraft.compiler.lanes import Array, Record, load, store
from lapcraft.compiler.printers.javascript import JavaScript
from lapcraft.compiler.translate.functions import translate
from lapcraft.compiler.translate.program import Known, Local, Member, Storage
from lapcraft.compiler.translate.values import Fields, RecordField, Records, lifted
from lapcraft.exports.stand_ins import stand_ins
from lapcraft.model.cars.body import INERTIA, LENGTH, MASS, WIDTH
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.sensors.waypoint_bearing import waypoint_bearing
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.bounce import bounce, strike
from lapcraft.sim.engine.controls import three_way
from lapcraft.sim.engine.course import Course
from lapcraft.sim.engine.impact import SKIN, Side, Vector, rebound
from lapcraft.sim.engine.move import move
from lapcraft.sim.engine.overlap import Shape, first_touch, into_frame, out_of_frame
from lapcraft.sim.engine.progress import between_gates, find_gates
from lapcraft.sim.engine.sense import locate
from lapcraft.sim.engine.setup import Rebound, Setup
from lapcraft.sim.engine.state import CARS
from lapcraft.sim.engine.waypoints import aim_at, pass_waypoints

_WALL = np.dtype([(end, "f4") for end in ("x0", "y0", "x1", "y1")])
_YES, _ZERO = Known(True), Known(0)


class _PublicFields(Fields):
    def __getattr__(self, name: str) -> RecordField:
        return RecordField(Member(name, super().__getattr__(name).member.type, public=True))


class _Region(NamedTuple):
    """The page finds the near walls itself, so there is one region, with room for any push."""

    first: Any
    near_count: Any


class _Scratch(NamedTuple):
    region: Any = (_ZERO,)
    number: Any = (Known(1e30),)
    square: Any = Storage("ways_out", 5)


def drive(setup: Setup, cars: Record, parameters: Array, steering: Any, pedal: Any) -> None:
    """One physics step."""
    if setup.three_way:
        steering, pedal = three_way(parameters, steering), three_way(parameters, pedal)
    move(setup, cars, parameters, (steering, pedal), True)  # type: ignore[arg-type]


def _body(cars: Record, parameters: Array) -> Shape:
    half_m = 0.5 * parameters[LENGTH], 0.5 * parameters[WIDTH]
    return Shape((cars.x_m[0], cars.y_m[0]), (cars.cosine[0], cars.sine[0]), half_m, False)


def meet_obstacle(
    setup: Setup, cars: Record, parameters: Array, other: Shape, moved_m: Vector
) -> bool:
    """Rebound from an obstacle that has moved this far in the step, if the car touched it."""
    body = _body(cars, parameters)
    dx, dy = cars.x_m[0] - cars.old_x_m[0], cars.y_m[0] - cars.old_y_m[0]
    touch = first_touch(body, other, (dx - moved_m[0], dy - moved_m[1]))
    if touch.depth_m < 0:
        return False
    normal, point = into_frame(body.heading, touch.normal), into_frame(body.heading, touch.arm_m)
    surface = into_frame(body.heading, (moved_m[0] / setup.step_s, moved_m[1] / setup.step_s))
    strike(cars, parameters, 0, normal, point, surface, setup.limits.rebound)
    apart_m = touch.depth_m + 2 * SKIN * body.half_m[1]
    cars.x_m[0] += apart_m * touch.normal[0]
    cars.y_m[0] += apart_m * touch.normal[1]
    return True


def _side(parameters: Array, how: Rebound, heading: Vector, motion: Any, arm_m: Vector) -> Side:
    velocity_mps = out_of_frame(heading, (motion[0], motion[1]))
    lever_m = how.spin * arm_m[0], how.spin * arm_m[1]
    return Side(velocity_mps, motion[2], lever_m, 1 / parameters[MASS], 1 / parameters[INERTIA])


def meet_car(
    cars: Record, parameters: Array, how: Rebound, pose: Any, motion: Any, closed_m: Vector
) -> Any:
    """Rebound from a car like this one. Returns the push that this one is owed, which is zero if
    they did not touch, and the other's new motion.
    """
    body = _body(cars, parameters)
    other = Shape((pose[0], pose[1]), (pose[2], pose[3]), body.half_m, False)
    touch = first_touch(body, other, closed_m)
    if touch.depth_m < 0:
        return 0.0, 0.0, motion[0], motion[1], motion[2]
    own_motion = cars.speed_mps[0], cars.sideways_mps[0], cars.yaw_rate_radps[0]
    own, theirs = rebound(
        _side(parameters, how, body.heading, own_motion, touch.arm_m),
        _side(parameters, how, other.heading, motion, touch.other_arm_m),
        touch.normal,
        how.restitution,
        how.friction,
    )
    cars.speed_mps[0], cars.sideways_mps[0] = into_frame(body.heading, own.velocity_mps)
    store(own.yaw_rate_radps, cars.yaw_rate_radps)
    push_m = 0.5 * touch.depth_m + SKIN * body.half_m[1]
    ahead, aside = into_frame(other.heading, theirs.velocity_mps)
    return push_m * touch.normal[0], push_m * touch.normal[1], ahead, aside, theirs.yaw_rate_radps


def follow_route(gates: Array, closed: bool, cars: Record, placed: Any) -> Any:
    """Find the gates on either side of the car, and return how far it is from one to the next."""
    losing = load(cars.lap_m) < load(cars.furthest_m)
    find_gates(gates, closed, cars, between_gates(cars)[1] | losing | placed)
    return between_gates(cars)[0]


def follow_waypoints(waypoints: Array, closed: bool, radius_m: float, cars: Record) -> Any:
    """Go on to the next waypoint if the car has reached one, and return its bearing."""
    pass_waypoints(waypoints, closed, radius_m, cars, True)  # type: ignore[arg-type]
    locate(cars, None, False, 0)  # type: ignore[arg-type]
    return waypoint_bearing(cars)


def car_module(driver: Driver, track: Track, course: Course) -> str:
    """Places are measured from the course's origin."""
    setup, block = stand_ins(driver, track)
    cars, numbers, limits = _PublicFields(CARS), block.parameters, setup.limits
    how, radius_m, closed = limits.rebound, limits.waypoint_radius_m, Known(course.closed)
    gates, waypoints = Records("gates", course.gates), lifted(course.waypoints, "waypoints")
    walls = Records("walls", np.zeros(0, _WALL))
    walls.columns = {end: Storage(f"near_{end}", public=True) for end in walls.columns}
    regions = (_Region(_ZERO, Local("near_count", "int")),)
    shape = Shape(_given(2), _given(2), _given(2), Local("round", "bool"))  # type: ignore[arg-type]
    program = translate(
        {
            drive: (setup, cars, numbers, *_given(2)),
            bounce: (walls, regions, cars, numbers, _Scratch(), how, _YES),  # type: ignore[dict-item]
            meet_obstacle: (setup, cars, numbers, shape, _given(2)),
            meet_car: (cars, numbers, how, _given(4), _given(3), _given(2)),
            follow_route: (gates, closed, cars, Local("placed", "bool")),
            aim_at: (waypoints, Local("number", "int"), radius_m, cars, _ZERO),
            follow_waypoints: (waypoints, closed, radius_m, cars),
        }
    )
    return JavaScript(program).file("Car", ["A car, translated from Lapcraft's engine."])


def _given(count: int) -> Any:
    return (Local("given", "float"),) * count
