"""A road drawn as a polygon whose corners are rounded into arcs."""

from typing import NamedTuple

import numpy as np

from lapcraft.model.tracks.geometry import bends, directions, distances_along
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.track import Floats, Frame, Track

_STEP_WIDTHS = 0.25


class RoundedRoad(NamedTuple):
    summary: str
    corners: tuple[tuple[float, float, float, float], ...]
    """x, y, radius and the road's width there, in metres. The first is the start."""
    closed: bool = True

    def build(self, name: str, options: TrackOptions) -> Track:
        points, width_m = rounded(np.array(self.corners, dtype=np.float64), self.closed)
        known = {"closed": self.closed, "crossing": "bridge"}
        options = options.model_copy(update=known | options.model_dump(exclude_none=True))
        sides_m = np.column_stack([width_m, width_m]) / 2
        return track_in_frame(name, points, sides_m, options, name, Frame())


def rounded(corners: Floats, closed: bool) -> tuple[Floats, Floats]:
    """Evenly spaced points along the polygon with its corners rounded, and the width at each."""
    arriving, turn = bends(corners[:, :2], closed)
    arcs = []
    for (x, y, radius, width), heading, angle in zip(corners, arriving, turn, strict=True):
        headings = heading + np.linspace(0, angle, 256)
        outward = directions(headings - np.sign(angle) * np.pi / 2)
        entry = [x, y] - radius * np.tan(abs(angle) / 2) * directions(headings[:1])
        arc = entry + radius * (outward - outward[0])
        arcs.append(np.column_stack([arc, np.full(len(arc), width)]))
    line = np.vstack([*arcs, arcs[0][:1]] if closed else arcs)
    along = distances_along(line[:, :2])
    count = round(along[-1] / (_STEP_WIDTHS * corners[:, 3].min()))
    at = np.linspace(0, along[-1], count, endpoint=not closed)
    # Rounding hides the last digits of sin and cos, which differ between machines.
    even = np.column_stack([np.interp(at, along, column) for column in line.T]).round(4)
    return even[:, :2], even[:, 2]
