"""Evolving and evaluating in memory on one thread, as studies do many times over.

    search = InMemoryTraining("racer", seed=3, settings={"optimiser.kind": "genetic"})
    lapped = [generation.results.lapped for generation in search.run(40)]
    on_ice = search.carry_on({"car.friction": 0.5})
    on_ice.run(20)
    scores = on_ice.evaluate(search.driver(), "flyover", trials=50).score

A search breeds the same generations as `train` does with the same recipe and seed.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lapcraft.io.errors import InputError
from lapcraft.io.files import Source
from lapcraft.io.settings import combined, with_given
from lapcraft.learn.evolution.champion import Champion
from lapcraft.learn.evolution.evolution import Evolution, ScoredGeneration
from lapcraft.learn.evolution.fresh_runs import fresh_runs
from lapcraft.learn.evolution.results import Results
from lapcraft.learn.evolution.schedule import Position
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.tracks import TrackSource, TrackSources, shared_track
from lapcraft.learn.training.plan import RecipePlan
from lapcraft.model.drivers.driver import Driver, with_settings
from lapcraft.model.tracks.track import Floats


class Generation(NamedTuple):
    number: int
    """From 1."""
    genomes: Floats
    scores: Floats
    """(genomes,) each one's mean over its runs."""
    results: Results
    """(genomes, runs) laps, best lap, progress, contacts and more."""
    position: Position
    """The stage, and the tracks that were in use."""
    time_limit_s: float


class InMemoryTraining:
    def __init__(
        self,
        recipe: Source,
        *,
        seed: int | None = None,
        tracks: TrackSources | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        """`settings` are as for `--set`. Built-in tracks are loaded once in a process."""
        self._source, self._settings = recipe, with_given(settings, seed=seed)
        job = load_job(recipe, tracks, None, self._settings)
        self.recipe, self.tracks = job.recipe, job.tracks
        self._evolution = Evolution(RecipePlan(job, threads=1))
        self._latest: ScoredGeneration | None = None
        self.generations: list[Generation] = []
        """Those that this search bred itself."""

    @property
    def car_steps(self) -> int:
        return self._evolution.trials.car_steps

    def step(self) -> Generation:
        evolution = self._evolution
        genomes, scores, outcomes, limit_s = self._latest = evolution.breed()
        step_s = evolution.trials.genes.parameters.driver.car.step_s
        results = Results.of(outcomes, len(genomes), step_s)
        self.generations.append(
            Generation(evolution.generation, genomes, scores, results, evolution.position, limit_s)
        )
        return self.generations[-1]

    def run(
        self, generations: int, until: Callable[[Generation], object] = lambda _: False
    ) -> list[Generation]:
        """Breed this many more, or fewer if one satisfies `until`, and return them."""
        first = len(self.generations)
        for _ in range(generations):
            if until(self.step()):
                break
        return self.generations[first:]

    def driver(self, genome: Floats | None = None) -> Driver:
        """A genome's driver; by default the latest generation's best, after a check of a few."""
        evolution = self._evolution
        if genome is None:
            if self._latest is None:
                raise InputError("This search has no driver yet. Run a generation first.")
            genome = evolution.challenge(Champion(evolution.members[0]), self._latest)[0].genome
        return evolution.trials.genes.driver(genome)

    def genes(self, generation: Generation) -> dict[str, Floats]:
        """Each gene's (genomes, entries) values, by its name."""
        return self._evolution.trials.genes.named(generation.genomes)

    def carry_on(
        self,
        settings: Mapping[str, Any] | None = None,
        *,
        tracks: TrackSources | None = None,
        recipe: Source | None = None,
    ) -> "InMemoryTraining":
        """A new search from this one's population, which is left as it is.

        `settings` add to this one's, and generations are numbered on from it. Genes that are new
        start at the recipe's values. With other tracks or another schedule, that starts afresh.
        """
        search = InMemoryTraining(
            recipe or self._source,
            tracks=self.tracks if tracks is None else tracks,
            settings=combined(self._settings, settings or {}),
        )
        same = tracks is None and search.recipe.schedule == self.recipe.schedule
        search._evolution.carry_on_from(self._evolution, same_schedule=same)
        return search

    def evaluate(
        self,
        driver: Driver,
        track: TrackSource,
        trials: int,
        settings: Mapping[str, Any] | None = None,
    ) -> Results:
        """`evaluate` with this search's seed, starts and traffic, after changes to a driver."""
        driver = with_settings(driver, settings) if settings else driver
        rivals = self._evolution.trials.rivals
        return fresh_runs(
            driver, shared_track(track), trials, self.recipe.trials, self.recipe.seed, rivals
        )
