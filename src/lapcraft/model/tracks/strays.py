"""Finding one mistyped point, before a road is built out to it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.track import Floats

_FEWEST_POINTS = 12
_ALONE_EXTENTS = 3.0
"""A point this many times the size of all the rest away from them is a mistake, wherever it is."""
_SPIKE_EXTENTS = 0.25
"""So is one this far outside them, if its line goes out to it and straight back."""
_SPIKE_STEPS = 4.0
"""A spike is this many times as long as its base, and as the steps on either side."""


class Stray(NamedTuple):
    point: Floats
    far: bool
    """Whether it lies well outside everything else, and so cannot be meant."""


def find_stray(lines: Sequence[Floats]) -> Stray | None:
    """The point of these (n, 2) polylines that is most plainly mistyped, if any is."""
    every = np.vstack(lines)
    if len(every) < _FEWEST_POINTS:
        return None
    farthest = every[norm(every - np.median(every, axis=0)).argmax()]
    if _extents_outside(farthest, every) > _ALONE_EXTENTS:
        return Stray(farthest, far=True)
    spikes = [spike for line in lines if len(line) >= _FEWEST_POINTS and (spike := _spike(line))]
    if not spikes:
        return None
    point = max(spikes, key=lambda spike: spike[0])[1]
    return Stray(point, _extents_outside(point, every) > _SPIKE_EXTENTS)


def stray_warnings(stray: Stray | None) -> list[str]:
    return [f"The {_words(stray.point)}. Check it for a typing error."] if stray else []


def stray_error(point: Floats, source: object) -> InputError:
    return InputError(
        f"{source}: the {_words(point)}. Correct that typing error, or remove the point. If it is "
        "meant, add another half-way to it."
    )


def _words(point: Floats) -> str:
    """With enough digits to search the file for."""
    return f"point ({point[0]:z.9g}, {point[1]:z.9g}) is far from its neighbours"


def _extents_outside(point: Floats, every: Floats) -> float:
    """How far the point is outside the box round all the others, in sizes of that box."""
    rest = every[(every != point).any(axis=1)]
    if len(rest) < _FEWEST_POINTS - 2 or not (size := np.ptp(rest, axis=0).max()):
        return 0.0
    return float(norm(point - point.clip(rest.min(axis=0), rest.max(axis=0))) / size)


def _spike(line: Floats) -> tuple[float, Floats] | None:
    """The length and the tip of the longest spike. The line is taken as a loop."""
    line = line[(line != np.roll(line, 1, axis=0)).any(axis=1)]
    steps = norm(np.roll(line, -1, axis=0) - line)
    base = norm(np.roll(line, -1, axis=0) - np.roll(line, 1, axis=0))
    out = np.minimum(steps, np.roll(steps, 1))
    beside = np.minimum(np.roll(steps, -1), np.roll(steps, 2))
    out[out < _SPIKE_STEPS * np.maximum(base, beside)] = 0
    return (float(out.max()), line[out.argmax()]) if out.any() else None
