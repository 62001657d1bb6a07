"""A solid line down the middle of a painted road, which would otherwise split it in two."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import KDTree

from lapcraft.model.tracks.pictures.lines import Middle
from lapcraft.model.tracks.pictures.regions import Layer

_THICKEST_LINE = 0.35
"""The thickest line that is paint, as a share of one lane's width."""


def both_lanes(layer: Layer, lane: Middle, others: Sequence[Middle]) -> Layer | None:
    """The layer with the line paved over, if another road runs all the way beside `lane`."""
    width = lane.width()
    for other in others:
        gaps, nearest = KDTree(other.points).query(lane.points)
        alongside = gaps < (1 + _THICKEST_LINE) * width
        if alongside.mean() > 0.9 and 0.7 < other.width() / width < 1.4:
            line = (lane.points + other.points[nearest])[alongside] / 2
            line = np.vstack([line, line[:1]]) if lane.closed else line
            image = Image.fromarray(layer.mask).convert("L")
            ImageDraw.Draw(image).line(line.ravel().tolist(), 255, round(width), joint="curve")
            return replace(layer, mask=np.asarray(image) > 0)
    return None
