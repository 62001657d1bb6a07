"""The write-up's six claims, and the test of each."""

import numpy as np

from lapcraft.learn.evolution.gene import COLOUR
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.tracks.track import Floats
from lapcraft.studies.braitenberg import experiments
from lapcraft.studies.braitenberg.experiments import BreedingResult, Runs
from lapcraft.studies.braitenberg.layouts import layout
from lapcraft.studies.findings import Claim
from lapcraft.studies.samples import Sample, exceeds

_LATEST_GENERATION = 50
_IN_A_ROW = 5
_NEARLY_ALL = 0.8
"""This share of the seeds counts as nearly all."""
_CONVERGED = 0.1
_PUT_M = 12
"""A car that stays within three of its lengths of the start has stayed put."""


def judge(runs: Runs) -> list[Claim]:
    judges = (_laps, _colours, _staying_put, _stalling, _circling, _averaging)
    return [claim(runs) for claim in judges]


def lapping_from(lapped: Floats) -> int | None:
    """The first of `_IN_A_ROW` generations in each of which most of the cars finish."""
    for first in range(len(lapped) - _IN_A_ROW + 1):
        if (lapped[first : first + _IN_A_ROW] > 0.5).all():
            return first + 1
    return None


def _furthest(runs: Runs, condition: str) -> Sample:
    name = "As published" if condition == experiments.PUBLISHED else condition
    return Sample(f"{name}, furthest", (run.furthest_m[-1] for run in runs[condition]), "m")


def _laps(runs: Runs) -> Claim:
    published = runs[experiments.PUBLISHED]
    first = Sample("Most cars lap from generation", (lapping_from(run.lapped) for run in published))
    finishing = exceeds(
        Sample("Last generation, lapping", (100 * run.lapped[-1] for run in published), "%"),
        Sample(
            f"{experiments.UNBRED}, lapping",
            (100 * run.lapped[0] for run in runs[experiments.UNBRED]),
            "%",
        ),
    )
    return Claim(
        "Cars lap consistently",
        "within 30 to 50 generations",
        [first, finishing],
        first.share_within(high=_LATEST_GENERATION) >= _NEARLY_ALL and finishing.holds,
        test=f"in {_NEARLY_ALL:.0%} of the seeds, most cars finish in {_IN_A_ROW} generations "
        f"running by generation {_LATEST_GENERATION}; and more do than random cars given as long",
        reason="The genes converge on the short early runs, before the later bends have been met.",
    )


def _colours(runs: Runs) -> Claim:
    spreads = np.array(
        [run.genes[COLOUR].std(axis=1)[[0, -1]] for run in runs[experiments.PUBLISHED]]
    )
    return Claim(
        "Colours converge",
        "the cars come to share a colour",
        [
            Sample("Spread of hues, first generation", spreads[:, 0], "°"),
            Sample("Spread of hues, last generation", spreads[:, 1], "°"),
        ],
        bool(np.mean(spreads[:, 1] <= _CONVERGED * spreads[:, 0]) >= _NEARLY_ALL),
        test=f"in {_NEARLY_ALL:.0%} of the seeds, the hues' standard deviation falls to "
        f"{_CONVERGED:.0%} of what it was",
        reason="Mutation adds colours as fast as breeding from a few parents loses them.",
    )


def _staying_put(runs: Runs) -> Claim:
    costly = _furthest(runs, experiments.BLOCKED_COSTLY)
    shorter = exceeds(_furthest(runs, experiments.BLOCKED_USUAL), costly)
    return Claim(
        "With too high a collision cost, cars learn to stay put (from a blocked start)",
        "they stay put",
        [shorter, _furthest(runs, experiments.COSTLY)],
        costly.share_within(high=_PUT_M) > 0.5 and shorter.holds,
        test=f"with boxes before the first gate and a collision costing "
        f"{experiments.COLLISION_COST:,}, "
        f"the median car gets no further than {_PUT_M} m in most seeds, and less far than at the "
        "usual cost (a signed-rank test at p ≤ 0.05). The recipe's own start is shown to compare",
        reason="Some early car reaches a gate untouched, and its careful offspring take over.",
    )


def _stalling(runs: Runs) -> Claim:
    usual, short = (
        Sample(f"{name}, most lap from generation", (lapping_from(run.lapped) for run in its_runs))
        for name, its_runs in (
            ("As published", runs[experiments.PUBLISHED]),
            (experiments.TOO_SHORT, runs[experiments.TOO_SHORT]),
        )
    )
    return Claim(
        "A first generation too short to reach a gate can stall learning",
        "it can stall",
        [usual, short, _furthest(runs, experiments.TOO_SHORT)],
        short.nevers > usual.nevers,
        test=f"starting from {experiments.TOO_SHORT_S:g} s and breeding on until the time limit "
        "is the same, more seeds never come to lap consistently than as published",
        reason="The time limit grows to reach a gate before the population has lost its variety.",
    )


def _circling(runs: Runs) -> Claim:
    def circles(name: str) -> Sample:
        counts = (
            experiments.circles(experiments.best_drive(name, run), layout(run.track))
            for run in runs[name]
        )
        return Sample(f"{name}, circles", counts)

    raw = circles(experiments.YARD_RAW)
    more = exceeds(raw, circles(experiments.YARD_GATES))
    driven = (run.odometer_m[-1] for run in runs[experiments.YARD_RAW])
    return Claim(
        "Scoring raw distance breeds cars that circle (given a yard to do it in)",
        "they circle",
        [
            more,
            circles(experiments.RAW_DISTANCE),
            Sample(f"{experiments.YARD_RAW}, driven", driven, "m"),
            _furthest(runs, experiments.YARD_RAW),
        ],
        raw.share_within(low=2) > 0.5 and more.holds,
        test="in most seeds the best car turns two whole circles or more besides the road's own "
        "bends, and more than when gates are scored (a signed-rank test at p ≤ 0.05). The "
        "recipe's own start, which has no yard, is shown to compare",
        reason="Following the road covers ground as quickly as circling does.",
    )


def _averaging(runs: Runs) -> Claim:
    genes = load_job(experiments.RECIPES["Reflex"]).recipe.genes

    def off_centre(run: BreedingResult, generation: int) -> float:
        shares = [(run.genes[g.key][generation] - g.low) / (g.high - g.low) for g in genes]
        return float(100 * np.abs(np.array(shares) - 0.5).mean())

    def sample(name: str, condition: str, generation: int) -> Sample:
        return Sample(name, (off_centre(run, generation) for run in runs[condition]), "%")

    averaged = sample(experiments.AVERAGING, experiments.AVERAGING, -1)
    picked = exceeds(sample(experiments.PICKING, experiments.PICKING, -1), averaged)
    at_first = exceeds(sample("First generation", experiments.AVERAGING, 0), averaged)
    return Claim(
        "Averaging pulls genes to the middle",
        "genes drift to the middle",
        [at_first, picked],
        picked.holds and at_first.holds,
        test="with parents chosen by chance, a gene's mean distance from the middle, as a share of "
        "its range, ends smaller with averaging than at first and than without (signed-rank tests "
        "at p ≤ 0.05)",
        reason="With so few parents, chance fixes a gene before averaging has moved it.",
    )
