"""One driver's race from the line, alone on the track."""

from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import RACE_SEED
from lapcraft.model.tracks.track import Track
from lapcraft.sim.race import Race
from lapcraft.sim.results import CarRun


def entered(driver: Driver, track: Track, laps: int, time_limit_s: float = 0.0) -> Driver:
    """The driver under a race's rules. With no limit given, even a very slow car has time."""
    rules = driver.race_rules(track, laps)
    rules = rules.model_copy(update={"time_limit_s": time_limit_s or rules.time_limit_s})
    return driver.model_copy(update={"rules": rules})


def time_trial(
    driver: Driver,
    track: Track,
    laps: int,
    time_limit_s: float = 0.0,
    *,
    seed: int = RACE_SEED,
    record: bool = False,
) -> CarRun:
    entrant = entered(driver, track, laps, time_limit_s)
    return Race.of_drivers([entrant], track, seeds=[seed]).run(record=record)[0]
