"""The study's tables and figures."""

from collections.abc import Sequence

import numpy as np

from lapcraft.model.cars.body import Body
from lapcraft.model.tracks.load import load_track
from lapcraft.model.tracks.track import Floats
from lapcraft.studies.driving import driven
from lapcraft.studies.findings import BANDS_NOTE, Cell, ResultTable
from lapcraft.studies.samples import Sample
from lapcraft.studies.togelius import published
from lapcraft.studies.togelius.experiments import (
    ARENAS,
    GAPS,
    TRAINED,
    Effort,
    EvolvedDriver,
    GeneralRuns,
    ScratchRuns,
)
from lapcraft.studies.togelius.measures import Fitness
from lapcraft.view.reports.figures import Curve, Figure, Lines, Plot, Plots, Sensors

_NUMBERS = [str(number) for number in range(1, len(ARENAS) + 1)]


def tables(fitness: Fitness, general: Sequence[GeneralRuns], effort: Effort) -> list[ResultTable]:
    method = f"Laps in a trial: the mean of {effort.trials} trials, ± the deviation between seeds."
    rows = [
        _ours("(a) From scratch, fixed sensors", fitness.scratch_fixed),
        _theirs("Published, fixed sensors", np.diagonal(published.CHAMPIONS).tolist()),
        _ours("(a) From scratch, free sensors", fitness.scratch_free),
        _theirs("Published, free sensors", published.FROM_SCRATCH_FREE),
        _ours("(b) Arena 5's champion", fitness.champions[:, 4]),
        _theirs("Published, track 5's champion", published.CHAMPIONS[4]),
        _ours("(c, d) General, incremental", fitness.incremental),
        _theirs("Published, incremental", published.GENERAL),
        _ours("(c, d) General, all six at once", fitness.at_once),
        _ours("(e) Further, free sensors, fine steps", fitness.further_free),
        _ours("(e) Further, free sensors, natural steps", fitness.natural_further),
        _ours("(e) Further, fixed sensors", fitness.further_fixed),
        _ours("(f) Specialised, fine steps", fitness.specialised),
        _ours("(f) Specialised, natural steps", fitness.natural_specialised),
    ]
    ours = [_ours(n, fitness.champions[:, at]) for at, n in enumerate(_NUMBERS)]
    theirs = [_theirs(n, row) for n, row in zip(_NUMBERS, published.CHAMPIONS, strict=True)]
    header = ["Bred on", *_NUMBERS]
    return [
        ResultTable(
            "Fitness on each arena",
            ["Driver", *_NUMBERS],
            rows,
            heat=True,
            note=f"{method} The arenas are not the paper's tracks, so compare trends, not values. "
            f"Runs from scratch last {effort.from_scratch} generations. Free sensors always "
            "start from the published layout. Fine steps are calibrated.",
        ),
        ResultTable("(b) Each champion on every arena", header, ours, heat=True, note=method),
        ResultTable("(b) The same, as published", header, theirs, heat=True),
        _gap_table(general, effort),
    ]


def _ours(name: str, values: Floats) -> list[Cell]:
    return [name, *(Sample(name, column, decimals=2) for column in values.T)]


def _theirs(name: str, values: Sequence[float]) -> list[Cell]:
    return [name, *(Sample(name, [value], decimals=2) for value in values)]


def _gap_table(general: Sequence[GeneralRuns], effort: Effort) -> ResultTable:
    rows: list[list[Cell]] = []
    for at, gap in enumerate(GAPS):
        fitness = np.array([seed.gaps[at] for seed in general])
        for amount, column in zip(gap.amounts, fitness.T, strict=True):
            name = f"{gap.name}, {amount:g} {gap.unit}"
            rows.append([name, Sample(name, column, decimals=2)])
    return ResultTable(
        "The gap to real cars",
        ["Condition", "Fitness"],
        rows,
        note=f"The incremental driver, over {effort.gap_trials} trials on each of its six arenas. "
        "An error is a standard deviation, drawn afresh at every step.",
    )


def figures(
    scratch: Sequence[ScratchRuns], general: Sequence[GeneralRuns], fitness: Fitness
) -> list[Figure]:
    by_fitness = np.argsort(fitness.further_free[:, :TRAINED].mean(axis=1))
    median = int(by_fitness[len(general) // 2])
    whose = "From the seed whose general driver is the median, with fine steps."
    return [
        Plots("(a) From scratch: the best fitness", _from_scratch(scratch), note=BANDS_NOTE),
        Plots("(c, e) The general driver", _general(general), note=BANDS_NOTE),
        Sensors(
            "The sensors that evolved",
            {
                "fixed": general[median].incremental.champion.car,
                "general": general[median].fine.further.champion.car,
                **_cars("specialised to", general[median].fine.specialised, (0, 4, 7)),
                **_cars("from scratch on", scratch[median].free, (0, 4, 7)),
            },
            note=whose,
        ),
        _lines("(d, e) The general driver on each arena", general[median].fine.further, whose),
        _lines("(b) Arena 5's champion on each arena", scratch[median].fixed[4], "The same seed."),
        Plots("The gap to real cars", _gaps(general), note=BANDS_NOTE),
    ]


def _best(name: str, runs: Sequence[EvolvedDriver]) -> Curve:
    return Curve.over(name, [run.best for run in runs])


def _from_scratch(scratch: Sequence[ScratchRuns]) -> list[Plot]:
    return [
        Plot(
            f"{arena}, laps",
            [
                _best("fixed sensors", [seed.fixed[at] for seed in scratch]),
                _best("free sensors", [seed.free[at] for seed in scratch]),
            ],
            including=(0, 3),
        )
        for at, arena in enumerate(ARENAS)
    ]


def _general(general: Sequence[GeneralRuns]) -> list[Plot]:
    incremental = [seed.incremental for seed in general]
    at_once = _best("all six at once", [seed.at_once for seed in general])
    fine = _best("free, fine steps", [seed.fine.further for seed in general])
    natural = _best("free, natural steps", [seed.natural.further for seed in general])
    fixed = _best("fixed sensors", [seed.further_fixed for seed in general])
    in_use = Curve.over("incremental", [run.tracks_in_use for run in incremental])
    return [
        Plot("Best fitness on the arenas in use", [_best("incremental", incremental), at_once]),
        Plot("Arenas in use", [in_use]),
        Plot("Best fitness, evolving further", [fixed, fine, natural], x_name="Further generation"),
    ]


def _cars(label: str, runs: Sequence[EvolvedDriver], arenas: Sequence[int]) -> dict[str, Body]:
    return {f"{label} {ARENAS[at]}": runs[at].champion.car for at in arenas}


def _lines(title: str, run: EvolvedDriver, note: str) -> Lines:
    driver, tracks = run.champion, [load_track(arena) for arena in ARENAS]
    limit_s = driver.rules.time_limit_s
    drives = [(each, driven(each.name, driver, each, time_limit_s=limit_s)) for each in tracks]
    return Lines(title, drives, note=f"A lap from the line, or as far as it gets. {note}")


def _gaps(general: Sequence[GeneralRuns]) -> list[Plot]:
    return [
        Plot(
            "Fitness, laps",
            [Curve.over("incremental driver", [seed.gaps[at] for seed in general])],
            x=gap.amounts,
            x_name=f"{gap.name}, {gap.unit}",
            including=(0,),
        )
        for at, gap in enumerate(GAPS)
    ]
