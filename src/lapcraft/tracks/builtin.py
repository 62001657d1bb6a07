"""Lapcraft's own tracks: polygons whose corners are rounded into arcs."""

from typing import NamedTuple

import numpy as np

from lapcraft.errors import InputError, suggest
from lapcraft.tracks.centre_line import track_from_line
from lapcraft.tracks.geometry import bends, directions, norm
from lapcraft.tracks.options import TrackOptions
from lapcraft.tracks.track import Floats, Track


class Design(NamedTuple):
    summary: str
    corners: tuple[tuple[float, float, float, float], ...]
    """x, y, radius and the road's width there, in metres. The first is the start."""
    closed: bool = True


# fmt: off
DESIGNS = {
    "parkland": Design(
        "A bit of everything: a long straight, a hairpin, esses and a chicane",
        ((0, 0, 0, 14), (380, 0, 32, 14), (345, 150, 70, 12), (440, 270, 24, 13),
         (380, 325, 30, 12), (250, 215, 75, 11), (140, 265, 60, 11), (50, 205, 60, 11),
         (-60, 330, 55, 12), (-330, 300, 22, 13), (-300, 235, 28, 12), (-170, 200, 38, 11),
         (-185, 110, 35, 11), (-310, 100, 45, 12), (-300, 0, 45, 13)),
    ),
}
# fmt: on

NAMES = tuple(DESIGNS)
DEFAULT = "parkland"

_STEP_WIDTHS = 0.25


def builtin_track(name: str, options: TrackOptions) -> Track:
    if name not in DESIGNS:
        raise InputError(f'No built-in track is called "{name}". {suggest(name, NAMES)}')
    design = DESIGNS[name]
    points, width_m = _rounded(np.array(design.corners, dtype=np.float64), design.closed)
    known = {"closed": design.closed, "crossing": "bridge"}
    options = options.model_copy(update=known | options.model_dump(exclude_none=True))
    return track_from_line(name, points, np.column_stack([width_m, width_m]) / 2, options, name)


def _rounded(corners: Floats, closed: bool) -> tuple[Floats, Floats]:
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
    along = np.r_[0, np.cumsum(norm(np.diff(line[:, :2], axis=0)))]
    count = round(along[-1] / (_STEP_WIDTHS * corners[:, 3].min()))
    at = np.linspace(0, along[-1], count, endpoint=not closed)
    # Rounding hides the last digits of sin and cos, which differ between machines.
    even = np.column_stack([np.interp(at, along, column) for column in line.T]).round(4)
    return even[:, :2], even[:, 2]
