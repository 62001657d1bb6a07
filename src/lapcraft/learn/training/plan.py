"""From a recipe and its tracks to the trials and the optimiser of each of its stages."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from lapcraft.io.errors import InputError, naming
from lapcraft.io.settings import Document, combined
from lapcraft.learn.ace.replanned import replanned
from lapcraft.learn.evolution.backend import HERE, Backend
from lapcraft.learn.evolution.evolution import CHECKED_GENOMES
from lapcraft.learn.evolution.genes import Genes
from lapcraft.learn.evolution.opponent import LoadedOpponent
from lapcraft.learn.evolution.prepared_track import PreparedTrack
from lapcraft.learn.evolution.schedule import MAX_CHANGES, Change, Position
from lapcraft.learn.evolution.traffic import Traffic
from lapcraft.learn.evolution.trials import Trials
from lapcraft.learn.optimisers.kinds import OptimiserSettings
from lapcraft.learn.recipes.load import Job
from lapcraft.learn.recipes.recipe import Recipe
from lapcraft.learn.training.limits import check_generation
from lapcraft.learn.training.opponents import load_opponents, rivals_of
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.tracks.track import Track
from lapcraft.sim.engine.group import Group
from lapcraft.sim.engine.threads import thread_count

_TIGHT_ROAD_IN_CAR_WIDTHS = 1.5

_log = logging.getLogger("lapcraft")


class Setting(NamedTuple):
    """The recipe as it stands at one position of its schedule, and what is made from it."""

    recipe: Recipe
    genes: Genes
    rivals: list[LoadedOpponent]


class RecipePlan:
    """Every stage is checked at once, so that a mistake in the last does not end a long run."""

    def __init__(self, job: Job, threads: int | None, backend: Backend = HERE) -> None:
        self.schedule, self.track_count = job.recipe.schedule, len(job.tracks)
        self._tracks, self._threads, self._backend = job.tracks, thread_count(threads), backend
        self._file = job.file
        with naming(self._file):
            self._lay_out(job)

    def _lay_out(self, job: Job) -> None:
        recipes = job.recipe.by_stage()
        self._genes = Genes(job.recipe.first_driver(job.tracks), job.recipe.genes)
        self.opponents = load_opponents(job)
        self._stages = [self._checked(job.recipe, self._genes, "")] + [
            self._checked(recipe, None, f"schedule.stages.{number}")
            for number, recipe in enumerate(recipes[1:])
        ]
        self._latest: dict[tuple[int, int], Setting] = {}
        self._furnished: dict[int, Track] = {}
        for track in job.tracks:
            width_m = self._genes.lowest[self._genes.parameters.find("car.width_m")][0]
            _check_room(track, float(width_m))
        self._check_later_traffic()
        for count in range(len(self.schedule.changes)):
            self._check_changes(self.schedule.changes[: count + 1])

    def _checked(self, recipe: Recipe, genes: Genes | None, place: str) -> Setting:
        genes = genes or self._later_genes(recipe, self._tracks)
        if not genes.is_like(self._genes):
            raise InputError(
                f"{place}: these settings change the number of genes, or "
                "the value of one. Keep the sensors and layers, and set only what is no gene."
            )
        population, starts = recipe.optimiser.population_at(), recipe.trials.starts
        rivals, varied = (
            rivals_of(recipe, self.opponents, self._tracks[0]),
            bool(recipe.randomised_figures()),
        )
        self._backend.admit(
            genes.parameters.driver,
            opponents=bool(rivals),
            obstacles=bool(recipe.trials.obstacles)
            or any(each.obstacles for each in self._tracks)
            or any(change.obstacles for change in self.schedule.changes),
        )
        check_generation(population, starts, genes.parameters, rivals, varied=varied)
        if rivals:
            checks = recipe.trials.check_starts
            check_generation(1 + CHECKED_GENOMES, checks, genes.parameters, rivals, varied=False)
        return Setting(recipe, genes, rivals)

    def _later_genes(self, recipe: Recipe, tracks: Sequence[Track]) -> Genes:
        """An `ace` keeps the number of its notes, though its car or the obstacles change."""
        first = self._genes.parameters.driver.driver
        if isinstance(first, Ace) and isinstance(recipe.driver, Ace):
            driver = replanned(first, recipe.first_driver(), self._tracks, tracks)
            return Genes(driver, recipe.genes)
        return Genes(recipe.first_driver(self._tracks), recipe.genes)

    def _check_later_traffic(self) -> None:
        """Lining a stage's races up shows whether its tracks have room for them."""
        tracks = self.schedule.start(self.track_count).tracks
        for due, (recipe, genes, rivals) in zip(
            self.schedule.stages, self._stages[1:], strict=True
        ):
            tracks = tuple(number - 1 for number in due.tracks) or tracks
            if rivals or recipe.trials.obstacles:
                for track in (self._tracks[at] for at in tracks):
                    prepared = PreparedTrack(
                        Group(track, genes.parameters, recipe.rules, genes.highest)
                    )
                    traffic = Traffic(prepared, rivals, genes.highest)
                    traffic.line_up(
                        prepared.places.on_the_line(1), 1, recipe.trials, (recipe.seed,)
                    )

    def _check_changes(self, changes: Sequence[Change]) -> None:
        """The last of these must suit every stage that it might meet."""
        if last := changes[-1].settings and changes[-1].generation:
            first = self.schedule.start(self.track_count)
            begun = self.schedule.advance(first, last, np.zeros(0), self.track_count).stage
            for stage in range(begun, len(self._stages)):
                self._changed(stage, changes)

    def _changed(self, stage: int, changes: Sequence[Change]) -> Setting:
        settings = reduce(combined, (change.settings for change in changes), Document())
        if not settings:
            return self._stages[stage]
        place = f"schedule.changes.{len(changes) - 1}"
        return self._checked(self._stages[stage].recipe.changed(settings, place), None, place)

    def amend(self, change: Change, due: Position) -> None:
        """Add a change, or raise InputError and add none. `due` is the run's next position."""
        before, place = self.schedule, self.schedule.changes_by(change.generation)
        if len(before.changes) == MAX_CHANGES:
            raise InputError(f"A run can be changed {MAX_CHANGES:,} times. Start another.")
        changes = (*before.changes[:place], change, *before.changes[place:])
        for count in range(place, len(changes)):
            self._check_changes(changes[: count + 1])
        self.schedule, self._latest = before.model_copy(update={"changes": changes}), {}
        try:
            self.trials(due._replace(changes=place + 1))  # Boxes may leave no room for a race.
        except InputError:
            self.schedule, self._latest = before, {}
            raise

    def setting(self, position: Position) -> Setting:
        stage, changes = key = position.stage, position.changes
        if key not in self._latest:
            setting = self._changed(stage, self.schedule.changes[:changes])
            if isinstance(setting.recipe.driver, Ace) and self.schedule.obstacles(changes):
                genes = self._later_genes(setting.recipe, self.tracks(position))
                setting = setting._replace(genes=genes)
            self._latest = {key: setting}
        return self._latest[key]

    def tracks(self, position: Position) -> list[Track]:
        """All the recipe's, with the obstacles that they then have."""
        tracks = list(self._tracks)
        for at, obstacles in self.schedule.obstacles(position.changes).items():
            if at not in self._furnished or self._furnished[at].obstacles != obstacles:
                self._furnished[at] = replace(tracks[at], obstacles=obstacles)
            tracks[at] = self._furnished[at]
        return tracks

    def trials(self, position: Position) -> Trials:
        (recipe, genes, rivals), tracks = self.setting(position), self.tracks(position)
        genes.whitening = self._genes.whitening  # Or a genome would change its meaning.
        with naming(self._file):
            return Trials(
                [tracks[at] for at in position.tracks],
                genes,
                recipe.rules,
                recipe.trials,
                recipe.seed,
                self._threads,
                recipe.variety,
                recipe.randomised_figures(),
                rivals,
                self._backend,
            )

    def optimiser(self, position: Position) -> OptimiserSettings:
        return self.setting(position).recipe.optimiser


def _check_room(track: Track, car_width_m: float) -> None:
    sizes = f"{track.name} narrows to {track.width_min_m:.3g} m, and the car is {car_width_m:.3g} m"
    remedy = "Choose a smaller --car, or widen the road with --width-m."
    if track.width_min_m <= car_width_m:
        raise InputError(f"{sizes} wide, so it cannot get through. {remedy}")
    if track.width_min_m < _TIGHT_ROAD_IN_CAR_WIDTHS * car_width_m:
        _log.warning("%s wide, so it may not get through. %s", sizes, remedy)
