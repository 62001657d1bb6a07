"""A live room that shows a training's generations, one after another."""

import math
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from typing import Annotated, Any, ClassVar

from pydantic import Field

from lapcraft.apps.studio.context import Destination, RoomContext
from lapcraft.apps.studio.places import Place, save_at
from lapcraft.apps.studio.room import UnsavedWork, command
from lapcraft.apps.studio.train.curve import progress_of
from lapcraft.apps.studio.train.generation_preview import (
    GenerationPreview,
    PreviewCar,
    PreviewTrack,
)
from lapcraft.apps.studio.train.topics import Focus, Progress
from lapcraft.apps.studio.train.trainer import PendingChanges, Trainer
from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.apps.studio.world.live_room import LiveRoom
from lapcraft.io.errors import InputError
from lapcraft.learn.training.plan_figures import time_lost
from lapcraft.model.drivers.ace import Ace
from lapcraft.model.tracks.obstacles import Obstacle
from lapcraft.view.web.scene import origin_of

_WATCHING_RATE = 4.0
_SAMPLE_FRAME_S, _UNWANTED_FRAME_S = 1 / 10, 1.0
"""Between frames when flat out, if a page is ready for the next and if none is."""
_SAMPLE_S = 20.0
"""Simulated seconds."""
_TIMING_SHARE = 0.2
"""Flat out, timing the best driver against its plan takes at most this share of the time."""


class PreviewRoom(LiveRoom):
    topics: ClassVar[Mapping[str, Any]] = {
        "progress": Progress,
        "focus": Focus,
        "stop": int | None,
        "time_lost": Any,  # The `TimedLap` of `view/web/js/time-lost.js`, or None with no plan.
    }
    rehearses = False

    def __init__(self, context: RoomContext, name: str) -> None:
        super().__init__(context, name)
        self.rate = _WATCHING_RATE
        self._trainer: Trainer | None = None
        self._preview: GenerationPreview | None = None
        self._track: PreviewTrack | None = None
        self._earlier: PreviewCar | None = None
        self._waiting, self._unshown_s, self._focus = False, 0.0, -1
        self._saved: tuple[object, str] = None, ""
        self._timed: object = None
        self._next_timing = 0.0
        self._stop: float = math.inf
        """The generation at which training waits."""

    def show_training(self, trainer: Trainer) -> None:
        self._trainer, self._preview, self._track, self._earlier = trainer, None, None, None
        self.catch_up()

    def catch_up(self) -> None:
        """With the trainer."""
        if not (trainer := self._trainer):
            return
        due = self._waiting or self._stopped or not self._flat_out
        if not self._preview or (trainer.latest is not self._preview.snapshot and due):
            self._show_latest()
        self.publish_run()
        self._publish_time_lost()
        self._publish_progress()

    def publish_run(self) -> None:
        """Hook: the training has gone on, or has been asked for a change."""

    def unsaved(self) -> Iterator[UnsavedWork]:
        """Its boxes are part of the run, which its trainer saves."""
        yield from ()

    @command
    def skip(self) -> None:
        """End this generation's show, and go on to the next."""
        self._call_next(past_the_stop=True)

    @command
    def stop_at(self, generation: Annotated[int, Field(ge=1, le=10**9)] | None) -> None:
        """In this run and later ones, show that generation over and over. Null is never."""
        self._stop = generation or math.inf
        self.publish("stop", generation)
        self.publish_clock()
        self.catch_up()

    @command
    def send(self, to: Destination) -> Future[None]:
        """Save the selected car or the best, and take it to another view."""
        place = Place.of(self.library, self.place.with_boxes())
        return self.context.hand_over(to, self.save(), place)

    @command
    def save(self, best: bool = False) -> str:
        """Save the selected car, or else the run's best, with its place. Returns its name."""
        at, preview = self._running.latest, self._preview
        if best or self.selected is None or preview is None:
            driver, wish = at.trials.genes.driver(at.champion), f"generation-{at.generation}"
        else:
            driver, wish = preview.driver(self.selected), self.live.labels[self.selected].lower()
        library, place = self.library, self.place
        if (driver, place) != self._saved[0] or not (library.folder / self._saved[1]).exists():
            name = save_at(library, driver, place, f"{place.track.name}-{wish}")
            self._saved = (driver, place), name
        return self._saved[1]

    @property
    def _running(self) -> Trainer:
        if self._trainer is None:
            raise InputError("Nothing is training yet. Choose a recipe, or wait a moment.")
        return self._trainer

    @property
    def _flat_out(self) -> bool:
        return math.isinf(self.rate)

    @property
    def _stopped(self) -> bool:
        return self._running.latest.generation >= self._stop

    def _show_latest(self) -> None:
        at, pending = self._running.state()
        first = at.position.tracks[0]
        if not self._track or self._track.trials is not at.trials:
            self._track = PreviewTrack(at.trials, self._running.training.job.tracks[first])
        earlier = self._earlier
        preview = GenerationPreview(self._track, at, earlier, sample=self._flat_out)
        boxes = pending.obstacles.get(first, at.trials.tracks[0].obstacles)
        if self.world and self.world.track is preview.world.track and _boxes(self.world) == boxes:
            numbered = self.world.boxes  # So that one can be dragged from show to show.
        else:
            numbered = dict(enumerate(boxes))
        if numbered != preview.world.boxes:
            preview.world.set_boxes(numbered)
        self._preview, self._waiting, self._focus = preview, False, -1
        self.set_world(preview.world, selected=len(preview.entrants) - 1 if earlier else None)
        self._publish_focus()

    def _call_next(self, *, past_the_stop: bool = False) -> None:
        trainer, preview = self._running, self._preview
        self._waiting = True
        if preview and trainer.latest is not preview.snapshot:
            self.catch_up()
        elif self._stopped and not past_the_stop:
            self._show_latest()
        elif self._stopped or not (self._flat_out and self.playing):
            trainer.go_on(trainer.latest.generation + 1)

    def publish_clock(self) -> None:
        """Every change of speed, play and pause comes through here."""
        super().publish_clock()
        if not (trainer := self._trainer) or not (preview := self._preview):
            return
        racing = self._flat_out and self.playing
        if racing:
            trainer.keep_soon()
        awaited = preview.snapshot.generation + self._waiting
        trainer.go_on(max(awaited, self._stop) if racing else awaited, flat_out=racing)
        if preview.sample != self._flat_out:
            self._show_latest()
            self._publish_progress()

    @property
    def tick_s(self) -> float:
        """Each tick takes the interpreter from the training, so a sample gets few."""
        return _SAMPLE_FRAME_S if self._flat_out else super().tick_s

    def tick(self, elapsed_s: float) -> None:
        if not (self._preview and self.playing):
            return
        if not self._flat_out:
            self.drive_for(elapsed_s * self.rate)
            return
        self._unshown_s += elapsed_s
        if self.context.broadcaster.wants_frame(self.name) or self._unshown_s >= _UNWANTED_FRAME_S:
            seconds, self._unshown_s = self._unshown_s * _WATCHING_RATE, 0.0
            self.drive_for(seconds)

    def drive_for(self, seconds: float) -> None:
        super().drive_for(seconds)
        if preview := self._preview:
            self._publish_focus()
            stale = preview.sample and preview.world.time_s > _SAMPLE_S
            if not self._waiting and (stale or preview.is_over()):
                self._call_next()

    def boxes_changed(self) -> None:
        if self._preview:
            first = self._preview.snapshot.position.tracks[0]
            self._running.request(PendingChanges({}, {first: _boxes(self.live)}))
            self.publish_run()

    def car_moved(self, car: int) -> None:
        if self._preview:
            self._preview.prolong()

    def car_selected(self) -> None:
        if self._preview:
            self._earlier = None if self.selected is None else self._preview.entrant(self.selected)
            self._focus = -1
            self._publish_focus()

    def _publish_focus(self) -> None:
        car = self.live.leader() if self.selected is None else self.selected
        if self._preview and car != self._focus:
            self._focus = car
            self.publish("focus", self._preview.focus(car, selected=self.selected is not None))

    def _publish_time_lost(self) -> None:
        at, began = self._running.latest, time.monotonic()
        genes, track = at.trials.genes, at.trials.tracks[0]
        timed = at.trials, at.champion.tobytes()
        racing = self._flat_out and self.playing and not self._stopped
        if not isinstance(genes.parameters.driver.driver, Ace):
            self.publish("time_lost", None)
        elif timed != self._timed and not (racing and began < self._next_timing):
            lap = time_lost(genes.driver(at.champion), track)
            self.publish("time_lost", lap.data(origin_of(track)))
            self._timed = timed
            self._next_timing = began + (time.monotonic() - began) / _TIMING_SHARE

    def _publish_progress(self) -> None:
        trainer, showing = self._running, self._preview.showing if self._preview else ""
        self.publish("progress", progress_of(trainer.training.history, trainer.latest, showing))


def _boxes(world: EditableRace) -> tuple[Obstacle, ...]:
    return tuple(world.boxes.values())
