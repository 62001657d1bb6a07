"""From polylines in a game's own units and axes to a Track that remembers them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.game_bodies import GameBody, placed
from lapcraft.model.tracks.game_routes import joined_walls, possible_routes
from lapcraft.model.tracks.geometry import first_pose, norm, path_of, place
from lapcraft.model.tracks.measure import (
    first_blockage,
    line_between_others,
    obstacle_warnings,
)
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.placing import start_near
from lapcraft.model.tracks.sizing import track_in_frame
from lapcraft.model.tracks.source_check import LINE_REMEDY, first_fitting
from lapcraft.model.tracks.strays import find_stray, stray_error, stray_warnings
from lapcraft.model.tracks.track import Floats, Frame, Route, Source, Track, Wall
from lapcraft.model.tracks.transform import reverse
from lapcraft.model.tracks.wall_pairs import parted_at_crossings, with_crossings
from lapcraft.model.tracks.walls import simplify

MAX_WALLS = 20_000

_ROLES = {
    "wall": "walls?|inner|outer|inside|outside|boundary|boundaries|borders?|barriers?|fences?"
    "|colliders?|edges?|left|right",
    "route": "route|cent(?:re|er)(?:line)?|way ?points?|check ?points?|rac(?:e|ing) ?line"
    "|mid(?:dle)?(?:line)?|splines?|knots",
    "start": "starts?|spawns?|^(?:car|player)(?: pos| position)?$",
    "path": "path",
    "obstacle": "obstacles?|props?|^box(?:es)?|^circles?|crates?|barrels?|rocks?|pillars?|cones?",
}
_QUALITIES = r"\b(?:colou?r|size|scale|width|normal|dir|direction|rot|rotation|heading|name)s?\b"
"""Words that make a name such as `spawn_rotation` something other than a place."""
_WORKING_EXTENT_M = 1000.0
"""The size at which the road is found and measured, before its true size is known."""
_METRE_ROADS = (0.5, 30.0)
"""A road whose width is in this range of units is taken to be in metres."""
_USUAL_WIDTH_M = 12.0
_WALLS_REMEDY = (
    "Remove any wall that lies across the road, add a route to the file, or pass --road X,Y for a "
    "point on the road."
)


@dataclass
class Scene:
    """What a file holds, as (n, 2) or (n, 3) points in its own coordinates."""

    walls: list[Floats] = field(default_factory=list)
    ends_given: set[int] = field(default_factory=set)
    """The walls that the file says are loops or not; the others may be left unclosed."""
    unnamed: bool = False
    """Whether the walls are only lines that the file did not call anything else."""
    bodies: list[GameBody] = field(default_factory=list)
    route: Floats | None = None
    widths: Floats | None = None
    """(n,) the road's width at each point of the route. They count only if there are no walls."""
    closed: bool | None = None
    start: Floats | None = None
    metres: float | None = None
    """To a unit, if the file says."""
    axes: str | None = None
    """As `--axes`, if the file says."""
    may_be_straight: bool = False
    """Whether points that are all in line are known to be a road, and no mistake."""
    hints: str = ""
    """Text that may name the engine."""
    guesses: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not self.walls and self.route is None and not any(b.is_wall for b in self.bodies)


def role_of(name: str) -> str | None:
    """Whether a name such as `OuterWall_2` means "wall", "obstacle", "route" or "start"."""
    words = " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)).lower()
    if re.search(_QUALITIES, words):
        return None
    role = next((r for r, names in _ROLES.items() if re.search(rf"\b(?:{names})\b", words)), None)
    return "route" if role == "path" else role


def track_from_scene(name: str, scene: Scene, options: TrackOptions, source: object) -> Track:
    """The first road in the scene that explains it."""
    everything = _checked_points(scene, source)
    options = options.model_copy(update={"axes": options.axes or scene.axes})
    columns = _ground(everything, options, scene.may_be_straight, source)
    shapes, guesses = placed(scene.bodies, columns[1], scene.hints, source)
    bodies = list(zip(scene.bodies, shapes, strict=True))
    lines = [wall[:, columns] for wall in scene.walls]
    lines += [path_of(shape.outline(), closed=True) for body, shape in bodies if body.is_wall]
    stray = find_stray(lines if scene.route is None else [*lines, scene.route[:, columns]])
    if stray and stray.far:
        raise stray_error(stray.point, source)
    if not lines and scene.route is not None:
        track = _bare_route(name, scene, scene.route, columns, options, source)
        track = first_fitting(track, options, source)
    else:
        # A spike among the walls may be meant, but is the likely cause if they then hold no road.
        try:
            readings = _walled(name, scene, lines, columns, options, source)
            track = first_fitting(readings, options, source)
        except InputError:
            if stray:
                raise stray_error(stray.point, source) from None
            raise
        track = replace(track, warnings=(*stray_warnings(stray), *track.warnings))
    if scene.start is not None:
        start = track.frame.from_file(scene.start[0, columns])
        found = track.source is not None and track.source.what == "walls"
        if found and not track.closed and np.diff(norm(track.route.points[[0, -1]] - start)) < 0:
            track = reverse(track)
        track = track if options.start else start_near(track, start)
    obstacles = tuple(
        shape.mapped(*track.frame.scale, body.where) for body, shape in bodies if not body.is_wall
    )
    track = replace(track, obstacles=obstacles, guesses=(*track.guesses, *guesses))
    return replace(track, warnings=(*track.warnings, *obstacle_warnings(track)))


def _walled(
    name: str,
    scene: Scene,
    lines: list[Floats],
    columns: list[int],
    options: TrackOptions,
    source: object,
) -> Iterator[Track]:
    given = None if scene.route is None else scene.route[:, columns]
    everything = np.vstack(lines if given is None else [*lines, given])
    unit = _WORKING_EXTENT_M / max(float(np.ptp(everything, axis=0).max()), 1e-9)
    lines, given = [line * unit for line in lines], None if given is None else given * unit
    ends_given, named = scene.ends_given, []
    if given is None and scene.unnamed and (middle := line_between_others(lines)) is not None:
        given = lines.pop(middle)
        ends_given = {index - (index > middle) for index in ends_given - {middle}}
        named = [
            f"The lines have no names; guessed that number {middle + 1}, which runs between two "
            'others, is the route. If it is a wall, call each of them "wall".'
        ]
    closed = scene.closed if options.closed is None else options.closed
    lines, joins = joined_walls(lines, ends_given, given, closed, source)
    road = None if options.road is None else np.array(options.road) * unit
    for route, found in possible_routes(lines, given, closed, road, source):
        if given is None and scene.start is None:
            found.append("Guessed where to start. Pass --start X,Y to choose.")
        track = _in_metres(name, scene, lines, route, unit, columns, options, source)
        track = replace(track, guesses=(*named, *scene.guesses, *track.guesses, *joins, *found))
        if given is None:
            drawn = tuple(track.frame.from_file(line / unit) for line in lines)
            held = Source("walls", _WALLS_REMEDY, drawn, needed=0.5, scenery=True)
            track = replace(track, source=held)
        yield track


def _in_metres(
    name: str,
    scene: Scene,
    lines: list[Floats],
    route: Route,
    unit: float,
    columns: list[int],
    options: TrackOptions,
    source: object,
) -> Track:
    """The track of walls and a route that are `unit` times their size in the file."""
    width = _typical_width(route, len(lines)) / unit
    metres, scale_guess = _scale(scene, width, route.length_m / unit, options, source)
    axes, axes_guess = _axes(scene, columns, width, options)
    frame = replace(Frame.scaled(metres, y_down="-" in axes), axes=("x", axes[-1]), game=True)
    lines = [frame.from_file(line / unit) for line in lines]
    limits.check_extent(np.vstack(lines), source)
    left_m, right_m = (
        np.array([route.left_m, route.right_m])[:: -1 if "-" in axes else 1] * metres / unit
    )
    limits.check_widths((left_m + right_m), source)
    route = Route(frame.from_file(route.points / unit), route.closed, left_m, right_m, route.levels)
    beside, across = parted_at_crossings(lines, route.path)
    walls = simplify([Wall(line) for line in beside], float((left_m + right_m).min()))
    guesses, warnings = (*axes_guess, *scale_guess), tuple(scene.warnings)
    track = Track(name, walls, route, (first_pose(route),), guesses, warnings, frame)
    if across:
        heights = [
            np.column_stack([frame.from_file(wall[:, columns]), wall[:, 3 - columns[1]] * metres])
            for wall in scene.walls
            if wall.shape[1] == 3
        ]
        flat = not heights or not np.ptp(np.vstack(heights)[:, 2])
        track = with_crossings(track, across, [] if flat else heights, options, source)
    if (blockage := first_blockage(track.route, track.walls)) is None:
        return track
    blocked = f"The route runs into a wall at {place(frame.to_file(blockage))}."
    return replace(track, warnings=(*warnings, blocked))


def _checked_points(scene: Scene, source: object) -> Floats:
    parts = [*scene.walls, *(part for part in (scene.route, scene.start) if part is not None)]
    parts += [np.array([body.middle]) for body in scene.bodies]
    if scene.is_empty:
        raise InputError(f"{source}: found no walls and no route. Check the rows' names.")
    if len(scene.walls) > MAX_WALLS or sum(map(len, parts)) > limits.MAX_WALL_POINTS:
        raise InputError(
            f"{source}: {len(scene.walls):,} walls with {sum(map(len, parts)):,} points; the "
            f"limits are {MAX_WALLS:,} and {limits.MAX_WALL_POINTS:,}. Thin them out."
        )
    if len({part.shape[1] for part in parts}) > 1:
        raise InputError(
            f"{source}: some points have two coordinates and some three. Write all the same way."
        )
    points = np.vstack(parts)
    if not np.abs(points).max() < 1e12:
        raise InputError(f"{source}: a coordinate is not a number below 1e12. Fix that point.")
    if np.sort(np.ptp(points, axis=0))[-2] < 1e-9 and not scene.may_be_straight:
        raise InputError(f"{source}: all its points are in line. Check that it is the right file.")
    return points


def _ground(points: Floats, options: TrackOptions, straight: bool, source: object) -> list[int]:
    """The two columns that are the ground plan."""
    if points.shape[1] == 2:
        return [0, 1]
    spread = np.ptp(points, axis=0)
    second = "xyz".index(options.axes[-1]) if options.axes else 1 + int(spread[2] > spread[1])
    if min(spread[0], spread[second]) < 1e-9 and not straight:
        raise InputError(
            f"{source}: nothing spreads along both x and {'xyz'[second]}. "
            "Pass --axes x,y or --axes x,z to name the ground plan."
        )
    return [0, second]


def _typical_width(route: Route, walls: int) -> float:
    """Between the walls, unless there is one on only one side, as in an arena."""
    width = route.median_width_m
    nearer = float(np.median(np.minimum(route.left_m, route.right_m)))
    return width if walls > 1 and width < 8 * nearer else 2 * nearer


def _axes(
    scene: Scene, columns: list[int], width: float, options: TrackOptions
) -> tuple[str, list[str]]:
    if options.axes:
        return options.axes, []
    godot, unity = (engine in scene.hints.lower() for engine in ("godot", "unity"))
    if columns[1] == 2:
        axes, like, other = ("x,-z", "Godot 3D", "x,z") if godot else ("x,z", "Unity", "x,-z")
    elif godot or (width > _METRE_ROADS[1] and not unity and scene.metres is None):
        axes, like, other = "x,-y", "Godot 2D", "x,y"
    else:
        axes, like, other = "x,y", "a plan", "x,-y"
    way = "down" if "-" in axes else "up"
    return axes, [
        f"Guessed that {axes[-1]} points {way} when seen from above, as in {like}. "
        f"Pass --axes {other} if the track is mirrored."
    ]


def _scale(
    scene: Scene, width: float, length: float, options: TrackOptions, source: object
) -> tuple[float, list[str]]:
    """Metres to a unit, for a road of this width and length in units."""
    if options.width_m and (options.scale or options.length_m):
        raise InputError(
            f"{source}: has its own walls, so --width-m can only set its scale. "
            "Pass just one of --width-m, --scale and --length-m."
        )
    if options.length_m:
        return options.length_m / length, []
    if options.width_m:
        return options.width_m / width, []
    if known := options.scale or scene.metres:
        return known, []
    in_metres = _METRE_ROADS[0] <= width <= _METRE_ROADS[1]
    metres = 1.0 if in_metres else float(f"{_USUAL_WIDTH_M / width:.2g}")
    return metres, [
        f"The road is about {width:.3g} units wide; guessed {metres:g} m to a unit. "
        "Pass --scale, --width-m or --length-m to choose another size."
    ]


def _bare_route(
    name: str, scene: Scene, line: Floats, columns: list[int], options: TrackOptions, source: object
) -> Track:
    width = 0.0 if scene.widths is None else float(np.median(scene.widths))
    axes, guesses = _axes(scene, columns, width, options)
    metres = 1.0 if options.scale else scene.metres or 1.0
    sized = options.scale or options.length_m or scene.metres
    if width and not sized:
        # A width in metres replaces the file's, unless that is plainly in other units.
        in_metres = _METRE_ROADS[0] <= width <= _METRE_ROADS[1]
        sizing = options.model_copy(update={"width_m": None}) if in_metres else options
        metres, scale_guess = _scale(scene, width, 0.0, sizing, source)
        guesses += scale_guess
        options = options.model_copy(update={"width_m": options.width_m if in_metres else None})
    elif not sized:
        guesses.append("Guessed that the route is in metres. Pass --scale or --length-m if not.")
    frame = replace(Frame.scaled(metres, y_down="-" in axes), axes=("x", axes[-1]), game=True)
    if options.closed is None:
        options = options.model_copy(update={"closed": scene.closed})
    points = frame.from_file(line[:, columns])
    sides = None if scene.widths is None else np.outer(scene.widths, [metres / 2] * 2)
    heights = line[:, 3 - columns[1]] * metres if line.shape[1] == 3 else None
    track = track_in_frame(name, points, sides, options, source, frame, heights=heights)
    warnings = (*scene.warnings, *track.warnings)
    guesses = [*scene.guesses, *guesses, *track.guesses]
    held = Source("points", LINE_REMEDY, (track.frame.from_file(line[:, columns]),))
    return replace(track, guesses=tuple(guesses), warnings=warnings, source=held)
