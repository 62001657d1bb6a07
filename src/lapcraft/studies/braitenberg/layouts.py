"""The tracks of the study: the recipe's own, two variants of its start, and generated ones."""

import math
from functools import cache

from lapcraft.learn.recipes.tracks import shared_track
from lapcraft.model.tracks.builtin.boxes import BOXES, Box, RoadWithBoxes
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.track import Track

OWN, BLOCKED, YARD = "boxes", "blocked start", "yard"
BRED_ON = tuple(f"random:{seed}" for seed in range(101, 108))
UNSEEN = tuple(f"random:{seed}" for seed in range(201, 205))

_IN_THE_WAY = (Box(14, 0.4, 2.5, 30), Box(18, 0.8, 2.5, 45), Box(42, -0.7, 2.5, 45))
_YARD_X_M, _YARD_RADIUS_M = 25, 21
_ROUND_YARD = (
    (0, 0, 0, 10),
    (5, 0, 0, 10),
    *(
        (_YARD_X_M + share * _YARD_RADIUS_M, 0, 0, 2 * _YARD_RADIUS_M * math.sqrt(1 - share**2))
        for share in (-0.85, -0.6, -0.3, 0, 0.3, 0.6, 0.85)
    ),
    (45, 0, 0, 10),
)
_VARIANTS = {
    # Boxes stand between the line and the first gate, so that few reach it untouched.
    BLOCKED: BOXES._replace(boxes=(*_IN_THE_WAY, *BOXES.boxes)),
    # The line leads into a round yard with room to circle, and a box in its way out.
    YARD: RoadWithBoxes(
        BOXES.road._replace(corners=(*_ROUND_YARD, *BOXES.road.corners[1:])),
        (Box(27, -0.4, 2.5, 70), Box(41, -1.7, 2.0, 0), *BOXES.boxes[1:]),
    ),
}


@cache
def layout(name: str) -> Track:
    """A generated one is as long and wide as the recipe's own, so that the same rules suit it."""
    if name in _VARIANTS:
        return _VARIANTS[name].build(name, TrackOptions())
    own = shared_track(OWN)
    return own if name == OWN else load_track(name, length_m=own.length_m, width_m=own.width_min_m)
