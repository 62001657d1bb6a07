"""A route through an arena's waypoints, in their order, that keeps clear of its walls.

`routes_between_walls` finds a road where no waypoints say which way to go.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from lapcraft.model.tracks.geometry import norm
from lapcraft.model.tracks.measure import first_blockage, measured_route
from lapcraft.model.tracks.smoothing import blurred, resampled
from lapcraft.model.tracks.track import Floats, Route, Wall

CELLS = 240
"""The grid's cells along its longer side. A gap under about three cells wide counts as shut."""

_MOVES = np.array([(1, 0), (0, 1), (1, 1), (1, -1)])
_RIM = 2
_RIDGE_SLOPE = 0.6
"""The room changes by 1 a cell towards a wall, 0.7 into a corner, and less along a lane."""
_CRAMPED_CELLS = 3
"""A lane with this much room on each side counts as twice its length."""
_ROOMY_SHARE = 0.1
"""Further from a wall than this share of the arena's size, a route need not seek the middle."""


class FreeSpace:
    """A grid over the walls and places, with each cell's distance from a wall."""

    def __init__(self, walls: Sequence[Wall], places: Floats, cells: int = CELLS) -> None:
        self._walls = walls
        every = np.vstack([places, *(wall.points for wall in walls)])
        self._cell_m = max(float(np.ptp(every, axis=0).max()), 1e-3) / cells
        self._corner = every.min(axis=0) - _RIM * self._cell_m
        free = np.ones(self._cell(every.max(axis=0)) + _RIM + 1, np.bool_)
        lines = shapely.MultiLineString([wall.points for wall in walls])
        dots = shapely.get_coordinates(shapely.segmentize(lines, self._cell_m / 2))
        free[tuple(self._cell(dots).T)] = False
        self._room = np.minimum(ndimage.distance_transform_edt(free), _ROOMY_SHARE * cells)
        # The rim is shut, so that no route leaves the drawing.
        self._open = np.pad(self._room[_RIM:-_RIM, _RIM:-_RIM] > 1.2, _RIM)
        self._regions = ndimage.label(self._open, np.ones((3, 3)))[0]

    def region(self, place: Floats) -> int:
        """Places with the same region have a way between them. 0 is in a wall."""
        cell = self._cell(place)
        return int(self._regions[tuple(self._middle(cell))]) if self._room[tuple(cell)] else 0

    def route(self, places: Floats, closed: bool) -> Route:
        """Near each of the places in turn, which are all in one region."""
        shape = self._room.shape
        stops = [int(np.ravel_multi_index(self._middle(self._cell(at)), shape)) for at in places]
        graph, cells = self._graph(), [stops[0]]
        for start, stop in pairwise(stops + stops[:closed]):
            towards = dijkstra(graph, indices=stop, return_predecessors=True)[1]
            while start != stop:
                start = int(towards[start])
                cells.append(start)
        line = np.column_stack(np.unravel_index(cells, shape)) * self._cell_m + self._corner
        room = float(np.median(self._room.ravel()[cells]))
        line = resampled(line, closed, self._cell_m)
        for sigma in (0.7 * room, 0.35 * room, 1.0):
            points = blurred(line, closed, sigma)[:: max(round(sigma / 2), 1)].round(4)
            route = measured_route(points, closed, self._walls)
            if first_blockage(route, self._walls) is None:
                break
        return route

    def _cell(self, places: Floats) -> NDArray[np.intp]:
        return np.asarray(np.rint((places - self._corner) / self._cell_m), np.intp)

    def _middle(self, cell: NDArray[np.intp]) -> NDArray[np.intp]:
        """The cell that is reached by walking away from the nearest wall, while that gains room."""
        moves = np.vstack([_MOVES, -_MOVES])
        while True:
            beside = (cell + moves).clip(_RIM, np.array(self._room.shape) - _RIM - 1)
            gains = (self._room[tuple(beside.T)] - self._room[tuple(cell)]) / norm(moves)
            if gains.max() < 0.75:
                return cell
            cell = beside[gains.argmax()]

    def _costs(self) -> Floats:
        """Least down the middle of a lane, and there alike in all that are not cramped.

        So a narrow lane is not shunned for a longer way through wide ones.
        """
        room = np.maximum(self._room, 1)
        middles = self._open & (np.hypot(*np.gradient(self._room)) < _RIDGE_SLOPE)
        aside = ndimage.distance_transform_edt(~middles)
        return np.asarray((1 + aside / room) ** 2 * (1 + (_CRAMPED_CELLS / room) ** 2))

    def _graph(self) -> csr_array:
        cells = np.argwhere(self._open)
        numbers = np.arange(self._room.size, dtype=np.int32).reshape(self._room.shape)
        costs = self._costs()
        edges = []
        for move in np.vstack([_MOVES, -_MOVES]):
            start = cells[self._open[tuple((cells + move).T)]]
            here, there = tuple(start.T), tuple((start + move).T)
            edges.append(((costs[here] + costs[there]) * norm(move), numbers[here], numbers[there]))
        weights, starts, ends = map(np.concatenate, zip(*edges, strict=True))
        return csr_array((weights, (starts, ends)), (numbers.size, numbers.size))
