"""A centre line or racing line in delimited text, with or without widths."""

from pathlib import Path

import numpy as np

from lapcraft.tracks.centre_line import track_from_line
from lapcraft.tracks.options import TrackOptions
from lapcraft.tracks.track import Track


def read(path: Path, options: TrackOptions) -> Track:
    rows = np.loadtxt(path, delimiter=",")
    sides_m = rows[:, [3, 2]] if rows.shape[1] == 4 else None
    return track_from_line(path.stem, rows[:, :2], sides_m, options, path)
