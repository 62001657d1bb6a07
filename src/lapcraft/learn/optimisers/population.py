"""What the optimisers that keep a population share: its first generation, and its ranking."""

import math
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import numpy as np
from pydantic import Field

from lapcraft.io.schema import Schema
from lapcraft.learn.optimisers.mutation import Mutation
from lapcraft.learn.optimisers.optimiser import Mask, Space, State
from lapcraft.model.tracks.track import Floats


class PopulationSettings(Schema):
    kind: str
    population: int = Field(default=100, ge=2, le=100_000)
    """The genomes in each generation."""
    sigma: float | None = Field(default=None, gt=0, le=1000)
    """If given, the first generation spreads this far round the recipe's driver. Otherwise it is
    random."""
    mutation: Mutation = Field(default_factory=Mutation)

    def population_at(self, generation: float = math.inf) -> int:
        return self.population


Settings = TypeVar("Settings", bound=PopulationSettings)


class Population(ABC, Generic[Settings]):
    def __init__(self, settings: Settings, space: Space) -> None:
        self.settings, self.space = settings, space
        self.state: State = {"members": np.zeros((0, space.size)), "scores": np.zeros((0, 1))}
        """Both best first. Adopted members have no scores."""
        self._asked = self.members

    @abstractmethod
    def breed(self, members: Floats, scores: Floats, random: np.random.Generator) -> Floats:
        """The next generation from the last, which is best first. A tie goes to the earlier."""

    @property
    def members(self) -> Floats:
        return self.state["members"]

    def ask(self, random: np.random.Generator) -> Floats:
        if len(self.state["scores"]):
            self._asked = self.breed(self.members, self.state["scores"][:, 0], random)
        elif len(self.members):
            kept = self.members[: self.settings.population]
            children = self.mutants(kept, self.settings.population - len(kept), random)
            self._asked = np.vstack([kept, children])
        else:
            self._asked = self._first(random)
        return self._asked

    def _first(self, random: np.random.Generator) -> Floats:
        space, shape = self.space, (self.settings.population, self.space.size)
        if self.settings.sigma is None:
            return random.uniform(space.first_low, space.first_high, shape)
        genomes = random.normal(0, self.settings.sigma, shape)
        genomes[0] = 0
        return genomes.clip(space.low, space.high)

    def mutants(self, parents: Floats, count: int, random: np.random.Generator) -> Floats:
        """Mutated copies of each parent in turn."""
        copies = parents[np.arange(count) % len(parents)]
        return self.settings.mutation.applied_to(copies, self.space, random)

    def tell(self, scores: Floats, caution: float = 0.0) -> None:
        order = np.argsort(-scores, kind="stable")
        self.state = {"members": self._asked[order], "scores": scores[order, None]}

    def adopt(self, members: Floats) -> None:
        within = members.clip(self.space.low, self.space.high)
        self.state = {"members": within, "scores": np.zeros((0, 1))}

    def reset(self, genes: Mask) -> None:
        self.state = self.state | {"members": np.where(genes, 0.0, self.members)}
