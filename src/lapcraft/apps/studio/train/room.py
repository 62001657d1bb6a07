"""The Train room: which training is on show, its settings, and its folder."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import Field
from threadpoolctl import threadpool_limits

from lapcraft.apps.studio.context import RoomContext
from lapcraft.apps.studio.keep.moving import rename
from lapcraft.apps.studio.library import renamed
from lapcraft.apps.studio.room import command
from lapcraft.apps.studio.train.choice import TrainingChoice, repeat_command, resume_command
from lapcraft.apps.studio.train.curve import curve_of
from lapcraft.apps.studio.train.open_ended import OpenEndedTraining
from lapcraft.apps.studio.train.preview_room import PreviewRoom
from lapcraft.apps.studio.train.sliders import settings_for, sliders_of
from lapcraft.apps.studio.train.topics import LearningCurve, RecipeSlider, RunInfo
from lapcraft.apps.studio.train.trainer import PendingChanges, Trainer
from lapcraft.io.errors import InputError, suggest
from lapcraft.learn.recipes.builtin import DEFAULT
from lapcraft.learn.recipes.load import load_job
from lapcraft.learn.recipes.recipe import Recipe
from lapcraft.learn.runs.folder import RunFolder

FIRST_TRACK = "sketch"
KEPT_FROM_GENERATION = 10
"""A run that someone chose gets a folder then. The one that starts by itself has to be touched."""

Name = Annotated[str, Field(min_length=1, max_length=1000)]


class TrainRoom(PreviewRoom):
    topics: ClassVar[Mapping[str, Any]] = {
        "run": RunInfo,
        "curve": LearningCurve,
        "last_curve": LearningCurve | None,
        "sliders": list[RecipeSlider],
    }

    def __init__(self, context: RoomContext, name: str) -> None:
        super().__init__(context, name)
        self._choice, self._chosen = TrainingChoice(DEFAULT), False
        self._usual: Recipe | None = None
        """The recipe before any slider was moved, even in an earlier run. It sets their ranges."""
        self._leaving: list[threading.Thread] = []
        self._starts = self._started = 0
        self._paused_since_asked = False

    def opened(self) -> None:
        # For good, or another room's work could lift a training's own limit in mid-generation.
        self._limits = threadpool_limits(1, "blas")
        opening = self.context.opening
        if opening.run:
            self.open(opening.run)
        elif opening.recipe:
            self.start(opening.recipe)
        else:
            self._begin(TrainingChoice(DEFAULT, FIRST_TRACK), chosen=False)

    def closed(self) -> None:
        self._leave()
        for thread in self._leaving:
            thread.join()
        self._limits.restore_original_limits()

    def renamed(self, old: str, new: str | None) -> None:
        recipe, track = self._choice.recipe, self._choice.track
        if new:
            recipe, track = renamed(recipe, old, new), track and renamed(track, old, new)
        self._choice = replace(self._choice, recipe=recipe, track=track)
        self.catch_up()

    @command
    def start(self, recipe: Name | None = None, track: Name | None = None) -> Future[None]:
        """A new run. With no track it has the recipe's own, and with no recipe the sliders stay."""
        if recipe or not self._trainer:
            return self._begin(
                TrainingChoice.of(self.library, recipe or self._choice.recipe, track)
            )
        self._find_run()
        return self._begin(self._choice_now().on(track, self._trainer.training.plan.schedule))

    @command
    def reset(self) -> Future[None]:
        """From the beginning, with the recipe's own settings, boxes and seed."""
        self._find_run()
        choice = TrainingChoice.of(self.library, self._choice.recipe, self._choice.track)
        return self._begin(choice, pending=False)

    @command
    def again(self) -> Future[None]:
        """From the beginning, with the sliders and boxes as they are; if unmoved, another seed."""
        self._find_run()
        choice, seed = self._choice_now(), self._running.training.job.recipe.seed
        if choice == self._choice:
            choice = replace(choice, settings={**choice.settings, "seed": (seed + 1) % 2**63})
        return self._begin(choice, pending=False)

    @command
    def open(self, run: Name) -> Future[None] | None:
        """Go on with a run, in its own folder."""
        folder = RunFolder(self.library.path(run))
        if not folder.holds_run():
            raise InputError(f"{run} holds no training run. Choose another.", code="not_found")
        if self._trainer and self._trainer.holds(folder.path):
            self._find_run()
            return None
        leaving = list(self._leaving)

        def restore() -> OpenEndedTraining:
            for thread in leaving:  # One of them may still have this folder.
                thread.join()
            folder.lock()
            training = OpenEndedTraining(load_job(folder.path), self.library)
            training.restore(folder)
            folder.sweep()
            return training

        return self._switch(f"Opening {run}", restore, TrainingChoice(run), undo=folder.unlock)

    @command
    def adjust(self, key: Name, value: float) -> None:
        """Move a slider. It takes effect at the next generation."""
        trainer, sliders = self._running, {each.key: each for each in self.latest("sliders")}
        if key not in sliders:
            raise InputError(f'This recipe has no slider "{key[:100]}". {suggest(key, sliders)}')
        slider = sliders[key]
        if not slider.low <= value <= slider.high:
            span = f"{slider.low:g} to {slider.high:g}"
            raise InputError(f"{slider.label}: got {value:g}; expected {span}.")
        if value != slider.value:
            trainer.request(PendingChanges(settings_for(key, value, trainer.latest.recipe), {}))
            self._publish_settings()

    def pause(self) -> None:
        self._paused_since_asked = True  # So a run that is still loading starts paused.
        super().pause()

    @command
    def keep(self, name: Annotated[str, Field(max_length=1000)] = "") -> Future[str]:
        """Bring the run's folder and report up to date, making them if need be. Gives its name."""
        kept, library = self._running.keep(), self.library

        def save() -> str:
            return rename(library, kept.result(), name) if name.strip() else kept.result()

        def show(run: str) -> str:
            self.catch_up()
            return run

        return self.job("Saving the run", save, show)

    def _find_run(self) -> None:
        """Its folder may have been renamed while it waited."""
        training = self._running.training
        if (before := training.name) and training.find_folder():
            self.renamed(before, training.name)

    def _begin(
        self, choice: TrainingChoice, *, chosen: bool = True, pending: bool = True
    ) -> Future[None]:
        """Without `pending`, what waits for the present run's next generation is not for it."""

        def load() -> OpenEndedTraining:
            return OpenEndedTraining(choice.load(self.library), self.library)

        return self._switch("Getting the cars ready", load, choice, chosen=chosen, pending=pending)

    def _switch(
        self,
        label: str,
        load: Callable[[], OpenEndedTraining],
        choice: TrainingChoice,
        *,
        chosen: bool = True,
        pending: bool = True,
        undo: Callable[[], object] = lambda: None,
    ) -> Future[None]:
        """The present run goes on until the new one is ready, and for good if that is refused."""
        self._starts = number = self._starts + 1
        self._paused_since_asked = False

        def prepare() -> Trainer:
            try:
                saved = partial(self.say_saved, "the run")
                return Trainer(load(), partial(self.soon, self.catch_up), self._complain, saved)
            except BaseException:
                undo()
                raise

        def take_over(trainer: Trainer) -> None:
            trainer.begin()
            if number < self._started:
                self._leaving.append(trainer.close())
                return
            self._leave(pending=pending)
            self.publish("last_curve", _to_compare(self.latest("curve"), self.latest("last_curve")))
            if not choice.settings or choice.recipe != self._choice.recipe:
                self._usual = trainer.training.job.recipe
            self._choice, self._chosen = choice, chosen
            self._started, self.playing = number, self.playing or not self._paused_since_asked
            self.show_training(trainer)

        return self.job(label, prepare, take_over)

    def _leave(self, *, pending: bool = True) -> None:
        self._leaving = [thread for thread in self._leaving if thread.is_alive()]
        if self._trainer:
            self._leaving.append(self._trainer.close(pending=pending))
        self._trainer = None

    def _complain(self, error: Exception) -> None:
        self.notify(self.context.explain(error), "error")

    def _choice_now(self) -> TrainingChoice:
        at, pending = self._running.state()
        changes = (*at.schedule.until(at.generation).changes, *pending.as_changes(at.generation))
        return self._choice.with_changes_made(at.schedule.model_copy(update={"changes": changes}))

    def publish_run(self) -> None:
        trainer = self._running
        at, label = trainer.latest, f"{self._choice.recipe} on {self.live.track.name}"
        if self._chosen and at.generation >= KEPT_FROM_GENERATION - 1:
            self._chosen = False
            trainer.keep_soon()
        self.publish("curve", curve_of(trainer.training.history, at.generation, at.schedule, label))
        self._publish_settings()

    def _publish_settings(self) -> None:
        trainer = self._running
        (at, pending), job, run = trainer.state(), trainer.training.job, trainer.training.name
        usual, population = self._usual or job.recipe, len(at.scored.scores)
        sliders = sliders_of(at.recipe, usual, at.generation, population, at.scored.time_limit_s)
        for slider in sliders:
            if slider.key in pending.settings:
                slider.value, slider.pending = pending.settings[slider.key], True
        self.publish("sliders", sliders)
        info = RunInfo(
            recipe=self._choice.recipe,
            track=self._choice.track,
            track_name=self.live.track.name,
            description=job.recipe.description,
            seed=job.recipe.seed,
            folder=run,
            command=self._choice_now().command(),
            repeat_command=run and repeat_command(run),
            resume_command=run and resume_command(run),
        )
        self.publish("run", info)


def _to_compare(curve: LearningCurve | None, earlier: LearningCurve | None) -> LearningCurve | None:
    """A run that was left almost at once does not take the place of a longer one."""
    worth_keeping = min(KEPT_FROM_GENERATION, earlier.generation[-1]) if earlier else 0
    return curve if curve and curve.generation[-1] >= worth_keeping else earlier
