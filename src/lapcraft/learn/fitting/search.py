"""Least squares for one model's figures, with every finite difference replayed in one batch."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from lapcraft.learn.fitting.figures import Extremes, SearchSpace, Unknown
from lapcraft.learn.fitting.replay import Complexes, LogReplay, figure_names, figures_of
from lapcraft.learn.fitting.stretches import EARLIEST_S, LATEST_S, LEAD_S, Stretches
from lapcraft.model.cars.models import AnyModel
from lapcraft.model.tracks.track import Floats

_SAMPLES = 5
_HEADING_WEIGHT = 0.3
"""A radian of heading counts as this share of the distance that the car covers in a second."""
_DIFFERENCE_STEP = 3e-3
_FIRST_LOSS_SCALE, _LEAST_LOSS_SCALE = 0.02, 1e-4
_PRIOR_WEIGHT = 0.02
"""The pull towards the guesses. It is so weak that it decides only what the log does not."""
_NO_WORSE = 1.03
_FAR_BETTER, _WORTH_MORE_FIGURES = 0.6, 0.85
_SHARES = (0.02, 0.15)
_ORIGIN = ("origin_x_m", "origin_y_m")


class Solution(NamedTuple):
    figures: dict[str, float]
    """With `delay_s`, which may be below 0, and the origin."""
    shares: dict[str, float]
    """How far each varied figure could be out, alone, before the misfit doubles."""
    unused: set[str]
    """Those that made no difference, and so have their plain values."""
    misfit: float
    """The typical error of a stretch, as a share of a second's travel."""


def follow(
    car: AnyModel, replay: LogReplay, stretches: Stretches, trials: dict[str, Floats], stride: int
) -> tuple[Complexes, Floats]:
    """Where the logged point would go, for each set of figures, and the headings."""
    count, names = len(trials["delay_s"]), figure_names(car)
    figures = np.tile(figures_of(car), (count, 1))
    for name in trials.keys() & {*names}:
        figures[:, names.index(name)] = trials[name]
    origins = (trials["origin_x_m"] + 1j * trials["origin_y_m"])[:, None]
    yaw_rates = stretches.yaw_rates[:, 0]
    places, headings = replay.run(
        figures,
        stretches.first - trials["delay_s"] / car.step_s,
        stretches.velocities[:, 0] - 1j * yaw_rates * origins,
        yaw_rates,
        stretches.places.shape[1] // stride,
        stride,
    )
    if origins.any():
        places += origins[..., None] * (np.exp(1j * headings) - 1)
    return places, headings


def replay_of(car: AnyModel, stretches: Stretches) -> LogReplay:
    controls = stretches.controls
    if car.controls == "three_way":
        controls = np.sign(controls) * (np.abs(controls) > car.control_threshold)
    return LogReplay(car, controls, round(LEAD_S / car.step_s))


def plainest_fit(
    car: AnyModel, spaces: list[SearchSpace], stretches: Stretches, origin_m: float | None
) -> Solution:
    """Further figures bring further false minima, so they are kept only if they earn it."""
    best = LeastSquares(car, spaces[0], stretches, origin_m).run()
    for figures, starts in spaces[1:]:
        so_far = {name: value for name, value in best.figures.items() if name not in _ORIGIN}
        richer = LeastSquares(car, SearchSpace(figures, [so_far, *starts]), stretches, origin_m)
        if (solution := richer.run()).misfit < _WORTH_MORE_FIGURES * best.misfit:
            best = solution
    return best


class LeastSquares:
    """A point is asinh(figure / small) for each figure: a ratio's logarithm that can pass 0."""

    def __init__(
        self, car: AnyModel, space: SearchSpace, stretches: Stretches, origin_m: float | None
    ) -> None:
        self._car, self._stretches, self._starts = car, stretches, space.starts
        self._replay, self._origin_is_given = replay_of(car, stretches), origin_m is not None
        self._figures = space.figures | {
            "delay_s": Unknown(0, 0.2),
            "origin_x_m": Unknown(origin_m or 0, car.length_m / 2),
            "origin_y_m": Unknown(0, car.length_m / 2),
        }
        self._names = list(self._figures)
        self._smalls = np.array([f.small or f.guess / 10 for f in self._figures.values()])
        self._limits = np.array([self._bounds(name) for name in self._names]).T
        self._low, self._high = np.arcsinh(self._limits / self._smalls)
        self._guess = self._point({name: each.guess for name, each in self._figures.items()})
        self._stride = max(1, stretches.places.shape[1] // _SAMPLES)
        self._speed_mps = Extremes.of(stretches).speed_mps
        self._loss_scale = _FIRST_LOSS_SCALE

    def _bounds(self, name: str) -> tuple[float, float]:
        if name in _ORIGIN:
            return -25, 25
        if name == "delay_s":
            return EARLIEST_S, LATEST_S
        low, high = type(self._car).model_fields[name].metadata
        return low.ge, high.le

    def _point(self, figures: dict[str, float], rest: Floats | None = None) -> Floats:
        point = np.zeros(len(self._names)) if rest is None else rest.copy()
        for name, value in figures.items():
            at = self._names.index(name)
            point[at] = np.arcsinh(value / self._smalls[at])
        return np.asarray(point.clip(self._low, self._high))

    def _errors(self, points: Floats) -> Floats:
        """(points, stretches, errors), as shares of a second's travel."""
        trials = dict(zip(self._names, (np.sinh(points) * self._smalls).T, strict=True))
        places, headings = follow(self._car, self._replay, self._stretches, trials, self._stride)
        sampled = np.s_[:, self._stride - 1 :: self._stride]
        off = (places - self._stretches.places[sampled]) / self._speed_mps
        askew = headings - self._stretches.headings[sampled]
        askew -= 2 * np.pi * np.round(askew / (2 * np.pi))
        errors = np.concatenate([off.real, off.imag, _HEADING_WEIGHT * askew], axis=-1)
        return np.asarray(np.nan_to_num(errors, nan=1, posinf=1, neginf=1) / np.sqrt(off.shape[-1]))

    def _weights(self, errors: Floats) -> Floats:
        """Cauchy's loss over whole stretches: one that a wall spoilt counts for little."""
        squares = (errors**2).sum(axis=-1, keepdims=True) / self._loss_scale**2 + 1e-12
        return np.asarray(np.sqrt(np.log1p(squares) / squares) / self._loss_scale)

    def _residuals(self, points: Floats) -> Floats:
        errors = self._errors(points)
        weighted = (errors * self._weights(errors)).reshape(len(points), -1)
        return np.hstack([weighted, _PRIOR_WEIGHT * (points - self._guess)])

    def _cost(self, point: Floats) -> float:
        return float((self._residuals(point[None])[0, : -len(point)] ** 2).sum())

    def _slopes(self, point: Floats, free: np.ndarray) -> Floats:
        steps = np.where(
            point[free] + _DIFFERENCE_STEP > self._high[free], -_DIFFERENCE_STEP, _DIFFERENCE_STEP
        )
        points = np.tile(point, (len(free) + 1, 1))
        points[np.arange(len(free)) + 1, free] += steps
        residuals = self._residuals(points)
        return np.asarray((residuals[1:] - residuals[0]).T / steps)

    def _descend(self, point: Floats, fixed: set[str], evaluations: int) -> Floats:
        free = np.array([at for at, name in enumerate(self._names) if name not in fixed])

        def whole(move: Floats) -> Floats:
            moved = point.copy()
            moved[free] += move
            return moved

        # The method cannot leave a bound that it starts on.
        low, high = self._low[free] - point[free], self._high[free] - point[free]
        point = whole(np.zeros(len(free)).clip(low + 0.01, high - 0.01))
        solution = least_squares(
            lambda move: self._residuals(whole(move)[None])[0],
            np.zeros(len(free)),
            lambda move: self._slopes(whole(move), free),
            bounds=(self._low[free] - point[free], self._high[free] - point[free]),
            ftol=1e-3,
            max_nfev=evaluations,
        )
        return whole(solution.x)

    def _sizes(self, point: Floats) -> Floats:
        return np.asarray(np.linalg.norm(self._errors(point[None])[0], axis=-1))

    def _settle(self, point: Floats, fixed: set[str]) -> Floats:
        """Descend, with less weight on the stretches that are far worse than most."""
        for _ in range(2):
            self._loss_scale = max(
                3 * float(np.quantile(self._sizes(point), 0.6)), _LEAST_LOSS_SCALE
            )
            point = self._descend(point, fixed, 20)
        return point

    def _from_every_start(self, fixed: set[str]) -> Floats:
        self._loss_scale = _FIRST_LOSS_SCALE
        ends = [self._descend(self._point(s, self._guess), fixed, 14) for s in self._starts]
        return self._settle(min(ends, key=self._cost), fixed)

    def run(self) -> Solution:
        fixed = {*_ORIGIN}
        point = self._from_every_start(fixed)
        if not self._origin_is_given:
            # A free origin can hide a model's faults, and would then misplace the body.
            loss_scale, moved = self._loss_scale, self._settle(point, set())
            if self._misfit(moved) < _FAR_BETTER * self._misfit(point):
                point, fixed = min(moved, self._from_every_start(set()), key=self._misfit), set()
            else:
                self._loss_scale = loss_scale
        plains = {name: f.plain for name, f in self._figures.items() if f.plain is not None}
        unused: set[str] = set()
        enough = _NO_WORSE * self._cost(point)
        for name, value in (plains | dict.fromkeys({*_ORIGIN} - fixed, 0.0)).items():
            plain = self._point({name: value}, point)
            if self._cost(plain) > enough and value == 0 and plain @ plain > point @ point - 0.1:
                plain = self._descend(plain, fixed | unused | {name}, 4)
            if self._cost(plain) <= enough:
                point = plain
                unused.add(name)
        point = self._descend(point, fixed | unused, 15)
        values = (np.sinh(point) * self._smalls).clip(*self._limits)
        figures = dict(zip(self._names, values.tolist(), strict=True))
        return Solution(figures, self._shares(point, figures), unused, self._misfit(point))

    def _misfit(self, point: Floats) -> float:
        sizes = self._sizes(point)
        return float(np.minimum(sizes, np.quantile(sizes, 0.8)).mean())

    def _shares(self, point: Floats, figures: dict[str, float]) -> dict[str, float]:
        varied = [name for name, each in self._figures.items() if each.varied and figures[name]]
        trial = _SHARES[1] / 3
        lower = [self._point({name: figures[name] * (1 - trial)}, point) for name in varied]
        errors = self._errors(np.array([point, *lower]))
        changes = np.linalg.norm(errors[1:] - errors[0], axis=-1)
        effects = np.sqrt((changes**2).mean(axis=1))
        shares = (trial * self._misfit(point) / np.maximum(effects, 1e-12)).clip(*_SHARES)
        # Every draw must be a figure that a car can have.
        ends = {name: self._bounds(name) for name in varied}
        room = [min(1 - ends[n][0] / figures[n], ends[n][1] / figures[n] - 1) for n in varied]
        allowed = np.minimum(shares.round(3), np.floor(np.array(room) * 100 - 1) / 100)
        return {name: float(s) for name, s in zip(varied, allowed, strict=True) if s > 0}
