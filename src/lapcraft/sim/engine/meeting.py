"""Where the solid cars of one race touch, and what that does to them.

It goes in rounds, since parting two cars may push one into a third, or a wall may push it back.
Cars that `PUSHING_ROUNDS` have not parted are wedged, and go back to where they were before the
step. They were clear of each other there, so no step ends with more than `SLACK` of overlap.
"""

from lapcraft.compiler.jit import inlined, routine
from lapcraft.compiler.lanes import Array, Record, bits, fma, load, lowest, store
from lapcraft.sim.engine.bodies import ABSENT_M
from lapcraft.sim.engine.impact import SKIN, Side, Vector, rebound
from lapcraft.sim.engine.overlap import Shape, first_touch, shape_of
from lapcraft.sim.engine.setup import Rebound

PUSHING_ROUNDS = 32
CRUSH_ROUNDS = 2
"""Cars that still touch after this many are in a crush."""
OVER_RELAXATION = 1.5
"""Of the overlap, in a crush. A queue then spreads out in far fewer rounds."""
SLACK = 0.01
"""The overlap that is not worth another round, as a share of the narrower car's width."""

PUSHED, WEDGED = 1, 2
"""Values of a body's `touched`."""


@inlined
def _side(bodies: Record, at: int, arm_m: Vector, spin: float) -> Side:
    return Side(
        (bodies.velocity_x_mps[at] + 0.0, bodies.velocity_y_mps[at] + 0.0),
        bodies.yaw_rate_radps[at] + 0.0,
        (spin * arm_m[0], spin * arm_m[1]),
        1.0 / bodies.mass_kg[at],
        1.0 / bodies.inertia_kgm2[at],
    )


@inlined
def _push(bodies: Record, at: int, side: Side, normal: Vector, push_m: float) -> None:
    bodies.velocity_x_mps[at], bodies.velocity_y_mps[at] = side.velocity_mps
    bodies.yaw_rate_radps[at], bodies.touched[at] = side.yaw_rate_radps, PUSHED
    bodies.x_m[at] += push_m * normal[0]
    bodies.y_m[at] += push_m * normal[1]
    bodies.travel_x_m[at] += push_m * normal[0]
    bodies.travel_y_m[at] += push_m * normal[1]


@inlined
def _wedge(bodies: Record, at: int) -> bool:
    """Returns whether it has any move to undo."""
    moved: bool = (
        bodies.travel_x_m[at] != 0
        or bodies.travel_y_m[at] != 0
        or bodies.cosine[at] != bodies.old_cosine[at]
        or bodies.sine[at] != bodies.old_sine[at]
    )
    if moved:
        bodies.touched[at] = WEDGED
    return moved


@inlined
def _before_the_step(bodies: Record, at: int) -> Shape:
    x, y = bodies.x_m[at] - bodies.travel_x_m[at], bodies.y_m[at] - bodies.travel_y_m[at]
    now = shape_of(bodies, at, x, y)
    heading = bodies.old_cosine[at] + 0.0, bodies.old_sine[at] + 0.0
    return Shape(now.centre_m, heading, now.half_m, now.round)


@inlined
def _reaches(bodies: Record, at: int, level: int) -> bool:
    """A car that is passing from one level of the road to the next is on both."""
    reaches: bool = level in (bodies.level_behind[at], bodies.level[at], bodies.level_ahead[at])
    return reaches


@routine
def _meet_pair(ones: Record, a: int, others: Record, b: int, how: Rebound, round_: int) -> bool:
    if not (_reaches(ones, a, others.level[b]) or _reaches(others, b, ones.level[a])):
        return False
    box = shape_of(ones, a, ones.x_m[a], ones.y_m[a])
    other_box = shape_of(others, b, others.x_m[b], others.y_m[b])
    moved_m = (
        ones.travel_x_m[a] - others.travel_x_m[b] + 0.0,
        ones.travel_y_m[a] - others.travel_y_m[b] + 0.0,
    )
    touch = first_touch(box, other_box, moved_m)
    slack_m = 2 * SLACK * min(box.half_m[1], other_box.half_m[1])
    if touch.depth_m < (slack_m if round_ else 0.0):
        return False
    if round_ >= PUSHING_ROUNDS or ones.level[a] != others.level[b]:
        before = first_touch(_before_the_step(ones, a), _before_the_step(others, b), (0.0, 0.0))
        if before.depth_m > 2 * slack_m:  # One was put down on the other, or is passing over it.
            return False
    if round_ >= PUSHING_ROUNDS:
        return _wedge(ones, a) | _wedge(others, b)
    one, other = rebound(
        _side(ones, a, touch.arm_m, how.spin),
        _side(others, b, touch.other_arm_m, how.spin),
        touch.normal,
        how.restitution,
        how.friction,
    )
    # The lighter gives more way, so their common centre of mass stays where it is. In a crush that
    # would only pass a light car back and forth, so there they share, and make room to spare.
    apart_m, share = touch.depth_m + 2 * SKIN * box.half_m[1], one.give / (one.give + other.give)
    if round_ >= CRUSH_ROUNDS:
        apart_m, share = OVER_RELAXATION * apart_m, 0.5
    _push(ones, a, one, touch.normal, apart_m * share)
    _push(others, b, other, touch.normal, apart_m * (share - 1))
    return True


@routine
def meet(chunks: Array, how: Rebound, round_: int) -> bool:
    """One round, among the pairs of which a car has moved since the last. Returns if any met."""
    met = False
    for chunk in range(len(chunks)):
        ones = chunks[chunk]
        left = bits((load(ones.moved) > 0) & (load(ones.x_m) < 0.5 * ABSENT_M))
        while left:
            a = lowest(left)
            left &= left - 1
            # A pair of which both have moved is met once, from its first.
            for number in range(0 if round_ else chunk, len(chunks)):
                others = chunks[number]
                dx, dy = load(others.x_m) - ones.x_m[a], load(others.y_m) - ones.y_m[a]
                reach = load(others.sweep_m) + ones.sweep_m[a]
                near = bits(fma(dx, dx, dy * dy) < reach * reach)
                if number <= chunk:
                    near &= bits(load(others.moved) == 0) | (left if number == chunk else 0)
                while near:
                    met |= _meet_pair(ones, a, others, lowest(near), how, round_)
                    near &= near - 1
    for chunk in range(len(chunks)):
        store(0, chunks[chunk].moved)
    return met
