"""A track as a picture, in which a wrong guess is seen at a glance."""

import textwrap
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle

from lapcraft.io.files import replacing
from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.geometry import segments
from lapcraft.model.tracks.ideal import IdealLap
from lapcraft.model.tracks.obstacles import box_corners
from lapcraft.model.tracks.road import Road
from lapcraft.model.tracks.track import Floats, Frame, Route, Track

_WALL, _ROUTE, _START, _WARNING, _GUESS = "#222222", "#2f7ed8", "#1a9850", "#c0392b", "#555555"
_ROAD, _WAYPOINT, _FIXED, _MOVING = "#ebebeb", "#b8860b", "#7a5c3e", "#e67e22"
_PATHS = ("#00a6a6", "#8e6bd8", "#d45d9c", "#7a9a01")
_LEVELS = ("#8e44ad", "#e67e22", "#16a085", "#d81b60")
_WIDTH_IN, _PLAN_IN = 12.0, 8.5
_LINE_IN = 0.2
_MAX_NOTES, _MAX_NUMBERED = 8, 40
_ARROWS = 16
_CLOSE_UP_WIDTHS = 8


_Conversion: TypeAlias = Callable[[Any], Any]


class _CloseUp(NamedTuple):
    title: str
    centre: Floats


def save_picture(figure: Figure, path: Path) -> None:
    """Write a figure as a PNG."""
    with warnings.catch_warnings(), replacing(path) as file:
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Names come in any script.
        FigureCanvasAgg(figure)
        figure.savefig(file, format="png", dpi=150)


def draw(track: Track, car: Body, lap: IdealLap | None) -> Figure:
    """The whole track and three close-ups, above the guesses and warnings."""
    notes = [(f"Warning: {text}", _WARNING) for text in track.warnings[:_MAX_NOTES]]
    notes += [(text, _GUESS) for text in track.guesses[:_MAX_NOTES]]
    lines = [
        (line, colour) for text, colour in notes for line in textwrap.wrap(text, 160, max_lines=3)
    ]
    across, up = np.ptp(np.vstack([wall.points for wall in track.walls]), axis=0) + 1e-9
    notes_in = _LINE_IN * (len(lines) + 1)
    height_in = float(np.clip(_PLAN_IN * up / across, 6, 9)) + 1.5 + notes_in
    figure = Figure(figsize=(_WIDTH_IN, height_in))
    figure.set_layout_engine(
        "constrained", rect=(0, notes_in / height_in, 1, 1 - notes_in / height_in)
    )
    close_ups = _close_ups(track, lap)
    grid = figure.add_gridspec(len(close_ups), 2, width_ratios=[_PLAN_IN, 2.6])
    plan, *insets = (
        figure.add_subplot(cell) for cell in [grid[:, 0], grid[0, 1], grid[1, 1], grid[2, 1]]
    )
    for axes in (plan, *insets):
        _draw_road(axes, track)
        _draw_obstacles(axes, track)
        _draw_starts(axes, track, car)
        if lap is not None:
            coloured = _draw_line(axes, lap)
    if track.waypoints is not None:
        _draw_waypoints(plan, track.waypoints)
    _label_plan(plan, track)
    handles, labels = plan.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=8, frameon=False, fontsize=9)
    if lap is not None:
        label = f"Ideal line for {_plain(car.name)}, {lap.time_s:.2f} s: speed (m/s)"
        figure.colorbar(
            coloured, ax=plan, location="bottom", label=label, shrink=0.5, aspect=40, pad=0.02
        )
    route = track.route
    span_m = _CLOSE_UP_WIDTHS * float(np.median(route.left_m + route.right_m))
    for letter, inset, close_up in zip("ABC", insets, close_ups, strict=True):
        _zoom(plan, inset, letter, close_up, min(span_m, max(across, up) / 7))
    for row, (line, colour) in enumerate(lines):
        y = (notes_in - _LINE_IN * (row + 1)) / height_in
        figure.text(0.02, y, line, color=colour, fontsize=9, parse_math=False)
    return figure


def _close_ups(track: Track, lap: IdealLap | None) -> list[_CloseUp]:
    route = track.route
    widths_m = route.left_m + route.right_m
    start = _CloseUp("start, with the car to scale", np.array(track.starts[0][:2]))
    if np.ptp(widths_m) > 0.01 * widths_m.min():
        second = _CloseUp(f"narrowest, {widths_m.min():.3g} m", route.points[widths_m.argmin()])
    else:
        second = _CloseUp("half-way", route.points_at(np.array([route.length_m / 2]))[0])
    if lap is None:
        return [
            start,
            second,
            _CloseUp(f"widest, {widths_m.max():.3g} m", route.points[widths_m.argmax()]),
        ]
    tightest = int(np.abs(lap.curvature_radpm).argmax())
    title = f"tightest bend, {lap.speed_mps[tightest]:.3g} m/s"
    return [start, second, _CloseUp(title, lap.points[tightest])]


def _zoom(plan: Axes, inset: Axes, letter: str, close_up: _CloseUp, span_m: float) -> None:
    left, bottom = close_up.centre - span_m / 2
    inset.set(xlim=(left, left + span_m), ylim=(bottom, bottom + span_m), xticks=[], yticks=[])
    inset.set_aspect("equal")
    inset.set_title(f"{letter}: {close_up.title}", fontsize=9)
    plan.add_artist(Rectangle((left, bottom), span_m, span_m, fill=False, color=_GUESS, lw=0.5))
    plan.text(left, bottom + span_m, letter, color=_GUESS, fontsize=9, ha="right", va="bottom")


def _label_plan(axes: Axes, track: Track) -> None:
    """Metres below and on the left; opposite them, the coordinates that --start and --road take."""
    axes.set_title(track.summary, parse_math=False)
    axes.set(xlabel="x (m)", ylabel="y (m)")
    axes.set_aspect("equal", adjustable="datalim")
    axes.ticklabel_format(style="plain", useOffset=False)
    frame = track.frame
    if (frame.scale, frame.offset_m) == (Frame().scale, Frame().offset_m):
        return
    top = axes.secondary_xaxis("top", _conversions(frame.scale[0], frame.offset_m[0]))
    right = axes.secondary_yaxis("right", _conversions(frame.scale[1], frame.offset_m[1]))
    for axis, name in zip((top.xaxis, right.yaxis), frame.axes, strict=True):
        axis.set_label_text(f"{_plain(name)} in the file", color=_GUESS, fontsize=9)
        axis.set_tick_params(colors=_GUESS, labelsize=8)


def _conversions(scale: float, offset_m: float) -> tuple[_Conversion, _Conversion]:
    """From metres to one of a file's coordinates, and back."""
    return (lambda metres: (metres - offset_m) / scale), (lambda own: own * scale + offset_m)


def _plain(text: str) -> str:
    """Text that Matplotlib will not read as a formula."""
    return text.replace("$", r"\$")


def _draw_road(axes: Axes, track: Track) -> None:
    for road in map(Road, (track.route, *track.paths)):
        cells = np.stack([road.left[:-1], road.left[1:], road.right[1:], road.right[:-1]], axis=1)
        axes.add_collection(PolyCollection(list(cells), color=_ROAD, linewidths=0.3, zorder=0))
    for level in dict.fromkeys(wall.level for wall in track.walls):
        axes.add_collection(
            LineCollection(
                [wall.points for wall in track.walls if wall.level == level],
                colors=_WALL if level is None else _LEVELS[level % len(_LEVELS)],
                linewidths=0.8 if level is None else 1.6,
                label="wall" if level is None else f"wall on level {level}",
            )
        )
    for index, path in enumerate(track.paths):
        label = f"path {index + 1}" if index < len(_PATHS) else None
        _draw_route(axes, path, _PATHS[index % len(_PATHS)], label)
    _draw_route(axes, track.route, _ROUTE, "route")


def _draw_route(axes: Axes, route: Route, colour: str, label: str | None) -> None:
    axes.plot(*route.path.T, color=colour, linewidth=0.6, linestyle="--", label=label)
    at_m = (np.arange(_ARROWS) + 0.5) * route.length_m / _ARROWS
    places = route.points_at(at_m)
    ahead = route.points_at(at_m + np.min(route.left_m + route.right_m) / 4) - places
    _arrows(axes, places, np.arctan2(ahead[:, 1], ahead[:, 0]), colour, 0.14)


def _draw_obstacles(axes: Axes, track: Track) -> None:
    """A moving one is drawn where its trip begins, on the ground that it sweeps."""
    for moves, colour, label in ((False, _FIXED, "obstacle"), (True, _MOVING, "moving obstacle")):
        if own := [obstacle for obstacle in track.obstacles if obstacle.moves == moves]:
            grounds = [np.array(obstacle.ground().exterior.coords) for obstacle in own if moves]
            axes.add_collection(PolyCollection(grounds, color=colour, alpha=0.25, linewidths=0))
            outlines = [obstacle.outline() for obstacle in own]
            axes.add_collection(PolyCollection(outlines, color=colour, zorder=2.4, label=label))


def _draw_starts(axes: Axes, track: Track, car: Body) -> None:
    starts = np.array(track.starts)
    _arrows(axes, starts[:, :2], starts[:, 2], _START, 0.4)
    axes.plot(*starts[:, :2].T, "o", color=_START, markersize=3, label="start")
    x_m, y_m, heading_rad = track.starts[0]
    corners = box_corners(car.length_m, car.width_m)
    body = complex(x_m, y_m) + corners * np.exp(1j * heading_rad)
    axes.add_patch(Polygon(np.column_stack([body.real, body.imag]), color=_START, zorder=4))
    if not track.closed:
        axes.plot(*track.route.points[-1], "s", color=_WARNING, markersize=5, label="finish")


def _draw_waypoints(axes: Axes, waypoints: Floats) -> None:
    axes.plot(*waypoints.T, "D", color=_WAYPOINT, markersize=5, zorder=5, label="waypoint")
    for index in range(0, len(waypoints), 1 + len(waypoints) // _MAX_NUMBERED):
        x_m, y_m = waypoints[index]
        axes.annotate(
            str(index + 1), (x_m, y_m), (5, 5), textcoords="offset points", color=_WAYPOINT
        )


def _draw_line(axes: Axes, lap: IdealLap) -> LineCollection:
    line = LineCollection(
        list(segments(lap.points)),
        array=lap.speed_mps[:-1],
        cmap="plasma",
        norm=Normalize(0, float(lap.speed_mps.max())),
        linewidths=1.2,
        capstyle="round",
        zorder=2.5,
    )
    axes.add_collection(line)
    return line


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
