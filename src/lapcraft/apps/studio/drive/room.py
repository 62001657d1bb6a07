"""The Drive room: a race, a recording of the player in it, and the models that this teaches."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from lapcraft.apps.studio.drive import topics as shown
from lapcraft.apps.studio.drive.kart import scale_of
from lapcraft.apps.studio.drive.lineup import PLAYER, Lineup
from lapcraft.apps.studio.drive.race_room import RaceRoom
from lapcraft.apps.studio.drive.rivals import from_library
from lapcraft.apps.studio.drive.take import LEAST_S, MOST_S, Take
from lapcraft.apps.studio.drive.teaching import needed_install, teach
from lapcraft.apps.studio.library import renamed
from lapcraft.apps.studio.places import Place
from lapcraft.apps.studio.room import UnsavedWork, command
from lapcraft.io.errors import InputError

_TEACHING = "Teaching three models to drive as you do"


class DriveRoom(RaceRoom):
    topics: ClassVar[Mapping[str, Any]] = {
        "recording": shown.RecordingState,
        "lesson": shown.TeachingResult,
    }

    def opened(self) -> None:
        self._take: Take | None = None
        self._recording, self._install = False, needed_install()
        self._pupils: tuple[Lineup, Place] | None = None
        """Those of the last lesson, and where they learnt."""
        super().opened()
        self._publish_recording()

    def left(self) -> None:
        super().left()
        self.rescue_work(self._unsaved_take())
        self._publish_recording()

    def cars_changed(self) -> None:
        super().cars_changed()
        if self._recording and self.player is None:
            self.record(on=False)

    def kart_steered(self, controls: tuple[float, float], put_down: bool) -> None:
        if not (self._recording and (take := self._take)):
            return
        if put_down:
            take.cut()
        view, seconds, kart = self.live.car(PLAYER), int(take.seconds), self._lineup.kart
        take.add(self.place, kart, view.rows("readings"), controls, view.get("speed_mps"))
        if take.full:
            self.record(on=False)
            self.notify(f"The recording is full, at {MOST_S // 60} minutes, and is saved.")
        elif int(take.seconds) != seconds:
            self._publish_recording()

    def unsaved(self) -> Iterator[UnsavedWork]:
        yield from self._unsaved_take()
        yield from super().unsaved()

    def renamed(self, old: str, new: str | None) -> None:
        super().renamed(old, new)
        if (take := self._take) and take.log and renamed(take.log, old, "") != take.log:
            take.log = new and renamed(take.log, old, new)
            if not (new or self._recording):
                self._take = None
            self._publish_recording()

    @command
    def record(self, on: bool) -> None:
        """It adds to the last recording, whatever the track or the kart's speed. Stopping saves."""
        if on and not self._lineup.driving:
            self._start(driving=True)
        if on and (not self._take or self._take.full):
            self.new_recording()
            self._take = Take(self.library)
        self._recording = on
        try:
            if self._take and not on:
                self._take.cut()
                if self._take.unsaved:
                    self._take.save()
        finally:
            self._publish_recording()

    @command
    def new_recording(self) -> None:
        """The last one's log stays in the working folder."""
        self.record(on=False)
        self._take = None
        self._publish_recording()

    @command
    def teach(self) -> Future[None]:
        """Fit three models to the recording, and have them race each other where it was made."""
        if (take := self._take) is None:
            raise InputError("There is nothing to learn from yet. Press Record, and drive a lap.")
        if _TEACHING in (self.latest("busy") or ()):
            raise InputError("A lesson is under way. Wait a moment.")
        take.check_teachable()
        self.record(on=False)
        library, place, kart = self.library, take.place, take.kart
        log = take.log if take.log and (library.folder / take.log).exists() else take.save()

        def race(lesson: shown.TeachingResult) -> None:
            pupils = tuple(
                replace(from_library(library, pupil.driver), label=pupil.model)
                for pupil in lesson.pupils
            )
            self.publish("lesson", lesson)
            power = kart.car.top_speed_mps / scale_of(kart)
            self._pupils = Lineup(place.track, kart, pupils, round(power, 6)), place
            self.race_pupils(driving=False)

        fit = partial(teach, library, log, take.mean_speed_mps, take.seconds)
        return self.job(_TEACHING, fit, race)

    @command
    def race_pupils(self, driving: bool = True) -> None:
        """Those of the last lesson, and nobody else, where they learnt."""
        if self._pupils is None:
            raise InputError("You have no pupils yet. Record some driving, and press Teach.")
        lineup, place = self._pupils
        self._start(lineup, place, driving=driving, solid=self._lineup.solid)

    def _unsaved_take(self) -> Iterator[UnsavedWork]:
        if self._take and self._take.unsaved:
            yield UnsavedWork("your recording", self._take.save)

    def _publish_recording(self) -> None:
        seconds, log = (int(self._take.seconds), self._take.log) if self._take else (0, None)
        if self._install and not self._recording:
            self._install = needed_install()
        state = shown.RecordingState(
            on=self._recording, seconds=seconds, least_s=LEAST_S, log=log, install=self._install
        )
        self.publish("recording", state)
