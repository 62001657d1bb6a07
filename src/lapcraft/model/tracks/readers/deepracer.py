"""A NumPy array of waypoints in metres: DeepRacer's centre, inner and outer, or a bare line."""

import io
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_bytes
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.centre_line import check_count
from lapcraft.model.tracks.edges import room_beside
from lapcraft.model.tracks.geometry import cross, norm
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.source_check import LINE_REMEDY
from lapcraft.model.tracks.strays import find_stray, stray_error
from lapcraft.model.tracks.track import Floats, Frame, Source, Track

_EXPECTED = "N × 6 numbers (centre, inner and outer x, y), or N × 2 for a bare line"
_SAME_POINT_M = 1e-4


def read(path: Path, options: TrackOptions) -> Track:
    rows = _array(path)
    for row in np.flatnonzero(~(np.abs(rows) < 1e12).all(axis=1))[:1]:
        raise InputError(f"{path}, row {row}: holds a value that is no coordinate. Remove the row.")
    rows = rows[np.r_[True, norm(np.diff(rows[:, :2], axis=0)) > _SAME_POINT_M]]
    check_count(len(rows), path)
    if (stray := find_stray(np.split(rows, rows.shape[1] // 2, axis=1))) and stray.far:
        raise stray_error(stray.point, path)
    sides = _sides(rows, path) if rows.shape[1] == 6 and options.width_m is None else None
    track = track_in_frame(path.stem, rows[:, :2], sides, options, path, Frame())
    line = track.frame.from_file(rows[:, :2])
    return replace(track, source=Source("points", LINE_REMEDY, (line,)))


def _array(path: Path) -> Floats:
    """The numbers, read only once the header shows that they are plain and all there."""
    data = read_bytes(path)
    file = io.BytesIO(data)
    try:
        old = npy.read_magic(file) == (1, 0)
        with warnings.catch_warnings(action="ignore"):  # About headers that Python 2 wrote.
            header = npy.read_array_header_1_0(file) if old else npy.read_array_header_2_0(file)
    except Exception:  # A damaged header can raise anything as it is parsed.
        raise InputError(f"{path}: not a NumPy .npy file. Save or download it again.") from None
    shape, by_column, dtype = header
    if dtype.kind not in "fiu":
        held = "pickled objects, which are never loaded" if dtype.hasobject else f"{dtype} values"
        raise InputError(
            f"{path}: holds {held}; expected {_EXPECTED}. "
            "Save it with numpy.save(path, numpy.array(rows, dtype=float))."
        )
    if len(shape) != 2 or shape[1] not in (2, 6) or shape[0] < 1:
        raise InputError(
            f"{path}: holds an array of shape {shape}; expected {_EXPECTED}. "
            "Check that it is the right file."
        )
    limits.check_point_count(shape[0], path)
    count = shape[0] * shape[1]
    if len(data) - file.tell() < count * dtype.itemsize:
        raise InputError(f"{path}: ends before its {shape[0]:,} rows do. Download it again.")
    values = np.frombuffer(data, dtype, count, file.tell()).astype(np.float64)
    return values.reshape(shape, order="F" if by_column else "C")


def _sides(rows: Floats, path: Path) -> Floats:
    """(n, 2) the room to the left and right. "Inner" is on the right of a clockwise track."""
    centre, inner, outer = rows[:, :2], rows[:, 2:4], rows[:, 4:]
    ahead = np.gradient(centre, axis=0)
    inner_left, outer_left = (cross(ahead, edge - centre) > 0 for edge in (inner, outer))
    if (inner_left != outer_left).mean() < 0.8:
        raise InputError(
            f"{path}: the first two columns do not run between the other two pairs; expected "
            f"{_EXPECTED}. Reorder them, or pass --width-m to use the first two alone."
        )
    edges = (inner, outer) if inner_left.mean() > 0.5 else (outer, inner)
    index = np.arange(len(rows))
    sides = np.column_stack([room_beside(centre, edge, index, closed=False) for edge in edges])
    return np.maximum(sides, np.median(sides) / 10)
