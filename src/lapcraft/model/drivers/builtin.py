"""The built-in drivers: those in `hand_set`, and in `trained` by the recipe of the same name."""

import logging
from pathlib import Path

from lapcraft.model.cars.resize import resized
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track

FILES = {
    path.stem: path
    for folder in ("trained", "hand_set")
    for path in sorted(Path(__file__).with_name(folder).glob("*.json"))
}

_ROOMY_CAR_WIDTHS = 3.5
"""A road narrower than this gets a scale model, on which it is the usual width."""
_USUAL_CAR_WIDTHS = 5.0
_SMALLEST = 0.01

_log = logging.getLogger("lapcraft")


def builtin_name(source: object) -> str | None:
    """The built-in driver that `source` names, if any. A file of that name is `./name`."""
    name = source.strip().lower() if isinstance(source, str) else None
    return name if name in FILES else None


def sized_for(driver: Driver, track: Track) -> Driver:
    """The driver in a scale model of its car, if the road is too narrow for the real one."""
    if track.width_min_m >= _ROOMY_CAR_WIDTHS * driver.car.width_m:
        return driver
    factor = max(track.width_min_m / (_USUAL_CAR_WIDTHS * driver.car.width_m), _SMALLEST)
    car = resized(driver.car, factor)
    _log.info("Car: %s, to suit a road %.3g m wide.", car.name, track.width_min_m)
    return driver.model_copy(update={"car": car})
