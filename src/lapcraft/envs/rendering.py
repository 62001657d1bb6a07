"""Frames for `rgb_array` rendering: the track and its cars from above, drawn with no display."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from gymnasium import logger
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from lapcraft.envs.circuits import Circuits
from lapcraft.envs.task import check_choice
from lapcraft.io.errors import InputError, whole_number
from lapcraft.model.tracks.obstacles import Obstacle, box_corners
from lapcraft.model.tracks.road import Road
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.simulation import Simulation

Frame: TypeAlias = NDArray[np.uint8]
Points: TypeAlias = NDArray[np.complex128]
"""As x + iy."""

RENDER_MODES = ["rgb_array"]
RENDER_OPTIONS = ("render_view", "render_size")
VIEWS = ("car", "track")
VIEW, SIZE = "car", 400
"""The defaults."""
MAX_BYTES = 2**30

# The colours of the replay pages.
_GRASS, _ROAD, _WALL, _LINE = "#c3dfab", "#555c68", "#1e232b", "#f2f4f7"
_FIXED, _MOVING, _ENDED = "#c9b79c", "#d98cff", "#8890a0"
_CARS = ("#ffab1f", "#5cbcf6", "#1fc499", "#e58fc1", "#f3e84f", "#f0662e", "#8583ff", "#f2f4f7")

_FINENESS = 2
"""Pillow does not smooth edges, so frames are drawn this many times too large, and shrunk."""
_VIEW_LENGTHS, _VIEW_WIDTHS = 16, 4
"""A view of a car is at least this many of its lengths across, and of the road's widths."""
_MARGIN = 1.06
_SMALLEST_CAR = 1 / 40
"""Of the frame. From afar a car is drawn larger than life."""
_WINDSCREEN = np.array([0.26 + 0.3j, 0.08 + 0.38j, 0.08 - 0.38j, 0.26 - 0.3j])
"""In lengths and widths of the car."""


class Painter:
    """Draws the cars as they stand. North is up. Nothing is prepared before the first frame."""

    def __init__(
        self, circuits: Circuits, mode: str | None, view: str, size: int, frames: int = 1
    ) -> None:
        if mode is not None:
            check_choice("render_mode", mode, RENDER_MODES)
        check_choice("render_view", view, VIEWS)
        self._size = whole_number("render_size", size, 16, 2048)
        if mode and frames * 3 * self._size**2 > MAX_BYTES:
            raise InputError(
                f"{frames:,} frames of {size} pixels a side are over 1 GB. "
                "Lower render_size, or render fewer cars in an environment of their own."
            )
        self._circuits, self._mode, self._view = circuits, mode, view
        self._sceneries: dict[Track, _Scenery] = {}

    def race(self, followed: int) -> Frame | None:
        """One frame of all the cars."""
        [simulation] = self._circuits.simulations
        wanted = [(followed, range(simulation.cars))]
        return self._frames(simulation, wanted)[0] if self._draws() else None

    def each_alone(self) -> tuple[Frame, ...] | None:
        """A frame for each car, as if it had its track to itself."""
        if not self._draws():
            return None
        return tuple(
            frame
            for each in self._circuits.simulations
            for frame in self._frames(each, ((car, [car]) for car in range(each.cars)))
        )

    def _draws(self) -> bool:
        if self._mode is None:
            logger.warn('Nothing is drawn. Make the environment with render_mode="rgb_array".')
        return self._mode is not None

    def _frames(
        self, simulation: Simulation, wanted: Iterable[tuple[int, Iterable[int]]]
    ) -> list[Frame]:
        if simulation.track not in self._sceneries:
            self._sceneries[simulation.track] = _Scenery(simulation.track)
        scenery, side = self._sceneries[simulation.track], self._size * _FINENESS
        poses, driving, car = simulation.poses, simulation.ended == "driving", simulation.car
        places = _complex(poses[:, :2])
        obstacles = [(_outline(each, simulation.clock_s), each) for each in simulation.obstacles]
        span_m = max(_VIEW_LENGTHS * car.length_m, _VIEW_WIDTHS * scenery.width_m)
        frames = []
        for followed, shown in wanted:
            if self._view == "track":
                canvas = scenery.whole(side)
            else:
                canvas = scenery.draw(_Canvas(places[followed], span_m, side))
            for outline, obstacle in obstacles:
                canvas.fill(outline[None], _MOVING if obstacle.moves else _FIXED, _WALL)
            growth = max(1.0, _SMALLEST_CAR * canvas.span_m / car.length_m)
            body = box_corners(car.length_m, car.width_m)
            screen = _WINDSCREEN.real * car.length_m + 1j * _WINDSCREEN.imag * car.width_m
            for order, each in sorted(enumerate(shown), key=lambda pair: bool(driving[pair[1]])):
                turn = growth * np.exp(1j * poses[each, 2])
                colour = _CARS[order % len(_CARS)] if driving[each] else _ENDED
                canvas.fill(places[each] + turn * body[None], colour, _WALL)
                canvas.fill(places[each] + turn * screen[None], _WALL)
            frames.append(np.array(canvas.image.reduce(_FINENESS)))
        return frames


class _Canvas:
    """A square of the world. Shapes are (n, corners), and those out of sight cost little."""

    def __init__(
        self, centre: complex, span_m: float, side: int, under: Image.Image | None = None
    ) -> None:
        self.centre, self.span_m, self.side = centre, span_m, side
        self.image = under.copy() if under else Image.new("RGB", (side, side), _GRASS)
        self._pen = ImageDraw.Draw(self.image)

    def fill(self, shapes: Points, colour: str, edge: str | None = None) -> None:
        for shape in self._in_sight(shapes):
            self._pen.polygon(shape, colour, edge)

    def stroke(self, lines: Points, colour: str, share: float) -> None:
        """The lines' width is this `share` of the side."""
        for line in self._in_sight(lines):
            self._pen.line(line, colour, max(1, round(share * self.side)))

    def _in_sight(self, shapes: Points) -> list[list[float]]:
        # Pillow's y is down, and it counts from the centre of the first pixel.
        pixels = (shapes - self.centre).conj() * (self.side / self.span_m)
        pixels += (self.side - 1) / 2 * (1 + 1j)
        seen = np.ones(len(shapes), bool)
        for axis in (pixels.real, pixels.imag):
            seen &= (axis >= 0).any(axis=1) & (axis <= self.side).any(axis=1)
        return list(np.rint(pixels[seen].view(float)).tolist())


class _Scenery:
    """What never moves, from the lowest level to the highest."""

    def __init__(self, track: Track) -> None:
        route = track.route
        self.width_m = float(np.median(route.left_m + route.right_m))
        roads = [Road(each) for each in (route, *track.paths)]
        cells = np.vstack([_cells(road) for road in roads])
        levels = np.concatenate([road.route.levels_at(road.along_m[:-1]) for road in roads])
        self._storeys = [
            (cells[levels == level], _walls(track, level)) for level in np.unique(levels).tolist()
        ]
        self._walls = _walls(track, None)

        # Dashes show how fast the view moves.
        at_m = np.arange(0, route.length_m, max(0.75 * self.width_m, route.length_m / 20_000))
        ends = [_complex(route.points_at(at_m + gap_m)) for gap_m in (0, self.width_m / 4)]
        self._dashes = np.column_stack(ends)
        main = roads[0]
        start = int(np.argmin(np.hypot(*(main.centre - track.starts[0][:2]).T)))
        sections = [start] if route.closed else [start, -2]
        self._lines = _complex(np.stack([main.left[sections], main.right[sections]], axis=1))

        points = np.vstack([main.left, main.right, *(wall.points for wall in track.walls)])
        low, high = points.min(axis=0), points.max(axis=0)
        self._extent = complex(*(low + high) / 2), _MARGIN * float((high - low).max())
        self._whole: Image.Image | None = None

    def whole(self, side: int) -> _Canvas:
        if self._whole is None:
            self._whole = self.draw(_Canvas(*self._extent, side), close=False).image
        return _Canvas(*self._extent, side, self._whole)

    def draw(self, canvas: _Canvas, *, close: bool = True) -> _Canvas:
        wall_share = 1 / 200 if close else 1 / 800
        for cells, walls in self._storeys:
            canvas.fill(cells, _ROAD)
            canvas.stroke(walls, _WALL, wall_share)
        if close:
            canvas.stroke(self._dashes, _ENDED, wall_share / 2)
        canvas.stroke(self._lines, _LINE, 2 * wall_share)
        canvas.stroke(self._walls, _WALL, wall_share)
        return canvas


def _complex(points: Floats) -> Points:
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def _cells(road: Road) -> Points:
    left, right = _complex(road.left), _complex(road.right)
    return np.column_stack([left[:-1], left[1:], right[1:], right[:-1]])


def _walls(track: Track, level: int | None) -> Points:
    own = [_complex(wall.points) for wall in track.walls if wall.level == level]
    pairs = [np.column_stack([points[:-1], points[1:]]) for points in own]
    return np.vstack([np.empty((0, 2), complex), *pairs])


def _outline(obstacle: Obstacle, time_s: float) -> Points:
    trips = obstacle.trips_per_s * time_s + obstacle.phase
    travelled = 2 * abs(trips - round(trips)) * complex(*obstacle.travel_m)
    return np.asarray(_complex(obstacle.outline()) + travelled)
