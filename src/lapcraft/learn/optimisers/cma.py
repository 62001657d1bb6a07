"""CMA-ES with active covariance updates, maximising.

Hansen, "The CMA Evolution Strategy: A Tutorial", arXiv:1604.00772, with its default constants
unless the settings say otherwise. It is written here because a run must resume to the byte from
plain arrays, and a generation of the engine takes only milliseconds, which the libraries' own
work would match.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from lapcraft.io.errors import InputError
from lapcraft.io.schema import Schema
from lapcraft.learn.optimisers.optimiser import Mask, Space, State
from lapcraft.model.tracks.track import Floats

MAX_GENES = 3000
_MOST_CHANGE = 0.05
"""A hurried covariance changes by no more than this share, in a generation or between factors."""


class CmaSettings(Schema):
    kind: Literal["cma"] = "cma"
    population: int = Field(64, ge=4, le=100_000)
    """The genomes in the first generation."""
    growth: float = Field(default=0.0, ge=0, le=100)
    """The genomes added each generation. Few are quick to a first lap, and many average out
    luck."""
    growth_step: int = Field(default=1, ge=1, le=100_000)
    """They are added so many at once. Each thread drives sixteen cars at a time."""
    most_growth: float = Field(default=8.0, ge=1, le=100)
    """The population stops growing at this many times its first size."""
    sigma: float = Field(0.5, gt=0, le=1000)
    """The first generation's spread, in the genome's units."""
    least_sigma: float = Field(default=0.0, ge=0, le=1000)
    """The spread never narrows to less than this."""
    narrowing: float = Field(default=0.0, ge=0, le=1)
    """If above 0, the spread is `sigma` / (1 + this × generations), and does not adapt. A narrow
    spread gives faster laps, and a wide one explores."""
    paired: bool = False
    """Genomes come in opposite pairs, so a change that crashes both ways does not move the
    search."""
    averaging: float = Field(default=0.0, ge=0, le=1)
    """The driver that is checked is the search's centre, averaged over this share of the
    generations."""
    covariance_speed: float = Field(default=1.0, ge=1, le=100)
    """The covariance learns at this many times the usual rate."""

    def population_at(self, generation: float = math.inf) -> int:
        """The population after some generations; by default, the largest that it gets."""
        room = self.population * (self.most_growth - 1)
        added = int(min(self.growth * generation, room)) if self.growth else 0
        return self.population + added - added % self.growth_step

    def narrowed_at(self, generation: float) -> float:
        """The spread after some generations, if there is `narrowing`."""
        return max(self.sigma / (1 + self.narrowing * generation), self.least_sigma)

    def build(self, space: Space) -> "Cma":
        return Cma(self, space.size)


class Cma:
    def __init__(self, settings: CmaSettings, size: int) -> None:
        if size > MAX_GENES:
            raise InputError(
                f"{size} genes; CMA-ES takes up to {MAX_GENES}. Use a smaller network."
            )
        self.settings, self.size = settings, size
        self.state: State = {
            "generation": np.zeros(()),
            "mean": np.zeros(size),
            "sigma": np.array(settings.sigma),
            "covariance": np.eye(size),
            "factor": np.eye(size),  # Its Cholesky factor, refreshed every few generations.
            "sigma_path": np.zeros(size),
            "covariance_path": np.zeros(size),
            "lag": np.zeros(size),  # From the mean to its average.
        }
        self._draws = self._steps = np.zeros((0, size))
        self._set_population(settings.population)

    def _set_population(self, population: int) -> None:
        self.population, n = population, self.size
        ranks = math.log((self.population + 1) / 2) - np.log(np.arange(1, self.population + 1))
        good, bad = ranks.clip(min=0), ranks.clip(max=0)
        mass = self._mass = float(good.sum() ** 2 / (good**2).sum())
        self._sigma_rate = (mass + 2) / (n + mass + 5)
        self._damping = 1 + 2 * max(0, math.sqrt((mass - 1) / (n + 1)) - 1) + self._sigma_rate
        self._path_rate = (4 + mass / n) / (n + 4 + 2 * mass / n)
        one = self._rank_one_rate = 2 / ((n + 1.3) ** 2 + mass)
        many = min(1 - one, 2 * (mass - 1.75 + 1 / mass) / ((n + 2) ** 2 + mass))
        bad_mass = bad.sum() ** 2 / (bad**2).sum()
        bad_share = min(
            1 + one / many, 1 + 2 * bad_mass / (mass + 2), (1 - one - many) / (n * many)
        )
        self._weights = good / good.sum() - bad_share * bad / bad.sum()
        self._good_weights = self._weights.clip(min=0)
        hurried = max(many, min(many * self.settings.covariance_speed, _MOST_CHANGE))
        self._rank_many_rate = hurried
        self._refresh_every = max(1, int(min(1 / (one + many) / n, _MOST_CHANGE / hurried)))
        self._typical_length = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))

    @property
    def centre(self) -> Floats:
        """The best guess, which is usually better than any genome that was tried."""
        return self.state["mean"] + self.state["lag"]

    @property
    def members(self) -> Floats:
        return self.centre[None]

    def adopt(self, members: Floats) -> None:
        self.state = self.state | {"mean": members[0], "lag": np.zeros(self.size)}

    def reset(self, genes: Mask) -> None:
        state = dict(self.state)
        for key in ("mean", "lag", "sigma_path", "covariance_path"):
            state[key] = np.where(genes, 0.0, state[key])
        # The factor's product is positive definite, which rounding may not have left the other.
        covariance = state["factor"] @ state["factor"].T
        fresh = np.eye(self.size) * covariance.diagonal().mean()
        state["covariance"] = np.where(genes | genes[:, None], fresh, covariance)
        state["factor"] = np.asarray(np.linalg.cholesky(state["covariance"]), np.float64)
        self.state = state

    def ask(self, random: np.random.Generator) -> Floats:
        settings, generation = self.settings, float(self.state["generation"])
        population = settings.population_at(generation)
        if population != self.population:
            self._set_population(population)
        sigma = max(float(self.state["sigma"]), settings.least_sigma)
        if settings.narrowing:
            sigma = settings.narrowed_at(generation)
        self.state = self.state | {"sigma": np.array(sigma)}
        if settings.paired:
            half = random.standard_normal((-(-population // 2), self.size))
            self._draws = half.repeat(2, axis=0)[:population]
            self._draws[1::2] *= -1
        else:
            self._draws = random.standard_normal((population, self.size))
        self._steps = self._draws @ self.state["factor"].T
        return self.state["mean"] + self.state["sigma"] * self._steps

    def tell(self, scores: Floats, caution: float = 0.0) -> None:
        """Learn from the scores of the genomes last asked for.

        Ranks reward the daring and lucky, and leave the mean where a third of its genomes crash.
        The cautious share of its step follows those that beat their opposites by most instead.
        """
        state, n = self.state, self.size
        order = np.argsort(-scores, kind="stable")
        draws, steps = self._draws[order], self._steps[order]
        good = self._good_weights
        step, generation = good @ steps, state["generation"] + 1

        def trail(path: Floats, rate: float, move: Floats) -> Floats:
            return (1 - rate) * path + math.sqrt(rate * (2 - rate) * self._mass) * move

        sigma_path = trail(state["sigma_path"], self._sigma_rate, good @ draws)
        length = float(np.linalg.norm(sigma_path)) / self._typical_length
        warmed_up = math.sqrt(1 - (1 - self._sigma_rate) ** (2 * float(generation)))
        steady = float(length / warmed_up < 1.4 + 2 / (n + 1))
        path = trail(state["covariance_path"], self._path_rate, steady * step)

        one, many = self._rank_one_rate, self._rank_many_rate
        weights = np.where(good > 0, good, self._weights * n / (draws**2).sum(axis=1))
        unsteady = (1 - steady) * self._path_rate * (2 - self._path_rate)
        covariance = (1 + one * (unsteady - 1) - many * self._weights.sum()) * state["covariance"]
        lessons = np.vstack([path, steps])
        covariance += (np.append(one, many * weights) * lessons.T) @ lessons
        factor = state["factor"]
        if generation % self._refresh_every == 0:
            try:
                factor = np.linalg.cholesky(covariance)
            except np.linalg.LinAlgError:  # Rounding, once the search has all but converged.
                covariance = factor @ factor.T
        growth = math.exp(min(1.0, self._sigma_rate / self._damping * (length - 1)))
        if caution and self.settings.paired:
            leads = scores - scores[np.minimum(np.arange(len(scores)) ^ 1, len(scores) - 1)]
            safer = good @ self._steps[np.argsort(-leads, kind="stable")]
            step = step + caution * (safer - step)
        move, memory = state["sigma"] * step, self.settings.averaging * generation
        self.state = {
            "generation": generation,
            "mean": state["mean"] + move,
            "lag": (state["lag"] - move) * memory / (1 + memory),
            "sigma": np.array(min(max(float(state["sigma"]) * growth, 1e-30), 1e6)),
            "covariance": covariance,
            "factor": factor,
            "sigma_path": sigma_path,
            "covariance_path": path,
        }
