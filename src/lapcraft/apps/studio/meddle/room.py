"""One driver on one track, to be changed and obstructed as it drives."""

import contextlib
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import PurePosixPath
from typing import Any, ClassVar

from lapcraft.apps.studio.context import Destination
from lapcraft.apps.studio.library import renamed
from lapcraft.apps.studio.meddle.race_command import race_command
from lapcraft.apps.studio.meddle.tuning import Tuning
from lapcraft.apps.studio.meddle.tuning_room import LoadedCars, Name, TuningRoom
from lapcraft.apps.studio.meddle.wall_boxes import with_movable_boxes
from lapcraft.apps.studio.places import Place, check_fits, home_flags, home_of
from lapcraft.apps.studio.room import command
from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.apps.studio.world.topics import Shown
from lapcraft.io.errors import InputError
from lapcraft.learn.racing.entrants import endless_entrant
from lapcraft.model.drivers.builtin import builtin_name, sized_for

FIRST_DRIVER, FIRST_TRACK = "vehicle", "boxes"


class Choice(Shown):
    driver: str
    """Its name in the library."""


class MeddleRoom(TuningRoom):
    topics: ClassVar[Mapping[str, Any]] = {"choice": Choice, "command": str | None}

    _driver = FIRST_DRIVER
    _home: Place | None = None
    """The place that came with the driver."""

    def opened(self) -> None:
        self.use()

    def receive(self, driver: str, place: Place | None) -> Future[None]:
        return self._use(driver, lambda: place, at_home=True)

    def renamed(self, old: str, new: str | None) -> None:
        super().renamed(old, new)
        if self.tunings and new:
            self._driver = renamed(self._driver, old, new)
            self.publish_driver()

    def publish_driver(self) -> None:
        super().publish_driver()
        self.publish("choice", Choice(driver=self._driver))
        self.publish("command", race_command(self._driver, self._track_flags(), self.tunings[0]))

    def boxes_changed(self) -> None:
        self.publish_driver()

    @command
    def use(self, driver: Name | None = None, track: Name | None = None) -> Future[None]:
        """A driver with no track goes to its own. Otherwise what is not named stays as it is."""
        library = self.library

        def find() -> Place | None:
            if track:
                return Place.named(library, track)
            return library.reading(driver, lambda: home_of(library, driver)) if driver else None

        return self._use(driver, find, at_home=not track)

    @command
    def send(self, to: Destination) -> Future[None]:
        """Take the driver to another view, with this track and these boxes."""
        tuning, name = self._only_chosen("race it"), self._driver
        listed = builtin_name(name) or (self.library.folder / name).exists()
        unchanged = listed and tuning.driver == tuning.original
        return self.context.hand_over(to, name if unchanged else self.save(), self.place)

    def _use(
        self, driver: str | None, find: Callable[[], Place | None], *, at_home: bool
    ) -> Future[None]:
        library, name = self.library, driver or self._driver
        before = self.tunings[0] if self.tunings and not driver else None

        def prepare() -> LoadedCars:
            found = find() or (None if self.world else Place.named(library, FIRST_TRACK))
            place = found and _with_boxes_movable(found)
            track = place.track if place else self.live.track
            if builtin_name(name):
                original = sized_for(library.driver(name), track)
            else:
                original = before.original if before else library.driver(name)
            label = PurePosixPath(name).name.removesuffix(".json")
            check_fits(label, original, track)
            tuning = Tuning(label, original, track)
            if before:
                tuning.take_changes_of(before)
            world = EditableRace.of_drivers(
                [endless_entrant(tuning.driver)], track, labels=[label], restart=True
            )
            return LoadedCars(world, [tuning], place)

        def chosen() -> None:
            self._driver, self._home = name, self.place if at_home else None

        return self.build(prepare, chosen)

    def _track_flags(self) -> list[str] | None:
        """What takes `lapcraft race` to this track and these boxes, if anything does."""
        place = self.place
        if place.name and place.boxes == place.track.obstacles:
            return ["--track", place.name]
        with contextlib.suppress(InputError):  # The driver's file may have gone.
            if place == self._home:
                return home_flags(self.library, self._driver)
        return None


def _with_boxes_movable(place: Place) -> Place:
    freed = with_movable_boxes(place.track)
    return Place(place.name, freed, (*place.boxes, *freed.obstacles[len(place.track.obstacles) :]))
