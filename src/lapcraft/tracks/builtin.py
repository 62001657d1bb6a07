"""Lapcraft's own tracks: polygons whose corners are rounded into arcs."""

from typing import NamedTuple

import numpy as np

from lapcraft.errors import InputError, suggest
from lapcraft.tracks.geometry import bends, directions, norm
from lapcraft.tracks.options import TrackOptions
from lapcraft.tracks.sizing import track_in_frame
from lapcraft.tracks.track import Floats, Frame, Track


class Design(NamedTuple):
    summary: str
    corners: tuple[tuple[float, float, float, float], ...]
    """x, y, radius and the road's width there, in metres. The first is the start."""
    closed: bool = True


# fmt: off
DESIGNS = {
    "parkland": Design(
        "A bit of everything: a long straight, a hairpin, esses and a chicane",
        ((0, 0, 0, 14), (340, 0, 30, 14), (325, 130, 90, 12), (420, 270, 26, 13),
         (365, 325, 36, 12), (265, 215, 60, 11), (185, 255, 45, 11), (110, 195, 50, 11),
         (60, 80, 21, 13), (10, 80, 21, 13), (10, 330, 75, 12), (-170, 345, 25, 12),
         (-195, 305, 25, 11), (-350, 310, 55, 12), (-340, 190, 60, 11), (-215, 130, 32, 11),
         (-330, 62, 26, 12), (-315, 0, 28, 13)),
    ),
    "airfield": Design(
        "Fast: two runways, long sweepers and one heavy stop",
        ((0, 0, 0, 16), (640, 0, 150, 16), (760, 330, 170, 15), (520, 520, 130, 14),
         (330, 400, 160, 14), (120, 470, 190, 14), (-90, 400, 200, 15), (-800, 560, 30, 16),
         (-815, 470, 45, 15), (-600, 330, 140, 14), (-660, 120, 90, 14), (-520, 0, 130, 15)),
    ),
    "flyover": Design(
        "A figure of eight with a bridge",
        ((-300, -130, 0, 13), (-110, -130, 70, 13), (130, 150, 60, 12), (260, 120, 55, 11),
         (370, 200, 26, 12), (430, 140, 35, 12), (350, 0, 70, 11), (410, -120, 40, 12),
         (200, -170, 80, 12), (-150, 130, 65, 12), (-280, 70, 50, 11), (-400, 170, 40, 11),
         (-540, 90, 55, 12), (-450, -30, 40, 12), (-560, -130, 22, 13)),
    ),
    "hangar": Design(
        "An indoor circuit for 1:10 cars",
        ((0, 0, 0, 2.2), (22, 0, 3.5, 2.2), (24, 17, 2.4, 2.2), (18, 19, 2.4, 2.2),
         (14, 8, 2.6, 2.2), (6, 8, 3, 2.2), (5, 20, 3.5, 2.2), (-6, 23, 5, 2.2),
         (-20, 17, 2.2, 2.2), (-18, 12, 2.2, 2.2), (-8, 12, 2.2, 2.2), (-8, 6.5, 2.2, 2.2),
         (-19, 6, 2.6, 2.2), (-19, 0, 2.6, 2.2)),
    ),
    "hillclimb": Design(
        "An open road: a fast valley, then switchbacks to the finish",
        ((0, 0, 0, 11), (200, 0, 120, 11), (310, 60, 90, 10), (430, 20, 80, 10),
         (600, 90, 20, 11), (585, 135, 20, 11), (440, 125, 90, 9), (320, 175, 70, 9),
         (170, 130, 19, 11), (155, 175, 19, 11), (300, 255, 80, 9), (480, 225, 19, 11),
         (488, 272, 19, 11), (370, 320, 60, 9), (330, 400, 50, 9), (150, 390, 0, 10)),
        closed=False,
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
    sides_m = np.column_stack([width_m, width_m]) / 2
    return track_in_frame(name, points, sides_m, options, name, Frame())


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
