"""What an optimiser is, and what it is told about the genomes that it searches."""

import math
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.track import Floats

State = dict[str, Floats]
Mask = NDArray[np.bool_]


class Space(NamedTuple):
    """Each field is (size,), in the genome's units. A genome of zeros is the recipe's driver."""

    low: Floats
    high: Floats
    first_low: Floats
    """A random first genome lies between these two."""
    first_high: Floats
    nought: Floats
    """Where the gene's value is 0, which is what it is scaled about."""

    @classmethod
    def unbounded(cls, size: int) -> Self:
        ones = np.ones(size)
        return cls(-math.inf * ones, math.inf * ones, -ones, ones, 0 * ones)

    @property
    def size(self) -> int:
        return len(self.low)


class Optimiser(Protocol):
    """It maximises. All that it remembers between generations is in `state`."""

    state: State
    """Only the number of rows of a two-dimensional array may change."""

    @property
    def members(self) -> Floats:
        """(n, size) what another search could go on from. The first is the best guess."""

    def ask(self, random: np.random.Generator) -> Floats:
        """(population, size) genomes to score."""

    def tell(self, scores: Floats, caution: float = 0.0) -> None:
        """Learn from the scores of the genomes last asked for.

        As `caution` rises from 0 to 1, one that can should weigh disasters over small gains.
        """

    def adopt(self, members: Floats) -> None:
        """Begin from another search's members."""

    def reset(self, genes: Mask) -> None:
        """Put these genes back to 0, and forget what was learned about them."""
