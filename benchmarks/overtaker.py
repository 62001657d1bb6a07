"""Train `overtaker` as it ships, and start it last behind five `cautious` cars, 100 times.

Each seed puts the grid at its own place round the track, and gives each opponent up to 10% more
or less speed, cornering, braking distance and avoidance. Training never sees these races.
"""

import statistics

import numpy as np

import lapcraft as lc
from lapcraft.model.drivers.driver import with_settings
from lapcraft.model.tracks.placing import start_near

UNSEEN_SEEDS = range(6000, 6100)
OPPONENTS = 5
VARIED = ("speed", "cornering", "braking_distance", "avoidance")
SPREAD = 0.1


def race_of(seed: int, track: lc.Track) -> tuple[list[lc.Driver], lc.Track]:
    """The opponents, and the track with its line moved."""
    random, cautious = np.random.default_rng(seed), lc.load_driver("cautious")
    line = track.route.points_at(random.random(1) * track.length_m)[0]
    own = np.array([getattr(cautious.driver, name) for name in VARIED])
    drawn = own * random.uniform(1 - SPREAD, 1 + SPREAD, (OPPONENTS, len(VARIED)))
    keys = [f"driver.{name}" for name in VARIED]
    opponents = [with_settings(cautious, dict(zip(keys, row, strict=True))) for row in drawn]
    return opponents, start_near(track, line)


def measure(driver: lc.Driver, track: lc.Track, seeds: range) -> None:
    results = []
    for seed in seeds:
        opponents, moved = race_of(seed, track)
        results.append(lc.race([*opponents, driver], track=moved, seed=seed)[-1])
    won = np.array([result.place == 1 and result.ended == "finished" for result in results])
    contacts = np.array([result.contacts for result in results])
    laps_s = [min(result.laps_s) for result in results if result.laps_s] or [float("nan")]
    print(
        f"{track.name}, {len(seeds)} races: won {won.sum()}, "
        f"no contact in {(contacts == 0).sum()}, both in {(won & (contacts == 0)).sum()}; "
        f"{contacts.sum()} contacts in all; median best lap {statistics.median(laps_s):.1f} s",
        flush=True,
    )


def main(seeds: range = UNSEEN_SEEDS, threads: int | None = None) -> None:
    run = lc.train("overtaker", threads=threads)
    print(
        f"{run.generations} generations, {run.car_steps / 1e6:.0f} M car-steps, {run.seconds:.0f} s"
    )
    measure(run.driver, run.track, seeds)
