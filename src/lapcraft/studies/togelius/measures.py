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
    natural_further: Floats
    natural_specialised: Floats
    """`further_free` and `specialised` again, with sensors that mutate as they do from scratch."""

    @classmethod
    def of(cls, scratch: Sequence[ScratchRuns], general: Sequence[GeneralRuns]) -> Self:
        return cls(
            champions=np.array([_table(seed.fixed) for seed in scratch]),
            scratch_free=_at_home([seed.free for seed in scratch]),
            incremental=_table([seed.incremental for seed in general]),
            at_once=_table([seed.at_once for seed in general]),
            further_free=_table([seed.fine.further for seed in general]),
            further_fixed=_table([seed.further_fixed for seed in general]),
            specialised=_at_home([seed.fine.specialised for seed in general]),
            natural_further=_table([seed.natural.further for seed in general]),
            natural_specialised=_at_home([seed.natural.specialised for seed in general]),
        )

    @property
    def scratch_fixed(self) -> Floats:
        return self.champions.diagonal(axis1=1, axis2=2)


def _table(runs: Sequence[EvolvedDriver]) -> Floats:
    return np.array([run.fitness for run in runs])


def _at_home(seeds: Sequence[Sequence[EvolvedDriver]]) -> Floats:
    """Each driver's fitness on the arena that it was bred on."""
    return np.array([_table(runs).diagonal() for runs in seeds])
