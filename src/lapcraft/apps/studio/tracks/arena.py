"""An arena that is drawn by its walls, waypoints and starts. Its route is found for it."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import shapely

from lapcraft.apps.studio.tracks.draft import (
    Built,
    DrawingProblem,
    Grip,
    Handle,
    check_limit,
    pair,
    unbuilt,
)
from lapcraft.apps.studio.tracks.problems import road_problems, turns_back
from lapcraft.apps.studio.wording import without_flags
from lapcraft.io.errors import InputError
from lapcraft.model.tracks.arena_routing import CELLS, FreeSpace
from lapcraft.model.tracks.geometry import (
    along_route_m,
    directions,
    lines,
    norm,
    path_of,
    pose,
    segments,
)
from lapcraft.model.tracks.measure import first_blockage, measured_route
from lapcraft.model.tracks.native import from_document, to_document
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.smoothing import distinct
from lapcraft.model.tracks.track import Floats, Frame, Pose, Route, Track, Wall

MAX_CORNERS = 4000
MAX_WAYPOINTS = 64
MAX_STARTS = 64

_FINE_CELLS = 3 * CELLS
_MOST_WIDTHS_ACROSS = _FINE_CELLS / 4
"""A narrower road would slip through the grid that routes are found on."""
_NEAR_PX = 10
_STRAIGHTENING_PX = 3
_ARROW_SHARE = 0.05
"""How far ahead of a start its heading's grip is, as a share of the arena's size."""


@dataclass(frozen=True, eq=False)
class ArenaDraft:
    walls: tuple[Floats, ...]
    """A loop repeats its first corner last. A wall that is being begun has one corner."""
    waypoints: Floats
    starts: tuple[Pose, ...]
    closed: bool = True
    route: Route | None = None
    """That of the track it was made from, kept for as long as it suits the rest."""
    obstacles: tuple[Obstacle, ...] = ()
    paths: tuple[Route, ...] = ()
    frame: Frame = field(default_factory=Frame)

    @classmethod
    def plain(cls) -> Self:
        """A hall with an island, to begin from."""
        hall = [(0, 0), (240, 0), (240, 150), (0, 150)]
        island = [(40, 40), (200, 40), (200, 110), (40, 110)]
        walls = tuple(path_of(np.array(each, np.float64), closed=True) for each in (hall, island))
        waypoints = np.array([(215.0, 25), (215, 125), (25, 125), (25, 25)])
        return cls(walls, waypoints, (pose(120, 20, 0),))

    @classmethod
    def like(cls, track: Track) -> Self:
        route, waypoints = track.route, track.waypoints
        if route.levels.any():
            raise InputError("This track has a bridge, and an arena is flat. Edit it by points.")
        extent_m = np.ptp(np.vstack([wall.points for wall in track.walls]), axis=0).max()
        if extent_m > _MOST_WIDTHS_ACROSS * track.width_min_m:
            raise InputError("This road is too long and thin for an arena. Edit it by points.")
        if waypoints is None:
            waypoints = route.points_at((np.arange(12) + 1) / (12 + route.closed) * route.length_m)
        walls = tuple(wall.points for wall in track.walls if wall.level in (None, 0))
        if sum(map(len, walls)) > MAX_CORNERS:
            walls = tuple(_straightened(wall, track.width_min_m / 30) for wall in walls)
        for count, most, things in (
            (sum(map(len, walls)), MAX_CORNERS, "corners"),
            (len(waypoints), MAX_WAYPOINTS, "waypoints"),
            (len(track.starts), MAX_STARTS, "starts"),
        ):
            if count > most:
                raise InputError(f"This track has {count:,} {things}; an arena holds {most:,}.")
        rest = track.obstacles, track.paths, track.frame
        return cls(walls, waypoints, track.starts, route.closed, route, *rest)

    def outlines(self) -> list[Floats]:
        """The walls that have a length, without corners that lie on the one before."""
        return [distinct(wall, closed=False) for wall in self.walls if np.ptp(wall, axis=0).any()]

    def handles(self) -> list[Handle]:
        handles = [
            Handle(part="corner", number=number, within=within, at=pair(corner))
            for number, wall in enumerate(self.walls)
            for within, corner in enumerate(wall[:-1] if _is_loop(wall) else wall)
        ]
        for number, waypoint in enumerate(self.waypoints):
            handles.append(Handle(part="waypoint", number=number, at=pair(waypoint)))
        size_m = float(np.ptp([handle.at for handle in handles], axis=0).max()) if handles else 100
        for number, (x, y, heading) in enumerate(self.starts):
            tip = (x, y) + _ARROW_SHARE * size_m * directions(np.array([heading]))[0]
            handles.append(Handle(part="start", number=number, at=(x, y), value=heading))
            handles.append(Handle(part="heading", number=number, at=pair(tip)))
        return handles

    def build(self, name: str) -> Built:
        walls = tuple(map(Wall, self.outlines()))
        if not walls:
            return unbuilt("Draw a wall.")
        if not self.starts:
            return unbuilt("Add a start.")
        if len(self.waypoints) < 1 + self.closed:
            return unbuilt("Add waypoints, in the order that cars are to pass them.")
        places = np.vstack([self.starts[0][:2], self.waypoints])
        space, problems = self._free_space(walls)
        if (route := self._kept_route(walls)) is None:
            if problems:
                return Built(None, problems)
            route = space.route(places, self.closed)
        rest = self.frame, self.waypoints, self.obstacles, self.paths
        track = Track(name, walls, route, self.starts, (), (), *rest)
        try:
            warnings = from_document(to_document(track), "The arena").warnings
        except InputError as error:
            return unbuilt(without_flags(str(error)))
        turns = turns_back(route)
        others = (
            DrawingProblem(fault="other", text=without_flags(warning)) for warning in warnings
        )
        return Built(track, (*problems, *road_problems(track, walled=True), *turns, *others))

    def _kept_route(self, walls: tuple[Wall, ...]) -> Route | None:
        old = self.route
        if old is None or old.closed != self.closed or first_blockage(old, walls) is not None:
            return None
        return measured_route(old.points, old.closed, walls, old.levels)

    def _free_space(self, walls: tuple[Wall, ...]) -> tuple[FreeSpace, tuple[DrawingProblem, ...]]:
        """The free space, and the starts and waypoints that are cut off from the rest."""
        places = np.vstack([np.array(self.starts)[:, :2], self.waypoints])
        for cells in (CELLS, _FINE_CELLS):
            space = FreeSpace(walls, places, cells)
            regions = np.array([space.region(place) for place in places])
            if regions.all() and not np.ptp(regions):
                return space, ()
        main = np.bincount(regions, regions > 0).argmax()
        problems = []
        for index in np.flatnonzero((regions != main) | (regions == 0)).tolist():
            is_start, number = index < len(self.starts), index + 1
            what = f"Start {number}" if is_start else f"Waypoint {number - len(self.starts)}"
            if not regions[index]:
                text = f"{what} is in a wall. Move it clear."
            else:
                how = "is walled off" if is_start else "cannot be reached"
                text = f"{what} {how}. Move it, or open a wall."
            at = pair(places[index])
            problems.append(
                DrawingProblem(
                    fault="start" if is_start else "unreachable", text=text, at=at, fatal=True
                )
            )
        return space, tuple(problems)

    def moved(self, grip: Grip, to: Floats) -> Self:
        if grip.part == "corner":
            wall = self.walls[grip.number].copy()
            wall[[0, -1] if grip.within == 0 and _is_loop(wall) else grip.within] = to
            return self._with_wall(grip.number, wall)
        if grip.part == "waypoint":
            waypoints = self.waypoints.copy()
            waypoints[grip.number] = to
            return replace(self, waypoints=waypoints, route=None)
        starts = list(self.starts)
        x, y, heading = starts[grip.number]
        if grip.part == "heading":
            starts[grip.number] = pose(x, y, math.atan2(to[1] - y, to[0] - x))
            return replace(self, starts=tuple(starts))
        starts[grip.number] = pose(to[0], to[1], heading)
        return replace(self, starts=tuple(starts), route=self.route if grip.number else None)

    def with_wall_to(self, at: Floats, pixel_m: float, after: Grip | None) -> tuple[Self, Grip]:
        """Extends a wall whose last corner is `after`, or else begins one."""
        check_limit(sum(map(len, self.walls)) + 1, MAX_CORNERS, "corners")
        if after and after.part == "corner" and after.within == len(self.walls[after.number]) - 1:
            wall = self.walls[after.number]
            shuts = len(wall) > 2 and norm(at - wall[0]) < _NEAR_PX * pixel_m
            longer = self._with_wall(after.number, np.vstack([wall, wall[0] if shuts else at]))
            return longer, Grip(
                part="corner", number=after.number, within=0 if shuts else len(wall)
            )
        return replace(self, walls=(*self.walls, at[None])), Grip(
            part="corner", number=len(self.walls)
        )

    def with_corner(self, at: Floats, pixel_m: float) -> tuple[Self, Grip]:
        """In the wall that passes there."""
        check_limit(sum(map(len, self.walls)) + 1, MAX_CORNERS, "corners")
        for number, wall in enumerate(self.walls):
            gaps_m = shapely.distance(shapely.Point(at), lines(segments(wall)))
            if gaps_m.min(initial=np.inf) < _NEAR_PX * pixel_m:
                within = int(gaps_m.argmin()) + 1
                bent = self._with_wall(number, np.insert(wall, within, at, axis=0))
                return bent, Grip(part="corner", number=number, within=within)
        raise InputError("Double-click on a wall to add a corner, or draw one with Wall.")

    def with_waypoint(self, at: Floats, route: Route | None) -> tuple[Self, Grip]:
        """Between two others if it is on the `route` from one to the next, or else last."""
        check_limit(len(self.waypoints) + 1, MAX_WAYPOINTS, "waypoints")
        number = len(self.waypoints)
        if route is not None:
            along_m = along_route_m(route, np.vstack([self.waypoints, at]))
            width_m = route.sample(route.widths_m, along_m[-1:])[0]
            if norm(route.points_at(along_m[-1:])[0] - at) < width_m / 2:
                number = int(np.count_nonzero(along_m[:-1] < along_m[-1]))
        waypoints = np.insert(self.waypoints, number, at, axis=0)
        return replace(self, waypoints=waypoints, route=None), Grip(part="waypoint", number=number)

    def reordered(self, number: int, to: int) -> Self:
        """With one waypoint at another place in the order."""
        others = np.delete(self.waypoints, number, 0)
        return replace(self, waypoints=np.insert(others, to, self.waypoints[number], 0), route=None)

    def with_start(self, at: Floats, route: Route | None) -> tuple[Self, Grip]:
        """Facing along the route."""
        check_limit(len(self.starts) + 1, MAX_STARTS, "starts")
        heading = 0.0
        if route is not None:
            along_m = along_route_m(route, at) + np.array([-1, 1]) * route.length_m / 200
            behind, ahead = route.points_at(along_m)
            heading = math.atan2(*(ahead - behind)[::-1])
        starts = (*self.starts, pose(at[0], at[1], heading))
        return replace(self, starts=starts), Grip(part="start", number=len(self.starts))

    def with_stroke(self, stroke: Floats, pixel_m: float) -> Self:
        """A new wall, which is a loop if it ends where it began."""
        wall = _straightened(stroke, _STRAIGHTENING_PX * pixel_m)
        if len(wall) > 3 and norm(wall[-1] - wall[0]) < 3 * _NEAR_PX * pixel_m:
            wall[-1] = wall[0]
        check_limit(sum(map(len, self.walls)) + len(wall), MAX_CORNERS, "corners")
        return replace(self, walls=(*self.walls, wall))

    def without(self, grip: Grip) -> Self:
        if grip.part == "waypoint":
            return replace(self, waypoints=np.delete(self.waypoints, grip.number, 0), route=None)
        if grip.part != "corner":
            starts = self.starts[: grip.number] + self.starts[grip.number + 1 :]
            return replace(self, starts=starts, route=self.route if grip.number else None)
        wall = self.walls[grip.number]
        loop = _is_loop(wall)
        corners = np.delete(wall[:-1] if loop else wall, grip.within, axis=0)
        if len(corners) < 2:
            return self.without_wall(grip.number)
        return self._with_wall(grip.number, path_of(corners, loop and len(corners) > 2))

    def without_wall(self, number: int) -> Self:
        return replace(self, walls=self.walls[:number] + self.walls[number + 1 :])

    def reversed(self) -> Self:
        if not self.closed and self.starts and len(self.waypoints):
            *stops, last = np.vstack([self.starts[0][:2], self.waypoints])
            start = pose(last[0], last[1], math.atan2(*(stops[-1] - last)[::-1]))
            return replace(self, waypoints=np.array(stops[::-1]), starts=(start,), route=None)
        starts = tuple(pose(x, y, heading + math.pi) for x, y, heading in self.starts)
        return replace(self, waypoints=self.waypoints[::-1], starts=starts, route=None)

    def _with_wall(self, number: int, wall: Floats) -> Self:
        return replace(self, walls=(*self.walls[:number], wall, *self.walls[number + 1 :]))


def _is_loop(wall: Floats) -> bool:
    return len(wall) > 3 and np.array_equal(wall[0], wall[-1])


def _straightened(line: Floats, tolerance_m: float) -> Floats:
    return shapely.get_coordinates(shapely.simplify(shapely.LineString(line), tolerance_m))
