"""Many tracks on one sheet, to compare their shapes."""

import math
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D

from lapcraft.model.tracks.track import Track
from lapcraft.view.pictures.track_layers import PAPER, track_layers
from lapcraft.view.track_shapes import TrackShapes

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
        shapes = TrackShapes(track)
        middle, size_m = shapes.extent
        to_cell = Affine2D().translate(*-middle).scale(_FILL / size_m.max())
        to_sheet = to_cell.translate(column + 0.5, -row - 0.46) + axes.transData
        for layer in track_layers(shapes, PAPER, 0.6):
            axes.add_artist(layer).set_transform(to_sheet)
        start = track.starts[0][:2]
        axes.plot(*start, "o", color=PAPER.start_line, markersize=3, transform=to_sheet)
        label = f"{track.name}, {track.length_m:,.0f} m"
        axes.text(column + 0.5, -row - 0.95, label, ha="center", fontsize=7, parse_math=False)
    return figure
