"""Colours that the user has named as surfaces, and areas of colour that might be ones."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import shapely
from scipy import ndimage

from lapcraft.io.errors import InputError
from lapcraft.io.schema import parse
from lapcraft.model.tracks.geometry import place, runs
from lapcraft.model.tracks.pictures.decode import Picture
from lapcraft.model.tracks.pictures.palette import colour_name
from lapcraft.model.tracks.pictures.regions import Mask
from lapcraft.model.tracks.pictures.search import FoundRoad
from lapcraft.model.tracks.surfaces import MAX_PATCHES, Patch, Surface
from lapcraft.model.tracks.track import Floats, Frame

_SAME_COLOUR = 30.0
_RIM_PX = 2
"""A soft edge this thick is painted over along with its patch."""
_SPECK_PX = 3
"""Anything thinner is taken for a blend of other colours."""
_LARGEST_WIDTHS = 3.0
"""An island whose area is over the square of so many road widths is the infield."""
_MOST_NOTES = 5

Area = tuple[shapely.Polygon, Surface]
"""In pixels."""


def lift_surfaces(
    picture: Picture, surfaces: Mapping[tuple[int, ...], Surface | None], source: object
) -> tuple[Picture, list[Area]]:
    """The picture with the road painted wherever one of these colours touches it, and their areas.

    The road beside an area has the commonest colour there, other than the ground's. A colour with
    no surface is a wall, and becomes ground.
    """
    colours = np.broadcast_to(picture.colours, (*picture.colours.shape[:2], 3)).copy()
    clear = np.zeros(colours.shape[:2], np.bool_) if picture.clear is None else picture.clear
    masks = [_solid_parts(like(colours, colour) & ~clear) for colour in surfaces]
    for colour, mask in zip(surfaces, masks, strict=True):
        if not mask.any():
            raise InputError(
                f"{source}: no area has the colour {as_hex(colour)}. Check it in a paint program, "
                'or run "lapcraft track show" without --surfaces, which names likely ones.'
            )
    border = np.ones_like(clear)
    border[1:-1, 1:-1] = False
    ground = None if clear[border].mean() > 0.5 else commonest(colours[border & ~clear])
    pairs = list(zip(masks, surfaces.values(), strict=True))
    walls = np.any([np.zeros_like(clear), *(mask for mask, kind in pairs if not kind)], axis=0)
    covered = ndimage.maximum_filter(np.any(masks, axis=0) & ~walls, 2 * _RIM_PX + 1)
    labels = ndimage.label(covered)[0]
    for number, spans in enumerate(ndimage.find_objects(labels), 1):
        box = tuple(slice(max(each.start - 3, 0), each.stop + 3) for each in spans)
        own = labels[box] == number
        beside = ndimage.maximum_filter(own, 7) & ~covered[box] & ~clear[box]
        if ground is not None:
            own &= ~like(colours[box], ground) | np.any([mask[box] for mask in masks], axis=0)
            beside &= ~like(colours[box], ground)
        if (under := commonest(colours[box][beside]) if beside.any() else ground) is not None:
            colours[box][own] = under
    if ground is not None:
        colours[walls] = ground
    areas = [(part, surface) for mask, surface in pairs if surface for part in polygons(mask)]
    if len(areas) > MAX_PATCHES:
        raise InputError(
            f"{source}: {len(areas):,} areas have those colours; the limit is {MAX_PATCHES:,}. "
            "Paint each surface in one flat colour."
        )
    return Picture(colours, clear | walls if ground is None else picture.clear), areas


def patches_of(areas: Sequence[Area], frame: Frame, source: object) -> tuple[Patch, ...]:
    outlines = (frame.from_file(shapely.get_coordinates(area)[:-1]) for area, _ in areas)
    return tuple(
        parse(Patch, dict(surface) | {"points": points.tolist()}, f"{source}, a painted surface")
        for points, (_, surface) in zip(outlines, areas, strict=True)
    )


def doubts(picture: Picture, found: FoundRoad, cuts: Sequence[Floats]) -> list[str]:
    """A sentence for each plain colour on the road that was not taken for a surface."""
    region, width = found.region, found.middle.width()
    colours = np.broadcast_to(picture.colours, (*picture.colours.shape[:2], 3))
    islands = [shapely.Polygon(ring) for ring in region.rings[1:]]
    seen = [(at, "a line painted across the road") for at in cuts] + [
        (shapely.get_coordinates(island.representative_point())[0], "a solid obstacle")
        for island in islands
        if island.area < (_LARGEST_WIDTHS * width) ** 2
    ]
    notes: dict[str, str] = {}
    for at, taken_for in seen:
        (left, top), reach = at.astype(int).clip(0), max(int(width / 10), 2)
        window = colours[max(top - reach, 0) : top + reach, max(left - reach, 0) : left + reach]
        if not window.size or (picture.clear is not None and picture.clear[top, left]):
            continue
        colour = commonest(window.reshape(-1, 3))
        is_ground = like(colours[[0, -1]], colour).mean() > 0.5
        if np.ptp(colour) >= 40 and not is_ground and like(window, colour).mean() > 0.9:
            name = colour_name(np.array(colour, float))
            notes[as_hex(colour)] = (
                f"Took the {name} area at {place(at)} for {taken_for}. If it is a surface, pass "
                f"--surfaces {as_hex(colour)}:ice, or with mud or boost."
            )
    return list(notes.values())[:_MOST_NOTES]


def like(colours: np.ndarray, colour: Sequence[int]) -> Mask:
    gaps = ((colours[..., at].astype(np.int32) - colour[at]) ** 2 for at in range(3))
    return np.asarray(sum(gaps) < _SAME_COLOUR**2)


def _solid_parts(mask: Mask) -> Mask:
    return np.asarray(ndimage.maximum_filter(ndimage.minimum_filter(mask, _SPECK_PX), _SPECK_PX))


def commonest(colours: np.ndarray) -> tuple[int, ...]:
    distinct, counts = np.unique(colours, axis=0, return_counts=True)
    return tuple(distinct[counts.argmax()].tolist())


def as_hex(colour: Sequence[int]) -> str:
    return bytes(colour).hex()


def polygons(mask: Mask) -> Iterator[shapely.Polygon]:
    """Outlines with no holes: an area is cut in two through each of its own."""
    rows = np.flatnonzero(mask.any(axis=1)).tolist()
    strips = [shapely.box(x0, y, x1, y + 1) for y in rows for x0, x1 in runs(mask[y])]
    parts = list(shapely.get_parts(shapely.union_all(strips).simplify(0.8)))
    while parts:
        if not (part := parts.pop()).interiors:
            yield part
            continue
        x = shapely.Polygon(part.interiors[0]).representative_point().x
        left, top, right, bottom = part.bounds
        for half in (shapely.box(left, top, x, bottom), shapely.box(x, top, right, bottom)):
            parts += [each for each in shapely.get_parts(part & half) if each.area > 0]
