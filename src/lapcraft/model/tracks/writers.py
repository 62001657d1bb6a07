"""Writing a track in the format that a file's name asks for."""

from dataclasses import replace
from pathlib import Path

import shapely

from lapcraft.io.errors import InputError
from lapcraft.io.files import write_text
from lapcraft.model.tracks.geometry import first_pose
from lapcraft.model.tracks.native import save_track
from lapcraft.model.tracks.readers import centre_line_csv
from lapcraft.model.tracks.road import Road
from lapcraft.model.tracks.track import Track

_SAME_WALL_SHARE = 0.02
"""Walls within this share of the narrowest width are the same. Simplifying moves one far less."""


def write_track(track: Track, path: Path) -> Track:
    """Write `.json` or `.csv`. Returns the track, with a warning if the format loses part of it."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        save_track(track, path)
        return track
    if suffix != ".csv":
        raise InputError(
            f"{path}: cannot tell which format to write. End the name in .json for a whole "
            "track, or .csv for a centre line."
        )
    write_text(path, centre_line_csv.to_text(track))
    parts = {
        "own walls, starts or waypoints": track.waypoints is not None or not is_only_a_road(track),
        "obstacles": track.obstacles,
        "open edges or patches": track.has_surfaces,
        "further paths": track.paths,
    }
    lost = ", nor its ".join(part for part, present in parts.items() if present)
    if not lost:
        return track
    warning = f"A centre line cannot hold this track's {lost}; a .json file can."
    return replace(track, warnings=(*track.warnings, warning))


def is_only_a_road(track: Track) -> bool:
    """Whether the route and its widths would give the same walls and start again."""
    edge = shapely.boundary(Road(track.route).surface())
    near_edge = edge.buffer(_SAME_WALL_SHARE * track.width_min_m)
    walls = [shapely.LineString(wall.points) for wall in track.walls if wall.level is None]
    same_start = track.starts == (first_pose(track.route),)
    return same_start and near_edge.covers(shapely.MultiLineString(walls))
