"""What the author wished to try: a linear driver, random starts and generated tracks.

These were never published as results, so they get answers rather than verdicts.
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from lapcraft.studies.braitenberg import experiments
from lapcraft.studies.braitenberg.experiments import DistanceGained, Runs
from lapcraft.studies.findings import ResultTable
from lapcraft.studies.samples import Sample, exceeds

Gains: TypeAlias = Mapping[str, Sequence[DistanceGained]]

_FROM_LINE, _ELSEWHERE, _GAP, _UNSEEN = _MEASURES = (
    "From the line",
    "From anywhere",
    "The line's advantage",
    "On unseen tracks",
)


def gains(runs: Runs) -> Gains:
    names = [f"{kind}, {regime}" for kind in experiments.RECIPES for regime in experiments.REGIMES]
    return {name: [experiments.distance_gained(run) for run in runs[name]] for name in names}


def tables(gained: Gains) -> list[ResultTable]:
    measured = {name: _measures(name, each) for name, each in gained.items()}
    return [
        ResultTable(
            f"Metres gained in {experiments.TRIAL_S:g} s from a standstill",
            ["Driver, and how it was bred", *_MEASURES],
            [[name, *samples.values()] for name, samples in measured.items()],
            note="Each seed's best car. Generated tracks are bred on besides the recipe's own, "
            "with random starts; the unseen ones are others.",
        ),
        ResultTable(
            "The author's questions",
            ["Question", "Answer", "Evidence"],
            [[question, *_answer(*pair)] for question, pair in _questions(measured).items()],
            note="By signed-rank tests over the seeds at p ≤ 0.05. Overfitting is a greater "
            "advantage from the line than cars bred from random starts have.",
        ),
    ]


def _measures(name: str, gained: Sequence[DistanceGained]) -> dict[str, Sample]:
    rows = [
        (line_m, elsewhere_m.mean(), line_m - elsewhere_m.mean(), unseen_m)
        for line_m, elsewhere_m, unseen_m in gained
    ]
    columns = zip(_MEASURES, zip(*rows, strict=True), strict=True)
    return {measure: Sample(name, values, "m", decimals=0) for measure, values in columns}


def _questions(measured: Mapping[str, Mapping[str, Sample]]) -> dict[str, tuple[Sample, Sample]]:
    """Each is answered yes if its first sample is the larger."""
    questions: dict[str, tuple[Sample, Sample]] = {}
    for kind in experiments.RECIPES:
        line, starts, generated = (measured[f"{kind}, {regime}"] for regime in experiments.REGIMES)
        questions |= {
            f"{kind}: does it overfit the first section?": (line[_GAP], starts[_GAP]),
            f"{kind}: do random starts help from anywhere?": (starts[_ELSEWHERE], line[_ELSEWHERE]),
            f"{kind}: do generated tracks help on unseen ones?": (
                generated[_UNSEEN],
                line[_UNSEEN],
            ),
        }
    reflex, linear = (measured[f"{kind}, {experiments.LINE}"] for kind in experiments.RECIPES)
    return questions | {
        "Is linear the better from the line?": (linear[_FROM_LINE], reflex[_FROM_LINE]),
        "Is linear the better from anywhere?": (linear[_ELSEWHERE], reflex[_ELSEWHERE]),
    }


def _answer(one: Sample, other: Sample) -> tuple[str, str]:
    found = exceeds(one, other)
    if found.holds:
        return "yes", found.outcome
    opposite = exceeds(other, one)
    return (
        ("no, the opposite", opposite.outcome) if opposite.holds else ("not shown", found.outcome)
    )
