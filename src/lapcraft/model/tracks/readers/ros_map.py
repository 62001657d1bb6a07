"""A ROS occupancy map: a YAML file and the picture that it names. Metres are the map's own."""

from pathlib import Path

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.geometry import place
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.pictures.build import (
    Landmark,
    Placing,
    beside,
    build_track,
    driving_line,
)
from lapcraft.model.tracks.pictures.decode import Picture, decode
from lapcraft.model.tracks.pictures.map_file import MapFile, read_map_file
from lapcraft.model.tracks.pictures.regions import Layer
from lapcraft.model.tracks.pictures.search import FoundRoad, NoRoadError, find_road
from lapcraft.model.tracks.readers.map_line import line_beside
from lapcraft.model.tracks.track import Floats, Frame, Track

_UNKNOWN_GREY = 205
"""What `map_saver` writes for unseen ground, though some maps' `free_thresh` would call it free."""
_NARROWEST_M = 0.2


def read(path: Path, options: TrackOptions) -> Track:
    if options.width_m is not None:
        raise InputError(
            f"{path}: a map has its own walls, which --width-m cannot change. Leave it out, or "
            "resize the whole map with --scale or --length-m."
        )
    file = read_map_file(path)
    picture = decode(file.image)
    rows, columns = picture.colours.shape[:2]
    x, y, yaw = file.origin
    # Pixels to the map's metres: rows run downwards from the top, and the origin is at the bottom.
    axes = file.resolution_m * np.array([[np.cos(yaw), np.sin(yaw)], [np.sin(yaw), -np.cos(yaw)]])
    corner = np.array([x, y]) - rows * axes[1]

    def pixel(point: tuple[float, float] | Floats) -> Floats:
        return np.asarray((point - corner) @ np.linalg.inv(axes))

    at = None if options.road is None else pixel(options.road)
    if at is not None and not (0 <= at[0] < columns and 0 <= at[1] < rows):
        raise InputError(
            f"{path}: --road {place(np.array(options.road))} is off the map, whose corners are "
            f"{place(np.array([x, y]))} and {place(corner + columns * axes[0])}. Give it in metres."
        )
    resized = options.scale is not None or options.length_m is not None
    narrowest = 0 if resized else _NARROWEST_M / file.resolution_m
    found = _find(_layers(picture, file), options, at, narrowest, path)
    origin = Landmark("the map's origin", pixel((0, 0)))
    landmark = line_beside(path, found.middle, pixel) or beside(found.middle, origin)
    line = driving_line(found.middle, options.closed, landmark)
    metres = options.length_m / line.length if options.length_m else options.scale
    factor = (metres or file.resolution_m) / file.resolution_m
    placing = Placing(axes * factor, corner * factor, Frame.scaled(factor))
    name = path.stem.removesuffix("_map") or path.stem
    return build_track(name, found, line, landmark, placing, file.guesses, options, path)


def _layers(picture: Picture, file: MapFile) -> list[Layer]:
    """What is known to be free; then, if that differs, all that is not a wall."""
    colours = picture.colours
    grey = colours[..., 0] if colours.shape[2] == 1 else colours.sum(axis=2, dtype=np.uint16) // 3
    values = np.arange(256)
    darkness = values / 100 if file.raw else values / 255 if file.negate else 1 - values / 255
    is_wall = (darkness > file.occupied) & (darkness <= 1)
    is_free = (darkness <= file.free) & ~is_wall & (values != _UNKNOWN_GREY)
    wall, free = is_wall[grey], is_free[grey]
    if picture.clear is not None:
        wall, free = wall & ~picture.clear, free & ~picture.clear
    layers = [Layer("free", free, wall)]
    if np.count_nonzero(~wall & ~free) > np.count_nonzero(wall):
        layers.append(Layer("grey", ~wall))
    return layers


def _find(
    layers: list[Layer], options: TrackOptions, at: Floats | None, narrowest: float, path: Path
) -> FoundRoad:
    reasons = []
    for layer in layers:
        try:
            return find_road([layer], options.closed, at, narrowest)
        except NoRoadError as reason:
            reasons.append(reason)
    raise InputError(
        f"{path}: no track in this map; found {reasons[0]}. Close any gap in its walls, or pass "
        "--road X,Y (a point on the road, in metres) or --open (to race from end to end).",
        code="no_road",
    )
