"""The town for ten minutes, on seeds that nothing was tuned on: as it is, shut, and crowded."""

from collections.abc import Iterator, Sequence

import numpy as np

from lapcraft.learn.recipes.tracks import shared_track
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.tracks.builtin.town import barriers
from lapcraft.studies.traffic.experiments import (
    CROWD,
    TOWN,
    VEHICLES,
    characters,
    paths_with,
    shut_town,
)
from lapcraft.studies.traffic.streets import Journeys, drive_town

SEEDS = range(100)
"""The driver was tuned on seeds from 1000."""
_TOWNS_AT_ONCE, _INTERVAL_S = 20, 0.4


def _towns(vehicles: int, seeds: Sequence[int]) -> Iterator[Journeys]:
    for first in range(0, len(seeds), _TOWNS_AT_ONCE):
        some = seeds[first : first + _TOWNS_AT_ONCE]
        yield drive_town(
            shared_track(TOWN), characters(), some, vehicles=vehicles, interval_s=_INTERVAL_S
        )


def busy(seeds: Sequence[int] = SEEDS) -> None:
    runs = [(run.contacts, run.progress_m, run.stuck_s) for run in _towns(VEHICLES, seeds)]
    contacts, progress_m, stuck_s = map(np.concatenate, zip(*runs, strict=True))
    per_km, longest_s = 1000 * contacts.sum(axis=1) / progress_m.sum(axis=1), stuck_s.max(axis=1)
    print(
        f"{VEHICLES} vehicles: {per_km.mean():.3f} contacts a km (worst {per_km.max():.2f}) at "
        f"{progress_m.mean() / 600:.2f} m/s; longest stuck {np.median(longest_s):.1f} s in the "
        f"median seed, {longest_s.max():.1f} s at worst, and 15 s or more in "
        f"{(longest_s >= 15).sum()} of {len(seeds)}"
    )


def among_moving_obstacles(seeds: Sequence[int] = SEEDS) -> None:
    """One vehicle on each path for two minutes. The characters take the seeds in turn."""
    blind = [with_settings(driver, {"driver.avoidance": 0}) for driver in characters()]
    on, off = (
        sum(
            drive_town(path, drivers, seeds, vehicles=1, seconds=120, interval_s=1).contacts.sum()
            for path in paths_with(True)
        )
        for drivers in (characters(), blind)
    )
    print(f"Moving obstacles: {on:.0f} contacts against {off:.0f}, so {1 - on / off:.1%} prevented")


def shut(seeds: Sequence[int] = SEEDS) -> None:
    """The seeds shut each street in turn."""
    streets = len(barriers())
    own = (seeds[street::streets] for street in range(min(streets, len(seeds))))
    runs = (drive_town(shut_town(s[0]), characters(), s, interval_s=_INTERVAL_S) for s in own)
    _say_held("A street shut", np.concatenate([run.held_s for run in runs]))


def crowded(seeds: Sequence[int] = SEEDS) -> None:
    _say_held(f"{CROWD} vehicles", np.concatenate([run.held_s for run in _towns(CROWD, seeds)]))


def _say_held(what: str, held_s: np.ndarray) -> None:
    print(
        f"{what}: {(held_s > 60).sum()} of {held_s.size} vehicles are held for over a minute, in "
        f"{(held_s > 60).any(axis=1).sum()} of {len(held_s)} seeds; at most {held_s.max():.0f} s"
    )


def main() -> None:
    busy()
    among_moving_obstacles()
    shut()
    crowded()
