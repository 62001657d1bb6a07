"""Whom the player drives against: drivers from the library, and web services."""

from dataclasses import dataclass
from functools import lru_cache

from lapcraft.apps.studio.library import Library
from lapcraft.apps.studio.places import fits
from lapcraft.learn.racing.entrants import endless_entrant
from lapcraft.model.drivers.builtin import builtin_name, sized_for
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.remote.mailbox import Mailbox

_sized_for = lru_cache(16)(sized_for)


@dataclass(frozen=True)
class Rival:
    label: str
    driver: Driver
    """For a service, its placeholder."""
    builtin: bool = False
    mailbox: Mailbox | None = None

    def fitted_to(self, track: Track) -> Driver:
        """As on the command line, only a built-in driver's car is scaled to the road."""
        return _sized_for(self.driver, track) if self.builtin else self.driver

    def fits(self, track: Track) -> bool:
        return fits(self.fitted_to(track), track)

    def close(self) -> None:
        if self.mailbox:
            self.mailbox.close()


def from_library(library: Library, name: str) -> Rival:
    driver = library.driver(name)
    label = name.removeprefix("drivers/").removeprefix("runs/").removesuffix(".json")
    return Rival(label, persistent(driver), builtin=builtin_name(name) is not None)


def from_service(url: str, track: Track) -> Rival:
    """Waits for its first answer. Any program here can name a URL, so it is sent no key."""
    from lapcraft.learn.racing.service_entrant import ServiceEntrant  # With its HTTP client.

    service = ServiceEntrant(url, track=track, trusted=False)
    label = service.address.label.partition("://")[2]
    return Rival(label, persistent(service.driver), mailbox=service.connect(service.driver))


def persistent(driver: Driver) -> Driver:
    """It bounces off walls and recovers, even as a ghost, since the player's kart does."""
    return endless_entrant(driver, solid=True)
