"""The (μ+λ) evolution strategy: the best μ stay, and the rest give way to their mutated copies.

Those that stay are scored again each generation, since trials are noisy and luck should not last.
"""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from lapcraft.learn.optimisers.optimiser import Space
from lapcraft.learn.optimisers.population import Population, PopulationSettings
from lapcraft.model.tracks.track import Floats


class PlusSettings(PopulationSettings):
    kind: Literal["plus"] = "plus"
    parents: int = Field(default=0, ge=0)
    """μ, the number of genomes that stay. 0 is half."""

    @model_validator(mode="after")
    def _leaves_room_for_children(self) -> Self:
        if self.parents >= self.population:
            raise ValueError(
                f"{self.parents} parents leave no room for children in a population of "
                f"{self.population}. Lower parents, or set it to 0 for half."
            )
        return self

    def build(self, space: Space) -> "Plus":
        return Plus(self, space)


class Plus(Population[PlusSettings]):
    def breed(self, members: Floats, scores: Floats, random: np.random.Generator) -> Floats:
        population = self.settings.population
        parents = members[: self.settings.parents or population // 2]
        # Children come first and so win ties, which lets the search drift across a plateau.
        return np.vstack([self.mutants(parents, population - len(parents), random), parents])
