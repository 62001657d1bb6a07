"""How a driver does on a track, beside the ideal lap there."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lapcraft.io.errors import InputError
from lapcraft.model.cars.body import Body
from lapcraft.model.drivers.driver import Driver
from lapcraft.model.tracks.track import Track
from lapcraft.sim.time_trial import time_trial


@dataclass(frozen=True)
class TrackResult:
    track: str
    held_out: bool
    ended: str
    """How a race from a standing start ended."""
    best_lap_s: float | None
    """Its best flying lap, or its time along an open road, if it finished."""
    ideal_lap_s: float | None


def ideal_lap_s(track: Track, car: Body) -> float | None:
    """None if the car does not fit, or has no drive."""
    from lapcraft.model.ideal import ideal_lap

    try:
        return ideal_lap(track, car).time_s
    except InputError:
        return None


def track_result(driver: Driver, track: Track, laps: int, *, held_out: bool) -> TrackResult:
    run = time_trial(driver, track, laps)
    best = min(run.laps_s[1:] or run.laps_s) if run.ended == "finished" else None
    return TrackResult(track.name, held_out, run.ended, best, ideal_lap_s(track, driver.car))


def beside_ideal(lap_s: float, ideal_s: float | None) -> str:
    """Such as "104.20 s, 5% off the ideal"."""
    if ideal_s is None:
        return f"{lap_s:.2f} s"
    return f"{lap_s:.2f} s, {_off_the_ideal(lap_s / ideal_s)}"


def _off_the_ideal(ratio: float) -> str:
    return f"{abs(ratio - 1):.1%} {'off' if ratio >= 1 else 'inside'} the ideal"


def describe(result: TrackResult) -> str:
    if result.best_lap_s is None:
        return result.ended
    return beside_ideal(result.best_lap_s, result.ideal_lap_s)


def tallies(results: Sequence[TrackResult]) -> Iterator[str]:
    """A line for the tracks that were trained on, and one for any that were held out."""
    for held_out, label in ((False, "Trained"), (True, "Held out")):
        if some := [each for each in results if each.held_out == held_out]:
            laps = [(each.best_lap_s, each.ideal_lap_s) for each in some if each.best_lap_s]
            line = f"{label}: finished {len(laps)} of {len(some)}"
            ratios = [lap_s / ideal_s for lap_s, ideal_s in laps if ideal_s]
            if ratios:
                line += f", {_off_the_ideal(statistics.median(ratios))} at the median"
            yield line
