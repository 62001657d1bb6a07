"""The Train room: a real training, with each of its generations on show."""

import math
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field
from threadpoolctl import threadpool_limits

from lapcraft.errors import InputError, suggest
from lapcraft.recipes.builtin import DEFAULT
from lapcraft.recipes.load import load_job
from lapcraft.recipes.recipe import Recipe
from lapcraft.runs.folder import RunFolder
from lapcraft.studio.room import command
from lapcraft.studio.train.brief import Brief, repeat_command, resume_command
from lapcraft.studio.train.curve import curve_of
from lapcraft.studio.train.parade import Entrant, Parade, Venue
from lapcraft.studio.train.sliders import settings_for, sliders_of
from lapcraft.studio.train.topics import Curve, Focus, Progress, RunInfo, Slider
from lapcraft.studio.train.trainer import OpenEnded, Snapshot, Trainer, Wishes
from lapcraft.studio.world.live_room import LiveRoom
from lapcraft.studio.world.world import World
from lapcraft.tracks.obstacles import Obstacle

if TYPE_CHECKING:
    from lapcraft.studio.studio import Studio

FIRST_TRACK = "sketch"
KEPT_FROM_GENERATION = 10
"""A run that someone chose gets a folder then. The one that starts by itself has to be touched."""

Name = Annotated[str, Field(min_length=1, max_length=1000)]

_WATCHING_RATE = 4.0
_SAMPLE_FRAME_S = 1 / 16
_SAMPLE_S = 20.0
"""Simulated seconds."""


class TrainRoom(LiveRoom):
    topics: ClassVar[Mapping[str, Any]] = {
        "run": RunInfo,
        "progress": Progress,
        "curve": Curve,
        "last_curve": Curve | None,
        "sliders": list[Slider],
        "focus": Focus,
    }

    def __init__(self, studio: "Studio", name: str) -> None:
        super().__init__(studio, name)
        self.rate = _WATCHING_RATE
        self._trainer: Trainer | None = None
        self._parade: Parade | None = None
        self._venue: Venue | None = None
        self._brief, self._chosen = Brief(DEFAULT), False
        self._usual: Recipe | None = None
        """The recipe before any slider was moved, even in an earlier run. It sets their ranges."""
        self._guest: Entrant | None = None
        self._leaving: list[threading.Thread] = []
        self._starts, self._started, self._waiting = 0, 0, False
        self._paused_since_asked = False
        self._unshown_s, self._focus = 0.0, -1
        self._saved: tuple[object, str] = None, ""

    def opened(self) -> None:
        # For good, or another room's work could lift a training's own limit in mid-generation.
        self._limits = threadpool_limits(1, "blas")
        opening = self.studio.opening
        if opening.run:
            self.open(opening.run)
        elif opening.recipe:
            self.start(opening.recipe)
        else:
            self._begin(Brief(DEFAULT, FIRST_TRACK), chosen=False)

    def closed(self) -> None:
        self._leave()
        for thread in self._leaving:
            thread.join()
        self._limits.restore_original_limits()

    @command
    def start(self, recipe: Name | None = None, track: Name | None = None) -> Future[None]:
        """A new run. With no recipe it has the present one, and with no track, the recipe's own."""
        return self._begin(Brief.of(self.studio.library, recipe or self._brief.recipe, track))

    @command
    def again(self) -> Future[None]:
        """From the beginning, with the sliders and boxes as they are; if unmoved, another seed."""
        brief, seed = self._brief_now(), self._running.training.job.recipe.seed
        if brief == self._brief:
            brief = replace(brief, settings={**brief.settings, "seed": (seed + 1) % 2**63})
        return self._begin(brief)

    @command
    def open(self, run: Name) -> Future[None] | None:
        """Go on with a run, in its own folder."""
        folder = RunFolder(self.studio.library.path(run))
        if not folder.holds_run():
            raise InputError(f"{run} holds no training run. Choose another.", code="not_found")
        own = self._trainer and self._trainer.training.folder
        if own and own.path.samefile(folder.path):
            return None
        leaving = list(self._leaving)

        def restore() -> OpenEnded:
            for thread in leaving:  # One of them may still have this folder.
                thread.join()
            folder.lock()
            training = OpenEnded(load_job(folder.path), None)
            training.restore(folder)
            folder.sweep()
            return training

        return self._switch(f"Opening {run}", restore, Brief(run), undo=folder.unlock)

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
            trainer.wish(Wishes(settings_for(key, value, trainer.latest.recipe), {}))
            self._publish_settings()

    def pause(self) -> None:
        self._paused_since_asked = True  # So a run that is still loading starts paused.
        super().pause()

    @command
    def skip(self) -> None:
        """End this generation's show, and go on to the next."""
        self._call_next()

    @command
    def save(self, best: bool = False) -> str:
        """Save the selected car as a driver, or else the run's best. Returns its name."""
        at, parade = self._running.latest, self._parade
        if best or self.selected is None or parade is None:
            driver, wish = at.trials.genes.driver(at.champion), f"generation-{at.generation}"
        else:
            driver, wish = parade.driver(self.selected), self.live.labels[self.selected].lower()
        library = self.studio.library
        if driver != self._saved[0] or not (library.folder / self._saved[1]).exists():
            self._saved = driver, library.save_driver(driver, f"{self.live.track.name}-{wish}")
        return self._saved[1]

    @command
    def keep(self) -> Future[Any]:
        """Bring the run's folder and report up to date, making them if need be. Gives its name."""
        return self.job("Saving the run", self._running.keep().result, self._kept)

    def _kept(self, name: str | None) -> str | None:
        self._publish_settings()
        return name

    @property
    def _running(self) -> Trainer:
        if self._trainer is None:
            raise InputError("Nothing is training yet. Choose a recipe, or wait a moment.")
        return self._trainer

    @property
    def _flat_out(self) -> bool:
        return math.isinf(self.rate)

    def _begin(self, brief: Brief, *, chosen: bool = True) -> Future[None]:
        def load() -> OpenEnded:
            return OpenEnded(brief.load(self.studio.library), None)

        return self._switch("Getting the cars ready", load, brief, chosen=chosen)

    def _switch(
        self,
        label: str,
        load: Callable[[], OpenEnded],
        brief: Brief,
        *,
        chosen: bool = True,
        undo: Callable[[], object] = lambda: None,
    ) -> Future[None]:
        """The present run goes on until the new one is ready, and for good if that is refused."""
        self._starts = number = self._starts + 1
        self._paused_since_asked = False

        def prepare() -> Trainer:
            try:
                return Trainer(load(), self.studio.library, self._tell, self._complain)
            except BaseException:
                undo()
                raise

        def take_over(trainer: Trainer) -> None:
            trainer.begin()
            if number < self._started:
                self._leaving.append(trainer.close())
                return
            self._leave()
            self.publish("last_curve", self.latest("curve"))
            self._trainer, self._brief, self._chosen = trainer, brief, chosen
            if not brief.settings:
                self._usual = trainer.training.job.recipe
            self._started, self.playing = number, self.playing or not self._paused_since_asked
            self._parade = self._venue = self._guest = None
            self._hear()

        return self.job(label, prepare, take_over)

    def _leave(self) -> None:
        self._leaving = [thread for thread in self._leaving if thread.is_alive()]
        if self._trainer:
            self._leaving.append(self._trainer.close())
        self._trainer = None

    def _tell(self) -> None:
        self.soon(self._hear)

    def _complain(self, error: Exception) -> None:
        self.notify(self.studio.explain(error), "error")

    def _hear(self) -> None:
        """Catch up with the trainer."""
        if not (trainer := self._trainer):
            return
        at, parade = trainer.latest, self._parade
        if self._chosen and at.generation >= KEPT_FROM_GENERATION - 1:
            self._chosen = False
            trainer.keep_soon()
        if not parade or (at is not parade.snapshot and (self._waiting or not self._flat_out)):
            self._put_on_show()
        training = trainer.training
        label = f"{self._brief.recipe} on {self.live.track.name}"
        self.publish("curve", curve_of(training.history, at.generation, at.schedule, label))
        self._publish_settings()
        self._publish_progress(at)

    def _put_on_show(self) -> None:
        at, wishes = self._running.state()
        first = at.position.tracks[0]
        if not self._venue or self._venue.trials is not at.trials:
            self._venue = Venue(at.trials, self._running.training.job.tracks[first])
        guest = self._guest
        parade = Parade(self._venue, at, guest, sample=self._flat_out)
        boxes = wishes.obstacles.get(first, at.trials.tracks[0].obstacles)
        if self.world and self.world.track is parade.world.track and _boxes(self.world) == boxes:
            numbered = self.world.boxes  # So that one can be dragged from show to show.
        else:
            numbered = dict(enumerate(boxes))
        if numbered != parade.world.boxes:
            parade.world.set_boxes(numbered)
        self._parade, self._waiting, self._focus = parade, False, -1
        self.set_world(parade.world, selected=len(parade.entrants) - 1 if guest else None)
        self._publish_focus()

    def _call_next(self) -> None:
        trainer, parade = self._running, self._parade
        self._waiting = True
        if parade and trainer.latest is not parade.snapshot:
            self._hear()
        elif not (self._flat_out and self.playing):
            trainer.go_on(until=trainer.latest.generation + 1)

    def publish_clock(self) -> None:
        """Every change of speed, play and pause comes through here."""
        super().publish_clock()
        if not (trainer := self._trainer) or not (parade := self._parade):
            return
        racing = self._flat_out and self.playing
        if racing:
            trainer.keep_soon()
        trainer.go_on(until=parade.snapshot.generation + self._waiting, flat_out=racing)
        if parade.sample != self._flat_out:
            self._put_on_show()
            self._publish_progress(trainer.latest)

    def tick(self, elapsed_s: float) -> None:
        if not (self._parade and self.playing):
            return
        if not self._flat_out:
            self.drive_for(elapsed_s * self.rate)
            return
        # Drawing takes the interpreter from the training, so a sample gets few frames.
        self._unshown_s += elapsed_s
        if self._unshown_s >= _SAMPLE_FRAME_S:
            seconds, self._unshown_s = self._unshown_s * _WATCHING_RATE, 0.0
            self.drive_for(seconds)

    def drive_for(self, seconds: float) -> None:
        super().drive_for(seconds)
        if parade := self._parade:
            self._publish_focus()
            stale = parade.sample and parade.world.time_s > _SAMPLE_S
            if not self._waiting and (stale or parade.is_over()):
                self._call_next()

    def boxes_changed(self) -> None:
        if self._parade:
            first = self._parade.snapshot.position.tracks[0]
            self._running.wish(Wishes({}, {first: _boxes(self.live)}))
            self._publish_settings()

    def car_moved(self, car: int) -> None:
        if self._parade:
            self._parade.prolong()

    def car_selected(self) -> None:
        if self._parade:
            self._guest = None if self.selected is None else self._parade.entrant(self.selected)
            self._focus = -1
            self._publish_focus()

    def _publish_focus(self) -> None:
        car = self.live.leader() if self.selected is None else self.selected
        if self._parade and car != self._focus:
            self._focus = car
            self.publish("focus", self._parade.focus(car, selected=self.selected is not None))

    def _brief_now(self) -> Brief:
        at, wishes = self._running.state()
        changes = (*at.schedule.until(at.generation).changes, *wishes.as_changes(at.generation))
        return self._brief.with_changes_made(at.schedule.model_copy(update={"changes": changes}))

    def _publish_settings(self) -> None:
        trainer = self._running
        (at, wishes), job, run = trainer.state(), trainer.training.job, trainer.run_name
        usual, population = self._usual or job.recipe, len(at.brood.scores)
        sliders = sliders_of(at.recipe, usual, at.generation, population, at.brood.time_limit_s)
        for slider in sliders:
            if slider.key in wishes.settings:
                slider.value, slider.pending = wishes.settings[slider.key], True
        self.publish("sliders", sliders)
        info = RunInfo(
            recipe=self._brief.recipe,
            track=self._brief.track,
            track_name=self.live.track.name,
            description=job.recipe.description,
            seed=job.recipe.seed,
            folder=run,
            command=self._brief_now().command(),
            repeat_command=run and repeat_command(run),
            resume_command=run and resume_command(run),
        )
        self.publish("run", info)

    def _publish_progress(self, at: Snapshot) -> None:
        row = self._running.training.history.row(at.generation - 1)
        seconds = row["seconds"] or 0.0
        progress = Progress(
            generation=at.generation,
            population=len(at.brood.scores),
            best_score=row["best_score"],
            median_score=row["median_score"],
            best_lap_s=at.best_lap_s,
            closed=at.trials.tracks[0].closed,
            seconds=seconds,
            car_steps=int(row["car_steps"] or 0),
            time_limit_s=at.brood.time_limit_s,
            showing=self._parade.showing if self._parade else "",
        )
        self.publish("progress", progress)


def _boxes(world: World) -> tuple[Obstacle, ...]:
    return tuple(world.boxes.values())
