"""A live room whose drivers can be changed as they drive."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from pydantic import Field

from lapcraft.apps.studio.context import RoomContext
from lapcraft.apps.studio.meddle.panel import Panel, panel_of
from lapcraft.apps.studio.meddle.tuning import Tuning
from lapcraft.apps.studio.places import Place, save_at
from lapcraft.apps.studio.room import UnsavedWork, command
from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.apps.studio.world.live_room import LiveRoom, Metres, Number
from lapcraft.io.errors import InputError
from lapcraft.learn.racing.entrants import endless_entrant
from lapcraft.model.drivers.driver import Driver

Name = Annotated[str, Field(max_length=1000)]
Value = Annotated[float, Field(ge=-1e6, le=1e6)]


class LoadedCars(NamedTuple):
    """What a room prepares off its own thread, and then shows."""

    world: EditableRace
    tunings: list[Tuning]
    """For each of its cars."""
    place: Place | None = None
    """None for the present one."""


class TuningRoom(LiveRoom):
    """A change is made to the selected car or, if there is none, to every car."""

    topics: ClassVar[Mapping[str, Any]] = {"driver": Panel}

    def __init__(self, context: RoomContext, name: str) -> None:
        super().__init__(context, name)
        self.tunings: list[Tuning] = []
        self._changed: set[int] = set()
        self._applied: Future[None] = Future()
        self._builds = 0
        self._saved: list[tuple[Driver, Place, str]] = []

    def unsaved(self) -> Iterator[UnsavedWork]:
        yield from self.unsaved_drivers(self.tunings)
        yield from super().unsaved()

    def unsaved_drivers(self, tunings: Iterable[Tuning]) -> Iterator[UnsavedWork]:
        for tuning in tunings:
            if tuning.driver not in (tuning.original, *(saved for saved, _, _ in self._saved)):
                save = partial(
                    self._save, tuning.driver, self._place_of(tuning), _suggested_name(tuning)
                )
                yield UnsavedWork(f"your changes to {tuning.name}", save)

    def build(self, work: Callable[[], LoadedCars], then: Callable[[], object]) -> Future[None]:
        """Make a new world off the room's thread. Of several at once, the last asked for wins."""
        self._builds = number = self._builds + 1

        def finish(loaded: LoadedCars) -> None:
            if number == self._builds or self.world is None:
                heirs = [each.inherited for each in loaded.tunings]
                gone = (
                    t for t in self.tunings if t not in loaded.tunings and t.driver not in heirs
                )
                self.rescue_work(self.unsaved_drivers(gone))
                self.tunings = loaded.tunings
                self._changed.clear()
                self.move_to(loaded.world, loaded.place)
                then()
                self.publish_driver()

        return self.job("Getting the cars ready", work, finish)

    def car_selected(self) -> None:
        self.publish_driver()

    def publish_driver(self) -> None:
        cars = self._chosen()
        changed = any(self.tunings[car].driver != self.tunings[car].original for car in cars)
        whose = cars[0] if len(cars) == 1 else None
        self.publish("driver", panel_of(self.tunings[cars[0]], whose, changed, self.live.origin))

    def change(self, edit: Callable[[Tuning], object]) -> Future[None]:
        """The changes that are waiting reach the cars together, so a drag builds no backlog."""
        for car in self._chosen():
            edit(self.tunings[car])
            if not self._changed:
                self._applied = Future()
                self.soon(partial(self._settle, self._applied, self._apply))
            self._changed.add(car)
        return self._applied

    @command
    def tune(self, key: Annotated[str, Field(max_length=100)], value: Value) -> Future[None]:
        """Move one of the driver's `sliders`."""
        return self.change(lambda tuning: tuning.set_knob(key, value))

    @command
    def aim_ray(
        self, sensor: Number, angle_deg: Value | None = None, range_m: Value | None = None
    ) -> Future[None]:
        """From straight ahead; left is positive. A range is kept within the driver's limits."""
        return self.change(lambda tuning: tuning.aim_ray(sensor, angle_deg, range_m))

    @command
    def set_weight(self, index: Number, value: Value) -> Future[None]:
        return self.change(lambda tuning: tuning.set_weight(index, value))

    @command
    def wire(
        self,
        control: Literal["steering", "pedal"],
        total: Literal["left", "right", "ahead", "behind"],
        value: Value,
    ) -> Future[None]:
        return self.change(lambda tuning: tuning.wire(control, total, value))

    @command
    def cross_wires(self) -> Future[None]:
        return self.change(Tuning.cross_wires)

    @command
    def move_node(self, node: Number, x: Metres, y: Metres) -> Future[None]:
        self._only_chosen("move its path")
        to = np.clip([x, y], -self.live.reach_m, self.live.reach_m) + self.live.origin
        return self.change(lambda tuning: tuning.move_node(node, to))

    @command
    def revert(self) -> Future[None]:
        """Undo every change to the driver."""
        return self.change(lambda tuning: tuning.set_driver(tuning.original))

    @command
    def start_again(self) -> None:
        """Put the car back at its start."""
        for car in self._chosen():
            self.live.start_again(car)
        self.redraw()

    @command
    def save(self, name: Name = "") -> str:
        """Keep the driver as it is now, with its place. Returns its name in the library."""
        tuning, folder = self._only_chosen("save it"), self.library.folder
        now = tuning.driver, self._place_of(tuning)
        for driver, place, saved in self._saved:
            if (driver, place) == now and not name and (folder / saved).exists():
                return saved
        return self._save(*now, name or _suggested_name(tuning))

    def _place_of(self, tuning: Tuning) -> Place:
        return self.place._replace(track=tuning.track)

    def _save(self, driver: Driver, place: Place, wanted_name: str) -> str:
        name = save_at(self.library, driver, place, wanted_name)
        self._saved.append((driver, place, name))
        if place.boxes == self.place.boxes:
            self.kept_boxes = place.boxes
        return name

    def _chosen(self) -> list[int]:
        return list(range(self.live.size)) if self.selected is None else [self.selected]

    def _only_chosen(self, purpose: str) -> Tuning:
        if len(cars := self._chosen()) > 1:
            raise InputError(f"Choose a car first, to {purpose}.")
        return self.tunings[cars[0]]

    def _apply(self) -> None:
        cars, self._changed = sorted(self._changed), set()
        if cars:
            self.live.set_drivers({car: endless_entrant(self.tunings[car].driver) for car in cars})
            self.cars_changed()
            self.publish_driver()


def _suggested_name(tuning: Tuning) -> str:
    return tuning.name if "meddled" in tuning.name else f"{tuning.name} meddled"
