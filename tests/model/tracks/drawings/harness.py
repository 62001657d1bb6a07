"""Generated roads, drawn into a file format and read back.

Each other module of this folder has `WRITERS`, a dict from a format's name to its `Writer`.
"""

import importlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError
from lapcraft.model.tracks.generator import generate_track
from lapcraft.model.tracks.load import load_track

TOLERANCE = 0.03
VERDICTS = ("right", "refused", "warned", "silently wrong")


@dataclass(frozen=True)
class Road:
    """A road of one width, in metres with y up, driven either way round."""

    path: np.ndarray
    """(n, 2) the middle, finely. A closed road repeats its first point last."""
    closed: bool
    width_m: float
    detail: int = 1
    """How many times the usual number of points to write. `line` applies it."""

    @property
    def along_m(self):
        return np.r_[0, np.hypot(*np.diff(self.path, axis=0).T).cumsum()]

    @property
    def length_m(self):
        return float(self.along_m[-1])

    def at(self, at_m, left_m=0.0):
        """(n, 2) places this far along and this far to the left. A closed road goes round again."""
        along, at_m = self.along_m, np.asarray(at_m, float)

        def middle(places):
            places = places % along[-1] if self.closed else places
            return np.column_stack([np.interp(places, along, axis) for axis in self.path.T])

        ahead = middle(at_m + self.width_m / 4) - middle(at_m - self.width_m / 4)
        leftward = ahead[:, ::-1] * [-1, 1] / np.hypot(*ahead.T)[:, None]
        return middle(at_m) + np.reshape(left_m, (-1, 1)) * leftward

    def line(self, step_m, side=0.0, laps=1.0):
        """(n, 2) even points along the middle (`side` 0), the left edge (1) or the right (-1).

        A closed line does not repeat its first point.
        """
        count = max(round(laps * self.length_m / step_m), 2) * self.detail
        at_m = np.linspace(0, laps * self.length_m, count, endpoint=not self.closed)
        return self.at(at_m, side * self.width_m / 2)


class Drawing(NamedTuple):
    path: Path
    options: dict | None = None
    """For `load_track`: only what the format cannot hold, such as a picture's scale."""
    length_m: float | None = None
    """The right length, if the writer had to change the road's."""


class Writer(NamedTuple):
    write: Callable[[Road, np.random.Generator, Path], Drawing]
    """Draws a road into a folder, as untidily as the generator chooses."""
    length_m: tuple[float, float] = (700, 2500)
    width_m: tuple[float, float] = (8, 14)
    open_share: float = 0.3
    """How many of the roads are open."""


class Outcome(NamedTuple):
    verdict: str
    """One of `VERDICTS`. A wrong road with a warning is "warned"; a guess is no warning."""
    error: float
    """In length, as a share."""
    cpu_s: float
    """To read the file."""
    account: str


def all_writers():
    names = sorted({path.stem for path in Path(__file__).parent.glob("*.py")} - {"harness"})
    modules = [importlib.import_module(f"{__package__}.{name}") for name in names]
    return {name: writer for module in modules for name, writer in module.WRITERS.items()}


def generated_road(writer, seed, detail=1):
    """A generated circuit, or half to 85% of one, begun anywhere and turned by any angle."""
    random = np.random.default_rng([seed, 0])
    length_m, width_m = random.uniform(*writer.length_m), random.uniform(*writer.width_m)
    points = generate_track(seed, length_m=length_m, width_m=width_m).route.points
    points = np.roll(points, random.integers(len(points)), axis=0)[:: random.choice((1, -1))]
    turn = random.uniform(0, 2 * np.pi)
    points = points @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
    loop = Road(np.vstack([points, points[:1]]), True, width_m, detail)
    if random.random() >= writer.open_share:
        return loop
    while True:  # Ends that nearly meet would make "closed" a fair reading.
        path = loop.path[loop.along_m <= random.uniform(0.5, 0.85) * loop.length_m]
        if np.hypot(*(path[-1] - path[0])) > max(5 * width_m, 0.08 * loop.length_m):
            return Road(path, False, width_m, detail)
        points = np.roll(points, len(points) // 7, axis=0)
        loop = Road(np.vstack([points, points[:1]]), True, width_m, detail)


def read_back(writer, seed, folder, detail=1):
    """Draw this seed's road into the folder, read it, and judge the result."""
    road = generated_road(writer, seed, detail)
    drawing = writer.write(road, np.random.default_rng([seed, 1]), folder)
    length_m = drawing.length_m or road.length_m
    drawn = f"seed {seed}: drew {length_m:.0f} m {'closed' if road.closed else 'open'}"
    began = time.process_time()
    try:
        track = load_track(drawing.path, **drawing.options or {})
    except InputError as error:
        return Outcome("refused", 0.0, time.process_time() - began, f"{drawn}; {error}")
    cpu_s, error = time.process_time() - began, track.length_m / length_m - 1
    right = abs(error) <= TOLERANCE and track.closed == road.closed
    verdict = "right" if right else "warned" if track.warnings else "silently wrong"
    return Outcome(
        verdict, error, cpu_s, " ".join([f"{drawn}; read {track.summary}.", *track.notes])
    )
