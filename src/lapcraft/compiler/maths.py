"""Functions on lanes, as polynomials and integer arithmetic: a library call would be scalar."""

import math

from lapcraft.compiler.jit import inlined
from lapcraft.compiler.lanes import (
    Lanes,
    clamp,
    fma,
    maximum,
    minimum,
    rounded,
    sqrt,
    to_float,
    to_int,
    where,
)

QUARTER_TURN = 2**30
"""A right angle as a `bearing`."""


@inlined
def sin_cos(angle: Lanes) -> tuple[Lanes, Lanes]:
    """Sine and cosine, within 2e-7 for angles of a few turns."""
    quarters = rounded(angle * (2 / math.pi))
    # π/2 in two parts, the first of which is exact in float32 for many multiples.
    x = fma(quarters, 1.5703125 - math.pi / 2, fma(quarters, -1.5703125, angle))
    u = x * x
    sine = fma(x * u, fma(u, fma(u, fma(u, 1 / 362880, -1 / 5040), 1 / 120), -1 / 6), x)
    cosine = fma(u, fma(u, fma(u, fma(u, 1 / 40320, -1 / 720), 1 / 24), -1 / 2), 1.0)
    quadrant = to_int(quarters)
    swapped = (quadrant & 1) == 1
    sine, cosine = where(swapped, cosine, sine), where(swapped, -sine, cosine)
    opposite = (quadrant & 2) == 2
    return where(opposite, -sine, sine), where(opposite, -cosine, cosine)


@inlined
def tanh(x: Lanes) -> Lanes:
    """Within 5e-7: a minimax rational fit on −8..8."""
    x = clamp(x, -8.0, 8.0)
    u = x * x
    above = fma(u, fma(u, fma(u, 1.142054277e-05, 0.002950262986), 0.1292495887), 1.0)
    beneath = fma(u, fma(u, 2.456781859e-07, 0.0002385632764), 0.02381243286)
    return x * above / fma(u, fma(u, beneath, 0.4625818826), 1.0)


@inlined
def decay(x: Lanes) -> Lanes:
    """e^−x for x ≥ 0, within 6e-5: one over a series for e^(x/4), to the fourth power."""
    x = minimum(x, 80.0) * 0.25
    series = fma(x, fma(x, fma(x, fma(x, fma(x, 1 / 120, 1 / 24), 1 / 6), 1 / 2), 1.0), 1.0)
    return 1.0 / ((series * series) * (series * series))


@inlined
def angle_of(x: Lanes, y: Lanes) -> Lanes:
    """atan2(y, x), within 2e-6. Halving the angle twice brings it where the series is quick."""
    t = minimum(abs(x), abs(y)) / maximum(maximum(abs(x), abs(y)), 1e-30)
    t = t / (1.0 + sqrt(fma(t, t, 1.0)))
    t = t / (1.0 + sqrt(fma(t, t, 1.0)))
    u = t * t
    angle = 4.0 * t * fma(u, fma(u, fma(u, -1 / 7, 1 / 5), -1 / 3), 1.0)
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = where(x < 0.0, math.pi - angle, angle)
    return where(y < 0.0, -angle, angle)


@inlined
def bearing(x: Lanes, y: Lanes) -> Lanes:
    """A stand-in for the angle of (x, y), which is much quicker.

    It rises with the angle, and wraps round as an int32 does, so the difference of two bearings
    is the shorter way round. Opposite directions are exactly half the range apart.
    """
    turned = to_int(y * QUARTER_TURN / (abs(x) + abs(y)))
    return where(x < 0.0, -2 * QUARTER_TURN - turned, turned)


@inlined
def scramble(x: Lanes) -> Lanes:
    """Mix 32 bits so that each depends on all (MurmurHash3's finaliser)."""
    x = (x ^ (x >> 16)) * 0x85EBCA6B
    x = (x ^ (x >> 13)) * 0xC2B2AE35
    return x ^ (x >> 16)


@inlined
def bell_noise(counter: Lanes) -> Lanes:
    """Near-Gaussian noise of mean 0 and deviation 1, a pure function of `counter`.

    It is the sum of a hash's four bytes, so it never passes 3.5 deviations.
    """
    x = scramble(counter)
    total = (x & 255) + ((x >> 8) & 255) + ((x >> 16) & 255) + (x >> 24)
    return to_float(total - 510) * (1 / math.sqrt((256**2 - 1) / 3))
