"""Connected areas of pixels that might be road, tidied and outlined."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import contourpy
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from lapcraft.model.tracks.track import Floats

Mask: TypeAlias = NDArray[np.bool_]

_MOST_AREAS = 8
_SPECK_PIXELS = 3
_GROUND_SHARE = 0.6
"""An area that lies along this share of the picture's border is the ground round the track."""
_CRACK_SHARE = 0.1
"""No car fits a gap under this share of the road's width, so its walls are left out."""
_DASHES = 6
"""This many thin islands of one size are a dashed line."""


@dataclass(frozen=True, eq=False)
class Layer:
    """The pixels of one kind. Areas join by their sides, so a diagonal line of pixels is a wall."""

    name: str
    """As messages call it, such as "black"."""
    mask: Mask
    solid: Mask | None = None
    """Pixels that are surely not paint or a gap in a scan. None is all outside `mask`."""
    painted: bool = False
    """Whether the road may carry markings."""


class Area(NamedTuple):
    """One connected part of a layer, not yet cut out."""

    layer: Layer
    labels: NDArray[np.int32]
    label: int
    box: tuple[slice, slice]
    pixels: int

    @property
    def extent(self) -> int:
        return int(max(side.stop - side.start for side in self.box))


@dataclass(frozen=True, eq=False)
class Region:
    """An area without its specks and cracks."""

    layer: Layer
    mask: Mask
    """The box round the area, with a rim of one pixel."""
    corner: Floats
    """(2,) where the mask's top left corner is in the picture."""
    rings: list[Floats]
    """The outer edge, then the edge of each island. Each repeats its first point last."""
    pixels: int
    width: float
    """Twice the area over the length of its edges, which for a road is its width."""
    ignored: int
    """How many islands were taken for specks or markings."""

    def holds(self, points: Floats) -> Mask:
        last = np.array(self.mask.shape[::-1]) - 1
        column, row = np.nan_to_num(points - self.corner).clip(0, last).astype(np.intp).T
        return np.asarray(self.mask[row, column])


def areas(layer: Layer, at: Floats | None = None) -> list[Area]:
    """The largest areas other than the ground, or the one that holds the point `at`."""
    labels, count = ndimage.label(layer.mask)
    pixels = np.bincount(labels[layer.mask], minlength=count + 1)
    if at is not None:
        chosen = np.array([labels[int(at[1]), int(at[0])]])
    else:
        border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        pixels[np.bincount(border, minlength=count + 1) > _GROUND_SHARE * len(border)] = 0
        chosen = np.argsort(-pixels, kind="stable")[:_MOST_AREAS]
    chosen = chosen[pixels[chosen] > 0]
    ranks = np.zeros(count + 1, np.uint8)
    ranks[chosen] = 1 + np.arange(len(chosen))
    boxes = ndimage.find_objects(ranks[labels]) if len(chosen) else []
    return [
        Area(layer, labels, int(label), box, int(pixels[label]))
        for label, box in zip(chosen, boxes, strict=True)
    ]


def cut_out(area: Area, most_islands: int) -> Region | None:
    """The area as a region, or None if it is too thin or too riddled to be a road."""
    mask = np.pad(area.labels[area.box] == area.label, 1)
    solid = None if area.layer.solid is None else np.pad(area.layer.solid[area.box], 1)
    ignored, islands = _fill_specks(mask, solid, area.layer.painted)
    width = _width(mask)
    if islands > most_islands or width < 2:
        return None
    mask = _without_cracks(mask, width)
    if not mask.any():
        return None
    corner = np.array([area.box[1].start - 1.0, area.box[0].start - 1.0])
    # A level just above a half keeps apart road pixels that touch only at a corner.
    contours = contourpy.contour_generator(z=mask, line_type="Separate").lines(0.501)
    rings = [np.asarray(ring, dtype=np.float64) + corner + 0.5 for ring in contours]
    rings.sort(key=lambda ring: -float(np.ptp(ring, axis=0).sum()))
    return Region(area.layer, mask, corner, rings, int(mask.sum()), _width(mask), ignored)


def _width(mask: Mask) -> float:
    steps = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    # Over all directions, a staircase is 4/π times as long as the line that it follows.
    return float(2 * np.count_nonzero(mask) / (steps * np.pi / 4))


def _fill_specks(mask: Mask, solid: Mask | None, painted: bool) -> tuple[int, int]:
    """Fill the islands that are not obstacles. Returns how many went, and how many are left."""
    labels, count = ndimage.label(~mask, np.ones((3, 3)))
    inner = labels > 1  # The rim is labelled first.
    label = labels[inner]
    pixels = np.bincount(label, minlength=count + 1)
    fill = pixels <= _SPECK_PIXELS
    mask[inner] = fill[label]
    width = _width(mask)
    edge = inner & (np.roll(mask, 1, axis=0) | np.roll(mask, 1, axis=1))
    thickness = pixels / np.maximum(np.bincount(labels[edge], minlength=count + 1), 1)
    thin = thickness < width / 7
    if painted:
        thin &= (pixels > 12 * thickness**2) | _is_oblong(inner, label, pixels)
    if solid is not None:
        soft = np.bincount(label, solid[inner], minlength=count + 1) < 0.05 * pixels
        fill |= soft & (thin if painted else pixels < width**2 / 2)
    if painted:
        fill |= pixels < (width / 12) ** 2
        dashes = thin & (pixels < width**2 / 4)
        if dashes.sum() >= _DASHES:
            fill |= thin & (pixels < 2 * np.median(pixels[dashes]))
    mask[inner] = fill[label]
    return int(fill[2:].sum()), int((~fill[2:]).sum())


def _is_oblong(inner: Mask, label: NDArray[np.int32], pixels: NDArray[np.intp]) -> Mask:
    """Whether each island is at least twice as long as it is wide, by its second moments."""
    rows, columns = np.nonzero(inner)

    def mean(values: NDArray[np.intp]) -> Floats:
        return np.bincount(label, values, len(pixels)) / np.maximum(pixels, 1)

    x, y = mean(columns), mean(rows)
    xx, yy = mean(columns**2) - x * x, mean(rows**2) - y * y
    return np.hypot(xx - yy, 2 * (mean(rows * columns) - x * y)) > 0.6 * (xx + yy)


def _without_cracks(mask: Mask, width: float) -> Mask:
    """The largest part that a small square can sweep. A scan's stray rays go this way."""
    side = 2 * round(_CRACK_SHARE * width / 2 - 0.25) + 1
    if side < 3:
        return mask
    swept = ndimage.maximum_filter(ndimage.minimum_filter(mask, side), side)
    labels, count = ndimage.label(swept)
    return np.asarray(swept if count < 2 else labels == np.bincount(labels[swept]).argmax())
