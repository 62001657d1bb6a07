"""Many tracks on one sheet, to compare their shapes."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from lapcraft.model.tracks.track import Track

_CELL_IN = 1.7
_FILL = 0.82


def draw_sheet(tracks: Sequence[Track]) -> Figure:
    """Each track fills its own cell, above its name and length. A dot marks the start."""
    columns = min(math.ceil(math.sqrt(1.5 * len(tracks))), len(tracks))
    rows = math.ceil(len(tracks) / columns)
    cell_in = max(_CELL_IN, 8 / columns)
    figure = Figure(figsize=(cell_in * columns, cell_in * rows))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, columns), ylim=(-rows, 0))
    axes.set_axis_off()
    for index, track in enumerate(tracks):
        row, column = divmod(index, columns)
        points = np.vstack([wall.points for wall in track.walls])
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        scale = _FILL / np.ptp(points, axis=0).max()
        shift = np.array([column + 0.5, -row - 0.46]) - scale * middle
        walls = [wall.points * scale + shift for wall in track.walls]
        axes.add_collection(LineCollection(walls, colors="#222222", linewidths=0.6))
        axes.plot(*(track.route.points[0] * scale + shift), "o", color="#1a9850", markersize=3)
        label = f"{track.name}, {track.length_m:,.0f} m"
        axes.text(column + 0.5, -row - 0.95, label, ha="center", fontsize=7, parse_math=False)
    return figure
