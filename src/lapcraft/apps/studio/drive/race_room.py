"""A live room in which the player has a kart, and races a field of aces or any drivers."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, ClassVar

from pydantic import Field

from lapcraft.apps.studio.drive import topics as shown
from lapcraft.apps.studio.drive.aces import ace_in
from lapcraft.apps.studio.drive.kart import STEP_S, kart_for
from lapcraft.apps.studio.drive.keyboard import Controls, Keyboard
from lapcraft.apps.studio.drive.rivals import Rival, from_library, from_service
from lapcraft.apps.studio.drive.services import ServiceMonitor
from lapcraft.apps.studio.drive.setup import PLAYER, DriveSetup
from lapcraft.apps.studio.places import Place, same_road
from lapcraft.apps.studio.room import command
from lapcraft.apps.studio.world.live_room import LiveRoom, Metres, Number, Radians
from lapcraft.io.errors import InputError
from lapcraft.model.drivers.dials import DIFFICULTIES, with_difficulty
from lapcraft.model.drivers.driver import LEAST_PACE
from lapcraft.sim.controllers.service import ServiceController
from lapcraft.sim.full_field import DIAL_KNOBS, MOST_RIVALS

FIRST_TRACK = "sketch"

Control = Annotated[float, Field(ge=-1, le=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(max_length=2000)]


class RaceRoom(LiveRoom):
    topics: ClassVar[Mapping[str, Any]] = {
        "race": shown.RaceSettings,
        "dials": shown.AceDials,
        "services": list[shown.ServiceHealth],
    }
    all_paths = False

    _setup: DriveSetup
    _services: ServiceMonitor
    _keyboard: Keyboard

    def kart_steered(self, keys: Controls, controls: Controls, put_down: bool) -> Controls:
        """Hook: chooses each step's controls. `put_down` is true of the first from a new place."""
        return controls

    def opened(self) -> None:
        self._newest_input, self._ahead_s = 0, 0.0
        place = Place.named(self.library, FIRST_TRACK)
        self._setup = DriveSetup(place.track, kart_for(place.track), (), wanted_aces=MOST_RIVALS)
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
        aces: Annotated[int, Field(ge=0, le=MOST_RIVALS)] | None = None,
    ) -> None:
        """Start again with any of these changed. `power` scales the kart's speed."""
        setup = self._setup
        if driving is False and not (setup.rivals or aces or setup.aces):
            raise InputError("There is nobody to watch. Add a rival first.")
        self._start(
            driving=setup.driving if driving is None else driving,
            solid=setup.solid if solid is None else solid,
            power=power or setup.power,
            kart=kart_for(setup.track, power) if power else setup.kart,
            wanted_aces=setup.wanted_aces if aces is None else aces,
        )

    @command
    def set_difficulty(self, name: Name) -> None:
        """Set all the dials."""
        self.set_dials(**with_difficulty({"difficulty": name}))

    @command
    def set_dials(
        self,
        pace: Annotated[float, Field(ge=LEAST_PACE, le=1)] | None = None,
        aggression: Share | None = None,
        mistakes: Share | None = None,
        catch_up: Share | None = None,
    ) -> None:
        """Those of the aces that fill the grid. The race goes on."""
        given = {"pace": pace, "aggression": aggression, "mistakes": mistakes, "catch_up": catch_up}
        turned = {key: value for key, value in given.items() if value is not None}
        setup = replace(self._setup, dials={**self._setup.dials, **turned})
        self._retune(setup, setup.ace_cars)

    @command
    def set_latency(self, seconds: Annotated[float, Field(ge=0, le=0.5)]) -> None:
        """Every rival's answers come this late, at once. A service's own time is added to it."""
        setup = replace(self._setup, latency_s=seconds)
        self._retune(setup, [*setup.ace_cars, *setup.rival_cars])
        self._services.add_latency(seconds)

    @command
    def add_rival(self, driver: Name) -> None:
        """A driver from the library. The race starts again, and a full grid loses an ace."""
        self._join(from_library(self.library, driver))

    @command
    def add_service(self, url: Name) -> Future[None]:
        """A web service as a driver, if it needs no key."""
        call = partial(from_service, url, self._setup.track)
        return self.job("Calling the service", call, self._join)

    @command
    def remove_rival(self, car: Number) -> None:
        setup, cars = self._setup, self._setup.rival_cars
        if car in setup.ace_cars:
            self._start(wanted_aces=setup.aces - 1)
        elif cars.pop(car, None):
            self._start(rivals=tuple(cars.values()))
        else:
            raise InputError("That rival has gone already.")

    def _retune(self, setup: DriveSetup, cars: Sequence[int]) -> None:
        """Go on with a set-up in which only these cars' drivers differ."""
        if cars:
            entrants = setup.entrants()
            self.live.set_drivers({car: entrants[car] for car in cars})
        self._setup = setup
        self._publish_race()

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
        setup, keyboard = replace(setup, room=self._room_on(setup)), Keyboard(self.kart_steered)
        while True:
            setup = setup if setup.rivals or setup.aces else replace(setup, driving=True)
            services = {
                car: ServiceController(each.mailbox)
                for car, each in setup.rival_cars.items()
                if each.mailbox
            }
            try:
                world = setup.world(services | ({PLAYER: keyboard} if setup.driving else {}))
                break
            except InputError:  # The grid may be too short.
                if not setup.aces:
                    raise
                setup = replace(setup, room=setup.aces - 1)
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

    def _room_on(self, setup: DriveSetup) -> int:
        """There is none for aces on a track that they cannot plan, but others may still drive."""
        if setup.wanted_aces:
            ace = ace_in(setup.kart)
            try:
                ace.driver.prepared_for([setup.track], ace.car)
            except InputError as error:
                self.notify(f"The aces cannot race here. {error}", "warning")
                return 0
        return MOST_RIVALS

    def _publish_race(self) -> None:
        setup = self._setup
        services = [car for car, rival in setup.rival_cars.items() if rival.mailbox]
        rivals = [
            shown.RivalCar(car=car, label=self.live.labels[car], service=car in services)
            for car in (*setup.ace_cars, *setup.rival_cars)
        ]
        race = shown.RaceSettings(
            driving=setup.driving,
            solid=setup.solid,
            power=setup.power,
            top_speed_mps=setup.kart.car.top_speed_mps,
            latency_s=setup.latency_s,
            aces=setup.aces,
            most_aces=MOST_RIVALS,
            rivals=rivals,
        )
        self.publish("race", race)
        dials = shown.AceDials(
            dials=[
                shown.Dial(value=setup.dials[each.key], **each._asdict()) for each in DIAL_KNOBS
            ],
            difficulties=list(DIFFICULTIES),
            difficulty=next((name for name, at in DIFFICULTIES.items() if at == setup.dials), None),
        )
        self.publish("dials", dials)
