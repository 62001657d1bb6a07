"""A track as a picture, in which a wrong guess is seen at a glance."""

import textwrap
import warnings
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from lapcraft.errors import InputError
from lapcraft.files import replacing
from lapcraft.tracks.track import Floats, Track

_WALL, _ROUTE, _START, _WARNING, _GUESS = "#222222", "#2f7ed8", "#1a9850", "#c0392b", "#555555"
_LEVELS = ("#8e44ad", "#e67e22", "#16a085", "#d81b60")
_WIDTH_IN = 11.0
_LINE_IN = 0.2
_MAX_NOTES = 8
_ARROWS = 16


def save_picture(track: Track, path: Path) -> None:
    """Write a PNG of the walls, route, start and direction, above the guesses and warnings."""
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: the picture is a PNG. End its name in .png.")
    with warnings.catch_warnings(), replacing(path) as file:
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Names come in any script.
        figure = draw(track)
        FigureCanvasAgg(figure)
        figure.savefig(file, format="png", dpi=150)


def draw(track: Track) -> Figure:
    notes = [(f"Warning: {text}", _WARNING) for text in track.warnings[:_MAX_NOTES]]
    notes += [(text, _GUESS) for text in track.guesses[:_MAX_NOTES]]
    lines = [
        (line, colour) for text, colour in notes for line in textwrap.wrap(text, 140, max_lines=3)
    ]
    across, up = np.ptp(np.vstack([wall.points for wall in track.walls]), axis=0) + 1e-9
    notes_in = _LINE_IN * (len(lines) + 1)
    height_in = float(np.clip(_WIDTH_IN * up / across, 4, 10)) + 1 + notes_in
    figure = Figure(figsize=(_WIDTH_IN, height_in))
    figure.set_layout_engine(
        "constrained", rect=(0, notes_in / height_in, 1, 1 - notes_in / height_in)
    )
    axes = figure.add_subplot()
    draw_plan(axes, track)
    axes.set_title(track.summary, parse_math=False)
    axes.set(xlabel="x (m)", ylabel="y (m)")
    figure.legend(loc="outside upper center", ncols=6, frameon=False, fontsize=9)
    for row, (line, colour) in enumerate(lines):
        y = (notes_in - _LINE_IN * (row + 1)) / height_in
        figure.text(0.02, y, line, color=colour, fontsize=9, parse_math=False)
    return figure


def draw_plan(axes: Axes, track: Track) -> None:
    """Draw a track from above, to scale."""
    for level in dict.fromkeys(wall.level for wall in track.walls):
        axes.add_collection(
            LineCollection(
                [wall.points for wall in track.walls if wall.level == level],
                colors=_WALL if level is None else _LEVELS[level % len(_LEVELS)],
                linewidths=0.8 if level is None else 1.6,
                label="wall" if level is None else f"wall on level {level}",
            )
        )
    route = track.route
    axes.plot(*route.path.T, color=_ROUTE, linewidth=0.6, linestyle="--", label="route")
    at_m = (np.arange(_ARROWS) + 0.5) * route.length_m / _ARROWS
    places = route.points_at(at_m)
    ahead = route.points_at(at_m + track.width_min_m / 4) - places
    _arrows(axes, places, np.arctan2(ahead[:, 1], ahead[:, 0]), _ROUTE, 0.14)
    starts = np.array(track.starts)
    _arrows(axes, starts[:, :2], starts[:, 2], _START, 0.4)
    axes.plot(*starts[:, :2].T, "o", color=_START, markersize=5, label="start")
    if not route.closed:
        axes.plot(*route.points[-1], "s", color=_WARNING, markersize=5, label="finish")
    axes.set_aspect("equal", adjustable="datalim")
    axes.ticklabel_format(style="plain", useOffset=False)


def _arrows(
    axes: Axes, places: Floats, headings_rad: Floats, colour: str, length_in: float
) -> None:
    axes.quiver(
        *places.T,
        np.cos(headings_rad),
        np.sin(headings_rad),
        color=colour,
        units="inches",
        scale=1 / length_in,
        scale_units="inches",
        width=0.022,
        headwidth=4,
        zorder=3,
    )
