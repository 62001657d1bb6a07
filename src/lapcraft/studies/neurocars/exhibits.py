"""The study's tables and figures."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from lapcraft.studies.driving import driven
from lapcraft.studies.findings import BANDS_NOTE, ResultTable
from lapcraft.studies.neurocars.claims import (
    GOOD_SCORE,
    GOOD_WITHIN,
    LAP_SCORE,
    LAP_WITHIN,
    Seeds,
    Verdicts,
    adapted,
    afresh,
    final_scores,
    first_laps,
    recovery_score,
    scores_soon_after,
    shortfalls,
)
from lapcraft.studies.neurocars.experiments import (
    CHANGES,
    HIGH_TRACTION,
    LOW_TRACTION,
    NO_BONUS,
    Breeding,
    CarPopulation,
    Condition,
)
from lapcraft.view.reports.figures import Curve, Figure, Lines, Plot, Plots, ReplayFigure
from lapcraft.view.reports.replay import ReplayedDrive

_PUBLISHED = {"published first lap": LAP_SCORE, "published soon after": GOOD_SCORE}


def population_table(results: Mapping[CarPopulation, Seeds], verdicts: Verdicts) -> ResultTable:
    header = (
        "Population",
        "First lap, generation",
        f"Seeds with one by {LAP_WITHIN}",
        f"Score {GOOD_WITHIN} later",
        "Final score",
        "Claims missed",
    )
    rows = []
    for population in sorted(results):
        runs = afresh(results[population], HIGH_TRACTION)
        laps = first_laps(runs)
        rows.append(
            (
                population.name,
                laps,
                f"{laps.share_within(high=LAP_WITHIN):.0%}",
                scores_soon_after(runs, header[3]),
                final_scores(runs, header[4]),
                "; ".join(shortfalls(verdicts[population])) or "none",
            )
        )
    note = (
        "Every experiment is repeated with each population. Figures are for high traction. Tuned "
        "cars have the recipe's engine and tyres, and untuned ones those of the gt."
    )
    return ResultTable("The size of the population", header, rows, note=note)


def figures(results: Mapping[CarPopulation, Seeds], shown: CarPopulation) -> list[Figure]:
    """`shown` is the population whose results are drawn in full."""
    seeds, oval = results[shown], HIGH_TRACTION.track
    gripping = _lap(HIGH_TRACTION, afresh(seeds, HIGH_TRACTION), lambda run: run.slip_deg)
    drifting = _lap(LOW_TRACTION, afresh(seeds, LOW_TRACTION), lambda run: run.slip_deg)
    dawdling = _lap(NO_BONUS, afresh(seeds, NO_BONUS), lambda run: run.lap_s[-1] or np.inf)
    return [
        Plots(
            f"Learning, with {shown.name} unless named", _learning(results, shown), note=BANDS_NOTE
        ),
        Lines(
            f"The gripping line and the drifting one, with {shown.name}",
            [(oval, gripping), (oval, drifting)],
            "slip",
            note="Each is the champion with the median slip angle.",
        ),
        ReplayFigure(
            f"The champions of {shown.name}",
            oval,
            [gripping, drifting, dawdling],
            note="The same two, and one from the median seed without the time bonus.",
        ),
        Plots(
            f"After the game changes, with {shown.name}",
            [_adapting(seeds, condition) for condition in CHANGES],
            note=f"Generations are counted from the change, or from the start. {BANDS_NOTE}",
        ),
    ]


def _learning(results: Mapping[CarPopulation, Seeds], shown: CarPopulation) -> list[Plot]:
    seeds = results[shown]
    by_traction = [
        _best(condition.name, afresh(seeds, condition))
        for condition in (HIGH_TRACTION, LOW_TRACTION)
    ]
    by_size = [_best(each.name, afresh(results[each], HIGH_TRACTION)) for each in sorted(results)]
    by_bonus = [
        Curve.over(name, [run.lap_s for run in afresh(seeds, condition)])
        for name, condition in (("time bonus", HIGH_TRACTION), (NO_BONUS.name, NO_BONUS))
    ]
    return [
        Plot("Best score, by traction", by_traction, levels=_PUBLISHED),
        Plot("Best score, by population", by_size, levels=_PUBLISHED),
        Plot("Median lap, s", by_bonus),
    ]


def _adapting(seeds: Seeds, condition: Condition) -> Plot:
    curves = [
        _best("adapting", adapted(seeds, condition)),
        _best("afresh", afresh(seeds, condition)),
    ]
    levels = {"recovered": recovery_score(seeds, condition)}
    return Plot(f"Best score on {condition.name}", curves, levels=levels)


def _best(name: str, runs: Sequence[Breeding]) -> Curve:
    return Curve.over(name, [run.best for run in runs])


def _lap(
    condition: Condition, runs: Sequence[Breeding], key: Callable[[Breeding], float]
) -> ReplayedDrive:
    """The run of the champion that is the median by `key`."""
    champion = sorted(runs, key=key)[len(runs) // 2].champion
    return driven(
        condition.name, champion, condition.track, time_limit_s=champion.rules.time_limit_s
    )
