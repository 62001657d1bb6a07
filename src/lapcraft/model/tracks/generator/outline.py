"""The overall shape of a circuit: a main straight, and a short tour of a few far corners."""

import cmath
import math
from itertools import combinations

import numpy as np

from lapcraft.model.tracks.generator.belt import Belt, Pulley
from lapcraft.model.tracks.generator.style import Style

_HEAVY_BRAKING_RAD = math.radians(60)


def outline(style: Style, length_m: float) -> Belt:
    """A belt of about this length whose last straight is the main one. It may be unsound."""
    corners = _tour(_scatter(style))
    sides = np.abs(np.diff(corners, append=corners[0]))
    places = np.roll(corners, -1 - int(sides.argmax())) * (length_m / sides.sum())
    leaving = np.roll(places, -1) - places
    arriving = np.roll(leaving, 1)
    pulleys: list[Pulley] = []
    for place, before, after in zip(places, arriving, leaving, strict=True):
        turn_rad = cmath.phase(after / before)
        ends_main_straight = not pulleys and abs(turn_rad) > _HEAVY_BRAKING_RAD
        slow = ends_main_straight and style.chance(0.7)
        radius_m = style.slow_radius() if slow else style.radius(abs(turn_rad))
        room_m = 0.4 * min(abs(before), abs(after)) / max(math.sin(abs(turn_rad) / 2), 0.05)
        radius_m = math.copysign(max(min(radius_m, room_m), style.tightest_m), turn_rad)
        inward = 1j * cmath.rect(1, cmath.phase(before) + turn_rad / 2)
        pulleys.append(Pulley(complex(place + inward * radius_m), radius_m))
    return Belt(pulleys)


def _scatter(style: Style) -> list[complex]:
    """Places on a long plot of land, which may be bent like a boomerang."""
    count = round(
        style.between(3.4, 4.8) + math.sqrt(style.length_m / 1000) * style.between(0.3, 1.6)
    )
    depth, bend = style.size(0.3, 0.85), style.between(0, 1) ** 2 * 1.6
    spacing = 0.55 * math.sqrt(depth / count)
    places: list[complex] = []
    while len(places) < count:
        x, y = style.between(-0.5, 0.5), style.between(-0.5, 0.5) * depth
        place = complex(x, y + bend * abs(x))
        if all(abs(place - other) > spacing for other in places):
            places.append(place)
        spacing *= 0.995
    return places


def _tour(places: list[complex]) -> list[complex]:
    """An order that no reversal of a stretch can shorten (2-opt), and so never crosses itself."""
    improved = True
    while improved:
        improved = False
        for first, last in combinations(range(len(places)), 2):
            a, b, c, d = places[first - 1], places[first], places[last - 1], places[last]
            if abs(a - c) + abs(b - d) < abs(a - b) + abs(c - d) - 1e-9:
                places[first:last] = places[first:last][::-1]
                improved = True
    return places
