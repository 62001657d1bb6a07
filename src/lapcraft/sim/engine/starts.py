"""Where runs begin."""

from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.geometry import directions_at
from lapcraft.model.tracks.obstacles import box_corners
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.sim.engine.course import Course, distance_along
from lapcraft.sim.engine.state import ENTRY, OWN_LINE

_START_GRIP = 0.5
"""A moving start is no faster than this share of the grip allows along the route."""
_SPREAD_ON_OPEN_ROAD = 0.9
_NEARBY = 8
"""So many places are tried before all the rest."""
_BEND_GATES, _APPROACH_GATES = 15, range(5, 30, 2)
"""A bend is the turn within about five widths of road, and is approached from two to ten."""


class Starts(NamedTuple):
    poses: Floats
    """(n, 3) x, y and heading in the track's frame."""
    speed_mps: Floats
    along_m: Floats
    """Roughly how far along the route each is."""


def starts_at(course: Course, poses: Floats, speed_mps: Floats | float = 0.0) -> Starts:
    speeds = np.broadcast_to(speed_mps, len(poses)).astype(float)
    return Starts(poses, speeds, distance_along(course, poses))


def standing_start(track: Track, course: Course) -> Starts:
    return starts_at(course, np.array(track.starts[:1], float))


def scattered(starts: Starts, most_deg: float, random: np.random.Generator) -> Starts:
    """The starts turned astray. Small turns are the most common, and large ones are slow."""
    if not most_deg:
        return starts
    shares = random.uniform(-1, 1, len(starts.poses))
    shares *= np.abs(shares)
    poses = starts.poses + np.outer(shares, [0, 0, np.radians(most_deg)])
    return starts._replace(poses=poses, speed_mps=starts.speed_mps * (1 - np.abs(shares)) ** 3)


class StartingPlaces:
    """Every place along a track where a car fits, and a speed that is safe there."""

    def __init__(self, track: Track, course: Course, car: Body) -> None:
        route = track.route
        self._standing = standing_start(track, course)
        at_m = np.arange(0, route.length_m, min(course.gate_spacing_m, route.length_m / 64))
        ahead = directions_at(route, at_m)
        left_m, right_m = route.sample(route.left_m, at_m), route.sample(route.right_m, at_m)
        self._lefts = np.column_stack([-ahead[:, 1], ahead[:, 0]])
        self._middles = route.points_at(at_m) + self._lefts * (left_m - right_m)[:, None] / 2
        self._play_m = np.maximum(left_m + right_m - 2 * car.width_m, 0) / 4
        self._headings = np.arctan2(ahead[:, 1], ahead[:, 0])
        self._speeds = _safe_speeds(at_m, self._headings, track.closed, car)
        self._at_m, self._length_m = at_m, route.length_m
        radii_m = self._play_m + np.hypot(car.length_m, car.width_m) / 2
        usable = _clear(track, shapely.points(self._middles), radii_m, at_m)
        if not track.closed:
            usable &= at_m < _SPREAD_ON_OPEN_ROAD * route.length_m
        self._usable = np.flatnonzero(usable)
        self._bends_ahead_rad = _bends_ahead(self._headings, track.closed)[self._usable]
        self._densities: dict[float, Floats] = {}
        """By `focus`: the running total over the usable places."""

    def on_the_line(self, count: int) -> Starts:
        return Starts(*(np.repeat(field, count, axis=0) for field in self._standing))

    def spread(
        self, count: int, random: np.random.Generator, *, moving: bool, focus: float = 0.0
    ) -> Starts:
        """Starts spaced round the track from a random place, each a little off centre.

        They are as dense as the angle of the bend just ahead, to the power `focus`.
        """
        if not len(self._usable):
            return self.on_the_line(count)
        shares = (np.arange(count) + random.random()) / max(count, 1)
        if focus not in self._densities:
            self._densities[focus] = np.cumsum((self._bends_ahead_rad + 0.1) ** focus)
        density = self._densities[focus]
        picks = self._usable[density.searchsorted(shares * density[-1])]
        return self._at(picks, random, moving=moving)

    def next_clear(
        self,
        along_m: float,
        taken: Floats,
        apart_m: float,
        random: np.random.Generator,
        *,
        moving: bool,
    ) -> Starts | None:
        """The first start from there on, going round, that is clear of the (n, 2) points taken."""
        first = np.searchsorted(self._at_m[self._usable], along_m % self._length_m)
        for part in np.split(np.roll(self._usable, -first), [_NEARBY]):
            starts = self._at(part, random, moving=moving)
            gaps_m = np.linalg.norm(starts.poses[:, None, :2] - taken, axis=2)
            for clear in np.flatnonzero((gaps_m > apart_m).all(axis=1)):
                return Starts(*(field[clear : clear + 1] for field in starts))
        return None

    def _at(self, picks: NDArray[np.intp], random: np.random.Generator, *, moving: bool) -> Starts:
        count = len(picks)
        aside_m = random.uniform(-1, 1, count) * self._play_m[picks]
        poses = np.empty((count, 3))
        poses[:, :2] = self._middles.take(picks, 0) + aside_m[:, None] * self._lefts.take(picks, 0)
        poses[:, 2] = self._headings[picks]
        speeds = self._speeds[picks] * random.uniform(0.6, 1.0, count) * moving
        return Starts(poses, speeds, self._at_m[picks])


def are_clear(
    track: Track, poses: Floats, length_m: float, width_m: float, at_m: Floats
) -> NDArray[np.bool_]:
    """Whether a body at each pose, which is about `at_m` along the route, would touch nothing."""
    corners = box_corners(length_m, width_m)
    placed = poses[:, :1] + 1j * poses[:, 1:2] + corners * np.exp(1j * poses[:, 2:])
    bodies = shapely.polygons(np.stack([placed.real, placed.imag], axis=-1))
    return _clear(track, bodies, np.zeros(len(poses)), at_m)


def _clear(track: Track, shapes: Any, gaps_m: Floats, at_m: Floats) -> NDArray[np.bool_]:
    """Whether each shape has a gap to the walls on its level, and to wherever obstacles go."""
    ends = np.concatenate([np.stack([w.points[:-1], w.points[1:]], axis=1) for w in track.walls])
    own = [wall.level for wall in track.walls] + [each.level for each in track.obstacles]
    levels = np.repeat(
        np.array(own, float),  # None becomes NaN.
        [len(wall.points) - 1 for wall in track.walls] + [1] * len(track.obstacles),
    )
    grounds = np.array([obstacle.ground() for obstacle in track.obstacles], object)
    tree = shapely.STRtree(np.append(np.asarray(shapely.linestrings(ends)), grounds))
    place, wall = tree.query(shapes, "dwithin", distance=gaps_m)
    exists = np.isnan(levels[wall]) | (levels[wall] == track.route.levels_at(at_m)[place])
    return np.asarray(np.bincount(place[exists], minlength=len(at_m)) == 0)


def _bends_ahead(headings: Floats, closed: bool) -> Floats:
    """For each place, the angle of the sharpest bend that is coming up."""
    beyond = _BEND_GATES + _APPROACH_GATES[-1]
    turned = np.unwrap(np.pad(headings, (0, beyond), "wrap" if closed else "edge"))
    bends = np.abs(turned[_BEND_GATES:] - turned[:-_BEND_GATES])
    return np.asarray(np.max([bends[gap : gap + len(headings)] for gap in _APPROACH_GATES], axis=0))


def _safe_speeds(at_m: Floats, headings: Floats, closed: bool, car: Body) -> Floats:
    """The speed from which every bend ahead can be reached, and taken, with grip to spare."""
    spacing_m = at_m[1]
    turns = np.abs(np.gradient(np.unwrap(headings))) / spacing_m
    squared = np.minimum(_START_GRIP * car.cornering_mps2 / (turns + 1e-9), car.top_speed_mps**2)
    squared = np.tile(squared, 1 + closed)
    braking = 2 * _START_GRIP * min(car.cornering_mps2, car.brake_mps2) * spacing_m
    shed = braking * np.arange(len(squared))
    reachable = np.minimum.accumulate((squared + shed)[::-1])[::-1] - shed
    return np.asarray(np.sqrt(np.maximum(reachable[: len(at_m)], 0)))


def make_entries(
    course: Course, starts: Starts, seed: tuple[int, ...], line: int = OWN_LINE
) -> NDArray[Any]:
    """An entry for each start, all with the first row of values and each with its own noise."""
    entries = np.zeros(len(starts.poses), ENTRY)
    entries["x_m"], entries["y_m"] = (starts.poses[:, :2] - course.origin).T
    entries["heading_rad"] = (starts.poses[:, 2] + np.pi) % (2 * np.pi) - np.pi
    entries["speed_mps"], entries["line"] = starts.speed_mps, line
    gates = course.start_gate + (starts.along_m / course.gate_spacing_m).astype(int)
    entries["gate"] = np.minimum(np.maximum(gates, 0), len(course.gates) - 2)
    entries["noise_key"] = np.random.SeedSequence(seed).generate_state(len(entries)).view(np.int32)
    return entries
