"""An evolution strategy that credits each gene with its own part of the score.

Every gene is perturbed at once, in opposite pairs, and moves along its own estimate of the gradient
(Salimans and others, arXiv:1703.03864). A note on a lap affects only a short stretch, so scoring it
by that stretch alone removes the noise of all the others.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from lapcraft.io.schema import Schema
from lapcraft.learn.optimisers.optimiser import Mask, Space, State
from lapcraft.model.tracks.track import Floats

_WAVES = (1, 2, 4)
"""Each pair's perturbation is smooth over about one of these numbers of neighbouring genes."""
_SCALE_MEMORY = 0.9
_MOST_STEP = 1.5
"""In spreads."""


class RehearsalSettings(Schema):
    kind: Literal["rehearsal"] = "rehearsal"
    population: int = Field(32, ge=2, le=100_000, multiple_of=2)
    """The genomes in each generation, which come in opposite pairs."""
    sigma: float = Field(1.0, gt=0, le=1000)
    """The first generation's spread, in the genome's units."""
    least_sigma: float = Field(default=0.2, ge=0, le=1000)
    """The spread never narrows to less than this."""
    narrowing: float = Field(default=0.02, ge=0, le=1)
    """The spread is `sigma` / (1 + this × generations)."""
    rate: float = Field(default=1.0, gt=0, le=100)
    """How far a generation moves the search, in spreads."""
    smoothing: float = Field(default=0.02, ge=0, le=0.5)
    """Each generation moves a gene this share of the way to its neighbours' mean, for each unit of
    spread, so that those which make no difference do not wander."""
    averaging: float = Field(default=0.1, ge=0, le=1)
    """The driver that is checked is the search's centre, averaged over this share of the
    generations."""

    def population_at(self, generation: float = math.inf) -> int:
        return self.population

    def build(self, space: Space) -> "Rehearsal":
        return Rehearsal(self, space)


class Rehearsal:
    def __init__(self, settings: RehearsalSettings, space: Space) -> None:
        self.settings, self.space = settings, space
        self.state: State = {"generation": np.zeros(())}
        self.state |= {key: np.zeros(space.size) for key in ("mean", "lag", "scale", "seen")}
        self._draws = np.zeros((0, space.size))

    @property
    def members(self) -> Floats:
        return np.asarray(self.state["mean"] + self.state["lag"])[None]

    @property
    def _sigma(self) -> float:
        narrowed = self.settings.sigma / (1 + self.settings.narrowing * self.state["generation"])
        return max(float(narrowed), self.settings.least_sigma)

    def ask(self, random: np.random.Generator) -> Floats:
        size, widest = self.space.size, max(_WAVES)
        sums = random.standard_normal((self.settings.population // 2, size + widest)).cumsum(axis=1)
        self._draws = np.empty((len(sums), size))
        for at, width in enumerate(_WAVES):
            own = slice(at, None, len(_WAVES))
            self._draws[own] = (sums[own, width : width + size] - sums[own, :size]) / math.sqrt(
                width
            )
        both = np.stack([self._draws, -self._draws], axis=1).reshape(-1, size)
        return self.state["mean"] + self._sigma * both

    def tell(self, scores: Floats, caution: float = 0.0) -> None:
        """`scores` has one for each genome, or one for each gene of each genome."""
        state, generation = self.state, self.state["generation"] + 1
        leads = np.reshape(scores[::2] - scores[1::2], (len(self._draws), -1))
        squares = np.square(leads).mean(axis=0)
        # A gene that nothing depended on this time keeps the scale that it had.
        share = (1 - _SCALE_MEMORY) * (squares > 0)
        scale = state["scale"] + share * (squares - state["scale"])
        seen = state["seen"] + share * (1 - state["seen"])
        step = (leads * self._draws).mean(axis=0) * np.sqrt(seen / (scale + 1e-300))
        step = self._sigma * np.clip(self.settings.rate * step, -_MOST_STEP, _MOST_STEP)
        padded = np.pad(state["mean"], 1, "edge")
        if scores.ndim > 1:  # A gene that has the whole score, as its neighbour does, is no note.
            local = np.append(True, (leads[:, 1:] != leads[:, :-1]).any(axis=0)) | (squares == 0)
            step += local * min(self.settings.smoothing * self._sigma, 0.5) * np.diff(padded, 2) / 2
        mean = np.clip(state["mean"] + step, self.space.low, self.space.high)
        memory = self.settings.averaging * generation
        lag = (state["lag"] - (mean - state["mean"])) * memory / (1 + memory)
        self.state = {
            "generation": generation,
            "mean": mean,
            "lag": lag,
            "scale": scale,
            "seen": seen,
        }

    def adopt(self, members: Floats) -> None:
        self.state = self.state | {"mean": members[0], "lag": np.zeros(self.space.size)}

    def reset(self, genes: Mask) -> None:
        self.state = {
            key: np.where(genes, 0.0, own) if own.ndim else own for key, own in self.state.items()
        }
