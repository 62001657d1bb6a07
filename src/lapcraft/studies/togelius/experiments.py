"""The paper's six experiments, and the gap to real cars, for one seed."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lapcraft.learn.training.search import InMemoryTraining
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.tracks.track import Floats

FIXED, FREE, INCREMENTAL = "togelius", "togelius-sensors", "togelius-general"
"""The recipes."""
ARENAS = tuple(f"arena-{number}" for number in range(1, 9))
TRAINED = 6
"""A general driver is bred on this many of the arenas, and never sees the rest."""


class Effort(NamedTuple):
    """Generations for each experiment, and the trials that a driver gets on each arena."""

    from_scratch: int = 200
    general: int = 70
    further: int = 80
    specialising: int = 25
    trials: int = 50
    gap_trials: int = 16


class RealityGap(NamedTuple):
    """Something that a real car has, and that the drivers were not bred with."""

    name: str
    unit: str
    setting: str
    amounts: tuple[float, ...]


GAPS = (
    RealityGap("Delay", "s", "car.delay_s", (0, 0.05, 0.1, 0.2, 0.3, 0.5)),
    RealityGap("Position error", "m", "car.position_noise_m", (0, 0.01, 0.02, 0.05, 0.1, 0.2)),
    # The speed gauge's full scale is 1 m/s, so its noise is in m/s too.
    RealityGap("Velocity error", "m/s", "car.gauges.0.noise", (0, 0.05, 0.1, 0.2, 0.5, 1)),
)


class EvolvedDriver(NamedTuple):
    """What one run of evolution left."""

    champion: Driver
    fitness: Floats
    """(arenas,) the champion's mean over fresh trials; NaN where it was not tried."""
    best: Floats
    """(generations,) the best score."""
    tracks_in_use: Floats
    """(generations,)"""


class ScratchRuns(NamedTuple):
    """Experiments (a) and (b). Each has a run for each arena."""

    fixed: list[EvolvedDriver]
    free: list[EvolvedDriver]


class FreedRuns(NamedTuple):
    """Experiments (e) and (f), with one size of mutation for the sensors."""

    further: EvolvedDriver
    specialised: list[EvolvedDriver]


class GeneralRuns(NamedTuple):
    """Experiments (c) to (f)."""

    incremental: EvolvedDriver
    at_once: EvolvedDriver
    fine: FreedRuns
    """With the general recipe's small mutations, which were picked so that free sensors help."""
    natural: FreedRuns
    """With sensors that mutate as they do from scratch."""
    further_fixed: EvolvedDriver
    """The control for (e): as many more generations, with the same sensors."""
    gaps: list[Floats]
    """For each of `GAPS`, the incremental driver's mean fitness with each amount."""


def from_scratch(seed: int, effort: Effort) -> ScratchRuns:
    fixed, free = [], []
    for arena in ARENAS:
        search = InMemoryTraining(FIXED, seed=seed, tracks=arena)
        fixed.append(_breed(search, effort.from_scratch, effort.trials, ARENAS))
        search = InMemoryTraining(FREE, seed=seed, tracks=arena)
        free.append(_breed(search, effort.from_scratch, effort.trials, [arena]))
    return ScratchRuns(fixed, free)


def general(seed: int, effort: Effort) -> GeneralRuns:
    six, trials = ARENAS[:TRAINED], effort.trials
    growing = InMemoryTraining(INCREMENTAL, seed=seed)
    incremental = _breed(growing, effort.general, trials, ARENAS)
    at_once = _breed(InMemoryTraining(FIXED, seed=seed, tracks=six), effort.general, trials, ARENAS)
    fine_genes = {"genes": [gene.model_dump(exclude_unset=True) for gene in growing.recipe.genes]}
    fine, natural = (
        _freed(growing.carry_on(genes, recipe=FREE, tracks=six), effort)
        for genes in (fine_genes, {})
    )
    fixed = _breed(growing.carry_on(recipe=FIXED, tracks=six), effort.further, trials, ARENAS)
    gaps = [_under(gap, growing, incremental.champion, effort.gap_trials) for gap in GAPS]
    return GeneralRuns(incremental, at_once, fine, natural, fixed, gaps)


def _freed(search: InMemoryTraining, effort: Effort) -> FreedRuns:
    further = _breed(search, effort.further, effort.trials, ARENAS)
    specialised = [
        _breed(search.carry_on(tracks=arena), effort.specialising, effort.trials, [arena])
        for arena in ARENAS
    ]
    return FreedRuns(further, specialised)


def _breed(
    search: InMemoryTraining, generations: int, trials: int, tried_on: Sequence[str]
) -> EvolvedDriver:
    bred = search.run(generations)
    champion = search.driver()
    fitness = _fitness(search, champion, tried_on, trials, {})
    return EvolvedDriver(
        champion,
        np.array([fitness.get(arena, np.nan) for arena in ARENAS]),
        np.array([generation.scores.max() for generation in bred]),
        np.array([len(generation.position.tracks) for generation in bred], float),
    )


def _under(gap: RealityGap, search: InMemoryTraining, driver: Driver, trials: int) -> Floats:
    six = ARENAS[:TRAINED]
    fitness = [_fitness(search, driver, six, trials, {gap.setting: each}) for each in gap.amounts]
    return np.array([np.mean(list(by_arena.values())) for by_arena in fitness])


def _fitness(
    search: InMemoryTraining,
    driver: Driver,
    arenas: Sequence[str],
    trials: int,
    settings: Mapping[str, Any],
) -> dict[str, float]:
    """These trials always last the full time, so a stuck car has every chance to get free."""
    driver = with_settings(driver, {"rules.stall_s": 0, **settings})
    return {each: float(search.evaluate(driver, each, trials).score.mean()) for each in arenas}
