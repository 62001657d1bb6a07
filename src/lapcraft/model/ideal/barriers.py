"""How much room the walls leave a car on each side of a line."""

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.ideal.stations import Stations
from lapcraft.model.tracks.geometry import cross, directions, lines, norm, path_of, segments
from lapcraft.model.tracks.track import Floats, Track, Wall

_EVERY_LEVEL = -1
_BATCH = 2048


class Barriers:
    """The sides of walls and fixed obstacles, by place. Each counts only for cars on its level."""

    def __init__(self, track: Track) -> None:
        fixed = (obstacle for obstacle in track.obstacles if not obstacle.moves)
        walls = [*track.walls, *(Wall(path_of(o.outline(), closed=True), o.level) for o in fixed)]
        pieces = [segments(wall.points) for wall in walls]
        levels = [_EVERY_LEVEL if wall.level is None else wall.level for wall in walls]
        self.ends: Floats = np.vstack([np.empty((0, 2, 2)), *pieces])
        self._levels = np.repeat(np.array(levels, np.int64), [len(piece) for piece in pieces])
        self._route = track.route
        self._tree = shapely.STRtree(lines(self.ends))

    def near(
        self, shapes: NDArray[np.object_], route_m: Floats, within_m: float | None = None
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Pairs of a shape and a segment this close to it; or, with None, whose boxes overlap."""
        predicate = None if within_m is None else "dwithin"
        shape, segment = self._tree.query(shapes, predicate, distance=within_m)  # type: ignore[arg-type]
        level = self._levels[segment]
        exists = (level == _EVERY_LEVEL) | (level == self._route.levels_at(route_m)[shape])
        return shape[exists], segment[exists]

    def touched(self, line: Stations, within_m: float) -> NDArray[np.bool_]:
        """Which of a line's steps come this close to a wall."""
        steps = lines(segments(line.path))
        touched = np.zeros(len(steps), np.bool_)
        touched[self.near(steps, line.route_m[: len(steps)], within_m)[0]] = True
        return touched

    def beside(self, line: Stations, half_length_m: float, reach_m: Floats) -> Floats:
        """(2, n) to the nearest wall on the left and on the right, or the reach if that is less.

        A wall is beside a point if it is no more than the half-length ahead or behind.
        """
        ahead = directions(line.headings_rad)
        span = np.tile([-half_length_m, half_length_m], (len(ahead), 1))
        if not line.closed:  # A wall across an end is not in the way.
            span[:, 0] = np.maximum(span[:, 0], -line.distances_m)
            span[:, 1] = np.minimum(span[:, 1], line.distances_m[-1] - line.distances_m)
        corner = np.abs(ahead) * half_length_m + np.abs(line.leftward) * reach_m[:, None]
        boxes = np.asarray(shapely.box(*(line.points - corner).T, *(line.points + corner).T))
        room_m = np.array([reach_m, reach_m])
        for first in range(0, len(boxes), _BATCH):
            batch = slice(first, first + _BATCH)
            point, segment = self.near(boxes[batch], line.route_m[batch])
            point += first
            ends, forward = self.ends[segment] - line.points[point, None], ahead[point, None]
            local = np.stack([(ends * forward).sum(axis=2), cross(forward, ends)], axis=2)
            x = local[:, :, 0]
            inside = (x.max(axis=1) >= span[point, 0]) & (x.min(axis=1) <= span[point, 1])
            side, gap_m = _sideways(local[inside], span[point[inside]])
            np.minimum.at(room_m, (side, point[inside]), gap_m)
        return room_m


def _sideways(ends: Floats, span: Floats) -> tuple[NDArray[np.intp], Floats]:
    """For segments (n, 2, 2) in a car's frame, cut to a span of x: the side, and the least |y|."""
    first, along = ends[:, 0], ends[:, 1] - ends[:, 0]
    run = np.where(np.abs(along[:, 0]) < 1e-12, 1e-12, along[:, 0])
    shares = ((span - first[:, :1]) / run[:, None]).clip(0, 1)
    y = first[:, 1:] + shares * along[:, 1:]
    nearest = (-(first * along).sum(axis=1) / np.maximum(norm(along) ** 2, 1e-24)).clip(0, 1)
    straddles = y[:, 0] * y[:, 1] <= 0
    on_right = np.where(straddles, first[:, 1] + nearest * along[:, 1], y[:, 0]) < 0
    return on_right.astype(np.intp), np.where(straddles, 0.0, np.abs(y).min(axis=1))
