"""Racing drivers from a standing start."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lapcraft.drivers.driver import Driver
from lapcraft.errors import InputError
from lapcraft.recipes.load import Source, TrackSource, announce
from lapcraft.report.replay import write_replay
from lapcraft.rules import MAX_LAPS, RACE_SEED
from lapcraft.runs.folder import DRIVER_FILE, RunFolder
from lapcraft.runs.heat import Heat
from lapcraft.runs.load import DriverSource, load_driver, with_settings
from lapcraft.runs.trace import write_trace
from lapcraft.tracks.load import load_track
from lapcraft.tracks.track import Track

MAX_DRIVERS = 256


@dataclass(frozen=True)
class RaceResult:
    driver: str
    laps_s: tuple[float, ...]
    """A time for each whole lap. The first is from a standing start."""
    contacts: int
    ended: str
    """finished, crashed, stalled, wrong_way or timeout."""
    distance_m: float
    """Along the route, over all laps."""


def race(
    drivers: "DriverSource | Sequence[DriverSource]",
    *,
    track: "TrackSource | None" = None,
    laps: int = 3,
    ghosts: bool = False,
    seed: int = RACE_SEED,
    settings: Mapping[str, Any] | None = None,
    trace: "Source | None" = None,
    replay: "Source | None" = None,
) -> list[RaceResult]:
    """Race one driver or several, and return a result for each, in the order given.

    With no `track`, it is the one that the first run folder was trained on. `settings` changes
    every driver's car or rules by dotted key. `trace` and `replay` name a CSV and an HTML file.
    """
    several = isinstance(drivers, Sequence) and not isinstance(drivers, str)
    sources: list[DriverSource] = list(drivers) if several else [drivers]  # type: ignore[arg-type, list-item]
    if not 1 <= len(sources) <= MAX_DRIVERS:
        raise InputError(f"Got {len(sources)} drivers; expected 1 to {MAX_DRIVERS}.")
    if len(sources) > 1 and not ghosts:
        raise InputError("Cars cannot touch each other, so several race as ghosts. Pass --ghosts.")
    if not 1 <= laps <= MAX_LAPS:
        raise InputError(f"laps: got {laps}; expected 1 to {MAX_LAPS}.")
    if seed < 0:
        raise InputError(f"seed: got {seed}; expected 0 or more.")
    loaded = [load_driver(source) for source in sources]
    course = home_track(sources) if track is None else load_track(track)
    announce(course)

    heats = []
    for driver in loaded:
        entered = driver.model_copy(update={"rules": driver.race_rules(course, laps)})
        entered = with_settings(entered, settings or {})
        if not (entered.rules.laps and entered.rules.time_limit_s):
            raise InputError("A race must end. Leave rules.laps and rules.time_limit_s above 0.")
        heats.append(Heat(entered, course, seed, traced=bool(trace or replay)))
    names = [
        f"driver {number}" if isinstance(source, Driver) else os.fspath(source)
        for number, source in enumerate(sources, 1)
    ]
    if trace:
        write_trace(Path(trace), heats)
    if replay:
        write_replay(
            Path(replay), course, [h.as_drive(n) for n, h in zip(names, heats, strict=True)]
        )
    return [
        RaceResult(name, heat.laps_s, int(heat.ended == "crashed"), heat.ended, heat.distance_m)
        for name, heat in zip(names, heats, strict=True)
    ]


def home_track(sources: Sequence[DriverSource], **options: Any) -> Track:
    """The track of the first driver that is in a run folder."""
    for source in sources:
        if not isinstance(source, Driver):
            path = Path(source)
            folder = RunFolder(path.parent if path.name == DRIVER_FILE else path)
            if folder.holds_run():
                return folder.first_track(**options)
    load_driver(sources[0])
    raise InputError("Only a run folder remembers its track. Name one with --track.")
