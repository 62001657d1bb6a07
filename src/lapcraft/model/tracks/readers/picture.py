"""A painted picture of a road, or the picture of a ROS map. The file's coordinates are pixels."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import place
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.pictures import painted_surfaces, start_line
from lapcraft.model.tracks.pictures.build import (
    Landmark,
    Placing,
    beside,
    build_track,
    driving_line,
)
from lapcraft.model.tracks.pictures.decode import Picture, decode
from lapcraft.model.tracks.pictures.lines import Middle
from lapcraft.model.tracks.pictures.map_file import map_file_of
from lapcraft.model.tracks.pictures.mending import whole_road
from lapcraft.model.tracks.pictures.palette import has_edges, layers_of, palette_of
from lapcraft.model.tracks.pictures.search import FoundRoad, NoRoadError
from lapcraft.model.tracks.pictures.unnamed_patches import UnnamedPatch, notes_on, with_patches
from lapcraft.model.tracks.readers import ros_map
from lapcraft.model.tracks.surfaces import Surface, coloured_surfaces
from lapcraft.model.tracks.track import Floats, Frame, Track

_USUAL_WIDTH_M = 12.0
_NECK_M = 7.0
"""The guessed scale leaves the narrowest place this wide, so that a full-size car fits."""
_WIDEST_M = 40.0
_THINNEST_PX = 4
_SMALLEST_SHARE = 0.1
"""Of the picture's longer side. A smaller loop is a letter or a logo."""


def read(path: Path, options: TrackOptions) -> Track:
    if map_file := map_file_of(path):
        track = ros_map.read(map_file, options)
        note = f"Read as a ROS map, with {map_file.name}. Move that away to read the picture alone."
        return replace(track, guesses=(note, *track.guesses))
    return from_picture(decode(path), path, options)


def from_picture(picture: Picture, path: Path, options: TrackOptions) -> Track:
    """`path` only names it."""
    rows, columns = picture.colours.shape[:2]
    at = None if options.road is None else np.array(options.road)
    if at is not None and not (0 <= at[0] < columns and 0 <= at[1] < rows):
        raise InputError(
            f"{path}: --road {place(at)} is outside the picture's {columns} × {rows} pixels. "
            "Count from its top left corner."
        )
    areas: list[painted_surfaces.Area] = []
    if options.surfaces:
        named = coloured_surfaces(options.surfaces)
        picture, areas = painted_surfaces.lift_surfaces(picture, named, path)
    try:
        found, cuts, green = _find(picture, options.closed, at)
        found, unnamed = with_patches(picture, found, options.closed)
    except NoRoadError as reason:
        raise InputError(
            f"{path}: no track in this picture; found {reason}. Paint the road in one flat colour "
            "on another, or pass --road X,Y (a pixel on the road) or --open (from end to end).",
            code="no_road",
        ) from None
    # A green patch is the start, whatever its size.
    unnamed = [each for each in unnamed if green is None or not _covers([each], green, 0)]
    cuts = [cut for cut in cuts if not _covers(unnamed, cut, found.middle.width() / 2)]
    cut = start_line.most_chequered(picture, cuts, found.middle.width()) if cuts else None
    marks = (Landmark("the painted line", pixel) for pixel in (cut, green) if pixel is not None)
    landmark = next((each for each in marks if beside(found.middle, each)), None)
    areas = [*((each.outline, Surface()) for each in unnamed), *areas]
    line = driving_line(found.middle, options.closed, landmark)
    metres, guesses = _scale(line, options, path)
    if len(cuts) > 1:
        guesses.append(
            f"The road goes on under the lines at {', '.join(map(place, cuts))}. Paint one in the "
            "ground's colour if it is a wall."
        )
    guesses += [*notes_on(unnamed), *painted_surfaces.doubts(picture, found, cuts)]
    frame = Frame.scaled(metres, y_down=True, offset_m=(0, rows * metres))
    placing = Placing(np.diag(frame.scale), np.array(frame.offset_m), frame)
    track = build_track(path.stem, found, line, landmark, placing, guesses, options, path)
    return replace(track, patches=painted_surfaces.patches_of(areas, frame, path))


def _covers(patches: list[UnnamedPatch], pixel: Floats, reach: float) -> bool:
    return any(each.outline.distance(shapely.Point(pixel)) <= reach for each in patches)


def _find(
    picture: Picture, closed: bool | None, at: Floats | None
) -> tuple[FoundRoad, list[Floats], Floats | None]:
    """The road, each line across it that was taken for paint, and the place of any green mark."""
    palette = palette_of(picture)
    layers = layers_of(picture, palette) if len(palette.colours) else []
    if len(layers) < 2:
        raise NoRoadError("one colour all over")
    mark = None
    if (patch := start_line.green_line(picture)) is not None:
        layers = [start_line.paved(layer, patch) for layer in layers]
        mark = shapely.get_coordinates(patch.centroid)[0]
    blended = NoRoadError("many blended colours and no clear road, as in a photograph")
    doubtful = at is None and not palette.flat
    try:
        found, cuts = whole_road(layers, closed, at)
    except NoRoadError as reason:
        raise blended if doubtful else reason from None
    if doubtful and not found.unmistakable:
        raise blended
    # A thin loop with much more of its colour about may be one edge of a broken outline.
    alone = found.region.pixels > 0.85 * np.count_nonzero(found.region.layer.mask)
    if found.middle.width() < _THINNEST_PX and not (alone and found.middle.closed):
        raise NoRoadError(f"only thin lines, where a road must be {_THINNEST_PX} pixels wide")
    if not has_edges(picture, found.region):
        raise NoRoadError("smooth shading with no edges to a road, as in a photograph")
    extent = np.ptp(found.region.rings[0], axis=0).max()
    if at is None and extent < _SMALLEST_SHARE * max(picture.colours.shape):
        raise NoRoadError(f"only small shapes, the likeliest {extent:.0f} pixels across")
    return found, cuts, mark


def _scale(line: Middle, options: TrackOptions, path: Path) -> tuple[float, list[str]]:
    """Metres to a pixel, and the words if that is a guess."""
    given = {
        "--scale": options.scale,
        "--length-m": options.length_m and options.length_m / line.length,
        "--width-m": options.width_m and options.width_m / line.width(),
    }
    chosen = {flag: metres for flag, metres in given.items() if metres}
    if len(chosen) > 1:
        raise InputError(f"{path}: {' and '.join(chosen)} each set a picture's scale. Pass one.")
    if chosen:
        return chosen.popitem()[1], []
    width_m = np.clip(_NECK_M * line.width() / (2 * line.room.min()), _USUAL_WIDTH_M, _WIDEST_M)
    metres = float(f"{width_m / line.width():.3g}")
    return metres, [
        f"The picture has no scale; guessed {metres:g} m a pixel, which makes the road about "
        f"{width_m:.0f} m wide. Pass --scale, --length-m or --width-m to choose another."
    ]
