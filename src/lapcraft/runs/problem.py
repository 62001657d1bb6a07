"""A recipe's scoring, for those who bring their own optimiser."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lapcraft.cars.load import CarSource
from lapcraft.drivers.driver import Driver
from lapcraft.engine.threads import thread_count
from lapcraft.errors import InputError, whole_number
from lapcraft.files import Source
from lapcraft.learn.genes import Genes
from lapcraft.learn.trials import MAX_RUNS, Trials
from lapcraft.recipes.builtin import DEFAULT
from lapcraft.recipes.load import Job, TrackSources, load_job
from lapcraft.runs.limits import check_generation
from lapcraft.settings import with_given
from lapcraft.tracks.track import Floats, Track

_TIGHT_ROAD_IN_CAR_WIDTHS = 1.5

_log = logging.getLogger("lapcraft")


def make_trials(job: Job, threads: int | None) -> Trials:
    recipe = job.recipe
    genes = Genes(recipe.first_driver(), recipe.genes)
    check_generation(
        recipe.optimiser.population_at(),
        recipe.trials.starts,
        genes.parameters,
        varied=bool(recipe.randomised),
    )
    for track in job.tracks:
        _check_room(track, float(genes.lowest[genes.parameters.find("car.width_m")][0]))
    return Trials(
        job.tracks,
        genes,
        recipe.rules,
        recipe.trials,
        recipe.seed,
        cores(threads),
        recipe.variety,
        recipe.randomised,
    )


def cores(threads: int | None) -> int:
    return thread_count(None if threads is None else whole_number("threads", threads, 1))


def _check_room(track: Track, car_width_m: float) -> None:
    sizes = f"{track.name} narrows to {track.width_min_m:.3g} m, and the car is {car_width_m:.3g} m"
    remedy = "Choose a smaller --car, or widen the road with --width-m."
    if track.width_min_m <= car_width_m:
        raise InputError(f"{sizes} wide, so it cannot get through. {remedy}")
    if track.width_min_m < _TIGHT_ROAD_IN_CAR_WIDTHS * car_width_m:
        _log.warning("%s wide, so it may not get through. %s", sizes, remedy)


class Problem:
    """Scores genomes as `train` does. Higher is better.

    A genome is `size` real numbers. Zero is the recipe's own driver, a step of about 1 is a large
    change, and values beyond a gene's bounds are clipped.
    """

    def __init__(
        self,
        recipe: Source = DEFAULT,
        *,
        track: TrackSources | None = None,
        car: "CarSource | None" = None,
        seed: int | None = None,
        threads: int | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        job = load_job(recipe, track, car, with_given(settings, seed=seed))
        self._trials = make_trials(job, threads)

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
        starts = self._trials.settings.starts
        check_generation(
            len(checked), starts, self._trials.genes.parameters, varied=self._trials.varied
        )
        if len(checked) * starts > MAX_RUNS:
            raise InputError(f"Over {MAX_RUNS} runs at once. Evaluate the genomes in parts.")
        return self._trials.score(checked, whole_number("generation", generation, 0))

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
