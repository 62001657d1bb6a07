"""Who races, and on what. A set-up never changes, so one that cannot start leaves the last be."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from lapcraft.apps.studio.drive.aces import ace_in, with_dials
from lapcraft.apps.studio.drive.kart import STEP_S
from lapcraft.apps.studio.drive.rivals import Rival
from lapcraft.apps.studio.places import check_fits
from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.io.errors import InputError
from lapcraft.model.drivers.dials import DIFFICULTIES
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import RACE_SEED
from lapcraft.model.tracks.track import Track
from lapcraft.sim.batches import line_up, with_step
from lapcraft.sim.controllers.controller import Controller
from lapcraft.sim.full_field import MOST_RIVALS, USUAL_DIFFICULTY, ahead_of_visitor

PLAYER = 0


@dataclass(frozen=True)
class DriveSetup:
    """Its cars are the player's, then the aces', and then those of the chosen `rivals`."""

    track: Track
    kart: Driver
    rivals: tuple[Rival, ...]
    power: float = 1.0
    driving: bool = True
    solid: bool = True
    latency_s: float = 0.0
    wanted_aces: int = 0
    dials: Mapping[str, float] = field(default_factory=DIFFICULTIES[USUAL_DIFFICULTY].copy)
    room: int = MOST_RIVALS
    """The most aces that the track and its grid can take."""

    @property
    def aces(self) -> int:
        """They give up their places to the rivals."""
        return max(0, min(self.wanted_aces, self.room, MOST_RIVALS - len(self.rivals)))

    @property
    def ace_cars(self) -> range:
        return range(self.driving, self.driving + self.aces)

    @property
    def rival_cars(self) -> dict[int, Rival]:
        return dict(enumerate(self.rivals, self.ace_cars.stop))

    @property
    def has_service(self) -> bool:
        return any(rival.mailbox for rival in self.rivals)

    def entrants(self) -> list[Driver]:
        """For each car. Their physics step divides the kart's, so that a log's rows are even."""
        drivers = [self.kart] * self.driving + [self._ace(number) for number in range(self.aces)]
        drivers += [self._entered(rival) for rival in self.rivals]
        finest_s = min(driver.car.step_s for driver in drivers)
        step_s = STEP_S / math.ceil(STEP_S / finest_s - 1e-6)
        return [with_step(driver, step_s) for driver in drivers]

    def world(self, controllers: Mapping[int, Controller]) -> EditableRace:
        if len(self.rivals) > MOST_RIVALS:
            raise InputError(f"There is room for {MOST_RIVALS} rivals. Remove one first.")
        labels = ["You"] * self.driving + [f"ace {number + 1}" for number in range(self.aces)]
        labels += [rival.label for rival in self.rivals]
        seen = Counter[str]()
        for car, label in enumerate(labels):
            seen[label] += 1
            labels[car] += f" #{seen[label]}" * (seen[label] > 1)
        drivers, aces, front = self.entrants(), self.ace_cars, ahead_of_visitor(self.aces)
        grid = [*aces[:front], *[PLAYER] * self.driving, *self.rival_cars, *aces[front:]]
        lined_up = [drivers[car] for car in grid]
        batches = [
            batch._replace(members=[grid[place] for place in batch.members])
            for batch in line_up(lined_up, self.track, (RACE_SEED,), on_grid=self.solid)
        ]
        batches.sort(key=lambda batch: min(batch.members))
        return EditableRace(
            batches, labels, solid=self.solid, controllers=controllers, restart=True
        )

    def _ace(self, number: int) -> Driver:
        ace = with_dials(ace_in(self.kart), number, self.dials, PLAYER if self.driving else None)
        return ace.model_copy(update={"latency_s": self.latency_s})

    def _entered(self, rival: Rival) -> Driver:
        driver = rival.fitted_to(self.track)
        check_fits(rival.label, driver, self.track)
        if self.latency_s and not rival.mailbox:
            driver = driver.model_copy(update={"latency_s": self.latency_s})
        return driver
