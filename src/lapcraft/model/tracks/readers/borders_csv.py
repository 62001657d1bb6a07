"""A road's left and right borders in delimited text: as columns of one table, or as two tables."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.io.tables import Name, Table
from lapcraft.model.tracks.borders import road_between
from lapcraft.model.tracks.geometry import length_of
from lapcraft.model.tracks.gps import track_between_degrees
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.readers import centre_line_csv, gps_csv
from lapcraft.model.tracks.readers.border_names import PAIRS
from lapcraft.model.tracks.track import Floats, Frame, Track

_BORDER = "border bound bounds boundary edge limit limits side line lane track road tr pos"
_SIDES = (*PAIRS, ("l", "r"))
_AXES = ("x", "y", "z", "lon lng long longitude", "lat latitude")
_MARKS = " ".join([_BORDER, *(side for pair in _SIDES for side in pair)])
NAMES = tuple(Name(axis, _MARKS) for axis in _AXES)

_Found = list[dict[str, int]]
"""For each border, the column of each axis."""


def fits(table: Table) -> bool:
    """Plain `left_x` and `right_x` are a game's walls, which are kept exactly."""
    found, headings = _columns(table), table.headings or ()
    return bool(found) and ("lat" in found[0] or len(headings[found[0]["x"]].words) > 2)


def read(table: Table, options: TrackOptions) -> Track:
    table = centre_line_csv.without_pixels(table, options)
    found, path = _columns(table), table.path
    # One border may have fewer points than the other.
    parts = [table.with_numbers_in(list(side.values())) for side in found]
    if "lat" in found[0]:
        degrees = [
            gps_csv.degrees_in(part, side["lon"], side["lat"])
            for part, side in zip(parts, found, strict=True)
        ]
        track = track_between_degrees(path.stem, degrees, options, path)
    else:
        track = _in_plane(parts, found, options)
    if track is None:
        raise InputError(
            f"{path}: its left and right borders do not run side by side. Check the columns' "
            "names, and that each border's points are in order."
        )
    return track


def read_pair(name: str, tables: Sequence[Table], options: TrackOptions) -> Track | None:
    """The road between the lines of two tables, unless they are something else."""
    path = tables[0].path
    if all(map(gps_csv.fits, tables)):
        return track_between_degrees(name, [gps_csv.line_in(t) for t in tables], options, path)
    lines = [centre_line_csv.line_in(table, options) for table in tables]
    if any(line.rows.shape[1] > 2 for line in lines):
        return None  # Lines with widths are lanes.
    track = _between(name, [line.rows for line in lines], lines[0].frame, options, path)
    return track and replace(track, guesses=(*lines[0].guesses, *track.guesses))


def _in_plane(parts: list[Table], found: _Found, options: TrackOptions) -> Track | None:
    sides = [
        {axis: part.lengths_m(column, axis) for axis, column in side.items()}
        for part, side in zip(parts, found, strict=True)
    ]
    spread = {axis: np.ptp(values) for axis, values in sides[0].items()}
    axes, guesses = options.axes, []
    if axes is None and spread.get("z", -1) > 2 * spread.get("y", 0):
        axes = "x,z"
        guesses.append("Guessed that z points up, as in Unity. Pass --axes x,-z if mirrored.")
    frame = centre_line_csv.game_frame(axes) if axes else Frame()
    second = frame.axes[1] if frame.axes[1] in spread else list(spread)[1]
    lines = [frame.from_file(np.column_stack([side["x"], side[second]])) for side in sides]
    path = parts[0].path
    track = _between(path.stem, lines, frame, options, path)
    return track and replace(track, guesses=(*guesses, *track.guesses))


def _between(
    name: str, lines: list[Floats], frame: Frame, options: TrackOptions, source: object
) -> Track | None:
    if any(len(np.unique(line, axis=0)) < 3 or np.abs(line).max() > 1e12 for line in lines):
        return None
    near = min(length_of(line, closed=False) for line in lines) / 1000
    found = (centre_line_csv.recorded(line, options, exact=False) for line in lines)
    road = road_between(*(each.settled(near) for each in found))
    return road and road.track(name, options, source, frame)


def _columns(table: Table) -> _Found:
    for pair in _SIDES:
        left, right = (
            {
                name.words.split()[0]: column
                for name in NAMES
                for column, heading in enumerate(table.headings or ())
                if side in heading.words and heading.means(name)
            }
            for side in pair
        )
        for axes in ("xyz", "xy", "xz", ("lon", "lat")):
            if all(axis in left and axis in right for axis in axes):
                return [{axis: side[axis] for axis in axes} for side in (left, right)]
    return []
