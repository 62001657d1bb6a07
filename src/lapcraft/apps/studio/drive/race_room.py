"""A live room in which the player has a kart, and races any drivers."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import Field

from lapcraft.apps.studio.drive import topics as shown
from lapcraft.apps.studio.drive.kart import STEP_S, kart_for
from lapcraft.apps.studio.drive.keyboard import Keyboard
from lapcraft.apps.studio.drive.rivals import Rival, from_library, from_service
from lapcraft.apps.studio.drive.services import ServiceMonitor
from lapcraft.apps.studio.drive.setup import PLAYER, DriveSetup
from lapcraft.apps.studio.places import Place, same_road
from lapcraft.apps.studio.room import command
from lapcraft.apps.studio.world.live_room import LiveRoom, Metres, Number, Radians
from lapcraft.io.errors import InputError
from lapcraft.sim.controllers.service import ServiceController

FIRST_TRACK, FIRST_RIVALS = "sketch", ("cautious", "steady")

Control = Annotated[float, Field(ge=-1, le=1)]
Name = Annotated[str, Field(max_length=2000)]


class RaceRoom(LiveRoom):
    topics: ClassVar[Mapping[str, Any]] = {
        "race": shown.RaceSettings,
        "services": list[shown.ServiceHealth],
    }
    all_paths = False

    _setup: DriveSetup
    _services: ServiceMonitor
    _keyboard: Keyboard

    def kart_steered(self, controls: tuple[float, float], put_down: bool) -> None:
        """Hook: before each of its steps. `put_down` is true of the first from a new place."""

    def opened(self) -> None:
        self._newest_input, self._ahead_s = 0, 0.0
        library = self.library
        place = Place.named(library, FIRST_TRACK)
        rivals = tuple(from_library(library, name) for name in FIRST_RIVALS)
        self._setup = DriveSetup(place.track, kart_for(place.track), rivals)
        self._start(place=place)

    def left(self) -> None:
        super().left()
        self._keyboard.hold(0, 0)

    def closed(self) -> None:
        for rival in self._setup.rivals:
            rival.close()

    def receive(self, driver: str, place: Place | None) -> None:
        """The player races it. On another road, drivers that were made for the last one leave."""
        rival, rivals = from_library(self.library, driver), self._setup.rivals
        place = place or self.place
        if same_road(place.track, self._setup.track):
            place = place._replace(track=self._setup.track)
        else:
            rivals = tuple(each for each in rivals if each.builtin or each.mailbox)
        others = [each for each in rivals if each.label != rival.label]
        self._go_to(place, others, [rival], driving=True)

    def tick(self, elapsed_s: float) -> None:
        repaid_s = min(self._ahead_s, elapsed_s)
        self._ahead_s -= repaid_s
        super().tick(elapsed_s - repaid_s)

    def advance(self, steps: int) -> None:
        super().advance(steps)
        if self._setup.driving:
            self.last_input = self._newest_input
        if rows := self._services.report(self.live.time_s):
            self.publish("services", rows)

    @command
    def steer(
        self, steering: Control, pedal: Control, number: Annotated[int, Field(ge=0, lt=2**24)] = 0
    ) -> None:
        """Hold these for a second, or until the next call. A new press also ends a pause.

        So that it is seen at once, a change is driven ahead of the clock, which then catches up.
        """
        self._newest_input = number
        before, now = self._keyboard.hold(steering, pedal), (steering, pedal)
        if before == now or not self._setup.driving:
            return
        if not self.playing and any(new and not old for old, new in zip(before, now, strict=True)):
            self.play()
        if self.playing and self._ahead_s <= STEP_S / self.rate:
            self._ahead_s += STEP_S / self.rate
            self.drive_for(STEP_S)

    @command
    def rescue(self) -> None:
        """Put the player's car down again, facing along the road."""
        if self._setup.driving:
            self.drop_car(PLAYER, *self.live.place_of(PLAYER))

    @command
    def drop_car(self, car: Number, x: Metres, y: Metres, heading: Radians | None = None) -> None:
        """It loses that lap's time, but not its place in the race."""
        progress_m = float(self.live.field("progress_m")[self.checked(car)])
        super().drop_car(car, x, y, heading)
        self.live.keep_laps(car, progress_m)
        self.redraw()

    @command
    def restart(self) -> None:
        """Back to the grid."""
        self._start()

    @command
    def speed(self, rate: Annotated[float, Field(ge=0.01, le=1000)] | None) -> None:
        """Simulated seconds to a real one; null is flat out. A service allows no more than 1."""
        if self._setup.has_service and not (rate and rate <= 1):
            self.notify("A service answers in real time, so this race can go no faster.")
            rate = 1.0
        super().speed(rate)

    @command
    def set_track(self, track: Name, driving: bool = True) -> Future[None]:
        """Go there with the rivals, to drive or else to watch."""

        def start(place: Place) -> None:
            self._go_to(place, self._setup.rivals, driving=driving)

        return self.job("Laying the track", partial(Place.named, self.library, track), start)

    @command
    def set_race(
        self,
        driving: bool | None = None,
        solid: bool | None = None,
        power: Annotated[float, Field(ge=0.5, le=2)] | None = None,
    ) -> None:
        """Start again with any of these changed. `power` scales the kart's speed."""
        setup = self._setup
        if driving is False and not setup.rivals:
            raise InputError("There is nobody to watch. Add a rival first.")
        self._start(
            driving=setup.driving if driving is None else driving,
            solid=setup.solid if solid is None else solid,
            power=power or setup.power,
            kart=kart_for(setup.track, power) if power else setup.kart,
        )

    @command
    def set_latency(self, seconds: Annotated[float, Field(ge=0, le=0.5)]) -> None:
        """Every rival's answers come this late, at once. A service's own time is added to it."""
        setup = replace(self._setup, latency_s=seconds)
        if setup.rivals:
            entrants = setup.entrants()
            self.live.set_drivers({car: entrants[car] for car in setup.rival_cars})
        self._setup = setup
        self._services.add_latency(seconds)
        self._publish_race()

    @command
    def add_rival(self, driver: Name) -> None:
        """A driver from the library. The race starts again."""
        self._join(from_library(self.library, driver))

    @command
    def add_service(self, url: Name) -> Future[None]:
        """A web service as a driver, if it needs no key."""
        call = partial(from_service, url, self._setup.track)
        return self.job("Calling the service", call, self._join)

    @command
    def remove_rival(self, car: Number) -> None:
        cars = self._setup.rival_cars
        if cars.pop(car, None) is None:
            raise InputError("That rival has gone already.")
        self._start(rivals=tuple(cars.values()))

    def _go_to(
        self,
        place: Place,
        rivals: Sequence[Rival],
        newcomers: Sequence[Rival] = (),
        *,
        driving: bool,
    ) -> None:
        """Rivals whose cars are too wide for it are left behind. A newcomer's is an error."""
        track = place.track
        fitting = (*(rival for rival in rivals if rival.fits(track)), *newcomers)
        kart = kart_for(track, self._setup.power)
        self._start(place=place, track=track, kart=kart, rivals=fitting, driving=driving)
        if gone := [rival.label for rival in rivals if not rival.fits(track)]:
            self.notify(f"Too wide for {track.name}: {', '.join(gone)}.", "warning")

    def _join(self, rival: Rival) -> None:
        try:
            self._start(rivals=(*self._setup.rivals, rival))
        except BaseException:
            rival.close()
            raise

    def _start(
        self, setup: DriveSetup | None = None, place: Place | None = None, **changes: Any
    ) -> None:
        """With the player in it, the race waits on the grid for a press."""
        setup = replace(setup or self._setup, **changes)
        setup = setup if setup.rivals else replace(setup, driving=True)
        keyboard = Keyboard(self.kart_steered)
        services = {
            car: ServiceController(each.mailbox)
            for car, each in setup.rival_cars.items()
            if each.mailbox
        }
        world = setup.world(services | ({PLAYER: keyboard} if setup.driving else {}))
        before, self._setup = self._setup, setup
        for rival in before.rivals:
            if not any(rival is kept for kept in setup.rivals):
                rival.close()
        self._keyboard, self._services = keyboard, ServiceMonitor(services)
        self._services.add_latency(setup.latency_s)
        self.player, self.playing = PLAYER if setup.driving else None, not setup.driving
        if setup.driving or services:
            self.rate = min(self.rate, 1.0)
        self.move_to(world, place, selected=self.player)
        self.publish("services", [])
        self._publish_race()

    def _publish_race(self) -> None:
        setup = self._setup
        rivals = [
            shown.RivalCar(car=car, label=self.live.labels[car], service=bool(rival.mailbox))
            for car, rival in setup.rival_cars.items()
        ]
        race = shown.RaceSettings(
            driving=setup.driving,
            solid=setup.solid,
            power=setup.power,
            top_speed_mps=setup.kart.car.top_speed_mps,
            latency_s=setup.latency_s,
            rivals=rivals,
        )
        self.publish("race", race)
