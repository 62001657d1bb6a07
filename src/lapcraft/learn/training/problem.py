"""A recipe's scoring, for those who bring their own optimiser."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lapcraft.io.errors import InputError, whole_number
from lapcraft.io.files import Source
from lapcraft.io.settings import with_given
from lapcraft.learn.evolution.schedule import Position
from lapcraft.learn.evolution.trial_runner import MAX_RUNS
from lapcraft.learn.recipes.builtin import DEFAULT
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.tracks import TrackSources
from lapcraft.learn.training.limits import check_generation
from lapcraft.learn.training.plan import RecipePlan
from lapcraft.model.cars.load import CarSource
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Floats


class Problem:
    """Scores genomes as `train` does. Higher is better.

    A genome is `size` real numbers. Zero is the recipe's own driver, a step of about 1 is a large
    change, and values beyond a gene's bounds are clipped. The recipe's schedule is not used.
    """

    def __init__(
        self,
        recipe: Source | None = None,
        *,
        track: TrackSources | None = None,
        car: "CarSource | None" = None,
        seed: int | None = None,
        threads: int | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        job = load_job(recipe or DEFAULT, track, car, with_given(settings, seed=seed))
        plan = RecipePlan(job, threads)
        self._trials = plan.trials(Position(0, tuple(range(plan.track_count))))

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
        trials, starts = self._trials, self._trials.settings.starts
        check_generation(
            len(checked), starts, trials.genes.parameters, trials.rivals, varied=trials.varied
        )
        if len(checked) * starts > MAX_RUNS:
            raise InputError(f"Over {MAX_RUNS} runs at once. Evaluate the genomes in parts.")
        return self._trials.score(checked, whole_number("generation", generation, 0)).scores

    def driver(self, genome: ArrayLike) -> Driver:
        """The driver that one genome stands for, to race or save."""
        return self._trials.genes.driver(self._checked(genome, 1))

    def _checked(self, genomes: ArrayLike, dimensions: int) -> Floats:
        expected = f"(n, {self.size})" if dimensions == 2 else f"({self.size},)"
        try:
            array = np.asarray(genomes, float)
        except (TypeError, ValueError):
            raise InputError(f"Expected an array of numbers, of shape {expected}.") from None
        if array.ndim != dimensions or array.shape[-1] != self.size:
            raise InputError(f"Expected an array of shape {expected}; got {array.shape}.")
        if not np.isfinite(array).all():
            raise InputError("A genome holds NaN or infinity. Expected finite numbers.")
        return array
