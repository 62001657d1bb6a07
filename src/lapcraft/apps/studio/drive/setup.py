"""Who races, and on what. A set-up never changes, so one that cannot start leaves the last be."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from lapcraft.apps.studio.drive.kart import STEP_S
from lapcraft.apps.studio.drive.rivals import Rival
from lapcraft.apps.studio.places import check_fits
from lapcraft.apps.studio.world.editable_race import EditableRace
from lapcraft.io.errors import InputError
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.batches import with_step
from lapcraft.sim.controllers.controller import Controller

PLAYER = 0
MOST_RIVALS = 7


@dataclass(frozen=True)
class DriveSetup:
    track: Track
    kart: Driver
    rivals: tuple[Rival, ...]
    power: float = 1.0
    driving: bool = True
    solid: bool = True
    latency_s: float = 0.0

    @property
    def rival_cars(self) -> dict[int, Rival]:
        return dict(enumerate(self.rivals, int(self.driving)))

    @property
    def has_service(self) -> bool:
        return any(rival.mailbox for rival in self.rivals)

    def entrants(self) -> list[Driver]:
        """For each car. Their physics step divides the kart's, so that a log's rows are even."""
        drivers = [self.kart] * self.driving + [self._entered(rival) for rival in self.rivals]
        finest_s = min(driver.car.step_s for driver in drivers)
        step_s = STEP_S / math.ceil(STEP_S / finest_s - 1e-6)
        return [with_step(driver, step_s) for driver in drivers]

    def world(self, controllers: Mapping[int, Controller]) -> EditableRace:
        if len(self.rivals) > MOST_RIVALS:
            raise InputError(f"There is room for {MOST_RIVALS} rivals. Remove one first.")
        labels = ["You"] * self.driving + [rival.label for rival in self.rivals]
        seen = Counter[str]()
        for car, label in enumerate(labels):
            seen[label] += 1
            labels[car] += f" #{seen[label]}" * (seen[label] > 1)
        return EditableRace.of_drivers(
            self.entrants(),
            self.track,
            labels=labels,
            controllers=controllers,
            solid=self.solid,
            restart=True,
        )

    def _entered(self, rival: Rival) -> Driver:
        driver = rival.fitted_to(self.track)
        check_fits(rival.label, driver, self.track)
        if self.latency_s and not rival.mailbox:
            driver = driver.model_copy(update={"latency_s": self.latency_s})
        return driver
