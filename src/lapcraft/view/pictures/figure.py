"""What every saved figure shares: its notes, and its file."""

import textwrap
import warnings
from collections.abc import Iterable
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from lapcraft.io.files import replacing

NOTE_COLOUR = "#555555"
_WIDTH_IN, _LINE_IN = 12.0, 0.2


def figure_with_notes(height_in: float, notes: Iterable[tuple[str, str]]) -> Figure:
    """A figure with `height_in` for its plots, above notes that each have a text and a colour."""
    lines = [
        (line, colour) for text, colour in notes for line in textwrap.wrap(text, 160, max_lines=3)
    ]
    notes_in = _LINE_IN * (len(lines) + 1)
    whole_in = height_in + notes_in
    figure = Figure(figsize=(_WIDTH_IN, whole_in))
    figure.set_layout_engine("constrained", rect=(0, notes_in / whole_in, 1, height_in / whole_in))
    for row, (line, colour) in enumerate(lines):
        y = (notes_in - _LINE_IN * (row + 1)) / whole_in
        figure.text(0.02, y, line, color=colour, fontsize=9, parse_math=False)
    return figure


def save_picture(figure: Figure, path: Path) -> None:
    """Write a figure as a PNG."""
    with warnings.catch_warnings(), replacing(path) as file:
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Names come in any script.
        FigureCanvasAgg(figure)
        figure.savefig(file, format="png", dpi=150)
