"""What a study returns: claims with their verdicts, tables and figures."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias

from lapcraft.studies.samples import Comparison, Sample
from lapcraft.view.reports.figures import Figure

Evidence: TypeAlias = Sample | Comparison | str
Cell: TypeAlias = Sample | float | str

BANDS_NOTE = "A line is the median seed, and its band the middle half of the seeds."

_SIZES_ON_AN_AXIS = 20
"""Samples with no unit share an axis if one is at most this many times the other."""


@dataclass(frozen=True)
class Calibration:
    """Marks a claim that was measured with a setting chosen to bring out the published result."""

    chosen: str
    """What was chosen, such as "24 cars, the fewest that met every claim"."""
    natural: str
    """The source's own setting, or else the most natural one, such as "the code's 12 cars"."""
    result: "Claim"
    """The same claim, judged with the natural setting."""


@dataclass(frozen=True)
class Claim:
    claim: str
    published: str
    """What the source reports, in its own figures if it has any."""
    evidence: Evidence | Sequence[Evidence]
    """Printed as what was measured. Each sample in it is plotted, and written seed by seed."""
    holds: bool
    """Whether this evidence passes the test. What is reported is `verdict`."""
    _: KW_ONLY
    test: str
    """What had to be so for it to hold, in words."""
    reason: str
    """The likely reason, which is shown only if it does not hold."""
    calibrated: Calibration | None = None

    @property
    def natural(self) -> "Claim":
        """The claim as judged with no setting chosen in its favour."""
        return self.calibrated.result if self.calibrated else self

    @property
    def verdict(self) -> bool:
        """A claim that holds only with a setting chosen for it fails."""
        return bool(self.natural.holds)

    @property
    def _parts(self) -> Sequence[Evidence]:
        return [self.evidence] if isinstance(self.evidence, Evidence) else self.evidence

    @property
    def measured(self) -> list[str]:
        """A line for each sample and comparison."""
        return list(dict.fromkeys(line for part in self._parts for line in str(part).splitlines()))

    @property
    def samples(self) -> list[Sample]:
        found: list[Sample] = []
        for part in self._parts:
            if not isinstance(part, str):
                found += part.samples if isinstance(part, Comparison) else [part]
        return list({str(sample): sample for sample in found}.values())

    @property
    def axes(self) -> list[list[Sample]]:
        """The samples that can share an axis: by unit, or with none by size or by comparison."""
        pairs = [set(map(str, p.samples)) for p in self._parts if isinstance(p, Comparison)]

        def belong(one: Sample, other: Sample) -> bool:
            small, large = sorted((one.largest, other.largest))
            near = large <= _SIZES_ON_AN_AXIS * small or not small
            compared = {str(one), str(other)} in pairs
            return one.unit == other.unit and bool(one.unit or near or compared)

        axes: list[list[Sample]] = []
        for sample in self.samples:
            shared = next((axis for axis in axes if any(belong(sample, s) for s in axis)), None)
            if shared is None:
                axes.append([sample])
            else:
                shared.append(sample)
        return axes


@dataclass(frozen=True)
class ResultTable:
    """Each row starts with its name. A sample is shown as mean ± standard deviation."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    _: KW_ONLY
    heat: bool = False
    """Shade the numbers by their size, on one scale for the table."""
    note: str = ""

    def __post_init__(self) -> None:
        if any(len(row) != len(self.header) for row in self.rows):
            raise ValueError(f'A row of the table "{self.title}" is not as long as its header.')

    @property
    def texts(self) -> list[list[str]]:
        return [[_text(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Findings:
    title: str
    source: str
    """Whose work is reproduced."""
    claims: Sequence[Claim]
    tables: Sequence[ResultTable] = ()
    figures: Sequence[Figure] = ()

    @property
    def tally(self) -> str:
        tally = f"{sum(claim.verdict for claim in self.claims)} of {len(self.claims)}"
        helped = sum(bool(claim.holds) and not claim.verdict for claim in self.claims)
        return f"{tally}, and {helped} more only when calibrated" if helped else tally


def _text(cell: Cell) -> str:
    if isinstance(cell, Sample):
        return f"{cell.brief} {cell.unit}".rstrip()
    if isinstance(cell, str):
        return cell
    return (f"{cell:,.0f}" if abs(cell) >= 1000 else f"{cell:.3g}").replace("-", "−")
