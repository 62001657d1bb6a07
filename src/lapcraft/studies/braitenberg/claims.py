"""The write-up's six claims, and the test of each."""

from dataclasses import replace

import numpy as np

from lapcraft.learn.evolution.gene import COLOUR
from lapcraft.learn.recipes.load import load_job
from lapcraft.model.tracks.track import Floats
from lapcraft.studies.braitenberg import experiments
from lapcraft.studies.braitenberg.experiments import BreedingResult, Runs
from lapcraft.studies.braitenberg.layouts import layout
from lapcraft.studies.findings import Calibration, Claim
from lapcraft.studies.samples import Sample, exceeds

_LATEST_GENERATION = 50
_IN_A_ROW = 5
_NEARLY_ALL = 0.8
"""This share of the seeds counts as nearly all."""
_CONVERGED = 0.1
_PUT_M = 12
"""A car that stays within three of its lengths of the start has stayed put."""


def judge(runs: Runs) -> list[Claim]:
    own_track = "the recipe's own track"
    return [
        _calibrated(
            _laps(runs, experiments.PUBLISHED),
            "the recipe's tuned schedule, which first allows a lap at about generation 30",
            _laps(runs, experiments.UNTUNED),
            "an untuned schedule of time limits and gates",
        ),
        _colours(runs),
        _calibrated(
            _staying_put(runs, experiments.BLOCKED_COSTLY, experiments.BLOCKED_USUAL),
            "a start that was searched for, which has three boxes before the first gate",
            _staying_put(runs, experiments.COSTLY, experiments.PUBLISHED),
            own_track,
        ),
        _calibrated(
            _stalling(runs, experiments.FAR_TOO_SHORT),
            "a first limit so short that no gate is in reach for five generations",
            _stalling(runs, experiments.JUST_TOO_SHORT),
            "a first limit just too short for the quickest possible car",
        ),
        _calibrated(
            _circling(runs, experiments.YARD_RAW, experiments.YARD_GATES),
            "a start that was searched for, which leads into a round yard",
            _circling(runs, experiments.RAW_DISTANCE, experiments.PUBLISHED),
            own_track,
        ),
        _calibrated(
            _averaging(runs, experiments.AVERAGING, experiments.PICKING),
            "parents chosen by chance, so that no selection pulls the other way",
            _averaging(runs, experiments.PUBLISHED, experiments.BRED_PICKING),
            "the best cars as parents, as in the write-up",
        ),
    ]


def _calibrated(claim: Claim, chosen: str, natural_claim: Claim, natural: str) -> Claim:
    return replace(claim, calibrated=Calibration(chosen, natural, natural_claim))


def lapping_from(lapped: Floats) -> int | None:
    """The first of `_IN_A_ROW` generations in each of which most of the cars finish."""
    for first in range(len(lapped) - _IN_A_ROW + 1):
        if (lapped[first : first + _IN_A_ROW] > 0.5).all():
            return first + 1
    return None


def _name(condition: str) -> str:
    return "The recipe" if condition == experiments.PUBLISHED else condition


def _furthest(runs: Runs, condition: str, generation: int = -1) -> Sample:
    distances_m = (run.furthest_m[generation] for run in runs[condition])
    return Sample(f"{_name(condition)}, furthest", distances_m, "m")


def _laps(runs: Runs, condition: str) -> Claim:
    bred = runs[condition]
    first = Sample("Most cars lap from generation", (lapping_from(run.lapped) for run in bred))
    finishing = exceeds(
        Sample("Last generation, lapping", (100 * run.lapped[-1] for run in bred), "%"),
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


def _staying_put(runs: Runs, condition: str, usual: str) -> Claim:
    generations = len(runs[condition][0].furthest_m)
    costly = _furthest(runs, condition)
    shorter = exceeds(_furthest(runs, usual, generations - 1), costly)
    return Claim(
        "With too high a collision cost, cars learn to stay put",
        "they stay put",
        shorter,
        costly.share_within(high=_PUT_M) > 0.5 and shorter.holds,
        test=f"after {generations} generations at {experiments.COLLISION_COST:,} a collision, "
        f"the median car gets no further than {_PUT_M} m in most seeds, and less far than at the "
        "usual cost (a signed-rank test at p ≤ 0.05)",
        reason="Some early car reaches a gate untouched, and its careful offspring take over.",
    )


def _stalling(runs: Runs, condition: str) -> Claim:
    usual, short = (
        Sample(
            f"{_name(each)}, most lap from generation",
            (lapping_from(run.lapped) for run in runs[each]),
        )
        for each in (experiments.PUBLISHED, condition)
    )
    return Claim(
        "A first generation too short to reach a gate can stall learning",
        "it can stall",
        [usual, short, _furthest(runs, condition)],
        short.nevers > usual.nevers,
        test=f"starting from {experiments.FIRST_LIMITS_S[condition]:g} s and breeding on until the "
        "time limit is the same, more seeds never come to lap consistently than with the recipe",
        reason="The time limit grows to reach a gate before the population has lost its variety.",
    )


def _circling(runs: Runs, by_distance: str, by_gates: str) -> Claim:
    def circles(name: str) -> Sample:
        counts = (
            experiments.circles(experiments.best_drive(name, run), layout(run.track))
            for run in runs[name]
        )
        return Sample(f"{_name(name)}, circles", counts)

    raw = circles(by_distance)
    more = exceeds(raw, circles(by_gates))
    driven = (run.odometer_m[-1] for run in runs[by_distance])
    return Claim(
        "Scoring raw distance breeds cars that circle",
        "they circle",
        [more, Sample(f"{by_distance}, driven", driven, "m"), _furthest(runs, by_distance)],
        raw.share_within(low=2) > 0.5 and more.holds,
        test="in most seeds the best car turns two whole circles or more besides the road's own "
        "bends, and more than when gates are scored (a signed-rank test at p ≤ 0.05)",
        reason="Following the road covers ground as quickly as circling does.",
    )


def _averaging(runs: Runs, averaging: str, picking: str) -> Claim:
    genes = load_job(experiments.RECIPES["Reflex"]).recipe.genes

    def off_centre(run: BreedingResult, generation: int) -> float:
        shares = [(run.genes[g.key][generation] - g.low) / (g.high - g.low) for g in genes]
        return float(100 * np.abs(np.array(shares) - 0.5).mean())

    def sample(name: str, condition: str, generation: int) -> Sample:
        return Sample(name, (off_centre(run, generation) for run in runs[condition]), "%")

    averaged = sample(_name(averaging), averaging, -1)
    picked = exceeds(sample(picking, picking, -1), averaged)
    at_first = exceeds(sample("First generation", averaging, 0), averaged)
    return Claim(
        "Averaging pulls genes to the middle",
        "genes drift to the middle",
        [at_first, picked],
        picked.holds and at_first.holds,
        test="a gene's mean distance from the middle, as a share of its range, ends smaller with "
        "averaging than at first and than without (signed-rank tests at p ≤ 0.05)",
        reason="Selection pulls genes towards their best values harder than averaging pulls back.",
    )
