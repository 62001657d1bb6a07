"""What makes an outline a racing circuit. Each feature proposes a changed belt.

A proposal may be unsound, and is then thrown away. The last straight is the main one, and only
`braking_chicane` breaks it.
"""

import cmath
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from lapcraft.model.tracks.generator.belt import Belt, Pulley, on_pulley, pulley_at
from lapcraft.model.tracks.generator.style import Style

Feature: TypeAlias = Callable[[Belt, Style], Belt | None]

_LARGEST_M = 6000.0
"""A longer circuit has more features, not larger ones."""


class Bend(NamedTuple):
    radius_m: float
    """Positive for a left turn."""
    turn_rad: float = 0.0
    """The last bend of a detour turns by whatever it takes to rejoin the circuit."""
    then_m: float = 1.0
    """The straight that follows."""


def loop(belt: Belt, style: Style) -> Belt | None:
    """Off a straight, usually into the infield, to a turn and back alongside."""
    side = belt.inward if style.chance(0.85) else -belt.inward
    out_rad = style.angle(60, 150)
    entry = Bend(side * style.size(22, 80), out_rad)
    return _detour(belt, style, _out_and_back(style, entry, style.between(0.05, 0.13)), 120)


def fold(belt: Belt, style: Style) -> Belt | None:
    """A corner carried on until the road runs back beside the straight that led to it."""
    index = 0 if style.chance(0.4) else int(style.random.integers(len(belt.pulleys) - 1))
    straight_m = float(belt.straights_m[index - 1])
    if straight_m < 300:
        return None
    side = math.copysign(1, belt.radii_m[index])
    radius_m = style.slow_radius() if style.chance(0.4) else style.size(35, 90)
    entry = Bend(side * radius_m, style.angle(140, 165 if radius_m < 35 else 182))
    reach = style.between(0.35, 0.8) * straight_m / min(style.length_m, _LARGEST_M)
    heading_rad = float(belt.headings_rad[index - 1])
    place = on_pulley(belt.pulleys[index], heading_rad)
    pulleys = _pulleys(place, heading_rad, _out_and_back(style, entry, reach))
    return Belt([*belt.pulleys[:index], *pulleys, *belt.pulleys[index + 1 :]])


def _out_and_back(style: Style, entry: Bend, reach: float) -> list[Bend]:
    """After the entry, a straight of this share of a lap, then half a turn the other way."""
    side, reach_m = -math.copysign(1, entry.radius_m), reach * min(style.length_m, _LARGEST_M)
    bends = [entry._replace(then_m=reach_m)]
    if style.chance(style.by_difficulty(0.15, 0.45)):
        bends += [Bend(side * style.slow_radius(), style.angle(145, 170))]
    elif style.chance(0.6):
        bends += [Bend(side * style.size(35, 95), style.angle(150, 195))]
    else:
        bends += [
            Bend(side * style.size(22, 70), style.angle(70, 110), style.size(30, 160)),
            Bend(side * style.size(22, 70), style.angle(70, 100)),
        ]
    if style.chance(0.7):
        bends[-1] = bends[-1]._replace(then_m=reach_m * style.between(0.5, 1.1))
        bends += [Bend(-side * style.size(28, 130))]
    return bends


def dogleg(belt: Belt, style: Style) -> Belt | None:
    """A corner one way and, after a short straight, a corner back."""
    side, turn_rad = style.side(), style.angle(40, 100)
    bends = [
        Bend(side * style.radius(turn_rad), turn_rad, style.size(25, 170)),
        Bend(-side * style.radius(turn_rad)),
    ]
    return _detour(belt, style, bends, 220)


def sweeper(belt: Belt, style: Style) -> Belt | None:
    """A straight bowed into one long, fast curve."""
    index = _straight(belt, style, 200)
    if index is None:
        return None
    straight_m, heading_rad = float(belt.straights_m[index]), float(belt.headings_rad[index])
    side, half_rad = style.side(), style.angle(8, 32)
    radius_m = min(straight_m / 2 / math.sin(half_rad) * style.between(0.35, 0.9), 900)
    rise_m = straight_m / 2 * math.tan(half_rad) - radius_m * (1 / math.cos(half_rad) - 1)
    apex = complex(straight_m * style.between(0.45, 0.55), -side * rise_m)
    place = on_pulley(belt.pulleys[index], heading_rad) + apex * cmath.rect(1, heading_rad)
    return belt.inserted(index, [pulley_at(place, heading_rad, side * radius_m)])


def esses(belt: Belt, style: Style) -> Belt | None:
    """Three to five linked bends, left and right in turn."""
    side, radius_m, swing_rad = style.side(), style.size(35, 120), style.angle(22, 48)
    bends, off_rad = [], 0.0
    for _ in range(int(style.random.integers(3, 6))):
        next_rad = swing_rad * style.between(0.7, 1.3)
        size_m = max(radius_m * style.size(0.7, 1.4), style.tightest_m)
        bends.append(Bend(side * size_m, off_rad + next_rad, style.size(5, 45)))
        side, off_rad = -side, next_rad
    return _detour(belt, style, bends, 300)


def chicane(belt: Belt, style: Style) -> Belt | None:
    return _detour(belt, style, _chicane(style), 220)


def braking_chicane(belt: Belt, style: Style) -> Belt | None:
    """A chicane near the end of the main straight."""
    index = len(belt.pulleys) - 1
    at_m = float(belt.straights_m[index]) - style.between(150, 300)
    return _driven(belt, index, at_m, _chicane(style)) if at_m > 450 else None


def changing_radius(belt: Belt, style: Style) -> Belt | None:
    """A bend that tightens after a fast entry, or opens towards its exit."""
    long = np.flatnonzero(belt.turns_rad[1:-1] > math.radians(70)) + 1
    if not len(long):
        return None
    index = int(style.random.choice(long))
    pulley, tightens = belt.pulleys[index], style.chance(0.6)
    left_to_turn = style.between(0.5, 0.8) if tightens else style.between(0.2, 0.5)
    heading_rad = float(
        belt.headings_rad[index]
        - math.copysign(belt.turns_rad[index] * left_to_turn, pulley.radius_m)
    )
    joint = on_pulley(pulley, heading_rad) + cmath.rect(-2 if tightens else 2, heading_rad)
    wider = pulley_at(joint, heading_rad, pulley.radius_m * style.size(2, 5))
    return belt.inserted(index - 1 if tightens else index, [wider])


def _chicane(style: Style) -> list[Bend]:
    side, turn_rad = style.side(), style.angle(35, style.by_difficulty(55, 100))
    bends = [Bend(side * style.slow_radius(), turn_rad, style.size(8, 40))]
    if style.chance(0.45):
        return [*bends, Bend(-side * style.slow_radius())]
    back = Bend(-side * style.slow_radius(), turn_rad + style.angle(20, 50), style.size(8, 40))
    return [*bends, back, Bend(side * style.size(25, 120))]


def _straight(belt: Belt, style: Style, least_m: float) -> int | None:
    """A straight of at least this length, the longer the likelier, bar the back straight."""
    spare_m = (belt.straights_m[:-1] - least_m).clip(0)
    if belt.straights_m[:-1].max() < style.back_straight_m:
        spare_m[spare_m.argmax()] = 0
    return (
        int(style.random.choice(len(spare_m), p=spare_m / spare_m.sum())) if spare_m.any() else None
    )


def _detour(belt: Belt, style: Style, bends: Sequence[Bend], room_m: float) -> Belt | None:
    index = _straight(belt, style, room_m)
    if index is None:
        return None
    at_m = 20 + style.between(0, 0.9) * (float(belt.straights_m[index]) - room_m)
    return _driven(belt, index, at_m, bends)


def _driven(belt: Belt, index: int, at_m: float, bends: Sequence[Bend]) -> Belt:
    """The belt with bends that begin this far along a straight."""
    heading_rad = float(belt.headings_rad[index])
    place = on_pulley(belt.pulleys[index], heading_rad) + cmath.rect(at_m, heading_rad)
    return belt.inserted(index, _pulleys(place, heading_rad, bends))


def _pulleys(place: complex, heading_rad: float, bends: Sequence[Bend]) -> list[Pulley]:
    pulleys = []
    for radius_m, turn_rad, then_m in bends:
        pulleys.append(pulley_at(place, heading_rad, radius_m))
        heading_rad += math.copysign(turn_rad, radius_m)
        place = on_pulley(pulleys[-1], heading_rad) + cmath.rect(then_m, heading_rad)
    return pulleys
