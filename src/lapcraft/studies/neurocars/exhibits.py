"""The study's tables and figures."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from lapcraft.studies.driving import driven
from lapcraft.studies.findings import BANDS_NOTE, Claim, ResultTable
from lapcraft.studies.neurocars.claims import (
    GOOD_SCORE,
    GOOD_WITHIN,
    LAP_SCORE,
    LAP_WITHIN,
    Seeds,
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
    Condition,
)
from lapcraft.view.reports.figures import Curve, Figure, Lines, Plot, Plots, ReplayFigure
from lapcraft.view.reports.replay import ReplayedDrive

_PUBLISHED = {"published first lap": LAP_SCORE, "published soon after": GOOD_SCORE}


def population_table(
    results: Mapping[int, Seeds], verdicts: Mapping[int, Mapping[str, Claim]]
) -> ResultTable:
    header = (
        "Cars",
        "First lap, generation",
        f"Seeds with one by {LAP_WITHIN}",
        f"Score {GOOD_WITHIN} later",
        "Final score",
        "Claims missed",
    )
    rows = []
    for cars in sorted(results):
        runs = afresh(results[cars], HIGH_TRACTION)
        laps = first_laps(runs)
        rows.append(
            (
                str(cars),
                laps,
                f"{laps.share_within(high=LAP_WITHIN):.0%}",
                scores_soon_after(runs, header[3]),
                final_scores(runs, header[4]),
                "; ".join(shortfalls(verdicts[cars])) or "none",
            )
        )
    note = "Every experiment is repeated with each number of cars. Figures are for high traction."
    return ResultTable("The size of the population", header, rows, note=note)


def figures(results: Mapping[int, Seeds], cars: int) -> list[Figure]:
    """`cars` is the population whose results are shown in full."""
    seeds, oval = results[cars], HIGH_TRACTION.track
    gripping = _lap(HIGH_TRACTION, afresh(seeds, HIGH_TRACTION), lambda run: run.slip_deg)
    drifting = _lap(LOW_TRACTION, afresh(seeds, LOW_TRACTION), lambda run: run.slip_deg)
    dawdling = _lap(NO_BONUS, afresh(seeds, NO_BONUS), lambda run: run.lap_s[-1] or np.inf)
    return [
        Plots("Learning", _learning(results, cars), note=BANDS_NOTE),
        Lines(
            "The gripping line and the drifting one",
            [(oval, gripping), (oval, drifting)],
            "slip",
            note="Each is the champion with the median slip angle.",
        ),
        ReplayFigure(
            "The champions",
            oval,
            [gripping, drifting, dawdling],
            note="The same two, and one from the median seed without the time bonus.",
        ),
        Plots(
            "After the game changes",
            [_adapting(seeds, condition) for condition in CHANGES],
            note=f"Generations are counted from the change, or from the start. {BANDS_NOTE}",
        ),
    ]


def _learning(results: Mapping[int, Seeds], cars: int) -> list[Plot]:
    seeds = results[cars]
    by_traction = [
        _best(condition.name, afresh(seeds, condition))
        for condition in (HIGH_TRACTION, LOW_TRACTION)
    ]
    by_size = [_best(f"{n} cars", afresh(results[n], HIGH_TRACTION)) for n in sorted(results)]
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
