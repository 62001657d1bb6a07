"""Keeping each `ace` in a live room rehearsed for the track and its boxes."""

from collections.abc import Callable
from dataclasses import replace

from lapcraft.apps.studio.room import Room
from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.io.errors import InputError
from lapcraft.learn.ace.rehearsed import rehearsed
from lapcraft.model.drivers.kind import DriverKind
from lapcraft.model.tracks.track import Track


class Replanner:
    """One rehearsal runs at a time, off the room's thread, so that a drag builds no backlog.

    Meanwhile the cars drive on by the plans that they have.
    """

    def __init__(self, room: Room, changed: Callable[[], object]) -> None:
        self._room, self._changed = room, changed
        self._world: EditableRace | None = None
        self._track: Track | None = None
        """With its boxes. It is kept while they stay put, since rehearsals are cached by track."""
        self._plain: Track | None = None
        self._working = self._outdated = False

    def request(self, world: EditableRace) -> None:
        """The room's world is new, or its boxes have changed."""
        self._world, self._outdated = world, True
        if not self._working and world.aces:
            self._begin(world)

    def _begin(self, world: EditableRace) -> None:
        track, aces = self._with_boxes(world), dict(world.aces)

        def rehearse() -> dict[int, DriverKind] | Exception:
            try:
                return {car: rehearsed(driver, track).driver for car, driver in aces.items()}
            except Exception as error:  # It is reported only if the boxes are still there.
                return error

        def finish(result: dict[int, DriverKind] | Exception) -> None:
            self._working = False
            if self._outdated and self._world:
                self.request(self._world)
            elif isinstance(result, InputError):
                self._room.notify(f"The line stays as it was. {result}", "warning")
            elif isinstance(result, Exception):
                raise result
            else:
                world.set_plans(track, result)
                self._changed()

        self._room.job("Rehearsing the track", rehearse, finish)
        self._working, self._outdated = True, False

    def _with_boxes(self, world: EditableRace) -> Track:
        boxes = tuple(world.boxes.values())
        if boxes == world.track.obstacles:
            return world.track
        if not self._track or self._plain is not world.track or self._track.obstacles != boxes:
            self._plain, self._track = world.track, replace(world.track, obstacles=boxes)
        return self._track
