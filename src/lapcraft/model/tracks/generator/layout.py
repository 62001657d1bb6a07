"""Which features a circuit gets, and in what order."""

import math

from lapcraft.model.tracks.generator import features
from lapcraft.model.tracks.generator.belt import Belt
from lapcraft.model.tracks.generator.outline import outline
from lapcraft.model.tracks.generator.style import Style

_TRIES = 6
_BEFORE_DETAILS, _AT_MOST = 0.93, 1.04
"""Shares of the length wanted. The rest is made up by scaling, which changes the radii too."""
_LOOP_SHARE = 0.15

_DETAILS: tuple[tuple[features.Feature, float, float], ...] = (
    (features.esses, 0.12, 0.2),
    (features.sweeper, 0.6, 0.3),
    (features.chicane, 0.0, 0.35),
    (features.dogleg, 0.0, 0.25),
    (features.changing_radius, 0.5, 0.9),
)
"""Each feature, and how many a kilometre gets on the easiest and on the hardest circuits."""


def lay_out(style: Style) -> Belt:
    """A sound belt within a few per cent of the style's length."""
    belt = None
    while belt is None:
        belt = _broad_shape(style)
    longest_m = _AT_MOST * style.length_m
    if style.chance(style.by_difficulty(0.1, 0.5)):
        chicane = _with(features.braking_chicane, belt, style, longest_m)
        # Turn the list so that the main straight is still the last.
        added = len(chicane.pulleys) - len(belt.pulleys)
        belt = Belt(chicane.pulleys[-added:] + chicane.pulleys[:-added])
    for feature, easiest, hardest in _DETAILS:
        for _ in range(_count(style, style.by_difficulty(easiest, hardest))):
            belt = _with(feature, belt, style, longest_m)
    return belt


def _broad_shape(style: Style) -> Belt | None:
    """An outline with its loops, or None if this try failed."""
    loops = _count(style, style.by_difficulty(0.3, 0.6))
    length_m = _BEFORE_DETAILS * style.length_m
    belt = outline(style, length_m / (1 + _LOOP_SHARE * min(loops, 4)))
    if not belt.is_sound(style.clearance_m):
        return None
    for _ in range(loops):
        belt = _with(features.fold if style.chance(0.5) else features.loop, belt, style, math.inf)
    belt = belt.stretched_to(length_m)
    fits = abs(belt.length_m / length_m - 1) < 0.03
    return belt if fits and belt.is_sound(style.clearance_m) else None


def _count(style: Style, per_km: float) -> int:
    return int(per_km * style.length_m / 1000 * style.between(0.5, 1.5) + style.between(0, 1))


def _with(feature: features.Feature, belt: Belt, style: Style, longest_m: float) -> Belt:
    """The belt with a feature added, or as it was if a few tries find no room."""
    for _ in range(_TRIES):
        changed = feature(belt, style)
        if (
            changed is not None
            and changed.length_m <= longest_m
            and abs(changed.radii_m).min() >= style.tightest_m
            and changed.is_sound(style.clearance_m)
        ):
            return changed
    return belt
