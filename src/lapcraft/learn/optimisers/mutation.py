"""Mutation, for the optimisers that keep a population."""

from typing import Literal

import numpy as np
from pydantic import Field

from lapcraft.io.schema import Schema
from lapcraft.learn.optimisers.optimiser import Space
from lapcraft.model.tracks.track import Floats


class Mutation(Schema):
    kind: Literal["gaussian", "uniform", "scale"] = "gaussian"
    """Add a `"gaussian"` or `"uniform"` step, or `"scale"` the value by a factor near 1."""
    rate: float = Field(default=1.0, ge=0, le=1)
    """The chance that each gene of a child changes."""
    step: float = Field(default=0.1, ge=0, le=1000)
    """The standard deviation or largest step in the genome's units, or the factor's largest
    distance from 1."""

    def applied_to(self, genomes: Floats, space: Space, random: np.random.Generator) -> Floats:
        if self.kind == "gaussian":
            steps = random.normal(0, self.step, genomes.shape)
        else:
            steps = random.uniform(-self.step, self.step, genomes.shape)
        if self.kind == "scale":
            steps *= genomes - space.nought
        if self.rate < 1:
            steps *= random.random(genomes.shape) < self.rate
        return np.minimum(np.maximum(genomes + steps, space.low), space.high)
