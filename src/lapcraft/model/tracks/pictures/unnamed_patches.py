"""Areas of plain colour on a painted road that are too large to be a line or an obstacle."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage
from shapely.affinity import translate

from lapcraft.model.tracks.geometry import place
from lapcraft.model.tracks.pictures.decode import Picture
from lapcraft.model.tracks.pictures.painted_surfaces import as_hex, commonest, like, polygons
from lapcraft.model.tracks.pictures.palette import colour_name
from lapcraft.model.tracks.pictures.regions import Mask
from lapcraft.model.tracks.pictures.search import FoundRoad, find_road

_THINNEST_ROAD_PX = 16
_SMALLEST_PAD, _SMALLEST_BAND = 0.15, 0.6
"""In squares of the road's width: a pad that leaves a way round, and a band from edge to edge."""
_LARGEST_SHARE = 0.2
"""Of the road. More of one colour is a sector."""
_LEAST_TOUCHING = 0.6
"""The share of a pad's outline that borders the road."""
_WIDEST = 1.25
"""Paving a pad leaves the road at most this many times its usual width."""
_MOST_AREAS = 200


class UnnamedPatch(NamedTuple):
    colour: tuple[int, ...]
    outline: shapely.Polygon
    """In pixels."""


def with_patches(
    picture: Picture, found: FoundRoad, closed: bool | None
) -> tuple[FoundRoad, list[UnnamedPatch]]:
    """The road, carried on over the pads that lie in it, and those and the bands across it."""
    layer, width = found.region.layer, found.middle.width()
    if picture.colours.shape[2] == 1 or width < _THINNEST_ROAD_PX:
        return found, []
    road = np.zeros_like(layer.mask)
    road[tuple((np.argwhere(found.region.mask) + found.region.corner[::-1]).astype(int).T)] = True
    paved, patches = road.copy(), []
    for colour, box, plain in _plain_areas(picture, found):
        under = plain & road[box]
        share = under.sum() / plain.sum()
        is_band = _SMALLEST_BAND * width**2 <= under.sum() <= _LARGEST_SHARE * found.region.pixels
        is_pad = np.ptp(colour) >= 40 and share < 0.25 and _is_pad(plain, road[box], width)
        if not (is_band or is_pad):
            continue
        area = under
        # On a bend, the road was carried on under only a part of a band.
        if is_pad or (share < 0.8 and _fits(plain, road[box], width)):
            area = plain
            paved[box] |= area | ndimage.binary_closing(area | road[box], iterations=2)
        patches += [
            UnnamedPatch(colour, translate(part, box[1].start, box[0].start))
            for part in polygons(area)
            if part.area > width**2 / 50
        ]
    if (paved > road).any():
        found = find_road([replace(layer, mask=paved)], closed, found.middle.points[0])
    return found, patches


def notes_on(patches: list[UnnamedPatch]) -> list[str]:
    """A sentence for each colour."""
    places = {each.colour: shapely.get_coordinates(each.outline.centroid)[0] for each in patches}
    return [
        f"Took the {colour_name(np.array(colour, float))} area at {place(at)} for a patch of "
        "another surface, which drives as the road does until it is named. Pass --surfaces "
        f"{as_hex(colour)}:ice, or with mud, boost or wall."
        for colour, at in places.items()
    ]


def _plain_areas(
    picture: Picture, found: FoundRoad
) -> Iterator[tuple[tuple[int, ...], tuple[slice, ...], Mask]]:
    """Each area over a quarter of a width thick, in neither the road's colour nor the ground's."""
    colours, width = picture.colours, found.middle.width()
    columns, rows = found.middle.points.astype(np.intp).T
    stride = int(width / 16)
    coarse = colours[::stride, ::stride]
    spread = ndimage.maximum_filter(coarse, (4, 4, 1)) - ndimage.minimum_filter(coarse, (4, 4, 1))
    plain = (spread.max(axis=2) < 24) & ~like(coarse, commonest(colours[rows, columns]))
    if picture.clear is not None:
        plain &= ~picture.clear[::stride, ::stride]
    if picture.clear is None or picture.clear[[0, -1]].mean() < 0.5:
        plain &= ~like(coarse, commonest(colours[[0, -1]].reshape(-1, 3)))
    labels = ndimage.label(plain)[0]
    boxes = ndimage.find_objects(labels)
    taken = np.zeros(colours.shape[:2], np.bool_)
    for label in 1 + np.argsort(-np.bincount(labels[plain])[1:])[:_MOST_AREAS]:
        spans, rim = boxes[label - 1], int(1.5 * width)
        box = tuple(slice(max(s.start * stride - rim, 0), s.stop * stride + rim) for s in spans)
        seed = tuple((np.argwhere(labels[spans] == label)[0] + [s.start for s in spans]) * stride)
        if taken[seed]:
            continue
        colour = tuple(colours[seed].tolist())
        parts = ndimage.label(like(colours[box], colour))[0]
        area = parts == parts[seed[0] - box[0].start, seed[1] - box[1].start]
        colour, area = commonest(colours[box][area][::stride]), ndimage.binary_fill_holes(area)
        taken[box] |= area
        yield colour, box, area


def _is_pad(area: Mask, road: Mask, width: float) -> bool:
    """Whether it lies in the road's own course, as an infield or a run-off area does not."""
    if area.sum() < _SMALLEST_PAD * width**2:
        return False
    rim = ndimage.maximum_filter(area, 9) & ~ndimage.maximum_filter(area, 7)
    return bool(rim.any() and road[rim].mean() >= _LEAST_TOUCHING and _fits(area, road, width))


def _fits(area: Mask, road: Mask, width: float) -> bool:
    room = ndimage.distance_transform_edt(road | ndimage.maximum_filter(area, 7))
    return bool(2 * room[area].max() <= _WIDEST * width)
