"""One quantity measured with every seed, and comparisons of two such."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lapcraft.model.tracks.track import Floats

_SIGNIFICANCE = 0.05
_MOST_DECIMALS = 6


class Sample:
    """A value for each seed, in their order.

    None stands for "never", as in the generation of a first lap. It counts as infinity, so a
    sample with any is summed up by its median.
    """

    def __init__(
        self, name: str, values: Iterable[float | None], unit: str = "", decimals: int | None = None
    ) -> None:
        """With no `decimals`, the largest value gets three digits, and more if the spread needs."""
        self.name, self.unit = name, unit
        self.values: Floats = np.array([math.inf if v is None else float(v) for v in values])
        if not len(self.values) or not (self.values > -math.inf).all():
            raise ValueError(f'The sample "{name}" is empty or holds NaN. Use None for "never".')
        self._whole = bool((self.values == self.values.round()).all())
        self.decimals = self._fitting_decimals() if decimals is None else decimals

    def _fitting_decimals(self) -> int:
        if not self.largest:
            return 0
        usual = 2 - math.floor(math.log10(self.largest))
        for_spread = -math.floor(math.log10(self.deviation)) if self.deviation else 0
        most = 1 if self._whole else usual + 2
        return max(0, min(max(usual, for_spread), most, _MOST_DECIMALS))

    @property
    def nevers(self) -> int:
        return int(np.isinf(self.values).sum())

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    @property
    def median(self) -> float:
        return float(np.median(self.values))

    @property
    def largest(self) -> float:
        """The size of the value furthest from zero, leaving out "never"."""
        return float(np.abs(self.values[np.isfinite(self.values)]).max(initial=0))

    @property
    def centre(self) -> float:
        """The mean, or the median if any value is "never"."""
        return self.median if self.nevers else self.mean

    @property
    def deviation(self) -> float:
        """The standard deviation between the seeds that have a value."""
        finite = self.values[np.isfinite(self.values)]
        return float(finite.std(ddof=1)) if len(finite) > 1 else 0.0

    def share_within(self, low: float = -math.inf, high: float = math.inf) -> float:
        """The share of the seeds whose value is from `low` to `high`."""
        return float(np.mean((self.values >= low) & (self.values <= high)))

    def show(self, value: float) -> str:
        return "never" if value == math.inf else f"{value:z,.{self.decimals}f}".replace("-", "−")

    @property
    def brief(self) -> str:
        """Mean ± standard deviation, for a cell of a table."""
        if self.nevers:
            never = f"never in {self.nevers} of {len(self.values)}"
            return never if math.isinf(self.median) else f"{self.show(self.median)} ({never})"
        spread = f" ± {self.show(self.deviation)}" if len(self.values) > 1 else ""
        return f"{self.show(self.mean)}{spread}"

    def __str__(self) -> str:
        count, unit = len(self.values), f" {self.unit}" if self.unit else ""
        if self.nevers == count:
            return f"{self.name}: never"
        if count == 1:
            return f"{self.name}: {self.brief}{unit}"
        median = self.show(self.median)
        span = f"{self.show(self.values.min())} to {self.show(self.values.max())}"
        if self._whole:
            median, span = (re.sub(r"\.0+\b", "", text) for text in (median, span))
        if self.nevers:
            centre = median + unit * math.isfinite(self.median)
            return f"{self.name}: median {centre} ({span}; never in {self.nevers} of {count} seeds)"
        return f"{self.name}: {self.brief}{unit} (median {median}; {span})"


@dataclass(frozen=True)
class Comparison:
    """What `exceeds` and `alike` find."""

    samples: tuple[Sample, Sample]
    holds: bool
    outcome: str
    test: str
    """What had to be so for it to hold, in words."""

    def __str__(self) -> str:
        return "\n".join([*map(str, self.samples), self.outcome])


def exceeds(larger: Sample, smaller: Sample) -> Comparison:
    """Whether `larger` is the larger by more than chance, pairing the two by seed.

    This is Wilcoxon's one-sided signed-rank test. Under five seeds cannot reach p ≤ 0.05, so then
    every one of them must agree.
    """
    count = _seeds_of(larger, smaller)
    differ = larger.values != smaller.values
    gaps = larger.values[differ] - smaller.values[differ]
    p_value = _signed_rank_p(gaps)
    too_few = 2.0**-count > _SIGNIFICANCE
    holds = bool((gaps > 0).sum() == count) if too_few else p_value <= _SIGNIFICANCE
    tally = f"{int((gaps > 0).sum())} of {count} seeds"
    outcome = f"{larger.name} > {smaller.name} in {tally} (p = {p_value:.2g})"
    by_test = f", by a signed-rank test over the seeds at p ≤ {_SIGNIFICANCE}"
    test = f"{larger.name} > {smaller.name}" + (" with every seed" if too_few else by_test)
    return Comparison((larger, smaller), holds, outcome, test)


def alike(one: Sample, other: Sample, within: float) -> Comparison:
    """Whether the centres differ by at most the share `within` of the larger."""
    _seeds_of(one, other)
    scale = max(abs(one.centre), abs(other.centre))
    test = f"{one.name} and {other.name} are within {100 * within:g}% of each other"
    if math.isinf(scale):
        return Comparison((one, other), False, "they cannot be compared", test)
    gap = abs(one.centre - other.centre) / scale if scale else 0.0
    return Comparison((one, other), gap <= within, f"they differ by {gap:.1%}", test)


def _seeds_of(one: Sample, other: Sample) -> int:
    if len(one.values) != len(other.values):
        raise ValueError(f'"{one.name}" and "{other.name}" have different numbers of seeds.')
    return len(one.values)


def _signed_rank_p(gaps: Floats) -> float:
    """The chance of so large a sum of signed ranks if each gap's sign were a coin's toss.

    SciPy's `wilcoxon` is exact only without ties, and counts of generations have many.
    """
    sizes = np.abs(gaps)
    doubled_ranks = (sizes[:, None] > sizes).sum(axis=1) + (sizes[:, None] >= sizes).sum(axis=1) + 1
    chances = np.ones(1)
    for rank in doubled_ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return float(chances[doubled_ranks[gaps > 0].sum() :].sum())
