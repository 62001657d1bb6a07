"""The Track type. Coordinates are float64 metres, x right and y up."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.model.tracks.surfaces import Patch, Surface

Floats = NDArray[np.float64]


class Pose(NamedTuple):
    """Where a car's centre is, and which way it points (anticlockwise from +x)."""

    x_m: float
    y_m: float
    heading_rad: float


@dataclass(frozen=True)
class Frame:
    """The map from a file's own coordinates to metres: `metres = file * scale + offset_m`."""

    scale: tuple[float, float] = (1.0, 1.0)
    """Metres per unit along each axis; negative where the file's axis points the other way."""
    offset_m: tuple[float, float] = (0.0, 0.0)
    axes: tuple[str, str] = ("x", "y")
    """What the file calls the two axes."""
    game: bool = False
    """Whether the file came from a game, which wants its own coordinates back."""

    @classmethod
    def scaled(
        cls, metres: float, *, y_down: bool = False, offset_m: tuple[float, float] = (0.0, 0.0)
    ) -> Self:
        """The frame of a file with `metres` to a unit, whose origin lies at `offset_m`."""
        size = float(metres)
        return cls((size, -size if y_down else size), (float(offset_m[0]), float(offset_m[1])))

    @property
    def game_origin(self) -> tuple[tuple[float, float], bool]:
        """Where a game that drew the file would have its (0, 0), and whether its y is down."""
        y_down = self.scale[1] < 0
        return self.offset_m if self.game or y_down else (0.0, 0.0), y_down

    def from_file(self, points: Floats) -> Floats:
        """(..., 2) the file's coordinates as metres."""
        return np.asarray(points, dtype=np.float64) * self.scale + self.offset_m

    def to_file(self, points: Floats) -> Floats:
        """(..., 2) metres as the file's coordinates."""
        return (np.asarray(points, dtype=np.float64) - self.offset_m) / self.scale + 0.0


@dataclass(frozen=True, eq=False)
class Wall:
    """A polyline with no thickness, solid from both sides."""

    points: Floats
    """(n, 2), n ≥ 2. A loop repeats its first point last."""
    level: int | None = None
    """The wall exists only for cars on this level; None is every level."""


@dataclass(frozen=True, eq=False)
class Route:
    """The line along which progress is measured, in driving order."""

    points: Floats
    """(n, 2), no two neighbours equal. A closed route does not repeat its first point."""
    closed: bool
    left_m: Floats
    """(n,) from each point to the road's left edge."""
    right_m: Floats
    """(n,) from each point to the road's right edge."""
    levels: NDArray[np.int64]
    """(n,) the level of a car between each point and the next."""

    @cached_property
    def path(self) -> Floats:
        """The points, with the first repeated last if the route is closed."""
        return np.vstack([self.points, self.points[:1]]) if self.closed else self.points

    @cached_property
    def distances_m(self) -> Floats:
        """How far along the route each point of `path` is."""
        steps = np.hypot(*np.diff(self.path, axis=0).T)
        return np.concatenate([[0.0], np.cumsum(steps)])

    @property
    def length_m(self) -> float:
        return float(self.distances_m[-1])

    @property
    def widths_m(self) -> Floats:
        """(n,) the road's width at each point."""
        return self.left_m + self.right_m

    @property
    def median_width_m(self) -> float:
        return float(np.median(self.widths_m))

    def sample(self, values: Floats, at_m: Floats) -> Floats:
        """A quantity given at each point, interpolated at distances along the route."""
        if self.closed:
            return np.interp(at_m % self.length_m, self.distances_m, np.append(values, values[0]))
        return np.interp(at_m, self.distances_m, values)

    def points_at(self, at_m: Floats) -> Floats:
        """(n, 2) places at distances along the route."""
        return np.column_stack([self.sample(axis, at_m) for axis in self.points.T])

    def levels_at(self, at_m: Floats) -> NDArray[np.int64]:
        """The level at distances along the route."""
        along = at_m % self.length_m if self.closed else at_m
        index = np.searchsorted(self.distances_m, along, side="right") - 1
        return self.levels[np.clip(index, 0, len(self.levels) - 1)]


@dataclass(frozen=True, eq=False)
class Source:
    """What a file held that its road should explain, in the track's metres. It is never saved."""

    what: Literal["walls", "paint", "cones", "points"]
    """As messages call it. Points are those of a line along the road, and give no width."""
    remedy: str
    """A sentence for a refusal. Any flag that it names, once given, makes that only a warning."""
    lines: tuple[Floats, ...] = ()
    """(n, 2) polylines, which count by their length."""
    points: Floats | None = None
    """(n, 2) separate places, such as cones or an even sample of the painted pixels."""
    needed: float = 0.75
    """The share that the road must use."""
    expected: float = 0.95
    """A road that uses less than this share, but as much as is needed, gets a warning."""
    scenery: bool = False
    """Whether a line that the road never follows may be something else, and so does not count."""
    unused: Floats | None = None
    """(n, 2) samples of what the road does not use. The check fills this in."""

    def scaled(self, factor: float) -> Self:
        points, unused = (None if p is None else p * factor for p in (self.points, self.unused))
        lines = tuple(line * factor for line in self.lines)
        return replace(self, lines=lines, points=points, unused=unused)


@dataclass(frozen=True, eq=False)
class Track:
    """Walls, a route that measures progress, and where cars start."""

    name: str
    walls: tuple[Wall, ...]
    route: Route
    starts: tuple[Pose, ...]
    """At least one. A race starts from the first."""
    guesses: tuple[str, ...] = ()
    """What the reader had to guess, a sentence each, with the flag that overrides it."""
    warnings: tuple[str, ...] = ()
    """What looks wrong with the track, a sentence each."""
    frame: Frame = Frame()
    waypoints: Floats | None = None
    """(n, 2) places to pass in order. With none, they are spaced evenly along the route."""
    obstacles: tuple[Obstacle, ...] = ()
    paths: tuple[Route, ...] = ()
    """Further routes between the same walls, for vehicles that do not follow the main one."""
    off_road: Surface | None = None
    """If given, the walls are only edges, which rays see and cars cross onto this ground."""
    patches: tuple[Patch, ...] = ()
    source: Source | None = None
    """What the reader found in the file, against which `source_check` tests the road."""

    @property
    def has_surfaces(self) -> bool:
        return bool(self.off_road or self.patches)

    @property
    def length_m(self) -> float:
        return self.route.length_m

    @property
    def closed(self) -> bool:
        return self.route.closed

    @property
    def width_min_m(self) -> float:
        return float(self.route.widths_m.min())

    @property
    def width_max_m(self) -> float:
        return float(self.route.widths_m.max())

    @property
    def width_text(self) -> str:
        narrowest, widest = f"{self.width_min_m:.3g}", f"{self.width_max_m:.3g}"
        return f"{narrowest} m" if narrowest == widest else f"{narrowest} to {widest} m"

    @property
    def summary(self) -> str:
        shape = "circuit" if self.closed else "open road"
        return f"{self.name}: {self.length_m:,.0f} m {shape}, {self.width_text} wide"

    @property
    def notes(self) -> list[str]:
        """The guesses and warnings, as lines to print."""
        return [*self.guesses, *(f"Warning: {warning}" for warning in self.warnings)]

    def __repr__(self) -> str:
        shape = "circuit" if self.closed else "open road"
        return f"<Track {self.name!r}: {self.length_m:.0f} m {shape}>"
