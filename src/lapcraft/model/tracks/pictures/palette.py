"""The flat colours of a painted picture, each as a layer that might be road."""

import colorsys
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.pictures.decode import Picture
from lapcraft.model.tracks.pictures.regions import Layer, Mask, Region
from lapcraft.model.tracks.track import Floats

_SAMPLES = 200_000
_MOST_COLOURS = 6
_RAREST_SHARE = 0.004
_SAME_COLOUR = 45.0
"""Distances between colours are Euclidean, with 0 to 255 on each of red, green and blue."""
_EXACT_COLOUR = 12.0
_FARTHEST_SHADE = 145.0
_FLAT_SHARE = 0.75
_EDGE_CONTRAST = 25
_HUES = ("red", "orange", "yellow", "green", "green", "green", "cyan", "blue", "blue", "purple")


class Palette(NamedTuple):
    colours: Floats
    """(n, 3) the commonest first."""
    flat: bool
    """Whether nearly every pixel is nearly one of them, as it is not in a photograph."""


def palette_of(picture: Picture) -> Palette:
    stride = max(1, int(np.sqrt(picture.colours[..., 0].size / _SAMPLES)))
    sample = picture.colours[::stride, ::stride]
    sample = sample if picture.clear is None else sample[~picture.clear[::stride, ::stride]]
    left = sample.reshape(-1, sample.shape[-1]) * np.ones(3)
    total, exact = len(left), 0
    colours: list[Floats] = []
    while len(left) and len(colours) < _MOST_COLOURS:
        bins = (left // 16 @ [256, 16, 1]).astype(np.intp)
        colour = np.median(left[bins == np.bincount(bins).argmax()], axis=0)
        distances = np.linalg.norm(left - colour, axis=1)
        same = distances < _SAME_COLOUR
        if same.sum() < _RAREST_SHARE * total and len(colours) >= 2:
            break
        colours.append(colour)
        exact += int(np.count_nonzero(distances < _EXACT_COLOUR))
        left = left[~same]
    return Palette(np.array(colours).reshape(-1, 3), exact >= _FLAT_SHARE * total)


def layers_of(picture: Picture, palette: Palette) -> list[Layer]:
    """A layer for each colour, and one for what is transparent."""
    distances = [_squared_distance(picture.colours, colour) for colour in palette.colours]
    cores = [distance < _SAME_COLOUR**2 for distance in distances]
    kept = [index for index, core in enumerate(cores) if not _is_blend(index, core, palette)]
    colours = palette.colours[kept]
    names, masks = [colour_name(colour) for colour in colours], []
    nearest = reduce(np.minimum, (distances[index] for index in kept))
    for index, colour in zip(kept, colours, strict=True):
        gaps = np.linalg.norm(colours - colour, axis=1)
        reach = np.min(gaps[gaps > 0] / 2, initial=_FARTHEST_SHADE)
        # Grain and lighting shade a colour in ways that take it no nearer to any other.
        shaded = cores[index] & (distances[index] == nearest)
        masks.append(shaded | (distances[index] < reach**2))
    if picture.clear is not None:
        masks = [*(mask & ~picture.clear for mask in masks), picture.clear]
        names.append("transparent")
    ground = max(masks, key=_on_border)
    return [
        Layer(name, mask, None if mask is ground else ground, painted=True)
        for name, mask in zip(names, masks, strict=True)
    ]


def has_edges(picture: Picture, region: Region) -> bool:
    """Whether the region ends at a visible edge, and is not a band of a gradient."""
    points = np.vstack(region.rings)
    points = points[:: len(points) // 500 + 1].astype(np.intp)
    rows, columns = picture.colours.shape[:2]
    near = np.arange(-12, 13, 3)
    window = (
        (points[:, 1, None, None] + near[:, None]).clip(0, rows - 1),
        (points[:, 0, None, None] + near).clip(0, columns - 1),
    )
    around = picture.colours[window]
    close, wide = (np.ptp(each, axis=(1, 2)).max(axis=1) for each in (around[:, 3:6, 3:6], around))
    # Across a gradient, a window a quarter as wide has a quarter of the contrast.
    sharp = (close >= _EDGE_CONTRAST) & (close >= 0.42 * wide)
    if picture.clear is not None:
        sharp |= picture.clear[window].any(axis=(1, 2))
    return bool(sharp.mean() >= 0.5)


def colour_name(colour: Floats) -> str:
    if np.ptp(colour) < 40:
        return "black" if colour.mean() < 48 else "white" if colour.mean() > 224 else "grey"
    twelfth = round(colorsys.rgb_to_hsv(*colour)[0] * 12) % 12
    return _HUES[twelfth] if twelfth < len(_HUES) else "pink"


def _squared_distance(colours: NDArray[np.uint8], colour: Floats) -> NDArray[np.uint16]:
    """It saturates just above the farthest shade, so that three channels fit 16 bits."""
    tables = (np.arange(256) - colour[:, None]) ** 2
    if colours.shape[2] == 1:
        return np.asarray(tables.sum(axis=0).clip(max=65535).astype(np.uint16)[colours[..., 0]])
    red, green, blue = tables.clip(max=21845).astype(np.uint16)
    return np.asarray(red[colours[..., 0]] + green[colours[..., 1]] + blue[colours[..., 2]])


def _is_blend(index: int, core: Mask, palette: Palette) -> bool:
    """Whether a colour is only the soft edge between the two commonest."""
    if index < 2:
        return False
    one, other = palette.colours[:2] - palette.colours[index]
    between = one @ other < -0.8 * np.linalg.norm(one) * np.linalg.norm(other)
    thick = core[4:, 4:] & core[:-4, 4:] & core[4:, :-4] & core[:-4, :-4]
    return bool(between and np.count_nonzero(thick) < 0.3 * np.count_nonzero(core))


def _on_border(mask: Mask) -> int:
    return int(mask[[0, -1]].sum() + mask[:, [0, -1]].sum())
