"""A room with a world and a clock, and the commands that all live views share."""

import contextlib
import itertools
import math
import time
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from lapcraft.apps.studio.context import RoomContext
from lapcraft.apps.studio.library import renamed
from lapcraft.apps.studio.places import Place
from lapcraft.apps.studio.room import Room, UnsavedWork, command
from lapcraft.apps.studio.world import topics as shown
from lapcraft.apps.studio.world.editable_race import LIFTED, EditableRace
from lapcraft.apps.studio.world.frame import frame_of
from lapcraft.apps.studio.world.replanning import Replanner
from lapcraft.io.errors import InputError
from lapcraft.model.tracks.obstacles import Obstacle

MOST_BOXES = 500
"""That can be added to a track's own."""

Metres = Annotated[float, Field(ge=-1e6, le=1e6)]
Radians = Annotated[float, Field(ge=-100, le=100)]
Number = Annotated[int, Field(ge=0, le=10**9)]

_BUSY_S = 0.01
"""A tick drives for no longer than about this, so that commands never wait."""
_STEPS_AT_ONCE = 10
_ONE_STEP_S = 0.1
_BOX_SHARE_OF_ROAD = 0.25


class LiveRoom(Room):
    topics: ClassVar[Mapping[str, Any]] = {
        "scene": shown.TrackScene,
        "cars": shown.Cars,
        "boxes": list[shown.BoxState],
        "clock": shown.Clock,
        "laps": list[shown.CarLaps],
        "place": shown.TrackName,
    }
    all_rays: ClassVar[bool] = False
    """Whether frames carry every car's rays, and not only those of the car in focus."""
    all_paths: ClassVar[bool] = True
    """Whether every path that is followed is shown, and not only the line of an `ace`."""
    rehearses: ClassVar[bool] = True
    """Whether an `ace` rehearses each new world, and again when its boxes change."""

    def __init__(self, context: RoomContext, name: str) -> None:
        super().__init__(context, name)
        self.world: EditableRace | None = None
        self.playing, self.rate = True, 1.0
        """The rate is infinite when flat out."""
        self.selected: int | None = None
        self.player: int | None = None
        """The car that the page steers. Set it before `set_world`."""
        self.last_input = 0
        """The number of the page's last input that has been applied. Frames carry it."""
        self._edition, self._owed_s, self._laps, self._over = 0, 0.0, 0, False
        self._box_numbers = itertools.count(10**6)
        self._track_name: str | None = None
        self._replanner = Replanner(self, self.cars_changed)
        self.kept_boxes: tuple[Obstacle, ...] = ()
        """As they came here, or were last saved."""

    def boxes_changed(self) -> None:
        """Hook: the user has added, moved or deleted one of `world.boxes`."""

    def car_moved(self, car: int) -> None:
        """Hook: the user has dropped a car."""

    def car_selected(self) -> None:
        """Hook: `selected` has changed."""

    def world_ended(self) -> None:
        """Hook: every run is over. It may set another world."""

    def advance(self, steps: int) -> None:
        """Hook: drive on. Override it to act before or after steps."""
        self.live.advance(steps)

    @property
    def live(self) -> EditableRace:
        """The world, for a command that needs one."""
        if self.world is None:
            raise InputError("No cars are driving yet. Wait a moment, and try again.")
        return self.world

    @property
    def place(self) -> Place:
        """The track, and the boxes as they are now."""
        return Place(self._track_name, self.live.track, tuple(self.live.boxes.values()))

    def unsaved(self) -> Iterator[UnsavedWork]:
        if self.world and (place := self.place).boxes not in (
            self.kept_boxes,
            place.track.obstacles,
        ):
            track, library = place.with_boxes(), self.library
            wish = f"{track.name} with boxes"
            yield UnsavedWork(
                f"your boxes on {track.name}", lambda: library.save_track(track, wish)
            )

    def renamed(self, old: str, new: str | None) -> None:
        if self._track_name and renamed(self._track_name, old, "") != self._track_name:
            self._name_track(new and renamed(self._track_name, old, new))

    def move_to(
        self, world: EditableRace, place: Place | None, *, selected: int | None = None
    ) -> None:
        """Set a world at another place; or with none, among the boxes of the world before."""
        before = self.world
        if before and (not place or place[1:] == self.place[1:]):
            boxes = before.boxes
        else:
            self.rescue_work(LiveRoom.unsaved(self))
            self.kept_boxes = place.boxes if place else world.track.obstacles
            boxes = dict(enumerate(self.kept_boxes))
        if boxes != world.boxes:
            world.start_among(boxes)
        self.set_world(world, selected=selected)
        self._name_track(place.name if place else self._track_name)

    def _name_track(self, name: str | None) -> None:
        self._track_name = name
        self.publish("place", shown.TrackName(track=name, label=self.live.track.name))

    def set_world(self, world: EditableRace, *, selected: int | None = None) -> None:
        before, scene = self.world, self.latest("scene")
        same_track = before is not None and before.track is world.track
        self.world, self.selected, self._over, self._owed_s = world, selected, False, 0.0
        self._edition = (self._edition + 1) % 2**24
        self.publish("scene", shown.scene_of(world, scene.track if same_track else None))
        self.publish("boxes", shown.boxes_of(world))
        self.publish_clock()
        self.cars_changed()
        self._replan()

    def cars_changed(self) -> None:
        """Call this after changing the world's drivers or labels."""
        cars = shown.cars_of(self.live, self._edition, self.player, all_paths=self.all_paths)
        self.publish("cars", cars)
        self._laps = -1
        self.redraw()

    def redraw(self) -> None:
        world = self.live
        if world.laps_done != self._laps:
            self._laps = world.laps_done
            self.publish("laps", shown.laps_of(world))
        self.show(
            frame_of(world, self._edition, self.selected, self.last_input, all_rays=self.all_rays)
        )

    def publish_clock(self) -> None:
        rate = self.rate if math.isfinite(self.rate) else None
        self.publish("clock", shown.Clock(playing=self.playing, rate=rate, selected=self.selected))

    def tick(self, elapsed_s: float) -> None:
        if self.world and self.playing:
            self.drive_for(elapsed_s * self.rate if math.isfinite(self.rate) else math.inf)

    def drive_for(self, seconds: float) -> None:
        """Simulated ones. What this machine cannot do in time is left out."""
        world, deadline = self.live, time.perf_counter() + _BUSY_S
        self._owed_s += min(seconds, 1e4)
        steps = left = int(self._owed_s / world.step_s + 1e-6)
        self._owed_s -= steps * world.step_s
        while left > 0 and not world.ended and (left == steps or time.perf_counter() < deadline):
            self.advance(min(left, _STEPS_AT_ONCE))
            left -= _STEPS_AT_ONCE
        if left < steps:
            self.redraw()
        if world is self.world and world.ended != self._over:
            self._over = world.ended
            if self._over:
                self.world_ended()

    def left(self) -> None:
        """A car that was in the hand of a page that has gone is put down."""
        if world := self.world:
            for car in np.flatnonzero(world.field("ended") == LIFTED).tolist():
                with contextlib.suppress(InputError):
                    self.drop_car(car, *world.place_of(car))

    @command
    def play(self) -> None:
        self.playing = True
        self.publish_clock()

    @command
    def pause(self) -> None:
        self.playing = False
        self.publish_clock()

    @command
    def step(self) -> None:
        """Pause, and go on by a tenth of a second."""
        self.pause()
        self._owed_s = 0.0
        self.drive_for(max(_ONE_STEP_S, self.live.step_s))

    @command
    def speed(self, rate: Annotated[float, Field(ge=0.01, le=1000)] | None) -> None:
        """Simulated seconds to a real one; null is flat out."""
        self.rate = rate or math.inf
        self.publish_clock()

    @command
    def select(self, car: Number | None = None) -> None:
        """With no car, the leader is in focus."""
        self.selected = None if car is None else self.checked(car)
        self.publish_clock()
        self.car_selected()
        self.redraw()

    @command
    def add_box(
        self,
        x: Metres,
        y: Metres,
        size: Annotated[float, Field(ge=0.01, le=1000)] | None = None,
        shape: Literal["box", "circle"] = "box",
    ) -> int:
        """Returns its id. With no size it suits the road."""
        world = self.live
        if len(world.boxes) >= len(world.track.obstacles) + MOST_BOXES:
            raise InputError(f"There are {MOST_BOXES} boxes already. Delete some.")
        x_m, y_m = world.origin + np.array([x, y])
        size_m = size or _BOX_SHARE_OF_ROAD * world.track.width_min_m
        number = next(self._box_numbers)
        box = Obstacle(shape=shape, x_m=x_m, y_m=y_m, length_m=size_m)
        self._set_boxes(world.boxes | {number: box})
        return number

    @command
    def move_box(self, id: Number, x: Metres, y: Metres, heading: Radians | None = None) -> None:
        """To a new `at`. One that has just been deleted is left alone."""
        world = self.live
        if id in world.boxes:
            changes = dict(zip(("x_m", "y_m"), np.add(world.origin, (x, y)).tolist(), strict=True))
            changes |= {} if heading is None else {"heading_deg": math.degrees(heading)}
            self._set_boxes(world.boxes | {id: world.boxes[id].model_copy(update=changes)})

    @command
    def delete_box(self, id: Number) -> None:
        self._set_boxes({number: box for number, box in self.live.boxes.items() if number != id})

    @command
    def reset_boxes(self) -> None:
        """Back to the track's own."""
        self._set_boxes(dict(enumerate(self.live.track.obstacles)))

    @command
    def lift_car(self, car: Number, x: Metres, y: Metres, heading: Radians | None = None) -> None:
        """Pick a car up, or carry it on."""
        self.live.lift(self.checked(car), x, y, heading)
        self.redraw()

    @command
    def drop_car(self, car: Number, x: Metres, y: Metres, heading: Radians | None = None) -> None:
        """There, or on the nearest clear road. With no heading it faces along the road."""
        self.live.drop(self.checked(car), x, y, heading)
        self.car_moved(car)
        self.redraw()

    def checked(self, car: int) -> int:
        if car >= self.live.size:
            raise InputError("That car has gone. Choose another.")
        return car

    def _set_boxes(self, boxes: Mapping[int, Obstacle]) -> None:
        self.live.set_boxes(boxes)
        self.publish("boxes", shown.boxes_of(self.live))
        self.boxes_changed()
        self.redraw()
        self._replan()

    def _replan(self) -> None:
        if self.rehearses:
            self._replanner.request(self.live)
