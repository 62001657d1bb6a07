"""From a seed and what was asked for to a Track."""

import cmath
import math

import numpy as np
import shapely

from lapcraft.io.errors import InputError, whole_number
from lapcraft.model.tracks import limits, walls
from lapcraft.model.tracks.generator.belt import Belt, Places
from lapcraft.model.tracks.generator.layout import lay_out
from lapcraft.model.tracks.generator.style import Style
from lapcraft.model.tracks.geometry import first_pose
from lapcraft.model.tracks.road import Road
from lapcraft.model.tracks.track import Floats, Route, Track, Wall

MIN_LENGTH_M, MAX_LENGTH_M = 10.0, 50_000.0
MIN_WIDTHS_LONG, MAX_WIDTHS_LONG = 40, 10_000
"""The length of a circuit, in widths of its road."""

_SHORTEST_M, _LONGEST_M = 1200.0, 12_000.0
"""A circuit outside these lengths is a scaled copy of one within them."""
_NARROWEST_M, _TYPICAL_M, _WIDEST_M = 7.5, 12.0, 20.0
_TINY_M, _TINY_WIDTH_M = 100.0, 0.6
"""A circuit shorter than this gets one width, since to scale it would be too narrow to race."""
_STEP_M = 3.0
_EASING_M = 3.0
"""The line is blurred over about this distance, so that bends ease in and out."""


def generate_track(
    seed: int,
    *,
    length_m: float | None = None,
    difficulty: float | None = None,
    width_m: float | None = None,
) -> Track:
    """A circuit that depends only on the arguments. The seed chooses whatever is None.

    `difficulty` runs from 0 (wide and flowing) to 1 (narrow, with many tight bends). `width_m`
    is one width for the whole road; a narrow one gives a scale model of a circuit.
    """
    seed = whole_number("The track's seed", seed, 0)
    _check(length_m, difficulty, width_m)
    random = np.random.default_rng(seed)
    by_seed = random.random(4).tolist()
    if difficulty is None:
        difficulty = by_seed[0] ** 0.7
    if width_m is None and length_m is not None and length_m < _TINY_M:
        width_m = min(_TINY_WIDTH_M, length_m / MIN_WIDTHS_LONG)
    scale = _model_scale(width_m)
    if length_m is None:
        length_m = min(scale * (2000 + 2500 * (by_seed[1] + by_seed[2])), MAX_LENGTH_M)
    scale = min(max(scale, length_m / _LONGEST_M), length_m / _SHORTEST_M)
    if width_m is None:
        narrowest_m = max(11.5 - 4 * difficulty + 4 * by_seed[3] ** 2 - 0.5, _NARROWEST_M)
        widest_m = min(narrowest_m * random.uniform(1.15, 1.9), _WIDEST_M)
    else:
        narrowest_m = widest_m = width_m / scale

    style = Style(random, length_m / scale, widest_m, difficulty)
    while True:
        line = _line(lay_out(style), style)
        line *= length_m / np.abs(line - np.roll(line, 1)).sum()
        if width_m is None:
            sides_m = (scale * _sides(len(line), narrowest_m, style)).round(4)
        else:
            sides_m = np.full((len(line), 2), width_m / 2)
        # Rounding hides the last digits of sin and cos, which differ between machines.
        points = np.column_stack([line.real, line.imag]).round(4) + 0.0
        left_m, right_m = np.array(sides_m.T)
        route = Route(points, True, left_m, right_m, np.zeros(len(points), np.int64))
        # No bend is tight enough to fold an edge, so the edges are the walls.
        road = Road(route)
        edges = walls.simplify([Wall(road.left), Wall(road.right)], float(road.width_m.min()))
        if shapely.MultiLineString([edge.points for edge in edges]).is_simple:
            return Track(f"random:{seed}", edges, route, (first_pose(route),))


def _check(length_m: float | None, difficulty: float | None, width_m: float | None) -> None:
    for flag, value, low, high in (
        ("--length-m", length_m, MIN_LENGTH_M, MAX_LENGTH_M),
        ("--difficulty", difficulty, 0, 1),
        ("--width-m", width_m, limits.MIN_WIDTH_M, limits.MAX_WIDTH_M),
    ):
        if value is not None and not low <= value <= high:
            raise InputError(
                f"{flag}: got {value:g}; a generated track takes {low:,g} to {high:,g}."
            )
    if length_m and width_m and not MIN_WIDTHS_LONG <= length_m / width_m <= MAX_WIDTHS_LONG:
        raise InputError(
            f"A generated track {width_m:g} m wide is {MIN_WIDTHS_LONG * width_m:,g} to "
            f"{MAX_WIDTHS_LONG * width_m:,g} m long; got {length_m:,g}. "
            "Change --length-m or --width-m."
        )


def _model_scale(width_m: float | None) -> float:
    """How much smaller or larger than life a circuit with this road is."""
    if width_m is None:
        return 1.0
    return width_m / _TYPICAL_M if width_m < 6 else max(width_m / _WIDEST_M, 1.0)


def _line(belt: Belt, style: Style) -> Places:
    """Even steps round the belt, from the origin, part of the way along the main straight."""
    start_m = belt.exits_m[-1] + belt.straights_m[-1] * style.between(0.35, 0.6)
    count = round(belt.length_m / _STEP_M)
    line = belt.places(start_m + np.linspace(0, belt.length_m, count, endpoint=False))
    wavenumbers = math.tau * np.fft.fftfreq(count, _STEP_M)
    line = np.fft.ifft(np.fft.fft(line) * np.exp(-0.5 * (wavenumbers * _EASING_M) ** 2))
    line = (line - line[0]) * cmath.rect(1, -belt.headings_rad[-1])
    return np.asarray(line.conj() if style.chance(0.5) else line)


def _sides(count: int, narrowest_m: float, style: Style) -> Floats:
    """(count, 2) the room on the left and right: steady stretches, and smooth changes between."""
    knots = max(round(style.length_m / style.size(120, 400)), 4)
    at = (np.arange(count) / count * knots + 0.5) % knots
    before = at.astype(np.intp)
    blend = (0.5 - 0.5 * np.cos(np.pi * (at - before)))[:, None]
    levels = style.random.random((knots, 2)) ** [2, 1]
    levels[0, 0] = max(levels[0, 0], 0.6)  # The grid is wide.
    wide, lopsided = (levels[before] * (1 - blend) + levels[(before + 1) % knots] * blend).T
    wide = (wide - wide.min()) / np.ptp(wide)
    width_m = narrowest_m + (style.widest_m - narrowest_m) * wide
    left_m = width_m * (0.47 + 0.06 * lopsided)
    return np.column_stack([left_m, width_m - left_m])
