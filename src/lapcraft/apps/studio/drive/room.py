"""The Drive room: a race, a recording of the player in it, and the models that this teaches."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from lapcraft.apps.studio.drive import topics as shown
from lapcraft.apps.studio.drive.kart import scale_of
from lapcraft.apps.studio.drive.keyboard import Controls
from lapcraft.apps.studio.drive.race_room import RaceRoom
from lapcraft.apps.studio.drive.recording import LEAST_S, MOST_S, PlayerRecording
from lapcraft.apps.studio.drive.rivals import from_library
from lapcraft.apps.studio.drive.setup import PLAYER, DriveSetup
from lapcraft.apps.studio.drive.shared_wheel import SharedWheel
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
        self._recording: PlayerRecording | None = None
        self._is_recording, self._install = False, needed_install()
        self._pupils: tuple[DriveSetup, Place] | None = None
        """Those of the last lesson, and where they learnt."""
        self._taught_from: PlayerRecording | None = None
        self._wheel: SharedWheel | None = None
        super().opened()
        self._publish_recording()

    def left(self) -> None:
        super().left()
        self.rescue_work(self._unsaved_recording())
        self._publish_recording()

    def cars_changed(self) -> None:
        super().cars_changed()
        if self._is_recording and self.player is None:
            self.record(on=False)

    def kart_steered(self, keys: Controls, controls: Controls, put_down: bool) -> Controls:
        if not (self._is_recording and (recording := self._recording)):
            return controls
        view, kart, wheel = self.live.car(PLAYER), self._setup.kart, self._wheel
        readings, speed_mps = view.rows("readings"), view.get("speed_mps")
        before = int(recording.seconds), wheel and wheel.taken
        if wheel:
            controls = wheel.controls(kart, readings, keys, controls)
        players = wheel is None or wheel.taken
        if put_down or not players:
            recording.cut()
        if players:
            recording.add(self.place, kart, readings, controls, speed_mps, own_speed=not wheel)
        if recording.full:
            self.record(on=False)
            self.notify(f"The recording is full, at {MOST_S // 60} minutes, and is saved.")
        elif (int(recording.seconds), wheel and wheel.taken) != before:
            self._publish_recording()
        return controls

    def unsaved(self) -> Iterator[UnsavedWork]:
        yield from self._unsaved_recording()
        yield from super().unsaved()

    def renamed(self, old: str, new: str | None) -> None:
        super().renamed(old, new)
        if (
            (recording := self._recording)
            and recording.log
            and renamed(recording.log, old, "") != recording.log
        ):
            recording.log = new and renamed(recording.log, old, new)
            if not (new or self._is_recording):
                self._recording = None
            self._publish_recording()

    @command
    def record(self, on: bool) -> None:
        """It adds to the last recording, whatever the track or the kart's speed. Stopping saves."""
        if on and not self._setup.driving:
            self._start(driving=True)
        if on and (not self._recording or self._recording.full):
            self.new_recording()
            self._recording = PlayerRecording(self.library)
        self._is_recording, self._wheel = on, None
        try:
            if self._recording and not on:
                self._recording.cut()
                if self._recording.unsaved:
                    self._recording.save()
        finally:
            self._publish_recording()

    @command
    def new_recording(self) -> None:
        """The last one's log stays in the working folder."""
        self.record(on=False)
        self._recording = None
        self._publish_recording()

    @command
    def teach(self) -> Future[None]:
        """Fit three models to the recording, and have them race each other where it was made."""
        if (recording := self._recording) is None:
            raise InputError("There is nothing to learn from yet. Press Record, and drive a lap.")
        if _TEACHING in (self.latest("busy") or ()):
            raise InputError("A lesson is under way. Wait a moment.")
        recording.check_teachable()
        self.record(on=False)
        library, place, kart = self.library, recording.place, recording.kart
        log = (
            recording.log
            if recording.log and (library.folder / recording.log).exists()
            else recording.save()
        )

        def race(lesson: shown.TeachingResult) -> None:
            pupils = tuple(
                replace(from_library(library, pupil.driver), label=pupil.model)
                for pupil in lesson.pupils
            )
            self.publish("lesson", lesson)
            power = kart.car.top_speed_mps / scale_of(kart)
            self._pupils = DriveSetup(place.track, kart, pupils, round(power, 6)), place
            self._taught_from = recording
            self.race_pupils(driving=False)
            self._publish_recording()

        fit = partial(teach, library, log, recording.mean_speed_mps, recording.seconds)
        return self.job(_TEACHING, fit, race)

    @command
    def race_pupils(self, driving: bool = True) -> None:
        """Those of the last lesson, and nobody else, where they learnt."""
        if self._pupils is None:
            raise InputError("You have no pupils yet. Record some driving, and press Teach.")
        setup, place = self._pupils
        self._start(setup, place, driving=driving, solid=self._setup.solid, dials=self._setup.dials)

    @command
    def correct(self) -> None:
        """The best pupil drives the kart, alone. Whatever the player steers joins the recording."""
        if not (self._pupils and self._can_correct):
            raise InputError("This recording has no pupil to correct. Record, and press Teach.")
        lesson, _ = self._pupils
        self._start(driving=True, rivals=(), wanted_aces=0)
        self.record(on=True)
        self._wheel = SharedWheel(lesson.rivals[0].label, lesson.rivals[0].driver, lesson.kart)
        self._publish_recording()
        self.play()

    @property
    def _can_correct(self) -> bool:
        recording = self._recording
        return recording is not None and recording is self._taught_from and not recording.full

    def _unsaved_recording(self) -> Iterator[UnsavedWork]:
        if self._recording and self._recording.unsaved:
            yield UnsavedWork("your recording", self._recording.save)

    def _publish_recording(self) -> None:
        seconds, log = (
            (int(self._recording.seconds), self._recording.log) if self._recording else (0, None)
        )
        if self._install and not self._is_recording:
            self._install = needed_install()
        wheel = self._wheel
        state = shown.RecordingState(
            on=self._is_recording,
            correcting=shown.Correcting(
                pupil=wheel.name, taken=wheel.taken, takeovers=wheel.takeovers
            )
            if wheel
            else None,
            can_correct=self._can_correct,
            seconds=seconds,
            least_s=LEAST_S,
            log=log,
            install=self._install,
        )
        self.publish("recording", state)
