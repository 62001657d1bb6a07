"""The town, with solid vehicles of three characters on all its paths."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import Annotated, Any, ClassVar

from pydantic import Field

from lapcraft.apps.studio.meddle.tuning import Tuning
from lapcraft.apps.studio.meddle.tuning_room import LoadedCars, TuningRoom
from lapcraft.apps.studio.room import command
from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.apps.studio.world.live_room import Number
from lapcraft.apps.studio.world.topics import Shown
from lapcraft.io.errors import InputError, suggest
from lapcraft.learn.racing.entrants import endless_entrant
from lapcraft.learn.recipes.tracks import shared_track
from lapcraft.model.tracks.placing import on_each_path
from lapcraft.model.tracks.track import Track
from lapcraft.studies.traffic.experiments import CHARACTERS, TOWN, VEHICLES, characters
from lapcraft.studies.traffic.streets import scattered

MOST_VEHICLES = 32


class TownSettings(Shown):
    vehicles: int
    most_vehicles: int
    seed: int
    characters: list[str]
    """Those on offer."""


class TrafficRoom(TuningRoom):
    topics: ClassVar[Mapping[str, Any]] = {"town": TownSettings}
    all_rays = True
    _paths: tuple[Track, ...]

    def opened(self) -> None:
        self._paths = on_each_path(shared_track(TOWN))
        self.populate()

    @command
    def populate(
        self,
        vehicles: Annotated[int, Field(ge=1, le=MOST_VEHICLES)] = VEHICLES,
        seed: Number = 1,
    ) -> Future[None]:
        """Put vehicles at rest in places that the seed picks. Their drivers and boxes stay."""
        paths, boxes = self._paths, tuple(self.world.boxes.values()) if self.world else None
        staying = self.tunings[:vehicles]
        town = TownSettings(
            vehicles=vehicles, most_vehicles=MOST_VEHICLES, seed=seed, characters=list(CHARACTERS)
        )

        def prepare() -> LoadedCars:
            named = list(zip(CHARACTERS, characters(), strict=True))
            new = range(len(staying), vehicles)
            tunings = staying + [Tuning(*named[n % len(named)], paths[n % len(paths)]) for n in new]
            around = [each if boxes is None else replace(each, obstacles=boxes) for each in paths]
            (places,) = scattered(around, tunings[0].driver.car, vehicles, [seed])
            world = EditableRace.of_drivers(
                [endless_entrant(tuning.driver) for tuning in tunings],
                paths[0],
                labels=[_label(car, tuning) for car, tuning in enumerate(tunings)],
                solid=True,
                starts=places[:, :3],
                tracks=[tuning.track for tuning in tunings],
            )
            return LoadedCars(world, tunings)

        return self.build(prepare, lambda: self.publish("town", town))

    @command
    def character(self, name: Annotated[str, Field(max_length=100)]) -> Future[None]:
        """Give the selected vehicle, or all, one of the town's `characters`."""
        if name not in CHARACTERS:
            raise InputError(f'No character is called "{name}". {suggest(name, CHARACTERS)}')

        def recast(tuning: Tuning) -> None:
            car = self.tunings.index(tuning)
            self.rescue_work(self.unsaved_drivers([tuning]))
            tuning.name, tuning.original = name, characters()[CHARACTERS.index(name)]
            tuning.set_driver(tuning.original)
            self.live.labels[car] = _label(car, tuning)

        return self.change(recast)


def _label(car: int, tuning: Tuning) -> str:
    return f"{tuning.name.capitalize()} {car + 1}"
