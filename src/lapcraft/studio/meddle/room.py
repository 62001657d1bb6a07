"""One driver on one track, to be changed and obstructed as it drives."""

from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import PurePosixPath
from typing import Any, ClassVar

from lapcraft.drivers.builtin import builtin_name, sized_for
from lapcraft.runs.racing.entrants import endless_entrant
from lapcraft.studio.meddle.loose import with_loose_boxes
from lapcraft.studio.meddle.race_command import race_command
from lapcraft.studio.meddle.tuning import Tuning
from lapcraft.studio.meddle.tuning_room import Cast, Name, TuningRoom
from lapcraft.studio.room import command
from lapcraft.studio.world.topics import Shown
from lapcraft.studio.world.world import World


class Choice(Shown):
    """Names in the library."""

    driver: str
    track: str


_FIRST = Choice(driver="vehicle", track="boxes")


class MeddleRoom(TuningRoom):
    topics: ClassVar[Mapping[str, Any]] = {"choice": Choice, "command": str | None}

    def opened(self) -> None:
        self.use()

    def publish_driver(self) -> None:
        super().publish_driver()
        choice = self.latest("choice")
        self.publish("command", race_command(choice.driver, choice.track, self.tunings[0]))

    @command
    def use(self, driver: Name | None = None, track: Name | None = None) -> Future[None]:
        """What is not named stays: a driver with its changes, and a track with its boxes."""
        library, now = self.studio.library, self.latest("choice") or _FIRST
        choice = Choice(driver=driver or now.driver, track=track or now.track)
        before = self.tunings[0] if self.tunings else None

        def prepare() -> Cast:
            if before and not track:
                ground = before.track
            else:
                ground = with_loose_boxes(library.track(choice.track))
            original = library.driver(choice.driver)
            if builtin_name(choice.driver):
                original = sized_for(original, ground)
            name = PurePosixPath(choice.driver).name.removesuffix(".json")
            tuning = Tuning(name, original, ground)
            if before and not driver and before.original == original:
                tuning.become(before.without_new_path())
            entrant = endless_entrant(tuning.driver)
            return World.of_drivers(ground, [entrant], [name], restart=True), [tuning]

        return self.build(prepare, lambda: self.publish("choice", choice))
