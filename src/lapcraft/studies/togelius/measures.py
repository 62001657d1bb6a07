"""Every seed's runs, as arrays whose first axis is the seed."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from lapcraft.model.tracks.track import Floats
from lapcraft.studies.togelius.experiments import EvolvedDriver, GeneralRuns, ScratchRuns


class Fitness(NamedTuple):
    """Each is (seeds, arenas), in laps, unless it says otherwise."""

    champions: Floats
    """(seeds, bred on, tried on), with fixed sensors."""
    scratch_free: Floats
    incremental: Floats
    at_once: Floats
    further_free: Floats
    further_fixed: Floats
    specialised: Floats

    @classmethod
    def of(cls, scratch: Sequence[ScratchRuns], general: Sequence[GeneralRuns]) -> Self:
        return cls(
            champions=np.array([_table(seed.fixed) for seed in scratch]),
            scratch_free=np.array([_table(seed.free).diagonal() for seed in scratch]),
            incremental=_table([seed.incremental for seed in general]),
            at_once=_table([seed.at_once for seed in general]),
            further_free=_table([seed.further_free for seed in general]),
            further_fixed=_table([seed.further_fixed for seed in general]),
            specialised=np.array([_table(seed.specialised).diagonal() for seed in general]),
        )

    @property
    def scratch_fixed(self) -> Floats:
        return self.champions.diagonal(axis1=1, axis2=2)


def _table(runs: Sequence[EvolvedDriver]) -> Floats:
    return np.array([run.fitness for run in runs])
