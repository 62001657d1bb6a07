"""A genetic algorithm, composed of a selection, a crossover and a mutation, with elitism."""

from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from lapcraft.learn.optimisers.optimiser import Space
from lapcraft.learn.optimisers.population import Population, PopulationSettings
from lapcraft.model.tracks.track import Floats


class GeneticSettings(PopulationSettings):
    kind: Literal["genetic"] = "genetic"
    selection: Literal["tournament", "proportional", "truncation"] = "tournament"
    """How each parent is drawn."""
    tournament_size: int = Field(default=3, ge=1, le=100)
    """In a tournament, a parent is the best of this many."""
    truncation: float = Field(default=0.2, gt=0, le=1)
    """Under truncation, a parent is any of this best share."""
    best_pair: bool = False
    """One pair of parents is always the best two."""
    children: int = Field(default=1, ge=1, le=100_000)
    """The children of each pair."""
    crossover: Literal["blend", "pick_or_mean", "pick", "mean", "none"] = "blend"
    """A child's gene lies between its parents' (`"blend"`), or is either's (`"pick"`), their
    `"mean"`, any of those three (`"pick_or_mean"`) or the first's (`"none"`)."""
    elites: int = Field(default=0, ge=0)
    """This many of the best go on unchanged."""

    @model_validator(mode="after")
    def _leaves_room_for_children(self) -> Self:
        if self.elites >= self.population:
            raise ValueError(
                f"{self.elites} elites leave no room for children in a population of "
                f"{self.population}. Lower elites."
            )
        return self

    def build(self, space: Space) -> "Genetic":
        return Genetic(self, space)


class Genetic(Population[GeneticSettings]):
    def breed(self, members: Floats, scores: Floats, random: np.random.Generator) -> Floats:
        settings = self.settings
        elites = members[: settings.elites]
        count = settings.population - len(elites)
        pairs = self._select(scores, (-(-count // settings.children), 2), random)
        if settings.best_pair:
            pairs[0] = 0, 1
        mothers, fathers = members[pairs[np.arange(count) // settings.children].T]
        children = mothers + self._fathers_share(mothers.shape, random) * (fathers - mothers)
        return np.vstack([settings.mutation.applied_to(children, self.space, random), elites])

    def _select(
        self, scores: Floats, shape: tuple[int, int], random: np.random.Generator
    ) -> NDArray[np.int64]:
        """Parents, by rank."""
        settings, count = self.settings, len(scores)
        if settings.selection == "truncation":
            return random.integers(max(2, round(settings.truncation * count)), size=shape)
        if settings.selection == "tournament":
            entrants = random.integers(count, size=(*shape, settings.tournament_size))
            return np.asarray(entrants.min(axis=-1))
        # If any score is negative, all are counted from the worst.
        weights = scores - min(scores.min(), 0)
        return random.choice(count, shape, p=weights / weights.sum() if weights.any() else None)

    def _fathers_share(self, shape: tuple[int, ...], random: np.random.Generator) -> Floats:
        """For each gene of each child, from 0 for the mother's value to 1 for the father's."""
        if self.settings.crossover == "blend":
            return random.random(shape)
        return random.choice(_SHARES[self.settings.crossover], shape)


_SHARES = {"pick_or_mean": (0.0, 0.5, 1.0), "pick": (0.0, 1.0), "mean": (0.5,), "none": (0.0,)}
