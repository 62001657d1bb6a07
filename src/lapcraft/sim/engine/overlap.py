"""Where a box first meets another box, or a circle, on its way."""

import math
from typing import NamedTuple

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import Record
from lapcraft.sim.engine.impact import FLAT, Vector

STRIDE = 0.05
"""The way is tried at intervals of this share of the box's width. A corner that is clipped by
less may be missed, but nothing is passed through."""
MOST_STRIDES = 4096


class Shape(NamedTuple):
    centre_m: Vector
    heading: Vector
    """A unit vector."""
    half_m: Vector
    round: bool


class Touch(NamedTuple):
    depth_m: float
    """Negative if there is none."""
    normal: Vector
    """The way out for the box."""
    arm_m: Vector
    """From the box's centre to the point."""
    other_arm_m: Vector


@inlined
def shape_of(bodies: Record, place: int, x: float, y: float) -> Shape:
    heading = bodies.cosine[place] + 0.0, bodies.sine[place] + 0.0
    half_m = bodies.half_length_m[place] + 0.0, bodies.half_width_m[place] + 0.0
    return Shape((x + 0.0, y + 0.0), heading, half_m, bodies.round[place] != 0)


@inlined
def into_frame(heading: Vector, vector: Vector) -> Vector:
    x, y = vector
    return x * heading[0] + y * heading[1], y * heading[0] - x * heading[1]


@inlined
def out_of_frame(heading: Vector, vector: Vector) -> Vector:
    return into_frame((heading[0], -heading[1]), vector)


@inlined
def _within(half_m: Vector, x: float, y: float) -> Vector:
    return min(max(x, -half_m[0]), half_m[0]), min(max(y, -half_m[1]), half_m[1])


@routine
def _through_face(box: Shape, other: Shape, offset_m: Vector) -> tuple[float, Vector, Vector]:
    """How far `other`, at an offset, is through the box's nearest face; which; and where.

    The normal points out of that face, and the point is measured from the box's centre.
    """
    x, y = into_frame(box.heading, offset_m)
    if other.round:
        point = _within(box.half_m, x, y)
        gap_m = math.hypot(x - point[0], y - point[1])
        if gap_m > 0:
            normal = out_of_frame(box.heading, ((x - point[0]) / gap_m, (y - point[1]) / gap_m))
            return other.half_m[0] - gap_m, normal, out_of_frame(box.heading, point)
    turn = into_frame(box.heading, other.heading)
    cosine, sine = abs(turn[0]), abs(turn[1])
    along = box.half_m[0] + other.half_m[0] * cosine + other.half_m[1] * sine - abs(x)
    across = box.half_m[1] + other.half_m[0] * sine + other.half_m[1] * cosine - abs(y)
    normal = (math.copysign(1.0, x), 0.0) if along < across else (0.0, math.copysign(1.0, y))
    facing = into_frame(turn, normal)
    deepest = out_of_frame(
        turn,
        (
            other.half_m[0] * facing[0] / max(abs(facing[0]), FLAT),
            other.half_m[1] * facing[1] / max(abs(facing[1]), FLAT),
        ),
    )
    point = _within(box.half_m, x - deepest[0], y - deepest[1])
    return min(along, across), out_of_frame(box.heading, normal), out_of_frame(box.heading, point)


@routine
def first_touch(box: Shape, other: Shape, moved_m: Vector) -> Touch:
    """The box has just moved this far, relative to the other. The depth is for where it is now."""
    strides = min(1 + int(math.hypot(*moved_m) / (2 * STRIDE * box.half_m[1])), MOST_STRIDES)
    for stride in range(strides):
        back = (strides - 1 - stride) / strides
        x = other.centre_m[0] - box.centre_m[0] + back * moved_m[0]
        y = other.centre_m[1] - box.centre_m[1] + back * moved_m[1]
        depth_m, out, arm_m = _through_face(box, other, (x, y))
        normal = -out[0], -out[1]
        if depth_m >= 0 and not other.round:
            theirs = _through_face(other, box, (-x, -y))
            if theirs[0] < depth_m:
                depth_m, normal, arm_m = theirs[0], theirs[1], (theirs[2][0] + x, theirs[2][1] + y)
        if depth_m >= 0:
            depth_m -= back * (moved_m[0] * normal[0] + moved_m[1] * normal[1])
            if depth_m >= 0:  # Otherwise it was already on its way out.
                return Touch(depth_m, normal, arm_m, (arm_m[0] - x, arm_m[1] - y))
    return Touch(-1.0, (0.0, 0.0), (0.0, 0.0), (0.0, 0.0))
