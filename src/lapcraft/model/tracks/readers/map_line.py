"""A centre line saved beside a ROS map. The map itself has neither a start nor a direction."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.limits import MIN_WIDTH_M
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.pictures.build import Landmark
from lapcraft.model.tracks.pictures.lines import Middle
from lapcraft.model.tracks.readers import read_track
from lapcraft.model.tracks.track import Floats

_SUFFIXES = (".csv", ".tsv", ".txt")
_KINDS = ("cent(er|re)", "rac(e|ing)line", "waypoint|wps?$|traj")
"""What such a file's name says that it is, the most trusted first."""
_MOST_TRIED = 6
_ON_ROAD_SHARE = 0.9
_LEAST_LAP_SHARE = 0.5


def line_beside(path: Path, middle: Middle, pixel: Callable[[Floats], Floats]) -> Landmark | None:
    """The start and way of the first line near `path` that follows the road with this middle.

    `pixel` converts from the map's metres.
    """
    for file in _likely_files(path)[:_MOST_TRIED]:
        try:
            track = read_track(file, TrackOptions(width_m=MIN_WIDTH_M))
        except InputError:
            continue
        at_m = np.linspace(0, track.length_m, 2 * len(middle.points), endpoint=False)
        line = pixel(track.frame.to_file(track.route.points_at(at_m)))
        gaps, nearest = KDTree(middle.points).query(line)
        follows = (gaps <= 1.5 * middle.room[nearest]).mean() >= _ON_ROAD_SHARE
        if follows and len(set(nearest)) >= _LEAST_LAP_SHARE * len(middle.points):
            return Landmark(f"the first point of {file.name}", line[0], line, file.name)
    return None


def _likely_files(path: Path) -> list[Path]:
    """Tables that are named as lines, or just as the map is. Those with its name come first."""
    name = _plain(path.stem).removesuffix("map")
    ranked = []
    for file in path.parent.iterdir():
        stem = _plain(file.stem)
        kinds = [bool(re.search(kind, stem)) for kind in _KINDS]
        kinds.append(stem.removesuffix("map") == name)
        if file.suffix.lower() in _SUFFIXES and any(kinds) and file.is_file():
            ranked.append((name not in stem, kinds.index(True), len(stem), file))
    return [file for *_, file in sorted(ranked)]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
