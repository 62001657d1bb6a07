"""A track, its obstacles and cars as Matplotlib patches, in metres and from the ground up."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.obstacles import Obstacle, box_corners
from lapcraft.model.tracks.track import Floats
from lapcraft.view.track_shapes import SURFACE_COLOURS, TrackShapes


class TrackColours(NamedTuple):
    road: str
    wall: str
    start_line: str
    fixed_obstacle: str
    moving_obstacle: str
    levels: tuple[str, ...] = ()
    """If given, a wall that exists on one level takes that level's colour."""


PAPER = TrackColours(
    "#ebebeb", "#222222", "#1a9850", "#7a5c3e", "#e67e22", ("#8e44ad", "#e67e22", "#16a085")
)
REPLAY = TrackColours("#555c68", "#1e232b", "#f2f4f7", "#c9b79c", "#d98cff")
"""The colours of the replay pages."""

_WINDSCREEN = np.array([[0.26, 0.3], [0.08, 0.38], [0.08, -0.38], [0.26, -0.3]])
"""In lengths and widths of the car."""


def track_layers(shapes: TrackShapes, colours: TrackColours, wall_pt: float) -> list[PathPatch]:
    """The road, its start line, its patches, its walls and its bridges.

    Walls are `wall_pt` points wide, and open edges are dashed.
    """
    walls, bridges, patches = shapes.walls, shapes.bridges, shapes.patches
    noun, dashes = ("open edge", (0, (3, 3))) if shapes.track.off_road else ("wall", "solid")
    labelled: set[str] = set()

    def patches_on(level: int | None) -> Iterator[PathPatch]:
        for on, kind, outline in patches:
            if on in (None, level):
                yield filled([outline], SURFACE_COLOURS[kind], label=kind * (kind not in labelled))
                labelled.add(kind)

    def walls_on(level: int | None) -> PathPatch:
        if level is None or not colours.levels:
            return stroked(walls.get(level, []), colours.wall, wall_pt, label=noun, ls=dashes)
        colour = colours.levels[level % len(colours.levels)]
        return stroked(
            walls[level], colour, 2 * wall_pt, label=f"{noun} on level {level}", ls=dashes
        )

    layers = [
        filled(shapes.surface, colours.road),
        *patches_on(None),
        stroked(shapes.gates, colours.start_line, 2 * wall_pt),
    ]
    for level in sorted(
        {on for on in (*dict(bridges), *walls, *(p[0] for p in patches)) if on is not None}
    ):
        decks = [deck.outline() for on, deck in bridges if on == level]
        layers += [filled(decks, colours.road)] if decks else []
        layers += patches_on(level) if patches else ()
        layers += [walls_on(level)] if level in walls else []
    return [*layers, walls_on(None)]


def obstacle_layers(
    obstacles: Sequence[Obstacle], time_s: float, colours: TrackColours
) -> list[PathPatch]:
    """The fixed obstacles, and the moving ones where they are at that time."""
    kinds = (
        (False, colours.fixed_obstacle, "obstacle"),
        (True, colours.moving_obstacle, "moving obstacle"),
    )
    return [
        filled(outlines, colour, colours.wall, label=label)
        for moves, colour, label in kinds
        if (outlines := [_outline(each, time_s) for each in obstacles if each.moves == moves])
    ]


def car_layers(
    car: Body, pose: Sequence[float], colour: str, colours: TrackColours, growth: float = 1.0
) -> list[PathPatch]:
    """A car's body and windscreen, `growth` times their size."""
    x_m, y_m, heading_rad = pose
    corners = box_corners(car.length_m, car.width_m), _WINDSCREEN @ [car.length_m, 1j * car.width_m]
    placed = complex(x_m, y_m) + growth * np.exp(1j * heading_rad) * np.array(corners)
    body, windscreen = np.stack([placed.real, placed.imag], axis=-1)
    return [filled([body], colour, colours.wall), filled([windscreen], colours.wall)]


def filled(outlines: Iterable[Floats], colour: str, edge: str = "none", **style: Any) -> PathPatch:
    path = _joined(np.vstack([outline, outline[:1]]) for outline in outlines)
    return PathPatch(path, facecolor=colour, edgecolor=edge, linewidth=0.5, snap=False, **style)


def stroked(lines: Iterable[Floats], colour: str, width_pt: float, **style: Any) -> PathPatch:
    style |= {"fill": False, "snap": False, "joinstyle": "round"}
    return PathPatch(_joined(lines), edgecolor=colour, linewidth=width_pt, **style)


def _joined(lines: Iterable[Floats]) -> Path:
    return Path.make_compound_path(*map(Path, lines))


def _outline(obstacle: Obstacle, time_s: float) -> Floats:
    trips = obstacle.trips_per_s * time_s + obstacle.phase
    return np.asarray(
        obstacle.outline() + 2 * abs(trips - round(trips)) * np.array(obstacle.travel_m)
    )
