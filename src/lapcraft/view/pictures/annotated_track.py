"""A track as a picture, in which a wrong guess is seen at a glance."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from lapcraft.model.cars.body import Body
from lapcraft.model.ideal import IdealLap
from lapcraft.model.tracks.geometry import segments
from lapcraft.model.tracks.track import Floats, Frame, Route, Source, Track
from lapcraft.view.pictures.figure import NOTE_COLOUR, figure_with_notes
from lapcraft.view.pictures.track_layers import (
    PAPER,
    car_layers,
    filled,
    obstacle_layers,
    track_layers,
)
from lapcraft.view.track_shapes import TrackShapes

_ROUTE, _START, _WARNING, _WAYPOINT = "#2f7ed8", PAPER.start_line, "#c0392b", "#b8860b"
_PATHS = ("#00a6a6", "#8e6bd8", "#d45d9c", "#7a9a01")
_SOURCE, _UNUSED = "#7fb2a0", "#e8590c"
_MAX_DOTS, _MANY_DOTS = 40_000, 1000
_PLAN_IN = 8.5
_MAX_NOTES, _MAX_NUMBERED = 8, 40
_ARROWS = 16
_CLOSE_UP_WIDTHS = 8


_Conversion: TypeAlias = Callable[[Any], Any]


class _CloseUp(NamedTuple):
    title: str
    centre: Floats


def draw(track: Track, car: Body, lap: IdealLap | None) -> Figure:
    """The whole track and three close-ups, above the guesses and warnings."""
    notes = [(f"Warning: {text}", _WARNING) for text in track.warnings[:_MAX_NOTES]]
    notes += [(text, NOTE_COLOUR) for text in track.guesses[:_MAX_NOTES]]
    shapes = TrackShapes(track)
    middle, size_m = shapes.extent
    corners = np.array([middle - size_m / 2, middle + size_m / 2])
    unused = track.source.unused if track.source else None
    across, up = np.ptp(corners if unused is None else np.vstack([corners, unused]), axis=0) + 1e-9
    figure = figure_with_notes(float(np.clip(_PLAN_IN * up / across, 6, 9)) + 1.5, notes)
    close_ups = _close_ups(track, lap)
    grid = figure.add_gridspec(len(close_ups), 2, width_ratios=[_PLAN_IN, 2.6])
    plan, *insets = (
        figure.add_subplot(cell) for cell in [grid[:, 0], grid[0, 1], grid[1, 1], grid[2, 1]]
    )
    for axes in (plan, *insets):
        _draw_track(axes, shapes)
        if track.source:
            _draw_source(axes, track.source)
        _draw_starts(axes, track, car)
        if lap is not None:
            coloured = _draw_line(axes, lap)
    plan.update_datalim(corners)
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
    span_m = _CLOSE_UP_WIDTHS * shapes.width_m
    for letter, inset, close_up in zip("ABC", insets, close_ups, strict=True):
        _zoom(plan, inset, letter, close_up, min(span_m, max(across, up) / 7))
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
    plan.add_artist(
        Rectangle((left, bottom), span_m, span_m, fill=False, color=NOTE_COLOUR, lw=0.5)
    )
    plan.text(left, bottom + span_m, letter, color=NOTE_COLOUR, fontsize=9, ha="right", va="bottom")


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
        axis.set_label_text(f"{_plain(name)} in the file", color=NOTE_COLOUR, fontsize=9)
        axis.set_tick_params(colors=NOTE_COLOUR, labelsize=8)


def _conversions(scale: float, offset_m: float) -> tuple[_Conversion, _Conversion]:
    """From metres to one of a file's coordinates, and back."""
    return (lambda metres: (metres - offset_m) / scale), (lambda own: own * scale + offset_m)


def _plain(text: str) -> str:
    """Text that Matplotlib will not read as a formula."""
    return text.replace("$", r"\$")


def _draw_track(axes: Axes, shapes: TrackShapes) -> None:
    track = shapes.track
    swept = [np.array(each.ground().exterior.coords) for each in track.obstacles if each.moves]
    for layer in (
        *track_layers(shapes, PAPER, 0.8),
        filled(swept, PAPER.moving_obstacle, alpha=0.25),
        *obstacle_layers(track.obstacles, 0.0, PAPER),
    ):
        axes.add_artist(layer)
    for index, path in enumerate(track.paths):
        label = f"path {index + 1}" if index < len(_PATHS) else None
        _draw_route(axes, path, _PATHS[index % len(_PATHS)], label)
    _draw_route(axes, track.route, _ROUTE, "route")


def _draw_source(axes: Axes, source: Source) -> None:
    """What the file held, faintly, and what went unused."""
    label: str | None = f"{source.what} in the file"
    layer = 0.9 if source.what == "walls" else 1.05  # The road, at 1, would hide what lies on it.
    faint: dict[str, Any] = {"color": _SOURCE, "alpha": 0.45, "zorder": layer}
    if source.lines:
        axes.add_collection(LineCollection(source.lines, linewidths=3, label=label, **faint))
        label = None
    if source.points is not None:
        size = 2.5 if source.what == "paint" else 11
        shown = source.points[:: 1 + len(source.points) // _MAX_DOTS]
        axes.plot(*shown.T, ".", markersize=size, markeredgewidth=0, label=label, **faint)
    if source.unused is not None and len(source.unused):
        size = 1.5 if len(source.unused) > _MANY_DOTS else 3.5
        axes.plot(*source.unused.T, "x", color=_UNUSED, markersize=size, mew=0.7, label="unused")


def _draw_route(axes: Axes, route: Route, colour: str, label: str | None) -> None:
    axes.plot(*route.path.T, color=colour, linewidth=0.6, linestyle="--", label=label)
    at_m = (np.arange(_ARROWS) + 0.5) * route.length_m / _ARROWS
    places = route.points_at(at_m)
    ahead = route.points_at(at_m + np.min(route.left_m + route.right_m) / 4) - places
    _arrows(axes, places, np.arctan2(ahead[:, 1], ahead[:, 0]), colour, 0.14)


def _draw_starts(axes: Axes, track: Track, car: Body) -> None:
    starts = np.array(track.starts)
    _arrows(axes, starts[:, :2], starts[:, 2], _START, 0.4)
    axes.plot(*starts[:, :2].T, "o", color=_START, markersize=3, label="start")
    for layer in car_layers(car, track.starts[0], _START, PAPER):
        axes.add_artist(layer).set_zorder(4)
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
