"""The impulse between two rigid bodies that meet at a point. It never adds energy."""

from typing import NamedTuple

from lapcraft.compiler.jit import inlined, routine

Vector = tuple[float, float]

SKIN = 0.002
"""The gap that a push leaves, as a share of the car's width."""
FLAT = 0.02
"""Within this angle of lying flat on another, a side touches between its corners."""


class Side(NamedTuple):
    """One of the two bodies. One that nothing can move has no `give` and no `turn_give`."""

    velocity_mps: Vector
    yaw_rate_radps: float
    arm_m: Vector
    """From its centre to the point."""
    give: float
    """One over its mass."""
    turn_give: float
    """One over its inertia."""


@inlined
def cross(a: Vector, b: Vector) -> float:
    return a[0] * b[1] - a[1] * b[0]


@inlined
def _speed_along(side: Side, way: Vector) -> float:
    moving = side.velocity_mps[0] * way[0] + side.velocity_mps[1] * way[1]
    return moving + side.yaw_rate_radps * cross(side.arm_m, way)


@inlined
def _give_along(side: Side, way: Vector) -> float:
    return side.give + side.turn_give * cross(side.arm_m, way) * cross(side.arm_m, way)


@inlined
def _struck(side: Side, way: Vector, impulse: float) -> Side:
    x, y = side.velocity_mps
    return Side(
        (x + side.give * impulse * way[0], y + side.give * impulse * way[1]),
        side.yaw_rate_radps + side.turn_give * impulse * cross(side.arm_m, way),
        side.arm_m,
        side.give,
        side.turn_give,
    )


@routine
def rebound(
    one: Side, other: Side, normal: Vector, restitution: float, friction: float
) -> tuple[Side, Side]:
    """Both bodies just afterwards. `normal` points from the other to the one.

    The first impulse reverses a share of the closing speed. The second, worked out from what the
    first has left, at most stops the sliding. Each is equal and opposite, and loses energy.
    """
    closing = max(_speed_along(other, normal) - _speed_along(one, normal), 0.0)
    push = (1 + restitution) * closing / (_give_along(one, normal) + _give_along(other, normal))
    one, other = _struck(one, normal, push), _struck(other, normal, -push)
    tangent = -normal[1], normal[0]
    sliding = _speed_along(other, tangent) - _speed_along(one, tangent)
    rub = sliding / (_give_along(one, tangent) + _give_along(other, tangent))
    rub = min(max(rub, -friction * push), friction * push)
    return _struck(one, tangent, rub), _struck(other, tangent, -rub)
