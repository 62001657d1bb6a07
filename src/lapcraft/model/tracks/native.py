"""Lapcraft's own track file: JSON that holds any Track exactly, and that people can write."""

import json
import math
import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import shapely
from pydantic import Field, model_validator

from lapcraft.io.errors import InputError
from lapcraft.io.files import read_json, write_text
from lapcraft.io.schema import Schema, check_format, parse
from lapcraft.model.tracks import limits
from lapcraft.model.tracks.geometry import along_route_m, first_pose, norm, path_of, place
from lapcraft.model.tracks.measure import first_blockage, measured_route, obstacle_warnings
from lapcraft.model.tracks.obstacles import MAX_OBSTACLES, Obstacle
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.surfaces import MAX_PATCHES, Patch, Surface
from lapcraft.model.tracks.track import Floats, Frame, Pose, Route, Track, Wall
from lapcraft.model.tracks.transform import with_fixed_walls

FORMAT = "lapcraft-track"
VERSION = 1

_SAME_POINT_M = 1e-6

_Number = Annotated[float, Field(strict=True)]
_Point = Annotated[list[_Number], Field(min_length=2, max_length=2)]
_Side = Annotated[float, Field(strict=True, ge=0, le=limits.MAX_WIDTH_M)]
_AxisName = Annotated[str, Field(pattern=r"^\w{1,20}$")]
_Level = Annotated[int, Field(strict=True, ge=0, lt=limits.MAX_LEVELS)]


class _Wall(Schema):
    points: list[_Point] = Field(min_length=2, max_length=limits.MAX_WALL_POINTS)
    """A polyline that is solid from both sides. A loop repeats its first point."""
    level: _Level | None = None
    """If given, the wall exists only for cars on this level."""


class _Route(Schema):
    points: list[_Point] = Field(min_length=2, max_length=limits.MAX_ROUTE_POINTS)
    """The line along which progress is measured, in driving order."""
    closed: bool = Field(strict=True)
    """Whether it is a circuit."""
    left_m: list[_Side] | None = None
    """For each point, the distance to the left edge. By default it is measured to the walls."""
    right_m: list[_Side] | None = None
    """The same for the right edge."""
    levels: list[_Level] | None = None
    """For each point, a car's level from there to the next. A bridge has a higher level than the
    road below."""

    @model_validator(mode="after")
    def _one_value_a_point(self) -> Self:
        if (self.left_m is None) != (self.right_m is None):
            raise ValueError("has only one of left_m and right_m. Give both, or neither.")
        for key in ("left_m", "right_m", "levels"):
            values = getattr(self, key)
            if values is not None and len(values) != len(self.points):
                raise ValueError(
                    f"{key} has {len(values)} values for {len(self.points)} points. "
                    "Give one for each point, or leave it out."
                )
        return self


class _Start(Schema):
    x_m: _Number
    """The x of a starting car's centre."""
    y_m: _Number
    """Its y."""
    heading_deg: _Number
    """Its direction, anticlockwise from +x."""


class _Frame(Schema):
    scale: _Point = Field(default_factory=lambda: [1.0, 1.0])
    """For each axis, metres = the original file's coordinate × `scale` + `offset_m`."""
    offset_m: _Point = Field(default_factory=lambda: [0.0, 0.0])
    """Where the original file's origin lies."""
    axes: tuple[_AxisName, _AxisName] = ("x", "y")
    """The names of the original file's two axes."""
    game: bool = Field(default=False, strict=True)
    """Whether the coordinates are a game's."""

    def frame(self) -> Frame:
        (across, up), (x_m, y_m) = self.scale, self.offset_m
        return Frame((across, up), (x_m, y_m), self.axes, self.game)

    @model_validator(mode="after")
    def _reversible(self) -> Self:
        if min(map(abs, self.scale)) < 1e-12:
            raise ValueError("has a scale of zero. Give the metres to a unit, or leave it out.")
        if max(map(abs, (*self.scale, *self.offset_m))) > 1e30:
            raise ValueError("has a number over 1e30. Correct it, or leave the frame out.")
        return self


class _Document(Schema):
    format: str
    """`"lapcraft-track"`."""
    version: int
    """The format's version."""
    name: str | None = Field(default=None, max_length=255)
    """The name shown with the track. By default it is the file's."""
    route: _Route
    walls: list[_Wall] = Field(min_length=1)
    starts: list[_Start] = Field(default_factory=list, max_length=limits.MAX_STARTS)
    """Races use the first start. By default it is the route's first point."""
    waypoints: list[_Point] = Field(default_factory=list, max_length=limits.MAX_WAYPOINTS)
    """Places to pass in order. By default they lie about two widths apart along the route."""
    obstacles: list[Obstacle] = Field(default_factory=list, max_length=MAX_OBSTACLES)
    """Boxes and circles on the road."""
    paths: list[_Route] = Field(default_factory=list, max_length=limits.MAX_PATHS)
    """Further routes between the same walls, each with the keys of `route`."""
    off_road: Surface | None = None
    """If given, the walls are only edges, and this is the ground beyond them."""
    patches: list[Patch] = Field(default_factory=list, max_length=MAX_PATCHES)
    """Areas with a surface of their own."""
    warnings: list[str] = Field(default_factory=list)
    """Texts that are shown with the track."""
    frame: _Frame | None = None


def read(path: Path, options: TrackOptions) -> Track:
    track = from_document(read_json(path), path, default_name=path.stem)
    return with_fixed_walls(track, options, path)


def save_track(track: Track, path: str | os.PathLike[str]) -> None:
    """Write a track so that loading it gives the same numbers."""
    lines = []
    for key, value in to_document(track).items():
        if isinstance(value, dict):
            parts = (f"    {json.dumps(name)}: {json.dumps(part)}" for name, part in value.items())
            text = "{\n" + ",\n".join(parts) + "\n  }"
        elif isinstance(value, list):
            text = "[\n" + ",\n".join(f"    {json.dumps(item)}" for item in value) + "\n  ]"
        else:
            text = json.dumps(value)
        lines.append(f'  "{key}": {text}')
    write_text(Path(path), "{\n" + ",\n".join(lines) + "\n}\n")


def to_document(track: Track) -> dict[str, Any]:
    """The JSON value of a track. Guesses are left out: the walls now settle them."""
    obstacles = [
        {"shape": obstacle.shape} | obstacle.model_dump(mode="json", exclude_defaults=True)
        for obstacle in track.obstacles
    ]
    patches = [patch.model_dump(mode="json", exclude_defaults=True) for patch in track.patches]
    return {
        "format": FORMAT,
        "version": VERSION,
        "name": track.name,
        **({"warnings": list(track.warnings)} if track.warnings else {}),
        **({"frame": _frame_document(track.frame)} if track.frame != Frame() else {}),
        "starts": [
            {"x_m": x, "y_m": y, "heading_deg": _degrees(heading)} for x, y, heading in track.starts
        ],
        **({} if track.waypoints is None else {"waypoints": track.waypoints.tolist()}),
        **({"obstacles": obstacles} if obstacles else {}),
        **({"off_road": track.off_road.model_dump()} if track.off_road else {}),
        **({"patches": patches} if patches else {}),
        "route": _route_document(track.route),
        **({"paths": [_route_document(path) for path in track.paths]} if track.paths else {}),
        "walls": [
            {
                **({} if wall.level is None else {"level": wall.level}),
                "points": wall.points.tolist(),
            }
            for wall in track.walls
        ],
    }


def from_document(data: Any, source: object, default_name: str = "track") -> Track:
    """The track in a JSON value, checked throughout. Its walls are not simplified again."""
    check_format(data, FORMAT, VERSION, source)
    document = parse(_Document, data, source)
    count = sum(len(wall.points) for wall in document.walls)
    if count > limits.MAX_WALL_POINTS:
        raise InputError(
            f"{source}: the walls have {count:,} points; the limit is "
            f"{limits.MAX_WALL_POINTS:,}. Thin them out."
        )
    limits.check_point_count(sum(len(path.points) for path in document.paths), f"{source}, paths")
    everything = [
        *document.route.points,
        *(point for wall in document.walls for point in wall.points),
        *([start.x_m, start.y_m] for start in document.starts),
        *document.waypoints,
        *(point for path in document.paths for point in path.points),
        *([obstacle.x_m, obstacle.y_m] for obstacle in document.obstacles),
        *(point for patch in document.patches for point in patch.points),
    ]
    limits.check_extent(np.array(everything), source)
    walls = tuple(_wall(wall, f"{source}, walls.{i}") for i, wall in enumerate(document.walls))
    limits.check_length((wall.points for wall in walls), "walls", source, limits.MAX_WALLS_LENGTH_M)
    route = _route(document.route, walls, f"{source}, route")
    starts = tuple(Pose(s.x_m, s.y_m, math.radians(s.heading_deg)) for s in document.starts)
    waypoints = _waypoints(document.waypoints, route.closed, f"{source}, waypoints")
    warnings = [*document.warnings, *_warnings(route, walls, starts)]
    if waypoints is not None:
        warnings += _waypoint_warnings(route, waypoints)
    paths = [_route(path, walls, f"{source}, paths.{i}") for i, path in enumerate(document.paths)]
    for number, path in enumerate(paths, 1):
        if (blockage := first_blockage(path, walls)) is not None:
            warnings.append(f"Path {number} runs into a wall at {place(blockage)}.")
    track = Track(
        document.name or default_name,
        walls,
        route,
        starts or (first_pose(route),),
        frame=document.frame.frame() if document.frame else Frame(),
        waypoints=waypoints,
        obstacles=tuple(document.obstacles),
        paths=tuple(paths),
        off_road=document.off_road,
        patches=tuple(document.patches),
    )
    return replace(track, warnings=tuple(dict.fromkeys([*warnings, *obstacle_warnings(track)])))


def _route_document(route: Route) -> dict[str, Any]:
    return {
        "closed": route.closed,
        "points": route.points.tolist(),
        "left_m": route.left_m.tolist(),
        "right_m": route.right_m.tolist(),
        **({"levels": route.levels.tolist()} if route.levels.any() else {}),
    }


def _frame_document(frame: Frame) -> dict[str, Any]:
    return {key: list(v) if isinstance(v, tuple) else v for key, v in asdict(frame).items()}


def _degrees(radians: float) -> float:
    """The shortest decimal that converts back to exactly `radians`, if there is one."""
    degrees = math.degrees(radians)
    candidates = (round(degrees, digits) for digits in range(17))
    return next((short for short in candidates if math.radians(short) == radians), degrees)


def _wall(wall: _Wall, source: str) -> Wall:
    points = np.array(wall.points, dtype=np.float64)
    points = points[np.r_[True, (np.diff(points, axis=0) ** 2).sum(axis=1) > 0]]
    if len(points) < 2:
        raise InputError(f"{source}: all its points are the same. Give it two different ones.")
    return Wall(points, wall.level)


def _route(given: _Route, walls: tuple[Wall, ...], source: str) -> Route:
    points: Floats = np.array(given.points, dtype=np.float64)
    kept = np.flatnonzero(np.r_[norm(np.diff(points, axis=0)) > _SAME_POINT_M, True])
    if given.closed and norm(points[-1] - points[0]) <= _SAME_POINT_M:
        kept = kept[:-1]
    least = 3 if given.closed else 2
    if len(kept) < least:
        raise InputError(f"{source}: needs at least {least} different points. Add more.")
    points = points[kept]
    limits.check_extent(points, source)
    limits.check_length([path_of(points, given.closed)], "route", source)
    levels = np.array(given.levels or [0] * len(given.points), dtype=np.int64)[kept]
    if given.left_m is None or given.right_m is None:
        return measured_route(points, given.closed, walls, levels)
    left_m, right_m = np.array(given.left_m)[kept], np.array(given.right_m)[kept]
    narrowest = int(np.argmin(left_m + right_m))
    width_m = left_m[narrowest] + right_m[narrowest]
    if width_m < limits.MIN_WIDTH_M:
        raise InputError(
            f"{source}: the road is {width_m:g} m wide at point {kept[narrowest]}; expected at "
            f"least {limits.MIN_WIDTH_M:g}. Fix left_m and right_m, or leave them out."
        )
    return Route(points, given.closed, left_m, right_m, levels)


def _waypoints(given: list[list[float]], closed: bool, source: str) -> Floats | None:
    if not given:
        return None
    points = np.array(given, dtype=np.float64)
    if closed and len(points) < 2:
        raise InputError(f"{source}: a circuit needs at least 2. Add more, or leave them out.")
    repeats = np.flatnonzero(norm(np.diff(path_of(points, closed), axis=0)) <= _SAME_POINT_M)
    if len(repeats):
        raise InputError(
            f"{source}: {place(points[repeats[0]])} comes twice in a row. Give it once; a "
            "circuit returns to its first waypoint by itself."
        )
    return points


def _waypoint_warnings(route: Route, waypoints: Floats) -> list[str]:
    along_m = along_route_m(route, waypoints)
    reach_m = route.sample(route.left_m + route.right_m, along_m)
    far = waypoints[norm(waypoints - route.points_at(along_m)) > reach_m]
    if len(far):
        return [f"The waypoint at {place(far[0])} is far from the route."]
    # A circuit's waypoints step back once, at the line. At a crossing the nearest place is a guess.
    steps_back = np.count_nonzero(np.diff(np.r_[along_m, along_m[: route.closed]]) < 0)
    if steps_back > route.closed and shapely.LineString(route.path).is_simple:
        return ["The waypoints are not in the order in which the route passes them."]
    return []


def _warnings(route: Route, walls: tuple[Wall, ...], starts: tuple[Pose, ...]) -> list[str]:
    warnings = []
    if (blockage := first_blockage(route, walls)) is not None:
        warnings.append(f"The route runs into a wall at {place(blockage)}.")
    line = shapely.LineString(route.path)
    for x, y, heading in starts:
        here = np.array([x, y])
        along_m = np.array([line.project(shapely.Point(here))])
        reach_m = route.sample(route.left_m + route.right_m, along_m)[0]
        behind, beside, ahead = route.points_at(along_m + np.array([-1, 0, 1]) * reach_m / 4)
        if norm(here - beside) > reach_m:
            warnings.append(f"The start at {place(here)} is far from the route.")
        elif (ahead - behind) @ [math.cos(heading), math.sin(heading)] < 0:
            warnings.append(f"The start at {place(here)} faces against the route.")
    return warnings
