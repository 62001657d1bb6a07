"""The pictures that reports and studies' pages share. `view/web/js/figures.js` draws them."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lapcraft.model.cars.body import Body, rays_in_use
from lapcraft.model.tracks.track import Floats, Track
from lapcraft.view.reports.replay import ReplayedDrive, replay_data
from lapcraft.view.reports.time_lost import TimeLost
from lapcraft.view.web.scene import origin_of, scene_data

_MOST_POINTS = 400
_MOST_COLOURS = 100


class Figure(Protocol):
    def data(self) -> dict[str, object]:
        """A `FigureData` of `view/web/js/figures.js`."""


@dataclass(frozen=True)
class Curve:
    """A line, and perhaps a band round it. NaN or None leaves a value out."""

    name: str
    values: ArrayLike
    low: ArrayLike | None = None
    high: ArrayLike | None = None

    @classmethod
    def over(cls, name: str, runs: Sequence[Sequence[float | None] | Floats] | Floats) -> Self:
        """The median of several runs, such as one for each seed, within their middle half.

        A run that is shorter than the others counts only while it lasts.
        """
        table = np.full((len(runs), max(map(len, runs))), np.nan)
        for row, run in zip(table, runs, strict=True):
            row[: len(run)] = np.array(run, float)
        table[np.isinf(table)] = np.nan
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            median, low, high = np.nanpercentile(table, (50, 25, 75), axis=0)
        return cls(name, median, low, high)


@dataclass(frozen=True)
class Plot:
    """Up to eight curves on one pair of axes."""

    title: str
    """What is up the side, with its unit."""
    curves: Sequence[Curve]
    _: KW_ONLY
    x: ArrayLike | None = None
    """In rising order. With none, the values are those of generations 1, 2, 3…"""
    x_name: str = "Generation"
    levels: Mapping[str, float] = field(default_factory=dict)
    """Dashed lines across, by name, such as a published score."""
    moments: Mapping[str, float] = field(default_factory=dict)
    """Dashed lines upwards, by name, such as the generation at which the track changes."""
    including: Sequence[float] = ()
    """Values that the upright axis must reach."""

    def data(self) -> dict[str, object]:
        count = max(np.size(curve.values) for curve in self.curves)
        x = np.arange(1.0, count + 1) if self.x is None else np.array(self.x, float)
        if len(x) < count:
            raise ValueError(f'The plot "{self.title}" has more values than places along x.')
        kept = _thinned(len(x), _MOST_POINTS)

        def series(values: ArrayLike | None) -> list[float | None] | None:
            if values is None:
                return None
            given = np.array(values, float)
            return _numbers(np.pad(given, (0, len(x) - len(given)), constant_values=np.nan)[kept])

        return {
            "title": self.title,
            "xName": self.x_name,
            "x": x[kept].tolist(),
            "curves": [
                {
                    "name": curve.name,
                    "values": series(curve.values),
                    "low": series(curve.low),
                    "high": series(curve.high),
                }
                for curve in self.curves
            ],
            "levels": [(name, float(value)) for name, value in self.levels.items()],
            "moments": [(name, float(value)) for name, value in self.moments.items()],
            "including": [float(value) for value in self.including],
        }


@dataclass(frozen=True)
class _Card:
    title: str
    note: str = field(default="", kw_only=True)

    def _data(self, kind: str, **content: object) -> dict[str, object]:
        return {"kind": kind, "title": self.title, "note": self.note, **content}


@dataclass(frozen=True)
class Plots(_Card):
    """Plots in a grid."""

    plots: Sequence[Plot]

    def data(self) -> dict[str, object]:
        return self._data("plots", plots=[plot.data() for plot in self.plots])


@dataclass(frozen=True)
class Lines(_Card):
    """The lines that cars drove, side by side and coloured on one scale."""

    drives: Sequence[tuple[Track, ReplayedDrive]]
    colour: Literal["speed", "slip"] = "speed"

    def data(self) -> dict[str, object]:
        lines = [replay_data(track, [drive], with_rays=False) for track, drive in self.drives]
        return self._data("lines", lines=lines, colour=self.colour)


@dataclass(frozen=True)
class TimeLostMaps(_Card):
    """A plan's line for each of some laps, coloured by the time lost in each corner."""

    track: Track
    laps: Mapping[str, TimeLost]

    def data(self) -> dict[str, object]:
        origin = origin_of(self.track)
        laps = [lap.data(origin) | {"label": label} for label, lap in self.laps.items()]
        return self._data("losses", scene=scene_data(self.track), laps=laps)


@dataclass(frozen=True)
class ReplayFigure(_Card):
    """Drives to watch together."""

    track: Track
    drives: Sequence[ReplayedDrive]

    def data(self) -> dict[str, object]:
        return self._data("replay", replay=replay_data(self.track, self.drives))


@dataclass(frozen=True)
class Sensors(_Card):
    """Cars from above with their rays, side by side and to one scale."""

    cars: Mapping[str, Body]

    def data(self) -> dict[str, object]:
        cars = [
            {
                "label": label,
                "lengthM": car.length_m,
                "widthM": car.width_m,
                "hueDeg": car.hue_deg,
                "rays": rays_in_use(car)[1].tolist(),
            }
            for label, car in self.cars.items()
        ]
        return self._data("sensors", cars=cars)


@dataclass(frozen=True)
class Colours(_Card):
    """Populations' colours: a column for each generation, sorted by hue."""

    hues_deg: Mapping[str, ArrayLike]
    """(generations, cars) for each population, by its name."""
    generations: ArrayLike | None = None
    """Those of the rows. With none, they are 1, 2, 3…"""

    def data(self) -> dict[str, object]:
        strips = [self._strip(name, np.array(hues, float)) for name, hues in self.hues_deg.items()]
        return self._data("colours", strips=strips)

    def _strip(self, name: str, hues_deg: Floats) -> dict[str, object]:
        count, cars = hues_deg.shape
        numbers = np.arange(1, count + 1) if self.generations is None else self.generations
        rows, ranks = _thinned(count, _MOST_POINTS), _thinned(cars, _MOST_COLOURS)
        return {
            "name": name,
            "generations": np.array(numbers, int)[rows].tolist(),
            "huesDeg": np.sort(hues_deg[rows], axis=1)[:, ranks].round().astype(int).tolist(),
        }


def _thinned(count: int, most: int) -> NDArray[np.intp]:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _numbers(values: Floats) -> list[float | None]:
    return [float(f"{value:.5g}") if math.isfinite(value) else None for value in values]
