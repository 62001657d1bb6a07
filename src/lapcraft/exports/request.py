"""What `export` asks of a target."""

from typing import NamedTuple

from lapcraft.model.cars.game import Game
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track


class ExportRequest(NamedTuple):
    """Each target takes what it needs."""

    to: str
    """The target's key in `TARGETS`."""
    driver: Driver
    game: Game
    file: str
    name: str
    """Of the class, or of the driver on its page."""
    recovery: bool
    track: Track | None
