"""The curve that an engine draws through a spline's knots."""

from typing import NamedTuple

import numpy as np

from lapcraft.model.tracks.geometry import path_of
from lapcraft.model.tracks.track import Floats

_SAMPLES = 1500
"""About how many points a whole curve gets. A span gets more if that would leave it angular."""
_TURN_PER_SAMPLE_RAD = np.radians(4)


class Spline(NamedTuple):
    """Cubic Bézier spans. Each array is (n, 2) or (n, 3)."""

    knots: Floats
    handles_in: Floats
    """From each knot to the control point before it."""
    handles_out: Floats

    def sampled(self, closed: bool) -> tuple[Floats, Floats]:
        """Points along the curve, and where each is among the knots: 2.5 is after the third."""
        knots, before, after = (path_of(part, closed) for part in self)
        controls = np.stack([knots[:-1], (knots + after)[:-1], (knots + before)[1:], knots[1:]])
        legs = np.diff(controls, axis=0)
        lengths = np.linalg.norm(legs, axis=2)
        ways = legs / np.maximum(lengths, 1e-300)[..., None]
        cosines = np.where(lengths[1:] * lengths[:-1] > 0, (ways[1:] * ways[:-1]).sum(axis=2), 1)
        by_turn = np.arccos(cosines.clip(-1, 1)).sum(axis=0) / _TURN_PER_SAMPLE_RAD
        by_length = _SAMPLES * lengths.sum(axis=0) / max(lengths.sum(), 1e-300)
        counts = np.ceil(np.maximum(by_turn, by_length)).clip(1).astype(np.intp)
        span = np.repeat(np.arange(len(counts)), counts)
        t = (np.arange(len(span)) - (np.cumsum(counts) - counts)[span]) / counts[span]
        weights = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
        points = (weights[..., None] * controls[:, span]).sum(axis=0)
        return np.vstack([points, knots[-1:]]), np.append(span + t, len(counts))


def catmull_rom(knots: Floats, closed: bool, power: float, tension: float = 0.5) -> Spline:
    """The spline with no handles of its own. `power` is 0 if uniform and 0.5 if centripetal."""
    if closed:
        padded = np.pad(knots, ((1, 1), (0, 0)), "wrap")
    else:
        padded = np.pad(knots, ((1, 1), (0, 0)), "reflect", reflect_type="odd")
    steps = np.diff(padded, axis=0)
    times = np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-12) ** power
    speeds, back, on = steps / times, times[:-1], times[1:]
    slopes = 2 * tension * (speeds[:-1] * on + speeds[1:] * back) / (back + on)
    return Spline(knots, -slopes * back / 3, slopes * on / 3)
