"""How genes changed over the generations: a small record, for reports."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lapcraft.model.tracks.track import Floats

QUANTILES = (0.0, 0.25, 0.5, 0.75, 1.0)
_MOST_GENERATIONS = 200
_MOST_GENES = 64
_PASSENGERS_KEPT = 100


class Trait(NamedTuple):
    """One number that evolves, other than a weight."""

    name: str
    """Such as `car.drive_mps2`, or `car.rays.0.angles_deg.2` for an entry of a list."""
    kind: str
    """ "real", "integer" or "passenger"."""
    low: float
    high: float


class GeneHistory(NamedTuple):
    trait: Trait
    quantiles: Floats
    """(generations, 5) over the population, at `QUANTILES`."""
    best: Floats
    """(generations,) in the genome that scored most."""
    population: Floats | None
    """(generations, 100) for a passenger: the population's values in order, evenly sampled."""


class Lineage(NamedTuple):
    generations: NDArray[np.int64]
    """Those that were kept: the first, the last, and up to 200 evenly spaced between."""
    genes: tuple[GeneHistory, ...]
    """Empty if only weights evolve."""


class LineageRecorder:
    """Keeps every generation at first, and then every second, every fourth…"""

    def __init__(self, traits: Sequence[Trait]) -> None:
        by_interest = sorted(range(len(traits)), key=lambda at: traits[at].kind != "passenger")
        self._traits = {at: traits[at] for at in sorted(by_interest[:_MOST_GENES])}
        self._shares = {
            at: np.linspace(0, 1, _PASSENGERS_KEPT * (trait.kind == "passenger"))
            for at, trait in self._traits.items()
        }
        width = sum(1 + len(QUANTILES) + len(shares) for shares in self._shares.values())
        self.rows = np.zeros((0, 1 + width))
        """The generation, and then for each trait its best, quantiles and passengers."""

    def add(self, generation: int, values: Floats, scores: Floats) -> None:
        """`values` is (genomes, traits)."""
        ordered, best = np.sort(values, axis=0), values[scores.argmax()]
        cells = [np.array([generation], float)]
        for at, shares in self._shares.items():
            ranks = np.rint(np.append(QUANTILES, shares) * (len(values) - 1)).astype(int)
            cells += [best[at : at + 1], ordered[ranks, at]]
        stride = 2 ** ((generation - 1) // _MOST_GENERATIONS).bit_length()
        kept = self.rows[(self.rows[:, 0] - 1) % stride == 0]
        self.rows = np.vstack([kept, np.concatenate(cells)])

    def lineage(self) -> Lineage:
        genes, first = [], 1
        for at, trait in self._traits.items():
            middle = first + 1 + len(QUANTILES)
            end = middle + len(self._shares[at])
            quantiles, best = self.rows[:, first + 1 : middle], self.rows[:, first]
            population = self.rows[:, middle:end] if end > middle else None
            genes.append(GeneHistory(trait, quantiles, best, population))
            first = end
        return Lineage(self.rows[:, 0].astype(np.int64), tuple(genes))
