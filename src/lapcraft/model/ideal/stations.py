"""A line as a chain of points, each of which knows its place on the route."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lapcraft.model.tracks.geometry import bends, directions, distances_along, norm, path_of
from lapcraft.model.tracks.track import Floats, Route

_FEWEST = 16


@dataclass(frozen=True, eq=False)
class Stations:
    points: Floats
    """(n, 2). A closed line does not repeat its first point."""
    route_m: Floats
    """(n,) how far along the route each point is, which gives its level and its road's width."""
    route: Route

    @property
    def closed(self) -> bool:
        return self.route.closed

    @cached_property
    def path(self) -> Floats:
        return path_of(self.points, self.closed)

    @cached_property
    def steps_m(self) -> Floats:
        return norm(np.diff(self.path, axis=0))

    @cached_property
    def distances_m(self) -> Floats:
        return distances_along(self.path)

    @cached_property
    def headings_rad(self) -> Floats:
        arriving, turn = bends(self.points, self.closed)
        return arriving + turn / 2

    @cached_property
    def leftward(self) -> Floats:
        return directions(self.headings_rad + np.pi / 2)

    @cached_property
    def curvature_radpm(self) -> Floats:
        after_m = self.steps_m if self.closed else np.r_[self.steps_m, self.steps_m[-1]]
        return 2 * bends(self.points, self.closed)[1] / (after_m + np.roll(after_m, 1))

    @cached_property
    def bending(self) -> float:
        """∫ curvature² along the line."""
        return float(self.curvature_radpm[: len(self.steps_m)] ** 2 @ self.steps_m)

    def curvature_over(self, span_m: float) -> Floats:
        """The mean curvature of a stretch this long about each point, given even steps."""
        step_m = float(self.steps_m.mean())
        each_way = min(round(span_m / step_m / 2), len(self.points) // 2)
        padded = np.pad(self.curvature_radpm, each_way, "wrap" if self.closed else "edge")
        return np.convolve(padded, np.full(2 * each_way + 1, 1 / (2 * each_way + 1)), "valid")

    def evenly(self, step_m: float) -> "Stations":
        """The same line with equal steps of about this length."""
        length_m = self.distances_m[-1]
        count = max(round(length_m / step_m), _FEWEST)
        return self.at(np.linspace(0, length_m, count, endpoint=not self.closed))

    def smoothly(self, step_m: float) -> "Stations":
        """As `evenly`, but along a cubic through the points and not along the chords."""
        line = self.evenly(step_m)
        at_m = np.linspace(0, self.distances_m[-1], len(line.points), endpoint=not self.closed)
        step = np.searchsorted(self.distances_m, at_m, "right").clip(1, len(self.steps_m)) - 1
        share = ((at_m - self.distances_m[step]) / self.steps_m[step])[:, None]
        bend = path_of(self.curvature_radpm[:, None] * self.leftward, self.closed)
        bulge = ((1 - share) ** 3 - 1 + share) * bend[step] + (share**3 - share) * bend[step + 1]
        points = line.points + bulge * self.steps_m[step, None] ** 2 / 6
        return Stations(points, line.route_m, self.route)

    def at(self, distances_m: Floats) -> "Stations":
        route_m = self.route_m
        if self.closed:
            route_m = np.r_[route_m, route_m[0] + self.route.length_m]
        x, y, along_m = (
            np.interp(distances_m, self.distances_m, values) for values in (*self.path.T, route_m)
        )
        return Stations(np.column_stack([x, y]), along_m, self.route)

    def beginning_at(self, first: int) -> "Stations":
        """The same closed line, numbered from another point."""
        route_m = np.r_[self.route_m[first:], self.route_m[:first] + self.route.length_m]
        return Stations(np.roll(self.points, -first, axis=0), route_m, self.route)

    def moved(self, leftward_m: Floats) -> "Stations":
        return Stations(self.points + leftward_m[:, None] * self.leftward, self.route_m, self.route)
