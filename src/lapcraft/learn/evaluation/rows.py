"""What is said of one driver's runs on one track."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from lapcraft.learn.evaluation.jobs import Attempt, DriveJob

FAILURES = ("crashed", "stalled", "wrong_way", "timeout")


@dataclass(frozen=True)
class Evaluation:
    """A run's lap is its best flying lap, or its only one. Only runs that finished have one."""

    driver: str
    track: str
    car: str
    runs: int
    completion: float
    """The share of the runs that finished."""
    clean: float
    """The share that finished with no contact."""
    lap_s: float | None
    """The mean."""
    spread_s: float | None
    """The sample standard deviation; None with fewer than two laps."""
    best_lap_s: float | None
    ideal_lap_s: float | None
    over_ideal: float | None
    """`lap_s` / `ideal_lap_s` − 1. None for a standing lap of a circuit, whose ideal is flying."""
    contacts: float
    """The mean over all runs."""
    crashed: int
    stalled: int
    wrong_way: int
    timeout: int


def summarise(
    driver: str, track: str, job: DriveJob, attempts: Sequence[Attempt], ideal_s: float | None
) -> Evaluation:
    finished = [each for each in attempts if each.ended == "finished"]
    laps_s = [min(each.laps_s[1:] or each.laps_s) for each in finished]
    lap_s, endings = statistics.mean(laps_s) if laps_s else None, Counter(a.ended for a in attempts)
    comparable = job.driver.rules.laps > 1 or not job.track.closed
    return Evaluation(
        driver=driver,
        track=track,
        car=job.driver.car.name,
        runs=len(attempts),
        completion=len(finished) / len(attempts),
        clean=sum(not each.contacts for each in finished) / len(attempts),
        lap_s=lap_s,
        spread_s=statistics.stdev(laps_s) if len(laps_s) > 1 else None,
        best_lap_s=min(laps_s, default=None),
        ideal_lap_s=ideal_s,
        over_ideal=lap_s / ideal_s - 1 if lap_s and ideal_s and comparable else None,
        contacts=statistics.fmean(each.contacts for each in attempts),
        **{name: endings[name] for name in FAILURES},
    )
