"""Recording a driver's run, to measure it or to draw it."""

from lapcraft.model.drivers.driver import Driver
from lapcraft.model.rules import RACE_SEED
from lapcraft.model.tracks.track import Track
from lapcraft.sim.time_trial import time_trial
from lapcraft.view.reports.replay import ReplayedDrive


def driven(
    label: str,
    driver: Driver,
    track: Track,
    *,
    laps: int = 1,
    time_limit_s: float = 0.0,
    seed: int = RACE_SEED,
) -> ReplayedDrive:
    """A race from the line, step by step. With no limit given, even a very slow car has time."""
    run = time_trial(driver, track, laps, time_limit_s, seed=seed, record=True)
    return ReplayedDrive.of(run, label)
