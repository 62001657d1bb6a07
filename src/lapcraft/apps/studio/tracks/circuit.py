"""A road that is drawn by its points and widths."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.apps.studio.tracks import curve
from lapcraft.apps.studio.tracks.draft import Built, Grip, Handle, check_limit, pair, unbuilt
from lapcraft.apps.studio.tracks.problems import road_problems
from lapcraft.apps.studio.wording import without_flags
from lapcraft.io.errors import InputError
from lapcraft.model.tracks.centre_line import track_from_line
from lapcraft.model.tracks.geometry import (
    bends,
    directions,
    distances_along,
    length_of,
    norm,
    path_of,
)
from lapcraft.model.tracks.limits import MAX_WIDTH_M, MIN_WIDTH_M
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.options import TrackOptions
from lapcraft.model.tracks.smoothing import blurred, resampled
from lapcraft.model.tracks.track import Floats, Frame, Track

MAX_POINTS = 500
USUAL_WIDTH_M = 12.0

_FIT_SHARE, _FREEHAND_SHARE = 0.06, 0.25
"""How far, in widths, the road may stray from a track's route, and from a pen's stroke."""
_SHORTEST_STROKE_WIDTHS = 4
_JOINING_SHARE = 0.15
"""A stroke is a circuit if its ends are nearer than this share of its length."""
_REACH_PX = 12
"""A stroke's end is on the road within this, or within a width if that is more."""
_NEAR_MISS = 5
"""Within this many reaches, it was meant to be."""


@dataclass(frozen=True, eq=False)
class CircuitDraft:
    rows: Floats = field(default_factory=lambda: np.empty((0, 3)))
    """(n, 3) x, y and width, in driving order. Cars start on the first."""
    closed: bool = True
    crossing: Literal["bridge", "flat"] = "bridge"
    obstacles: tuple[Obstacle, ...] = ()
    frame: Frame = field(default_factory=Frame)

    @classmethod
    def like(cls, track: Track, rows: Floats | None = None) -> Self:
        """With `rows`, or else with points that follow the middle of a track's road."""
        route = track.route
        if rows is None:
            offsets_m = _leftward(route.points, route.closed) * (
                (route.left_m - route.right_m)[:, None] / 2
            )
            line = np.column_stack([route.points + offsets_m, route.widths_m])
            line = resampled(line, route.closed, float(np.median(line[:, 2])) / 4)
            line = blurred(line, route.closed, 0.7)
            rows = curve.fitted(line, route.closed, _FIT_SHARE, MAX_POINTS).round(4)
        flat = not route.levels.any() and not shapely.LineString(route.path).is_simple
        return cls(rows, route.closed, "flat" if flat else "bridge", track.obstacles, track.frame)

    @property
    def width_m(self) -> float:
        return float(np.median(self.rows[:, 2])) if len(self.rows) else USUAL_WIDTH_M

    @cached_property
    def _curve(self) -> tuple[Floats, NDArray[np.intp]]:
        if len(self.rows) < 3:
            return self.rows, np.arange(len(self.rows))
        return curve.through(self.rows, self.closed)

    def outlines(self) -> list[Floats]:
        """What to draw if no track can be built."""
        return [path_of(self._curve[0][:, :2], self.closed)] if len(self.rows) > 1 else []

    def handles(self) -> list[Handle]:
        line, span = self._curve
        if not len(line):
            return []
        leftward = _leftward(line[:, :2], self.closed)[np.unique(span, return_index=True)[1]]
        handles = []
        for number, (row, left) in enumerate(zip(self.rows, leftward, strict=True)):
            handles.append(Handle(part="point", number=number, at=pair(row), value=row[2]))
            for side, sign in enumerate((1, -1)):
                edge = pair(row[:2] + sign * left * row[2] / 2)
                handles.append(Handle(part="width", number=number, within=side, at=edge))
        return handles

    def build(self, name: str) -> Built:
        if len(self.rows) < 3:
            return unbuilt("Draw a loop with the pen, or add three points or more.")
        line = self._curve[0].round(4)
        options = TrackOptions(closed=self.closed, crossing=self.crossing)
        try:
            track = track_from_line(name, line[:, :2], line[:, [2, 2]] / 2, options, "The road")
        except InputError as error:
            return unbuilt(without_flags(str(error)) + " Move its points, or change its width.")
        track = replace(track, obstacles=self.obstacles, frame=self.frame, guesses=(), warnings=())
        return Built(track, road_problems(track))

    def moved(self, grip: Grip, to: Floats) -> Self:
        if grip.part == "width":
            return self.widened(2 * float(norm(to - self.rows[grip.number, :2])), grip.number)
        rows = self.rows.copy()
        rows[grip.number, :2] = to
        return replace(self, rows=rows)

    def widened(self, width_m: float, number: int | None) -> Self:
        """With this width at one point, or at all."""
        rows = self.rows.copy()
        width_m = round(min(max(width_m, MIN_WIDTH_M), MAX_WIDTH_M), 2)
        rows[slice(None) if number is None else number, 2] = width_m
        return replace(self, rows=rows)

    def with_point(self, at: Floats) -> tuple[Self, Grip]:
        """The point goes where the road is nearest, or on the end of an open road."""
        check_limit(len(self.rows) + 1, MAX_POINTS, "points")
        number, width_m = len(self.rows), self.width_m
        if number >= 3:
            line, span = self._curve
            gaps_m = norm(line[:, :2] - at)
            nearest = int(gaps_m.argmin())
            if self.closed or gaps_m[nearest] < width_m:
                number, width_m = int(span[nearest]) + 1, float(line[nearest, 2])
        rows = np.insert(self.rows, number, [*at, round(width_m, 2)], axis=0)
        return replace(self, rows=rows), Grip(part="point", number=number)

    def without(self, grip: Grip) -> Self:
        return replace(self, rows=np.delete(self.rows, grip.number, axis=0))

    def starting_at(self, grip: Grip) -> Self:
        if not self.closed:
            raise InputError("An open road starts at its first point. Reverse it, or close it.")
        return replace(self, rows=np.roll(self.rows, -grip.number, axis=0))

    def reversed(self) -> Self:
        return replace(self, rows=np.roll(self.rows[::-1], int(self.closed), axis=0))

    def with_stroke(self, stroke: Floats, pixel_m: float) -> Self:
        """A loop is a new circuit. A line is a new road only where there is none to redraw."""
        width_m = self.width_m
        if length_of(stroke, closed=False) < _SHORTEST_STROKE_WIDTHS * width_m:
            raise InputError("That line is too short for a road. Draw a longer one, or zoom out.")
        closed = self.is_loop(stroke, pixel_m)
        line = resampled(_without_overshoot(stroke) if closed else stroke, closed, width_m / 4)
        line = blurred(line, closed, max(3.0, 16 * pixel_m / width_m))
        line = np.column_stack([line, np.full(len(line), width_m)])
        rows = curve.fitted(line, closed, _FREEHAND_SHARE, MAX_POINTS).round(4)
        if closed or len(self.rows) < 3:
            return type(self)(rows, closed, self.crossing)
        misses, spans = self._misses(stroke, pixel_m)
        if misses.max() < _NEAR_MISS:
            return self._spliced(rows, *spans.tolist())
        return self._extended(rows if misses[0] < misses[1] else rows[::-1], pixel_m)

    def is_loop(self, stroke: Floats, pixel_m: float) -> bool:
        """Not a hairpin that leaves the road, and comes back to it a little further on."""
        if norm(stroke[-1] - stroke[0]) >= _JOINING_SHARE * length_of(stroke, closed=False):
            return False
        if len(self.rows) < 3 or norm(_without_overshoot(stroke)[-1] - stroke[0]) < self.width_m:
            return True
        misses = self._misses(stroke, pixel_m)[0]
        return bool(misses.min() > 1 or misses.max() > _NEAR_MISS)

    def _reach_m(self, pixel_m: float) -> float:
        return max(self.width_m, _REACH_PX * pixel_m)

    def _misses(self, stroke: Floats, pixel_m: float) -> tuple[Floats, NDArray[np.intp]]:
        """For each end, by how many reaches it misses the road, and the point that it is after."""
        line, span = self._curve
        gaps_m = norm(line[:, None, :2] - stroke[[0, -1]])
        return gaps_m.min(axis=0) / self._reach_m(pixel_m), span[gaps_m.argmin(axis=0)]

    def _extended(self, stretch: Floats, pixel_m: float) -> Self:
        """An open road, carried on from the end that `stretch` begins at."""
        to_first_m, to_last_m = norm(self.rows[[0, -1], :2] - stretch[0, :2])
        if self.closed or min(to_first_m, to_last_m) > _NEAR_MISS * self._reach_m(pixel_m):
            raise InputError(
                "To redraw a stretch, begin and end the line on the road. "
                "For a new road, draw a loop, or press Circuit first."
            )
        onward = to_last_m < to_first_m
        rows = np.vstack([self.rows, stretch[1:]] if onward else [stretch[:0:-1], self.rows])
        check_limit(len(rows), MAX_POINTS, "points")
        return replace(self, rows=rows)

    def _spliced(self, stretch: Floats, first: int, last: int) -> Self:
        """With `stretch` for the points after `first` up to `last`, the shorter way round."""
        path = path_of(self.rows, self.closed)
        along_m = distances_along(path)
        if first == last:
            backwards = bool(norm(stretch[0] - path[first]) > norm(stretch[-1] - path[first]))
        elif self.closed:
            backwards = (along_m[last] - along_m[first]) / along_m[-1] % 1 > 0.5
        else:
            backwards = last < first
        if backwards:
            stretch, first, last = stretch[::-1], last, first
        clear = norm(self.rows[:, None] - stretch[[0, -1]]).min(axis=1) > 1.5 * self.width_m
        numbers = np.arange(len(self.rows))
        if first <= last:
            before, after = clear & (numbers <= first), clear & (numbers > last)
            rows = np.vstack([self.rows[before], stretch, self.rows[after]])
        else:
            rows = np.vstack([self.rows[clear & (numbers > last) & (numbers <= first)], stretch])
        check_limit(len(rows), MAX_POINTS, "points")
        return replace(self, rows=rows)


def _leftward(points: Floats, closed: bool) -> Floats:
    arriving, turn = bends(points, closed)
    return directions(arriving + turn / 2 + np.pi / 2)


def _without_overshoot(stroke: Floats) -> Floats:
    """A hand that closes a loop runs on past where it began."""
    late = 2 * len(stroke) // 3
    return stroke[: late + int(norm(stroke[late:] - stroke[0]).argmin()) + 1]
