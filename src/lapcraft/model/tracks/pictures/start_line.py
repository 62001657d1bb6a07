"""Lines painted across the road, such as the start's, which would otherwise cut the circuit."""

from dataclasses import replace

import numpy as np
import shapely
from PIL import Image, ImageDraw
from scipy import ndimage

from lapcraft.model.tracks.geometry import norm, runs
from lapcraft.model.tracks.pictures.decode import Picture
from lapcraft.model.tracks.pictures.regions import Layer, Mask
from lapcraft.model.tracks.pictures.search import FoundRoad
from lapcraft.model.tracks.track import Floats

_GREENER_BY = 40
_MOST_GREEN = 0.02
"""Green that covers more than this share of the picture is grass."""
_LONGEST_GREEN, _SECTOR_WIDTHS = 0.15, 12
"""Green that spans this share of the picture and this many of its own widths is a sector."""
_FEWEST_PIXELS = 20
_SIDE_ROOMS = 1.4
"""How far to each side of a road's end paint is looked under; the end may point astray."""
_LONGEST_CUT = 2.5
"""A start line cuts a gap of at most this many road widths in the middle line."""


def green_line(picture: Picture) -> shapely.Polygon | None:
    """The outline of the largest patch of green, plain or chequered, unless green is the ground."""
    if picture.colours.shape[2] == 1:
        return None
    red, green, blue = np.moveaxis(picture.colours, 2, 0)
    mask = green.astype(np.int16) - np.maximum(red, blue) > _GREENER_BY
    if picture.clear is not None:
        mask &= ~picture.clear
    if not _FEWEST_PIXELS <= np.count_nonzero(mask) <= _MOST_GREEN * mask.size:
        return None
    labels = ndimage.label(ndimage.maximum_filter(mask, 7))[0][mask]
    pixels = np.argwhere(mask)[labels == np.bincount(labels).argmax(), ::-1] + 0.5
    outline = shapely.oriented_envelope(shapely.convex_hull(shapely.multipoints(pixels)))
    extent = np.ptp(pixels, axis=0).max()
    if extent > _LONGEST_GREEN * max(mask.shape) and extent**2 > _SECTOR_WIDTHS * len(pixels):
        return None
    return shapely.Polygon(shapely.get_coordinates(shapely.buffer(outline, 3, join_style="mitre")))


def paved(layer: Layer, patch: shapely.Polygon) -> Layer:
    """The layer with the road carried on under a patch, but no wider than it is either side."""
    radius = 4 * patch.area / patch.length  # Up to twice its thickness.
    left, top, right, bottom = np.array(patch.buffer(2 * radius).bounds).clip(0).astype(int)
    box = np.s_[top:bottom, left:right]
    road = layer.mask[box]
    under = _inside(shapely.get_coordinates(patch) - [left, top], road.shape)
    if not (road & ~under).any() or road[under].mean() > 0.98:
        return layer
    # Chequers of the road's colour may overhang it, so only the road outside the patch counts.
    mask = layer.mask.copy()
    mask[box] = np.where(under, _closing(road & ~under, radius), road)
    return replace(layer, mask=mask)


def _closing(road: Mask, radius: float) -> Mask:
    """The road, and each gap in it that a disc cannot enter."""
    rim = int(radius) + 2
    grown = ndimage.distance_transform_edt(~np.pad(road, rim)) <= radius
    return np.asarray(ndimage.distance_transform_edt(grown)[rim:-rim, rim:-rim] > radius - 1)


def cut_in(found: FoundRoad, insisted: bool) -> tuple[Layer, Floats] | None:
    """For an open road whose ends face each other across paint: its layer mended, and where.

    A gap in the colour of the ground is a wall, and is left unless a circuit is `insisted` on.
    """
    middle, layer = found.middle, found.region.layer
    ends = middle.points[[0, -1]]
    gap = float(norm(ends[1] - ends[0]))
    if middle.closed or not 0 < gap <= _LONGEST_CUT * middle.width():
        return None
    along = (ends[0] - ends[1]) / gap
    inward = min(5, len(middle.points) - 1)
    headings = np.array([middle.points[inward] - ends[0], ends[1] - middle.points[-1 - inward]])
    # Where nothing is solid every gap is paint, even one in a bend.
    facing = 0.7 if layer.solid is None or layer.solid.any() else 0.1
    if (headings @ along < facing * norm(headings)).any():
        return None
    across = np.array([-along[1], along[0]]) * (middle.room[[0, -1], None] - 0.5)
    under = _inside(np.vstack([ends + across, (ends - across)[::-1]]), layer.mask.shape)
    if not insisted and layer.solid is not None and _is_wall(under, layer.mask, layer.solid):
        return None
    return replace(layer, mask=layer.mask | under), ends.mean(axis=0)


def cut_ahead(found: FoundRoad, insisted: bool) -> tuple[Layer, Floats] | None:
    """The same for paint beyond one end, such as a gantry, after which the road goes on."""
    middle, layer = found.middle, found.region.layer
    if middle.closed:
        return None
    inward = min(5, len(middle.points) - 1)
    for end, before in ((0, inward), (-1, -1 - inward)):
        point, room = middle.points[end], middle.room[end]
        along = (point - middle.points[before]) / max(norm(point - middle.points[before]), 1e-9)
        across = np.array([-along[1], along[0]])
        ahead = point + np.arange(_LONGEST_CUT * middle.width())[:, None] * along
        probes = ahead[:, None] + np.linspace(-0.6, 0.6, 25)[:, None] * room * across
        on_road = ndimage.map_coordinates(layer.mask.view(np.uint8), probes.T[::-1], order=0)
        reached = found.region.holds(probes.reshape(-1, 2)).reshape(probes.shape[:2])
        clear = runs((on_road.T.astype(bool) & ~reached).mean(axis=1) > 0.6)
        beyond = [start for start, stop in clear if stop - start >= room / 4]
        if not beyond:
            continue
        far, side = ahead[beyond[0]] + along * room / 2, across * _SIDE_ROOMS * room
        near = _inside(
            np.array([point + side, far + side, far - side, point - side]), layer.mask.shape
        )
        if not near.any():
            continue
        box = tuple(slice(max(s.start - int(room), 0), s.stop + int(room)) for s in _box(near))
        mask = layer.mask.copy()
        mask[box] |= near[box] & _closing(layer.mask[box], 2 * room)
        under = mask & ~layer.mask
        if under.any() and (insisted or layer.solid is None or layer.solid[under].mean() < 0.5):
            return replace(layer, mask=mask), ahead[beyond[0]]
    return None


def most_chequered(picture: Picture, places: list[Floats], width: float) -> Floats:
    """Of several lines across a road of this width, the likeliest to be the start."""

    def contrast(place: Floats) -> float:
        left, top, right, bottom = np.r_[place - width / 3, place + width / 3].clip(0).astype(int)
        grey = picture.colours[top : bottom + 1, left : right + 1].mean(axis=2)
        return float(sum(np.abs(np.diff(grey, axis=axis)).sum() for axis in (0, 1)))

    return max(places, key=contrast)


def _is_wall(under: Mask, road: Mask, ground: Mask) -> bool:
    """Whether the gap is plain ground. Chequers leave squares of the road's colour in it."""
    pieces = ndimage.label(ndimage.binary_erosion((road & under)[_box(under)]))[1]
    gap = ground[under & ~road]
    return bool(pieces <= 3 and 2 * gap.sum() > gap.size)


def _box(mask: Mask) -> tuple[slice, slice]:
    box: tuple[slice, slice] = ndimage.find_objects(mask.view(np.uint8))[0]
    return box


def _inside(corners: Floats, shape: tuple[int, ...]) -> Mask:
    image = Image.new("L", (shape[1], shape[0]))
    ImageDraw.Draw(image).polygon(np.floor(corners).ravel().tolist(), fill=1)
    return np.asarray(image).astype(np.bool_)
