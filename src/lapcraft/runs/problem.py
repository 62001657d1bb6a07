"""A recipe's scoring, for those who bring their own optimiser."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lapcraft.cars.load import CarSource
from lapcraft.drivers.driver import Driver
from lapcraft.engine.threads import thread_count
from lapcraft.errors import InputError
from lapcraft.learn.genes import Genes
from lapcraft.learn.trials import MAX_RUNS, Trials
from lapcraft.recipes.builtin import DEFAULT
from lapcraft.recipes.load import Job, Source, TrackSource, load_job
from lapcraft.tracks.track import Floats


def make_trials(job: Job, threads: int | None) -> Trials:
    recipe = job.recipe
    genes = Genes(recipe.first_driver(), recipe.genes)
    return Trials(
        job.tracks, genes, recipe.rules, recipe.trials, recipe.seed, thread_count(threads)
    )


class Problem:
    """Scores genomes as `train` does. Higher is better.

    A genome is `size` real numbers. Zero is the recipe's own driver, a step of about 1 is a large
    change, and values beyond a gene's bounds are clipped.
    """

    def __init__(
        self,
        recipe: Source = DEFAULT,
        *,
        track: "TrackSource | Sequence[TrackSource] | None" = None,
        car: "CarSource | None" = None,
        seed: int | None = None,
        threads: int | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        changes = {**(settings or {}), **({} if seed is None else {"seed": seed})}
        self._trials = make_trials(load_job(recipe, track, car, changes), threads)

    @property
    def size(self) -> int:
        return self._trials.genes.size

    @property
    def car_steps(self) -> int:
        """The physics steps so far, of cars that were still driving."""
        return self._trials.car_steps

    def evaluate(self, genomes: ArrayLike, generation: int = 0) -> Floats:
        """(n, size) genomes to (n,) scores. Each `generation` has its own starts and noise."""
        checked = self._checked(genomes, 2)
        if generation < 0:
            raise InputError(f"generation: got {generation}; expected 0 or more.")
        if len(checked) * self._trials.settings.starts > MAX_RUNS:
            raise InputError(f"Over {MAX_RUNS} runs at once. Evaluate the genomes in parts.")
        return self._trials.score(checked, generation)

    def driver(self, genome: ArrayLike) -> Driver:
        """The driver that one genome stands for, to race or save."""
        return self._trials.genes.driver(self._checked(genome, 1))

    def _checked(self, genomes: ArrayLike, dimensions: int) -> Floats:
        array = np.asarray(genomes, float)
        if array.ndim != dimensions or array.shape[-1] != self.size:
            expected = f"(n, {self.size})" if dimensions == 2 else f"({self.size},)"
            raise InputError(f"Expected an array of shape {expected}; got {array.shape}.")
        if not np.isfinite(array).all():
            raise InputError("A genome holds NaN or infinity. Expected finite numbers.")
        return array
