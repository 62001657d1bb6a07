"""The skidpad: two rings of road that share a stretch, and are driven as a figure of eight."""

import numpy as np

from lapcraft.model.tracks.geometry import cross, directions, norm
from lapcraft.model.tracks.smoothing import blurred
from lapcraft.model.tracks.track import Floats

_FEWEST_ON_A_RING, _MOST_CONES = 8, 1000
_ROUNDNESS = 0.06
"""A cone is on a ring if it is within this share of the inner radius."""
_WIDEST_GAP_RAD = np.radians(70)
_LEAST_ON_THE_RINGS = 0.6
"""The others mark the lanes in and out."""


def skidpad(cones: Floats, blue: Floats, start: Floats | None) -> tuple[Floats, Floats] | None:
    """If the cones are a skidpad, its line from the middle, and the room to its left and right.

    The right-hand ring comes first. The left-hand one has `blue` inside it, or else is on the
    left as seen from `start`.
    """
    if not 4 * _FEWEST_ON_A_RING <= len(cones) <= _MOST_CONES:
        return None
    middles, radii = _empty_circles(cones)
    counts = (np.abs(norm(cones - middles[:, None]) / radii[:, None] - 1) < _ROUNDNESS).sum(axis=1)
    if not len(counts):
        return None
    first = int(counts.argmax())
    second = int((counts * (norm(middles - middles[first]) > 2 * radii[first])).argmax())
    if counts[second] < _FEWEST_ON_A_RING:
        return None
    (left, inner), (right, twin) = (_fitted(cones, middles[i], radii[i]) for i in (first, second))
    apart, slack = float(norm(right - left)), _ROUNDNESS * inner
    if abs(twin - inner) > slack or not 2.1 * inner < apart < 3 * inner:
        return None
    if not all(_surround(cones, middle, inner + slack) for middle in (left, right)):
        return None
    reach = np.minimum(norm(cones - left), norm(cones - right))
    on_inner, on_outer = (np.abs(reach - ring) < slack for ring in (inner, apart - inner))
    if on_outer.sum() < on_inner.sum() / 2 or (on_inner | on_outer).mean() < _LEAST_ON_THE_RINGS:
        return None
    leftness = float(np.diff([(norm(blue - m) < inner + slack).sum() for m in (right, left)])[0])
    if not leftness and start is not None:
        leftness = float(cross(right - start, left - start))
    if leftness < 0:
        left, right = right, left
    outer = float(np.median(reach[on_outer]))
    radius = min(inner + outer, apart) / 2
    turns = np.linspace(0, 2 * np.pi, 120, endpoint=False) + np.pi / 120
    axis = np.arctan2(*(right - left)[::-1])
    rings = [right - radius * directions(axis - turns), left + radius * directions(axis + turns)]
    room = [outer - radius, radius - inner]
    return blurred(np.vstack(rings), True, 2.0), np.repeat([room, room[::-1]], len(turns), axis=0)


def _empty_circles(cones: Floats) -> tuple[Floats, Floats]:
    """The middles and radii of the circles among the cones that touch three and hold none."""
    from scipy.spatial import KDTree, QhullError, Voronoi

    try:
        middles = Voronoi(cones - cones.mean(axis=0)).vertices + cones.mean(axis=0)
    except QhullError:
        return np.empty((0, 2)), np.empty(0)
    middles = middles[((cones.min(axis=0) < middles) & (middles < cones.max(axis=0))).all(axis=1)]
    return middles, KDTree(cones).query(middles)[0]


def _surround(cones: Floats, middle: Floats, reach: float) -> bool:
    """Whether the cones within reach stand all the way round."""
    ring = cones[norm(cones - middle) < reach] - middle
    angles = np.sort(np.arctan2(ring[:, 1], ring[:, 0]))
    return bool(len(ring) and np.diff(angles, append=angles[0] + 2 * np.pi).max() < _WIDEST_GAP_RAD)


def _fitted(cones: Floats, middle: Floats, radius: float) -> tuple[Floats, float]:
    """The least-squares circle through the cones that are near this one."""
    ring = cones[norm(cones - middle) < (1 + 2 * _ROUNDNESS) * radius] - middle
    terms = np.column_stack([2 * ring, np.ones(len(ring))])
    shift = np.linalg.lstsq(terms, norm(ring) ** 2)[0][:2]
    return middle + shift, float(norm(ring - shift).mean())
